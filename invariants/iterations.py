"""Iterated activities: the ordinal is the unit of failure and of retry."""

from unstuck.invariants.monitors import item_of
from unstuck.invariants.predicates import Verdict, equal, every, invariant, true_at
from unstuck.invariants.transition import Transition, is_closed, nodes_of
from unstuck.models.commands import ABSENT, Advance, Complete, Fail, Resolve, Restart, Retry, Throw
from unstuck.models.elements import MultiInstance, StandardLoop
from unstuck.models.scenario.selectors import ordinal_of


def repeats_no_completed_iteration(step: Transition) -> Verdict:
    """The body of several invariants, which differ in what they say must not cause it."""
    return every(
        equal(step.work_at[at], 0, f"{at.node}#{at.ordinal}") for at in step.history.completed
    )


@invariant("ITER-1", "work", on=Fail | Throw)
def iterations_fail_alone(step: Transition) -> Verdict:
    """A failed iteration neither stops its siblings nor starts the next one."""
    task = step.failed_task
    if not (step.first_raise and task and task.loop) or step.model.has_inclusive_join:
        return None
    changed = step.new_work + step.withdrawn_work
    return equal(nodes_of(work for work in changed if work.node == task.id), [], task.id)


@invariant("ITER-2", "work", on=Retry | Advance)
def completed_iterations_never_run_again(step: Transition) -> Verdict:
    """Retrying an iteration of a multi-instance task repeats none that has completed."""
    if isinstance(step.command, Retry) and not step.location:
        return None
    loops = (step.model.loops[at.node] for at in step.history.completed)
    if step.restarted or not all(isinstance(loop, MultiInstance) for loop in loops):
        return None
    return repeats_no_completed_iteration(step)


@invariant("ITER-4", "work", on=Retry)
def loops_resume_at_the_failed_pass(step: Transition) -> Verdict:
    """Retrying a pass of a standard loop runs that pass, and no earlier one."""
    task, at = step.retried_task, step.location
    if not (task and at and isinstance(task.loop, StandardLoop)):
        return None
    again = filter(None, map(step.model.locate, step.new_work))
    return every(equal(it.ordinal, at.ordinal, at.node) for it in again if it.entry == at.entry)


@invariant("ITER-2", "work.variables", on=Retry | Advance)
def retried_iterations_keep_their_item(step: Transition) -> Verdict:
    """An iteration that runs again has the item and the `loopCounter` that it failed with."""
    return None if step.restarted else keeps_its_item(step)


def keeps_its_item(step: Transition) -> Verdict:
    items = step.next_history.items
    return every(
        equal(item_of(step, work), items[at], f"{at.node}#{at.ordinal}")
        for work in (step.new_work if items else ())
        if (at := step.model.locate(work)) and at in items
    )


@invariant("ITER-3", "tokens")
def activities_wait_for_failed_iterations(step: Transition) -> Verdict:
    """An iterated activity keeps its token while one of its ordinals has an unclosed incident."""
    had_tokens = {token.node for token in step.before.tokens or ()}
    return every(
        true_at(at.node, at.entry in step.tokens_at)
        for _, now in step.left_alone
        if (at := step.model.locate(now)) and at.ordinal is not None
        if step.keeps_its_scope(at.node) and not step.model.top.boundaries[at.node]
        if at.node in had_tokens
    )


@invariant("ITER-3", "variables", on=Complete)
def outputs_are_assembled_by_position(step: Transition) -> Verdict:
    """Iteration i fills slot i of the output collection, whenever it finished."""
    assert isinstance(step.command, Complete)
    task, at = step.task, step.location
    name = getattr(task and task.loop, "output_collection", None)
    if not (at and name and at.node in step.model.entered_once):
        return None
    if not step.model.is_written_only_by(name, at.node):
        return None
    slots = (step.after.variables or {}).get(name)
    if slots == (step.before.variables or {}).get(name) or name in step.command.variables:
        return None
    if step.restarted or not isinstance(slots, tuple):
        return None
    return every(
        equal(slots[each.ordinal : each.ordinal + 1], (output,), f"{at.node}#{each.ordinal}")
        for each, output in step.history.completed.items()
        if each.entry == at.entry and each.ordinal is not None and output is not ABSENT
    )


@invariant("ITER-8", on=Complete)
def completion_conditions_wait_for_failed_iterations(step: Transition) -> Verdict:
    """A completion condition closes no incident of an iteration that has failed."""
    model = step.model
    return every(
        true_at(then.node, not is_closed(step.incidents_after.get(then.id)))
        for then in step.before.incidents
        if step.waits(then) and getattr(model.loops.get(then.node), "completion_condition", None)
        if not (model.scope_may_be_cancelled(then.node) or model.top.boundaries[then.node])
    )


@invariant("SECTION-1", "incident.iteration", on=Fail | Throw, needs="work.ordinal")
def incidents_name_their_ordinal(step: Transition) -> Verdict:
    """The incident of work that failed within an iteration has that iteration's ordinal."""
    if not (step.first_raise and step.work and step.work.ordinal is not None):
        return None
    return equal(ordinal_of(step.first_raise), step.work.ordinal, step.work.node)


@invariant("SECTION-2", "incident.iteration")
def failures_before_any_iteration_have_no_ordinal(step: Transition) -> Verdict:
    """An iterated task that fails as it is entered, before any work, has no ordinal."""
    named = step.work or step.incident
    if isinstance(step.command, Restart) or step.stale_work:
        return None
    return every(
        equal(ordinal_of(each), None, each.node)
        for each in step.raised
        if each.node in step.model.loops and step.model.starts_without_fail(each.node)
        if not (named and named.node == each.node)
    )


@invariant("SECTION-2", "tokens")
def failing_collections_raise_an_incident(step: Transition) -> Verdict:
    """A token that comes to a task whose collection always fails has an incident there."""
    arrived = step.model.never_iterating.intersection(nodes_of(step.after.tokens or ()))
    arrived.difference_update(nodes_of(step.before.tokens or ()))
    return every(step.has_not_stalled(step.model.tasks[node]) for node in sorted(arrived))


@invariant("SECTION-7", "incident.iteration", on=Complete | Resolve)
def failures_between_iterations_have_no_ordinal(step: Transition) -> Verdict:
    """What fails after an iteration has completed is the activity's own, and has no ordinal."""
    task = step.model.tasks.get(step.location.node) if step.location else None
    if not (task and task.loop and step.model.starts_without_fail(task.id)) or task.outputs:
        return None
    return every(equal(ordinal_of(i), None, task.id) for i in step.raised if i.node == task.id)


@invariant("SECTION-3", "work", on=Retry, needs="incident.iteration")
def retried_conditions_repeat_no_iteration(step: Transition) -> Verdict:
    """Retrying an iterated activity's own incident repeats no completed iteration."""
    incident = step.acted_on
    if not (incident and incident.node in step.model.loops and ordinal_of(incident) is None):
        return None
    return repeats_no_completed_iteration(step)
