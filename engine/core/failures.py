"""Where a failure goes: to a catcher in the model, up through calls, or into an incident."""

from typing import NamedTuple, cast

from unstuck.engine.core import data, events, incidents, instances, machines, tree
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure, Step
from unstuck.models.elements import (
    BoundaryEvent,
    CallActivity,
    Error,
    Escalation,
    StartEvent,
)
from unstuck.models.observation import Cause
from unstuck.models.records import TOP, Execution
from unstuck.models.values import NO_VARIABLES, FrozenMap, Value
from unstuck.spec import TRACK


class Catch(NamedTuple):
    host: Execution
    event: BoundaryEvent | StartEvent
    trigger: Error | Escalation


def fail(step: Step, execution: Execution, failure: Failure, *, error_end: bool = False) -> None:
    """Exactly one of four things happens to a failure (RAISE-3, RAISE-4, CALL-1, RAISE-1)."""
    state = step.state
    process = state.models[execution.instance].id
    cause = Cause(process, execution.node, failure.cause_class, failure.message, failure.code)
    job = state.jobs.rows.get(execution.id)
    reports = job.failures if job else ()

    catch = None if failure.code is None else find_catcher(step, execution, Error, failure.code)
    if catch is not None:
        _hand_to_catcher(step, execution, failure, catch)
    elif execution.instance != TOP:
        key = tree.structural_key(state, execution)
        move(step, execution, TRACK, "fail")
        call, causes = _fail_children(step, execution, TOP)
        machines.cancel_within(step, call, "its instance failed")
        move(step, call, TRACK, "wake")
        incidents.raise_incident(step, call, (*causes, cause), reports, failure.retryable, key)
    elif error_end:
        move(step, execution, TRACK, "fail")
        instances.end_instance(step, state.root, "fail", failure.message)
    else:
        incidents.raise_incident(step, execution, (cause,), reports, failure.retryable)


def find_catcher(
    step: Step, thrower: Execution, kind: type[Error] | type[Escalation], code: str
) -> Catch | None:
    """Look outward: at each scope its event sub-processes, and then its boundaries."""
    inner: Execution | None = None
    for host in step.state.lineage(thrower):
        process = step.state.models[host.instance]
        listeners: list[list[StartEvent] | list[BoundaryEvent]] = []
        if inner is not None and _is_ordinary_member(step, inner) and not host.interrupted:
            starts = process.event_starts[host.node or None]
            listeners.append([start for start in starts if start.scope != inner.node])
        if host.node and host.ordinal is None:
            listeners.append(process.boundaries[host.node])
        for candidates in listeners:
            matches = [
                Catch(host, event, event.trigger)
                for event in candidates
                if isinstance(event.trigger, kind) and event.trigger.code in (code, None)
            ]
            if matches:
                return min(matches, key=lambda catch: catch.trigger.code is None)
        if host.undoes is not None:
            return None  # A handler's error is an incident, so no sweep is cut short (LEDGER-4).
        inner = host
    return None


def _is_ordinary_member(step: Step, execution: Execution) -> bool:
    """Whether its parent is a scope, whose event sub-processes may catch what it throws."""
    return bool(execution.node) and execution.ordinal is None


def return_early(step: Step, thrower: Execution, catch: Catch | None) -> None:
    """Each child that an error or an escalation spreads through may hand its variables up."""
    state, is_error = step.state, catch is not None and isinstance(catch.trigger, Error)
    for scope in state.lineage(thrower):
        ends_here = catch is not None and scope is catch.host
        if scope.parent and not scope.node:
            caller = state.executions.rows[scope.parent]
            call, chain = cast(CallActivity, step.node(caller)), data.frames(state, caller)
            returns = call.partial_results or (
                call.returns_on_error and call.merge_results and is_error and not ends_here
            )
            if returns:
                results = data.returned(step, chain, call, scope.variables)
                data.write(step, chain if call.merge_results else [caller], results)
        if ends_here:
            return


def _hand_to_catcher(step: Step, thrower: Execution, error: Failure, catch: Catch) -> None:
    """Nothing is caught if what the calls on the way return cannot be worked out (CALL-5)."""
    variables = error.variables
    if step.node(thrower).partial_results:
        data.write(step, data.frames(step.state, thrower), variables)
        variables = NO_VARIABLES
    try:
        return_early(step, thrower, catch)
    except Failure as failure:
        data.roll_back(step)
        fail(step, thrower, failure)
        return
    move(step, thrower, TRACK, "fail")
    _fail_children(step, thrower, catch.host.instance)
    events.fire(step, catch.host, catch.event.id, FrozenMap(variables | _details(catch, error)))


def _fail_children(
    step: Step, execution: Execution, survivor: int
) -> tuple[Execution, list[Cause]]:
    """Fail each instance from this execution's up to the survivor, and say through which calls."""
    state, causes = step.state, []
    while execution.instance != survivor:
        root = state.executions.rows[execution.instance]
        message = f"the called process {state.models[root.id].id} failed"
        instances.end_instance(step, root, "fail", "its instance failed")
        execution = state.executions.rows[root.parent]
        caller = state.models[execution.instance].id
        causes.append(Cause(caller, execution.node, "child_failed", message))
    return execution, causes[::-1]


def _details(catch: Catch, failure: Failure) -> dict[str, Value]:
    assert isinstance(catch.trigger, Error)
    payload: dict[str, Value] = {}
    if catch.trigger.code_variable:
        payload[catch.trigger.code_variable] = failure.code
    if catch.trigger.message_variable:
        payload[catch.trigger.message_variable] = failure.message
    return payload
