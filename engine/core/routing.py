"""Sequence flows: choosing among them, and passing a token along those chosen."""

from unstuck.engine.core import data, tree
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure, Step
from unstuck.models.elements import ExclusiveGateway, Flow, Node, ParallelGateway
from unstuck.models.records import Execution
from unstuck.spec import EXECUTION


def choose(step: Step, execution: Execution, node: Node) -> list[Flow]:
    """The flows to take. It is a failure if there are some, and none can be taken (RAISE-12)."""
    if execution.ordinal is not None:
        return []  # Its activity leaves, once for all its iterations.
    flows = step.state.models[execution.instance].outgoing[node.id]
    if not flows or isinstance(node, ParallelGateway):
        return flows
    chosen, seen = [], None
    for flow in flows:
        if flow.default:
            continue
        if flow.condition is not None:
            if seen is None:
                seen = data.visible(data.frames(step.state, execution)[1:])
            if not data.holds(step, flow.condition, seen, f"the condition of {flow.id}"):
                continue
        chosen.append(flow)
        if isinstance(node, ExclusiveGateway):
            break
    chosen = chosen or [flow for flow in flows if flow.default]
    if not chosen:
        raise Failure("expression", "no outgoing flow's condition is true, and none is the default")
    return chosen


def take(step: Step, execution: Execution, flows: list[Flow]) -> None:
    """One flow continues the track. Several start new ones, and none ends it."""
    scope = step.state.executions.rows[execution.parent]
    move(step, execution, EXECUTION, "go_on" if len(flows) == 1 else "complete")
    for flow in flows:
        track = execution.track if len(flows) == 1 else step.new_track(execution.track.id)
        tree.spawn(step, scope, flow.target, track).flow = flow.id
    if scope.id not in step.state.executions.groups:
        step.schedule(scope)
