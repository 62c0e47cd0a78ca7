"""A worker: it runs handlers on threads, while the thread that called it keeps watch.

A thread that runs out of work takes a turn at the store itself, so quick work passes through no
other thread. The watch steps in when threads are slow or idle: it renews the lease, commits what is
done, times handlers out, and looks for new work.
"""

import logging
import math
import threading
from collections.abc import Mapping
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from inspect import isawaitable
from queue import Empty, SimpleQueue
from time import monotonic
from typing import TYPE_CHECKING, Literal

from unstuck.engine.runtime import forks
from unstuck.engine.runtime.assignments import WorkAssignment
from unstuck.engine.runtime.clock import SystemClock
from unstuck.engine.runtime.dispatch import BATCH, Dispatcher
from unstuck.engine.runtime.handlers import Handler
from unstuck.engine.runtime.lease import Lease
from unstuck.engine.runtime.threads import HandlerThread, awaited
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.variables import admitted
from unstuck.engine.stores.errors import DamagedError, StoreError, UnavailableError
from unstuck.models.commands import Complete
from unstuck.models.values import NO_VARIABLES

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

WorkerState = Literal["idle", "running", "draining", "retired"]
Trigger = Literal["begin", "stop", "finish", "retire"]

# Only a running worker takes work and begins it. A draining one finishes what it has begun, and an
# idle one keeps its threads and its name for the next run. A trigger with no edge changes nothing.
LIFECYCLE: dict[WorkerState, dict[Trigger, WorkerState]] = {
    "idle": {"begin": "running", "retire": "retired"},
    "running": {"stop": "draining", "finish": "idle"},
    "draining": {"begin": "running", "finish": "idle", "retire": "retired"},
    "retired": {},
}

# Set in a run's own thread, in its handlers, and in whatever they start with their context.
RUNNING_WORKER: ContextVar["Worker"] = ContextVar("worker")

# In seconds: how often the watch looks at busy threads, and the longest between two polls of a
# store that does not tell of new work, and of one that does.
_WATCH = 0.05
_POLL = 0.2
_POLL_IF_TOLD = 1.0

log = logging.getLogger("unstuck")


