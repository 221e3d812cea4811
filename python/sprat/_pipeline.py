"""The frame pipeline."""

import atexit
import math
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import TracebackType
from typing import Any

import numpy as np

from . import _core
from ._calls import Map, make_operation, type_name
from ._core import Reply
from ._libraries import Array, DType, Library, Shape, library_for

# The longest that a wait keeps Ctrl-C from Python. Finding a deadlock takes 0.25 s.
_SLICE = 0.3


class PipelineError(RuntimeError):
    """A refused call. `reply` names the cause: "full", "timed_out", "stopped" and so on."""

    def __init__(self, reply: str, message: str) -> None:
        super().__init__(message)
        self.reply = reply


@dataclass(frozen=True)
class Frame:
    """A delivered frame. Its arrays are its own, and empty unless it is `on_time` or `late`."""

    sequence: int
    tag: int
    outcome: str
    latency: float
    """In seconds, from capture to delivery."""
    outputs: dict[str, Array]
    status: Array


def _options(settings: dict[str, Any]) -> _core.Options:
    options = _core.Options()
    choices: dict[str, Any] = {"backend": _core.Backend, "when_full": _core.WhenFull}
    for name, value in settings.items():
        if not hasattr(options, name):
            raise TypeError(f"a pipeline has no option '{name}'")
        if name in choices and value not in (names := list(choices[name].__members__)):
            raise ValueError(f"{name} must be one of {names}, not {value!r}")
        try:
            setattr(options, name, choices[name][value] if name in choices else value)
        except TypeError:
            raise ValueError(f"{name} cannot be {value!r}") from None
    return options


def _in_slices(call: Callable[[float], Reply], timeout: float | None = None) -> Reply:
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"a timeout cannot be {timeout}")
    end = math.inf if timeout is None else time.monotonic() + timeout
    while True:
        reply = call(max(0, min(_SLICE, end - time.monotonic())))
        if reply not in (Reply.timed_out, Reply.nothing_ready) or time.monotonic() >= end:
            return reply


