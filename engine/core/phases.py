"""What an execution does in each of its phases: it enters its node, waits, and leaves.

`run` works through the agenda until the instance is at rest. A phase either gets through or raises
a `Failure`, in which case its writes are taken back and a retry will repeat that phase.
"""

from unstuck.engine.core import (
    conditions,
    data,
    events,
    failures,
    incidents,
    iterations,
    ledger,
    routing,
)
from unstuck.engine.core.elements import BEHAVIOURS, joins, scopes, throwing
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import ENTRY_WORK, Failure, Step
from unstuck.models.elements import (
    Activity,
    CallActivity,
    EndEvent,
    Flow,
    Node,
    StartEvent,
    ThrowEvent,
)
from unstuck.models.records import Execution
from unstuck.models.values import NO_VARIABLES
from unstuck.spec import EXECUTION, TRACK


def enter(step: Step, execution: Execution) -> None:
    """Boundaries are armed first, so that they tick even if the rest fails (RAISE-14)."""
    state = step.state
    process = state.models[execution.instance]
    node = process.by_id[execution.node]
    if execution.ordinal is None:
        step.spend(ENTRY_WORK)
        if node.id not in process.entered_once:
            step.count_turn(execution.parent, node.id)
        if execution.opens_scope and not (node.outputs and isinstance(node, StartEvent)):
            _arm_event_starts(step, execution, node)
        if boundaries := process.boundaries[node.id]:
            events.arm(step, execution, [each for each in boundaries if not each.sees_inputs])

    if isinstance(node, Activity) and node.loop is not None and execution.ordinal is None:
        iterations.begin(step, execution, node.loop)
    else:
        if node.inputs:
            inputs = data.assign(step, node.inputs, data.visible_to(state, execution))
            data.replace_own(state, execution, inputs)
            if execution.ordinal is None:  # Now those that see its inputs can be armed.
                events.arm(step, execution, process.boundaries[node.id])
        if behaviour := BEHAVIOURS.get(type(node)):
            behaviour(step, execution, node)
        else:
            move(step, execution, EXECUTION, "pass")
    if execution.incident is not None:
        incidents.resolve_if_retried(step, execution, "entering")


def leave(step: Step, execution: Execution) -> None:
    """All that can fail comes before the commit (RAISE-13)."""
    state = step.state
    node = state.models[execution.instance].by_id[execution.node]
    if execution.id in state.iteration_sets.rows:
        data.write(step, data.frames(state, execution)[1:], execution.results)
    elif execution.results or node.outputs or isinstance(node, CallActivity):
        _write_results(step, execution, node)
        if execution.phase == "cancelled":  # by a condition that its results made true
            return
        if execution.opens_scope:  # Event sub-processes have waited for what its start maps.
            _arm_event_starts(step, execution, node)
    flows = routing.choose(step, execution, node)
    if execution.incident is not None:
        incidents.resolve_if_retried(step, execution, "executing", "leaving")
    commit(step, execution, node, flows)


def commit(
    step: Step, execution: Execution, node: Node, flows: list[Flow], *, resolved: bool = False
) -> None:
    """The node has completed, by its own work or by an operator's word."""
    state = step.state
    if isinstance(node, (ThrowEvent, EndEvent)):
        throwing.depart(step, execution, node, flows)
        return
    if isinstance(node, Activity):
        if node.compensated_by or state.ledger.rows:
            ledger.record_completion(step, execution, node)
        if node.loop is not None and execution.ordinal is not None:
            move(step, execution, EXECUTION, "complete")
            iterations.complete(step, execution, node.loop, resolved=resolved)
            return
    if execution.undoes is not None:
        state.ledger.remove(state.ledger.rows[execution.undoes])
    routing.take(step, execution, flows)


WORK = {
    "entering": enter,
    "executing": scopes.settle,
    "iterating": iterations.advance,
    "leaving": leave,
}


def run(step: Step) -> None:
    """Move every token as far as it can go."""
    agenda, subscriptions = step.agenda, step.state.subscriptions
    while True:
        for phase, execution in agenda:  # which grows meanwhile
            if execution.phase == phase:
                if agenda[-1][1] is not execution:
                    step.note_concurrency()
                step.undo.clear()
                try:
                    WORK[phase](step, execution)
                except Failure as failure:
                    _phase_failed(step, execution, failure)
                if subscriptions.dirty:
                    _fire_eager_conditions(step, execution)
        agenda.clear()
        # These two depend on the whole of a scope, so they are looked at when all else rests.
        if step.dirty_scopes:
            joins.open_inclusive_joins(step)
        if not agenda and subscriptions.dirty:
            events.deliver(step, conditions.due(step), NO_VARIABLES)
        if not agenda:
            return


def _phase_failed(step: Step, execution: Execution, failure: Failure) -> None:
    data.roll_back(step)
    if execution.track.state == "waiting":  # as an activity's is, between its iterations
        move(step, execution, TRACK, "wake")
    failures.fail(step, execution, failure)


def _arm_event_starts(step: Step, first: Execution, node: Node) -> None:
    if starts := step.state.models[first.instance].event_starts[node.scope]:
        events.arm(step, step.state.executions.rows[first.parent], starts)


def _write_results(step: Step, execution: Execution, node: Node) -> None:
    chain, results = data.frames(step.state, execution), execution.results
    if isinstance(node, CallActivity):
        results = data.returned(step, chain, node, results)
    is_written = node.merge_results or (node.partial_results and isinstance(node, CallActivity))
    if is_written:
        data.write(step, chain if node.merge_results else [execution], results)
        if node.partial_results and step.state.subscriptions.dirty:
            _fire_eager_conditions(step, execution)
    if node.outputs and execution.phase != "cancelled":
        mapped = data.map_outputs(step, chain, node, NO_VARIABLES if is_written else results)
        if iterations.keeps_locals(node):
            data.update(step, execution, results | mapped)


def _fire_eager_conditions(step: Step, execution: Execution) -> None:
    process = step.state.models.get(execution.instance)
    if process is not None and process.has_eager_conditions:
        events.deliver(step, conditions.due(step), NO_VARIABLES)
