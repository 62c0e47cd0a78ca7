"""Opening and ending an instance, at top level or as a call's child."""

from collections.abc import Sequence

from unstuck.engine.core import tree
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Step
from unstuck.models.elements import Node, StartEvent
from unstuck.models.process import Process
from unstuck.models.records import Execution, Instance, Track
from unstuck.models.values import NO_VARIABLES, FrozenMap
from unstuck.spec import EXECUTION, INSTANCE

# A root scope holds no token, so its track is one that has already ended.
_NO_TRACK = Track(0, "completed")


def open_instance(
    step: Step,
    process: Process,
    version: int,
    variables: FrozenMap,
    first: Sequence[Node],
    call: Execution | None = None,
) -> None:
    state, identity = step.state, step.new_id()
    depth = state.instances.rows[call.instance].depth + 1 if call else 0
    state.instances.add(Instance(identity, process.id, version, INSTANCE.initial, depth))
    state.models[identity] = process
    root = Execution(identity, identity, call.id if call else 0, "", _NO_TRACK)
    start, payload = first[0], NO_VARIABLES
    if not start.merge_results and isinstance(start, StartEvent) and start.trigger:
        variables, payload = payload, variables  # Only what the start event maps gets in.
    root.variables = variables
    move(step, tree.add(step, root), EXECUTION, "open_root")
    tree.open_scope(step, root, first, payload)


def end_instance(step: Step, root: Execution, trigger: str, reason: str = "") -> None:
    """End an instance and all that is left in it. Its root scope stays, with its variables."""
    move(step, root, INSTANCE, trigger, reason)
    if not root.parent:
        step.summary.ending = reason or None
    tree.disarm(step.state, root)
    step.state.ledger.remove_all_of(root.id)
