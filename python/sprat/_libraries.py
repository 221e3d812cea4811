"""What DLPack leaves to each array library: new arrays, casts and the current stream."""

import functools
import importlib
import operator
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or JAX."""
DType: TypeAlias = Any
Device: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]


def _with_nan_for_masked(value: Array) -> Array:
    """`numpy.asarray` would drop the masks, even those of the arrays in a list."""
    if isinstance(value, list | tuple):
        return [x if type(x) in (float, int) else _with_nan_for_masked(x) for x in value]
    if isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "biufc":
        return np.where(value.mask, np.nan, value.data) if value.mask.any() else value.data
    return value


class Library:
    """NumPy, which also takes lists and anything else that `numpy.asarray` does."""

    name = "NumPy"
    waits = False
    """Whether a GPU call must have ended before the library may use its results."""

    def __init__(self, module: ModuleType = np) -> None:
        self.module = module
        # Every call uses these on each array, so they can be a library's own compiled functions.
        self.device: Callable[[Array], Device] = lambda _: "cpu"
        self.export: Callable[[Array], object] = lambda array: array

    def accept(self, array: Array) -> Array:
        if type(array) is not np.ndarray:
            array = np.asarray(_with_nan_for_masked(array))
        flags = array.flags
        # DLPack counts strides in whole entries.
        has_whole_strides = flags.forc or not any(step % array.itemsize for step in array.strides)
        if flags.aligned and has_whole_strides and array.dtype.isnative:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def dtype(self, name: str) -> DType:
        return np.dtype(name)

    def cast(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype, copy=False)

    def allocator(self, shape: Shape, dtype: DType, device: Device) -> Callable[[], Array]:
        """Each call of the result gives a new, dense array."""
        return functools.partial(np.empty, shape, dtype)

    def copy(self, array: Array, shape: Shape) -> Array:
        """A new dense array, broadcast to `shape`."""
        return self.module.broadcast_to(array, shape).copy(order="C")

    def fill_where(self, array: Array, condition: Array, value: float) -> Array:
        """`array` with `value` in those places. It may be changed."""
        return self.module.where(condition, value, array)

    def stream_finder(self, device: Device) -> Callable[[], int]:
        """Each call of the result gives the device's current stream."""
        return int


class Torch(Library):
    name = "PyTorch"

    def __init__(self) -> None:
        super().__init__(importlib.import_module("torch"))
        self.device = operator.attrgetter("device")
        self.export = importlib.import_module("torch.utils.dlpack").to_dlpack
        self._strided = self.module.strided
        self._plain_types = {self.module.Tensor, self.module.nn.Parameter}
        self._forward_ad = importlib.import_module("torch.autograd.forward_ad")
        # The public forms of these questions are slower, or absent.
        compiled = self.module._C
        self._is_jit_tracing = getattr(compiled, "_is_tracing", bool)  # It is being retired.
        self._count_dispatch_modes = compiled._len_torch_dispatch_stack
        self._count_function_modes = compiled._len_torch_function_stack
        self._is_transformed = compiled._functorch.is_functorch_wrapped_tensor

    def accept(self, array: Array) -> Array:
        """PyTorch does not see Sprat's work, so whatever relies on its seeing it is refused."""
        has_modes = self._count_dispatch_modes() or self._count_function_modes()
        if self._is_jit_tracing() or (has_modes and self._is_recording()):
            raise TypeError("Sprat cannot be traced by torch.jit.trace, make_fx or a fake mode")
        if self._is_transformed(array):
            raise TypeError("Sprat cannot be transformed by torch.func or torch.vmap")
        if type(array) not in self._plain_types:
            self._check_subclass(type(array))
        if array.requires_grad:
            raise ValueError(
                "a tensor requires gradients, which Sprat does not compute; pass tensor.detach()"
            )
        forward_ad = self._forward_ad
        if forward_ad._current_level >= 0 and forward_ad.unpack_dual(array).tangent is not None:
            raise ValueError(
                "a tensor has a tangent, which Sprat does not compute; pass tensor.detach()"
            )
        if array.layout is not self._strided:
            raise TypeError(f"a tensor's layout is {array.layout}, but it must be dense")
        # DLPack would drop these two lazy flags.
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def _is_recording(self) -> bool:
        """Other modes, such as a FLOP counter or a default device, do no harm."""
        compiled = self.module._C
        modes = [
            *map(compiled._get_dispatch_stack_at, range(self._count_dispatch_modes())),
            *map(compiled._get_function_stack_at, range(self._count_function_modes())),
        ]
        recorders = (
            "ProxyTorchDispatchMode",
            "PreDispatchTorchFunctionMode",
            "FakeTensorMode",
            "FunctionalTensorMode",
        )
        return any(kind.__name__ in recorders for mode in modes for kind in type(mode).__mro__)

    def _check_subclass(self, kind: Any) -> None:  # noqa: ANN401
        if kind.__torch_dispatch__ is not self.module.Tensor.__torch_dispatch__:
            raise TypeError(f"a {kind.__name__} is not just its memory; pass a plain tensor")

    def dtype(self, name: str) -> DType:
        return getattr(self.module, name)

    def cast(self, array: Array, dtype: DType) -> Array:
        return array.to(dtype)

    def allocator(self, shape: Shape, dtype: DType, device: Device) -> Callable[[], Array]:
        torch = self.module
        layout = (shape, torch.empty(shape, device="meta").stride())
        anywhere = functools.partial(torch.empty_strided, *layout, dtype=dtype, device=device)
        if device.type != "cuda" or torch.__version__ < "2.3":
            return anywhere
        # What `torch.compile` generates: half the time of `torch.empty`, on the current GPU.
        here = functools.partial(torch._C._dynamo.guards._empty_strided_cuda, *layout, dtype)
        current, gpu = torch._C._cuda_getDevice, device.index
        return lambda: here() if current() == gpu else anywhere()

    def copy(self, array: Array, shape: Shape) -> Array:
        return array.expand(shape).clone(memory_format=self.module.contiguous_format)

    def fill_where(self, array: Array, condition: Array, value: float) -> Array:
        return array.masked_fill_(condition, value)  # `where` would upload the value first.

    def stream_finder(self, device: Device) -> Callable[[], int]:
        if device.type == "cpu":
            return super().stream_finder(device)
        if device.type != "cuda":
            raise ValueError(f"a tensor is on '{device}', not on the CPU or a CUDA GPU")
        # `torch.cuda.current_stream` takes as long as the launch. Triton makes this same call.
        return functools.partial(self.module._C._cuda_getCurrentRawStream, device.index)


