"""What outlasts a run: the engine, the loaded model, the budget, and the report so far."""

import math
import time
from collections.abc import Callable, Hashable
from contextlib import suppress

from attrs import evolve, frozen

from unstuck.invariants.adapter import Adapter, AdapterError
from unstuck.invariants.judge import KnownDifferences, Violation
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.doubts import rulings_in_doubt
from unstuck.invariants.search.report import Counterexample, Report, StoppedBy
from unstuck.invariants.search.run import (
    BROKE_PROTOCOL,
    NO_ANSWER,
    Fixture,
    Run,
    cause_of,
    is_the_reference,
    no_answer,
)
from unstuck.invariants.shrinking import shrink, simpler, simpler_steps
from unstuck.models.scenario import Move, Scenario

MAX_REFUSED_MODELS = 25  # and 10 more for each run that was made
MAX_SHRINKING_COMMANDS = 4000


@frozen(kw_only=True)
class Options:
    """`steps` is the most moves that a run draws at random; leading in and draining add to them.

    The search ends after `runs`, or sooner once it has sent `total_steps` commands and aimed at
    every node, or spent far more effort than so many commands take. Unlike those,
    `seconds` makes the result depend on the machine. It also ends when `stop` gives a reason.

    It stops at the first failure unless it is to `keep_going`, and then keeps one for each cause
    whose clause is `wanted` and that it never `ignores`. After a violation, a run goes on unless
    its clause `ends_run`.

    Unless told not to `compare`, it holds the engine in lock step with the reference. It adds to
    what is `known` of their differences, and with None first finds the rulings in doubt.
    """

    runs: int = 200
    steps: int = 30
    total_steps: float = math.inf
    seconds: float = math.inf
    keep_going: bool = False
    max_breakdowns: float = 3
    shrink: bool = True
    compare: bool = True
    known: KnownDifferences | None = None
    wanted: Callable[[str], bool] = lambda clause: True
    ignores: Callable[[Violation], bool] = lambda violation: False
    ends_run: Callable[[str], bool] = lambda clause: True
    stop: Callable[[], str | None] = lambda: None
    on_progress: Callable[[Report], None] = lambda report: None


class Campaign:
    """Its user makes runs with `play` until it is `finished`."""

    def __init__(self, adapter: Adapter, seed: int, options: Options) -> None:
        self._adapter, self.options = adapter, options
        self._ends_at = time.monotonic() + options.seconds
        self.greeting = adapter.hello()
        self.report = Report(seed, planned=options.runs)
        self.finished = False
        self._known: KnownDifferences | None = None
        if options.compare and not is_the_reference(adapter):
            self._known = options.known or rulings_in_doubt(adapter, self.greeting)
        self._fixture: Fixture | None = None
        self._latest: Case | None = None
        self._check_budget()

    def play(self, case: Case, driver: Callable[[Run], object]) -> Run | None:
        """One run, in which the driver makes the moves. None if the engine takes no such model."""
        report, run = self.report, None
        report.models += case is not self._latest
        self._latest = case
        if fixture := self._load(case):
            driver(run := Run(fixture, self.options.ends_run))
            report.count(run)
            report.applied += fixture.judge.applied
            fixture.judge.applied.clear()
            for violation, length in run.violations.values():
                self._keep(Counterexample.of(case, run.transcript[:length], violation), case)
            if self._known:
                for violation, _ in run.violations.values():
                    self._known.add(violation)
            self.options.on_progress(report)
        self._check_budget()
        return run

    def stop(self, by: StoppedBy, reason: str) -> None:
        report, self.finished = self.report, True
        report.stopped_by = by
        if report.runs < report.planned:
            done = f"after {report.runs} of {report.planned} runs" if report.runs else "at once"
            report.cut_short = f"stopped {done}: {reason}"

    def _load(self, case: Case) -> Fixture | None:
        if self._fixture is None or self._fixture.case is not case:
            self._fixture = None
            try:
                fixture = Fixture(self._adapter, self.greeting, case, self._known)
            except AdapterError as error:
                self.report.breakdowns.append(Counterexample.of(case, [], no_answer(error)))
            else:
                if fixture.loaded.rejected is None:
                    self._fixture = fixture
                elif not fixture.loaded.declined:
                    self.report.refused_models[fixture.loaded.rejected] += 1
        return self._fixture

    def _keep(self, found: Counterexample, case: Case) -> None:
        violation, options = found.violation, self.options
        broke_down = violation.clause == NO_ANSWER
        kept = self.report.breakdowns if broke_down else self.report.failures
        is_new = all(cause_of(each.violation) != cause_of(violation) for each in kept)
        is_wanted = options.wanted(violation.clause) and not options.ignores(violation)
        keeps = broke_down or (is_new and is_wanted)
        if keeps and (options.keep_going or not kept):
            # Each replay of a broken protocol could cost a time-out.
            shrinks = options.shrink and violation.invariant != BROKE_PROTOCOL
            kept.append(self._shrunk(found, case) if shrinks else found)
            self._fixture = None

    def _shrunk(self, found: Counterexample, case: Case) -> Counterexample:
        budget = MAX_SHRINKING_COMMANDS + 8 * len(found.transcript)
        cause = cause_of(found.violation)

        def fails(scenario: Scenario) -> Scenario | None:
            nonlocal found, budget
            if (
                budget <= 0
                or self._out_of_time()
                or (run := self._replay(scenario, case, cause)) is None
            ):
                return None
            budget -= len(run.transcript) + 3
            if isinstance(run.error, AdapterError):
                budget -= MAX_SHRINKING_COMMANDS // 3
            if cause not in run.violations:
                return None
            violation, length = run.violations[cause]
            found = Counterexample.of(run.case, run.transcript[:length], violation)
            return found.scenario

        if not fails(found.scenario):
            return evolve(found, repeats=self._out_of_time())
        shrink(found.scenario, fails, simpler if case.plan else simpler_steps)
        return found

    def _replay(self, scenario: Scenario, case: Case, cause: Hashable) -> Run | None:
        if not scenario.needs <= self.greeting.capabilities:
            return None
        if self._fixture is None or self._fixture.case.load != scenario.load:
            self._fixture = None
            case = evolve(
                case, processes=scenario.processes, incident_policy=scenario.incident_policy
            )
            with suppress(AdapterError):
                self._fixture = Fixture(self._adapter, self.greeting, case, self._known)
        if self._fixture is None or self._fixture.loaded.rejected is not None:
            return None
        run = Run(self._fixture, self.options.ends_run)
        run.replay([step.action for step in scenario.steps if isinstance(step.action, Move)], cause)
        self._fixture = None if run.error else self._fixture
        return run

    def _out_of_time(self) -> bool:
        return time.monotonic() >= self._ends_at

    def _check_budget(self) -> None:
        report, options = self.report, self.options
        if len(report.breakdowns) >= (options.max_breakdowns if options.keep_going else 1):
            self.stop("breakdowns", "the engine gave no answer")
        elif report.failures and not options.keep_going:
            self.stop("violation", "it found a violation")
        elif report.models > MAX_REFUSED_MODELS + 11 * report.runs:
            self.stop("no_model", "the engine took too few of the models")
        elif report.runs >= report.planned:
            self.finished = True
        elif reason := options.stop():
            self.stop("budget", reason)
        elif self._out_of_time():
            self.stop("time", "time ran out")
