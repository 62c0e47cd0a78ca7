"""From scenario runs and findings to a verdict on each clause, and on the engine."""

from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal, TypeAlias

from attrs import Factory, define, evolve, frozen

from unstuck.invariants.adapter import open_reference
from unstuck.invariants.judge import INVARIANTS
from unstuck.invariants.kit.baseline import Baseline, Known
from unstuck.invariants.kit.findings import LOAD, SEARCH, TABLE, EngineFinding
from unstuck.invariants.kit.options import DEFAULT_RUNS, DEFAULT_SEED, Options
from unstuck.invariants.kit.scenario_runs import ScenarioRun, violations_in
from unstuck.invariants.scripted import DECLINED, is_chosen, play
from unstuck.models.observation import Greeting
from unstuck.spec.clauses import CLAUSES, Clause

Standing: TypeAlias = Literal["passed", "failed", "partly_checked", "inconclusive", "not_supported"]
Conclusion: TypeAlias = Literal["conforms", "does_not_conform", "incomplete", "nothing_proved"]
EXIT_CODES: dict[Conclusion, int] = {
    "conforms": 0,
    "does_not_conform": 1,
    "incomplete": 2,
    "nothing_proved": 2,
}


@frozen
class ClauseVerdict:
    """`scenarios` counts those that the engine supports, and `checks` how often an invariant
    applied. `why` says what stood in the way of a clause that neither passed nor failed.

    `lacking` is the least that the engine would need for one more of the clause's scenarios.
    """

    clause: Clause
    outcome: Standing
    scenarios: int
    scenarios_passed: int
    checks: int
    findings: tuple[EngineFinding, ...] = ()
    lacking: tuple[str, ...] = ()
    why: str = ""

    @property
    def judged(self) -> bool:
        return self.outcome in ("passed", "failed")

    @property
    def unfinished(self) -> bool:
        return self.outcome in ("partly_checked", "inconclusive")


@define
class Searched:
    """What the table or the random search did. `compared` of its `steps` were in lock step."""

    runs: int = 0
    steps: int = 0
    compared: int = 0
    cut_short: str | None = None


