"""Playing a scenario against an engine, and blaming the right clause when it goes wrong.

An engine that differs only on a chosen clause must never fail a required one. So within a step the
chosen clauses are judged first, and the first mismatch ends the scenario.
"""

import json
from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from attrs import define, evolve, field, frozen

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.expectations import Matcher, field_showing
from unstuck.models import commands
from unstuck.models.bpmn import write_bpmn
from unstuck.models.commands import Command, Load
from unstuck.models.elements import Task
from unstuck.models.observation import Greeting, Loaded, Observation, WorkView
from unstuck.models.policies import NO_RETRY
from unstuck.models.scenario import Expectation, Move, Names, Scenario, Step, UnresolvedError
from unstuck.models.scenario.patterns import OTHERS
from unstuck.models.scenario.selectors import target_of
from unstuck.models.values import freeze
from unstuck.spec.clauses import CLAUSES

Outcome: TypeAlias = Literal["passed", "failed", "not_supported", "inconclusive"]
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


@frozen
class Failure:
    """`step` counts from 1. `expected` and `seen` are JSON's types."""

    step: int
    clause: str
    part: str
    expected: Any
    seen: Any

    def __str__(self) -> str:
        expected, seen = json.dumps(self.expected), json.dumps(self.seen)
        return f"step {self.step}, {self.clause}, {self.part}: expected {expected}, saw {seen}"


@frozen
class Result:
    """`scenario` is as it was played, and `transcript` begins with the `Load` of its model.

    `passed` holds those of its clauses whose every expectation was checked and met. `lacking`
    holds capabilities and fields. A scenario whose model was refused is `inconclusive`, and so is
    one that expects nothing, such as a saved failure: its transcript is for the invariants.
    """

    scenario: Scenario
    outcome: Outcome
    transcript: tuple[Answered, ...] = ()
    passed: frozenset[str] = frozenset()
    failure: Failure | None = None
    lacking: frozenset[str] = frozenset()


def play(scenario: Scenario, adapter: Adapter, greeting: Greeting) -> Result:
    """Play a scenario from its start. An `AdapterError` is the caller's to deal with."""
    variant = scenario if "task.in_process" in greeting.capabilities else scenario.with_jobs()
    if lacking := variant.needs - greeting.capabilities:
        return Result(variant, "not_supported", lacking=lacking)
    return _Play(variant, adapter, greeting.fields).to_the_end()


def with_bpmn(load: Load) -> Load:
    return evolve(load, bpmn=write_bpmn(load.processes) if load.processes else None)


class _UnsupportedError(Exception):
    """The play cannot go on without what the arguments name."""


class _RefusedModelError(Exception):
    pass


