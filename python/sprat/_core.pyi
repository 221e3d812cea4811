import enum
from collections.abc import Sequence
from typing import Any

version: str

class Error(ValueError): ...
class CudaError(RuntimeError): ...

def input_forms(name: str, /) -> list[tuple[str, str]]: ...

class Operand:
    name: str
    is_state: bool
    dtype: str
    shape: list[int]

class Operation:
    operands: list[Operand]
    def __init__(
        self, name: str, is_single: bool, is_complex: bool, shapes: Sequence[Sequence[int]]
    ) -> None: ...
    def set_map(
        self, kind: int, absolute: float, relative: float, spectrum: Sequence[float], /
    ) -> None: ...
    def set_cutoff(self, share: float, /) -> None: ...
    def run(
        self,
        batch: Sequence[int],
        arrays: Sequence[Any],
        stream: int,
        threads: int,
        waits: bool,
        /,
    ) -> bool: ...

class Backend(enum.Enum):
    auto = 0
    cpu = 1
    cuda = 2

class WhenFull(enum.Enum):
    block = 0
    reject = 1
    drop_oldest = 2

class Reply(enum.Enum):
    ok = 0
    full = 1
    timed_out = 2
    stopped = 3
    would_deadlock = 4
    backend_failed = 5
    over_capacity = 6
    count_mismatch = 7
    shape_mismatch = 8
    not_host_memory = 9
    out_of_range = 12
    nothing_ready = 13
    captured_in_future = 16
    forked = 17

def describe(reply: Reply, /) -> str: ...

class Options:
    when_full: WhenFull

class Report:
    sequence: int
    tag: int
    failed_items: int
    outcome: str
    latency: float

class Pipeline:
    def __init__(self, operation: Operation, options: Options, /) -> None: ...
    def submit(
        self, arrays: Sequence[Any], tag: int, captured: float, timeout: float, /
    ) -> Reply: ...
    def poll(self, timeout: float, arrivals: list[tuple[Report, list[bytearray]]], /) -> Reply: ...
    def upload(self, operand: int, array: object, timeout: float, /) -> Reply: ...
    def download(self, operand: int, array: object, timeout: float, /) -> Reply: ...
    def flush(self, timeout: float, /) -> Reply: ...
    def stop(self, cancels: bool, timeout: float, /) -> Reply: ...
    def statistics(self) -> dict[str, Any]: ...
    def backend(self) -> str: ...
    def backend_reason(self) -> str: ...
    def fault(self) -> str: ...
