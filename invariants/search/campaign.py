"""What outlasts a run: the engine, the loaded model, the budget, and the report so far."""

import math
import time
from collections import Counter
from collections.abc import Callable
from random import Random

from attrs import frozen

from unstuck.invariants.adapter import Adapter, AdapterError
from unstuck.invariants.judge import Judge, Violation
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.driver import Driver
from unstuck.invariants.search.moves import Moves
from unstuck.invariants.search.payloads import Payloads
from unstuck.invariants.search.report import Report
from unstuck.invariants.search.routes import Hop, Routes
from unstuck.invariants.search.run import NO_ANSWER, Run, load, no_answer
from unstuck.invariants.search.shrinking import Shrinker, as_counterexample
from unstuck.models.elements import Activity

MAX_BREAKDOWNS = 3
MAX_REFUSED_MODELS = 25
_RUNAWAYS = 3  # each costs as much as hundreds of other runs
_RUNS_OF_A_GENERATED_MODEL = 4  # or just until one offers no work
_EFFORT_PER_STEP = 40  # far above what an ordinary model takes
_AIMS = 12  # at one node, before it is taken to be out of reach


@frozen(kw_only=True)
class Options:
    """`steps` is the most moves that a run draws at random; leading in and settling add to them.

    The search ends after `runs`, or sooner once it has sent `total_steps` commands and aimed at
    every node, or spent far more effort than so many commands take. Unlike those,
    `seconds` makes the result depend on the machine.

    It stops at the first failure unless it is to `keep_going`, and then keeps one for each clause
    that is `wanted`. After a violation, a run goes on unless its clause `ends_run`.
    """

    runs: int = 200
    steps: int = 30
    total_steps: float = math.inf
    seconds: float = math.inf
    keep_going: bool = False
    wanted: Callable[[str], bool] = lambda clause: True
    ends_run: Callable[[str], bool] = lambda clause: True
    on_progress: Callable[[Report], None] = lambda report: None


class Campaign:
    def __init__(self, adapter: Adapter, seed: int = 0, options: Options | None = None) -> None:
        self._adapter, self.options = adapter, options or Options()
        self._ends_at = time.monotonic() + self.options.seconds
        self.greeting = adapter.hello()
        self.report = Report(seed)
        self.finished = False
        self._blamed_elsewhere: set[tuple[str, str]] = set()
        self._effort = 0
        self._case: Case | None = None
        self._loaded = False

    def take(self, case: Case) -> None:
        """Run this case from now on."""
        if case is self._case:
            return
        self._case, self._loaded = case, False
        self._judge = Judge(case.load, self.greeting)
        self._moves, self._payloads = Moves(case, self.greeting.capabilities), Payloads(case)
        self._routes = Routes(case)
        self._targets = self._routes.reachable()
        self._activities = [at for at in self._targets if isinstance(case.nodes[at], Activity)]
        self._aims: Counter[Place] = Counter()
        self._reached: set[Place] = set()
        self._refused, self._runaways = False, 0
        self._interest = _RUNS_OF_A_GENERATED_MODEL if case.plan else math.inf
        self.report.models += 1

    def start(self, roll: int) -> Driver | None:
        """The driver of a new run, once it has started it. None if this model gets no more."""
        case = self._case
        if case is None or self._interest <= 0 or not self._load(case) or self.finished:
            return None
        rng = Random(f"{self.report.runs} {roll}")
        run = Run(self._adapter, self._judge, case, self.options.ends_run)
        driver = Driver(run, self._moves, self._payloads, rng)
        driver.start(self._route(rng))
        return driver

    def conclude(self, run: Run) -> None:
        report = self.report
        report.count(run)
        report.applied += self._judge.applied
        self._judge.applied.clear()
        self._reached |= run.reached
        offered_work = any(answer and answer.work for _, answer in run.transcript)
        self._interest -= 1 if offered_work else _RUNS_OF_A_GENERATED_MODEL
        self._runaways += run.ran_away
        self._effort += run.effort
        for violation, length in run.violations.values():
            self._keep(run, violation, length)
        self._check_budget()
        self.options.on_progress(report)

    def _load(self, case: Case) -> bool:
        if not (self._loaded or self._refused or self.finished):
            try:
                refusal = load(self._adapter, case)
            except AdapterError as error:
                self.report.breakdowns.append(as_counterexample(case, [], no_answer(error)))
                self._refused = True
            else:
                self.report.refused_models.update([] if refusal is None else [refusal])
                self._loaded, self._refused = refusal is None, refusal is not None
            self._check_budget()
        return self._loaded

    def _route(self, rng: Random) -> list[Hop]:
        """Most runs are aimed at a node that none has reached, and some at any activity."""
        unreached = self._unreached(_AIMS)
        if unreached and self._reached and rng.random() < (0.4 if self._generated else 0.8):
            fewest = min(self._aims[place] for place in unreached)
            target = rng.choice([place for place in unreached if self._aims[place] == fewest])
        elif self._activities and rng.random() < (0.25 if self._generated else 0.6):
            target = rng.choice(self._activities)
        else:
            return []
        self._aims[target] += 1
        return self._routes.to(target, rng)

    def _unreached(self, aims: int) -> list[Place]:
        return [at for at in self._targets if at not in self._reached and self._aims[at] < aims]

    @property
    def _generated(self) -> bool:
        return self._case is not None and self._case.plan is not None

    def _keep(self, run: Run, violation: Violation, length: int) -> None:
        answered = violation.clause != NO_ANSWER
        kept = self.report.failures if answered else self.report.breakdowns
        enough = kept and not self.options.keep_going
        told = violation.clause, violation.message
        if enough or told in self._blamed_elsewhere or not self._is_news(violation.clause):
            return
        shrinker = Shrinker(self._adapter, self.greeting, self.options.ends_run, self._out_of_time)
        failure = shrinker.shrink(run.case, run.transcript[:length], violation)
        if failure.violation.clause != violation.clause:
            self._blamed_elsewhere.add(told)
        if self._is_news(failure.violation.clause):
            kept.append(failure)
        self._loaded = False

    def _is_news(self, clause: str) -> bool:
        known = any(each.violation.clause == clause for each in self.report.failures)
        return not known and (clause == NO_ANSWER or self.options.wanted(clause))

    def _out_of_time(self) -> bool:
        return time.monotonic() >= self._ends_at

    def _check_budget(self) -> None:
        report, options = self.report, self.options
        refusals = report.refused_models.total()
        spent = report.steps >= options.total_steps and (self._generated or not self._unreached(2))
        spent |= self._runaways >= _RUNAWAYS and not self._generated
        spent |= self._effort >= options.total_steps * _EFFORT_PER_STEP
        if len(report.breakdowns) >= (MAX_BREAKDOWNS if options.keep_going else 1):
            report.stopped_by = "breakdowns"
        elif report.failures and not options.keep_going:
            report.stopped_by = "violation"
        elif self._refused and (not self._generated or refusals > MAX_REFUSED_MODELS + report.runs):
            report.stopped_by = "no_model"
        elif self._out_of_time():
            report.stopped_by = "time"
        elif report.runs < options.runs and not spent:
            return
        self.finished = True
