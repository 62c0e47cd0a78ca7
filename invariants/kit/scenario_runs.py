"""One scenario on one engine, held to its own expectations and to the invariants."""

from collections import Counter
from collections.abc import Callable, Sequence

from attrs import Factory, define, evolve

from unstuck.invariants import scripted
from unstuck.invariants.adapter import AdapterError, Explorable
from unstuck.invariants.judge import Judge, KnownDifferences, Violation, holds
from unstuck.invariants.kit.findings import EngineFinding, Symptom, breakdown, recorded, refusal
from unstuck.invariants.kit.supervisor import Supervisor
from unstuck.invariants.lockstep import AGREES
from unstuck.invariants.story.contrast import contrast
from unstuck.invariants.transcript import Exchange
from unstuck.models.capabilities import FIELDS
from unstuck.models.commands import Load
from unstuck.models.observation import Greeting, Loaded, Observation
from unstuck.models.scenario import Scenario

EXPECTED = "as_the_scenario_expects"

_LISTS = {part: part for part in ("work", "tokens", "incidents")}
_LISTS |= {"unclosed": "incidents", "matches": "incidents"}
_PARTS = {
    "refused": "the answer to the last command is",
    "unchanged": "what the last command should have left alone is",
    "status": "the instance's status is",
    "now": "the time is",
    "has_incidents": 'the "active with incidents" predicate is',
    "work": "the work on offer is",
    "unclosed": "the unclosed incidents are",
    "matches": "the incidents that the query found are",
    "facts_among": "the facts are",
    "each_fact": "the facts are",
    "uncompensated": "the calls that were not compensated are",
}


@define
class ScenarioRun:
    """Of the scenario's clauses, `passed` holds those that were checked in full and met, and
    `unsupported` those that need what the engine is `lacking`. The `obstacle` kept the rest from
    being checked. `checks` counts, by clause, how often an invariant applied.
    """

    scenario: Scenario
    greeting: Greeting | None = None
    outcome: scripted.Ending = "inconclusive"
    transcript: tuple[Exchange, ...] = ()
    passed: frozenset[str] = frozenset()
    unsupported: frozenset[str] = frozenset()
    lacking: frozenset[str] = frozenset()
    obstacle: str = ""
    findings: list[EngineFinding] = Factory(list)
    checks: Counter[str] = Factory(Counter)


def run_scenario(
    scenario: Scenario, engine: Supervisor, reference: Callable[[], Explorable] | None = None
) -> ScenarioRun:
    """Only a failure that lock step found is compared with the `reference` again."""
    greeting = engine.hello()
    if withdrawn := sorted(scenario.needs.intersection(engine.withdrawn)):
        return ScenarioRun(scenario, greeting, obstacle=engine.withdrawn[withdrawn[0]])
    engine.exchanges.clear()
    try:
        result = scripted.play(scenario, engine, greeting)
    except AdapterError as error:
        played = ScenarioRun(scenario, greeting, transcript=tuple(engine.exchanges))
        played.findings.append(breakdown(scenario.id, str(error), played.transcript))
        played.obstacle = f"the adapter broke down on {played.findings[0].clause}"
    else:
        played = _from_result(result, greeting)
    if played.transcript[1:]:
        compared = reference() if reference and scenario.invariant == AGREES else None
        found = violations_in(
            played.transcript, greeting, compared, scenario.in_doubt, played.checks
        )
        for violation, length in found:
            _add(played, recorded(scenario.id, violation, played.transcript[:length]))
    if scenario.invariant and played.outcome == "inconclusive" and not played.findings:
        played.passed = frozenset(scenario.clauses)  # a saved failure that no longer happens
    return played


def violations_in(
    transcript: Sequence[Exchange],
    greeting: Greeting,
    reference: Explorable | None = None,
    in_doubt: Sequence[str] = (),
    checks: Counter[str] | None = None,
) -> list[tuple[Violation, int]]:
    """The first violation with each symptom, and how many exchanges it took. `checks` is added to.

    The transcript begins with a `Load`. Every answer is judged, whatever has failed before it.
    """
    load = transcript[0][0]
    assert isinstance(load, Load)
    known = KnownDifferences({*in_doubt} - FIELDS.keys(), {*in_doubt} & FIELDS.keys())
    judge = Judge(load, greeting, reference, known)
    return judged(transcript, judge, Counter() if checks is None else checks)


def judged(
    transcript: Sequence[Exchange], judge: Judge, checks: Counter[str]
) -> list[tuple[Violation, int]]:
    """As `violations_in`, by a judge that has had the transcript's first `Load`."""
    found: dict[Symptom, tuple[Violation, int]] = {}
    for length, (request, answer) in enumerate(transcript[1:], start=2):
        if isinstance(request, Load):
            judge.load(request)
        elif isinstance(answer, Observation):
            for violation in judge.observe(request, answer):
                found.setdefault(Symptom.of(violation), (violation, length))
    if transcript[-1][1] is not None and isinstance(stall := holds(judge), Violation):
        found.setdefault(Symptom.of(stall), (stall, len(transcript)))
    for (_, clause), count in judge.applied.items():
        checks[clause] += count
    judge.applied.clear()
    return list(found.values())


def _from_result(result: scripted.Result, greeting: Greeting) -> ScenarioRun:
    scenario, transcript = result.scenario, result.transcript
    played = ScenarioRun(scenario, greeting, result.outcome, transcript, result.passed)
    played.unsupported, played.lacking = result.unsupported, result.lacking
    last = transcript[-1][1] if transcript else None
    if isinstance(last, Loaded) and last.rejected is not None and not last.declined:
        played.findings.append(refusal(scenario.id, last.rejected, transcript))
        played.obstacle = "the engine refused a model"
    elif result.mismatches:
        played.obstacle = f"it differs on {result.mismatches[-1].clause}"
    elif result.lacking:
        played.obstacle = f"it takes {', '.join(sorted(result.lacking))} to tell a ruling's effects"
    for mismatch in result.mismatches:
        _add(played, _unmet(result, mismatch))
    return played


def _unmet(result: scripted.Result, mismatch: scripted.UnmetExpectation) -> EngineFinding:
    """Only the steps after it can go: without an earlier one, its expectation has no ground."""
    played, clause = result.scenario, mismatch.clause
    message = f"{_PARTS.get(mismatch.part, f'the {mismatch.part} are')} not as expected"
    expected, seen = contrast(mismatch.expected, mismatch.seen, mismatch.part)
    name = f"{_LISTS[mismatch.part]}: " if mismatch.part in _LISTS else ""
    violation = Violation(EXPECTED, clause, message, name + expected, name + seen, mismatch.field)
    cut = evolve(played, steps=played.steps[: mismatch.step], cut_from=played.cut_from or played.id)
    transcript = result.transcript[: mismatch.step + 1]
    own = (played.id,) if clause in played.clauses else ()
    return EngineFinding(played.id, violation, cut, transcript, failed=own)


def _add(played: ScenarioRun, finding: EngineFinding) -> None:
    """A run keeps the earliest finding with each symptom, and an invariant's on a tie."""
    for at, other in enumerate(played.findings):
        if other.symptom == finding.symptom:
            is_invariant = finding.violation.invariant != EXPECTED
            if finding.length < other.length + is_invariant:
                played.findings[at] = evolve(finding, failed=other.failed)
            return
    played.findings.append(finding)
