"""The contract as a Hypothesis state machine. Its rules play everyone around one engine.

    class MyEngine(IncidentMachine):
        def open_adapter(self):
            return MyAdapter()

    TestMyEngine = MyEngine.TestCase

An example runs instances of one generated model, one after another. After each command the judge
checks the invariants, and compares the engine's answer with the reference engine's.

Hypothesis picks evenly among the rules that apply, and turns some off for each example. So the
moves that make progress have two rules each, and those that end an instance or change nothing wait
until something has failed. Otherwise few examples would get past their first incident.
"""

from contextlib import AbstractContextManager
from random import Random
from typing import Any, ClassVar

from attrs import evolve
from hypothesis import HealthCheck, Phase, assume, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.generator import Plan
from unstuck.invariants.judge import KnownDifferences
from unstuck.invariants.search.background import BACKGROUNDS, LATE_RESULTS, ticking
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.doubts import rulings_in_doubt
from unstuck.invariants.search.drain import drain
from unstuck.invariants.search.moves import Option
from unstuck.invariants.search.report import Counterexample
from unstuck.invariants.search.run import Fixture, Run, is_the_reference
from unstuck.invariants.search.strategies import (
    MODELS,
    OUTPUTS,
    SOME_VARIABLES,
    START_VARIABLES,
    after_a_failure,
    can,
    has_an_incident,
    may_stand_still,
    one_to,
)
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.values import NO_VARIABLES, FrozenMap
from unstuck.spec.clauses import CLAUSES, LEVELS, Level

_DOUBTS: dict[type, KnownDifferences] = {}
_MOST_TRIES = 3  # of a job in a generated model


