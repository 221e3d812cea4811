import numpy as np
import pytest
from numpy import linalg as la
from numpy.testing import assert_allclose
from sprat import Status, linalg


@pytest.fixture(params=["float64", "complex128"])
def a(request, draw):
    return draw(4, 4, 4, dtype=request.param)


def test_inv_pinv_and_slogdet_match_numpy(place, a):
    assert_allclose(place.get(linalg.inv(place.put(a))), la.inv(a))
    assert_allclose(place.get(linalg.pinv(place.put(a[:, 1:]))), la.pinv(a[:, 1:]))
    a[1] = 0
    ours = linalg.slogdet(place.put(a))
    assert_allclose([place.get(ours.sign), place.get(ours.logabsdet)], la.slogdet(a))


def test_b_is_a_vector_only_if_it_has_one_dimension(place, a):
    for b in (a[0, 0], a[0], a[:, :, :2]):
        assert_allclose(
            place.get(linalg.solve(place.put(a), place.put(b))), la.inv(a) @ b, atol=1e-13
        )


@pytest.mark.parametrize("triangle", "LU")
def test_only_the_chosen_triangle_is_read(place, a, triangle):
    whole = a @ a.swapaxes(-1, -2).conj()
    half = place.put(np.tril(whole) if triangle == "L" else np.triu(whole))
    parts = linalg.eigh(half, triangle)
    values, vectors = place.get(parts.eigenvalues), place.get(parts.eigenvectors)
    assert_allclose(whole @ vectors, vectors * values[:, None], atol=1e-12)
    assert_allclose(place.get(linalg.eigvalsh(half, UPLO=triangle)), la.eigvalsh(whole))
    lower = la.cholesky(whole)
    expected = lower if triangle == "L" else lower.swapaxes(-1, -2).conj()
    assert_allclose(place.get(linalg.cholesky(half, upper=triangle == "U")), expected)


def test_svd_is_full_by_default(a):
    tall = a[..., :2]
    for full in ((), (False,)):
        assert [x.shape for x in linalg.svd(tall, *full)] == [x.shape for x in la.svd(tall, *full)]
    assert_allclose(linalg.svd(tall, compute_uv=False), la.svd(tall, compute_uv=False))


def test_eig_has_numpys_values(a):
    distances = linalg.eig(a).eigenvalues[:, :, None] - la.eigvals(a)[:, None]
    assert abs(distances).min(1).max() < 1e-12


def test_one_bad_item_does_not_cost_the_batch(place):
    a = np.array([np.eye(2), np.ones((2, 2)), np.full((2, 2), np.inf)])
    x, status = map(place.get, linalg.inv(place.put(a), return_status=True))
    assert status.tolist() == [Status.ok, Status.singular, Status.non_finite]
    assert np.array_equal(x[0], np.eye(2))
    assert np.isnan(x[1:]).all()
    assert np.isnan(place.get(linalg.slogdet(place.put(a)).logabsdet)[2])


def test_a_wrong_triangle_or_shape_is_named():
    with pytest.raises(ValueError, match="UPLO"):
        linalg.eigh(np.eye(2), "X")
    with pytest.raises(ValueError, match="at least 2 dimensions"):
        linalg.cholesky(np.ones(3), upper=True)
