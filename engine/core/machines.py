"""Running the lifecycles. Every change of state in the core is a call of `move`.

An execution has up to six machines: its own phases, its track, and perhaps a job, an incident, an
iteration and (for a root scope) an instance. `spec/couplings.py` says how they drive each other.
"""

from collections import defaultdict
from typing import TypeAlias

from unstuck.engine.core import data, ledger, tree
from unstuck.engine.core.state import State
from unstuck.engine.core.step import Step
from unstuck.models.observation import Cause
from unstuck.models.records import TOP, Execution, Incident, Track
from unstuck.models.values import NO_VARIABLES, FrozenMap
from unstuck.spec import EXECUTION, INCIDENT, ITERATION, JOB, LIFECYCLES, TRACK
from unstuck.spec.couplings import COUPLINGS, Configuration, Coupling
from unstuck.spec.incident import FACTS
from unstuck.spec.lifecycle import BEGIN, Edge, Lifecycle

# What a trigger carries to the moves that it sets off: a failure's causes, or a reason to cancel.
Why: TypeAlias = tuple[Cause, ...] | str

# The rows that each trigger sets off.
COUPLED: dict[Lifecycle, defaultdict[str, list[Coupling]]] = {
    lifecycle: defaultdict(list) for lifecycle in LIFECYCLES.values()
}
for _row in COUPLINGS:
    COUPLED[_row.on[0]][_row.on[1]].append(_row)

_PHASES_WITH_WORK = ("entering", "iterating", "leaving")
_CLOSED_BY = {"succeed": "retry", "overtake": "cancellation"}


def move(
    step: Step, execution: Execution, lifecycle: Lifecycle, trigger: str, why: Why = ""
) -> None:
    """Take an edge of one of an execution's machines, and then its couplings."""
    state = step.state
    if lifecycle is EXECUTION:
        edge = EXECUTION.table[execution.phase, trigger]
        execution.phase = edge.target  # type: ignore[assignment]
        state.executions.changed[execution.id] = None
        if edge.target in _PHASES_WITH_WORK:
            step.agenda.append((execution.phase, execution))
    elif lifecycle is TRACK:
        track = execution.track
        if trigger == BEGIN:
            edge, execution.track = TRACK.beginning, step.new_track(track.id)
        else:
            edge = TRACK.table[track.state, trigger]
            execution.track = Track(track.id, edge.target, track.predecessor)
        state.executions.changed[execution.id] = None
        if edge.target in TRACK.final:
            step.ended_tracks.append((execution, execution.track))
    elif lifecycle is INCIDENT:
        edge = _move_incident(step, execution, trigger, why)
    else:
        others = state.iterations if lifecycle is ITERATION else state.instances
        table = state.jobs if lifecycle is JOB else others
        record = table.rows[execution.id]
        edge = lifecycle.table[record.state, trigger]
        record.state = edge.target
        table.changed[execution.id] = None
    step.trace.append((edge, state.instances.rows[execution.instance], execution))

    configuration = None
    try:
        for row in COUPLED[lifecycle][trigger]:
            if row.when is not None:
                configuration = configuration or _configuration(state, execution)
                if not row.when(configuration):
                    continue
            machine, effect = row.then
            if not row.within:
                move(step, execution, machine, effect, why)
            elif execution.id in state.executions.groups:
                for inner in reversed(state.within(execution)):
                    move(step, inner, machine, effect, why)
    finally:
        if lifecycle is EXECUTION and edge.target in EXECUTION.final:
            if trigger == "cancel":
                if execution.node and edge.source != "entering":
                    data.map_partial_results(step, execution)
                ledger.release(state, execution)
            tree.remove(step, execution)


def finish(step: Step, execution: Execution, results: FrozenMap = NO_VARIABLES) -> None:
    """What an execution waited for has come, and it can leave."""
    execution.results = results
    move(step, execution, EXECUTION, "finish")


def cancel(step: Step, execution: Execution, reason: str) -> None:
    move(step, execution, EXECUTION, "cancel", reason)


def cancel_within(step: Step, scope: Execution, reason: str) -> None:
    for execution in reversed(step.state.within(scope)):
        move(step, execution, EXECUTION, "cancel", reason)


def _configuration(state: State, execution: Execution) -> Configuration:
    job = state.jobs.rows.get(execution.id)
    incident = state.incident_of(execution)
    iteration = state.iterations.rows.get(execution.id)
    instance = state.instances.rows.get(execution.id)
    return Configuration(
        execution.track.state,
        job.state if job else None,
        incident.state if incident else None,
        iteration.state if iteration else None,
        instance.state if instance else None,
        incident.phase if incident else None,
    )


def _move_incident(step: Step, execution: Execution, trigger: str, why: Why) -> Edge:
    state = step.state
    if trigger == BEGIN:
        edge, incident = INCIDENT.beginning, _new_incident(step, execution)
    else:
        assert execution.incident is not None
        incident = state.incidents.touch(state.incidents.rows[execution.incident])
        edge = INCIDENT.table[incident.state, trigger]
        incident.state = edge.target

    if isinstance(why, tuple):
        incident.causes = why
    elif trigger == "overtake":
        incident.reason = why
    step.facts.append((FACTS[incident.state], incident, incident.cause_class))
    if edge.source == "retry_scheduled":
        _unschedule(state, execution, incident)
    if edge.target in INCIDENT.final:
        _close(step, execution, incident, trigger)
    return edge


def _new_incident(step: Step, execution: Execution) -> Incident:
    ordinals, via = tree.position(step.state, execution)
    execution.incident = step.new_id()
    step.summary.unclosed += 1
    return step.state.incidents.add(
        Incident(
            execution.incident,
            INCIDENT.initial,
            execution.id,
            execution.node,
            scope=tuple(step.state.models[TOP].enclosing(execution.node))[::-1],
            activation=tree.activation(execution),
            ordinals=ordinals,
            via=via,
            first_failed_at=step.now,
        )
    )


def _unschedule(state: State, execution: Execution, incident: Incident) -> None:
    incident.retry_at = None
    for deadline in list(state.deadlines.of(execution.id).values()):
        if deadline.purpose == "retry":
            state.deadlines.remove(deadline)


def _close(step: Step, execution: Execution, incident: Incident, trigger: str) -> None:
    """A dead letter stays with its execution, and so goes on blocking its scope (ACT-9)."""
    incident.closed_at = step.now
    incident.closed_by = _CLOSED_BY.get(trigger, "operator")  # type: ignore[assignment]
    step.summary.unclosed -= 1
    if incident.state == "dead_lettered":
        step.summary.dead_letters += 1
    else:
        step.state.executions.touch(execution).incident = None