@define
class _Play:
    scenario: Scenario
    adapter: Adapter
    fields: frozenset[str]
    transcript: list[Answered] = field(factory=list)
    names: Names = field(factory=Names)
    latest: Observation | None = None
    # The undeclared fields that each clause's expectations asked for.
    hidden: dict[str, set[str]] = field(factory=dict)
    # The chosen clause that this step relies on. A scenario about a ruling goes on relying on it.
    ruling: str | None = None
    # The clause that should have brought about what the next step selects.
    governing: str = "TOKEN-9"

    def to_the_end(self) -> Result:
        try:
            self._load(self.scenario.load)
            for number, step in enumerate(self.scenario.steps, start=1):
                if failure := self._step(number, step):
                    return self._failed(failure)
        except _UnsupportedError as error:
            return self._result("not_supported", lacking=frozenset(error.args))
        except (UnresolvedError, _RefusedModelError):
            return self._result("inconclusive")
        expected = {each.clause for step in self.scenario.steps for each in step.expectations}
        subject = self.scenario.clauses[0]
        if subject not in expected:
            return self._result("inconclusive")
        passed = {each for each in self.scenario.clauses if not self.hidden.get(each)}
        return self._result(
            "passed" if subject in passed else "not_supported",
            passed=frozenset(each for each in passed if each in expected),
            lacking=frozenset(self.hidden.get(subject, ())),
        )

    def _result(self, outcome: Outcome, **details: Any) -> Result:
        return Result(self.scenario, outcome, tuple(self.transcript), **details)

    def _failed(self, failure: Failure) -> Result:
        """A required clause is not blamed after a ruling that could not be checked."""
        unchecked = [name for each in self.hidden if is_chosen(each) for name in self.hidden[each]]
        if unchecked and not is_chosen(failure.clause):
            return self._result("not_supported", lacking=frozenset(unchecked))
        return self._result("failed", failure=failure)

    def _load(self, load: Load) -> None:
        load = with_bpmn(load)
        loaded = self.adapter.load(load)
        self.transcript.append((load, loaded))
        if loaded.rejected is not None:
            raise _RefusedModelError

    def _step(self, number: int, step: Step) -> Failure | None:
        if isinstance(step.action, Load):
            self._load(step.action)
            return None
        try:
            command = self._resolve(step.action)
        except UnresolvedError:
            if self.scenario.invariant is not None:
                raise  # a saved failure, and this engine has gone another way
            return self._nothing_selected(number, step.action)
        if isinstance(command, commands.Start):
            self.names = Names()
        rulings = (each.clause for each in step.expectations if is_chosen(each.clause))
        self.ruling = next(rulings, self.ruling if is_chosen(self.scenario.clauses[0]) else None)
        self.governing = self.ruling or self._governs(command)
        expectations = self._in_order(step, command)
        before, self.latest = self.latest, self.adapter.send(command)
        self.transcript.append((command, self.latest))
        self.names.see(self.latest)
        for expectation in expectations:
            clause = expectation.clause or self.governing
            matcher = Matcher(self.fields, self.names.labels, self.hidden.setdefault(clause, set()))
            if mismatch := matcher.mismatch(expectation, self.latest, before):
                return Failure(number, clause, expectation.part, *mismatch)
        return None

    def _in_order(self, step: Step, command: Command) -> list[Expectation]:
        """Rulings first, then the set-up, then what the contract requires."""
        expectations = list(step.expectations)
        if self.scenario.invariant is None and all(each.part != "refused" for each in expectations):
            expectations[:0] = self._implied(step, command)
        return sorted(
            expectations,
            key=lambda each: (not is_chosen(each.clause or self.governing), bool(each.clause)),
        )

    def _implied(self, step: Step, command: Command) -> Iterator[Expectation]:
        """A command is accepted, and a task's last failure is an incident.

        Were that left to a later step, an engine with no incidents would fail that step's clause.
        """
        # What a completion sets off is the model's doing, so it is what the step is about.
        about = (each.clause for each in step.expectations if each.clause and not self.ruling)
        clause = next(about, None) if isinstance(command, commands.Complete) else None
        yield Expectation(clause, "refused", False)
        task = self._task(command.work) if isinstance(command, commands.Fail) else None
        if task and (task.mode == "in_process" or task.job_policy == NO_RETRY):
            yield Expectation(None, "unclosed", freeze([{"node": task.id}, OTHERS]))

    def _resolve(self, move: Move) -> Command:
        keys = (
            key for key in ("ordinal", "ordinals") if getattr(move.selector, key, None) is not None
        )
        needed = {field_showing(f"{target_of(move.command)}.{key}") for key in keys}
        if lacking := needed - self.fields:
            raise _UnsupportedError(*lacking)
        label = move.selector and move.selector.label
        if label and label not in self.names.labels and any(self.hidden.values()):
            raise _UnsupportedError(*set().union(*self.hidden.values()))
        return self.names.resolve(move)

    def _nothing_selected(self, number: int, move: Move) -> Failure:
        part, views = "work", self.latest.work if self.latest else ()
        seen = [f"{each.process}/{each.node}" for each in views]
        if target_of(move.command) == "incident":
            part, incidents = "incidents", self.latest.incidents if self.latest else ()
            seen = [f"{each.node} {each.state}" for each in incidents]
        return Failure(number, self.governing, part, [str(move.selector), "..."], seen)

    def _governs(self, command: Command) -> str:
        if isinstance(command, commands.Restart) and not (self.latest and self.latest.incidents):
            return "STORE-4"
        if not isinstance(command, commands.Fail | commands.Throw):
            return GOVERNS.get(type(command), "TOKEN-9")
        work = self._offered(command.work)
        if work is None:
            return "JOB-3"
        if work.process != self._top:
            return "CALL-1" if isinstance(command, commands.Fail) else "CALL-2"
        if isinstance(command, commands.Throw):
            return "RAISE-3"
        task = self._task(command.work)
        return "RAISE-2" if task and task.mode == "job" else "RAISE-1"

    def _offered(self, id: str) -> WorkView | None:
        offered = self.latest.work if self.latest else ()
        return next((each for each in offered if each.id == id), None)

    def _task(self, id: str) -> Task | None:
        """The task of this work, if it is on offer in the top-level instance."""
        work = self._offered(id)
        for process in self.scenario.processes:
            if work and work.process == process.id == self._top:
                node = process.by_id.get(work.node)
                return node if isinstance(node, Task) else None
        return None

    @property
    def _top(self) -> str:
        return next(sent.process for sent, _ in self.transcript if isinstance(sent, commands.Start))


def is_chosen(clause: str | None) -> bool:
    return clause in CLAUSES and CLAUSES[clause].level == "chosen"