@define(slots=False)
class Verdicts:
    """All that a run of the kit found. There is one finding for each cause, required ones first.

    `cut_short` says why the scenarios were not all played. `in_doubt` holds the rulings that the
    engine did not show that it follows.
    """

    options: Options
    greeting: Greeting | None = None
    scenario_runs: list[ScenarioRun] = Factory(list)
    findings: list[EngineFinding] = Factory(list)
    checks: Counter[str] = Factory(Counter)
    table: Searched = Factory(Searched)
    search: Searched = Factory(Searched)
    in_lock_step: bool = False
    in_doubt: frozenset[str] = frozenset()
    saw_incident: bool = False
    cut_short: str | None = None

    @cached_property
    def clauses(self) -> dict[str, ClauseVerdict]:
        """The selected clauses, in the contract's order."""
        return {
            id: self._verdict(each) for id, each in CLAUSES.items() if id in self.options.clauses
        }

    @property
    def runs(self) -> int:
        return self.search.runs

    @property
    def commands(self) -> int:
        played = sum(max(len(each.transcript) - 1, 0) for each in self.scenario_runs)
        return played + self.table.steps + self.search.steps

    @property
    def compared(self) -> float:
        """The share of the table's and the search's steps that lock step compared."""
        steps = self.table.steps + self.search.steps
        return (self.table.compared + self.search.compared) / (steps or 1)

    @property
    def declined(self) -> int:
        """How many scenarios the engine could not express."""
        return sum(DECLINED in each.lacking for each in self.scenario_runs)

    @property
    def breakdowns(self) -> list[EngineFinding]:
        """Where the adapter gave no answer, or refused a model."""
        return [each for each in self.findings if each.is_breakdown]

    def known(self, finding: EngineFinding) -> Known | None:
        return self._baseline.find(finding)

    def counts(self, finding: EngineFinding) -> bool:
        """Whether this finding keeps the engine from conforming."""
        return self._binds(finding) and self.known(finding) is None

    def excuse(self, verdict: ClauseVerdict) -> str:
        """Why a clause that did not pass does not count against the engine."""
        if known := next(filter(None, map(self.known, verdict.findings)), None):
            return f"a known failure: {known.reason}"
        if verdict.findings:
            return f"it is not required: {verdict.findings[0].summary}"
        return f"{verdict.outcome.replace('_', ' ')}: {verdict.why}"

    @cached_property
    def unchecked(self) -> list[ClauseVerdict]:
        """The binding clauses that were not checked in full, unless the baseline allows it."""
        return [
            each
            for id, each in self.clauses.items()
            if each.unfinished and self.options.binds(id) and not self._may_be_unfinished(id)
        ]

    @cached_property
    def departures(self) -> list[str]:
        """How the run departs from its baseline, new failures apart."""
        return list(self._departures())

    @property
    def unproved(self) -> str | None:
        """Why the run shows nothing about the engine, if it does not."""
        if self.cut_short:
            return self.cut_short
        standings = {each.outcome for each in self.clauses.values()}
        if standings <= {"not_supported", "inconclusive"}:
            return "no clause could be judged"
        # A filter may select only scenarios that have no incident.
        played_all = self.scenario_runs and all(each.passed for each in self.scenario_runs)
        if not (self.saw_incident or played_all):
            return "no incident was ever raised, and the contract is about incidents"
        return None

    @property
    def conclusion(self) -> Conclusion:
        against = [each for each in self.findings if self.counts(each)]
        if any(not each.is_breakdown for each in against):
            return "does_not_conform"
        if (against or self.departures) and (self.saw_incident or not self.unproved):
            return "does_not_conform"
        if self.unproved:
            return "nothing_proved"
        return "incomplete" if self.unchecked else "conforms"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.conclusion]

    def held_to(self, baseline: Baseline) -> "Verdicts":
        return evolve(self, options=evolve(self.options, baseline=baseline))

    def as_baseline(self) -> Baseline:
        """The baseline that this run would meet. Reasons stay, and so does what it did not try."""
        old, found = self._baseline, {each.symptom for each in self.findings}
        entries = [self._entry(each) for each in self.findings if self._binds(each)]
        entries += [
            evolve(each, scenario=left)
            for each in old.known_failures
            if each.symptom not in {entry.symptom for entry in entries}
            if (left := each.scenario if each.symptom in found else self._untried(each))
        ]
        order = [*CLAUSES, LOAD]
        entries.sort(key=lambda each: (order.index(each.clause), each.field or ""))
        now = self.clauses
        judged = [id for id in CLAUSES if (now[id].judged if id in now else id in old.judged)]
        partly = [
            id
            for id in CLAUSES
            if (now[id].unfinished if id in now else id in old.partly_checked)
            and (self.options.binds(id) or id in old.partly_checked)
        ]
        return Baseline(tuple(judged), tuple(entries), tuple(partly))

    @property
    def _baseline(self) -> Baseline:
        return self.options.baseline or Baseline()

    def _binds(self, finding: EngineFinding) -> bool:
        return finding.is_breakdown or self.options.binds(finding.clause)

    # Each clause's verdict

    def _verdict(self, clause: Clause) -> ClauseVerdict:
        id = clause.id
        scenario_runs = [each for each in self.scenario_runs if id in each.scenario.clauses]
        supported = [each for each in scenario_runs if id not in each.unsupported]
        passed = sum(id in each.passed for each in supported)
        lacks = [tuple(sorted(each.lacking)) for each in scenario_runs if id in each.unsupported]
        lacking: tuple[str, ...] = min(filter(None, lacks), key=len, default=())
        findings = [each for each in self.findings if id == each.clause]
        findings += [each for each in self.findings if id in each.also]
        outcome: Standing
        if findings:
            outcome, why = "failed", ""
        elif scenario_runs and not supported:
            outcome, why = "not_supported", f"it needs {', '.join(lacking) or 'more fields'}"
        elif why := self._obstacles(id, supported):
            outcome = "partly_checked" if passed or self.checks[id] else "inconclusive"
        else:
            outcome = "passed"
        counts = len(supported), passed, self.checks[id]
        return ClauseVerdict(clause, outcome, *counts, tuple(findings), lacking, why)

    def _obstacles(self, clause: str, scenario_runs: list[ScenarioRun]) -> str:
        """To pass, each scenario must run to its end, and an invariant apply if any could."""
        if not scenario_runs:
            return self.cut_short or "its scenarios were left out"
        if stopped := {each.obstacle for each in scenario_runs if clause not in each.passed}:
            reasons = sorted(each or "a scenario did not get to its end" for each in stopped)
            return "; ".join(reasons)
        missed = not self.checks[clause] and self._could_apply(clause, scenario_runs)
        return "its invariant never applied" if missed else ""

    def _could_apply(self, clause: str, scenario_runs: list[ScenarioRun]) -> bool:
        """Whether one does on the reference engine, if that declares no more than this one.

        A run in which this engine took another ruling is no guide: the invariant may need ours.
        """
        checks = Counter[str]()
        if self.greeting and any(each.clause == clause for each in INVARIANTS):
            for each in scenario_runs:
                if not any(is_chosen(finding.clause) for finding in each.findings):
                    transcript = play(each.scenario, open_reference(), self.greeting).transcript
                    violations_in(transcript, self.greeting, checks=checks)
        return checks[clause] > 0

    # The baseline

    def _may_be_unfinished(self, clause: str) -> bool:
        """A flaky failure may stop any scenario, so no list can hold all that it hinders."""
        flaky = {each.symptom for each in self._baseline.known_failures if each.flaky}
        return clause in self._baseline.partly_checked or any(
            finding.symptom in flaky
            for played in self.scenario_runs
            if clause in played.scenario.clauses
            for finding in played.findings
        )

    def _entry(self, finding: EngineFinding) -> Known:
        old = self._baseline
        same = old.entries_for(finding)
        if len(same) == 1 and old.find(finding) and self._is_current(same[0], finding):
            return same[0]
        alike = (each for each in old.known_failures if each.clause == finding.clause)
        earlier = same or [each for each in alike if any(map(each.names, finding.sources))]
        return Known(
            finding.failed or finding.sources[:1],
            finding.clause,
            " ".join(dict.fromkeys(each.reason for each in earlier)) or finding.summary,
            finding.symptom.field,
            finding.also,
            flaky=not finding.repeats or any(each.flaky for each in same),
        )

    def _is_current(self, known: Known, finding: EngineFinding) -> bool:
        return not self._outdated(known) and (finding.repeats or known.flaky)

    def _departures(self) -> Iterator[str]:
        for known in self._baseline.known_failures:
            for pattern in self._outdated(known):
                if self._named_by(pattern) or pattern in (SEARCH, TABLE):
                    yield f"the known failure of {known.symptom} in {pattern} no longer happens"
                else:
                    yield f"the known failure of {known.symptom} names no scenario: {pattern}"
        for id in self._baseline.judged if not self.cut_short else ():
            verdict = self.clauses.get(id)
            if verdict and not verdict.judged and not self._may_be_unfinished(id):
                yield f"{id} is no longer judged: {verdict.why}"

    def _outdated(self, known: Known) -> list[str]:
        """The places where the run did all that might show this failure, and did not see it."""
        found = (each for played in self.scenario_runs for each in played.findings)
        seen = [it.source for it in found if it.symptom == known.symptom or it.clause in known.also]
        broken = any(known.clause in (each.clause, *each.also) for each in self.findings)
        untried = self._untried(known)
        return [
            pattern
            for pattern in known.scenario
            if pattern not in untried
            if not (broken and fnmatchcase(SEARCH, pattern) | fnmatchcase(TABLE, pattern))
            if not any(fnmatchcase(source, pattern) for source in seen)
        ]

    def _untried(self, known: Known) -> tuple[str, ...]:
        if known.flaky or self.cut_short or known.clause not in (LOAD, *self.options.clauses):
            return known.scenario
        options = self.options
        whole = options.clauses == CLAUSES.keys() and options.scenarios
        usual = (options.seed, self.search.runs) == (DEFAULT_SEED, DEFAULT_RUNS)
        flaky = {each.symptom for each in self._baseline.known_failures if each.flaky}
        tried = {
            each.scenario.id
            for each in self.scenario_runs
            if flaky.isdisjoint(finding.symptom for finding in each.findings)
        }
        tried |= {SEARCH} if whole and usual else set()
        tried |= {TABLE} if whole and options.table and not self.table.cut_short else set()
        return tuple(
            pattern
            for pattern in known.scenario
            if not tried.issuperset(self._named_by(pattern) or {pattern} & {SEARCH, TABLE})
        )

    def _named_by(self, pattern: str) -> set[str]:
        return {each.id for each in self.options.every_scenario if fnmatchcase(each.id, pattern)}
