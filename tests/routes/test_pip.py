"""Each way to install the Python package, into a fresh environment."""

import os
import sys

import pytest
from consumer import output

QUICK = os.environ | {"CMAKE_ARGS": "-DSPRAT_FEW_KERNELS=ON -DSPRAT_CUDA=OFF"}
USE = "import sprat; print(sprat.linalg.inv([[2, 0], [0, 4]]).tolist())"


@pytest.fixture
def fresh_python(tmp_path):
    def make(*options):
        output(sys.executable, "-m", "venv", *options, tmp_path / "env")
        return tmp_path / "env/bin/python"

    return make


def pip(python, *arguments):
    output(python, "-m", "pip", *arguments, env=QUICK)


def run_suite(root, python, *libraries):
    output(python, "-c", "import " + ", ".join(libraries))
    output(python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", root / "tests/python")


def test_from_the_checkout(repository, fresh_python):
    python = fresh_python()
    pip(python, "install", repository)
    assert output(python, "-c", USE) == "[[0.5, 0.0], [0.0, 0.25]]\n"


def test_from_a_wheel_beside_debians_numpy_and_pytorch(root, repository, fresh_python, tmp_path):
    python = fresh_python("--system-site-packages")
    pip(python, "wheel", "--no-deps", "-w", tmp_path, repository)
    pip(python, "install", next(tmp_path.glob("sprat-*.whl")))
    run_suite(root, python, "torch")


def test_from_a_git_url_beside_the_latest_numpy_and_jax(root, repository, fresh_python):
    python = fresh_python()
    pip(python, "install", f"git+file://{repository}", "jax", "mypy", "pytest")
    run_suite(root, python, "jax")
    output(
        python,
        "-m",
        "mypy",
        "--cache-dir=/dev/null",
        "--strict",
        "-c",
        "import sprat; sprat.eigh([[1]]).status",
    )
    program = root / "build/bin/sprat"
    rows = output(python, root / "bench/python_rows.py", "--rows", "cpu.*/1$", "--program", program)
    assert "python-cpu/batch/eigh/c64" in rows
    assert "cpu/run/invert" in rows
