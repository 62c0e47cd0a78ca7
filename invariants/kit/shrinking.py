"""Shrinking what was found in a scenario, by playing simpler ones until none shows the same.

An invariant holds for any model and steps. An expectation holds only for those that it was written
for, so a simpler scenario stands only if the `reference` engine still meets it.
"""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice

from attrs import evolve

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.kit.baseline import LOAD, PROTOCOL
from unstuck.invariants.kit.findings import Finding
from unstuck.invariants.kit.supervisor import Supervisor
from unstuck.invariants.kit.trial import EXPECTED, hold_trial
from unstuck.invariants.scripted import is_chosen, play
from unstuck.invariants.shrinking import simpler
from unstuck.models.scenario import Scenario, Step
from unstuck.models.scenario.patterns import labels_in

MAX_REPLAYS = 80  # for one failure


class Shrinker:
    """One fault can fail a hundred scenarios alike, so it plays no scenario twice."""

    def __init__(
        self, engine: Supervisor, reference: Adapter | None, out_of_time: Callable[[], bool]
    ) -> None:
        self._engine, self._reference, self._out_of_time = engine, reference, out_of_time
        self._found: dict[Hashable, list[Finding]] = {}
        self._replays_left = 0

    def shrink(self, finding: Finding) -> Finding:
        """After a success it goes on from where it was, and it ends with a round that has none.

        A breakdown stays as it is, since each replay of one would cost a restart or a time-out.
        """
        if finding.clause == PROTOCOL or (_is_expectation(finding) and not self._reference):
            return finding
        self._replays_left, start = MAX_REPLAYS, 0
        while True:
            for at, scenario in islice(enumerate(_candidates(finding)), start, None):
                if self._replays_left <= 0 or self._engine.given_up or self._out_of_time():
                    return finding
                if smaller := self._same_fault(finding, scenario):
                    finding, start = smaller, at
                    break
            else:
                if not start:
                    return finding
                start = 0

    def _same_fault(self, finding: Finding, scenario: Scenario) -> Finding | None:
        if scenario == finding.scenario:
            return None
        if _is_expectation(finding) and not self._has_grounds(scenario, finding.scenario):
            return None
        found = self._findings_of(scenario)
        if any(each.clause == PROTOCOL for each in found):
            self._replays_left = 0
        for each in found:
            if _fault(each) == _fault(finding) and each.scenario != finding.scenario:
                named = evolve(each.scenario, id=finding.source)
                return evolve(each, source=finding.source, scenario=named)
        return None

    def _has_grounds(self, scenario: Scenario, written: Scenario) -> bool:
        """It keeps each sort of command, or a story about a retry might come to have none."""
        assert self._reference
        if _sorts_of_command(scenario) != _sorts_of_command(written):
            return False
        result = play(scenario, self._reference, self._reference.hello())
        return result.failure is None and len(result.transcript) > len(scenario.steps)

    def _findings_of(self, scenario: Scenario) -> list[Finding]:
        about = None if scenario.invariant else (scenario.cut_from, scenario.clauses)
        key = about, scenario.load, scenario.steps
        if key not in self._found:
            trial = hold_trial(scenario, self._engine)
            self._replays_left -= bool(trial.transcript)
            self._found[key] = trial.findings
        return self._found[key]


def _is_expectation(finding: Finding) -> bool:
    return finding.violation.invariant == EXPECTED


def _sorts_of_command(scenario: Scenario) -> frozenset[str]:
    return evolve(scenario, processes=(), incident_policy=None).needs


def _fault(finding: Finding) -> tuple[object, ...]:
    """Only an invariant says the same thing in whatever words."""
    violation = finding.violation
    exact = _is_expectation(finding) or finding.clause == LOAD
    return violation.invariant, violation.clause, exact and (violation.message, violation.seen)


def _candidates(finding: Finding) -> Iterator[Scenario]:
    scenario = finding.scenario
    if _is_expectation(finding):
        *earlier, last = scenario.steps
        yield evolve(scenario, steps=(*(_bare(each, finding.clause) for each in earlier), last))
        for each in last.expectations if len(last.expectations) > 1 else ():
            others = tuple(other for other in last.expectations if other is not each)
            yield evolve(scenario, steps=(*earlier, evolve(last, expectations=others)))
    yield from simpler(scenario)


def _bare(step: Step, clause: str) -> Step:
    """What was met on the way would hold the model as it is. Labels and other rulings stay."""
    needed = (
        each
        for each in step.expectations
        if any(labels_in(each.pattern)) or (each.clause != clause and is_chosen(each.clause))
    )
    return Step(step.action, tuple(needed))
