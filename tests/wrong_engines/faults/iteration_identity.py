"""Engines that mix up their iterations."""

from functools import partial

from attrs import evolve

from unstuck.engine.core import incidents, iterations, machines, phases, views
from unstuck.engine.core.machines import move
from unstuck.models.elements import SubProcess
from unstuck.models.records import TOP
from unstuck.models.values import FrozenMap
from unstuck.spec import INCIDENT
from wrong_engines.parts import after_restart, parent_of, start_over
from wrong_engines.patching import instead_of
from wrong_engines.variant import wrong

fault = partial(wrong, "iteration-identity")


@fault("ITER-2")
@instead_of(incidents.start_retry)
def retry_has_the_last_item(start_retry, step, execution):
    """All iterations share one item variable, which holds the one that started last."""
    start_retry(step, execution)
    accounts = step.state.iteration_sets.rows.get(execution.parent)
    if accounts and accounts.items and (name := step.node(execution).loop.item):
        iteration = step.state.iterations.rows[execution.id]
        iteration.variables = FrozenMap(
            iteration.variables | {name: accounts.items[accounts.started - 1]}
        )


@fault("ITER-2")
@instead_of(incidents.start_retry)
def retry_counts_from_the_completed(start_retry, step, execution):
    """A retry's `loopCounter` is worked out again, from the number of completed iterations."""
    start_retry(step, execution)
    if accounts := step.state.iteration_sets.rows.get(execution.parent):
        iteration = step.state.iterations.rows[execution.id]
        iteration.variables = FrozenMap(iteration.variables | {"loopCounter": accounts.completed})


@fault("ITER-2")
@instead_of(phases.enter)
def retry_runs_every_iteration_again(enter, step, execution):
    """The activity is the unit of retry, finished iterations and all."""
    accounts = step.state.iteration_sets.rows.get(execution.parent)
    if execution.incident and accounts and accounts.kind != "loop" and accounts.completed:
        move(step, execution, INCIDENT, "succeed")
        start_over(step, parent_of(step, execution))
    else:
        enter(step, execution)


@fault("ITER-3")
@instead_of(iterations.complete)
def outputs_are_appended_as_they_come(complete, step, execution, loop, *, resolved):
    """An output's place is the order in which its iteration finished."""
    state = step.state
    slot = state.iteration_sets.rows[execution.parent].completed
    own = state.iterations.rows[execution.id]
    for other in state.iterations.of(execution.parent).values():
        if other.ordinal == slot and other is not own:
            state.iterations.touch(other).ordinal = own.ordinal
    own.ordinal = slot
    complete(step, execution, loop, resolved=resolved)


@fault("ITER-1")
@instead_of(incidents.raise_incident)
def failure_cancels_sibling_iterations(raise_incident, step, execution, *details):
    """The first failure stops the whole set."""
    raise_incident(step, execution, *details)
    if execution.ordinal is not None:
        for sibling in list(step.state.executions.of(execution.parent).values()):
            if sibling.incident is None:
                machines.cancel(step, sibling, "a sibling failed")


@fault("TOKEN-9")
@instead_of(iterations.begin)
def multi_instance_task_runs_once(begin, step, activity, loop):
    """Multi-instance works on a sub-process. Directly on a task or a call it runs once."""
    begin(step, activity, loop)
    accounts = step.state.iteration_sets.rows[activity.id]
    if accounts.total and not isinstance(step.node(activity), SubProcess):
        accounts.total = 1


@fault("SECTION-1")
@instead_of(views.incident)
def incident_in_a_sub_process_has_no_ordinal(incident, state, record):
    """A failure within an iterated sub-process does not say in which iteration it was."""
    view = incident(state, record)
    if view.iteration and not getattr(state.models[TOP].by_id[view.node], "loop", None):
        return evolve(view, iteration=None, ordinals=())
    return view


@fault("STORE-3")
@after_restart
def restart_loses_collected_outputs(state, now):
    """Outputs are kept in memory until the activity completes."""
    for iteration in state.iterations.rows.values():
        state.iterations.touch(iteration).output = None


@fault("STORE-3")
@after_restart
def restart_loses_a_failed_iterations_item(state, now):
    """Only live iterations are stored with their frames."""
    for iteration in state.iterations.rows.values():
        if iteration.state == "incident":
            emptied = dict.fromkeys(iteration.variables) | {"loopCounter": iteration.ordinal}
            state.iterations.touch(iteration).variables = FrozenMap(emptied)
