"""The incident record: raising it, and its retry from start to end."""

from contextlib import suppress

from unstuck.engine.core import data
from unstuck.engine.core.machines import move
from unstuck.engine.core.state import State
from unstuck.engine.core.step import Failure, Step
from unstuck.models.elements import Activity, CallActivity, Task
from unstuck.models.observation import Cause, Section
from unstuck.models.records import TOP, Attempt, Deadline, Execution, Incident, Report
from unstuck.models.values import NO_VARIABLES
from unstuck.spec import INCIDENT, TRACK
from unstuck.spec.execution import Phase


def raise_incident(
    step: Step,
    execution: Execution,
    causes: tuple[Cause, ...],
    reports: tuple[Report, ...],
    retryable: bool,
    work_key: str = "",
) -> None:
    """End the track, and let an incident carry its token (TOKEN-1, TOKEN-2)."""
    state = step.state
    move(step, execution, TRACK, "halt", causes)
    incident = state.incident_of(execution)
    assert incident is not None
    incident.attempts += 1
    incident.last_failed_at = step.now
    incident.track = execution.track.id
    # A later failure does not say what became of an earlier try.
    incident.outcome_unknown |= any(report.outcome_unknown for report in reports)
    incident.section = _section(state, execution)
    incident.work_key = work_key
    incident.results = execution.results if execution.phase == "leaving" else NO_VARIABLES
    incident.phase = _phase_to_repeat(step, execution)
    seen = None
    if job := state.jobs.rows.get(execution.id):
        seen = job.seen
        state.jobs.remove(job)
    incident.snapshot = data.visible_to(state, execution) if seen is None else seen
    state.attempts.add(
        Attempt(step.new_id(), incident.id, step.now, incident.track, causes, reports)
    )
    if retryable:
        _schedule_retry(step, execution, incident)


def start_retry(step: Step, execution: Execution) -> None:
    """A fresh track repeats what failed, and nothing before it (RETRY-1)."""
    move(step, execution, INCIDENT, "retry")
    if execution.phase == "entering":
        data.replace_own(step.state, execution, NO_VARIABLES)


def resolve_if_retried(step: Step, execution: Execution, *phases: Phase) -> None:
    """If one of these phases was being retried, its incident is resolved (RETRY-8)."""
    incident = step.state.incident_of(execution)
    if incident is not None and incident.state == "retrying" and incident.phase in phases:
        move(step, execution, INCIDENT, "succeed")


def _phase_to_repeat(step: Step, execution: Execution) -> Phase:
    """Work and its way out are one step, so a retry of either does both (RAISE-13)."""
    if execution.phase == "leaving" and execution.id not in step.state.iteration_sets.rows:
        node = step.node(execution)
        if isinstance(node, CallActivity) or (isinstance(node, Task) and node.mode != "pass"):
            execution.results = NO_VARIABLES
            return "executing"
    return execution.phase


def _section(state: State, execution: Execution) -> Section | None:
    """The activity's own section, or else that of the innermost iteration (ITER-9)."""
    if own := state.iteration_sets.rows.get(execution.id):
        return Section(own.kind, own.total, own.completed)
    if execution.ordinal is None and getattr(state.models[TOP].by_id[execution.node], "loop", None):
        return None  # None of its iterations has begun (SECTION-4).
    for each in state.lineage(execution):
        if each.ordinal is not None:
            around = state.iteration_sets.rows[each.parent]
            return Section(around.kind, around.total, around.completed, each.ordinal)
    return None


def _schedule_retry(step: Step, execution: Execution, incident: Incident) -> None:
    node = step.node(execution)
    if not isinstance(node, Activity):
        return
    policy = step.resolver.incident_policy(step.state.models[TOP], node)
    if (due := step.retry_time(policy, incident.attempts)) is None:
        return
    with suppress(Failure):  # Retries with no wait are a loop too, and are stopped like one.
        if due <= step.now:
            step.count_turn(execution.id, node.id)
        move(step, execution, INCIDENT, "schedule")
        incident.retry_at = due
        step.state.deadlines.add(Deadline(step.new_id(), execution.id, due, "retry"))
