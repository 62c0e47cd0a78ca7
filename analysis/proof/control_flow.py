"""The control flow of a process and its callees: where a token can go next, whatever the data.

The search itself runs the real core. This graph only tells it what it may leave out, so it may
have an edge too many and must never lack one.
"""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import TypeAlias

from unstuck.invariants.search.case import Case, Place
from unstuck.models import elements as el
from unstuck.models.graphs import reachable
from unstuck.models.process import Process

ROOT = ""
"""Stands for a process's own scope, where a node's id is expected."""


class Stage(Enum):
    ENTER = auto()  # events are armed, and a loop is sized
    BEGIN = auto()  # inputs are mapped, once for each iteration and each retry
    WAIT = auto()
    LEAVE = auto()  # results are written, and flows are chosen

    __hash__ = object.__hash__


Point: TypeAlias = tuple[Stage, Place]


class ControlFlow:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.places: list[Place] = [*((each, ROOT) for each in case.by_id), *case.nodes]
        self.callers: dict[str, list[Place]] = defaultdict(list)
        for place in case.nodes:
            for callee in self.callees(place):
                self.callers[callee].append(place)
        self.listeners = {place: list(self._listeners(place)) for place in self.places}
        self.successors: dict[Point, list[Point]] = {
            (stage, place): list(self._successors(stage, place))
            for place in self.places
            for stage in Stage
        }

    def callees(self, place: Place) -> list[str]:
        """A computed callee may be any process."""
        node = self.case.nodes.get(place)
        if not isinstance(node, el.CallActivity):
            return []
        if node.callee.constant:
            return [each.id for each in self.case.callees(node)]
        return [each for each in self.case.by_id if each != place[0]]

    def scope(self, place: Place) -> Place:
        return place[0], self.case.nodes[place].scope or ROOT

    def is_join(self, place: Place) -> bool:
        merges = isinstance(self.case.nodes.get(place), el.ParallelGateway | el.InclusiveGateway)
        return merges and len(self.case.by_id[place[0]].incoming[place[1]]) > 1

    def waits(self, place: Place) -> bool:
        """Whether a token rests here until a worker, an event or the clock moves it."""
        match self.case.nodes.get(place):
            case el.Task(mode="pass") | el.CatchEvent(trigger=el.Link()):
                return False
            case el.Task() | el.CatchEvent() | el.ReceiveTask() | el.EventGateway():
                return True
        return False

    def awaited(self, place: Place) -> list[el.Node]:
        """The events that are armed as this place is entered."""
        process, node = self.case.by_id[place[0]], self.case.nodes.get(place)
        events: list[el.Node] = [*process.event_starts.get(place[1] or None, ())]
        events += process.boundaries.get(place[1], ())
        if isinstance(node, el.EventGateway):
            events += (process.by_id[flow.target] for flow in process.outgoing[node.id])
        elif isinstance(node, el.CatchEvent | el.ReceiveTask):
            events.append(node)
        return events

    @cached_property
    def side_paths(self) -> dict[Place, frozenset[str]]:
        """For each non-interrupting event, the nodes that it leads to and no main path does."""
        paths: dict[Place, frozenset[str]] = {}
        for process in self.case.processes:
            main = _main_paths(process)
            for node in process.nodes:
                if isinstance(node, el.BoundaryEvent) and not node.interrupting:
                    own = process.reachable_from([node.id]) - main - {node.attached_to}
                    paths[process.id, node.id] = frozenset(own)
                elif isinstance(node, el.StartEvent) and node.scope and not node.interrupting:
                    paths[process.id, node.id] = frozenset([node.scope])
        return paths

    @cached_property
    def main_nodes(self) -> dict[str, frozenset[str]]:
        """Each process's nodes at which two tokens are a mistake. Side paths are there to be taken
        again, joins to gather tokens, and ends and handlers to take any number."""
        aside = {(at[0], node) for at, path in self.side_paths.items() for node in path}
        return {
            process.id: frozenset(
                node.id
                for node in process.nodes
                if node.id not in process.entered_once
                and (process.id, node.id) not in aside
                and process.incoming[node.id]
                and not self.is_join((process.id, node.id))
                and not (isinstance(node, el.EndEvent) and not _sends(node))
            )
            for process in self.case.processes
        }

    @cached_property
    def entered_once_at_most(self) -> dict[str, frozenset[str]]:
        """Those of the main nodes that lie on no loop."""
        return {
            process.id: self.main_nodes[process.id] - nodes_on_loops(process)
            for process in self.case.processes
        }

    @cached_property
    def compensations(self) -> list[Place]:
        """The events that throw compensation."""
        nodes = self.case.nodes.items()
        return [at for at, it in nodes if isinstance(getattr(it, "result", None), el.Compensate)]

    def _listeners(self, place: Place) -> Iterator[Point]:
        """Where a token appears when an event that is armed here fires."""
        for event in self.awaited(place):
            if isinstance(event, el.StartEvent):
                yield Stage.ENTER, self.scope((place[0], event.id))
            elif event.id != place[1]:
                yield Stage.LEAVE, (place[0], event.id)

    def _successors(self, stage: Stage, place: Place) -> Iterator[Point]:
        node = self.case.nodes.get(place)
        match stage:
            case Stage.ENTER:
                yield Stage.BEGIN, place
                if may_be_skipped(node):
                    yield Stage.LEAVE, place
            case Stage.BEGIN:
                inner = [(Stage.ENTER, each) for each in self._opened(place)]
                yield from inner
                if inner or self.waits(place) or self.listeners[place]:
                    yield Stage.WAIT, place
                if not self.waits(place) and (not inner or place in self.compensations):
                    yield Stage.LEAVE, place
            case Stage.WAIT:
                yield from self.listeners[place]
                if self.waits(place):
                    yield Stage.LEAVE, place
                if isinstance(node, el.Task | el.CallActivity):
                    yield Stage.BEGIN, place  # a retry
            case Stage.LEAVE if node is None:
                yield from ((Stage.LEAVE, call) for call in self.callers[place[0]])
            case Stage.LEAVE:
                yield from self._onward(place, self.case.nodes[place])

    def _opened(self, place: Place) -> list[Place]:
        process, node = self.case.by_id[place[0]], self.case.nodes.get(place)
        if node is None or isinstance(node, el.SubProcess):
            scope = place[1] or None
            first = (*process.first_nodes[scope], *process.start_events[scope])
            return [(process.id, each.id) for each in first]
        if place in self.compensations:
            return self._handlers(place[0])
        return [(callee, ROOT) for callee in self.callees(place)]

    def _onward(self, place: Place, node: el.Node) -> Iterator[Point]:
        process = self.case.by_id[place[0]]
        boundaries = {each.id for each in process.boundaries[node.id]}
        onward = [each for each in process.successors[node.id] if each not in boundaries]
        yield from ((Stage.ENTER, (process.id, each)) for each in onward)
        if getattr(node, "loop", None):
            yield Stage.BEGIN, place
        if getattr(node, "for_compensation", False):
            yield from ((Stage.BEGIN, at) for at in self.compensations if at[0] == process.id)
        elif not onward:
            yield Stage.LEAVE, self.scope(place)

    def _handlers(self, process: str) -> list[Place]:
        nodes = self.case.by_id[process].nodes
        return [(process, each.id) for each in nodes if getattr(each, "for_compensation", False)]


