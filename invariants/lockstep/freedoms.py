"""The steps whose outcome neither the contract nor a ruling fixes. They are not compared."""

from collections import Counter

from unstuck.invariants.adapter import TakenEdge
from unstuck.invariants.lockstep.reference_step import ReferenceStep, is_a
from unstuck.models import elements as el
from unstuck.models.commands import Restart, SendMessage
from unstuck.spec import EXECUTION, INCIDENT, ITERATION


def leaves_the_run_open(step: ReferenceStep) -> bool:
    """Whether a conforming engine may be in another state than the reference from here on."""
    races = any(each.concurrent and _depends_on_order(step, each) for each in step.trace)
    # A race may have settled which subscription is the oldest.
    has_rivals = step.sends(SendMessage) and step.receivers > 1
    keeps_a_text = step.enters(el.Error) and step.model.has("message_variable")
    return races or has_rivals or keeps_a_text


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
    if taken.edge.trigger in ("cancel", "fail", "terminate"):
        return taken.edge.lifecycle not in (INCIDENT.name, ITERATION.name)
    if (taken.edge.lifecycle, taken.edge.target) != (EXECUTION.name, "completed"):
        return False
    node = step.node(taken)
    writes = node.outputs or is_a(node, el.CallActivity | el.MultiInstance | el.StandardLoop)
    is_heard = getattr(node, "result", None) or getattr(node, "compensated_by", None)
    has_won = isinstance(node, el.EventGateway | el.BoundaryEvent) or (
        isinstance(node, el.StartEvent) and node.trigger
    )
    return bool(writes or is_heard or has_won)
