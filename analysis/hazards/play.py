"""Plays of a model on an engine, from which hazards take their stories."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.exhaustive.turns import Turns
from unstuck.invariants.search.case import Case, Place
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.observation import IncidentView, Observation, WorkView
from unstuck.models.sizes import measure
from unstuck.spec.incident import WAITING

MOST_TURNS = 1500
MOST_FURTHER_STEPS = 24  # that a rule takes from a play, to show its hazard
_TOKENS_PER_TURN = 10  # a crowded state costs more
_BYTES_PER_TURN = 250_000  # and so do large variables
_NODES_PER_TURN = 100  # and a long way to it
_HEAVIEST_KEYED = 5  # A key spells out what each token sees, and few such turns are taken anyway.
# Nothing fails in these plays, though a worker may end in an error that the model catches.
_KINDS = ("complete", "message", "signal", "throw", "reach_deadline")


class Play(NamedTuple):
    """A run so far. It never changes: going on from it gives another."""

    engine: Explorable
    transcript: tuple[tuple[Command, Observation], ...] = ()

    @property
    def seen(self) -> Observation:
        return self.transcript[-1][1]

    @property
    def weight(self) -> int:
        """How many turns more than one it costs to go on from here."""
        crowd = max(len(self.seen.tokens or ()), len(self.seen.work))
        return crowd // _TOKENS_PER_TURN + measure(self.seen.variables)[0] // _BYTES_PER_TURN

    def nodes(self, top: str) -> set[str]:
        """The top-level nodes that were just entered, or that have work or a token."""
        places = (*self.engine.entered, *((each.process, each.node) for each in self.seen.work))
        held = (each.node for each in self.seen.tokens or ())
        return {*held, *(node for process, node in places if process == top)}

    def then(self, command: Command) -> "Play":
        engine = self.engine.fork()
        return Play(engine, (*self.transcript, (command, engine.send(command))))

    def waited(self) -> "Play | None":
        """On to the next deadline, if there is one."""
        due = self.engine.next_deadline()
        if due is None or due - self.seen.now > commands.MAX_SECONDS:
            return None
        return self.then(commands.Advance(due - self.seen.now))

    def entered(self, place: Place) -> bool:
        return place in self.engine.entered

    def work_at(self, place: Place) -> WorkView | None:
        return next((each for each in self.seen.work if (each.process, each.node) == place), None)

    def incident_at(self, node: str) -> IncidentView | None:
        waiting = (each for each in self.seen.incidents if each.state in WAITING)
        return next((each for each in waiting if each.node == node), None)


def plays(engine: Explorable, case: Case) -> Iterator[Play]:
    """One play for each state, within a budget. Those that reach a new node go on first."""
    turns, order, budget = Turns(case), count(), MOST_TURNS
    reached: set[Place] = set()
    known = set()
    queue = [(False, 0, next(order), Play(engine))]
    while queue:
        *_, play = heappop(queue)
        if play.transcript:
            following = turns.after(play.seen, play.engine.next_deadline(), _KINDS)
        else:
            following = turns.first()
        for turn in following:
            if budget <= 0:
                return
            onward = play.then(turn.command)
            weight = onward.weight
            budget -= 1 + weight + len(onward.engine.entered) // _NODES_PER_TURN
            stale = reached.issuperset(onward.engine.entered)
            key = onward.engine.key() if weight <= _HEAVIEST_KEYED else object()
            if key not in known or not stale:
                known.add(key)
                reached.update(onward.engine.entered)
                heappush(queue, (stale, len(onward.transcript), next(order), onward))
                yield onward
