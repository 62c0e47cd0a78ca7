"""Playing a scenario against an engine, and blaming the right clause when it goes wrong.

One difference should hide no other, so the play goes on after a mismatch in an optional field or
in a ruling. But an engine that differs only on a ruling must never fail a required clause. So
rulings are judged first within a step, and a mismatch after one of them is blamed on nothing.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeAlias

from attrs import define, evolve, field, frozen

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.expectations import Matcher, field_showing
from unstuck.invariants.fields import only_declared
from unstuck.invariants.story.contrast import contrast
from unstuck.models import commands
from unstuck.models.bpmn import write_bpmn
from unstuck.models.commands import Command, Load
from unstuck.models.elements import Task
from unstuck.models.observation import Greeting, Loaded, Observation, WorkView
from unstuck.models.policies import NO_RETRY
from unstuck.models.process import Process
from unstuck.models.scenario import (
    Expectation,
    Move,
    Names,
    Scenario,
    ScenarioStep,
    UnresolvedError,
)
from unstuck.models.scenario.patterns import OTHERS
from unstuck.models.scenario.selectors import target_of
from unstuck.models.values import freeze
from unstuck.spec.clauses import CLAUSES

Ending: TypeAlias = Literal["passed", "failed", "not_supported", "inconclusive"]
Answered: TypeAlias = tuple[Load, Loaded] | tuple[Command, Observation]

# The clause that governs each command's ordinary effect. Any other's is TOKEN-9.
GOVERNS: dict[type, str] = {
    commands.Expire: "JOB-4",
    commands.Corrupt: "RAISE-5",
    commands.SendMessage: "EVENT-10",
    commands.SendSignal: "EVENT-10",
    commands.Query: "ACT-1",
    commands.Retry: "ACT-2",
    commands.Resolve: "ACT-3",
    commands.GiveUp: "ACT-4",
    commands.Cancel: "ACT-11",
    commands.Restart: "STORE-1",
}
DECLINED = "a model that it declined"
# The names of the cause classes belong to one ruling, wherever a scenario expects one.
_CAUSE_CLASS, _CAUSE_CLASSES = "incident.cause_class", "RAISE-17"


@frozen
class UnmetExpectation:
    """`step` counts from 1. `expected` and `seen` are JSON's types.

    `field` is the optional field that differs, or None if the engine behaved differently.
    """

    step: int
    clause: str
    part: str
    expected: Any
    seen: Any
    field: str | None = None

    def __str__(self) -> str:
        expected, seen = contrast(self.expected, self.seen, self.part)
        return f"step {self.step}, {self.clause}, {self.part}: expected {expected}, saw {seen}"


@frozen
class Result:
    """`scenario` is as it was played, and `transcript` begins with the `Load` of its model.

    Of its clauses, `passed` holds those whose every expectation was checked and met, and
    `unsupported` those that need what the engine is `lacking`: capabilities and fields. A scenario
    that expects nothing, such as a saved failure, is `inconclusive`: it is for the invariants.
    """

    scenario: Scenario
    outcome: Ending
    transcript: tuple[Answered, ...] = ()
    passed: frozenset[str] = frozenset()
    mismatches: tuple[UnmetExpectation, ...] = ()
    lacking: frozenset[str] = frozenset()
    unsupported: frozenset[str] = frozenset()

    @property
    def failure(self) -> UnmetExpectation | None:
        return next(iter(self.mismatches), None)


def play(scenario: Scenario, adapter: Adapter, greeting: Greeting) -> Result:
    """Play a scenario from its start. An `AdapterError` is the caller's to deal with."""
    variant = variant_for(scenario, greeting)
    if lacking := variant.needs - greeting.capabilities:
        everything = frozenset(variant.clauses)
        return Result(variant, "not_supported", lacking=lacking, unsupported=everything)
    return _Play(variant, adapter, greeting.fields).to_the_end()


def variant_for(scenario: Scenario, greeting: Greeting) -> Scenario:
    return scenario if "task.in_process" in greeting.capabilities else scenario.with_jobs()


def with_bpmn(load: Load) -> Load:
    return evolve(load, bpmn=write_bpmn(load.processes) if load.processes else None)


def is_chosen(clause: str | None) -> bool:
    return clause in CLAUSES and CLAUSES[clause].level == "chosen"


