"""The steps whose outcome neither the contract nor a ruling fixes. They are not compared."""

from collections import Counter

from unstuck.invariants.adapter import TakenEdge
from unstuck.invariants.lockstep.reference_step import ReferenceStep
from unstuck.models import elements as bpmn
from unstuck.models.commands import Restart, SendMessage
from unstuck.spec import EXECUTION


def leaves_the_run_open(step: ReferenceStep) -> bool:
    """Whether a conforming engine may be in another state than the reference from here on."""
    racing = (each for each in step.trace if each.concurrent)
    return (
        any(_depends_on_order(step, each) for each in racing)
        or _has_rival_receivers(step)
        or any(_keeps_an_error_text(node) for node in step.entered)
    )


def fields_left_open(step: ReferenceStep) -> set[str]:
    """After a restart, work may see the data as it was or as it now is."""
    if not isinstance(step.command, Restart):
        return set()
    then, now = (Counter(w.variables for w in each.work) for each in (step.before, step.after))
    return set() if then == now else {"work.variables", "incident.snapshot"}


def _depends_on_order(step: ReferenceStep, taken: TakenEdge) -> bool:
    """Tokens that move at once race only if one does something that another could notice.

    This errs towards a race, which costs some comparisons and never a false alarm.
    """
    if taken.edge.trigger in ("cancel", "fail", "terminate") and taken.edge.lifecycle != "incident":
        return taken.edge.lifecycle != "iteration"
    if taken.edge.lifecycle != EXECUTION.name or taken.edge.target != "completed":
        return False
    node = step.node(taken)
    writes = node.outputs or isinstance(node, bpmn.CallActivity) or getattr(node, "loop", None)
    is_heard = getattr(node, "result", None) and not isinstance(node.result, bpmn.Link)  # type: ignore[attr-defined]
    is_one_of_several = isinstance(node, bpmn.EventGateway | bpmn.BoundaryEvent) or (
        isinstance(node, bpmn.StartEvent) and node.trigger
    )
    return bool(writes or is_heard or is_one_of_several or getattr(node, "compensated_by", None))


def _has_rival_receivers(step: ReferenceStep) -> bool:
    """Which subscription is the oldest may have been settled by a race."""
    command = step.command
    if not isinstance(command, SendMessage):
        return False
    return sum(each.name == command.name for each in step.before.subscriptions or ()) > 1


def _keeps_an_error_text(node: bpmn.Node) -> bool:
    return bool(getattr(getattr(node, "trigger", None), "message_variable", None))
