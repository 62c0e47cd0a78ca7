"""Drain moves: what everyone does to get an instance on, once faults have stopped."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from unstuck.invariants.search.moves import Option
from unstuck.invariants.search.payloads import Wish
from unstuck.invariants.search.sender import Sender
from unstuck.models import commands
from unstuck.models import elements as el
from unstuck.models.commands import Command
from unstuck.models.scenario.selectors import ordinals_of

MAX_DRAIN_MOVES = 5000
_REPEATS = 10  # of one move at one place, before it is taken to lead nowhere


class Drain:
    def __init__(self, sender: Sender) -> None:
        self._sender, self._view, self._case = sender, sender.run.view, sender.run.case
        self._moves, self._payloads, self._rng = sender.moves, sender.payloads, sender.rng
        self._tried: Counter[Hashable] = Counter()

    def move(self, wishes: Sequence[Wish] = ()) -> bool:
        for option in self._work_and_events():
            if self.may_repeat(option):
                self._sender.play(option, 1, wishes)
                return True
        return self._operate() or self._wait(wishes)

    def _work_and_events(self) -> Iterator[Option]:
        """Work first. Then the events that a token waits for, leaving boundaries alone."""
        yield from self._moves.of("complete", self._view)
        if self._view.subscriptions is not None:
            yield from self._awaited_events()

    def _awaited_events(self) -> list[Option]:
        options = self._sender.options("message") + self._sender.options("signal")
        self._rng.shuffle(options)
        waits = el.CatchEvent | el.ReceiveTask
        return [each for each in options if isinstance(self._sender.node(each), waits)]

    def _operate(self) -> bool:
        """Retry, then correct the data and retry, then resolve. Not every node can be resolved."""
        top, rng = self._case.process, self._rng
        for incident in self._view.waiting:
            retry, resolve = commands.Retry(incident.id), commands.Resolve(incident.id)
            where = (top, incident.node), ordinals_of(incident)
            key = "act", incident.id
            while self._tried[key] < 7 and self._tried["act", where] < 4 * _REPEATS:
                turn = self._tried[key]
                self._tried.update((key, ("act", where)))
                act: Command = retry if turn == 0 else self._payloads.corrected(retry, rng)
                if turn in (2, 4):
                    plain = resolve if turn == 2 else self._payloads.corrected(resolve, rng)
                    act = self._sender.with_output(Option("resolve", plain, *where)).command
                if self._moves.allows(act):
                    self._sender.send(act)
                    return True
        return False

    def _wait(self, wishes: Sequence[Wish]) -> bool:
        """Let time pass. Where the engine hides what it waits for, try everything in turn."""
        options = self._sender.options("reach_deadline")
        if not self._view.tells_deadlines:
            options = [Option("wait", commands.Advance(self._moves.waits[-1]))]
        if self._view.subscriptions is None:
            options += self._awaited_events()
        for option in sorted(options, key=lambda each: self._tried[self._key(each)]):
            if self._moves.allows(option.command) and self.may_repeat(option):
                before = self._outline()
                if option.kind == "reach_deadline" and self._rng.random() < 0.5:
                    option = self._in_two_steps(option)
                if self._sender.alive:
                    self._sender.play(option, 1, wishes)
                if not self._view.tells_deadlines and self._outline() == before:
                    self._tried[self._key(option)] += _REPEATS // 2
                return True
        return False

    def _in_two_steps(self, option: Option) -> Option:
        """Stop just short first: only then does a deadline that has moved show."""
        for short in self._sender.options("stop_short"):
            self._sender.send(short.command)
            return next(self._moves.of(option.kind, self._view), option)
        return option

    def may_repeat(self, option: Option) -> bool:
        """Whether this may be tried once more. Asking counts as trying."""
        self._tried[key := self._key(option)] += 1
        return self._tried[key] <= _REPEATS

    def _key(self, option: Option) -> Hashable:
        """A further item of a collection is progress. A further pass of a loop may not be."""
        if option.place is None:
            return option.kind, frozenset(self._outline())
        looping = any(
            isinstance(getattr(node, "loop", None), el.StandardLoop)
            for node in (self._case.around(option.place) if option.ordinals else ())
        )
        return option.kind, option.place, () if looping else option.ordinals

    def _outline(self) -> set[Hashable]:
        tokens = self._view.latest.tokens or ()
        return {*(each.node for each in tokens), *(each.node for each in self._view.work)}
