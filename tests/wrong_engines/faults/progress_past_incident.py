"""Engines that go on as though a failed node had completed."""

from functools import partial

from unstuck.engine.core import (
    acts,
    incidents,
    iterations,
    jobs,
    routing,
    tree,
    views,
)
from unstuck.engine.core.elements import joins
from unstuck.engine.core.machines import move
from unstuck.models.commands import Resolve
from unstuck.models.elements import ParallelGateway, Task
from unstuck.models.records import TOP
from unstuck.spec import EXECUTION, INCIDENT
from wrong_engines.parts import (
    forget,
    hand_outs_are_remembered,
    orphans_cannot_be_acted_on,
    parent_of,
    send_on,
    waits_on_incident,
)
from wrong_engines.patching import instead_of, notes
from wrong_engines.variant import wrong

fault = partial(wrong, "progress-past-incident")


@fault("TOKEN-3", hand_outs_are_remembered)
@instead_of(jobs.complete)
def late_completion_resolves_the_incident(complete, step, command):
    """The failed attempt can still report success."""
    known = notes().get(command.work)
    execution = known and step.state.executions.rows.get(known.id)
    if execution and waits_on_incident(step, execution):
        name = views.incident_name(step.state.incident_of(execution))
        acts.resolve(step, Resolve(name, command.variables, None))
    else:
        complete(step, command)


@fault("TOKEN-3")
@instead_of(incidents.raise_incident)
def failed_task_takes_its_flow_too(raise_incident, step, execution, *details):
    """The flows out of a task are taken however it ended."""
    raise_incident(step, execution, *details)
    if execution.ordinal is None and isinstance(step.node(execution), Task):
        send_on(step, parent_of(step, execution), execution.node)


@fault("TOKEN-5")
@instead_of(joins.arrive)
def parallel_join_waits_only_for_live_tracks(arrive, step, execution, gateway):
    """A failed track has ended, so the join does not wait for it."""
    others = [
        each
        for each in step.state.executions.of(execution.parent).values()
        if each is not execution
    ]
    if (
        isinstance(gateway, ParallelGateway)
        and others
        and all(waits_on_incident(step, each) for each in others)
    ):
        move(step, execution, EXECUTION, "pass")
    else:
        arrive(step, execution, gateway)


@fault("TOKEN-5", orphans_cannot_be_acted_on)
@instead_of(routing.take)
def scope_completes_with_its_last_live_track(take, step, execution, flows):
    """A scope counts its live tracks, and an incident has none."""
    take(step, execution, flows)
    left = list(step.state.executions.of(execution.parent).values())
    if left and all(waits_on_incident(step, each) for each in left):
        for each in left:
            forget(step, each)
        step.schedule(parent_of(step, execution))


@fault("TOKEN-12")
@instead_of(joins._more_may_come)
def inclusive_join_ignores_incidents(more_may_come, state, scope, gateway, filled):
    """An incident's token is not among those that could still arrive."""
    held = [each for each in state.executions.of(scope.id).values() if each.incident is not None]
    for each in held:
        state.executions.remove(each)
    try:
        return more_may_come(state, scope, gateway, filled)
    finally:
        for each in held:
            state.executions.add(each)


@fault("ACT-4")
@instead_of(acts.give_up)
def giving_up_skips_the_node(give_up, step, command):
    """Giving up lets the token go on."""
    _, execution = acts.waiting_incident(step, command.incident, "give_up")
    give_up(step, command)
    if execution.ordinal is None and execution.undoes is None:
        execution.track, execution.phase = step.new_track(execution.track.id), "leaving"
        routing.take(step, execution, step.state.models[TOP].outgoing[execution.node][:1])


@fault("ITER-1")
@instead_of(incidents.raise_incident)
def sequence_goes_on_behind_a_failure(raise_incident, step, execution, *details):
    """The next ordinal starts when the last one ends, however it ended."""
    raise_incident(step, execution, *details)
    accounts = step.state.iteration_sets.rows.get(execution.parent)
    if accounts and accounts.kind == "sequential" and accounts.started < accounts.total:
        loop = step.node(execution).loop
        iterations._start(
            step, parent_of(step, execution), loop, step.state.iteration_sets.touch(accounts)
        )


@fault("ITER-3", orphans_cannot_be_acted_on)
@instead_of(iterations.advance)
def activity_completes_with_a_hole(advance, step, activity):
    """An activity completes when no iteration is running, and a failed one leaves a null."""
    left = list(step.state.executions.of(activity.id).values())
    if all(waits_on_incident(step, each) for each in left):
        for each in left:
            forget(step, each)
    advance(step, activity)


@fault("RETRY-6")
@instead_of(acts.resolve)
def resolve_during_a_retry_runs_the_successor_twice(resolve, step, command):
    """Resolve sends a token on, and so does the retry that was under way."""
    execution = _retrying(step, command.incident)
    if execution is None:
        return resolve(step, command)
    move(step, execution, INCIDENT, "succeed")
    return send_on(step, parent_of(step, execution), execution.node)


@fault("RETRY-6")
@instead_of(acts.retry)
def second_retry_runs_beside_the_first(retry, step, command):
    """Each retry starts a track, so the node and its successor run twice."""
    execution = _retrying(step, command.incident)
    if execution is None:
        return retry(step, command)
    track = step.new_track(step.state.incident_of(execution).track)
    return tree.spawn(step, parent_of(step, execution), execution.node, track)


def _retrying(step, name):
    for incident in step.state.incidents.rows.values():
        if views.incident_name(incident) == name and incident.state == "retrying":
            execution = step.state.executions.rows[incident.execution]
            return execution if execution.ordinal is None and execution.undoes is None else None
    return None
