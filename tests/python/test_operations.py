import signal
import time
import tracemalloc

import numpy as np
import pytest
import sprat
from numpy import linalg as la
from numpy.testing import assert_allclose


def adjoint(a):
    return a.swapaxes(-1, -2).conj()


def recomposed(u, values, vh):
    return u[..., : values.shape[-1]] * values[..., None, :] @ vh[..., : values.shape[-1], :]


def times(a, vector):
    return (a @ vector[..., None])[..., 0]


# The inputs of each operation (Covariance, Square, Tall, and vectors like A's columns or rows),
# and a pair of arrays that must agree.
CHECKS = {
    "invert": ("S", lambda a, x: (x, la.inv(a))),
    "invert_multiply": ("Cv", lambda a, b, x: (times(a, x), b)),
    "solve_triangular": ("Cv", lambda a, b, x: (times(np.tril(a), x), b)),
    "multiply": ("TS", lambda a, b, x: (x, a @ b)),
    "log_determinant": ("S", lambda a, sign, log_abs: (sign * np.exp(log_abs) / la.det(a), 1)),
    "cholesky": ("C", lambda a, lower: (lower, la.cholesky(a))),
    "mahalanobis_squared": ("Cv", lambda a, b, x: (x, (b.conj() * times(la.inv(a), b)).sum(-1))),
    "eigh": ("C", lambda a, w, v: (recomposed(v, w, adjoint(v)), a)),
    "eigvalsh": ("C", lambda a, w: (w, la.eigvalsh(a))),
    "smallest_eigenvector": ("C", lambda a, v: (times(a, v), la.eigvalsh(a)[..., :1] * v)),
    "eigh_map": ("C", lambda a, x: (x @ x, a)),
    "eigh_transform": ("CS", lambda a, b, w, v, x: (x, adjoint(v) @ b @ v)),
    "eig": ("S", lambda a, w, v: (a @ v, v * w[..., None, :])),
    "svd": ("T", lambda a, u, s, vh: (u * s[..., None, :] @ vh, a)),
    "svd_full": ("T", lambda a, u, s, vh: (u @ adjoint(u) @ recomposed(u, s, vh), a)),
    "svdvals": ("T", lambda a, s: (s, la.svd(a, compute_uv=False))),
    "polar": ("T", lambda a, u, p: (u @ p, a)),
    "nearest_rotation": ("S", lambda a, x: (la.det(x), 1)),
    "pseudo_invert": ("T", lambda a, x: (x, la.pinv(a))),
    "least_squares": ("Tw", lambda a, b, x: (x, times(la.pinv(a), b))),
    "pseudo_invert_with_rank": ("T", lambda a, x, rank: (rank, a.shape[-1])),
    "least_squares_with_rank": ("Tw", lambda a, b, x, rank: (x, times(la.pinv(a), b))),
    "kalman_predict": ("vCSC", lambda x, p, f, q, x1, p1: (p1, f @ p @ adjoint(f) + q)),
    "kalman_update": (
        "vCvSC",
        lambda x, p, z, h, r, x1, p1: (p1, la.inv(la.inv(p) + adjoint(h) @ la.inv(r) @ h)),
    ),
}


@pytest.mark.parametrize("name", [entry.name for entry in sprat._core.catalogue()])
@pytest.mark.parametrize(
    ("dtype", "n", "batch"),
    [("float32", 3, (2, 5)), ("float64", 11, (7,)), ("complex64", 2, ()), ("complex128", 6, (3,))],
)
def test_every_operation_on_every_library(place, draw, name, dtype, n, batch):
    kinds, check = CHECKS[name]
    shapes = {"C": (n, n), "S": (n, n), "T": (n + 1, n), "v": (n,), "w": (n + 1,)}
    inputs = [draw(*batch, *shapes[kind], dtype=dtype, covariance=kind == "C") for kind in kinds]
    arrays = [place.put(a) for a in inputs]
    arguments = [*arrays, sprat.Map.sqrt()] if name == "eigh_map" else arrays
    is_real_only = name.startswith("kalman") or name == "nearest_rotation"
    if (is_real_only and "complex" in dtype) or (name == "eig" and n > 8):
        with pytest.raises(ValueError, match=f"{name} cannot take .* in sizes 1 to"):
            getattr(sprat, name)(*arguments)
        return
    options = {"b_is_vector": True} if name.startswith(("invert_m", "least_sq", "solve")) else {}
    results = getattr(sprat, name)(*arguments, **options)
    assert all(type(x) is type(arrays[0]) for x in results)
    assert {str(getattr(x, "device", "")) for x in results} == {
        str(getattr(arrays[0], "device", ""))
    }
    *outputs, status = map(place.get, results)
    assert status.shape == batch
    assert not status.any()
    assert all(np.finfo(x.dtype) == np.finfo(dtype) for x in outputs)
    tolerance = 3e3 * np.finfo(dtype).eps
    assert_allclose(*check(*inputs, *outputs), rtol=tolerance, atol=tolerance)
    assert all(np.array_equal(place.get(a), b) for a, b in zip(arrays, inputs, strict=True))


