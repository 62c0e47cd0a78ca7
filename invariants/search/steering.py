"""Leading a run along a route, to a node that chance alone would seldom get to."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from unstuck.invariants.search.drain import MAX_DRAIN_MOVES, Drain
from unstuck.invariants.search.moves import UNKNOWN_CODE, Option
from unstuck.invariants.search.payloads import Wish
from unstuck.invariants.search.routes import Hop
from unstuck.invariants.search.run import Run
from unstuck.models import elements as el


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
