import os
import subprocess
import sys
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


@pytest.fixture
def plot(root, tmp_path):
    """Checks that a script draws a picture of a file in the scratch folder."""

    def draw(script, source):
        command = [sys.executable, root / "scripts" / script, source, "picture.png"]
        subprocess.run(command, cwd=tmp_path, check=True)
        assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")

    return draw