def may_be_skipped(node: el.Node | None) -> bool:
    """Whether it is a loop that may have no iteration at all."""
    loop = getattr(node, "loop", None)
    return isinstance(loop, el.MultiInstance) or (loop is not None and loop.test_before)


def _main_paths(process: Process) -> set[str]:
    def onward(node: str) -> set[str]:
        aside = {each.id for each in process.boundaries[node] if not each.interrupting}
        return set(process.successors[node]) - aside

    return set(reachable(process.origins, onward))


def _sends(end: el.EndEvent) -> bool:
    return isinstance(end.result, el.Message | el.Signal)


def nodes_on_loops(process: Process) -> set[str]:
    """Kosaraju's algorithm: in the reverse order of finishing, walk the flows backwards."""
    finished: list[str] = []
    stack, seen = [("", iter(process.by_id))], set()
    while stack:
        if (node := next(stack[-1][1], None)) is None:
            finished.append(stack.pop()[0])
        elif node not in seen:
            seen.add(node)
            stack.append((node, iter(process.successors[node])))
    looping: set[str] = set()
    sources = process.predecessors
    for node in reversed(finished[:-1]):
        if node in seen:
            seen.remove(node)
            component = [node]
            for each in component:
                component += (fresh := seen.intersection(sources[each]))
                seen -= fresh
            if len(component) > 1 or node in sources[node]:
                looping.update(component)
    return looping
