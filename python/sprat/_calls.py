"""From a name and some arrays to a batch call."""

import builtins
import enum
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._libraries import Array, Library, Shape, library_for


class Status(enum.IntEnum):
    """The values in a `status` array."""

    ok = 0
    non_finite = 1
    singular = 2
    not_positive_definite = 3
    not_converged = 4
    overflow = 5
    skipped = 6
    bad_index = 7


@dataclass(frozen=True)
class Map:
    """A function of the eigenvalues, for `eigh_map`."""

    kind: int
    absolute: float = 0
    relative: float = 0
    spectrum: tuple[float, ...] = ()

    @staticmethod
    def sqrt() -> "Map":
        return Map(0)

    @staticmethod
    def inverse_sqrt() -> "Map":
        return Map(1)

    @staticmethod
    def log() -> "Map":
        return Map(2)

    @staticmethod
    def exp() -> "Map":
        return Map(3)

    @staticmethod
    def floor(absolute: float, relative: float = 0) -> "Map":
        """max(λ, absolute, relative·max|λ|)."""
        return Map(4, absolute, relative)

    @staticmethod
    def floor_invert(absolute: float, relative: float = 0) -> "Map":
        """The reciprocal of `floor`."""
        return Map(5, absolute, relative)

    @staticmethod
    def replace(*values: float) -> "Map":
        """These values instead of the eigenvalues, the smallest eigenvalue's first."""
        return Map(6, spectrum=values)


def make_operation(
    name: str, dtype: str, shapes: Sequence[Shape], map: Map | None, cutoff: float | None
) -> _core.Operation:
    """For inputs whose items have these shapes."""
    operation = _core.Operation(name, dtype in ("float32", "complex64"), "complex" in dtype, shapes)
    if name == "eigh_map" and not isinstance(map, Map):
        raise TypeError(f"eigh_map needs a sprat.Map, such as Map.sqrt(), not {map!r}")
    if map is not None:
        operation.set_map(map.kind, map.absolute, map.relative, map.spectrum)
    if cutoff is not None:
        operation.set_cutoff(cutoff)
    return operation


def type_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def _common_type(name: str, dtypes: Sequence[object]) -> str:
    """Integers and booleans count as float64."""
    names = [type_name(dtype) for dtype in dtypes]
    names = ["float64" if each.startswith(("int", "uint", "bool")) else each for each in names]
    for each in names:
        if each not in ("float32", "float64", "complex64", "complex128"):
            raise TypeError(
                f"{name} cannot take {each}; it takes float32, float64, complex64 and complex128"
            )
    return str(np.result_type(*names))


def _rank_of_b(name: str, a: Shape, b: Shape, b_is_vector: bool | None) -> int:
    """It follows from the numbers of dimensions alone, never from the sizes."""
    if b_is_vector is not None:
        return 1 if b_is_vector else 2
    if len(b) == len(a) - 1 > 1:
        raise ValueError(
            f"{name}: with A of shape {a}, B of shape {b} could hold vectors or matrices; "
            "pass b_is_vector=True or b_is_vector=False"
        )
    return 1 if len(b) <= 1 else 2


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
    cutoff: float | None,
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
    for (operand, letters), shape in zip(_core.input_forms(name), shapes, strict=True):
        is_b = letters.endswith("c")
        rank = _rank_of_b(name, shapes[0], shape, b_is_vector) if is_b else len(letters)
        if len(shape) < rank:
            raise ValueError(
                f"{name}: '{operand}' has shape {shape}, but needs at least {rank} dimensions"
            )
        batches.append(shape[:-rank])
        items.append(shape[-rank:])
    try:
        batch = np.broadcast_shapes(*batches)
    except ValueError:
        raise ValueError(f"{name}: the batch dimensions {batches} cannot be broadcast") from None
    common = _common_type(name, dtypes)
    operation = make_operation(name, common, items, map, cutoff)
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
    map: Map | None = None,
    b_is_vector: bool | None = None,
    cutoff: float | None = None,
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
        name, library, map, b_is_vector, cutoff, *kinds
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
