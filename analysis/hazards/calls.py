"""A call whose retry does finished work again."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import TypeAlias

from unstuck.analysis.findings import finding_at, named
from unstuck.analysis.hazards.locations import NodeContext
from unstuck.analysis.hazards.suspicion import Suspicion
from unstuck.analysis.play import MOST_FURTHER_STEPS, Play
from unstuck.invariants.search.case import Case, Place
from unstuck.models import commands
from unstuck.models.elements import Node, ParallelGateway, Task
from unstuck.models.graphs import reachable
from unstuck.models.process import Process

Way: TypeAlias = tuple[Place, ...]
"""The calls and sub-processes that lead down to a scope."""


def retry_repeats_work(case: Case, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """A retried call starts its child from the beginning, and nothing undoes the last child."""
    work = [location for location in locations if location.call and _is_work(location.node)]
    order = _Order(work)
    reported: set[Place] = set()
    for later in work:
        call = later.blamed
        if call.place in reported or not later.can_fail or not (earlier := order.before(later)):
            continue
        reported.add(call.place)
        done = "its finished iterations" if earlier is later else named(earlier.node)
        message = (
            f"if {named(later.node)} fails in {named(later.process)}, "
            f"a retry of the call {named(call.node)} runs {done} again"
        )
        advice = (
            "Make that work safe to repeat, or use a sub-process, which resumes where it failed."
        )
        finding = finding_at("retry_repeats_work", call.process, call.node, message, advice)
        yield Suspicion(finding, later, partial(_repeating, earlier.place, later))


class _Order:
    """Which work can have completed when another fails, under the same top-level call."""

    def __init__(self, work: list[NodeContext]) -> None:
        self._work = work
        # For each node of each scope, the index of the first work that it is or holds.
        self._first: dict[Way, dict[str, int]] = defaultdict(dict)
        for at, location in enumerate(work):
            for way, step in _steps(location):
                self._first[way].setdefault(step.node.id, at)

    def before(self, later: NodeContext) -> NodeContext | None:
        """The first such work."""
        found: list[int] = []
        for way, (process, node, call) in _steps(later):
            if call:
                first = self._first[way]
                found += (first[id] for id in self._preceding(process, node.id) if id in first)
                found += [first[node.id]] if getattr(node, "loop", None) else []
        return self._work[min(found)] if found else None

    def _preceding(self, process: Process, node: str) -> set[str]:
        """The other nodes that a token leaves on its way to this one, or on a branch beside it."""
        upstream = set(reachable([node], process.predecessors.__getitem__))
        left = {flow.source for id in upstream for flow in process.incoming[id]}
        forks = (
            id
            for id in upstream
            if isinstance(process.by_id[id], ParallelGateway) and len(process.outgoing[id]) > 1
        )
        if beside := process.reachable_from(forks):
            left |= beside - process.reachable_from([node])
        return left - {node}


def _is_work(node: Node) -> bool:
    return isinstance(node, Task) and node.mode != "pass" and not node.for_compensation


def _steps(location: NodeContext) -> Iterator[tuple[Way, NodeContext]]:
    """Each call and sub-process that leads down to a node, and the node, with the way to it."""
    path: list[NodeContext] = []
    at: NodeContext | None = location
    while at:
        around = map(at.process.by_id.__getitem__, at.process.enclosing(at.node.id))
        path += [at, *(at._replace(node=scope) for scope in around)]
        at = at.call
    way: Way = ()
    for step in reversed(path):
        yield way, step
        way += (step.place,)


def _repeating(earlier: Place, later: NodeContext, play: Play) -> Play | None:
    for _ in range(MOST_FURTHER_STEPS):
        done = {getattr(command, "work", None) for command, _ in play.transcript}
        offered = (each for _, seen in play.transcript for each in seen.work)
        if any(each.id in done and (each.process, each.node) == earlier for each in offered):
            break
        others = (each for each in play.seen.work if (each.process, each.node) != later.place)
        if (first := play.work_at(earlier) or next(others, None)) is None:
            return None
        play = play.then(commands.Complete(first.id))
    if (work := play.work_at(later.place)) is None:
        return None
    failed = play.then(commands.Fail(work.id, retryable=False))
    incident = failed.incident_at(later.blamed.node.id)
    if incident is None:
        return None
    onward = failed.then(commands.Retry(incident.id))
    for _ in range(MOST_FURTHER_STEPS):
        fresh = [each for each in onward.seen.work if each not in failed.seen.work]
        if not fresh or onward.work_at(earlier):
            break
        onward = onward.then(commands.Complete(fresh[0].id))
    return onward if onward.work_at(earlier) else None
