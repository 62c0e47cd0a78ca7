"""Telling the core what came of work, and leaving a trace of what came too late for that."""

import logging
from collections.abc import Callable, Iterator

from attrs import evolve

from unstuck.engine import core
from unstuck.engine.core import RefusedError, State, Step
from unstuck.engine.runtime import notices
from unstuck.engine.runtime.assignments import WorkAssignment
from unstuck.engine.runtime.facts import work_fact
from unstuck.engine.runtime.transaction import Opened, Transaction
from unstuck.engine.stores.base import equal
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import NoticeRow
from unstuck.models.records import TOP, Job

_IN_DOUBT = "may have taken effect before it was withdrawn, and is not compensated"


def report(
    transaction: Transaction,
    done: list[WorkAssignment],
    worker: str,
    on_offer: Callable[[Opened, Job, Step], None] | None,
) -> None:
    if len(done) > 1:
        transaction.lock([each.job.instance for each in done])
    for each in done:
        try:
            opened = transaction.open(each.job.instance)
        except (RefusedError, DamagedError):
            continue
        command = each.command or core.Release(each.work)
        try:
            if type(command) is core.FailWithPolicy:
                step = _fail(transaction, opened, each, command)
            else:
                step = transaction.apply(opened, command, each.origin)
        except RefusedError:
            _came_late(transaction, opened, each)
            continue
        except DamagedError:
            continue
        if transaction.is_heard and each.outcome is not None:
            transaction.facts.append(work_fact(step, each, worker))
        if on_offer is not None:
            for job in step.offered:
                on_offer(opened, job, step)


def _fail(
    transaction: Transaction,
    opened: Opened,
    assignment: WorkAssignment,
    command: core.FailWithPolicy,
) -> Step:
    """The core knows only waits, so a time that a handler asked for, or hours, become one."""
    catalog, job, hours = transaction.catalog, assignment.job, assignment.rules.merged.retry_hours
    if (asked := assignment.retry_after) is not None:
        transaction.catch_up(opened)
        catalog.asked_wait = asked.wait_from(transaction.now)
    try:
        if asked is not None or hours is not None:
            command = evolve(command, policy=catalog.scheduled(command.policy, hours))
        step = transaction.apply(opened, command, assignment.origin)
    finally:
        catalog.asked_wait = None
    told = job.attempt, job.node, job.instance, assignment.origin.error_type
    transaction.log(logging.WARNING, job.instance, "try %d of %r in %s failed: %s", *told)
    return step


def work_in_doubt(state: State) -> Iterator[str]:
    """The notices for a cancel with compensation, which undoes only what is known to be complete.

    They are not left to the worker of what is running, since it may never report.
    """
    for execution in state.executions.rows.values():
        job, incident = state.jobs.rows.get(execution.id), state.incident_of(execution)
        is_in_doubt = bool(incident and incident.outcome_unknown) or (
            job is not None and (job.work or any(each.outcome_unknown for each in job.failures))
        )
        node = state.models[execution.instance].by_id.get(execution.node)
        if is_in_doubt and getattr(node, "compensated_by", None):
            yield f"{execution.node} {_IN_DOUBT}"


def _came_late(transaction: Transaction, opened: Opened, assignment: WorkAssignment) -> None:
    """Work that was withdrawn is in no ledger, so no compensation will ever undo its effect."""
    job, command, store = assignment.job, assignment.command, transaction.store
    if assignment.may_be_stored and not job.cancelled:
        return
    what = None
    if assignment.outcome == "completed":
        what = "succeeded after it was withdrawn, and is not compensated"
    elif isinstance(command, core.FailWithPolicy) and command.outcome_unknown:
        what = _IN_DOUBT
    is_abandoned = any(act.action == "cancel" for act in opened.state.acts.of(TOP).values())
    if assignment.rules.node.compensated_by and not is_abandoned:
        noted = equal(instance=job.instance, text=f"{job.node} {_IN_DOUBT}")
        if what is not None or job.attempt == 1:  # An earlier try may have taken effect.
            store.remove(NoticeRow, [row[:1] for row in store.select(NoticeRow, noted, limit=1)])
        if what is not None:
            notices.add(transaction, "late_result", job.instance, f"{job.node} {what}")
            transaction.log(
                logging.WARNING, job.instance, "%r in %s %s", job.node, job.instance, what
            )
            return
    if command is not None:
        message = "the outcome of %r in %s came too late"
        transaction.log(logging.INFO, job.instance, message, job.node, job.instance)
