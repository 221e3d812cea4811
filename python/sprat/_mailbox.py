"""Takes frames in and out of the C++ pipeline, and keeps each for whoever is to get it."""

import collections
import itertools
import math
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._core import Reply
from ._libraries import Array

# The longest that a wait keeps Ctrl-C from Python.
_SLICE = 0.1
# Bounds the memory of a `drop_oldest` pipeline whose frames nobody takes.
_MOST_WAITING_FRAMES = 1 << 16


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


@dataclass
class Ticket:
    """Follows one frame from its submission to its delivery."""

    tag: int
    callback: Callable[[Frame], object] | None = None
    is_reserved: bool = False
    """Whether the frame is for the holder of this ticket alone."""
    frame: Frame | None = None


def in_slices(call: Callable[[float], Reply], timeout: float | None = None) -> Reply:
    """Repeats a call that waits for the given seconds, so that Python can handle signals."""
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"a timeout cannot be {timeout}")
    end = math.inf if timeout is None else time.monotonic() + timeout
    while True:
        reply = call(max(0, min(_SLICE, end - time.monotonic())))
        if reply not in (Reply.timed_out, Reply.nothing_ready) or time.monotonic() >= end:
            return reply


class Mailbox:
    """Any thread may call it. One at a time fetches frames from C++, so they keep their order."""

    def __init__(
        self, operation: _core.Operation, outputs: Sequence[_core.Operand], options: _core.Options
    ) -> None:
        self.core = _core.Pipeline(operation, options)
        self.only_taker: threading.Thread | None = None
        """The callback's thread, if there is one."""
        self._outputs = [(x.name, np.dtype(x.dtype), x.shape) for x in outputs]
        self._drops_oldest = options.when_full == _core.WhenFull.drop_oldest
        # C++ sees these numbers as the tags, since the user's need not be unique.
        self._numbers = itertools.count()
        self._in_flight: dict[int, Ticket] = {}
        # It guards the members below it.
        self._changed = threading.Condition()
        self._is_fetching = False
        self._waiting: collections.deque[Ticket] = collections.deque()
        self._discarded: collections.Counter[str] = collections.Counter()

    def submit(
        self, ticket: Ticket, arrays: list[Array], captured: float, timeout: float | None
    ) -> Reply:
        number = next(self._numbers)

        def offer(wait: float) -> Reply:
            self._in_flight[number] = ticket
            try:
                reply = self.core.submit(arrays, number, captured, wait)
            except _core.Error:
                del self._in_flight[number]
                raise
            if reply != Reply.ok:
                del self._in_flight[number]
            return reply

        def attempt(wait: float) -> Reply:
            reply = offer(wait)
            end = time.monotonic() + _SLICE
            while reply == Reply.full and self._drops_oldest and self._drop_oldest_finished():
                if (reply := offer(wait)) == Reply.full and time.monotonic() > end:
                    return Reply.timed_out
            if reply == Reply.timed_out and timeout is None and self._only_caller_can_free_a_slot():
                reply = offer(0)
                return Reply.would_deadlock if reply == Reply.timed_out else reply
            return reply

        return in_slices(attempt, timeout)

    def take(self, timeout: float | None) -> Ticket | Reply:
        """The ticket of the next frame that is not reserved, or why there is none."""
        taken: list[Ticket] = []

        def take_first() -> bool:
            if self._waiting:
                taken.append(self._waiting.popleft())
            return bool(taken)

        reply = in_slices(lambda wait: self._advance(take_first, wait), timeout)
        return taken[0] if taken else reply

    def await_reserved(self, ticket: Ticket) -> Reply:
        """Waits for the ticket's frame. If the wait is interrupted, `take` will give that frame."""
        try:
            return in_slices(lambda wait: self._advance(lambda: ticket.frame is not None, wait))
        except BaseException:
            with self._changed:
                ticket.is_reserved = False
                if ticket.frame is not None:
                    self._waiting.append(ticket)
            raise

    def statistics(self) -> dict[str, Any]:
        with self._changed:
            statistics = self.core.statistics()
            for name, change in self._discarded.items():
                statistics[name] += change
        return statistics

    def forget_parents_threads(self) -> None:
        """After a fork, lets every call through to C++, which refuses it."""
        self._changed = threading.Condition()
        self._is_fetching = False
        self._waiting.clear()

    def _advance(self, is_done: Callable[[], bool], wait: float, drops: bool = False) -> Reply:
        """Unless `is_done()`, waits for one more frame. Gives `ok` if `is_done()` in the end."""
        arrivals: list[tuple[_core.Report, list[bytearray]]] = []
        fetches = False
        try:
            with self._changed:
                if is_done():
                    return Reply.ok
                if self._is_fetching:
                    self._changed.wait(wait)
                    return Reply.ok if is_done() else Reply.nothing_ready
                self._is_fetching = fetches = True
            reply = self.core.poll(wait, arrivals)
        finally:
            if fetches:
                with self._changed:
                    self._is_fetching = False
                    self._changed.notify_all()
                    for report, data in arrivals:
                        self._file(report, data, drops)
        if reply != Reply.ok:
            return reply
        with self._changed:
            return Reply.ok if is_done() else Reply.nothing_ready

    def _file(self, report: _core.Report, data: list[bytearray], drops: bool) -> None:
        outcome = report.outcome
        if drops and outcome in ("on_time", "late"):
            self._discarded.update(
                {outcome: -1, "dropped": 1, "failed_items": -report.failed_items}
            )
            outcome, data = "dropped", [bytearray() for _ in data]
        outputs = {
            name: np.frombuffer(own, dtype).reshape(-1, *shape)
            for (name, dtype, shape), own in zip(self._outputs, data[:-1], strict=True)
        }
        status = np.frombuffer(data[-1], np.uint8)
        ticket = self._in_flight.pop(report.tag)
        ticket.frame = Frame(report.sequence, ticket.tag, outcome, report.latency, outputs, status)
        if not ticket.is_reserved:
            self._waiting.append(ticket)

    def _drop_oldest_finished(self) -> bool:
        """C++ drops only frames that have not begun, but finished ones hold slots until they are
        taken. Returns whether another offer may succeed."""
        if len(self._waiting) >= _MOST_WAITING_FRAMES:
            return False
        # The wait is short because another thread may be about to free a slot.
        reply = self._advance(lambda: False, 0.001, drops=True)
        return reply == Reply.nothing_ready

    def _only_caller_can_free_a_slot(self) -> bool:
        """C++ cannot tell: it also sees threads of other libraries, which never take a frame."""
        if self.only_taker is None:
            is_only_taker = len(sys._current_frames()) == 1
        else:
            is_only_taker = self.only_taker is threading.current_thread()
        return is_only_taker and self.core.flush(0) == Reply.ok
