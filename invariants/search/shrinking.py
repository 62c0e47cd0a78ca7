"""Shrinking a failure, commands and model both, by replaying simpler versions of it.

Hypothesis would shrink the rolls, and after one deleted roll every later one means another move.
Symbolic commands keep their meaning, so a few dozen replays do what would take it thousands.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from unstuck.invariants.adapter import Adapter, AdapterError
from unstuck.invariants.judge import Judge, Violation
from unstuck.invariants.judge.step import RULED
from unstuck.invariants.scripted import is_chosen
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.generator import fits
from unstuck.invariants.search.report import Counterexample
from unstuck.invariants.search.run import BROKE_PROTOCOL, NO_ANSWER, Run, Transcript, load
from unstuck.invariants.transcript import actions, as_scenario
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.observation import Greeting, Loaded
from unstuck.models.scenario import Move, Names, UnresolvedError
from unstuck.models.values import NO_VARIABLES, FrozenList, FrozenMap

MAX_COMMANDS = 4000


def as_counterexample(case: Case, transcript: Transcript, violation: Violation) -> Counterexample:
    id = violation.clause.lower().replace(" ", "-")
    scenario = as_scenario(id, violation, [(case.load, Loaded()), *transcript])
    return Counterexample(violation, scenario, transcript)


class Shrinker:
    """It leaves the engine with whichever model it tried last."""

    def __init__(
        self,
        adapter: Adapter,
        greeting: Greeting,
        ends_run: Callable[[str], bool],
        out_of_time: Callable[[], bool],
    ) -> None:
        self._adapter, self._greeting = adapter, greeting
        self._ends_run, self._out_of_time = ends_run, out_of_time

    def shrink(self, case: Case, transcript: Transcript, violation: Violation) -> Counterexample:
        self._case, self._transcript, self._violation = case, transcript, violation
        self._moves = _symbolic(transcript)
        self._loaded: tuple[Case, Judge] | None = None
        self._commands_left = MAX_COMMANDS + 8 * len(transcript)
        if self._spent or violation.invariant == BROKE_PROTOCOL:
            return as_counterexample(case, transcript, violation)
        if not self._fails(case, self._moves):
            return evolve(as_counterexample(case, transcript, violation), repeats=False)
        self._drop_commands()
        while (self._simplify_model() | self._simplify_commands()) and self._drop_commands():
            pass
        return as_counterexample(self._case, self._transcript, self._violation)

    def _drop_commands(self) -> bool:
        """The start stays. Long stretches go first; short ones are tried at every offset."""
        before, size = len(self._moves), len(self._moves) // 2
        for kind in dict.fromkeys(type(move.command) for move in self._moves[1:-1]):
            others = [move for move in self._moves[:-1] if not isinstance(move.command, kind)]
            if len(others) < len(self._moves) - 2:
                self._fails(self._case, [*others, self._moves[-1]])
        while size:
            at = 1
            while at + size <= len(self._moves) and not self._spent:
                if not self._fails(self._case, self._moves[:at] + self._moves[at + size :]):
                    at += size if size > 3 else 1
            size = size // 2 if size > 5 else size - 1
        return len(self._moves) < before

    def _simplify_model(self) -> bool:
        """After a success it goes on from where it was, and so tries little twice."""
        before, skipped = self._case, 0
        while self._case.plan is not None:
            for plan in list(self._case.plan.simpler())[skipped:]:
                if self._spent:
                    return False
                valid = fits(plan, self._greeting.capabilities)
                if valid and self._fails(Case.from_plan(plan), self._moves):
                    break
                skipped += 1
            else:
                break
        if self._case is not before:
            self._simplify_model()
        return self._case is not before

    def _simplify_commands(self) -> bool:
        before, at = self._moves, 0
        while at < len(self._moves):
            moves = self._moves
            if not any(
                self._fails(self._case, [*moves[:at], each, *moves[at + taken :]])
                for each, taken in plainer(moves[at:])
            ):
                at += 1
        return self._moves != before

    @property
    def _spent(self) -> bool:
        return self._commands_left <= 0 or self._out_of_time()

    def _fails(self, case: Case, moves: Sequence[Move]) -> bool:
        """Whether these moves show the same fault. If so, they are the best so far."""
        run = None if self._spent else self._new_run(case)
        if run is None:
            return False
        names, clause = Names(), self._violation.clause
        for move in moves:
            if (command := _resolved(move, names)) is None:
                continue
            self._commands_left -= 1
            if answer := run.send(command):
                names.see(answer)
            if run.broken or clause in run.violations:
                break
        else:
            run.close()
        if NO_ANSWER in run.violations:
            self._loaded = None
            if run.violations[NO_ANSWER][0].invariant == BROKE_PROTOCOL:
                self._commands_left -= MAX_COMMANDS // 3  # it may have cost a time-out
                return False
        blamed = self._same_fault(run)
        if blamed is None:
            return False
        self._case, self._transcript = case, run.transcript
        self._violation, self._moves = run.violations[blamed][0], _symbolic(run.transcript)
        return True

    def _same_fault(self, run: Run) -> str | None:
        """The clause under which this run shows the fault, if it does."""
        if self._violation.clause in run.violations:
            return self._violation.clause
        found = (each for each, _ in run.violations.values())
        return next((each.clause for each in found if _takes_blame(each, self._violation)), None)

    def _new_run(self, case: Case) -> Run | None:
        if self._loaded is None or self._loaded[0] is not case:
            self._loaded = None
            self._commands_left -= 3
            try:
                if load(self._adapter, case) is not None:
                    return None
            except AdapterError:
                self._commands_left = 0
                return None
            self._loaded = case, Judge(case.load, self._greeting)
        return Run(self._adapter, self._loaded[1], case, self._ends_run)


def _takes_blame(simpler: Violation, fault: Violation) -> bool:
    """A ruling is blamed for whatever goes wrong on its way, and a count may rest on several. If
    the same goes wrong without it, it was not the cause, and the blame follows the shorter story.
    """
    if fault.invariant == RULED.name:
        return evolve(simpler, invariant=fault.invariant, clause=fault.clause) == fault
    alike = simpler.invariant == fault.invariant
    return alike and is_chosen(fault.clause) and is_chosen(simpler.clause)


def _symbolic(transcript: Transcript) -> list[Move]:
    return [each for each in actions(transcript) if isinstance(each, Move)]


def _resolved(move: Move, names: Names) -> Command | None:
    """In a simpler run a node may have lost its twin, its iteration or the call around it."""
    with suppress(UnresolvedError):
        return names.resolve(move)
    assert move.selector is not None
    anywhere = evolve(move.selector, process=None, ordinal=None, ordinals=None, nth=0)
    with suppress(UnresolvedError):
        return names.resolve(evolve(move, selector=anywhere))
    with suppress(UnresolvedError):
        if isinstance(move.command, commands.Act):  # a call's incident is now at its callee's node
            return names.resolve(evolve(move, selector=evolve(anywhere, node=None)))
    return None


def plainer(moves: Sequence[Move]) -> Iterator[tuple[Move, int]]:
    """Something plainer in place of the first few of these moves, and how many it replaces."""
    first: Any = moves[0].command
    following = moves[1].command if len(moves) > 1 else None
    if isinstance(first, commands.Advance) and isinstance(following, commands.Advance):
        yield (
            Move(commands.Advance(min(first.seconds + following.seconds, commands.MAX_SECONDS))),
            2,
        )
    if isinstance(first, commands.WorkOutcome) and isinstance(following, commands.Resolve):
        yield evolve(moves[0], command=commands.Complete("")), 2
    if isinstance(first, commands.Expire):
        yield evolve(moves[0], command=commands.Fail("")), 1
    variables = getattr(first, "variables", NO_VARIABLES)
    changes: list[dict[str, Any]] = [{"variables": NO_VARIABLES}] if variables else []
    for name, value in variables.items():
        if len(variables) > 1:
            changes.append(
                {"variables": FrozenMap({k: v for k, v in variables.items() if k != name})}
            )
        if isinstance(value, FrozenList) and len(value) > 1:
            changes.append({"variables": FrozenMap(variables | {name: FrozenList(value[:-1])})})
    if isinstance(first, commands.Start) and first.event:
        changes.append({"event": None})
    yield from ((evolve(moves[0], command=evolve(first, **each)), 1) for each in changes)