@pytest.mark.parametrize("size", [2, 12])
def test_the_rank_is_free_of_units_unless_a_cutoff_is_given(place, size):
    a = place.put(np.diag(np.float32([1e6] + [1e-6] * (size - 1))))
    assert place.get(sprat.pseudo_invert_with_rank(a).rank) == size
    assert place.get(sprat.least_squares_with_rank(a, a, cutoff=1e-6).rank) == 1
    assert place.get(sprat.linalg.pinv(a, 1e-6))[1, 1] == 0
    with pytest.raises(ValueError, match="cut-off must be finite and not negative"):
        sprat.pseudo_invert(a, cutoff=-1)
    with sprat.Pipeline("pseudo_invert_with_rank", (size, size), cutoff=1e-6) as pipeline:
        assert next(pipeline.map([place.get(a)[None]])).outputs["rank"] == [1]


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a.swapaxes(-1, -2),
        lambda a: a[::2, 1::3, 1:, :-1],
        lambda a: a[:3, :7],
        lambda a: a.swapaxes(0, 1),
        lambda a: a[:, :2, ::2, ::2],
        lambda a: a[4, 5],
        lambda a: a[:0],
        lambda a: a[:, :1],
    ],
    ids=range(8),
)
@pytest.mark.parametrize("n", [4, 10])
def test_a_strided_array_gives_the_dense_result(place, draw, view, n):
    a = draw(12, 9, n, n)
    strided = sprat.invert(view(place.put(a))).x
    assert np.array_equal(place.get(strided), place.get(sprat.invert(place.put(view(a).copy())).x))


def test_strided_input_is_not_copied(draw):
    a = draw(20, 3000, 4, 4)[::-2, :2000, 1:, 1:].swapaxes(-1, -2)
    tracemalloc.start()
    values = sprat.eigvalsh(a).values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * values.nbytes
    assert_allclose(values, la.eigvalsh(a), atol=1e-13)


def test_numpy_arrays_as_they_come(draw):
    a = draw(5, 3, 3, dtype="complex64")
    records = np.zeros(5, [("flag", "u1"), ("a", "c8", (3, 3))])
    padded = np.zeros(5, [("weight", "f4"), ("a", "c8", (3, 3))])
    records["a"] = padded["a"] = a
    read_only = np.broadcast_to(a, (2, 5, 3, 3))[1]
    for form in (records["a"], padded["a"], a.astype(">c8"), read_only, np.asfortranarray(a)):
        assert np.array_equal(sprat.invert(form).x, sprat.invert(a).x)
    assert sprat.invert([[2, 0], [0, 4]]).x.tolist() == [[0.5, 0], [0, 0.25]]
    assert np.array_equal(sprat.invert(a, threads=3).x, sprat.invert(a).x)


def test_inputs_are_broadcast_and_promoted(place, draw):
    a, b = draw(4, 1, 3, 3, dtype="float32"), draw(1, 20, 3, 2, dtype="complex128")
    x = place.get(sprat.invert_multiply(place.put(a), place.put(b)).x)
    assert_allclose(x, la.solve(a.astype(b.dtype), b), rtol=1e-11)
    whole = place.get(sprat.invert(place.put(np.array([[4, 8], [3, 9]]))).x)
    assert_allclose(whole, np.array([[9, -8], [-3, 4]]) / 12, rtol=1e-15)


@pytest.mark.parametrize("name", ["multiply", "invert_multiply", "least_squares"])
@pytest.mark.parametrize("count", [1, 3, 4])
def test_what_b_means_does_not_depend_on_the_count(draw, name, count):
    operation = getattr(sprat, name)
    a, matrix, vectors = draw(count, 3, 3, covariance=True), draw(3, 3), draw(count, 3)
    factor = a if name == "multiply" else la.inv(a)
    for b in (matrix, vectors):
        with pytest.raises(ValueError, match="b_is_vector"):
            operation(a, b)
    assert_allclose(operation(a, matrix, b_is_vector=False).x, factor @ matrix)
    assert_allclose(operation(a, vectors, b_is_vector=True).x, times(factor, vectors))
    assert_allclose(operation(a, matrix[0]).x, factor @ matrix[0])
    assert_allclose(operation(a, matrix[None]).x, factor @ matrix)
    assert_allclose(operation(a[0], vectors, b_is_vector=True).x, times(factor[0], vectors))


@pytest.mark.parametrize("dtype", ["float32", "complex64", "int64"])
def test_a_masked_entry_fails_its_item(dtype):
    a = np.ma.masked_array(np.tile(np.eye(2, dtype=dtype), (3, 1, 1)))
    assert not sprat.invert(a).status.any()
    a[1, 1, 0] = np.ma.masked
    for form in (a, list(a), [tuple(item) for item in a]):
        x, status = sprat.invert(form)
        assert status.tolist() == [0, sprat.Status.non_finite, 0]
        assert x.dtype == sprat.invert(a.data).x.dtype
    assert np.isnan(sprat.linalg.eigvalsh(a.swapaxes(1, 2), "U")[1]).all()
    assert np.array_equal(a.data[1], np.eye(2))


