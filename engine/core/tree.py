"""Growing and pruning the tree of executions, and saying where in it one is."""

from collections.abc import Iterable

from unstuck.engine.core.state import State
from unstuck.engine.core.step import Step
from unstuck.models.elements import Node
from unstuck.models.records import TOP, Execution, Track
from unstuck.models.values import NO_VARIABLES, FrozenMap
from unstuck.spec import EXECUTION


def add(step: Step, execution: Execution) -> Execution:
    """A new execution begins, and is due to enter its node."""
    instance = step.state.instances.rows[execution.instance]
    step.trace.append((EXECUTION.beginning, instance, execution))
    step.agenda.append(("entering", execution))
    return step.state.executions.add(execution)


def spawn(step: Step, scope: Execution, node: str, track: Track) -> Execution:
    """A token arrives at a node."""
    execution = Execution(step.new_id(), scope.instance, scope.id, node, track)
    if node not in step.state.models[scope.instance].entered_once or node in scope.entries:
        execution.entry = scope.entries.get(node, 0)  # type: ignore[assignment]
        scope.entries = FrozenMap(scope.entries | {node: execution.entry + 1})
        step.state.executions.touch(scope)
    return add(step, execution)


def open_scope(
    step: Step, scope: Execution, first: Iterable[Node], payload: FrozenMap = NO_VARIABLES
) -> None:
    for position, node in enumerate(first):
        execution = spawn(step, scope, node.id, step.new_track(scope.track.id or None))
        execution.opens_scope = position == 0
        execution.results = payload


def remove(step: Step, execution: Execution) -> None:
    """Take an execution that encloses no other out of the tree, with what hangs on it."""
    state, identity = step.state, execution.id
    state.executions.remove(execution)
    if job := state.jobs.rows.get(identity):
        state.jobs.remove(job)
    if execution.armed or identity in state.deadlines.groups:
        disarm(state, execution)
    if iteration_set := state.iteration_sets.rows.get(identity):
        state.iteration_sets.remove(iteration_set)
        state.iterations.remove_all_of(identity)
        state.unassessed.remove_all_of(identity)
    if state.arrivals.rows:
        step.dirty_scopes.add(execution.parent)
        if arrival := state.arrivals.rows.get(identity):
            state.arrivals.remove(arrival)
    if not execution.node:
        state.instances.remove(state.instances.rows[identity])
        del state.models[identity]


def disarm(state: State, execution: Execution) -> None:
    state.deadlines.remove_all_of(execution.id)
    state.subscriptions.remove_all_of(execution.id)


def activation(execution: Execution) -> int:
    """One entry into a node. Iterations share their activity's."""
    return execution.id if execution.ordinal is None else execution.parent


def position(state: State, execution: Execution) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The ordinals of an execution, and the activations that enclose it, outermost first."""
    ordinals, via, own = [], [], activation(execution)
    for each in state.lineage(execution):
        if each.ordinal is not None:
            ordinals.append(each.ordinal)
        elif each.node and each.id != own:
            via.append(each.id)
    return tuple(ordinals[::-1]), tuple(via[::-1])


def structural_key(state: State, execution: Execution) -> str:
    """Names a piece of work by its place, so that it is the same in a retried call's new child."""
    key, rows, each = "", state.executions.rows, execution
    while each.parent:
        if each.generation:
            key = f"~{each.generation}{key}"
        if each.undoes is not None:
            key = f"{state.ledger.rows[each.undoes].key}/undo{key}"
            break
        if each.ordinal is not None:
            key = f"[{each.ordinal}]{key}"
        elif each.node:
            key = f"/{each.node}#{each.entry}{key}"
        each = rows[each.parent]
    if execution.instance != TOP:
        for call in state.lineage(execution):
            while key in call.retired_keys:
                key += "~"
    return key
