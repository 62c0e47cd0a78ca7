"""Ways through a model from a start to a given node, for steering a run there."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import Literal, NamedTuple

from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.payloads import Wish
from unstuck.models import elements as el
from unstuck.models.process import Process


class Hop(NamedTuple):
    """A token gets to `place` by itself, by a trigger from outside, or by compensation."""

    place: Place
    by: Literal["itself", "trigger", "compensation"] = "itself"
    wishes: tuple[Wish, ...] = ()


class Routes:
    def __init__(self, case: Case) -> None:
        self._case = case
        top = case.by_id[case.process]
        self._firsts = [
            (top.id, node.id) for node in top.start_events[None] or top.first_nodes[None]
        ]
        self._hops: dict[Place, list[Hop]] = defaultdict(list)
        for process in case.processes:
            for node in process.nodes:
                self._hops[process.id, node.id] += self._onward(process, node)

    def reachable(self) -> list[Place]:
        """The nodes to which there is a route, in the model's order."""
        found = self._explore(Random(0), None)
        return [place for place in self._case.nodes if place in found]

    def to(self, target: Place, rng: Random) -> list[Hop]:
        """One of the shorter routes to a reachable node. Which one is left to chance."""
        found, route = self._explore(rng, target), []
        at: Place | None = target
        while at is not None:
            at, hop = found[at]
            route.append(hop)
        return route[::-1]

    def _explore(self, rng: Random, target: Place | None) -> dict[Place, tuple[Place | None, Hop]]:
        found: dict[Place, tuple[Place | None, Hop]] = {}
        order = count()
        queue: list[tuple[float, int, Place | None, Hop]] = [
            (0, next(order), None, Hop(first)) for first in self._firsts
        ]
        while queue and target not in found:
            length, _, source, hop = heappop(queue)
            if hop.place not in found:
                found[hop.place] = source, hop
                for each in self._hops[hop.place]:
                    heappush(queue, (length + rng.random() ** 3, next(order), hop.place, each))
        return found

    def _onward(self, process: Process, node: el.Node) -> Iterator[Hop]:
        id = process.id
        for flow in process.outgoing[node.id]:
            if isinstance(node, el.EventGateway):
                yield _triggered(id, process.by_id[flow.target])
            else:
                yield Hop((id, flow.target), wishes=_wishes(process, node, flow))
        listening: list[el.StartEvent | el.BoundaryEvent] = [*process.boundaries[node.id]]
        if isinstance(node, el.SubProcess) and not node.triggered_by_event:
            yield from (Hop((id, first.id)) for first in process.first_nodes[node.id])
        if isinstance(node, el.StartEvent) or node in process.first_nodes[node.scope]:
            listening += process.event_starts[node.scope]
        for event in listening:
            if not isinstance(event.trigger, el.Escalation):
                yield _triggered(id, event)
        if isinstance(node, el.Activity) and node.compensated_by:
            yield Hop((id, node.compensated_by), "compensation")
        for callee in self._case.callees(node):
            yield from (Hop((callee.id, first.id)) for first in callee.first_nodes[None])
        match getattr(node, "result", None):
            case el.Link(name):
                yield Hop((id, process.link_targets[node.scope, name].id))
            case el.Error() | el.Escalation() as thrown:
                yield from map(Hop, self._catchers(thrown))

    def _catchers(self, thrown: el.Error | el.Escalation) -> Iterator[Place]:
        for place, node in self._case.nodes.items():
            trigger = getattr(node, "trigger", None)
            if isinstance(trigger, type(thrown)) and trigger.code in (None, thrown.code):
                yield place


def _triggered(process: str, event: el.Node) -> Hop:
    trigger = getattr(event, "trigger", None)
    if isinstance(trigger, el.Condition):
        return Hop((process, event.id), wishes=((trigger.test, True),))
    return Hop((process, event.id), "trigger")


def _wishes(process: Process, node: el.Node, flow: el.Flow) -> tuple[Wish, ...]:
    """This flow's condition should hold, and those that would take the token from it should not."""
    flows = process.outgoing[node.id]
    rivals = flows[: flows.index(flow)] if isinstance(node, el.ExclusiveGateway) else []
    wishes = [(flow.condition, True)]
    wishes += [(each.condition, False) for each in (flows if flow.default else rivals)]
    return tuple((condition, outcome) for condition, outcome in wishes if condition)
