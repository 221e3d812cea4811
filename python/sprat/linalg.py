"""NumPy's names and conventions, for NumPy, PyTorch, CuPy and JAX arrays.

Where NumPy would raise `LinAlgError` for the whole batch, the bad item alone comes back as NaN.
With `return_status=True`, a function returns a pair: its result, and each item's `sprat.Status`.
"""

import math
from typing import Any, NamedTuple, TypeAlias

from . import _operations as ops  # type: ignore[attr-defined, unused-ignore]
from ._core import Status
from ._libraries import Array, library_for

__all__ = [
    "cholesky",
    "eig",
    "eigh",
    "eigvalsh",
    "inv",
    "pinv",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
]

Result: TypeAlias = Any
"""What NumPy returns, or that and the status."""


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def _accepted(a: Array) -> Array:
    return library_for(a).accept(a)


def _adjoint(a: Array) -> Array:
    a = _accepted(a)
    if a.ndim < 2:
        return a  # The operation says what is wrong with it.
    return _accepted(a.swapaxes(-1, -2).conj())


def _with_triangle(a: Array, triangle: str) -> Array:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return a if triangle.upper() == "L" else _adjoint(a)


def inv(a: Array, *, return_status: bool = False) -> Result:
    x, status = ops.invert(a)
    return (x, status) if return_status else x


def solve(a: Array, b: Array, *, return_status: bool = False) -> Result:
    """As in NumPy 2, `b` is a vector only if it has one dimension."""
    b = _accepted(b)
    x, status = ops.invert_multiply(a, b, b_is_vector=b.ndim == 1)
    return (x, status) if return_status else x


def cholesky(a: Array, *, upper: bool = False, return_status: bool = False) -> Result:
    lower, status = ops.cholesky(_adjoint(a) if upper else a)
    factor = _adjoint(lower) if upper else lower
    return (factor, status) if return_status else factor


def slogdet(a: Array, *, return_status: bool = False) -> Result:
    """An item with a pivot of zero gives (0, −∞), as in NumPy."""
    sign, log_abs, status = ops.log_determinant(a)
    fill = library_for(status).fill_where
    is_singular = status == int(Status.singular)
    result = SlogdetResult(fill(sign, is_singular, 0), fill(log_abs, is_singular, -math.inf))
    return (result, status) if return_status else result


def eigh(a: Array, UPLO: str = "L", *, return_status: bool = False) -> Result:
    values, vectors, status = ops.eigh(_with_triangle(a, UPLO))
    result = EigResult(values, vectors)
    return (result, status) if return_status else result


def eigvalsh(a: Array, UPLO: str = "L", *, return_status: bool = False) -> Result:
    values, status = ops.eigvalsh(_with_triangle(a, UPLO))
    return (values, status) if return_status else values


def eig(a: Array, *, return_status: bool = False) -> Result:
    """Up to 8×8. The results are complex, whatever their values."""
    values, vectors, status = ops.eig(a)
    result = EigResult(values, vectors)
    return (result, status) if return_status else result


def svd(
    a: Array, full_matrices: bool = True, compute_uv: bool = True, *, return_status: bool = False
) -> Result:
    if not compute_uv:
        return svdvals(a, return_status=return_status)
    u, values, vh, status = ops.svd_full(a) if full_matrices else ops.svd(a)
    result = SVDResult(u, values, vh)
    return (result, status) if return_status else result


def svdvals(a: Array, *, return_status: bool = False) -> Result:
    values, status = ops.svdvals(a)
    return (values, status) if return_status else values


def pinv(a: Array, rcond: float | None = None, *, return_status: bool = False) -> Result:
    """Without `rcond`, it drops only what rounding could account for, whatever A's units."""
    x, status = ops.pseudo_invert(a, cutoff=rcond)
    return (x, status) if return_status else x
