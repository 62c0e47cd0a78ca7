"""Everyone around the engine, for one run: workers, the operator, the clock and crashes.

A run has three phases. It may be led to some node. Then moves are drawn by weights that
are the run's own, since uniform choice stays shallow. Then faults stop, and everyone does what they
can until the instance ends or nothing is left to try.
"""

from collections.abc import Sequence
from random import Random

from unstuck.invariants.search.drain import MAX_DRAIN_MOVES, Drain
from unstuck.invariants.search.moves import KINDS, Moves
from unstuck.invariants.search.payloads import Payloads
from unstuck.invariants.search.rng import weighted
from unstuck.invariants.search.routes import Hop
from unstuck.invariants.search.run import Run
from unstuck.invariants.search.sender import Sender
from unstuck.invariants.search.steering import Guide, wishes_of
from unstuck.models import commands
from unstuck.models.values import FrozenMap

# The usual weights. Each run multiplies each of them by one of `_MOODS`.
_PROGRESS = {
    "complete": 8,
    "fail": 10,
    "fail_for_good": 1.5,
    "throw": 2.5,
    "expire": 2,
    "retry": 8,
    "resolve": 3,
    "give_up": 1.5,
    "message": 3,
    "signal": 2,
    "reach_deadline": 5,
}
_ASIDES = {
    "stop_short": 1.5,
    "pause": 1.5,
    "leap": 0.8,
    "cancel": 0.25,
    "compensate": 0.4,
    "query": 0.8,
    "restart": 2,
    "corrupt": 0.08,
    "refused": 2,
}
_MOODS = (0, 0.25, 1, 1, 4)

# The contract is about incidents. So a run hurries to one, and then lets other things befall it.
_WHILE_SMOOTH = {
    "fail": 2.5,
    "fail_for_good": 2,
    "throw": 2,
    "cancel": 0.3,
    "leap": 0.3,
    "pause": 0.5,
}
_WHILE_OPEN = {
    "reach_deadline": 2,
    "message": 2,
    "signal": 2,
    "cancel": 2,
    "query": 2,
    "retry": 0.7,
}


class Driver:
    def __init__(self, run: Run, moves: Moves, payloads: Payloads, rng: Random) -> None:
        self.run, self._view, self._case = run, run.view, run.case
        self._moves, self._payloads, self._rng = moves, payloads, rng
        usual = _PROGRESS | _ASIDES
        self._weights = {kind: usual[kind] * rng.choice(_MOODS) for kind in KINDS}
        for kind in ("complete", "fail", "reach_deadline"):
            self._weights[kind] = self._weights[kind] or usual[kind] / 2
        if any(getattr(node, "compensated_by", None) for node in run.case.nodes.values()):
            self._weights["compensate"] *= 3
        self._generosity = rng.choice((0, 0.3, 0.8))
        self._sender = Sender(run, moves, payloads, rng)
        self._asides_left = rng.choice((0, 0, 1, 2, 3))

    def start(self, route: Sequence[Hop] = ()) -> None:
        """Start an instance, and lead it along the route for as long as it will follow."""
        top, rng = self._case.by_id[self._case.process], self._rng
        variables = self._payloads.at_start(rng, wishes_of(route))
        events = [event.id for event in top.start_events[None]]
        event = None
        if len(events) > 1 and "start.event" in self._moves.capabilities:
            event = route[0].place[1] if route else rng.choice([None, *events])
        self._sender.send(commands.Start(top.id, FrozenMap(variables), event))
        Guide(self._sender).lead(list(route))

    def move(self, roll: int) -> bool:
        """Make the move that the roll picks. False once nothing more of interest can happen."""
        kinds = [
            kind
            for kind, weight in self._weights.items()
            if weight and next(self._moves.of(kind, self._view), None)
        ]
        if _PROGRESS.keys().isdisjoint(kinds):
            self._asides_left -= 1
        if not kinds or self._asides_left < 0:
            return False
        bias = _WHILE_OPEN if self._view.waiting else _WHILE_SMOOTH
        kind = weighted(kinds, [self._weights[kind] * bias.get(kind, 1) for kind in kinds], roll)
        options = self._sender.options(kind)
        if kind == "refused" and self._rng.random() < 0.6:
            # A latecomer does most harm where a later attempt is under way.
            busy = {(work.process, work.node) for work in self._view.work}
            late = (each for each in options if not isinstance(each.command, commands.Expire))
            options = [each for each in late if each.place in busy] or options
        option = self._rng.choice(options)
        if kind == "resolve":
            option = self._sender.with_output(option, forgetful=True)
        if kind == "compensate":
            self._weights["corrupt"] *= 8  # two rare moves would hardly ever meet
        if kind == "expire":
            self._weights["refused"] += 8  # a worker that has lost its lock is often only slow
        self._sender.play(option, self._generosity)
        return True

    def settle(self) -> None:
        """Faults stop. Cancelling would prove nothing, so nobody does."""
        drain = Drain(self._sender)
        for _ in range(MAX_DRAIN_MOVES):
            if not self._sender.alive or not drain.move():
                return
