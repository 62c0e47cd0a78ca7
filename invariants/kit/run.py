"""A whole run of the kit, and the replay of one scenario."""

import time
from collections.abc import Callable
from functools import partial

from attrs import evolve

from unstuck.invariants.adapter import DEFAULT_TIMEOUT, AdapterError, open_reference
from unstuck.invariants.combinations import cover
from unstuck.invariants.judge import KnownDifferences, Violation
from unstuck.invariants.kit.causes import by_cause
from unstuck.invariants.kit.control import controlled
from unstuck.invariants.kit.findings import (
    SEARCH,
    TABLE,
    EngineFinding,
    Symptom,
    breakdown,
    recorded,
    refusal,
)
from unstuck.invariants.kit.options import Options
from unstuck.invariants.kit.scenario_runs import EXPECTED, ScenarioRun, run_scenario, violations_in
from unstuck.invariants.kit.shrinking import Shrinker
from unstuck.invariants.kit.supervisor import OpenAdapter, Supervisor
from unstuck.invariants.kit.verdicts import Searched, Verdicts
from unstuck.invariants.lockstep import AGREES
from unstuck.invariants.scripted import is_chosen
from unstuck.invariants.search import Counterexample, Report, search
from unstuck.invariants.search.doubts import rulings_in_doubt
from unstuck.invariants.transcript import Exchange
from unstuck.models.observation import Loaded
from unstuck.models.scenario import Scenario

MAX_BREAKDOWNS_IN_A_SEARCH = 10


def conform(open_adapter: OpenAdapter, options: Options | None = None) -> Verdicts:
    """Judge an engine. Whatever its adapter does wrong is in the result, and is never raised."""
    options = options or Options()
    with Supervisor(open_adapter, options.timeout) as engine:
        return _Run(engine, options).to_the_end()


def replay(
    scenario: Scenario, open_adapter: OpenAdapter, timeout: float = DEFAULT_TIMEOUT
) -> ScenarioRun:
    """Play one scenario. Raises `AdapterError` if the adapter does not get past `hello`.

    A difference on a ruling is among the findings only if the scenario is about it.
    """
    with Supervisor(open_adapter, timeout) as engine:
        played = run_scenario(scenario, engine, open_reference)
    played.findings = [
        each
        for each in played.findings
        if each.clause in scenario.clauses
        or each.violation.invariant == EXPECTED
        or (each.symptom.level != "chosen" and each.violation.invariant != AGREES)
    ]
    return played


