"""What DLPack leaves to each array library: new arrays, casts and the current stream."""

import functools
import importlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or JAX."""
Shape: TypeAlias = tuple[int, ...]


class Library:
    """NumPy, which also takes lists and anything else that `numpy.asarray` does."""

    name = "NumPy"
    waits = False
    """Whether a GPU call must have ended before the library may use its results."""

    def __init__(self, module: Any = np) -> None:
        self.module = module

    def accept(self, array: Array) -> Array:
        array = np.asarray(array)
        flags = array.flags
        # DLPack counts strides in whole entries.
        has_whole_strides = flags.forc or not any(step % array.itemsize for step in array.strides)
        if flags.aligned and has_whole_strides and array.dtype.isnative:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def device(self, array: Array) -> object:
        return "cpu"

    def dtype(self, name: str) -> Any:
        return np.dtype(name)

    def cast(self, array: Array, dtype: Any) -> Array:
        return array.astype(dtype, copy=False)

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Array:
        return np.empty(shape, dtype)

    def copy(self, array: Array, shape: Shape) -> Array:
        """A new dense array, broadcast to `shape`."""
        return self.module.broadcast_to(array, shape).copy(order="C")

    def export(self, arrays: Sequence[Array]) -> Sequence[object]:
        return arrays

    def stream(self, device: Any) -> int:
        return 0


class Torch(Library):
    name = "PyTorch"

    def __init__(self) -> None:
        super().__init__(importlib.import_module("torch"))
        self._to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack

    def accept(self, array: Array) -> Array:
        if array.requires_grad:
            raise ValueError(
                "a tensor requires gradients, which Sprat does not compute; pass tensor.detach()"
            )
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(f"a tensor is on '{array.device}', not on the CPU or a CUDA GPU")
        if array.layout is not self.module.strided:
            raise TypeError(f"a tensor's layout is {array.layout}, but it must be dense")
        # DLPack would drop these two lazy flags.
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def device(self, array: Array) -> object:
        return array.device

    def dtype(self, name: str) -> Any:
        return getattr(self.module, name)

    def cast(self, array: Array, dtype: Any) -> Array:
        return array.to(dtype)

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Array:
        return self.module.empty(shape, dtype=dtype, device=device)

    def copy(self, array: Array, shape: Shape) -> Array:
        return array.expand(shape).clone(memory_format=self.module.contiguous_format)

    def export(self, arrays: Sequence[Array]) -> Sequence[object]:
        return list(map(self._to_dlpack, arrays))

    def stream(self, device: Any) -> int:
        # `torch.cuda.current_stream` takes as long as the launch. Triton makes this same call.
        index = device.index if device.type == "cuda" else None
        return 0 if index is None else int(self.module._C._cuda_getCurrentRawStream(index))


class CuPy(Library):
    name = "CuPy"

    def __init__(self) -> None:
        super().__init__(importlib.import_module("cupy"))

    def accept(self, array: Array) -> Array:
        return array

    def device(self, array: Array) -> object:
        return array.device

    def cast(self, array: Array, dtype: Any) -> Array:
        with array.device:
            return super().cast(array, dtype)

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Array:
        with device:
            return self.module.empty(shape, dtype)

    def copy(self, array: Array, shape: Shape) -> Array:
        with array.device:
            return super().copy(array, shape)

    def export(self, arrays: Sequence[Array]) -> Sequence[object]:
        return [array.__dlpack__(stream=-1) for array in arrays]

    def stream(self, device: Any) -> int:
        return int(self.module.cuda.get_current_stream(device.id).ptr)


class Jax(Library):
    """JAX hides its streams, so a call waits for its inputs and then for its results."""

    name = "JAX"
    waits = True

    def __init__(self) -> None:
        super().__init__(importlib.import_module("jax.numpy"))
        self._jax = importlib.import_module("jax")

    def accept(self, array: Array) -> Array:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError("Sprat cannot be traced by jax.jit, jax.grad or jax.vmap")
        if len(array.devices()) > 1:
            raise ValueError("a JAX array is spread over several devices")
        return array

    def device(self, array: Array) -> object:
        return next(iter(array.devices()))

    def dtype(self, name: str) -> Any:
        return self._jax.dtypes.canonicalize_dtype(name)

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Array:
        # Sprat writes to it before anything else can see it, so it must share its memory with none.
        array = self.module.zeros(shape, dtype, device=device)
        return array if shape else array.copy()

    def copy(self, array: Array, shape: Shape) -> Array:
        return self.module.broadcast_to(array, shape).copy()

    def export(self, arrays: Sequence[Array]) -> Sequence[object]:
        return [array.block_until_ready().__dlpack__() for array in arrays]


@functools.cache
def _made(kind: type[Library]) -> Library:
    return kind()


@functools.cache
def library_for(array_type: type) -> Library:
    """A library is imported only once its arrays turn up."""
    kinds = {"torch": Torch, "cupy": CuPy, "jax": Jax, "jaxlib": Jax}
    packages = (base.__module__.partition(".")[0] for base in array_type.__mro__)
    return _made(next((kinds[name] for name in packages if name in kinds), Library))
