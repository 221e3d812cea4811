"""`sprat run`, against NumPy."""

import io

import numpy as np
import pytest

RNG = np.random.default_rng(5)


def regular(*batch, n=3):
    return RNG.standard_normal((*batch, n, n)) + 5 * np.eye(n)


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(text):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + bytes(72)


def claiming(shape):
    return with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}")


@pytest.fixture
def run(program, tmp_path):
    """Saves the inputs, which are arrays or the bytes of files, and runs an operation on them."""

    def run_on(op, *inputs, options=()):
        names = ["a.npy", "b.npy"][: len(inputs)]
        for name, value in zip(names, inputs, strict=True):
            (tmp_path / name).write_bytes(value if isinstance(value, bytes) else npy_bytes(value))
        done = program("sprat", "run", op, *names, "--out", "out", *options)
        return done, {path.stem: np.load(path) for path in (tmp_path / "out").glob("*")}

    return run_on


def assert_refused(done, outputs, *causes):
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert all(cause in done.stderr for cause in causes), done.stderr
    assert not outputs


@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f4", ">f8", "i1", "u1", ">i2", "<u4", ">i8"])
@pytest.mark.parametrize(("order", "version"), [("C", (1, 0)), ("F", (2, 0)), ("F", (3, 0))])
def test_every_way_to_save_gives_the_same_inverse(run, dtype, order, version):
    offset = 0 if "u" in dtype else 3
    a = (RNG.integers(0, 7, (4, 5, 3, 3)) - offset + 20 * np.eye(3)).astype(dtype, order=order)
    _, outputs = run("invert", npy_bytes(a, version))
    assert outputs["x"].dtype == (np.float32 if dtype[-2:] in ("f2", "f4") else np.float64)
    np.testing.assert_allclose(outputs["x"], np.linalg.inv(a.astype(float)), atol=1e-7)


@pytest.mark.parametrize("batch", [(), (0,), (2, 0, 3), (1,), (2, 3, 4), (20_001,)])
def test_outputs_keep_the_batch_dimensions(run, batch):
    a = regular(*batch)
    _, outputs = run("eigh", a)
    assert outputs["status"].shape == batch
    assert outputs["status"].dtype == np.uint8
    assert outputs["vectors"].shape == a.shape
    np.testing.assert_allclose(outputs["values"], np.linalg.eigvalsh(a), atol=1e-13)


@pytest.mark.parametrize("columns", [(), (1,), (2,), (3,), (64,)])
def test_b_is_a_vector_or_a_matrix_and_types_are_promoted(run, columns):
    a, b = regular(3).astype(np.float32), RNG.standard_normal((3, 3, *columns))
    _, outputs = run("invert_multiply", a, b)
    assert outputs["x"].shape == b.shape
    np.testing.assert_allclose(a @ np.atleast_3d(outputs["x"]), np.atleast_3d(b), atol=1e-13)


def spectral(f):
    def reference(a):
        values, vectors = np.linalg.eigh(a)
        return {"x": (vectors * f(values)[:, None]) @ adjoint(vectors)}

    return reference


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


REFERENCES = {
    "multiply": lambda a, b: {"x": (a @ b[..., None])[..., 0]},
    "log_determinant": lambda a: dict(zip(("sign", "log_abs"), np.linalg.slogdet(a), strict=True)),
    "cholesky": lambda a: {"l": np.linalg.cholesky(a)},
    "mahalanobis_squared": lambda a, b: {
        "x": (b.conj() * np.linalg.solve(a, b[..., None])[..., 0]).sum(1).real
    },
    "eigvalsh": lambda a: {"values": np.linalg.eigvalsh(a)},
    "svdvals": lambda a: {"values": np.linalg.svd(a, compute_uv=False)},
    "polar": lambda a: {"u": a * 0 + np.eye(5), "p": a},
    "pseudo_invert": lambda a: {"x": np.linalg.pinv(a)},
    "least_squares": lambda a, b: {"x": np.linalg.solve(a, b[..., None])[..., 0]},
    "solve_triangular --upper --adjoint": lambda a, b: {
        "x": np.linalg.solve(np.triu(a).conj().swapaxes(-1, -2), b[..., None])[..., 0]
    },
    "pseudo_invert_with_rank --cutoff 0.5": lambda a: {
        "x": np.linalg.pinv(a, 0.5),
        "rank": np.linalg.matrix_rank(a, np.linalg.norm(a, 2, (1, 2)) / 2).astype(float),
    },
    "eigh_map --map inverse_sqrt": spectral(lambda w: w**-0.5),
    "eigh_map --map exp": spectral(np.exp),
    "eigh_map --map floor --floor 2": spectral(lambda w: np.maximum(w, 2)),
    "eigh_map --map floor_invert --relative-floor 0.5": spectral(
        lambda w: 1 / np.maximum(w, w[:, -1:] / 2)
    ),
    "eigh_map --spectrum 5,4,3,2,1 --map replace": spectral(lambda w: 0 * w + [5, 4, 3, 2, 1]),
}


