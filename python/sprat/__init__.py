"""Linear algebra on thousands of small matrices, for NumPy, PyTorch, CuPy and JAX arrays."""

from . import linalg
from ._calls import Map, Status
from ._core import CudaError, Error
from ._core import version as __version__
from ._mailbox import Frame
from ._operations import (
    cholesky,
    eig,
    eigh,
    eigh_map,
    eigh_transform,
    eigvalsh,
    invert,
    invert_multiply,
    kalman_predict,
    kalman_update,
    least_squares,
    least_squares_with_rank,
    log_determinant,
    mahalanobis_squared,
    multiply,
    nearest_rotation,
    polar,
    pseudo_invert,
    pseudo_invert_with_rank,
    smallest_eigenvector,
    svd,
    svd_full,
    svdvals,
)
from ._pipeline import Pipeline, PipelineError

__all__ = [
    "CudaError",
    "Error",
    "Frame",
    "Map",
    "Pipeline",
    "PipelineError",
    "Status",
    "__version__",
    "cholesky",
    "eig",
    "eigh",
    "eigh_map",
    "eigh_transform",
    "eigvalsh",
    "invert",
    "invert_multiply",
    "kalman_predict",
    "kalman_update",
    "least_squares",
    "least_squares_with_rank",
    "linalg",
    "log_determinant",
    "mahalanobis_squared",
    "multiply",
    "nearest_rotation",
    "polar",
    "pseudo_invert",
    "pseudo_invert_with_rank",
    "smallest_eigenvector",
    "svd",
    "svd_full",
    "svdvals",
]
