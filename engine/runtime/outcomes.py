"""Telling the core what came of work, and leaving a trace of what came too late for that."""

import logging
from collections.abc import Callable

from attrs import evolve

from unstuck.engine import core
from unstuck.engine.core import RefusedError, Step
from unstuck.engine.runtime import notices
from unstuck.engine.runtime.assignments import Assignment
from unstuck.engine.runtime.facts import work_fact
from unstuck.engine.runtime.transaction import Opened, Transaction
from unstuck.engine.stores.errors import DamagedError
from unstuck.models.records import TOP, Job


def report(
    transaction: Transaction,
    done: list[Assignment],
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
    transaction: Transaction, opened: Opened, assignment: Assignment, command: core.FailWithPolicy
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


def _came_late(transaction: Transaction, opened: Opened, assignment: Assignment) -> None:
    """Work that was withdrawn is in no ledger, so no compensation will ever undo its effect."""
    job, command = assignment.job, assignment.command
    if command is None or (assignment.may_be_stored and not job.cancelled):
        return
    is_unknown = isinstance(command, core.FailWithPolicy) and command.outcome_unknown
    is_abandoned = any(act.action == "cancel" for act in opened.state.acts.of(TOP).values())
    has_effect = assignment.outcome == "completed" or is_unknown
    if has_effect and assignment.rules.node.compensated_by and not is_abandoned:
        did = "may have taken effect" if is_unknown else "succeeded"
        level, what = logging.WARNING, f"{did} after it was withdrawn, and is not compensated"
        notices.add(transaction, "late_result", job.instance, f"{job.node} {what}")
    else:
        level, what = logging.INFO, "ended after it was withdrawn"
    transaction.log(level, job.instance, "%r in %s %s", job.node, job.instance, what)
