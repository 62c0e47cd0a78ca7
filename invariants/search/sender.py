"""How a move is made: its variables are filled in, and it is sent."""

from collections.abc import Sequence
from random import Random

from attrs import evolve

from unstuck.invariants.search.moves import Moves, Option
from unstuck.invariants.search.payloads import Payloads, Wish
from unstuck.invariants.search.run import Run
from unstuck.models import commands
from unstuck.models import elements as el
from unstuck.models.commands import Command

_ALWAYS_RESTARTS = 0.08


class Sender:
    """In some runs, a crash follows each move."""

    def __init__(self, run: Run, moves: Moves, payloads: Payloads, rng: Random) -> None:
        self.run, self.moves, self.payloads, self.rng = run, moves, payloads, rng
        self._restarts = rng.random() < _ALWAYS_RESTARTS and moves.allows(commands.Restart())

    @property
    def alive(self) -> bool:
        return not self.run.broken and self.run.view.active

    def node(self, option: Option) -> el.Node | None:
        return self.run.case.nodes.get(option.place) if option.place else None

    def options(self, kind: str) -> list[Option]:
        return list(self.moves.of(kind, self.run.view))

    def with_output(self, option: Option, forgetful: bool = False) -> Option:
        assert isinstance(option.command, commands.Resolve)
        if not self.payloads.collects(option.place) or (forgetful and self.rng.random() < 0.2):
            return option
        given = evolve(option.command, output=self.payloads.output(option, self.rng))
        return option._replace(command=given) if self.moves.allows(given) else option

    def play(self, option: Option, generosity: float, wishes: Sequence[Wish] = ()) -> None:
        command = self.payloads.filled(option, self.rng, generosity, wishes)
        self.send(command if self.moves.allows(command) else option.command)

    def send(self, command: Command) -> None:
        self.run.send(command)
        if self._restarts and not self.run.broken and not isinstance(command, commands.Restart):
            self.run.send(commands.Restart())