def governing(command: Command, before: Observation | None, top: Process | None) -> str:
    """The clause that says what this command does. `top` is the process that was started."""
    if isinstance(command, commands.Restart) and not (before and before.incidents):
        return "STORE-4"
    if not isinstance(command, commands.Fail | commands.Throw):
        return GOVERNS.get(type(command), "TOKEN-9")
    work = _offered(command.work, before)
    if work is None:
        return "JOB-3"
    if top is None or work.process != top.id:
        return "CALL-1" if isinstance(command, commands.Fail) else "CALL-2"
    if isinstance(command, commands.Throw):
        return "RAISE-3"
    return "RAISE-2" if getattr(top.by_id.get(work.node), "mode", None) == "job" else "RAISE-1"


def _expected_in(steps: Iterable[ScenarioStep]) -> set[str]:
    return {each.clause for step in steps for each in step.expectations if each.clause}


def _offered(id: str, seen: Observation | None) -> WorkView | None:
    return next((each for each in seen.work if each.id == id), None) if seen else None


class _StoppedError(Exception):
    """The engine has gone another way, or the play needs what the arguments name."""


@define
class _Play:
    scenario: Scenario
    adapter: Adapter
    fields: frozenset[str]
    transcript: list[Answered] = field(factory=list)
    mismatches: list[UnmetExpectation] = field(factory=list)
    names: Names = field(factory=Names)
    top: Process | None = None
    latest: Observation | None = None
    # The undeclared fields that each clause's expectations asked for.
    hidden: dict[str, set[str]] = field(factory=dict)
    # The clauses with an expectation that was not met, whether or not they were blamed.
    unmet: set[str] = field(factory=set)
    # The chosen clause that this step relies on. A scenario about a ruling goes on relying on it.
    ruling: str | None = None
    # The clause that should have brought about what the next step selects.
    governing: str = "TOKEN-9"

    def to_the_end(self) -> Result:
        clauses, steps = self.scenario.clauses, self.scenario.steps
        needed, done = set[str](), 0
        try:
            self._load(self.scenario.load)
            for step in steps:
                self._step(done + 1, step)
                done += 1
        except _StoppedError as error:
            # What a mismatch has left undone is no lack of support.
            needed = set() if self.unmet else set(error.args)
        unsure = self._unchecked_rulings() if self.unmet else set()
        for each in (each for step in steps[done:] for each in step.expectations):
            self._note_hidden(each.clause or "", Matcher(self.fields, {}).lacking_for(each))
        checked = _expected_in(steps[:done]) - _expected_in(steps[done:])
        unsupported = frozenset(each for each in clauses if needed or self.hidden.get(each))
        passed = frozenset(checked.intersection(clauses) - unsupported - self.unmet)
        lacking = needed.union(unsure, *(self.hidden.get(each, ()) for each in clauses))
        outcome: Ending = "not_supported" if clauses[0] in unsupported else "inconclusive"
        outcome = "failed" if self.mismatches else "passed" if clauses[0] in passed else outcome
        mismatches, transcript = tuple(self.mismatches), tuple(self.transcript)
        return Result(
            self.scenario, outcome, transcript, passed, mismatches, frozenset(lacking), unsupported
        )

    def _load(self, load: Load) -> None:
        load = with_bpmn(load)
        loaded = self.adapter.load(load)
        self.transcript.append((load, loaded))
        if loaded.rejected is not None:
            raise _StoppedError(*[DECLINED] * loaded.declined)

    def _step(self, number: int, step: ScenarioStep) -> None:
        if isinstance(step.action, Load):
            self._load(step.action)
            return
        try:
            command = self._resolve(step.action)
        except UnresolvedError:
            if self.scenario.invariant is None:  # a saved failure may go another way
                self._blame(self._nothing_selected(number, step.action))
            raise _StoppedError from None
        if isinstance(command, commands.Start):
            self.names = Names()
            self.top = next((p for p in self.scenario.processes if p.id == command.process), None)
        rulings = (each.clause for each in step.expectations if is_chosen(each.clause))
        self.ruling = next(rulings, self.ruling if is_chosen(self.scenario.clauses[0]) else None)
        self.governing = self.ruling or governing(command, self.latest, self.top)
        expectations = self._in_order(step, command)
        before, self.latest = self.latest, only_declared(self.adapter.send(command), self.fields)
        self.transcript.append((command, self.latest))
        self.names.see(self.latest)
        for expectation in expectations:
            self._check(number, expectation, self.latest, before)

    def _check(
        self, number: int, expectation: Expectation, now: Observation, before: Observation | None
    ) -> None:
        clause = expectation.clause or self.governing
        matcher = Matcher(self.fields, self.names.labels)
        differences = matcher.differences(expectation, now, before)
        self._note_hidden(clause, matcher.hidden)
        for name, expected, seen in differences:
            mismatch = UnmetExpectation(number, clause, expectation.part, expected, seen, name)
            if (
                name == _CAUSE_CLASS
                and expectation.part != "unchanged"
                and clause != _CAUSE_CLASSES
            ):
                self.mismatches.append(evolve(mismatch, clause=_CAUSE_CLASSES))
                continue
            self._blame(mismatch)
            on_the_way = is_chosen(expectation.clause) and clause != self.scenario.clauses[0]
            if name is None and not on_the_way:
                raise _StoppedError

    def _note_hidden(self, clause: str, fields: set[str]) -> None:
        others = {_CAUSE_CLASS} if clause != _CAUSE_CLASSES else set()
        self.hidden.setdefault(clause, set()).update(fields - others)

    def _blame(self, mismatch: UnmetExpectation) -> None:
        """After a ruling that was not met, or could not be checked, the mismatch may be its."""
        differed = any(map(is_chosen, self.unmet - {mismatch.clause}))
        unchecked = self._unchecked_rulings() and not is_chosen(mismatch.clause)
        if not (differed or unchecked):
            self.mismatches.append(mismatch)
        self.unmet.add(mismatch.clause)

    def _unchecked_rulings(self) -> set[str]:
        return {
            name for clause, names in self.hidden.items() if is_chosen(clause) for name in names
        }

    def _in_order(self, step: ScenarioStep, command: Command) -> list[Expectation]:
        """Rulings first, then the set-up, then what the contract requires."""
        expectations = list(step.expectations)
        if self.scenario.invariant is None and all(each.part != "refused" for each in expectations):
            expectations[:0] = self._implied(step, command)
        return sorted(
            expectations,
            key=lambda each: (not is_chosen(each.clause or self.governing), bool(each.clause)),
        )

    def _implied(self, step: ScenarioStep, command: Command) -> Iterator[Expectation]:
        """A command is accepted, and a task's last failure is an incident.

        Were that left to a later step, an engine with no incidents would fail that step's clause.
        """
        # What a completion sets off is the model's doing, so it is what the step is about.
        about = (each.clause for each in step.expectations if each.clause and not self.ruling)
        clause = next(about, None) if isinstance(command, commands.Complete) else None
        yield Expectation(clause, "refused", False)
        work = _offered(command.work, self.latest) if isinstance(command, commands.Fail) else None
        at_top = work and self.top and work.process == self.top.id and self.top.by_id.get(work.node)
        if isinstance(at_top, Task) and (
            at_top.mode == "in_process" or at_top.job_policy == NO_RETRY
        ):
            yield Expectation(None, "unclosed", freeze([{"node": at_top.id}, OTHERS]))

    def _resolve(self, move: Move) -> Command:
        keys = (
            key for key in ("ordinal", "ordinals") if getattr(move.selector, key, None) is not None
        )
        needed = {field_showing(f"{target_of(move.command)}.{key}") for key in keys}
        if lacking := needed - self.fields:
            raise _StoppedError(*lacking)
        label = move.selector and move.selector.label
        if label and label not in self.names.labels and (self.unmet or any(self.hidden.values())):
            raise _StoppedError(*set().union(*self.hidden.values()))
        return self.names.resolve(move)

    def _nothing_selected(self, number: int, move: Move) -> UnmetExpectation:
        part, views = "work", self.latest.work if self.latest else ()
        seen = [{"process": each.process, "node": each.node} for each in views]
        if target_of(move.command) == "incident":
            part, incidents = "incidents", self.latest.incidents if self.latest else ()
            seen = [{"node": each.node, "state": each.state} for each in incidents]
        wanted = [{"node": str(move.selector)}, OTHERS]
        return UnmetExpectation(number, self.governing, part, wanted, seen)
