"""Leading a run along a route, to a node that chance alone would seldom get to."""

from collections.abc import Iterator, Sequence
from itertools import islice

from unstuck.invariants.search.drain import MAX_DRAIN_MOVES, Drain
from unstuck.invariants.search.moves import UNKNOWN_CODE, Option
from unstuck.invariants.search.payloads import Wish
from unstuck.invariants.search.routes import Hop
from unstuck.invariants.search.sender import Sender
from unstuck.models import elements as el


class Guide:
    def __init__(self, sender: Sender) -> None:
        self._sender, self._case, self._drain = sender, sender.run.case, Drain(sender)

    def lead(self, route: list[Hop]) -> None:
        for _ in range(MAX_DRAIN_MOVES):
            passed = [at for at, hop in enumerate(route) if hop.place in self._sender.run.reached]
            route = route[passed[-1] + 1 :] if passed else route
            if not route or not self._sender.alive:
                return
            cue = next(filter(self._drain.may_repeat, self._cues(route[0])), None)
            if cue is not None:
                self._sender.play(cue, 1, wishes_of(route))
                if cue.kind != "reach_deadline":
                    del route[0]
            elif not self._drain.move(wishes_of(route)):
                return

    def _cues(self, hop: Hop) -> Iterator[Option]:
        """The moves that would set off a hop which does not happen by itself."""
        if hop.by == "itself":
            return
        process, node = hop.place[0], self._case.nodes[hop.place]
        if hop.by == "compensation":
            undone = {
                place
                for place, each in self._case.nodes.items()
                if place[0] == process and getattr(each, "compensated_by", None) == node.id
            }
            if not any(map(self._within, undone)) and undone & self._sender.run.reached:
                yield from self._sender.options("compensate")
            return
        match getattr(node, "trigger", None):
            case el.Timer():
                yield from self._sender.options("reach_deadline")
            case el.Message() | el.Signal():
                options = self._sender.options("message") + self._sender.options("signal")
                yield from (each for each in options if each.place == hop.place)
            case el.Error(code):
                host = getattr(node, "attached_to", None)
                for each in (
                    self._within((process, host), "throw")
                    if host
                    else self._sender.options("throw")
                ):
                    if getattr(each.command, "code", None) == (code or UNKNOWN_CODE):
                        yield each

    def _within(self, host: tuple[str, str], kind: str = "complete") -> list[Option]:
        """The moves on work at an activity or inside it. Any callee's work may be inside."""
        calls = not isinstance(self._case.nodes[host], el.Task)
        return [
            each
            for each in self._sender.options(kind)
            if each.place is not None
            and (
                self._case.nodes[host] in self._case.around(each.place)
                or (calls and each.place[0] not in (host[0], self._case.process))
            )
        ]


def wishes_of(route: Sequence[Hop]) -> list[Wish]:
    """What the nearest choices on the route call for. Later ones get their turn."""
    return list(islice((wish for hop in route for wish in hop.wishes), 24))
