"""A worker: it runs handlers on threads, while the thread that called it keeps watch.

A thread that runs out of work takes a turn at the store itself, so quick work passes through no
other thread. The watch steps in when threads are slow or idle: it renews the lease, commits what is
done, times handlers out, and looks for new work.
"""

import contextvars
import logging
import math
import threading
from collections.abc import Mapping
from contextlib import suppress
from inspect import isawaitable
from queue import Empty, SimpleQueue
from time import monotonic
from typing import TYPE_CHECKING

from unstuck.engine.runtime import assignments
from unstuck.engine.runtime.assignments import Assignment, Outcome
from unstuck.engine.runtime.clock import SystemClock
from unstuck.engine.runtime.handlers import Handler
from unstuck.engine.runtime.threads import HandlerThread, awaited
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.variables import admitted
from unstuck.engine.runtime.work_buffer import BATCH, WorkBuffer
from unstuck.engine.stores.errors import DamagedError, StoreError, UnavailableError
from unstuck.models.commands import Complete

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# In seconds: how often the watch looks at busy threads, and the longest between two polls.
_WATCH = 0.05
_POLL = 0.2

log = logging.getLogger("unstuck")


class Worker:
    """It serves one `run` at a time, and keeps its threads and its name between them."""

    def __init__(
        self, unit_of_work: UnitOfWork, handlers: Mapping[str, Handler], lease: float
    ) -> None:
        self._unit_of_work, self._handlers, self._buffer = (
            unit_of_work,
            handlers,
            WorkBuffer(unit_of_work, handlers, lease),
        )
        self._running: dict[Assignment, HandlerThread] = {}
        self._turning = threading.Lock()  # guards turns, and the two collections of threads
        self._awake: set[HandlerThread] = set()
        self._asleep: list[HandlerThread] = []
        self._wakeups: SimpleQueue[None] = SimpleQueue()  # safe to use in a signal handler

        self.stopping = False
        self._threads, self._is_resident = 1, False
        self._loop: AbstractEventLoop | None = None
        self._context = contextvars.Context()
        self._failure: BaseException | None = None
        self._is_settled = False

    def run(self, threads: int, until: float | None, loop: "AbstractEventLoop | None") -> None:
        """Until stopped, or until nothing is left that falls due by `until`."""
        self._threads, self._is_resident, self._loop = threads, until is None, loop
        self._context, self._is_settled, self._failure = contextvars.copy_context(), False, None
        try:
            while self._watch(until):
                pass
        except BaseException:
            self.stopping = True  # threads finish what they have, and take no more
            raise

    @property
    def holds_work(self) -> bool:
        return bool(self._buffer.held)

    def notify(self) -> None:
        """Something in this process may have made work."""
        self._is_settled = False
        self._wakeups.put(None)

    def stop(self) -> None:
        self.stopping = True
        self._wakeups.put(None)

    def retire(self) -> None:
        self.stopping = True
        if self._buffer.held:
            with suppress(StoreError):
                self._turn(None)
        with self._turning:
            for thread in (*self._asleep, *self._awake):
                thread.retire()
            self._asleep.clear()
            if self._buffer.lease.expires_at > -math.inf and not self._buffer.held:
                with suppress(StoreError):
                    self._unit_of_work.write(self._buffer.lease.give_up)

    # The watch

    def _watch(self, until: float | None) -> bool:
        self._time_out()
        try:
            if self._failure is not None:
                failure, self._failure = self._failure, None
                raise failure
            if self._needs_a_turn():
                self._turn(None)
        except UnavailableError as error:
            return self._ride_out(error)
        if self._awake or self._buffer.done or self._buffer.ready:
            self._rest(_WATCH)
            return True
        if self.stopping:
            return False
        now = self._unit_of_work.clock.now()
        if until is None:
            self._rest(
                min(max(self._buffer.next_due - now, 0.001), _POLL, self._buffer.lease.seconds / 8)
            )
        elif self._is_settled:
            if self._buffer.next_due > until or (self._buffer.next_due <= now and now >= until):
                return False
            self._pass_time(min(max(self._buffer.next_due - now, 0.001), until - now + 0.001))
        self._is_settled = False
        return True

    def _needs_a_turn(self) -> bool:
        if not self._awake:
            return not self._is_settled or bool(self._buffer.held)
        if self._turning.locked():
            return False
        waited = monotonic() - self._buffer.turned
        if self._buffer.done or self._buffer.ready:
            return waited > 2 * _WATCH
        has_room = not self._is_settled and len(self._awake) < self._threads
        is_due = self._buffer.next_due <= self._unit_of_work.clock.now()
        return has_room or is_due or waited > min(_POLL, self._buffer.lease.seconds / 8)

    def _rest(self, seconds: float) -> None:
        with suppress(Empty):
            self._wakeups.get(timeout=seconds)
            while not self._wakeups.empty():
                self._wakeups.get_nowait()

    def _pass_time(self, seconds: float) -> None:
        """Real time is not slept through, since a stop or new work may come meanwhile."""
        if isinstance(self._unit_of_work.clock, SystemClock):
            self._rest(min(seconds, _POLL))
        else:
            self._unit_of_work.clock.sleep(seconds)

    def _ride_out(self, error: UnavailableError) -> bool:
        """Outcomes stay in hand until the store is back, for as long as this worker runs."""
        if self._buffer.failing_since is None:
            self._buffer.failing_since = monotonic()
            log.warning("the worker is waiting for its store: %s", error)
        failing_for = monotonic() - self._buffer.failing_since
        if not self._is_resident or (self.stopping and failing_for > self._buffer.lease.seconds):
            raise error
        self._rest(min(0.05 + failing_for / 4, 1))
        return not self.stopping or bool(self._buffer.held)

    def _time_out(self) -> None:
        now = monotonic()
        for assignment in list(self._running):
            if now - assignment.began <= assignment.timeout:
                continue
            with self._turning:
                # Whichever takes it out of `running`, the thread or the watch, gives its outcome.
                if (thread := self._running.pop(assignment, None)) is not None:
                    self._buffer.done.append(
                        assignments.timed_out(assignment, self._buffer.lease.worker)
                    )
                    self._buffer.shares[assignment.job.handler] = 1
                    self._awake.discard(thread)
                    thread.retire()
                    if assignment.running is not None:
                        assignment.running.cancel()

    # The threads

    def _work(self, thread: HandlerThread) -> None:
        ready = self._buffer.ready
        try:
            while thread in self._awake and (ready or self._turn(thread)):
                try:
                    assignment = ready.popleft()
                except IndexError:
                    continue  # Another thread was quicker.
                self._execute(thread, assignment)
        except BaseException as error:
            self._failure = error
            with self._turning:
                self._put_to_sleep(thread)
        self._wakeups.put(None)

    def _execute(self, thread: HandlerThread, assignment: Assignment) -> None:
        buffer, job = self._buffer, assignment.job
        # A worker that was frozen past its lease may hold work that another has done since.
        is_lost = self._unit_of_work.clock.now() >= buffer.lease.expires_at
        if self.stopping or is_lost or assignment.record.state != "locked":
            buffer.done.append(assignments.unbegun(assignment))
            return
        assignment.began = began = monotonic()
        self._running[assignment], fatal = thread, None
        try:
            result = contextvars.copy_context().run(self._handlers[job.handler], job)
            if result is not None and type(result) is not dict and isawaitable(result):
                result = awaited(result, assignment, self._loop)
            command = Complete(assignment.work, admitted(result))
            outcome = Outcome(assignment, command, "completed", monotonic() - began, True)
        except BaseException as error:
            outcome = assignments.raised(
                assignment, error, buffer.lease.worker, monotonic() - began
            )
            fatal = error if isinstance(error, KeyboardInterrupt) else None
        if self._running.pop(assignment, None) is not None:
            buffer.finish(outcome)
        if fatal is not None:
            self.stopping = True
            self._turn(None)
            raise fatal

    def _put_to_sleep(self, thread: HandlerThread) -> None:
        if thread in self._awake:
            self._awake.remove(thread)
            self._asleep.append(thread)

    # Turns at the store

    def _turn(self, thread: HandlerThread | None) -> bool:
        """Report and take work, and say whether this thread has any. The watch has no thread."""
        buffer, load = self._buffer, 0.0
        with self._turning:
            if thread is None:
                self._give_back()
            try:
                while not buffer.ready:
                    self._is_settled = True
                    turn = buffer.exchange(0 if self.stopping else self._threads, self._is_resident)
                    load = turn.load
                    if turn.taken or turn.is_full or not (turn.dirty or buffer.done):
                        break
            except DamagedError:
                self._is_settled = False  # One instance spoilt the commit. It is set aside now.
                self._give_back()
            except BaseException:
                self._give_back()
                raise
            if load > (free := len(self._awake) - len(self._running)):
                self._wake(math.ceil(load) - free)
            if thread is not None and not buffer.ready:
                self._put_to_sleep(thread)
                return False
            return True

    def _wake(self, threads: int) -> None:
        for _ in range(min(threads, self._threads - len(self._awake))):
            thread = self._asleep.pop() if self._asleep else HandlerThread()
            self._awake.add(thread)
            thread.wake(self._context, self._work)

    def _give_back(self) -> None:
        """Work does not wait behind a handler that has turned out to be slow."""
        for assignment in list(self._running):
            if monotonic() - assignment.began > BATCH:
                self._buffer.shares[assignment.job.handler] = 1
        self._buffer.give_back()