@settings(
    max_examples=1000,
    stateful_step_count=30,
    phases=[phase for phase in Phase if phase is not Phase.explain],
    report_multiple_bugs=False,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
class IncidentMachine(RuleBasedStateMachine):
    """Subclass it and give it `open_adapter`. Only the clauses up to `level` fail the test."""

    level: ClassVar[Level] = "required"

    def open_adapter(self) -> Adapter:
        """An adapter for the engine under test. Each example opens one."""
        raise NotImplementedError(f"{type(self).__name__} needs an open_adapter method")

    def close_adapter(self, adapter: Adapter) -> None:
        """Override this to keep an engine that is slow to start for the next example."""
        if isinstance(adapter, AbstractContextManager):
            adapter.__exit__(None, None, None)

    def __init__(self) -> None:
        super().__init__()
        self._open()
        self._known = self._find_doubts()

    @initialize(
        model=MODELS,
        variables=START_VARIABLES,
        background=st.sampled_from(list(BACKGROUNDS)),
        avoid_doubts=st.booleans(),
    )
    def start(self, model: Plan, variables: FrozenMap, background: str, avoid_doubts: bool) -> None:
        self._fixture = Fixture(self.adapter, self.greeting, Case.from_plan(model), self._known)
        assume(not self._fixture.loaded.declined)
        if (reason := self._fixture.loaded.rejected) is not None:
            raise AssertionError(f"the engine refused a valid model: {reason}")
        self._variables, self._background = variables, BACKGROUNDS[background]
        self._avoid_doubts = avoid_doubts and not self._known.bind
        self._start_an_instance()

    @rule()
    def finish_and_start_another(self) -> None:
        if not self.run.broken:
            self._finish()
        if not self.run.broken:
            self._start_an_instance()

    # Workers

    @precondition(can("complete"))
    @rule(work=one_to("complete"))
    def complete(self, work: Option) -> None:
        self.complete_with_results(work, NO_VARIABLES)

    @precondition(can("complete"))
    @rule(work=one_to("complete"), results=SOME_VARIABLES)
    def complete_with_results(self, work: Option, results: FrozenMap) -> None:
        results = FrozenMap(results | self.run.payloads.own_output(work))
        self.send(commands.Complete(work.id, results))

    @precondition(can("fail"))
    @rule(work=one_to("fail"))
    def fail(self, work: Option) -> None:
        self.send(commands.Fail(work.id, f"failed at {self.run.view.latest.now:g}"))

    @precondition(can("fail_for_good"))
    @rule(work=one_to("fail_for_good"))
    def fail_for_good(self, work: Option) -> None:
        self.send(commands.Fail(work.id, retryable=False))

    @precondition(can("fail"))
    @rule(work=one_to("fail"))
    def keep_failing(self, work: Option) -> None:
        """It fails each time that it is offered, for as long as its job's policy lasts."""
        for _ in range(_MOST_TRIES):
            offered = {(it.place, it.ordinals): it for it in self.run.options("fail")}
            if (again := offered.get((work.place, work.ordinals))) is None:
                return
            self.fail(again)
            if not self.run.view.waiting:
                self._send_first("stop_short", "reach_deadline")

    @precondition(can("throw"))
    @rule(error=one_to("throw"))
    def throw(self, error: Option) -> None:
        self.send(error.command)

    @precondition(can("expire"))
    @rule(job=one_to("expire"))
    def lose_lock(self, job: Option) -> None:
        self.send(commands.Expire(job.id))

    # The clock and the world outside

    @precondition(can("fire_boundary"))
    @rule(boundary=one_to("fire_boundary"))
    def fire_boundary(self, boundary: Option) -> None:
        self.send(boundary.command)

    @precondition(can("reach_deadline"))
    @rule(wait=one_to("reach_deadline"))
    def reach_deadline(self, wait: Option) -> None:
        self.send(wait.command)

    @precondition(after_a_failure)
    @precondition(may_stand_still)
    @precondition(can("pause", "stop_short", "leap"))
    @rule(wait=one_to("pause", "stop_short", "leap"))
    def let_time_pass(self, wait: Option) -> None:
        self.stand_still(wait.command)

    @precondition(can("message", "signal"))
    @rule(message=one_to("message", "signal"))
    def send_message(self, message: Option) -> None:
        self.send(message.command)

    # The operator

    @precondition(can("retry"))
    @rule(incident=one_to("retry"))
    def retry(self, incident: Option) -> None:
        self.send(incident.command)

    @precondition(can("retry"))
    @rule(incident=one_to("retry"), corrections=SOME_VARIABLES)
    def correct_and_retry(self, incident: Option, corrections: FrozenMap) -> None:
        self.send(commands.Retry(incident.id, corrections))

    @precondition(can("resolve"))
    @rule(incident=one_to("resolve"), corrections=SOME_VARIABLES, output=OUTPUTS)
    def resolve(self, incident: Option, corrections: FrozenMap, output: Any) -> None:
        self.send(commands.Resolve(incident.id, corrections, output))

    @precondition(can("give_up"))
    @rule(incident=one_to("give_up"))
    def give_up(self, incident: Option) -> None:
        self.send(commands.GiveUp(incident.id))

    @precondition(has_an_incident)
    @precondition(can("cancel"))
    @rule(compensate=st.booleans())
    def cancel(self, compensate: bool) -> None:
        self.send(commands.Cancel(compensate))

    @precondition(may_stand_still)
    @precondition(can("query"))
    @rule(query=one_to("query"))
    def query(self, query: Option) -> None:
        self.stand_still(query.command)

    # Faults around the engine

    @precondition(after_a_failure)
    @precondition(may_stand_still)
    @precondition(can("restart"))
    @rule()
    def restart(self) -> None:
        self.stand_still(commands.Restart())

    @precondition(has_an_incident)
    @precondition(can("corrupt"))
    @rule(work=one_to("corrupt"))
    def corrupt_a_record(self, work: Option) -> None:
        self.send(commands.Corrupt(work.id))

    @precondition(may_stand_still)
    @precondition(can("late_outcome"))
    @rule(outcome=one_to("late_outcome"))
    def report_too_late(self, outcome: Option) -> None:
        self.stand_still(_with_variables(outcome.command, LATE_RESULTS))

    @precondition(may_stand_still)
    @precondition(can("late_act"))
    @rule(act=one_to("late_act"))
    def act_too_late(self, act: Option) -> None:
        self.stand_still(act.command)

    @precondition(may_stand_still)
    @precondition(after_a_failure)
    @rule(command=one_to("refused"), variables=SOME_VARIABLES)
    def send_stale_command(self, command: Option, variables: FrozenMap) -> None:
        self.stand_still(_with_variables(command.command, variables))

    # What must hold

    @invariant()
    def contract_holds(self) -> None:
        """The error names the clause, and tells the commands and their effects as a story."""
        for violation, length in self.run.violations.values():
            if self._binds(violation.clause):
                story = Counterexample.of(self.run.case, self.run.transcript[:length], violation)
                raise AssertionError(story) from self.run.error

    def teardown(self) -> None:
        try:
            if hasattr(self, "run") and not self.run.broken:
                self._finish()
        finally:
            self.close_adapter(self.adapter)

    def send(self, command: Command) -> None:
        """Unless the engine has not declared it, or it would end the comparison."""
        avoided = self._avoid_doubts and self.run.avoids(command)
        if self.run.moves.allows(command) and not (avoided or self.run.broken):
            self.run.send(command)
            self.standing_still = 0

    def stand_still(self, command: Command) -> None:
        """Send a command that should move no token."""
        count = self.standing_still
        self.send(command)
        self.standing_still = count + 1

    def _start_an_instance(self) -> None:
        self.run = Run(self._fixture, ends_run=self._binds)
        self.run.background = self._background
        self.run.send(commands.Start(self.run.case.process, self._variables))
        self.standing_still = 0  # for so many moves

    def _finish(self) -> None:
        """Liveness: once faults stop, the instance ends, or something in its model holds it."""
        if self._background is ticking:  # The last workers are so slow that deadlines come first.
            self._send_first("retry", "reach_deadline", "reach_deadline")
        drain(self.run, Random(0), generous=False)
        self.contract_holds()

    def _send_first(self, *kinds: str) -> None:
        """The first open move of each kind in turn."""
        for kind in kinds:
            for option in self.run.options(kind)[:1]:
                self.send(option.command)

    def _open(self) -> None:
        self.adapter = self.open_adapter()
        if isinstance(self.adapter, AbstractContextManager):
            self.adapter.__enter__()
        self.greeting = self.adapter.hello()

    def _binds(self, clause: str) -> bool:
        level = CLAUSES[clause].level if clause in CLAUSES else "required"
        return LEVELS.index(level) <= LEVELS.index(self.level)

    def _find_doubts(self) -> KnownDifferences:
        """The rulings' scenarios are played once for each subclass. They fail nothing."""
        if is_the_reference(self.adapter):
            return KnownDifferences()
        if type(self) not in _DOUBTS:
            _DOUBTS[type(self)] = rulings_in_doubt(self.adapter, self.greeting)
            self.close_adapter(self.adapter)  # a scenario may have broken it
            self._open()
        return evolve(_DOUBTS[type(self)], bind=self.level == "chosen")


def _with_variables(command: Any, variables: FrozenMap) -> Any:
    return evolve(command, variables=variables) if hasattr(command, "variables") else command
