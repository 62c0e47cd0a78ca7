"""Where each node runs: in the top-level instance, or under which chain of calls."""

from collections.abc import Iterator
from typing import NamedTuple

from unstuck.invariants.search.case import Case, Place
from unstuck.models.elements import BoundaryEvent, Node, StartEvent, SubProcess
from unstuck.models.process import Process


class NodeContext(NamedTuple):
    """A node, and the call through which its process was started, if any."""

    process: Process
    node: Node
    call: "NodeContext | None" = None

    @property
    def place(self) -> Place:
        return self.process.id, self.node.id

    @property
    def can_fail(self) -> bool:
        """Technically, which a person does not."""
        return getattr(self.node, "mode", None) in ("job", "in_process")

    @property
    def blamed(self) -> "NodeContext":
        """Where a failure here becomes an incident (CALL-1)."""
        return self.call.blamed if self.call else self

    def listeners(self) -> Iterator[tuple[Process, BoundaryEvent | StartEvent]]:
        """The boundaries and event sub-processes that are armed around it, innermost first."""
        process = self.process
        for id in (self.node.id, *process.enclosing(self.node.id)):
            node = process.by_id[id]
            events: list[BoundaryEvent | StartEvent] = [*process.boundaries[id]]
            if not (isinstance(node, SubProcess) and node.triggered_by_event):
                events += process.event_starts[node.scope]
            yield from ((process, event) for event in events)
        if self.call:
            yield from self.call.listeners()


def locations(case: Case) -> Iterator[NodeContext]:
    """Each node of the top process, and of each callee once for each call that starts it.

    A call back into the top process adds nothing: its nodes are all there already.
    """
    top = case.by_id[case.process]
    found = [NodeContext(top, node) for node in top.nodes]
    followed: set[tuple[Place, Place]] = set()
    for location in found:
        yield location
        if (route := (location.blamed.place, location.place)) not in followed:
            followed.add(route)
            for callee in case.callees(location.node):
                found += [
                    NodeContext(callee, node, location)
                    for node in _called(callee)
                    if callee is not top
                ]


def _called(process: Process) -> list[Node]:
    """A child begins at one start event, so what only the others lead to never runs in it."""
    own = process.reachable_from(node.id for node in process.first_nodes[None])
    others = process.reachable_from(node.id for node in process.start_events[None]) - own
    return [
        node for node in process.nodes if others.isdisjoint((node.id, *process.enclosing(node.id)))
    ]
