"""The built-in operations.

Each takes arrays of one library on one device, and returns new ones of the same kind. Leading
dimensions are broadcast. Hermitian input is read from its lower triangle. A failed item is NaN, and
its `status` says why. `threads` is for the CPU.
"""

from typing import NamedTuple

from ._calls import Map, apply
from ._libraries import Array


class Solution(NamedTuple):
    x: Array
    status: Array


class RankedSolution(NamedTuple):
    x: Array
    rank: Array
    status: Array


class Determinant(NamedTuple):
    sign: Array
    log_abs: Array
    status: Array


class Factor(NamedTuple):
    l: Array  # noqa: E741
    status: Array


class Eigendecomposition(NamedTuple):
    values: Array
    vectors: Array
    status: Array


class Values(NamedTuple):
    values: Array
    status: Array


class Eigenvector(NamedTuple):
    vector: Array
    status: Array


class Transformed(NamedTuple):
    values: Array
    vectors: Array
    x: Array
    status: Array


class Svd(NamedTuple):
    u: Array
    values: Array
    vh: Array
    status: Array


class Polar(NamedTuple):
    u: Array
    p: Array
    status: Array


class FilterState(NamedTuple):
    x: Array
    p: Array
    status: Array


def invert(a: Array, *, threads: int = 1) -> Solution:
    """X = A⁻¹."""
    return Solution(*apply("invert", (a,), threads))


def invert_multiply(
    a: Array, b: Array, *, b_is_vector: bool | None = None, threads: int = 1
) -> Solution:
    """X = A⁻¹B.

    `b_is_vector` says whether an item of B is a vector or a matrix. By default it is a vector only
    if B has one dimension. If B has more, and one fewer than A, it could be either: you must say.
    """
    return Solution(*apply("invert_multiply", (a, b), threads, None, b_is_vector))


def multiply(a: Array, b: Array, *, b_is_vector: bool | None = None, threads: int = 1) -> Solution:
    """X = AB, with B as in `invert_multiply`."""
    return Solution(*apply("multiply", (a, b), threads, None, b_is_vector))


def log_determinant(a: Array, *, threads: int = 1) -> Determinant:
    """det A = sign·exp(log_abs)."""
    return Determinant(*apply("log_determinant", (a,), threads))


def cholesky(a: Array, *, threads: int = 1) -> Factor:
    """A = LLᴴ."""
    return Factor(*apply("cholesky", (a,), threads))


def mahalanobis_squared(a: Array, b: Array, *, threads: int = 1) -> Solution:
    """x = bᴴA⁻¹b, for positive definite A."""
    return Solution(*apply("mahalanobis_squared", (a, b), threads))


def eigh(a: Array, *, threads: int = 1) -> Eigendecomposition:
    """A = VΛVᴴ, with the values ascending."""
    return Eigendecomposition(*apply("eigh", (a,), threads))


def eigvalsh(a: Array, *, threads: int = 1) -> Values:
    """The values of `eigh` alone."""
    return Values(*apply("eigvalsh", (a,), threads))


def smallest_eigenvector(a: Array, *, threads: int = 1) -> Eigenvector:
    """The first vector of `eigh` alone."""
    return Eigenvector(*apply("smallest_eigenvector", (a,), threads))


def eigh_map(a: Array, f: Map, *, threads: int = 1) -> Solution:
    """X = V·f(Λ)·Vᴴ."""
    return Solution(*apply("eigh_map", (a,), threads, f))


def eigh_transform(a: Array, b: Array, *, threads: int = 1) -> Transformed:
    """`eigh` of A, then X = VᴴBV."""
    return Transformed(*apply("eigh_transform", (a, b), threads))


def eig(a: Array, *, threads: int = 1) -> Eigendecomposition:
    """AV = VΛ for any A up to 8×8. The results are complex."""
    return Eigendecomposition(*apply("eig", (a,), threads))


def svd(a: Array, *, threads: int = 1) -> Svd:
    """A = UΣVᴴ, with thin factors and the values descending."""
    return Svd(*apply("svd", (a,), threads))


def svd_full(a: Array, *, threads: int = 1) -> Svd:
    """`svd` with square factors."""
    return Svd(*apply("svd_full", (a,), threads))


def svdvals(a: Array, *, threads: int = 1) -> Values:
    """The values of `svd` alone."""
    return Values(*apply("svdvals", (a,), threads))


def polar(a: Array, *, threads: int = 1) -> Polar:
    """A = UP."""
    return Polar(*apply("polar", (a,), threads))


def nearest_rotation(a: Array, *, threads: int = 1) -> Solution:
    """The closest real X with det X = +1."""
    return Solution(*apply("nearest_rotation", (a,), threads))


def pseudo_invert(a: Array, *, cutoff: float | None = None, threads: int = 1) -> Solution:
    """X = A⁺.

    By default it drops only the directions that rounding could account for, whatever A's units.
    With a `cutoff`, it drops the singular values up to that share of the largest.
    """
    return Solution(*apply("pseudo_invert", (a,), threads, None, None, cutoff))


def pseudo_invert_with_rank(
    a: Array, *, cutoff: float | None = None, threads: int = 1
) -> RankedSolution:
    """`pseudo_invert`, and the rank that it found, as a floating-point number."""
    return RankedSolution(*apply("pseudo_invert_with_rank", (a,), threads, None, None, cutoff))


def least_squares(
    a: Array,
    b: Array,
    *,
    b_is_vector: bool | None = None,
    cutoff: float | None = None,
    threads: int = 1,
) -> Solution:
    """X = A⁺B, with B as in `invert_multiply` and `cutoff` as in `pseudo_invert`."""
    return Solution(*apply("least_squares", (a, b), threads, None, b_is_vector, cutoff))


def least_squares_with_rank(
    a: Array,
    b: Array,
    *,
    b_is_vector: bool | None = None,
    cutoff: float | None = None,
    threads: int = 1,
) -> RankedSolution:
    """`least_squares`, and the rank that it found, as a floating-point number."""
    name = "least_squares_with_rank"
    return RankedSolution(*apply(name, (a, b), threads, None, b_is_vector, cutoff))


def kalman_predict(x: Array, p: Array, f: Array, q: Array, *, threads: int = 1) -> FilterState:
    """Fx and FPFᵀ + Q, as new arrays. A failed item keeps its old values."""
    return FilterState(*apply("kalman_predict", (x, p, f, q), threads))


def kalman_update(
    x: Array, p: Array, z: Array, h: Array, r: Array, *, threads: int = 1
) -> FilterState:
    """x and P after the measurement z, as new arrays. A failed item keeps its old values."""
    return FilterState(*apply("kalman_update", (x, p, z, h, r), threads))
