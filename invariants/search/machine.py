"""The contract as a Hypothesis state machine. Its rules play everyone around one engine.

    class MyEngine(IncidentMachine):
        def open_adapter(self):
            return MyAdapter()

    TestMyEngine = MyEngine.TestCase

An example is one instance of a generated model. After each command the judge checks the invariants
of `invariants/safety.py`, and compares the engine's answer with the reference engine's.
"""

from random import Random
from typing import Any, ClassVar

from attrs import evolve
from hypothesis import HealthCheck, reject, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.judge import KnownDifferences
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.doubts import rulings_in_doubt
from unstuck.invariants.search.drain import drain
from unstuck.invariants.search.moves import Option
from unstuck.invariants.search.plan import Plan
from unstuck.invariants.search.report import Counterexample
from unstuck.invariants.search.run import Fixture, Run, is_the_reference
from unstuck.invariants.search.strategies import (
    CORRECTIONS,
    MODELS,
    OUTPUTS,
    START_VARIABLES,
    can,
    one_to,
)
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.values import FrozenMap
from unstuck.spec.clauses import CLAUSES, LEVELS, Level

_KNOWN: dict[type, KnownDifferences] = {}


@settings(
    max_examples=500,
    stateful_step_count=12,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
class IncidentMachine(RuleBasedStateMachine):
    """Subclass it and give it `open_adapter`. Only clauses up to `level` fail the test."""

    level: ClassVar[Level] = "required"

    def open_adapter(self) -> Adapter:
        """An adapter for the engine under test. Each example opens one."""
        raise NotImplementedError(f"{type(self).__name__} needs an open_adapter method")

    def close_adapter(self, adapter: Adapter) -> None:
        """Override this to keep an engine that is slow to start for the next example."""
        if hasattr(adapter, "close"):
            adapter.close()

    def __init__(self) -> None:
        super().__init__()
        self.adapter = self.open_adapter()
        self.greeting = self.adapter.hello()

    @initialize(model=MODELS, variables=START_VARIABLES, avoid_doubts=st.booleans())
    def start(self, model: Plan, variables: FrozenMap, avoid_doubts: bool) -> None:
        fixture = Fixture(self.adapter, self.greeting, Case.from_plan(model), self._known())
        if fixture.loaded.declined:
            reject()
        if fixture.loaded.rejected is not None:
            raise AssertionError(f"the engine refused a valid model: {fixture.loaded.rejected}")
        self.run, self._avoid_doubts = Run(fixture, ends_run=self._binds), avoid_doubts
        self.run.send(commands.Start(fixture.case.process, variables))

    # Workers

    @precondition(can("complete"))
    @rule(work=one_to("complete"), results=CORRECTIONS)
    def complete(self, work: Option, results: FrozenMap) -> None:
        self.send(
            commands.Complete(work.id, FrozenMap(results | self.run.payloads.own_output(work)))
        )

    @precondition(can("fail"))
    @rule(work=one_to("fail"), for_good=st.booleans())
    def fail(self, work: Option, for_good: bool) -> None:
        self.send(evolve(work.command, retryable=not for_good))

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

    @precondition(can("reach_deadline", "stop_short", "pause", "leap"))
    @rule(wait=one_to("reach_deadline", "stop_short", "pause", "leap"))
    def let_time_pass(self, wait: Option) -> None:
        self.send(wait.command)

    @precondition(can("message", "signal"))
    @rule(message=one_to("message", "signal"))
    def send_message(self, message: Option) -> None:
        self.send(message.command)

    # The operator

    @precondition(can("retry"))
    @rule(incident=one_to("retry"), corrections=CORRECTIONS)
    def retry(self, incident: Option, corrections: FrozenMap) -> None:
        self.send(commands.Retry(incident.id, corrections))

    @precondition(can("resolve"))
    @rule(incident=one_to("resolve"), corrections=CORRECTIONS, output=OUTPUTS)
    def resolve(self, incident: Option, corrections: FrozenMap, output: Any) -> None:
        self.send(commands.Resolve(incident.id, corrections, output))

    @precondition(can("give_up"))
    @rule(incident=one_to("give_up"))
    def give_up(self, incident: Option) -> None:
        self.send(commands.GiveUp(incident.id))

    @precondition(can("cancel"))
    @rule(compensate=st.booleans())
    def cancel(self, compensate: bool) -> None:
        self.send(commands.Cancel(compensate))

    @precondition(can("query"))
    @rule(query=one_to("query"))
    def query(self, query: Option) -> None:
        self.send(query.command)

    # Faults around the engine

    @precondition(can("restart"))
    @precondition(lambda self: self.run.transcript[-1][0] != commands.Restart())
    @rule()
    def restart(self) -> None:
        self.send(commands.Restart())

    @precondition(can("corrupt"))
    @rule(work=one_to("corrupt"))
    def corrupt(self, work: Option) -> None:
        self.send(commands.Corrupt(work.id))

    @rule(command=one_to("refused"))
    def send_stale_command(self, command: Option) -> None:
        self.send(command.command)

    # What must hold

    @invariant()
    def contract_holds(self) -> None:
        for violation, length in self.run.violations.values():
            if self._binds(violation.clause):
                found = Counterexample.of(self.run.case, self.run.transcript[:length], violation)
                raise AssertionError(found) from self.run.error

    def teardown(self) -> None:
        """Liveness: once faults stop, the instance ends, or something in its model holds it."""
        try:
            if hasattr(self, "run") and not self.run.broken:
                drain(self.run, Random(0))
                self.contract_holds()
        finally:
            self.close_adapter(self.adapter)

    def send(self, command: Command) -> None:
        """Unless the engine has not declared it, or it would end the comparison."""
        run = self.run
        if (
            run.moves.allows(command)
            and not run.broken
            and not (self._avoid_doubts and run.avoids(command))
        ):
            run.send(command)

    def _binds(self, clause: str) -> bool:
        return (
            clause not in CLAUSES or CLAUSES[clause].level in LEVELS[: LEVELS.index(self.level) + 1]
        )

    def _known(self) -> KnownDifferences:
        """The rulings' scenarios are played once for each test. They fail nothing."""
        if self.level == "chosen" or is_the_reference(self.adapter):
            return KnownDifferences()
        if type(self) not in _KNOWN:
            _KNOWN[type(self)] = rulings_in_doubt(self.adapter, self.greeting)
        return _KNOWN[type(self)]
