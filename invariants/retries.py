"""The two layers of retry: a job's own policy, and then the incident's."""

from unstuck.invariants.history import Failures
from unstuck.invariants.predicates import Verdict, equal, every, invariant, true_at
from unstuck.invariants.raising import raises_an_incident_at
from unstuck.invariants.transition import TOLERANCE, Transition, is_closed, nodes_of
from unstuck.models.commands import Advance, Fail, Retry
from unstuck.models.elements import CallActivity


def _tries_left(step: Transition) -> int | None:
    """What the policy of a job that has just failed still allows, by the monitor's count."""
    task, history = step.failed_task, step.history
    if not (task and task.mode == "job" and task.job_policy and step.location):
        return None
    if task.executions or not history.counts_are_exact or step.next_history.took_hopeless_failure:
        return None
    return task.job_policy.retries - history.failures.get(step.location, Failures()).times


@invariant("JOB-1", on=Fail)
def jobs_use_their_tries_first(step: Transition) -> Verdict:
    """A job that has tries left raises no incident."""
    if not (step.task and _tries_left(step)):
        return None
    return equal(nodes_of(step.raised), [], step.task.id)


@invariant("RAISE-2", on=Fail)
def exhausted_jobs_raise_an_incident(step: Transition) -> Verdict:
    """A job that has failed its last try raises an incident."""
    if not step.task or _tries_left(step) != 0:
        return None
    return raises_an_incident_at(step, step.task.id)


@invariant("JOB-2", "work", on=Fail | Advance)
def jobs_back_off(step: Transition) -> Verdict:
    """A failed job is not offered again before its wait is over."""
    history = step.next_history
    if not history.counts_are_exact:
        return None
    return every(
        equal(step.work_at[at], 0, at.node)
        for at, failures in history.failures.items()
        if step.after.now < failures.until - TOLERANCE
    )


@invariant("JOB-2", "work", on=Advance, needs="tokens")
def jobs_come_back_after_their_wait(step: Transition) -> Verdict:
    """A failed job is offered again when its wait is over, unless its task was cancelled."""
    history = step.next_history
    if not history.counts_are_exact:
        return None
    return every(
        equal(step.work_at[at], 1, at.node)
        for at, failures in history.failures.items()
        if step.before.now < failures.until <= step.after.now and not step.had_incident_at(at.node)
        if at.ordinal is None or not step.model.may_cancel_unprompted
    )


@invariant("RETRY-2", "work", on=Fail)
def no_hidden_retries(step: Transition) -> Verdict:
    """An in-process task that fails is not offered again until something retries it."""
    task = step.failed_task
    if not (task and task.mode == "in_process" and step.location):
        return None
    return equal(step.work_at[step.location], 0, task.id)


@invariant("RETRY-2")
def open_incidents_wait_for_an_operator(step: Transition) -> Verdict:
    """An incident with no retry scheduled stays `open`, however much time passes."""
    return every(
        equal(now.state, "open", now.node) for then, now in step.left_alone if then.state == "open"
    )


@invariant("RETRY-3", on=Fail)
def policies_schedule_the_first_retry(step: Transition) -> Verdict:
    """An incident policy schedules a retry of a first failure, after its first wait."""
    assert isinstance(step.command, Fail)
    incident, task = step.first_raise, step.task
    if not (incident and task and task.mode == "in_process" and step.command.retryable):
        return None
    policy = step.model.incident_policy(task.id)
    if not policy.retries or step.history.retried:
        return None
    due = step.after.now + policy.waits[0]
    on_time = incident.retry_at is None or abs(incident.retry_at - due) <= TOLERANCE
    return equal(incident.state, "retry_scheduled", task.id) and (
        on_time or equal(incident.retry_at, due, task.id, "incident.retry_at")
    )


@invariant("RETRY-3")
def scheduled_retries_never_fire_early(step: Transition) -> Verdict:
    """A scheduled retry keeps its deadline until that has come."""
    return every(
        equal(now.state, then.state, now.node)
        and equal(now.retry_at, then.retry_at, now.node, "incident.retry_at")
        for then, now in step.left_alone
        if then.state == "retry_scheduled"
    )


@invariant("RETRY-3", on=Advance, needs="incident.retry_at")
def scheduled_retries_fire_when_due(step: Transition) -> Verdict:
    """No retry is still scheduled once its deadline has come."""
    return None if step.restarted else no_retry_is_overdue(step)


def no_retry_is_overdue(step: Transition) -> Verdict:
    return every(
        true_at(each.node, each.retry_at > step.after.now)
        for each in step.unclosed
        if each.state == "retry_scheduled" and each.retry_at is not None
        if step.after.status == "active"
    )


@invariant("RETRY-3", on=Advance)
def closed_incidents_are_never_retried(step: Transition) -> Verdict:
    """No scheduled retry brings a closed incident back."""
    return every(
        true_at(then.node, is_closed(step.incidents_after.get(then.id)))
        for then in step.before.incidents
        if is_closed(then)
    )


@invariant("RETRY-1", "work", on=Retry)
def retries_run_only_the_failed_node(step: Transition) -> Verdict:
    """Retrying a task starts no work at any other node."""
    if not (step.retried_task and step.location) or step.model.has_inclusive_join:
        return None
    return equal(nodes_of([w for w in step.new_work if w.node != step.location.node]), [])


@invariant("CALL-3", "work", on=Retry)
def retried_calls_leave_other_children_alone(step: Transition) -> Verdict:
    """Retrying one ordinal of a call withdraws no other child's work."""
    incident, at = step.acted_on, step.location
    if not (step.accepted and incident and at) or step.model.may_cancel_unprompted:
        return None
    if not isinstance(step.model.nodes.get(at.node), CallActivity) or step.model.catchers(at.node):
        return None
    return equal(nodes_of(step.withdrawn_work), [], at.node)
