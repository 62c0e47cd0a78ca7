"""No false alarms: on the reference engine, on one that shows less, or one that rules otherwise."""

from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from attrs import evolve

from support.judging import ALL, DECLARED, GREETING, judged, scenario_runs
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.judge import INVARIANTS, KnownDifferences, Violation, holds
from unstuck.invariants.scripted import play
from unstuck.models.commands import Load, Query
from unstuck.models.scenario import read_scenario
from unstuck.spec.clauses import CLAUSES


@cache
def runs():
    """The scenarios, and the corners in which a judge has given a false alarm."""
    corners = {}
    for path in sorted(Path(__file__).with_name("corners").glob("*.yaml")):
        scenario = read_scenario(path)
        corners[path.stem] = play(scenario, ReferenceAdapter(), GREETING).transcript
        assert len(corners[path.stem]) > len(scenario.steps), path.stem
    return scenario_runs() | corners


@pytest.mark.parametrize("shown", DECLARED)
def test_the_reference_engine_breaks_nothing(shown):
    steps = compared = 0
    for name, transcript in runs().items():
        judge, violations = judged(transcript, DECLARED[shown], ReferenceAdapter())
        assert violations == [], name
        assert not isinstance(holds(judge), Violation), name
        steps, compared = steps + judge.steps, compared + judge.compared
    assert compared > 0.9 * steps


def test_every_invariant_applies_in_some_scenario():
    applied = Counter()
    for transcript in scenario_runs().values():
        judge, _ = judged(transcript)
        holds(judge)
        applied += judge.applied
    assert [each.name for each in INVARIANTS if not applied[each.name, each.clause]] == []


def test_every_invariant_is_stated_in_terms_of_the_contract():
    assert len({each.name for each in INVARIANTS}) == len(INVARIANTS)
    for invariant in INVARIANTS:
        assert invariant.statement.endswith(".")
        assert invariant.clause in CLAUSES
        assert invariant.needs <= ALL


def test_every_required_clause_that_observations_can_decide_has_an_invariant():
    required = {id for id, clause in CLAUSES.items() if clause.level == "required"}
    # Which handlers must run after an error boundary takes an interpreter to say.
    assert required - {each.clause for each in INVARIANTS} == {"LEDGER-6"}


def incidents(change):
    return lambda seen: evolve(seen, incidents=tuple(map(change, seen.incidents)))


def retrying_shown_as(state):
    def alter(seen):
        seen = incidents(lambda i: evolve(i, state=state) if i.state == "retrying" else i)(seen)
        failed = {i.activation for i in seen.unclosed_incidents}
        tokens = [t if t.activation in failed else evolve(t, state="waiting") for t in seen.tokens]
        return evolve(seen, has_incidents=bool(failed), tokens=tuple(tokens), facts=())

    return alter


def backwards(seen):
    parts = ("work", "incidents", "tokens", "tracks", "subscriptions")
    return evolve(seen, **{part: getattr(seen, part)[::-1] for part in parts})


OTHER_ANSWERS = {
    "an incident stays open during its retry": ("RETRY-7", retrying_shown_as("open")),
    "attempts count from zero": (
        "RETRY-4",
        incidents(lambda i: evolve(i, attempts=i.attempts - 1)),
    ),
    "every cause has one class": (
        "RAISE-17",
        incidents(lambda i: evolve(i, cause_class="task_error")),
    ),
    "nothing is refused, only ignored": ("ACT-6", lambda seen: evolve(seen, rejected=None)),
    "lists are in another order": (None, backwards),
}


@pytest.mark.parametrize("shown", ["all", "work"])
@pytest.mark.parametrize("answer", OTHER_ANSWERS)
def test_another_ruling_breaks_no_required_clause(answer, shown):
    clause, alter = OTHER_ANSWERS[answer]
    reported, known = set(), KnownDifferences({clause} - {None})
    for name, transcript in scenario_runs().items():
        if any(isinstance(command, Query) for command, _ in transcript):
            continue  # Altering an answer leaves its `matches` as they were.
        altered = [(c, seen if isinstance(c, Load) else alter(seen)) for c, seen in transcript]
        _, found = judged(altered, DECLARED[shown] - {"facts.all"}, ReferenceAdapter(), known)
        assert [v for _, v in found if CLAUSES[v.clause].level != "chosen"] == [], name
        reported |= {violation.clause for _, violation in found}
    if shown == "all":
        # Once RETRY-7 is in doubt, `retrying` is read as `open`, and nothing differs.
        assert reported == {clause} - {None, "RETRY-7"}
