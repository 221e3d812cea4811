"""Each way for a C++ project to get Sprat. Those that compile it take the few kernels."""

import json
import os
import platform
import subprocess

import pytest
from consumer import check_documented_programs, output

QUICK = ("-DSPRAT_FEW_KERNELS=ON", "-DSPRAT_CUDA=OFF")


def check_prefix(root, prefix, folder):
    check_documented_programs(root, folder, f"-DCMAKE_PREFIX_PATH={prefix}", only_first=True)


def test_a_tarball_works_wherever_it_is_unpacked(root, build, tmp_path):
    output("cpack", "-G", "TGZ", "-B", tmp_path, cwd=build)
    output("tar", "xf", next(tmp_path.glob("*.tar.gz")), cwd=tmp_path)
    check_prefix(root, next(tmp_path.glob("sprat-*/bin")).parent, tmp_path)


def test_a_deb_has_the_library_and_the_program(root, build, tmp_path):
    output("cpack", "-G", "DEB", "-B", tmp_path, cwd=build)
    output("dpkg-deb", "--extract", next(tmp_path.glob("sprat_*.deb")), tmp_path / "system")
    check_prefix(root, tmp_path / "system/usr", tmp_path)
    assert output(tmp_path / "system/usr/bin/sprat", "--version").startswith("sprat")


def test_fetch_content_builds_no_tests_and_adds_no_flags(root, repository, tmp_path):
    options = (f"-DSPRAT_GIT=file://{repository}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *QUICK)
    check_documented_programs(root, tmp_path, *options)
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    assert not [each for each in commands if "/sprat-src/tests/" in each["file"]]
    [own] = [each["command"] for each in commands if each["file"].endswith("example0.cpp")]
    assert {word[:2] for word in own.split() if word.startswith("-")} <= {"-I", "-i", "-o", "-c"}


def test_colcon_builds_a_shared_library_that_can_be_moved(root, repository, tmp_path):
    options = (*QUICK, "-DBUILD_SHARED_LIBS=ON")
    output(
        "colcon", "build", "--base-paths", repository.parent, "--cmake-args", *options, cwd=tmp_path
    )
    prefix = (tmp_path / "install/sprat").rename(tmp_path / "moved")
    check_prefix(root, prefix, tmp_path)
    assert str(prefix / "lib/libsprat.so") in output("ldd", tmp_path / "example0")


def test_the_cuda_code_compiles_for_jetson_orin_and_turing(root, build, tmp_path):
    if "SPRAT_CUDA:BOOL=ON" not in (build / "CMakeCache.txt").read_text():
        pytest.skip("there is no nvcc")
    options = ("-DSPRAT_FEW_KERNELS=ON", "-DCMAKE_CUDA_ARCHITECTURES=75-virtual;87-real")
    output("cmake", "-G", "Ninja", "-S", root, "-B", tmp_path, "-DSPRAT_TYPES=float32", *options)
    targets = ("sprat_cuda_unrolled", "sprat_cuda_compact")
    commands = output("cmake", "--build", tmp_path, "--verbose", "--target", *targets)
    objects = list(tmp_path.glob("CMakeFiles/sprat_cuda_*/**/*.cu.o"))
    assert objects
    assert commands.count("code=[sm_87]") == commands.count("code=[compute_75]") == len(objects)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="not an x86-64 machine")
def test_the_same_binary_is_right_on_a_processor_without_avx(build):
    emulated = ("qemu-x86_64", "-cpu", "Nehalem")
    output(*emulated, build / "bin/sprat-math-tests", env=os.environ | {"SPRAT_TEST_QUICK": "1"})
    demo = (
        build / "bin/sprat",
        "demo",
        "--backend",
        "cpu",
        "--seconds",
        "0.1",
        "--rate",
        "10",
        "--deadline-ms",
        "60000",
    )
    assert "baseline" in subprocess.check_output([*emulated, *demo], text=True)
