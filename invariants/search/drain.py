"""Draining a run: faults stop, and everyone does what they can to get the instance to its end."""

from collections import Counter
from collections.abc import Hashable, Sequence
from random import Random

from unstuck.invariants.search.moves import Option
from unstuck.invariants.search.payloads import Wish
from unstuck.invariants.search.run import Run
from unstuck.models import commands
from unstuck.models import elements as el
from unstuck.models.commands import Command
from unstuck.models.scenario.selectors import ordinals_of

MAX_DRAIN_MOVES = 5000
_REPEATS = 10  # of one move at one place, before it is taken to lead nowhere


def drain(run: Run, rng: Random, generous: bool = True) -> None:
    """Then the instance has ended, or something in the model must hold it. Nobody cancels.

    Unless it is `generous`, a move sets variables only once it has had to be repeated.
    """
    moves = Drain(run, rng, generous)
    for _ in range(MAX_DRAIN_MOVES):
        if not run.alive or not moves.move():
            break
    run.close()


class Drain:
    def __init__(self, run: Run, rng: Random, generous: bool = True) -> None:
        self._run, self._view, self._rng, self._generous = run, run.view, rng, generous
        self._tried: Counter[Hashable] = Counter()

    def move(self, wishes: Sequence[Wish] = ()) -> bool:
        """Work first. Then the events that a token waits for, then incidents, and then time."""
        options = self._run.moves.of("complete", self._view)
        option = next(filter(self.may_repeat, options), None)
        if option is None and self._view.subscriptions is not None:
            option = next(filter(self.may_repeat, self._awaited_events()), None)
        if option is None:
            return self._operate() or self._wait(wishes)
        self.play(option, wishes)
        return True

    def play(self, option: Option, wishes: Sequence[Wish]) -> None:
        generosity = self._generous or self._tried[self._key(option)] > 1
        command = self._run.payloads.filled(option, self._rng, generosity, wishes)
        self._run.send(command if self._run.moves.allows(command) else option.command)

    def may_repeat(self, option: Option) -> bool:
        """Whether this may be tried once more. Asking counts as trying."""
        self._tried[key := self._key(option)] += 1
        return self._tried[key] <= _REPEATS

    def _awaited_events(self) -> list[Option]:
        """Boundaries are left alone."""
        options, nodes = self._run.options("message", "signal"), self._run.case.nodes
        self._rng.shuffle(options)
        waits = el.CatchEvent | el.ReceiveTask
        return [each for each in options if each.place and isinstance(nodes.get(each.place), waits)]

    def _operate(self) -> bool:
        """Retry, then correct the data and retry, then resolve. Not every node can be resolved."""
        run, payloads, rng = self._run, self._run.payloads, self._rng
        for incident in self._view.waiting:
            retry, resolve = commands.Retry(incident.id), commands.Resolve(incident.id)
            where = (run.case.process, incident.node), ordinals_of(incident)
            key = "act", incident.id
            while self._tried[key] < 7 and self._tried["act", where] < 4 * _REPEATS:
                turn = self._tried[key]
                self._tried.update((key, ("act", where)))
                act: Command = retry if turn == 0 else payloads.corrected(retry, rng)
                if turn in (2, 4):
                    plain = resolve if turn == 2 else payloads.corrected(resolve, rng)
                    act = payloads.with_output(Option("resolve", plain, *where), rng).command
                    act = act if run.moves.allows(act) else plain
                if run.moves.allows(act):
                    run.send(act)
                    return True
        return False

    def _wait(self, wishes: Sequence[Wish]) -> bool:
        """Let time pass. Where the engine hides what it waits for, try everything in turn."""
        run, options = self._run, self._run.options("reach_deadline")
        if not (options or run.knows_every_deadline):
            options = [Option("wait", commands.Advance(run.moves.waits[-1]))]
        if self._view.subscriptions is None:
            options += self._awaited_events()
        for option in sorted(options, key=lambda each: self._tried[self._key(each)]):
            if run.moves.allows(option.command) and self.may_repeat(option):
                before = self._outline()
                if option.kind == "reach_deadline" and self._rng.random() < 0.5:
                    option = self._in_two_steps(option)
                if run.alive:
                    self.play(option, wishes)
                if option.kind != "reach_deadline" and self._outline() == before:
                    self._tried[self._key(option)] += _REPEATS // 2
                return True
        return False

    def _in_two_steps(self, option: Option) -> Option:
        """Stop just short first: only then does a deadline that has moved show."""
        for short in self._run.options("stop_short"):
            self._run.send(short.command)
        return next(iter(self._run.options(option.kind)), option)

    def _key(self, option: Option) -> Hashable:
        """A further item of a collection is progress. A further pass of a loop may not be."""
        if option.place is None:
            return option.kind, frozenset(self._outline())
        looping = any(
            isinstance(getattr(node, "loop", None), el.StandardLoop)
            for node in (self._run.case.around(option.place) if option.ordinals else ())
        )
        return option.kind, option.place, () if looping else option.ordinals

    def _outline(self) -> set[Hashable]:
        tokens = self._view.latest.tokens or ()
        return {*(each.node for each in tokens), *(each.node for each in self._view.work)}
