"""Parallel and inclusive gateways, as joins."""

from collections.abc import Container

from unstuck.engine.core.machines import move
from unstuck.engine.core.state import State
from unstuck.engine.core.step import Step
from unstuck.models.elements import InclusiveGateway, ParallelGateway
from unstuck.models.records import Arrival, Execution
from unstuck.spec import EXECUTION


def arrive(step: Step, execution: Execution, gateway: ParallelGateway | InclusiveGateway) -> None:
    state = step.state
    incoming = state.models[execution.instance].incoming[gateway.id]
    if len(incoming) <= 1:
        move(step, execution, EXECUTION, "pass")
        return
    move(step, execution, EXECUTION, "wait")
    state.arrivals.add(Arrival(execution.id, execution.parent, gateway.id, execution.flow))
    flows = state.arrivals.by_scope[execution.parent][gateway.id]
    if isinstance(gateway, InclusiveGateway):
        step.dirty_scopes.add(execution.parent)
    elif len(flows) == len(incoming):
        _merge(step, flows)


def open_inclusive_joins(step: Step) -> None:
    """Open those that wait for nothing more, in the scopes where a token has moved."""
    state = step.state
    dirty, step.dirty_scopes = step.dirty_scopes, set()
    for scope_id in sorted(state.arrivals.by_scope.keys() & dirty):
        scope, waiting = state.executions.rows[scope_id], state.arrivals.by_scope[scope_id]
        ranks = state.models[scope.instance].inclusive_joins[scope.node or None]
        for gateway in sorted(ranks.keys() & waiting.keys(), key=ranks.__getitem__):
            if not _more_may_come(state, scope, gateway, waiting[gateway]):
                _merge(step, waiting[gateway])


def _more_may_come(
    state: State, scope: Execution, gateway: str, filled: Container[str | None]
) -> bool:
    """Incidents and dead letters are executions like any other, so they count (TOKEN-12)."""
    process = state.models[scope.instance]
    tokens = (each.node for each in state.executions.of(scope.id).values())
    return any(
        flow.target == gateway and flow.id not in filled
        for node in process.walk_from(tokens, avoiding=gateway)
        for flow in process.outgoing[node]
    )


def _merge(step: Step, flows: dict[str | None, set[int]]) -> None:
    """The tracks of the first token on each flow end. A new one leaves in the last one's place."""
    tokens = [step.state.executions.rows[each] for each in sorted(map(min, flows.values()))]
    *others, last = tokens
    for token in others:
        move(step, token, EXECUTION, "merge")
    step.state.arrivals.remove(step.state.arrivals.rows[last.id])
    move(step, last, EXECUTION, "join")
