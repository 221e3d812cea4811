import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def build(root):
    return Path(os.environ.get("SPRAT_BUILD", root / "build"))


@pytest.fixture
def program(build, tmp_path):
    """Runs one of the built programs in a scratch folder."""

    def run(name, *arguments):
        command = [build / "bin" / name, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run
