"""Steering a run to a node that chance alone would seldom get to: a route, and moves along it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, islice
from random import Random
from typing import Literal, NamedTuple

from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.drain import MAX_DRAIN_MOVES, Drain
from unstuck.invariants.search.moves import UNKNOWN_CODE, Option
from unstuck.invariants.search.payloads import Wish
from unstuck.invariants.search.run import Run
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


def lead(run: Run, route: list[Hop], rng: Random) -> None:
    """For as long as the instance will follow."""
    drain = Drain(run, rng)
    for _ in range(MAX_DRAIN_MOVES):
        passed = [at for at, hop in enumerate(route) if hop.place in run.reached]
        route = route[passed[-1] + 1 :] if passed else route
        if not route or not run.alive:
            return
        cue = next(filter(drain.may_repeat, _cues(run, route[0])), None)
        if cue is not None:
            drain.play(cue, wishes_of(route))
            route = route if cue.kind == "reach_deadline" else route[1:]
        elif not drain.move(wishes_of(route)):
            return


def _cues(run: Run, hop: Hop) -> Iterator[Option]:
    """The moves that would set off a hop which does not happen by itself."""
    if hop.by == "itself":
        return
    process, node = hop.place[0], run.case.nodes[hop.place]
    if hop.by == "compensation":
        undone = {
            place
            for place, each in run.case.nodes.items()
            if place[0] == process and getattr(each, "compensated_by", None) == node.id
        }
        if undone & run.reached and not any(_within(run, each, "complete") for each in undone):
            yield from run.options("compensate")
    match getattr(node, "trigger", None):
        case el.Timer():
            yield from run.options("reach_deadline")
        case el.Message() | el.Signal():
            yield from (it for it in run.options("message", "signal") if it.place == hop.place)
        case el.Error(code):
            host = getattr(node, "attached_to", None)
            for each in _within(run, (process, host), "throw") if host else run.options("throw"):
                if getattr(each.command, "code", None) == (code or UNKNOWN_CODE):
                    yield each


def _within(run: Run, host: tuple[str, str], kind: str) -> list[Option]:
    """The moves on work at an activity or inside it. Any callee's work may be inside."""
    case, calls = run.case, not isinstance(run.case.nodes[host], el.Task)
    return [
        each
        for each in run.options(kind)
        if each.place is not None
        and (
            case.nodes[host] in case.around(each.place)
            or (calls and each.place[0] not in (host[0], case.process))
        )
    ]


def wishes_of(route: Sequence[Hop]) -> list[Wish]:
    """What the nearest choices on the route call for. Later ones get their turn."""
    return list(islice((wish for hop in route for wish in hop.wishes), 24))
