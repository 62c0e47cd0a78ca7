"""An engine's workers: one for each run under way, and those that are kept for the next."""

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime import forks
from unstuck.engine.runtime.handlers import Handler
from unstuck.engine.runtime.lease import Lease
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.worker import RUNNING_WORKER, Worker

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class WorkerPool:
    def __init__(
        self,
        unit_of_work: UnitOfWork,
        handlers: Mapping[str, Handler],
        lease: float,
        version: str | None,
    ) -> None:
        self._unit_of_work, self._handlers = unit_of_work, handlers
        self._lease, self._version = lease, version
        self._busy: dict[Worker, threading.Lock] = {}  # each held until its run is over
        self._spare: list[Worker] = []
        self._stop_next = False
        self._after_runs: Callable[[], None] | None = None
        forks.register(self)

    def acquire(self, is_resident: bool) -> Worker:
        """From here on `stop` reaches it, even if its run has yet to begin."""
        try:
            worker = self._spare.pop()
        except IndexError:
            worker = Worker(self._unit_of_work, self._handlers, Lease(self._lease, self._version))
        self._unit_of_work.catalog.is_a_client = False
        worker.fire("begin")
        over = threading.Lock()
        over.acquire()
        self._busy[worker] = over
        if is_resident and self._stop_next:
            self._stop_next = False
            worker.stop()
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
            if is_kept := worker.state == "running" or worker.holds_work:
                worker.fire("finish")
            else:
                worker.retire()
            over = self._busy.pop(worker)
            if is_kept:
                self._spare.append(worker)
            over.release()
            if self._after_runs is not None and not self._busy:
                self.close(self._after_runs)

    def notify(self) -> None:
        if self._busy:
            for worker in list(self._busy):
                worker.notify()

    def stop(self) -> None:
        self._stop_next = True
        for worker in list(self._busy):
            self._stop_next = False
            worker.stop()

    def close(self, then: Callable[[], None]) -> None:
        """Stop every run, and wait for it. A handler cannot wait for its own run to end."""
        self.stop()
        self._after_runs = then
        if RUNNING_WORKER.get(None) in self._busy:
            return
        self._after_runs = None
        for over in list(self._busy.values()):
            with over:
                pass
        while self._spare:
            self._spare.pop().retire()
        then()

    def before_fork(self) -> None:
        pass

    def after_fork(self, in_child: bool) -> None:
        if in_child:
            self._busy, self._spare = {}, []
