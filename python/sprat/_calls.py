"""From a name and some arrays to a batch call."""

import builtins
import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._core import MapKind, ScalarType
from ._libraries import Array, Library, Shape, library_for

Options: TypeAlias = tuple[tuple[str, float | None], ...]
"""Each option's name and value, where None leaves the default."""


@dataclass(frozen=True)
class Map:
    """A function of the eigenvalues, for `eigh_map`."""

    kind: MapKind
    absolute: float = 0
    relative: float = 0
    spectrum: tuple[float, ...] = ()

    @staticmethod
    def sqrt() -> "Map":
        return Map(MapKind.sqrt)

    @staticmethod
    def inverse_sqrt() -> "Map":
        return Map(MapKind.inverse_sqrt)

    @staticmethod
    def log() -> "Map":
        return Map(MapKind.log)

    @staticmethod
    def exp() -> "Map":
        return Map(MapKind.exp)

    @staticmethod
    def floor(absolute: float, relative: float = 0) -> "Map":
        """max(λ, absolute, relative·max|λ|)."""
        return Map(MapKind.floor, absolute, relative)

    @staticmethod
    def floor_invert(absolute: float, relative: float = 0) -> "Map":
        """The reciprocal of `floor`."""
        return Map(MapKind.floor_invert, absolute, relative)

    @staticmethod
    def replace(*values: float) -> "Map":
        """These values instead of the eigenvalues, the smallest eigenvalue's first."""
        return Map(MapKind.replace, spectrum=values)


def make_operation(
    name: str, scalar: ScalarType, shapes: Sequence[Shape], map: Map | None, options: Options
) -> _core.Operation:
    """For inputs whose items have these shapes."""
    operation = _core.Operation(name, scalar, shapes)
    if _core.entry_named(name).takes_map and not isinstance(map, Map):
        raise TypeError(f"{name} needs a sprat.Map, such as Map.sqrt(), not {map!r}")
    if map is not None:
        operation.set_map(map.kind, map.absolute, map.relative, map.spectrum)
    for option, value in options:
        if value is not None:
            operation.set_option(option, value)
    return operation


def type_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def _computed_type(name: str, dtype: object) -> ScalarType:
    with contextlib.suppress(TypeError):  # NumPy does not know every library's types.
        known = np.dtype(type_name(dtype))
        if (scalar := _core.computed_type(known.kind, known.itemsize)) is not None:
            return scalar
    raise TypeError(
        f"{name} cannot take {type_name(dtype)}; it takes {', '.join(ScalarType.__members__)}"
    )


class _Plan(NamedTuple):
    operation: _core.Operation
    batch: Shape
    common_type: Any
    """None if all inputs have it already."""
    input_shapes: list[Shape]
    """After broadcasting."""
    states: int
    allocators: list[Callable[[], Array]]
    find_stream: Callable[[], int]


@functools.lru_cache(maxsize=1024)
def _plan(
    name: str,
    library: Library,
    map: Map | None,
    b_is_vector: bool | None,
    options: Options,
    *inputs: tuple[Shape, Any, object],
) -> _Plan:
    """For inputs of these shapes, types and devices."""
    shapes = [tuple(shape) for shape, _, _ in inputs]
    dtypes = [dtype for _, dtype, _ in inputs]
    device = inputs[0][2]
    for _, _, other in inputs:
        if other != device:
            raise ValueError(f"{name}: the inputs are on different devices, {device} and {other}")
    batches, items = [], []
    for operand, shape in zip(_core.entry_named(name).inputs, shapes, strict=True):
        rank = operand.item_rank(len(shape), len(shapes[0]))
        if b_is_vector is not None and operand.dimensions.endswith("c"):
            rank = 1 if b_is_vector else 2
        if rank is None:
            raise ValueError(
                f"{name}: with A of shape {shapes[0]}, B of shape {shape} could hold vectors or "
                "matrices; pass b_is_vector=True or b_is_vector=False"
            )
        if len(shape) < rank:
            raise ValueError(
                f"{name}: '{operand.name}' has shape {shape}, but needs at least {rank} dimensions"
            )
        batches.append(shape[:-rank])
        items.append(shape[-rank:])
    try:
        batch = np.broadcast_shapes(*batches)
    except ValueError:
        raise ValueError(f"{name}: the batch dimensions {batches} cannot be broadcast") from None
    scalar = functools.reduce(_core.common_type, [_computed_type(name, each) for each in dtypes])
    common = scalar.name
    operation = make_operation(name, scalar, items, map, options)
    results = [((*batch, *x.shape), x.dtype) for x in operation.operands[len(items) :]]
    return _Plan(
        operation,
        batch,
        library.dtype(common) if any(type_name(dtype) != common for dtype in dtypes) else None,
        [batch + item for item in items],
        sum(operand.is_state for operand in operation.operands),
        [
            library.allocator(shape, library.dtype(dtype), device)
            for shape, dtype in [*results, (batch, "uint8")]
        ],
        library.stream_finder(device),
    )


def apply(
    name: str,
    inputs: Sequence[Array],
    threads: int,
    map: Map | None,
    b_is_vector: bool | None,
    options: Options,
) -> list[Array]:
    """Returns the new state, if there is any, then the outputs, then the status."""
    # A small call's time is spent here, and plain loops are the quickest.
    library = library_for(inputs[0])
    arrays, kinds, results = [], [], []
    for given in inputs:
        if given is not inputs[0] and (other := library_for(given)) is not library:
            raise TypeError(f"{name}: the inputs mix {library.name} and {other.name} arrays")
        array = library.accept(given)
        arrays.append(array)
        kinds.append((array.shape, array.dtype, library.device(array)))
    operation, batch, common_type, shapes, states, allocators, find_stream = _plan(
        name, library, map, b_is_vector, options, *kinds
    )
    if common_type is not None:
        arrays = [library.cast(array, common_type) for array in arrays]
    if states:
        arrays[:states] = [library.copy(arrays[i], shapes[i]) for i in range(states)]
    for allocate in allocators:
        results.append(allocate())
    # Scattered inputs are declined, and dense copies never are.
    while not operation.run(
        batch,
        [*builtins.map(library.export, arrays + results)],
        find_stream(),
        threads,
        library.waits,
    ):
        arrays = [library.copy(array, shape) for array, shape in zip(arrays, shapes, strict=True)]
    return arrays[:states] + results
