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


CUSTOM_ONLY = """#include <sprat/sprat.hpp>
struct Twice {
    using Number = sprat::Vector<float, 1>;
    using Signature = sprat::Signature<sprat::In<Number>, sprat::Out<Number>>;
    template <class T> SPRAT_INLINE void operator()(const T& a, T& x) const { x = a + a; }
};
int main() { sprat::Pipeline pipeline(Twice{}); }"""


def test_a_program_links_only_the_kernels_that_it_names(root, build, tmp_path):
    output("cmake", "--install", build, "--prefix", tmp_path)
    readme = re.findall(r"```cpp\n(.*?)```", (root / "README.md").read_text(), re.S)[0]
    sources = [tmp_path / "readme.cpp", tmp_path / "custom.cpp"]
    for source, text in zip(sources, (readme, CUSTOM_ONLY), strict=True):
        source.write_text(text)
    build_programs(root, tmp_path, sources, f"-DCMAKE_PREFIX_PATH={tmp_path}")
    assert (tmp_path / "readme").stat().st_size < 6e6
    assert (tmp_path / "custom").stat().st_size < 2e6


def test_a_test_program_skips_what_needs_a_gpu_if_there_is_none(build):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    tests = build / "bin/sprat-tests"
    # Catch exits with the number of tests that it lists.
    listed = subprocess.run([tests, "--list-tests"], env=hidden, capture_output=True, text=True)
    notice, names = listed.stdout.split("\n", 1)
    assert "skipped" in notice
    assert "[backend]" in names
    assert "[gpu]" not in names
    assert subprocess.run([tests, "[gpu]"], env=hidden).returncode == 77


def compiler(root, *options):
    includes = [f"-I{root / 'include'}", "-I/usr/include/eigen3"]
    return ["c++", "-std=c++17", "-fsyntax-only", *includes, *options, "-xc++"]


def errors(root, body, *options):
    source = f"#include <sprat/sprat.hpp>\nusing namespace sprat;\n{body}"
    command = [*compiler(root, *options), "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True).stderr


def test_each_public_header_compiles_alone(root):
    headers = [path for path in (root / "include").rglob("*.hpp") if "detail" not in path.parts]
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
    kernels = functions(*build.glob("CMakeFiles/sprat_*.dir/parts/*.o"))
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
    symbols = output("nm", "--defined-only", *objects).splitlines()
    own = (f"library_{name}", "cpu_partI")  # As mangled: nm cannot demangle the longest.
    assert not [line for line in symbols if " W " in line and not any(x in line for x in own)]
