"""A run of a model on an engine, with its transcript."""

from collections.abc import Iterable
from typing import NamedTuple

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.search.case import Place
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.observation import IncidentView, Observation, WorkView
from unstuck.spec.incident import WAITING

MOST_FURTHER_STEPS = 24  # that a rule takes from a play, to show its hazard


class Play(NamedTuple):
    """A run so far. It never changes: going on from it gives another."""

    engine: Explorable
    transcript: tuple[tuple[Command, Observation], ...] = ()

    @classmethod
    def of(cls, engine: Explorable, script: Iterable[Command]) -> "Play":
        engine = engine.fork()
        return cls(engine, tuple((command, engine.send(command)) for command in script))

    @property
    def seen(self) -> Observation:
        return self.transcript[-1][1]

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