class _Run:
    """Scenarios name the clauses that are broken, and show which rulings are in doubt. Then the
    table and the search hold the engine in lock step with the reference, around those rulings."""

    def __init__(self, engine: Supervisor, options: Options) -> None:
        self._engine, self._options = engine, options
        self._ends_at = time.monotonic() + options.seconds
        self._verdicts = Verdicts(options)
        self._known = KnownDifferences()
        self._runs: list[list[EngineFinding]] = []  # what went wrong in each
        self._shrunk: list[EngineFinding] = []  # those that a search has made short already

    def to_the_end(self) -> Verdicts:
        verdicts, engine, options = self._verdicts, self._engine, self._options
        try:
            verdicts.greeting = engine.hello()
        except AdapterError as error:
            verdicts.cut_short = str(error)
            return verdicts
        verdicts.in_lock_step = options.reference is not None and not engine.is_the_reference
        if options.scenarios:
            self._play_scenarios()
        self._note_doubts()
        for played in verdicts.scenario_runs:
            self._note_scenario(played)
        if options.table:
            verdicts.table = self._explore(TABLE, partial(cover, strength=options.strength))
        if options.runs:
            verdicts.search = self._explore(SEARCH, search)
        verdicts.findings = self._causes()
        verdicts.saw_incident = engine.saw_incident
        return verdicts

    def _reason_to_stop(self) -> str | None:
        return self._engine.given_up or ("time ran out" if self._out_of_time() else None)

    def _out_of_time(self) -> bool:
        return time.monotonic() >= self._ends_at

    def _play_scenarios(self) -> None:
        verdicts, options = self._verdicts, self._options
        scenarios = [each for each in options.every_scenario if options.clauses & {*each.clauses}]
        for done, scenario in enumerate(scenarios):
            options.on_progress("scenarios", done, len(scenarios))
            if reason := self._reason_to_stop():
                verdicts.scenario_runs += (
                    ScenarioRun(each, obstacle=reason) for each in scenarios[done:]
                )
                verdicts.cut_short = f"{reason}, after {done} of {len(scenarios)} scenarios"
                return
            played = run_scenario(scenario, self._engine, options.reference)
            verdicts.scenario_runs.append(played)
            verdicts.checks += played.checks

    def _note_scenario(self, played: ScenarioRun) -> None:
        if (findings := self._controlled(played.findings)) != played.findings:
            played.findings, played.obstacle = findings, f"it differs on {findings[-1].clause}"
        self._note(played.findings)

    def _controlled(self, findings: list[EngineFinding]) -> list[EngineFinding]:
        if not self._verdicts.in_lock_step or self._reason_to_stop():
            return findings
        return controlled(findings, self._engine, self._known.rulings)

    def _note(self, findings: list[EngineFinding]) -> None:
        for each in findings:
            if not each.is_breakdown:
                self._known.add(each.violation)
        wanted = self._options.clauses
        self._runs.append([each for each in findings if each.clause in wanted or each.is_breakdown])

    def _note_doubts(self) -> None:
        """A ruling is in doubt unless the engine has passed each of its scenarios."""
        options, scenario_runs = self._options, self._verdicts.scenario_runs
        for played in scenario_runs:
            self._known.rulings |= set(filter(is_chosen, played.scenario.clauses)) - played.passed
            differed = (each for each in played.findings if each.symptom.level != "required")
            self._known.rulings |= {each.clause for each in differed}
        will_compare = self._verdicts.in_lock_step and options.explores
        some_left_out = len(scenario_runs) < len(options.every_scenario)
        if some_left_out and will_compare and not self._reason_to_stop():
            with self._engine.aside():
                self._known.rulings |= rulings_in_doubt(self._engine, self._engine.hello()).rulings
        self._verdicts.in_doubt = frozenset(self._known.rulings)

    def _explore(self, source: str, explore: Callable[..., Report]) -> Searched:
        options, engine = self._options, self._engine
        if reason := self._reason_to_stop():
            return Searched(cut_short=f"did not start: {reason}")

        def on_progress(report: Report) -> None:
            engine.exchanges.clear()
            options.on_progress(source, report.runs, report.planned)

        # More of the same would be costly to shrink, and would be put down to the same cause.
        found = [each for run in self._runs for each in run]
        symptoms = {each.symptom for each in found}
        broken = {each.violation.invariant for each in found if not each.symptom.field} - {AGREES}

        def is_old(violation: Violation) -> bool:
            return Symptom.of(violation) in symptoms or violation.invariant in broken

        engine.refusals.clear()
        report = explore(
            engine,
            seed=options.seed,
            runs=options.runs,
            seconds=self._ends_at - time.monotonic(),
            keep_going=True,
            max_breakdowns=MAX_BREAKDOWNS_IN_A_SEARCH,
            compare=self._verdicts.in_lock_step,
            known=self._known,
            wanted=options.clauses.__contains__,
            ignores=lambda each: self._is_excused(each) or is_old(each),
            ends_run=lambda clause: False,
            stop=lambda: engine.given_up,
            on_progress=on_progress,
        )
        for (_, clause), count in report.applied.items():
            self._verdicts.checks[clause] += count
        for failure in report.failures:
            self._note_counterexample(source, failure)
        for each in report.breakdowns:
            self._note([breakdown(source, each.violation.message, _transcript(each))])
        if engine.refusals:
            load, reason = min(engine.refusals, key=lambda each: len(each[0].bpmn or ""))
            self._note([refusal(source, reason, [(load, Loaded(reason))])])
        return Searched(report.runs, report.steps, report.compared, report.cut_short)

    def _is_excused(self, violation: Violation) -> bool:
        """A ruling in doubt could explain it, which is no evidence that the ruling is broken."""
        return violation.invariant == AGREES and violation.clause in self._verdicts.in_doubt

    def _note_counterexample(self, source: str, failure: Counterexample) -> None:
        """What else the judge sees in its story may turn out to be its cause."""
        transcript, masked = _transcript(failure), self._known.fields - {failure.violation.field}
        doubts = tuple(sorted(self._known.rulings | masked))
        reference = open_reference() if self._verdicts.in_lock_step else None
        finding = evolve(recorded(source, failure.violation, transcript), repeats=failure.repeats)
        others = [
            recorded(source, violation, transcript[:length])
            for violation, length in violations_in(
                transcript, self._engine.hello(), reference, doubts
            )
            if Symptom.of(violation) != finding.symptom and not self._is_excused(violation)
        ]
        self._shrunk.append(finding)
        self._note(self._controlled([each.doubting(doubts) for each in (finding, *others)]))

    def _doubts_behind(self, finding: EngineFinding) -> tuple[str, ...]:
        """The fewest rulings and fields that a replay must doubt to blame the same clause."""
        needed, greeting = list(finding.scenario.in_doubt), self._engine.hello()
        for doubt in finding.scenario.in_doubt:
            fewer = [each for each in needed if each != doubt]
            found = violations_in(finding.transcript, greeting, open_reference(), fewer)
            if any(Symptom.of(violation) == finding.symptom for violation, _ in found):
                needed = fewer
        return tuple(needed)

    def _causes(self) -> list[EngineFinding]:
        """A ruling in doubt can spoil a control run. So there is another once a story is short."""
        options = self._options
        shrinker = Shrinker(self._engine, options.reference, self._out_of_time)
        short = [each.transcript for each in self._shrunk]
        causes = by_cause(self._runs)
        for at, found in enumerate(causes):
            options.on_progress("shrinking", at, len(causes))
            finding = found if found.transcript in short else shrinker.shrink(found)
            if finding.transcript != found.transcript and self._controlled([finding]) != [finding]:
                self._runs = [
                    [it for it in run if it.transcript != found.transcript] for run in self._runs
                ]
                return self._causes()
            causes[at] = finding.doubting(self._doubts_behind(finding))
        return causes


def _transcript(found: Counterexample) -> list[Exchange]:
    return [(found.scenario.load, Loaded() if found.transcript else None), *found.transcript]
