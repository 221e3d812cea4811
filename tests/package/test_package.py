"""Sprat as a user's build sees it."""

import os
import re
import shutil
import subprocess

import pytest
from consumer import build_programs, check_documented_programs, output


def test_documented_programs_run_against_a_moved_installation(root, build, tmp_path):
    output("cmake", "--install", build, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "second")
    check_documented_programs(root, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert output(prefix / "bin/sprat", "--version").startswith("sprat")


def compiler(root, *options):
    folders = ["include", "kernels/cpu/include"]
    includes = [*(f"-I{root / folder}" for folder in folders), "-I/usr/include/eigen3"]
    return ["c++", "-std=c++17", "-fsyntax-only", *includes, *options, "-xc++"]


def errors(root, body, *options):
    source = f"#include <sprat/sprat.hpp>\nusing namespace sprat;\n{body}"
    command = [*compiler(root, *options), "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True).stderr


def test_each_public_header_compiles_alone(root):
    headers = sorted((root / "include").rglob("*.hpp"))
    assert headers
    output(*compiler(root, "-w"), *headers)


def test_fast_math_is_refused_only_where_the_users_build_does_the_arithmetic(root):
    assert "-ffast-math" in errors(root, "auto x = invert(Matrix<float, 3>{});", "-ffast-math")
    assert not errors(root, "Pipeline pipeline(ops::Invert<float, 3>{});", "-ffast-math")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
@pytest.mark.parametrize(
    ("option", "message"),
    [("--use_fast_math", "use_fast_math"), ("-DSPRAT_DETAIL_COMPACT", "own build"), ("-G", "")],
)
def test_nvcc_refuses_the_options_that_would_spoil_results(root, tmp_path, option, message):
    (tmp_path / "own.cu").write_text(
        "#include <sprat/math/all.hpp>\n"
        "__global__ void own(sprat::Matrix<float, 2>* a) { *a = sprat::cholesky(*a).l; }"
    )
    command = ["nvcc", "-std=c++17", "-cubin", f"-I{root / 'include'}", option, "own.cu"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert bool(done.returncode) == bool(message)
    assert message in done.stderr


def test_a_view_of_a_temporary_does_not_compile(root):
    names = "std::vector<float> a; std::vector<int> i; struct S { float x; }; auto v = "
    for temporary in (
        "view(std::vector<float>(3))",
        "view(std::array<float, 3>{})",
        "view(std::vector<S>(3), &S::x)",
        "one_for_all(1.0F, 3)",
        "gather(view(a), std::vector<int>(3))",
    ):
        assert "outlive this temporary" in errors(root, f"{names}{temporary};")
    assert not errors(root, names + "gather(view(Span<float>(a)), Span<const int>(i));")


OWN_MAP = """#include <sprat/sprat.hpp>
struct Square { template <class T> SPRAT_INLINE T operator()(T x) const { return x * x; } };
auto large = sprat::operation_of(sprat::ops::EighMap<float, 16, Square>{});
auto small = sprat::operation_of(sprat::ops::EighMap<float, 2, Square>{});"""


@pytest.mark.parametrize("options", [[], ["-march=native"]])
def test_a_users_object_shares_no_symbol_with_the_librarys_kernels(root, build, tmp_path, options):
    def functions(*objects):
        lines = output("nm", "--demangle", "--defined-only", *objects).splitlines()
        return {line.split(" W ")[1] for line in lines if " W " in line and "sprat::" in line}

    command = [part for part in compiler(root, *options) if part != "-fsyntax-only"]
    output(*command, "-c", "-o", tmp_path / "own.o", "-", input=OWN_MAP)
    kernels = functions(*build.glob("CMakeFiles/sprat_*.dir/kernels/**/*.o"))
    assert len(kernels) > 100
    assert not functions(tmp_path / "own.o") & kernels


WRONG_OPERATOR = """struct Op {
    using Signature = sprat::Signature<In<Matrix<float, 3>>>;
    template <class T> void operator()(const Matrix<T, 2>&) const {}
};
Pipeline pipeline(Op{});"""


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("auto x = Matrix<float, 3>{} * Matrix<float, 2>{};", "as many columns in A as rows in B"),
        ("auto x = Matrix<float, 3>{} + Vector<float, 3>{};", "equal shapes"),
        ("auto x = block<2, 2, 2, 2>(Matrix<float, 3>{});", "reaches outside"),
        ("auto x = invert(Matrix<float, 3, 2>{});", "needs a square A"),
        (
            "Matrix<float, 3> a[1]; Matrix<float, 2> x[1]; Status s[1];"
            "auto counts = batch::invert(Cpu{}, view(a), view(x), s);",
            "not the one that the operation declares",
        ),
        (WRONG_OPERATOR, "for each operand of the Signature"),
    ],
    ids=range(6),
)
def test_a_wrong_shape_is_the_first_compile_error(root, body, message):
    assert message in next(line for line in errors(root, body).splitlines() if "error:" in line)


def test_the_eigen_adapter_works_with_eigen_5(root, build, tmp_path):
    eigen = os.environ.get("SPRAT_EIGEN5")
    if not eigen:
        pytest.skip("SPRAT_EIGEN5 does not name Eigen 5's include folder")
    example = re.findall(r"```cpp\n(.*?)```", (root / "docs/views.md").read_text(), re.S)[-1]
    check = "\nstatic_assert(EIGEN_MAJOR_VERSION == 5);"
    (tmp_path / "views.cpp").write_text(example + check)
    output("cmake", "--install", build, "--prefix", tmp_path)
    options = (f"-DCMAKE_PREFIX_PATH={tmp_path}", f"-DEIGEN_INCLUDE={eigen}")
    assert build_programs(root, tmp_path, [tmp_path / "views.cpp"], *options) == ["0.25 1\n"]


@pytest.mark.parametrize("name", ["avx2", "avx512"])
def test_wide_objects_share_no_inline_code_with_other_paths(build, name):
    objects = list(build.glob(f"CMakeFiles/sprat_{name}*.dir/**/*.o"))
    if not objects:
        pytest.skip("not an x86-64 build")
    symbols = output("nm", "--demangle", "--defined-only", *objects).splitlines()
    assert not [line for line in symbols if " W " in line and f"::library_{name}::" not in line]
