"""A reply that can come before anything waits for it."""

from collections.abc import Iterator

from unstuck.analysis.findings import finding_at, named
from unstuck.analysis.hazards.locations import NodeContext
from unstuck.analysis.hazards.suspicion import Suspicion
from unstuck.invariants.search.case import Case
from unstuck.models import elements as el
from unstuck.models.process import Process


def reply_before_subscription(case: Case, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """A worker sends its request before it reports success, and only then does the wait begin."""
    for location in locations:
        process, sender = location.process, location.node
        if not (isinstance(sender, el.Task) and sender.sends and location.can_fail):
            continue
        for wait in _next_nodes(process, sender):
            events = [wait]
            if isinstance(wait, el.EventGateway):
                events = [process.by_id[flow.target] for flow in process.outgoing[wait.id]]
            awaited = [getattr(each, "trigger", None) for each in events]
            around = [event.trigger for _, event in location._replace(node=wait).listeners()]
            if not any(isinstance(each, el.Message) for each in awaited):
                continue
            if not any(isinstance(each, el.Timer) for each in (*awaited, *around)):
                message = (
                    f"a quick reply to {named(sender)} can come before {named(wait)} waits for it, "
                    "and no timer ends the wait"
                )
                advice = "Add a timer, or wait on a parallel branch that begins before the request."
                finding = finding_at("reply_before_subscription", process, wait, message, advice)
                yield Suspicion(finding, location)


def _next_nodes(process: Process, node: el.Node) -> list[el.Node]:
    """Past the gateways at which no token waits."""
    found = [node]
    for each in found:
        if each is node or isinstance(each, el.ExclusiveGateway | el.ParallelGateway):
            onward = (process.by_id[flow.target] for flow in process.outgoing[each.id])
            found += [it for it in onward if it not in found]
    return found[1:]