class CuPy(Library):
    name = "CuPy"

    def __init__(self) -> None:
        super().__init__(importlib.import_module("cupy"))
        self.device = lambda array: f"cuda:{array.data.device_id}"
        self.export = operator.methodcaller("__dlpack__", stream=-1)

    def accept(self, array: Array) -> Array:
        return array

    def cast(self, array: Array, dtype: DType) -> Array:
        with array.device:
            return super().cast(array, dtype)

    def allocator(self, shape: Shape, dtype: DType, device: Device) -> Callable[[], Array]:
        gpu = self._number(device)
        current = self.module.cuda.runtime.getDevice
        allocate = functools.partial(self.module.ndarray, shape, dtype)

        def switch_and_allocate() -> Array:
            with self.module.cuda.Device(gpu):
                return allocate()

        return lambda: allocate() if current() == gpu else switch_and_allocate()

    def copy(self, array: Array, shape: Shape) -> Array:
        with array.device:
            return super().copy(array, shape)

    def stream_finder(self, device: Device) -> Callable[[], int]:
        gpu = self._number(device)
        return lambda: self.module.cuda.get_current_stream(gpu).ptr

    @staticmethod
    def _number(device: str) -> int:
        return int(device.removeprefix("cuda:"))


class Jax(Library):
    """JAX hides its streams, so a call waits for its inputs and then for its results."""

    name = "JAX"
    waits = True

    def __init__(self) -> None:
        super().__init__(importlib.import_module("jax.numpy"))
        self._jax = importlib.import_module("jax")
        self.device = lambda array: next(iter(array.devices()))
        # Under `jit`, new arrays are tracers even if the inputs are not.
        self.export = lambda array: self._concrete(array).block_until_ready().__dlpack__()

    def accept(self, array: Array) -> Array:
        if len(self._concrete(array).devices()) > 1:
            raise ValueError("a JAX array is spread over several devices")
        # What JAX can make depends on `jax_enable_x64`, which may change between two calls.
        available = self._jax.dtypes.canonicalize_dtype
        if array.dtype.kind in "biu":
            return self._concrete(array.astype(available(np.float64)))
        if available(array.dtype) != array.dtype:
            raise TypeError(
                f"a JAX array is {array.dtype}, but JAX cannot make results of that type while "
                f"jax_enable_x64 is off; turn it on, or cast to {available(array.dtype)}"
            )
        return array

    def _concrete(self, array: Array) -> Array:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError("Sprat cannot be traced by jax.jit, jax.grad or jax.vmap")
        return array

    def allocator(self, shape: Shape, dtype: DType, device: Device) -> Callable[[], Array]:
        # Sprat writes to it before anything else can see it, so it must share its memory with none.
        zeros = functools.partial(self.module.zeros, shape, dtype, device=device)
        return zeros if shape else lambda: zeros().copy()

    def copy(self, array: Array, shape: Shape) -> Array:
        return self.module.broadcast_to(array, shape).copy()


@functools.cache
def _made(kind: type[Library]) -> Library:
    return kind()


numpy_library = _made(Library)
_by_type: dict[type, Library] = {}


def library_for(array: Array) -> Library:
    """A library is imported only once its arrays turn up."""
    if type(array) not in _by_type:
        kinds = {"torch": Torch, "cupy": CuPy, "jax": Jax, "jaxlib": Jax}
        packages = (base.__module__.partition(".")[0] for base in type(array).__mro__)
        kind = next((kinds[name] for name in packages if name in kinds), Library)
        _by_type[type(array)] = _made(kind)
    return _by_type[type(array)]
