"""Sub-processes, and what happens when the last token leaves any scope."""

from unstuck.engine.core import events, instances, ledger, machines, tree
from unstuck.engine.core.elements import calls
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Step
from unstuck.models.elements import SubProcess
from unstuck.models.records import Execution
from unstuck.models.values import NO_VARIABLES
from unstuck.spec import EXECUTION


def start(step: Step, execution: Execution, node: SubProcess) -> None:
    """An event sub-process hands what triggered it to its start event."""
    payload, execution.results = execution.results, NO_VARIABLES
    move(step, execution, EXECUTION, "wait")
    first = step.state.models[execution.instance].first_nodes[node.id]
    tree.open_scope(step, execution, first, payload)


def settle(step: Step, scope: Execution) -> None:
    """A scope completes only when it is empty, and incidents and dead letters fill it (TOKEN-5)."""
    state = step.state
    if state.executions.of(scope.id):
        return
    if not scope.node:
        _settle_root(step, scope)
    elif isinstance(step.node(scope), SubProcess):
        events.disarm_event_starts(step, scope)
        machines.finish(step, scope)
    elif not ledger.undo_next(step, scope):
        machines.finish(step, scope)


def terminate(step: Step, scope: Execution, reason: str) -> None:
    """A terminate end ends its own scope, and to a caller that is success (TOKEN-10, CALL-4)."""
    if scope.node:
        machines.cancel_within(step, scope, reason)
        settle(step, scope)
    else:
        instances.end_instance(step, scope, "terminate", reason)
        calls.return_from(step, scope)


def _settle_root(step: Step, root: Execution) -> None:
    state = step.state.instances.rows[root.id].state
    if state == "active":
        instances.end_instance(step, root, "complete")
        calls.return_from(step, root)
    elif state == "compensating" and not ledger.undo_next(step, root):
        instances.end_instance(step, root, "terminate", "an operator cancelled the instance")