class Worker:
    def __init__(
        self, unit_of_work: UnitOfWork, handlers: Mapping[str, Handler], lease: Lease
    ) -> None:
        self.state: WorkerState = "idle"
        self._unit_of_work, self._clock = unit_of_work, unit_of_work.clock
        self._handlers, self._lease, self._pid = handlers, lease, forks.pid
        self._dispatcher = Dispatcher(unit_of_work, handlers, lease)
        self._running: dict[WorkAssignment, HandlerThread] = {}
        self._turning = threading.Lock()  # guards turns, and the two collections of threads
        self._awake: set[HandlerThread] = set()
        self._asleep: list[HandlerThread] = []
        self._wakeups: SimpleQueue[None] = SimpleQueue()  # safe to use in a signal handler

        # Of the run under way.
        self._threads, self._is_resident, self._poll = 1, False, _POLL
        self._loop: AbstractEventLoop | None = None
        self._context = Context()
        self._failure: BaseException | None = None
        self._may_find_work = self._found_work = True

    def fire(self, trigger: Trigger) -> None:
        self.state = LIFECYCLE[self.state].get(trigger, self.state)

    def run(self, threads: int, until: float | None, loop: "AbstractEventLoop | None") -> None:
        """Until stopped, or until nothing is left that falls due by `until`."""
        token = RUNNING_WORKER.set(self)
        self._threads, self._is_resident, self._loop = threads, until is None, loop
        self._context, self._may_find_work, self._failure = copy_context(), True, None
        stop_listening = self._unit_of_work.store.listen(self.notify) if until is None else None
        self._poll = min(_POLL_IF_TOLD if stop_listening else _POLL, self._lease.seconds / 8)
        try:
            while self._watch(until):
                pass
        except BaseException:
            self.fire("stop")
            raise
        finally:
            RUNNING_WORKER.reset(token)
            if stop_listening is not None:
                stop_listening()

    @property
    def holds_work(self) -> bool:
        return bool(self._dispatcher.held)

    def notify(self) -> None:
        """Something may have made work."""
        self._may_find_work = True
        self._wakeups.put(None)

    def stop(self) -> None:
        self.fire("stop")
        self._wakeups.put(None)

    def retire(self) -> None:
        self.fire("retire")
        if self.holds_work:
            with suppress(StoreError):
                self._turn(None)
        with self._turning:
            for thread in (*self._asleep, *self._awake):
                thread.retire()
            self._asleep.clear()
            if self._lease.expires_at > -math.inf and not self.holds_work:
                with suppress(StoreError):
                    self._unit_of_work.write(self._lease.give_up)

    # The watch

    def _watch(self, until: float | None) -> bool:
        dispatcher = self._dispatcher
        if self._running:
            self._check_handlers()
        try:
            if self._failure is not None:
                failure, self._failure = self._failure, None
                raise failure
            if self._needs_a_turn() if self._awake else self._may_find_work or dispatcher.held:
                self._turn(None)
        except UnavailableError as error:
            return self._ride_out(error)
        if self._awake or dispatcher.done or dispatcher.ready or self._failure:
            self._rest(_WATCH)
            return True
        if self.state != "running":
            return False
        now, due = self._clock.now(), dispatcher.next_due
        if self._may_find_work:
            return True
        if until is None:
            self._rest(min(max(due - now, 0.001), self._poll))
        elif due > until or (due <= now and now >= until):
            return False
        elif isinstance(self._clock, SystemClock):  # A stop or new work may come meanwhile.
            self._rest(min(max(due - now, 0.001), _POLL))
        else:
            self._clock.sleep(min(max(due - now, 0.001), until - now + 0.001))
        self._may_find_work = True
        return True

    def _needs_a_turn(self) -> bool:
        """While some threads are awake."""
        dispatcher = self._dispatcher
        if self._turning.locked():
            return False
        waited = monotonic() - dispatcher.turned_at
        if dispatcher.done or dispatcher.ready:
            return waited > 2 * _WATCH
        has_room = self._may_find_work and len(self._awake) < self._threads
        is_due = dispatcher.next_due <= self._clock.now() or dispatcher.doubts_locks
        return has_room or is_due or waited > self._poll

    def _rest(self, seconds: float) -> None:
        try:
            self._wakeups.get(timeout=seconds)
            while not self._wakeups.empty():
                self._wakeups.get_nowait()
        except Empty:
            pass

    def _ride_out(self, error: UnavailableError) -> bool:
        """Outcomes are kept until the store is back, for as long as this worker runs."""
        dispatcher, is_draining = self._dispatcher, self.state != "running"
        if dispatcher.failing_since is None:
            dispatcher.failing_since = monotonic()
            log.warning("the worker is waiting for its store: %s", error)
        failing_for = monotonic() - dispatcher.failing_since
        if not self._is_resident or (is_draining and failing_for > self._lease.seconds):
            raise error
        self._rest(min(0.05 + failing_for / 4, 1))
        self._may_find_work = True
        return not is_draining or self.holds_work

    def _check_handlers(self) -> None:
        now, dispatcher = monotonic(), self._dispatcher
        for assignment in list(self._running):
            if now - assignment.began > assignment.rules.timeout:
                self._time_out(assignment)
            elif assignment.record.state != "locked" and not assignment.job.cancelled:
                dispatcher.doubts_locks = True  # A step here has withdrawn it, if that committed.

    def _time_out(self, assignment: WorkAssignment) -> None:
        with self._turning:
            # Whichever takes it out of `running`, its thread or the watch, gives its outcome.
            if (thread := self._running.pop(assignment, None)) is not None:
                assignment.timed_out(self._lease.worker)
                self._dispatcher.done.append(assignment)
                self._awake.discard(thread)
                thread.retire()

    # The threads

    def _work(self, thread: HandlerThread) -> None:
        ready = self._dispatcher.ready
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

    def _execute(self, thread: HandlerThread, assignment: WorkAssignment) -> None:
        job, done, began = assignment.job, self._dispatcher.done, monotonic()
        # A worker that was frozen past its lease may hold work that another has done since.
        is_lost = job.cancelled or self._clock.now() >= self._lease.expires_at
        if self.state != "running" or is_lost or assignment.record.state != "locked":
            done.append(assignment)
            return
        assignment.began, self._running[assignment] = began, thread
        variables, error = NO_VARIABLES, None
        try:
            result = copy_context().run(self._handlers[job.handler], job)
            if result is not None:
                if type(result) is not dict and isawaitable(result):
                    result = awaited(result, assignment, self._loop)
                variables = admitted(result)
        except BaseException as raised:
            error = raised
        if forks.pid != self._pid:
            forks.exit_child(error)
        duration = monotonic() - began
        if self._running.pop(assignment, None) is not None:
            assignment.duration = duration
            if error is None:
                assignment.outcome = "completed"
                assignment.command = Complete(assignment.work, variables)
            else:
                assignment.raised(error, self._lease.worker)
            done.append(assignment)
        if error is not None:
            if isinstance(error, KeyboardInterrupt):
                self.fire("stop")
                self._turn(None)
                raise error
            del error  # Its traceback holds this frame.

    def _put_to_sleep(self, thread: HandlerThread) -> None:
        if thread in self._awake:
            self._awake.remove(thread)
            self._asleep.append(thread)

    # Turns at the store

    def _turn(self, thread: HandlerThread | None) -> bool:
        """Report and take work, and say whether this thread has any. The watch gives no thread."""
        dispatcher, awake = self._dispatcher, self._awake
        with self._turning:
            if thread is None and dispatcher.held:
                self._give_back()
            try:
                # Threads that queued behind a turn which found nothing need not each look again.
                has_news = thread is None or dispatcher.done or self._may_find_work
                again, load = not dispatcher.ready and (has_news or self._found_work), 0.0
                while again:
                    self._may_find_work = False
                    threads = self._threads if self.state == "running" else 0
                    again, load = dispatcher.exchange(threads, self._is_resident)
                    self._found_work = load > 0
            except DamagedError:
                self._may_find_work = True  # One instance spoilt the commit. It is set aside now.
                self._give_back()
            except BaseException:
                self._give_back()
                raise
            if load > (free := len(awake) - len(self._running)):
                for _ in range(min(math.ceil(load) - free, self._threads - len(awake))):
                    awake.add(woken := self._asleep.pop() if self._asleep else HandlerThread())
                    woken.wake(self._context, self._work)
            if thread is not None and not dispatcher.ready:
                self._put_to_sleep(thread)
                return False
            return True

    def _give_back(self) -> None:
        """Work does not wait behind a handler that has turned out to be slow."""
        dispatcher = self._dispatcher
        for assignment in list(self._running):
            if monotonic() - assignment.began > BATCH:
                dispatcher.shares[assignment.job.handler] = 1
        with suppress(IndexError):
            while True:
                dispatcher.done.append(dispatcher.ready.popleft())
