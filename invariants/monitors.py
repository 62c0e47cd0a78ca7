"""Each monitor takes one step into its part of the history. It records, and predicts nothing."""

from collections.abc import Mapping
from typing import Any, TypeVar

from unstuck.invariants.history import Failures, RunHistory, TimeLimit
from unstuck.invariants.model_index import Location
from unstuck.invariants.transition import Transition, is_closed
from unstuck.models import commands as ops
from unstuck.models.observation import IncidentView, WorkView

T = TypeVar("T")


def history_after(step: Transition) -> RunHistory:
    history, command, incident = step.history, step.command, step.incident
    if not step.accepted:
        return history
    hurried, given_up, failed_work = history.hurried, history.given_up, history.failed_work
    if incident and isinstance(command, ops.Retry) and incident.state == "retry_scheduled":
        hurried |= {incident.id}
    if (closed := _closed_by_the_operator(step)) and isinstance(command, ops.GiveUp):
        given_up |= {closed.node}
    if step.work and step.first_raise:
        failed_work = {**failed_work, step.work.id: step.first_raise.id}
    is_hopeless = isinstance(command, ops.Throw) or not getattr(command, "retryable", True)
    return RunHistory(
        failures=_while_its_token_lasts(step, _failures(step)),
        deadlines=_while_its_token_lasts(step, _deadlines(step)),
        completed=_while_its_token_lasts(step, _completed(step)),
        items=_items(step),
        undoable=_undoable(step),
        failed_work=failed_work,
        retried=history.retried | _may_be_retried(step),
        hurried=hurried,
        given_up=given_up,
        accepted=history.accepted | {type(command)},
        shows_retrying=history.shows_retrying or any(i.state == "retrying" for i in step.unclosed),
        took_stale_outcome=history.took_stale_outcome or step.stale_work is not None,
        took_hopeless_failure=history.took_hopeless_failure or is_hopeless,
    )


def item_of(step: Transition, work: WorkView) -> dict[str, Any]:
    """The item and the `loopCounter` that an iteration's work was handed."""
    names = "loopCounter", getattr(step.model.loops[work.node], "item", None)
    return {name: value for name, value in (work.variables or {}).items() if name in names}


def _closed_by_the_operator(step: Transition) -> IncidentView | None:
    """An engine may ignore an act, and not say so."""
    named = step.incident
    return named if named and is_closed(step.incidents_after.get(named.id)) else None


def _failures(step: Transition) -> Mapping[Location, Failures]:
    task, command = step.task, step.command
    if not (task and task.mode == "job" and task.job_policy and step.location):
        return step.history.failures
    failures = dict(step.history.failures)
    times = 1 + failures.pop(step.location, Failures()).times
    again = isinstance(command, ops.Expire) or (isinstance(command, ops.Fail) and command.retryable)
    if again and not task.executions and (wait := task.job_policy.wait_after(times)) is not None:
        failures[step.location] = Failures(times, step.after.now + wait)
    return failures


def _deadlines(step: Transition) -> Mapping[Location, TimeLimit]:
    if not (limits := step.model.time_limits):
        return {}
    deadlines, restarts = dict(step.history.deadlines), isinstance(step.command, ops.Restart)
    incidents = {step.model.entry_of(each): each for each in step.unclosed}
    for entry in (each for each in step.tokens_at if each and each.node in limits):
        incident = incidents.get(entry)
        match deadlines.get(entry):
            case None if not incident:  # A failure on entry may come before the timer is set.
                deadlines[entry] = TimeLimit(step.after.now + limits[entry.node])
            case TimeLimit(due, _) if restarts and not incident:
                deadlines[entry] = TimeLimit(due, "a restart")
            case TimeLimit(due, "nothing") if incident:
                deadlines[entry] = TimeLimit(due, "an incident")
            case TimeLimit(due, "an incident") if restarts or incident not in step.waiting:
                deadlines[entry] = TimeLimit(due, "a retry")
    return deadlines


def _completed(step: Transition) -> Mapping[Location, Any]:
    task, command, at = step.task, step.command, step.location
    # An output mapping may fail, and then the iteration has not completed.
    if not (isinstance(command, ops.Complete) and task and task.loop and at) or task.outputs:
        return step.history.completed
    element = getattr(task.loop, "output_element", None)
    name = element.text if element and task.merge_results and not task.inputs else ""
    return {**step.history.completed, at: command.variables.get(name, ops.ABSENT)}


def _items(step: Transition) -> Mapping[Location, dict[str, Any]]:
    task, command = step.task, step.command
    if isinstance(command, ops.Retry | ops.Resolve) and command.variables:
        return {}  # The operator may have replaced one.
    failed = step.work if isinstance(command, ops.Fail | ops.Throw | ops.Expire) else None
    if failed and step.location and task and task.loop and not task.inputs:
        return {**step.history.items, step.location: item_of(step, failed)}
    return step.history.items


def _undoable(step: Transition) -> Mapping[str, int]:
    undoable, handlers = step.history.undoable, step.model.compensated
    work = step.work if step.work and step.model.is_top_level(step.work) else None
    done = work or _closed_by_the_operator(step)
    if not (done and isinstance(step.command, ops.Complete | ops.Resolve)):
        return undoable
    if handler := handlers.get(done.node):
        return {**undoable, handler: undoable.get(handler, 0) + 1}
    left = {handler: count - (handler == done.node) for handler, count in undoable.items()}
    return {handler: count for handler, count in left.items() if count}


def _may_be_retried(step: Transition) -> set[str]:
    retried = {each.id for each in step.unclosed if each.state != "open"}
    if isinstance(step.command, ops.Retry) and step.incident:
        retried.add(step.incident.id)
    for each in step.raised:
        had_time = isinstance(step.command, ops.Advance) or step.model.retries_at_once(each.node)
        if had_time and step.model.incident_policy(each.node).retries:
            retried.add(each.id)
    return retried


def _while_its_token_lasts(step: Transition, records: Mapping[Location, T]) -> Mapping[Location, T]:
    if not records or step.after.tokens is None:
        return records
    return {at: record for at, record in records.items() if at.entry in step.tokens_at}
