"""An engine's workers: one for each run under way, and those that are kept for the next."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime.handlers import Handler
from unstuck.engine.runtime.threads import THREAD_NAME
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.worker import Worker

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class WorkerPool:
    def __init__(
        self, unit_of_work: UnitOfWork, handlers: Mapping[str, Handler], lease: float
    ) -> None:
        self._unit_of_work, self._handlers, self._lease = unit_of_work, handlers, lease
        self._busy: dict[Worker, threading.Lock] = {}  # each held until its run is over
        self._spare: list[Worker] = []
        self._stop_next = False

    def acquire(self, is_resident: bool) -> Worker:
        """From here on `stop` reaches it, even if its run has yet to begin."""
        try:
            worker = self._spare.pop()
        except IndexError:
            worker = Worker(self._unit_of_work, self._handlers, self._lease)
        self._unit_of_work.catalog.is_a_client = False
        worker.stopping, over = False, threading.Lock()
        over.acquire()
        self._busy[worker] = over
        if is_resident and self._stop_next:
            self._stop_next, worker.stopping = False, True
        return worker

    def run(
        self,
        worker: Worker,
        threads: int,
        until: float | None,
        loop: "AbstractEventLoop | None" = None,
    ) -> None:
        try:
            if type(threads) is not int or threads < 1:
                raise RefusedError("concurrency is a whole number of 1 or more")
            worker.run(threads, until, loop)
        finally:
            # One that could not store its outcomes keeps them for the next run.
            is_kept = not worker.stopping or worker.holds_work
            if not is_kept:
                worker.retire()
            over = self._busy.pop(worker)
            if is_kept:
                self._spare.append(worker)
            over.release()

    def notify(self) -> None:
        if self._busy:
            for worker in list(self._busy):
                worker.notify()

    def stop(self) -> None:
        self._stop_next = True
        for worker in list(self._busy):
            self._stop_next = False
            worker.stop()

    def close(self) -> None:
        """Stop every run, and wait for what it has in hand."""
        self.stop()
        if threading.current_thread().name != THREAD_NAME:
            for over in list(self._busy.values()):
                with over:
                    pass
        while self._spare:
            self._spare.pop().retire()


@contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first SIGTERM or SIGINT stops gently. A second does what it would have done."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def on_signal(number: int, frame: object) -> None:
        restore()
        stop()

    before = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    for number in before:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        restore()
