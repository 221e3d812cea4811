"""Linear algebra on thousands of small matrices, for NumPy, PyTorch, CuPy and JAX arrays."""

from . import _operations, linalg  # type: ignore[attr-defined, unused-ignore]
from ._calls import Map
from ._core import CudaError, Error, Status
from ._core import version as __version__
from ._mailbox import Frame
from ._operations import *  # type: ignore[import-not-found, import-untyped, unused-ignore]  # noqa: F403
from ._pipeline import Pipeline, PipelineError

__all__ = ["CudaError", "Error", "Frame", "Map", "Pipeline", "PipelineError", "Status"]
__all__ += ["__version__", "linalg"]
__all__ += _operations.__all__
