"""Telling subscribers what was committed. Facts may be lost, and never hold the engine up."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue

from unstuck.engine.core import FailWithPolicy, Step
from unstuck.engine.runtime.assignments import WorkAssignment
from unstuck.engine.runtime.names import incident_id
from unstuck.engine.runtime.records import Fact, IncidentFact, InstanceFact, WorkFact
from unstuck.engine.runtime.transaction import Transaction

MAX_BACKLOG = 100_000

log = logging.getLogger("unstuck")


class Subscriber:
    """Each has a thread of its own. `dropped` counts the facts that it was too slow for."""

    def __init__(self, receive: Callable[[Fact], object], members: list["Subscriber"]) -> None:
        self.dropped = 0
        self._receive, self._members = receive, members
        self.start()
        members.append(self)

    def start(self) -> None:
        self._queue: SimpleQueue[Fact | threading.Event | None] = SimpleQueue()
        threading.Thread(target=self._deliver, name="unstuck-facts", daemon=True).start()

    def offer(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if self._queue.qsize() < MAX_BACKLOG:
                self._queue.put(fact)
            else:
                self.dropped += 1
                if self.dropped % MAX_BACKLOG == 1:
                    log.warning("a subscriber is too slow, and has lost facts: %d", self.dropped)

    def flush(self, timeout: float = 5) -> bool:
        """Wait until it has had every fact so far, and say whether it has."""
        reached = threading.Event()
        self._queue.put(reached)
        return reached.wait(timeout)

    def close(self) -> None:
        if self in self._members:
            self._members.remove(self)
            self._queue.put(None)

    def _deliver(self) -> None:
        while (item := self._queue.get()) is not None:
            if isinstance(item, threading.Event):
                item.set()
                continue
            try:
                self._receive(item)
            except (Exception, SystemExit) as error:
                log.warning("a subscriber to facts raised %s", type(error).__name__)


def work_fact(step: Step, done: WorkAssignment, worker: str) -> WorkFact:
    """Just after the step that took this outcome."""
    assert done.outcome is not None
    job, command, retries_left, backoff = done.job, done.command, 0, None
    record = step.state.jobs.rows.get(done.record.id)
    if isinstance(command, FailWithPolicy) and record is not None and record.failures:
        retries_left = command.policy.retries + 1 - len(record.failures)
        waits = step.state.deadlines.of(record.id).values()
        backoff = next((each.due - step.now for each in waits if each.purpose == "back_off"), 0)
    where = job.instance, job.process, job.node, job.handler, done.origin.who or worker
    counts = job.attempt, retries_left, done.duration, backoff
    return WorkFact(done.outcome, step.now, *where, *counts, done.origin.error_type)


def facts_of(transaction: Transaction) -> Iterator[Fact]:
    now = transaction.now
    yield from transaction.facts
    for before, row, steps in transaction.written:
        if not before.revision:
            yield InstanceFact("started", now, row.id, row.process, row.version)
        for step in steps:
            for action, incident, cause_class in step.facts:
                yield IncidentFact(
                    action,  # type: ignore[arg-type]
                    now,
                    incident_id(row.id, incident.id),
                    row.id,
                    row.process,
                    incident.node,
                    cause_class,
                    incident.attempts,
                    any(
                        act.at == now and act.origin is step.origin
                        for act in step.state.acts.of(incident.id).values()
                    ),
                )
        if row.status != before.status:
            yield InstanceFact(row.status, now, row.id, row.process, row.version)  # type: ignore[arg-type]
