"""Making a finding short, within a budget, and telling whether it is flaky.

An invariant holds for any model and steps. An expectation holds only for those that it was written
for, so a simpler scenario stands only if the `reference` engine still meets it.
"""

from collections.abc import Callable, Iterator

from attrs import evolve

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.kit.findings import LOAD, EngineFinding, Symptom
from unstuck.invariants.kit.scenario_runs import EXPECTED, run_scenario
from unstuck.invariants.kit.supervisor import Supervisor
from unstuck.invariants.scripted import is_chosen, play
from unstuck.invariants.shrinking import shrink, simpler
from unstuck.models.scenario import Scenario, ScenarioStep
from unstuck.models.scenario.patterns import labels_in

REPEATS = 3  # replays that must all show a failure, or it is flaky
# For one failure. Each crash costs a restart of the adapter, and each hang a time-out too.
MAX_REPLAYS, MAX_CRASHES, MAX_HANGS = 80, 20, 6


class _BudgetSpentError(Exception):
    pass


class Shrinker:
    def __init__(
        self,
        engine: Supervisor,
        reference: Callable[[], Explorable] | None,
        out_of_time: Callable[[], bool],
    ) -> None:
        self._engine, self._reference, self._out_of_time = engine, reference, out_of_time

    def shrink(self, finding: EngineFinding) -> EngineFinding:
        best, replays = finding, 0
        beside: set[Symptom] = set()  # what else goes wrong in its story as it was found

        def shows(scenario: Scenario) -> EngineFinding | None:
            nonlocal replays
            spent = replays >= MAX_REPLAYS or tally.breakdowns >= MAX_CRASHES
            if spent or tally.hangs >= MAX_HANGS or self._engine.given_up or self._out_of_time():
                raise _BudgetSpentError
            played = run_scenario(scenario, self._engine, self._reference)
            replays += bool(played.transcript)
            symptoms = {each.symptom for each in played.findings}
            beside.update(symptoms if scenario is finding.scenario else ())
            same = (each for each in played.findings if _fault(each) == _fault(finding))
            # With a new symptom, it may have become the story of another cause.
            return next(same, None) if symptoms <= beside else None

        def fails(scenario: Scenario) -> Scenario | None:
            nonlocal best
            if _is_expectation(finding) and not self._has_grounds(scenario, finding.scenario):
                return None
            if (found := shows(scenario)) is None:
                return None
            smaller = evolve(found.scenario, id=finding.source, in_doubt=scenario.in_doubt)
            best = evolve(
                best, violation=found.violation, scenario=smaller, transcript=found.transcript
            )
            return smaller

        with self._engine.aside() as tally:
            try:
                if not all(shows(finding.scenario) for _ in range(REPEATS)):
                    return evolve(finding, repeats=False)
                shrink(finding.scenario, fails, lambda each: _candidates(each, finding))
            except _BudgetSpentError:
                pass
        return best

    def _has_grounds(self, scenario: Scenario, written: Scenario) -> bool:
        """It keeps each sort of command, or a story about a retry might come to have none."""
        if not self._reference or _sorts_of_command(scenario) != _sorts_of_command(written):
            return False
        reference = self._reference()
        result = play(scenario, reference, reference.hello())
        return result.failure is None and len(result.transcript) > len(scenario.steps)


def _is_expectation(finding: EngineFinding) -> bool:
    return finding.violation.invariant == EXPECTED


def _sorts_of_command(scenario: Scenario) -> frozenset[str]:
    return evolve(scenario, processes=(), incident_policy=None).needs


def _fault(finding: EngineFinding) -> tuple[object, ...]:
    """An invariant says the same thing in whatever words. So may an adapter that breaks down."""
    violation = finding.violation
    exact = _is_expectation(finding) or finding.symptom == (LOAD, None)
    return violation.invariant, finding.symptom, exact and (violation.message, violation.seen)


def _candidates(scenario: Scenario, finding: EngineFinding) -> Iterator[Scenario]:
    if _is_expectation(finding):
        *earlier, last = scenario.steps
        yield evolve(scenario, steps=(*(_bare(each, finding.clause) for each in earlier), last))
        for each in last.expectations if len(last.expectations) > 1 else ():
            others = tuple(other for other in last.expectations if other is not each)
            yield evolve(scenario, steps=(*earlier, evolve(last, expectations=others)))
    yield from simpler(scenario)


def _bare(step: ScenarioStep, clause: str) -> ScenarioStep:
    """What was met on the way would hold the model as it is. Labels and other rulings stay."""
    needed = (
        each
        for each in step.expectations
        if any(labels_in(each.pattern)) or (each.clause != clause and is_chosen(each.clause))
    )
    return ScenarioStep(step.action, tuple(needed))
