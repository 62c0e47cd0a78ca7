"""What raises an incident, and what its record says."""

from unstuck.invariants.predicates import Verdict, equal, every, invariant, true_at
from unstuck.invariants.transition import Transition, is_closed, nodes_of
from unstuck.models import elements as el
from unstuck.models.commands import Complete, Corrupt, Fail, Restart, Throw


def raises_an_incident_at(step: Transition, node: str) -> Verdict:
    return equal(sorted({each.node for each in step.raised}), [node], node)


@invariant("RAISE-1", on=Fail)
def failed_tasks_raise_an_incident(step: Transition) -> Verdict:
    """When an in-process task fails, an incident is raised at it."""
    task = step.failed_task
    if not task or task.mode != "in_process" or step.had_incident_at(task.id):
        return None
    if not step.raised and task.id in nodes_of(step.new_work):
        return None  # It is being tried again, which RETRY-2 forbids.
    return raises_an_incident_at(step, task.id)


@invariant("RAISE-1", "tokens", on=Complete)
def output_mappings_succeed_or_raise(step: Transition) -> Verdict:
    """A completed task with an output mapping passes its token on, or has an incident."""
    task = step.task
    return step.has_not_stalled(task) if task and task.outputs else None


@invariant("RAISE-8", on=Fail)
def each_failure_has_its_own_incident(step: Transition) -> Verdict:
    """A task that fails beside a waiting incident at the same node raises another."""
    task = step.failed_task
    if not task or task.mode != "in_process":
        return None
    beside = [each for each in step.before.unclosed_incidents if each.node == task.id]
    if not beside or not all(map(step.waits, beside)):
        return None
    return raises_an_incident_at(step, task.id)


@invariant("RAISE-7", on=Fail)
def failed_retries_update_their_incident(step: Transition) -> Verdict:
    """A retry that fails leaves the same incident unclosed."""
    task, at = step.failed_task, step.location
    if not (task and task.mode == "in_process" and at):
        return None
    return every(
        true_at(at.node, not is_closed(step.incidents_after.get(then.id)))
        for then in step.before.unclosed_incidents
        if step.model.locate(then) == at
    )


@invariant("RAISE-7", "incident.first_failed_at")
def first_failure_times_never_change(step: Transition) -> Verdict:
    """An incident keeps the time of its first failure, however often it fails again."""
    return every(
        equal(now.first_failed_at, then.first_failed_at, now.node)
        for now in step.unclosed
        if (then := step.incidents_before.get(now.id)) and not isinstance(step.command, Restart)
    )


@invariant("RAISE-3", on=Throw)
def uncaught_errors_raise_an_incident(step: Transition) -> Verdict:
    """A BPMN error that nothing catches is an incident at the task that threw it."""
    task = step.failed_task
    if not task or step.had_incident_at(task.id):
        return None
    return raises_an_incident_at(step, task.id)


@invariant("RAISE-3", on=Throw)
def caught_errors_raise_no_incident(step: Transition) -> Verdict:
    """A BPMN error that a boundary matches raises no incident at the task that threw it."""
    assert isinstance(step.command, Throw)
    task = step.task
    if not task or task.id not in step.model.entered_once:
        return None
    catchers = step.model.catchers(task.id, step.command.code)
    if not any(isinstance(each, el.BoundaryEvent) for each in catchers):
        return None
    return true_at(task.id, task.id not in nodes_of(step.raised))


@invariant("RAISE-4")
def error_ends_raise_no_incident(step: Transition) -> Verdict:
    """An error end event is caught or fails the instance. It is never an incident."""
    if not step.raised and step.after.status != "failed":
        return None
    return every(
        true_at(end.id, end.id not in nodes_of(step.raised))
        for end in step.model.top.nodes
        if isinstance(end, el.EndEvent) and isinstance(end.result, el.Error)
        if not (end.inputs or end.outputs) and end.id in step.model.top.entered_once
        if not step.model.top.event_starts[end.scope]
    )


@invariant("RAISE-5", "status", on=Corrupt)
def impossible_states_fault_the_instance(step: Transition) -> Verdict:
    """An engine that finds its own state impossible fails the instance, with no incident."""
    if step.task is None:
        return None
    return equal(step.after.status, "failed") and not step.raised


@invariant("RAISE-6", "incident.scope")
def incidents_name_their_scope(step: Transition) -> Verdict:
    """An incident names the sub-processes around its node, outermost first."""
    return every(
        equal(list(each.scope or ()), list(step.model.scopes[each.node]), each.node)
        for each in step.raised
        if each.node in step.model.scopes
    )


@invariant("RAISE-9", "incident.snapshot")
def snapshots_never_change_between_raises(step: Transition) -> Verdict:
    """Nothing but the next raise changes an incident's snapshot."""
    return every(equal(now.snapshot, then.snapshot, now.node) for then, now in step.left_alone)


@invariant("RAISE-10", "incident.snapshot", on=Fail | Throw, needs="work.variables")
def snapshots_hold_what_the_attempt_saw(step: Transition) -> Verdict:
    """A snapshot has every variable that the failed work was handed."""
    if not (step.first_raise and step.work):
        return None
    # RAISE-18 rules on the values, which a sibling may have changed since.
    missing = (step.work.variables or {}).keys() - (step.first_raise.snapshot or {}).keys()
    return equal(sorted(missing), [], step.work.node)


@invariant("RAISE-13", "variables", on=Complete)
def failed_mappings_write_nothing(step: Transition) -> Verdict:
    """A task whose output mapping fails writes none of its results."""
    task = step.task
    if not (task and task.outputs and not task.loop and task.id in step.model.entered_once):
        return None
    if step.model.chooses_a_flow(task.id) or nodes_of(step.raised) != [task.id]:
        return None
    return equal(step.after.variables, step.before.variables, task.id)


@invariant("RAISE-11", "logs", on=Fail | Throw)
def each_raise_is_logged_once(step: Transition) -> Verdict:
    """A raise has one log record at Error level."""
    if step.first_raise is None:
        return None
    return equal(len(step.after.logs or ()), 1, step.first_raise.node)


@invariant("CALL-1")
def incidents_exist_only_at_top_level(step: Transition) -> Verdict:
    """Every incident is at a node of the top-level process."""
    return every(true_at(each.node, each.node in step.model.nodes) for each in step.raised)


@invariant("CALL-2", on=Throw)
def errors_cross_calls(step: Transition) -> Verdict:
    """A child's BPMN error that a boundary of the caller matches raises no incident at the call."""
    assert isinstance(step.command, Throw)
    call, work = step.model.only_call, step.work
    if not (call and work and step.accepted) or work.process == step.model.top.id:
        return None
    catchers = step.model.catchers(call, step.command.code)
    if step.model.may_intercept_a_childs_error:
        return None
    if not any(isinstance(each, el.BoundaryEvent) for each in catchers):
        return None
    return true_at(call, call not in nodes_of(step.raised))