@pytest.mark.parametrize("command", REFERENCES)
@pytest.mark.parametrize("dtype", [float, complex])
def test_each_operation_matches_numpy(run, command, dtype):
    g = RNG.standard_normal((7, 5, 5, 2)) @ ([1, 1j] if dtype is complex else [1, 0])
    op, *options = command.split()
    inputs = [g @ adjoint(g) / 5 + np.eye(5), g[:, 0]][: REFERENCES[command].__code__.co_argcount]
    _, outputs = run(op, *inputs, options=options)
    assert not outputs.pop("status").any()
    expected = REFERENCES[command](*inputs)
    assert outputs.keys() == expected.keys()
    for name, value in expected.items():
        assert (outputs[name].shape, outputs[name].dtype) == (value.shape, value.dtype)
        np.testing.assert_allclose(outputs[name], value, atol=1e-12 * np.abs(value).max())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("eigh_map", "needs --map"),
        ("eigh --cutoff 0.1", "takes no cutoff"),
        ("pseudo_invert --cutoff -1", "not negative"),
        ("eigh --map sqrt", "only for eigh_map"),
        ("eigh_map --map floor", "needs --floor"),
        ("eigh_map --map floor --floor -1", "not negative"),
        ("eigh_map --map replace --spectrum 1,2", "one finite value"),
        ("eigh_map --map replace --spectrum 1,2,3,4,5,6,7,8,9,10", "one finite value"),
    ],
)
def test_a_map_without_its_numbers_is_refused(run, command, cause):
    op, *options = command.split()
    assert_refused(*run(op, regular(2), options=options), cause)


@pytest.mark.parametrize("dtype", ["<c8", ">c8", ">c16"])
def test_complex_files_are_read_and_promote_a_real_b(run, dtype):
    a = (regular(4) + 1j * regular(4)).astype(dtype, order="F")
    _, outputs = run("invert_multiply", a, np.ones((4, 3), np.float32))
    assert outputs["x"].dtype == np.dtype(dtype).newbyteorder("=")
    np.testing.assert_allclose(a @ outputs["x"][..., None], 1, atol=1e-5)


@pytest.mark.parametrize("shape", [(7, 5), (2, 6)])
@pytest.mark.parametrize("full", [False, True])
def test_svd_has_numpys_shapes(run, shape, full):
    a = RNG.standard_normal((3, *shape))
    _, outputs = run("svd", a, options=["--full"] * full)
    u, values, vh = np.linalg.svd(a, full_matrices=full)
    assert (outputs["u"].shape, outputs["vh"].shape) == (u.shape, vh.shape)
    np.testing.assert_allclose(outputs["values"], values, atol=1e-14)


def test_eig_matches_numpy_and_an_unsupported_type_lists_the_others(run):
    assert_refused(*run("nearest_rotation", regular(2) * 1j), "as float32, float64")
    a = RNG.standard_normal((50, 4, 4))
    _, outputs = run("eig", a)
    np.testing.assert_allclose(
        np.sort(outputs["values"]), np.sort(np.linalg.eigvals(a)), atol=1e-11
    )


def test_failed_items_are_counted_and_the_exit_status_is_zero(run):
    a = regular(4)
    a[1], a[2, 0, 0] = 1, np.inf
    done, outputs = run("invert", a, options=["--backend", "cpu", "--threads", 2])
    assert done.returncode == 0
    assert done.stdout.startswith("backend: cpu")
    assert done.stdout.splitlines()[1:] == ["ok: 2", "non_finite: 1", "singular: 1"]
    assert outputs["status"].tolist() == [0, 2, 1, 0]
    assert np.isnan(outputs["x"][1:3]).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"1,2,3\n4,5,6\n", "not a .npy file"),
        (b"PK\3\4" + bytes(30), ".npz"),
        (npy_bytes(regular(4))[:7], "truncated"),
        (npy_bytes(regular(4))[:40], "truncated"),
        (npy_bytes(regular(4))[:-1], "truncated"),
        (b"\x93NUMPY\4\0" + bytes(200), "version"),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff", "claims"),
        (claiming("(99999999999, 3, 3)"), "claims"),
        (claiming(f"({2**62}, {2**62}, 3, 3)"), "claims"),
        (claiming("(-1, 3, 3)"), "malformed"),
        (with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (1, 3"), "malformed"),
        (np.array([["a", "b"], ["c", "d"]]), "not numeric"),
        (np.array([[None, 1], [2, 3]]), "not numeric"),
        (np.eye(3, dtype=bool), "not numeric"),
        (np.zeros((3, 3), [("x", "f4")]), "records"),
        (np.eye(3, dtype=np.longdouble), "not supported"),
        (np.ones(9), "no matrices"),
        (np.ones((4, 3, 2)), "cannot take 3x2"),
        (np.ones((4, 0, 0)), "cannot take 0x0"),
        (np.eye(65), "cannot take 65x65"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(run, content, cause):
    assert_refused(*run("invert", content), "a.npy", cause)


@pytest.mark.parametrize("shape", [(5, 3, 3), (4, 2, 3), (4, 3, 65), (4, 3, 0), (4,), (4, 1, 3, 3)])
def test_a_b_that_does_not_fit_is_refused(run, shape):
    assert_refused(*run("invert_multiply", regular(4), np.ones(shape)), "b.npy")


def test_bad_usage_is_refused(run, program):
    assert_refused(*run("invert_multiply", regular(4)), "two files")
    assert_refused(*run("invert", regular(4), regular(4)), "one file")
    assert_refused(*run("inverse", regular(4)), "inverse", "eigh")
    assert_refused(program("sprat", "run", "eigh", "x.npy", "--out", "o"), {}, "x.npy", "No such")
    assert_refused(program("sprat", "run", "eigh", "a.npy", "--out", "a.npy/o"), {}, "a.npy/o")
    assert_refused(program("sprat"), {}, "run or demo")


def test_cuda_is_used_or_refused_but_never_replaced(run, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert_refused(*run("invert", regular(4), options=["--backend", "cuda"]), "CUDA")
