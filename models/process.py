"""A process definition, and the questions that are asked of its graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from attrs import field, frozen

from unstuck.models.elements import (
    Activity,
    BoundaryEvent,
    CatchEvent,
    Flow,
    InclusiveGateway,
    Link,
    Message,
    Node,
    ParallelGateway,
    Signal,
    StartEvent,
    SubProcess,
    ThrowEvent,
)
from unstuck.models.graphs import reachable, reversed_edges
from unstuck.models.values import NO_VARIABLES, FrozenMap


class ModelError(ValueError):
    """A model that cannot be run. The message names the cause and the place."""

    def __init__(self, problem: str, source: str | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (source, line) if part is not None)
        super().__init__(f"{place}: {problem}" if place else problem)
        self.problem, self.source, self.line = problem, source, line


@frozen
class NotExecuted:
    """Something in the file, such as a listener, that is accepted and will not run."""

    what: str
    element: str
    line: int | None = None


@frozen
class Departure:
    """An element that can run otherwise here than on its file's own engine, and `what` differs."""

    what: str
    element: str
    line: int | None = None


@frozen(slots=False)
class Process:
    """Nodes and flows of every depth, in the file's order. Ids are unique within a process.

    A deployment fills `deployed_with`: the version of each callee that is bound to it.
    A `draft` is not marked executable, and was read only to be checked.
    """

    id: str
    nodes: tuple[Node, ...]
    flows: tuple[Flow, ...] = ()
    name: str = ""
    source: str | None = field(default=None, eq=False)
    not_executed: tuple[NotExecuted, ...] = field(default=(), eq=False)
    version_tag: str = ""
    deployed_with: FrozenMap = NO_VARIABLES
    departures: tuple[Departure, ...] = field(default=(), eq=False)
    draft: bool = field(default=False, eq=False)

    @cached_property
    def by_id(self) -> dict[str, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def outgoing(self) -> dict[str, list[Flow]]:
        flows: dict[str, list[Flow]] = {node.id: [] for node in self.nodes}
        for flow in self.flows:
            flows[flow.source].append(flow)
        return flows

    @cached_property
    def incoming(self) -> dict[str, list[Flow]]:
        flows: dict[str, list[Flow]] = {node.id: [] for node in self.nodes}
        for flow in self.flows:
            flows[flow.target].append(flow)
        return flows

    @cached_property
    def boundaries(self) -> dict[str, list[BoundaryEvent]]:
        """Each node's boundary events."""
        events: dict[str, list[BoundaryEvent]] = {node.id: [] for node in self.nodes}
        for node in self.nodes:
            if isinstance(node, BoundaryEvent):
                events[node.attached_to].append(node)
        return events

    @cached_property
    def members(self) -> dict[str | None, list[Node]]:
        """The nodes directly within each scope. None is the process's own."""
        members: dict[str | None, list[Node]] = {None: []}
        members |= {node.id: [] for node in self.nodes if isinstance(node, SubProcess)}
        for node in self.nodes:
            members[node.scope].append(node)
        return members

    @cached_property
    def start_events(self) -> dict[str | None, list[StartEvent]]:
        return {
            scope: [node for node in nodes if isinstance(node, StartEvent)]
            for scope, nodes in self.members.items()
        }

    @cached_property
    def first_nodes(self) -> dict[str | None, list[Node]]:
        """Where each scope begins: at its plain start event, or else at its first one.

        A scope with no start event begins at every node that nothing leads to.
        """
        first: dict[str | None, list[Node]] = {}
        for scope, events in self.start_events.items():
            if events:
                first[scope] = [min(events, key=lambda event: event.trigger is not None)]
            else:
                first[scope] = [node for node in self.members[scope] if self._is_origin(node)]
        return first

    @cached_property
    def event_starts(self) -> dict[str | None, list[StartEvent]]:
        """The start events of the event sub-processes directly within each scope."""
        return {
            scope: [
                start
                for node in nodes
                if isinstance(node, SubProcess) and node.triggered_by_event
                for start in self.start_events[node.id]
            ]
            for scope, nodes in self.members.items()
        }

    @cached_property
    def inclusive_joins(self) -> dict[str | None, dict[str, int]]:
        """Each scope's, with their places in the file's order."""
        return {
            scope: {
                node.id: place
                for place, node in enumerate(nodes)
                if isinstance(node, InclusiveGateway) and len(self.incoming[node.id]) > 1
            }
            for scope, nodes in self.members.items()
        }

    @cached_property
    def has_eager_conditions(self) -> bool:
        return any(getattr(getattr(node, "trigger", None), "eager", False) for node in self.nodes)

    @cached_property
    def link_targets(self) -> dict[tuple[str | None, str], CatchEvent]:
        """The arriving end of each link, by scope and name."""
        return {
            (node.scope, node.trigger.name): node
            for node in self.nodes
            if isinstance(node, CatchEvent) and isinstance(node.trigger, Link)
        }

    @cached_property
    def successors(self) -> dict[str, list[str]]:
        """Where a token can go next from each node: by a flow, a boundary or a link."""
        following: dict[str, list[str]] = defaultdict(list)
        for node in self.nodes:
            following[node.id] += [flow.target for flow in self.outgoing[node.id]]
            following[node.id] += [event.id for event in self.boundaries[node.id]]
            if isinstance(node, ThrowEvent) and isinstance(node.result, Link):
                following[node.id].append(self.link_targets[node.scope, node.result.name].id)
        return dict(following)

    @cached_property
    def fixed_names(self) -> frozenset[str]:
        """The names of its messages and signals, but for those that are worked out at run time."""
        events = (getattr(node, it, None) for node in self.nodes for it in ("trigger", "result"))
        names = (each.name for each in events if isinstance(each, Message | Signal))
        return frozenset(str(name.evaluate({})) for name in names if name.constant)

    @cached_property
    def predecessors(self) -> dict[str, list[str]]:
        sources = reversed_edges(self.successors)
        return {node.id: sources[node.id] for node in self.nodes}

    @cached_property
    def origins(self) -> list[str]:
        """The nodes at which a token can begin, in any scope."""
        first = [node.id for nodes in self.first_nodes.values() for node in nodes]
        return first + [node.id for node in self.nodes if isinstance(node, StartEvent)]

    @cached_property
    def entered_once(self) -> frozenset[str]:
        """The nodes that one run of their scope cannot enter twice."""
        repeatable = (node.id for node in self.nodes if self._merges_or_repeats(node))
        return frozenset(self.by_id.keys() - self.reachable_from(repeatable))

    def reachable_from(self, nodes: Iterable[str], avoiding: str | None = None) -> set[str]:
        """These nodes, and all that a token can get to from them within their scope."""
        origins = set(nodes)
        onward = (following for node in origins for following in self.successors[node])
        return origins.union(self.walk_from(onward, avoiding))

    def walk_from(self, nodes: Iterable[str], avoiding: str | None = None) -> Iterator[str]:
        """The same one by one, so that a search can stop early, and never the one it avoids."""
        walk = reachable(nodes, lambda node: () if node == avoiding else self.successors[node])
        return (node for node in walk if node != avoiding)

    def enclosing(self, node: str) -> Iterator[str]:
        """The sub-processes around a node, innermost first."""
        scope = self.by_id[node].scope
        while scope is not None:
            yield scope
            scope = self.by_id[scope].scope

    def _is_origin(self, node: Node) -> bool:
        return not (
            self.incoming[node.id] or isinstance(node, BoundaryEvent) or _is_jumped_to(node)
        )

    def _merges_or_repeats(self, node: Node) -> bool:
        if isinstance(node, BoundaryEvent):
            return not node.interrupting
        merges = len(self.incoming[node.id]) > 1 and not isinstance(node, ParallelGateway)
        return merges or _is_jumped_to(node)


def _is_jumped_to(node: Node) -> bool:
    """Whether tokens come to this node by other means than a flow or a boundary."""
    match node:
        case SubProcess(triggered_by_event=True) | Activity(for_compensation=True):
            return True
        case CatchEvent(trigger=Link()):
            return True
    return False