class Pipeline:
    """Runs one operation on frames of host arrays, on the GPU if there is one.

    `shapes` has the shape of one item of each input. `options` are those of the C++ pipeline, with
    times in seconds. Frames go to `callback`, on a thread of its own. Without one, take them from
    `poll`, `map` or iteration.
    """

    def __init__(
        self,
        operation: str,
        *shapes: Shape,
        dtype: DType = np.float32,
        map: Map | None = None,
        callback: Callable[[Frame], object] | None = None,
        **options: object,
    ) -> None:
        self._dtype = np.dtype(type_name(dtype) if "torch" in str(dtype) else dtype)
        if self._dtype.name not in ("float32", "float64", "complex64", "complex128"):
            raise TypeError(f"a pipeline cannot compute in {self._dtype}")
        if not all(isinstance(shape, Sequence) and 1 <= len(shape) <= 2 for shape in shapes):
            raise ValueError(
                f"each shape is that of one item, such as (3, 3), but they are {shapes}"
            )
        chosen = make_operation(operation, self._dtype.name, shapes, map)
        operands = chosen.operands
        self._states = {x.name: (i, x) for i, x in enumerate(operands) if x.is_state}
        self._inputs = [x.name for x in operands[len(self._states) : len(shapes)]]
        self._outputs = operands[len(shapes) :]
        self._uploaded = dict.fromkeys(self._states, 0)
        self._core = _core.Pipeline(chosen, _options(options))
        self._failure: BaseException | None = None
        self._thread = None
        if callback is not None:
            self._thread = threading.Thread(target=self._deliver, args=(callback,), daemon=True)
            self._thread.start()
        _open.add(self)

    @property
    def backend(self) -> str:
        """Either "cpu" or "cuda"."""
        return self._core.backend()

    @property
    def backend_reason(self) -> str:
        return self._core.backend_reason()

    def statistics(self) -> dict[str, Any]:
        """A count for each outcome, `misses`, and percentiles in seconds."""
        return self._core.statistics()

    def submit(
        self,
        *inputs: Array,
        tag: int = 0,
        captured: float | None = None,
        timeout: float | None = None,
    ) -> None:
        """Copies a frame in. Its deadline runs from `captured`, a `time.monotonic()`, or now."""
        start = time.monotonic() if captured is None else captured
        self._raise_failure()
        if len(inputs) != len(self._inputs):
            raise TypeError(f"a frame has the inputs {self._inputs}, but {len(inputs)} were given")
        if not math.isfinite(start) or not 0 <= tag < 1 << 64:
            raise ValueError("captured must be finite, and a tag from 0 to 2**64 - 1")
        arrays = [self._on_host(array) for array in inputs]
        self._require(_in_slices(lambda wait: self._core.submit(arrays, tag, start, wait), timeout))

    def poll(self, timeout: float | None = 0) -> Frame | None:
        """The next frame; None if the timeout passes, or a stopped pipeline has no more."""
        if self._thread is not None and self._thread is not threading.current_thread():
            raise PipelineError("has_callback", "this pipeline's frames go to its callback")
        frames = []

        def take(wait: float) -> Reply:
            reply, report, outputs = self._core.poll(wait)
            if report is not None:
                frames.append(self._frame(report, outputs))
            return reply

        if (reply := _in_slices(take, timeout)) not in (Reply.nothing_ready, Reply.stopped):
            self._require(reply)
        return frames[0] if frames else None

    def __iter__(self) -> Iterator[Frame]:
        """Waits for each frame, until the pipeline is closed and has no more."""
        while (frame := self.poll(None)) is not None:
            yield frame

    def map(self, frames: Iterable[Array]) -> Iterator[Frame]:
        """Submits each array, or tuple of arrays, and yields its frame. Tags count from zero."""
        for tag, inputs in enumerate(frames):
            self.submit(*(inputs if isinstance(inputs, tuple) else (inputs,)), tag=tag)
            if (frame := self.poll(None)) is not None:
                yield frame

    def upload(self, name: str, array: Array) -> None:
        """Replaces a filter's "x" or "p", after the frames submitted so far."""
        index, source = self._state(name)[0], self._on_host(array)
        self._require(_in_slices(lambda wait: self._core.upload(index, source, wait)))
        self._uploaded[name] = len(source)

    def download(self, name: str) -> Array:
        """A filter's "x" or "p", after the frames submitted so far."""
        index, operand = self._state(name)
        target = np.empty((self._uploaded[name], *operand.shape), operand.dtype)
        self._require(_in_slices(lambda wait: self._core.download(index, target, wait)))
        return target

    def close(self, *, cancel: bool = False) -> None:
        """Refuses new frames and waits for the others. Raises what the callback last raised."""
        _in_slices(lambda wait: self._core.stop(cancel, wait))
        if self._thread is not None and self._thread is not threading.current_thread():
            self._thread.join()
        self._raise_failure()

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close(cancel=kind is not None)

    def _state(self, name: str) -> tuple[int, _core.Operand]:
        if name not in self._states:
            raise ValueError(f"the state is {list(self._states)}, which has no {name!r}")
        return self._states[name]

    def _on_host(self, array: Array) -> Array:
        library = library_for(array)
        array = library.accept(array)
        if "cpu" not in str(device := library.device(array)).lower():
            raise ValueError(f"a pipeline takes host arrays, but one is on {device}")
        if type_name(array.dtype) != self._dtype.name:
            raise TypeError(f"this pipeline takes {self._dtype}, not {type_name(array.dtype)}")
        return Library().accept(array)

    def _frame(self, report: _core.Report, data: list[bytearray]) -> Frame:
        outputs = {
            x.name: np.frombuffer(own, x.dtype).reshape(-1, *x.shape)
            for x, own in zip(self._outputs, data[:-1], strict=True)
        }
        status = np.frombuffer(data[-1], np.uint8)
        return Frame(report.sequence, report.tag, report.outcome, report.latency, outputs, status)

    def _require(self, reply: Reply) -> None:
        if reply in (Reply.over_capacity, Reply.count_mismatch, Reply.shape_mismatch):
            raise ValueError(_core.describe(reply))
        if reply != Reply.ok:
            raise PipelineError(reply.name, self._core.fault() or _core.describe(reply))

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure is not None:
            raise failure

    def _deliver(self, callback: Callable[[Frame], object]) -> None:
        try:
            for frame in self:
                try:
                    callback(frame)
                except BaseException as error:
                    self._failure = error
        except PipelineError as error:
            self._failure = error


_open: "weakref.WeakSet[Pipeline]" = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    for pipeline in list(_open):
        pipeline.close()
