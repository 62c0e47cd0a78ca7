"""A loop with no way out. It is read from the model, since such a loop may have no last state."""

from collections.abc import Iterator

from unstuck.analysis.findings import finding_at, named
from unstuck.analysis.hazards.locations import NodeContext
from unstuck.analysis.hazards.suspicion import Suspicion
from unstuck.invariants.search.case import Case
from unstuck.models import elements as el
from unstuck.models.process import Process

_CHOOSES = el.ExclusiveGateway | el.EventGateway


def never_ends(case: Case, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """A cycle that a token cannot leave, and that nothing around it can cancel."""
    trapped = {process.id: _trapped(process) for process in case.processes}
    ended = {process.id: _ended_from_beside(process) for process in case.processes}
    for location in locations:
        process, node = location.process, location.node
        if node.id not in trapped[process.id] or _can_be_cancelled(location, ended[process.id]):
            continue
        onward = process.reachable_from(process.successors[node.id])
        if node.id in onward or _loops_for_ever(node):
            trapped[process.id] -= onward
            message = f"a token that reaches {named(node)} goes round for ever"
            advice = "Give the loop a way out, or put an interrupting event around it."
            finding = finding_at("never_ends", process, node, message, advice)
            yield Suspicion(finding, location)


def _trapped(process: Process) -> set[str]:
    """The nodes that a token can get to, and from which it or a copy of it can never end."""
    sources = process.predecessors
    free: set[str] = set()
    pending = list(process.by_id)
    while pending:
        if (id := pending.pop()) not in free and _can_end(process, process.by_id[id], free):
            free.add(id)
            pending += sources[id]
    return process.reachable_from(process.origins) - free


def _can_end(process: Process, node: el.Node, free: set[str]) -> bool:
    if any(each.interrupting and each.id in free for each in process.boundaries[node.id]):
        return True
    if _loops_for_ever(node):
        return False
    if isinstance(getattr(node, "result", None), el.Link):
        return free.issuperset(process.successors[node.id])
    flows = process.outgoing[node.id]
    always = [each for each in flows if each.condition is None and not each.default]
    if isinstance(node, el.ParallelGateway):
        always = flows
    if flows and (isinstance(node, _CHOOSES) or not always):
        return any(each.target in free for each in flows)
    return all(each.target in free for each in always)


def _loops_for_ever(node: el.Node) -> bool:
    loop = getattr(node, "loop", None)
    if not isinstance(loop, el.StandardLoop) or loop.maximum is not None or not loop.condition:
        return False
    return loop.condition.constant and loop.condition.evaluate({}) is True


def _can_be_cancelled(location: NodeContext, ended: set[str | None]) -> bool:
    """By an event on a scope around it, or with one of the scopes that can be `ended`."""
    own = location.process.boundaries[location.node.id]
    if any(event.interrupting and event not in own for _, event in location.listeners()):
        return True
    return not ended.isdisjoint((None, *location.process.enclosing(location.node.id)))


def _ended_from_beside(process: Process) -> set[str | None]:
    """The scopes with an end that takes other tokens with it.

    An end on another branch of a choice is no help. One after any fork may be.
    """
    forks = (
        each.id
        for each in process.nodes
        if (len(process.outgoing[each.id]) > 1 and not isinstance(each, _CHOOSES))
        or (isinstance(each, el.BoundaryEvent) and not each.interrupting)
    )
    return {
        node.scope
        for node in map(process.by_id.__getitem__, process.reachable_from(forks))
        if isinstance(getattr(node, "result", None), el.Terminate | el.Error)
    }
