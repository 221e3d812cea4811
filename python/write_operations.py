"""Writes the package's `_operations.py`: a typed function for each operation in the catalogue."""

import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sprat._core import Entry

HEADER = """\"""The built-in operations, written from the catalogue when the package was built.

Each takes arrays of one library on one device, and returns new ones of the same kind. Leading
dimensions are broadcast. Hermitian input is read from its lower triangle. A failed item is NaN, or
keeps its old state, and its `status` says why. `threads` is for the CPU.
\"""

from typing import NamedTuple

from ._calls import Map, apply
from ._libraries import Array
"""
ABOUT_B = (
    "Whether an item of B is a vector or a matrix. By default it is a vector only if B has one "
    "dimension. If B has more, and one fewer than A, it could be either, so you must say."
)


def source_of(entry: "Entry") -> str:
    result = entry.name.title().replace("_", "") + "Result"
    fields = [operand.name for operand in entry.operands if operand.is_result] + ["status"]
    inputs = [operand.name for operand in entry.inputs]
    has_b = any(operand.dimensions.endswith("c") for operand in entry.inputs)
    parameters = [f"{name}: Array" for name in inputs] + ["f: Map"] * entry.takes_map + ["*"]
    notes = [entry.summary]
    if has_b:
        parameters.append("b_is_vector: bool | None = None")
        notes.append(f"b_is_vector: {ABOUT_B}")
    for option in entry.options:
        parameters.append(
            f"{option.name}: {'bool = False' if option.is_flag else 'float | None = None'}"
        )
        notes.append(f"{option.name}: {option.summary}")
    arguments = [
        repr(entry.name),
        f"({', '.join(inputs)},)",
        "threads",
        "f" if entry.takes_map else "None",
        "b_is_vector" if has_b else "None",
        "(" + "".join(f"({option.name!r}, {option.name}), " for option in entry.options) + ")",
    ]
    return "\n".join(
        [
            f"\n\nclass {result}(NamedTuple):",
            *(f"    {field}: Array" for field in fields),
            f"\n\ndef {entry.name}({', '.join(parameters)}, threads: int = 1) -> {result}:",
            '    """' + "\n\n    ".join(notes) + '"""',
            f"    return {result}(*apply({', '.join(arguments)}))\n",
        ]
    )


if __name__ == "__main__":
    # The module was just built, and is not yet in its package.
    entries = importlib.import_module("_core").catalogue()
    names = f"\n__all__ = {[entry.name for entry in entries]}\n"
    Path(sys.argv[1]).write_text(HEADER + names + "".join(map(source_of, entries)), "utf-8")
