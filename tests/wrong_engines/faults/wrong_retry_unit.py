"""Engines whose failures and retries disturb more than what failed."""

from functools import partial

from unstuck.engine.core import events, incidents, jobs, ledger, machines, phases, tree
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure, Step
from unstuck.models.elements import (
    MultiInstance,
    Task,
)
from unstuck.models.records import TOP
from unstuck.models.values import FrozenMap
from unstuck.spec import INCIDENT
from wrong_engines.parts import after_restart, parent_of, start_over, waits_on_incident
from wrong_engines.patching import instead_of, reference
from wrong_engines.variant import wrong

fault = partial(wrong, "wrong-retry-unit")


@fault("BOUNDARY-3")
@instead_of(incidents.start_retry)
def retry_arms_timers_afresh(start_retry, step, execution):
    """A retry is a new entry into the activity, so its deadlines move."""
    start_retry(step, execution)
    if execution.phase == "entering":
        tree.disarm(step.state, execution)
        execution.armed = ()


@fault("BOUNDARY-3")
@after_restart
def restart_arms_timers_afresh(state, now):
    """A timer's length is stored, and not its deadline."""
    step = Step(state, reference().library, now)
    for deadline in list(state.deadlines.rows.values()):
        if deadline.purpose == "event" and deadline.interval is None:
            host = state.executions.rows[deadline.owner]
            state.deadlines.remove(deadline)
            host.armed = tuple(each for each in host.armed if each != deadline.event)
            try:
                events.arm(step, host, [state.models[host.instance].by_id[deadline.event]])
            except Failure:
                state.deadlines.add(deadline)
    state.summaries.touch(state.summary)


@fault("BOUNDARY-1")
@instead_of(events.fire_timer)
def parked_instance_fires_no_timers(fire_timer, step, deadline):
    """An instance in which only incidents are left is put away, timers and all."""
    host = step.state.executions.rows[deadline.owner]
    if step.state.jobs.rows or not waits_on_incident(step, host):
        fire_timer(step, deadline)


@fault("EVENT-1")
@instead_of(incidents.raise_incident)
def failure_ends_subscriptions(raise_incident, step, execution, *details):
    """Message and signal boundaries belong to the track, and end with it."""
    raise_incident(step, execution, *details)
    step.state.subscriptions.remove_all_of(execution.id)


@fault("EVENT-4")
@instead_of(incidents.start_retry)
def retry_subscribes_again(start_retry, step, execution):
    """The failed attempt's subscriptions stay, and the retry makes its own beside them."""
    listening = {each.event for each in step.state.subscriptions.of(execution.id).values()}
    execution.armed = tuple(each for each in execution.armed if each not in listening)
    start_retry(step, execution)


@fault("RETRY-1")
@instead_of(incidents.start_retry)
def retry_runs_the_task_before_too(start_retry, step, execution):
    """A retry goes back to the last place at which the instance waited."""
    process = step.state.models[TOP]
    flow = next(
        (each for each in process.incoming[execution.node] if each.id == execution.flow), None
    )
    start_retry(step, execution)
    if flow and isinstance(process.by_id[flow.source], Task):
        move(step, execution, INCIDENT, "succeed")
        machines.cancel_within(step, execution, "it was rolled back")
        execution.phase = "completed"
        tree.remove(step, execution)
        tree.spawn(step, parent_of(step, execution), flow.source, execution.track)


@fault("RETRY-1")
@instead_of(jobs.lock)
def retry_sees_the_old_data(lock, step, job_id):
    """The retry is handed the snapshot, and not the scope's current data."""
    lock(step, job_id)
    if incident := step.state.incident_of(step.state.executions.rows[job_id]):
        step.state.jobs.rows[job_id].seen = incident.snapshot


@fault("ACT-3")
@instead_of(phases.commit)
def resolve_executes_the_node(commit, step, execution, node, flows, *, resolved=False):
    """Resolve closes the incident and then runs the task again."""
    if resolved and isinstance(node, Task) and execution.ordinal is None:
        start_over(step, execution)
    else:
        commit(step, execution, node, flows, resolved=resolved)


@fault("ITER-4")
@instead_of(incidents.start_retry)
def retried_loop_counts_from_zero(start_retry, step, execution):
    """The loop's counter lived in the track that failed."""
    start_retry(step, execution)
    accounts = step.state.iteration_sets.rows.get(execution.parent)
    if accounts and accounts.kind == "loop":
        step.state.iteration_sets.touch(accounts)
        accounts.started, accounts.completed = 1, 0
        iteration = step.state.iterations.rows[execution.id]
        execution.ordinal = iteration.ordinal = 0
        iteration.variables = FrozenMap(iteration.variables | {"loopCounter": 0})


@fault("SECTION-3")
@instead_of(incidents.start_retry)
def retried_condition_runs_the_iterations_again(start_retry, step, execution):
    """The incident is the activity's, so the retry is the whole activity's."""
    incident = step.state.incident_of(execution)
    start_retry(step, execution)
    loop = getattr(step.node(execution), "loop", None)
    if (
        incident.phase == "iterating"
        and incident.cause_class == "expression"
        and isinstance(loop, MultiInstance)
    ):
        start_over(step, execution)


@fault("LEDGER-1")
@instead_of(jobs.offer)
def every_attempt_enters_the_ledger(offer, step, execution, task):
    """A failed attempt is compensated like the one that succeeded."""
    incident = step.state.incident_of(execution)
    if incident and task.compensated_by:
        ledger.record_completion(step, execution, task)
    offer(step, execution, task)
