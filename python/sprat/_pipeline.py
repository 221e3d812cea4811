"""The frame pipeline."""

import math
import operator
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import TracebackType
from typing import Any

import numpy as np

from . import _core
from ._calls import Map, make_operation, type_name
from ._core import Reply
from ._delivery import Callback, Delivery
from ._libraries import Array, DType, Shape, library_for, numpy_library
from ._mailbox import Frame, Mailbox, Ticket, in_slices

_BAD_INPUT = (
    Reply.over_capacity,
    Reply.count_mismatch,
    Reply.shape_mismatch,
    Reply.captured_in_future,
)


class PipelineError(RuntimeError):
    """A refused call. `reply` names the cause: "full", "timed_out", "stopped" and so on."""

    def __init__(self, reply: str, message: str) -> None:
        super().__init__(message)
        self.reply = reply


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


class Pipeline:
    """Runs one operation on frames of host arrays, on the GPU if there is one.

    `shapes` has the shape of one item of each input. `options` are the operation's and those of
    the C++ pipeline, with times in seconds. Frames go to `callback`, on a thread of its own.
    Without one, take them from `poll`, `map` or iteration.
    """

    def __init__(
        self,
        operation: str,
        *shapes: Shape,
        dtype: DType = np.float32,
        map: Map | None = None,
        callback: Callable[[Frame], object] | None = None,
        **options: Any,  # noqa: ANN401
    ) -> None:
        self._dtype = np.dtype(type_name(dtype) if "torch" in str(dtype) else dtype)
        if self._dtype.name not in _core.ScalarType.__members__:
            raise TypeError(f"a pipeline cannot compute in {self._dtype}")
        if not all(isinstance(shape, Sequence) and 1 <= len(shape) <= 2 for shape in shapes):
            raise ValueError(
                f"each shape is that of one item, such as (3, 3), but they are {shapes}"
            )
        own_options = tuple(
            (each.name, options.pop(each.name, None))
            for each in _core.entry_named(operation).options
        )
        scalar = _core.ScalarType[self._dtype.name]
        chosen = make_operation(operation, scalar, shapes, map, own_options)
        operands = chosen.operands
        self._states = {x.name: (i, x) for i, x in enumerate(operands) if x.is_state}
        self._inputs = [x.name for x in operands[len(self._states) : len(shapes)]]
        self._uploaded = dict.fromkeys(self._states, 0)
        self._mailbox = Mailbox(chosen, operands[len(shapes) :], _options(options))
        self._core = self._mailbox.core
        self._callback = None if callback is None else Callback(callback)
        self._delivery = Delivery(self._mailbox, has_callback=callback is not None)
        weakref.finalize(self, self._delivery.abandon).atexit = False

    @property
    def backend(self) -> str:
        """Either "cpu" or "cuda"."""
        return self._core.backend()

    @property
    def backend_reason(self) -> str:
        return self._core.backend_reason()

    def statistics(self) -> dict[str, Any]:
        """A count for each outcome, `misses`, and percentiles in seconds."""
        return self._mailbox.statistics()

    def submit(
        self,
        *inputs: Array,
        tag: int = 0,
        captured: float | None = None,
        timeout: float | None = None,
    ) -> None:
        """Copies a frame in. Its deadline runs from `captured`, a `time.monotonic()`, or now."""
        self._submit(Ticket(operator.index(tag), self._callback), inputs, captured, timeout)

    def poll(self, timeout: float | None = 0) -> Frame | None:
        """The next frame; None if the timeout passes, or a stopped pipeline has no more."""
        self._require_no_callback()
        taken = self._mailbox.take(timeout)
        if isinstance(taken, Ticket):
            return taken.frame
        if taken not in (Reply.nothing_ready, Reply.stopped):
            self._require(taken)
        return None

    def __iter__(self) -> Iterator[Frame]:
        """Waits for each frame, until the pipeline is closed and has no more."""
        while (frame := self.poll(None)) is not None:
            yield frame

    def map(self, frames: Iterable[Array]) -> Iterator[Frame]:
        """Submits each array, or tuple of arrays, and yields its frame. Tags count from zero.

        Frames from `submit` are left for `poll`.
        """
        self._require_no_callback()
        for tag, inputs in enumerate(frames):
            ticket = Ticket(tag, is_reserved=True)
            self._submit(ticket, inputs if isinstance(inputs, tuple) else (inputs,), None, None)
            self._require(self._mailbox.await_reserved(ticket))
            assert ticket.frame is not None
            yield ticket.frame

    def upload(self, name: str, array: Array) -> None:
        """Replaces a filter's "x" or "p", after the frames submitted so far."""
        index, source = self._state(name)[0], self._on_host(array)
        self._require(in_slices(lambda wait: self._core.upload(index, source, wait)))
        self._uploaded[name] = len(source)

    def download(self, name: str) -> Array:
        """A filter's "x" or "p", after the frames submitted so far."""
        index, operand = self._state(name)
        target = np.empty((self._uploaded[name], *operand.shape), operand.dtype)
        self._require(in_slices(lambda wait: self._core.download(index, target, wait)))
        return target

    def close(self, *, cancel: bool = False) -> None:
        """Refuses new frames and waits for the others. Raises what the callback last raised."""
        self._require(self._delivery.close(cancel))
        if self._callback is not None:
            self._callback.raise_failure()
            if self._core.fault():
                self._require(Reply.backend_failed)

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close(cancel=kind is not None)

    def _submit(
        self, ticket: Ticket, inputs: Sequence[Array], captured: float | None, timeout: float | None
    ) -> None:
        start = time.monotonic() if captured is None else float(captured)
        if self._callback is not None:
            self._callback.raise_failure()
        if len(inputs) != len(self._inputs):
            raise TypeError(f"a frame has the inputs {self._inputs}, but {len(inputs)} were given")
        if not math.isfinite(start) or not 0 <= ticket.tag < 1 << 64:
            raise ValueError("captured must be finite, and a tag from 0 to 2**64 - 1")
        arrays = [self._on_host(array) for array in inputs]
        self._require(self._mailbox.submit(ticket, arrays, start, timeout))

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
        return numpy_library.accept(array)

    def _require_no_callback(self) -> None:
        if self._callback is not None:
            raise PipelineError("has_callback", "this pipeline's frames go to its callback")

    def _require(self, reply: Reply) -> None:
        if reply in _BAD_INPUT:
            raise ValueError(_core.describe(reply))
        if reply != Reply.ok:
            raise PipelineError(reply.name, self._core.fault() or _core.describe(reply))
