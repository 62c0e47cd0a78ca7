"""One state of the search, alive: an engine, its judge, and what was last seen."""

from collections.abc import Hashable
from typing import NamedTuple

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.judge import Judge, Violation
from unstuck.invariants.search.run import no_answer
from unstuck.models.commands import Command
from unstuck.models.observation import Observation, WorkView


class JudgedState(NamedTuple):
    """It never changes. `earlier_work` is what was on offer one command ago."""

    engine: Explorable
    judge: Judge
    seen: Observation
    earlier_work: tuple[WorkView, ...] = ()

    def after(self, command: Command) -> "JudgedState":
        """The next state, or a `BrokenError`."""
        engine, judge = self.engine.fork(), self.judge.fork()
        try:
            seen = engine.send(command)
        except Exception as error:
            raise BrokenError(no_answer(error), None) from error
        if violations := judge.observe(command, seen):
            raise BrokenError(violations[0], seen)
        return JudgedState(engine, judge, seen, self.seen.work)

    def again(self, command: Command) -> "JudgedState":
        """`after`, for a command that has been judged before."""
        engine, judge = self.engine.fork(), self.judge.fork()
        judge.follow(command, seen := engine.send(command))
        return JudgedState(engine, judge, seen, self.seen.work)

    def key(self) -> Hashable:
        """The judge's part is a hash, which need only tell apart judges of one engine state."""
        return self.engine.key(), hash(self.judge.key())


class BrokenError(Exception):
    def __init__(self, violation: Violation, seen: Observation | None) -> None:
        self.violation, self.seen = violation, seen


NOTHING_SEEN = Observation(None, 0, "terminated", (), ())
