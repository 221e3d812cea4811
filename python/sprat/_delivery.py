"""The thread that calls a pipeline's callback, and what becomes of open pipelines at exit."""

import atexit
import contextlib
import os
import sys
import threading
import weakref
from collections.abc import Callable

from ._core import Reply
from ._mailbox import Frame, Mailbox, Ticket, in_slices


class Callback:
    """The user's function, and what it last raised."""

    def __init__(self, function: Callable[[Frame], object]) -> None:
        self._function = function
        self.failure: BaseException | None = None
        _callbacks.add(self)

    def __call__(self, frame: Frame) -> None:
        try:
            self._function(frame)
        except BaseException as error:
            self.failure = error

    def raise_failure(self) -> None:
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure

    def print_failure(self) -> None:
        """For when no call is left to raise it."""
        failure, self.failure = self.failure, None
        if failure is not None:
            sys.excepthook(type(failure), failure, failure.__traceback__)

    __del__ = print_failure


class Delivery:
    """Sees a mailbox's frames to their end.

    It reaches the callback only through the tickets of frames in flight. So an idle pipeline can be
    collected even if its callback refers to it.
    """

    def __init__(self, mailbox: Mailbox, has_callback: bool) -> None:
        self.mailbox = mailbox
        self._delivered = 0
        if has_callback:
            mailbox.only_taker = threading.Thread(target=self._run, name="sprat", daemon=True)
            mailbox.only_taker.start()
        _deliveries.add(self)

    def flush(self) -> int:
        """Waits until the frames accepted so far have left the callback. Returns their number."""
        if (thread := self.mailbox.only_taker) is None:
            return 0
        accepted: int = self.mailbox.statistics()["accepted"]
        while self._delivered < accepted and thread.is_alive():
            thread.join(0.002)
        return accepted

    def close(self, cancel: bool) -> Reply:
        reply = in_slices(lambda wait: self.mailbox.core.stop(cancel, wait))
        thread = self.mailbox.only_taker
        if thread is not None and thread is not threading.current_thread():
            thread.join()
        return reply

    def abandon(self) -> None:
        """Stops without waiting. The callback still gets its frames, and then its thread ends."""
        self.mailbox.core.stop(self.mailbox.only_taker is None, 0)

    def _run(self) -> None:
        while self._deliver_next():
            self._delivered += 1

    def _deliver_next(self) -> bool:
        ticket = self.mailbox.take(None)
        if not isinstance(ticket, Ticket):
            return False
        assert ticket.callback is not None
        assert ticket.frame is not None
        ticket.callback(ticket.frame)
        return True


_callbacks: "weakref.WeakSet[Callback]" = weakref.WeakSet()
_deliveries: "weakref.WeakSet[Delivery]" = weakref.WeakSet()


def _flush_all() -> None:
    """A callback may submit to another pipeline, so there is a round for each link of a chain."""
    deliveries, flushed = list(_deliveries), 0
    for _ in deliveries:
        before, flushed = flushed, sum(delivery.flush() for delivery in deliveries)
        if flushed == before:
            return


def _close_all() -> None:
    _flush_all()
    for delivery in list(_deliveries):
        delivery.close(cancel=False)
    for callback in list(_callbacks):
        callback.print_failure()


def _forget_parents_pipelines() -> None:
    while _deliveries:
        _deliveries.pop().mailbox.forget_parents_threads()
    for callback in _callbacks:
        callback.failure = None


atexit.register(_close_all)
os.register_at_fork(after_in_child=_forget_parents_pipelines)
# A `multiprocessing` worker skips `atexit` but runs this hook, as used by `concurrent.futures`.
# It is refused once the main thread has ended.
with contextlib.suppress(RuntimeError):
    threading._register_atexit(_flush_all)  # type: ignore[attr-defined]