def test_the_binding_checks_every_array_before_it_writes():
    operation = sprat._core.Operation("invert", sprat._core.ScalarType.float64, [(2, 2)])
    fitting = [np.ones((4, 2, 2)), np.zeros((4, 2, 2)), np.zeros(4, np.uint8)]
    for place, misfit in [
        (0, np.ones((3, 2, 2))),
        (0, np.ones((0, 4, 2, 2))),
        (0, np.ones((4, 2, 2), np.float32)),
        (1, np.zeros((4, 2, 2), np.float32)),
        (1, np.zeros((3, 2, 2))),
        (1, np.zeros((2, 2))),
        (1, np.zeros((4, 2, 2))[::-1]),
        (2, np.zeros(3, np.uint8)),
        (2, np.zeros(4, np.int32)),
    ]:
        with pytest.raises(sprat.Error):
            operation.run([4], [*fitting[:place], misfit, *fitting[place + 1 :]], 0, 1, False)
        assert not fitting[1].any()
    assert operation.run([4], fitting, 0, 1, False)
    assert fitting[2].all()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_call_that_goes_in_pieces_covers_every_item(place, draw, threads):
    a, b = draw(3, 150, 64, 2), draw(3, 1, 2, 1)
    x = sprat.multiply(place.put(a), place.put(b), threads=threads).x
    assert_allclose(place.get(x), a @ b, atol=1e-13)


def test_a_signal_ends_a_long_call(draw):
    a = np.broadcast_to(draw(64, 64), (200_000, 64, 64))
    start = time.process_time()
    sprat.svdvals(a[:100])
    whole_call = (time.process_time() - start) * len(a) / 100
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    with pytest.raises(KeyboardInterrupt):
        sprat.svdvals(a)
    signal.signal(signal.SIGALRM, usual)
    assert time.process_time() - start < whole_call / 4


def test_a_failed_track_keeps_its_state(place):
    x, p = place.put(np.array([[1.0], [2.0]])), place.put(np.ones((1, 1)))
    state = sprat.kalman_update(x, p, place.put(np.array([[3.0], [np.nan]])), p, p)
    assert_allclose(place.get(state.x), [[2], [2]])
    assert_allclose(place.get(state.p), [[[0.5]], [[1]]])
    assert place.get(state.status).tolist() == [sprat.Status.ok, sprat.Status.non_finite]


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        (sprat.Map.inverse_sqrt(), [1, 0.5]),
        (sprat.Map.log(), np.log([1, 4])),
        (sprat.Map.exp(), np.exp([1, 4])),
        (sprat.Map.floor(2), [2, 4]),
        (sprat.Map.floor_invert(0, 0.5), [0.5, 0.25]),
        (sprat.Map.replace(7, 3), [7, 3]),
    ],
)
def test_maps(f, expected):
    assert_allclose(sprat.eigh_map(np.diag([1.0, 4.0]), f).x, np.diag(expected), atol=1e-15)


def test_bad_input_names_its_cause(place):
    def ones(*shape, dtype="float32"):
        return place.put(np.ones(shape, dtype))

    for error, cause, call in [
        (TypeError, "cannot take object", lambda: sprat.invert(np.ones((2, 2), object))),
        (ValueError, "cannot take 3x2 float32", lambda: sprat.invert(ones(3, 2))),
        (ValueError, "sizes 1 to 64", lambda: sprat.eigh(ones(65, 65))),
        (ValueError, "sizes 1 to 64", lambda: sprat.eigh(ones(0, 0))),
        (ValueError, "at least 2 dimensions", lambda: sprat.svd(ones(3))),
        (ValueError, "cannot be broadcast", lambda: sprat.multiply(ones(4, 2, 2), ones(5, 2, 2))),
        (TypeError, "needs a sprat.Map", lambda: sprat.eigh_map(ones(2, 2), abs)),
        (ValueError, "one finite value", lambda: sprat.eigh_map(ones(2, 2), sprat.Map.replace(1))),
    ]:
        with pytest.raises(error, match=cause):
            call()
    if place.name != "numpy":
        with pytest.raises(TypeError, match="mix .* and NumPy"):
            sprat.multiply(ones(2, 2), np.eye(2))


def test_a_triangle_is_chosen_by_keywords_in_calls_and_pipelines(draw):
    a, b = draw(5, 4, 4, dtype="complex128", covariance=True), draw(5, 4, 2, dtype="complex128")
    expected = la.solve(adjoint(np.triu(a)), b)
    assert_allclose(sprat.solve_triangular(a, b, upper=True, adjoint=True).x, expected)
    settings = {"dtype": "complex128", "upper": True, "adjoint": True}
    with sprat.Pipeline("solve_triangular", (4, 4), (4, 2), **settings) as pipeline:
        assert_allclose(next(pipeline.map([(a, b)])).outputs["x"], expected)


def test_half_precision_is_computed_as_float32():
    x = sprat.invert(np.eye(2, dtype="float16") * 4).x
    assert (x.dtype, x[0, 0]) == (np.float32, 0.25)
