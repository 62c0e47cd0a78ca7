"""The contract's scenarios: what they cover, and that they ask neither too little nor too much."""

import pytest
from attrs import evolve

from support.altered import Altered, played
from support.restarts import with_restarts
from unstuck.invariants.scripted import play
from unstuck.models.capabilities import CAPABILITIES, FIELDS
from unstuck.models.commands import Resolve, Retry, Start, WorkOutcome
from unstuck.models.scenario import all_scenarios
from unstuck.spec import EDGES, INCIDENT
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.faults import FAULTS

SCENARIOS = all_scenarios()
REQUIRED = {id for id, clause in CLAUSES.items() if clause.level == "required"}
# These spin for 10,000 turns, so only the plain run plays them.
QUICK = [each for each in SCENARIOS if each.clauses[0] != "RAISE-16"]


def each_of(scenarios):
    return pytest.mark.parametrize("scenario", scenarios, ids=lambda scenario: scenario.id)


@each_of(SCENARIOS)
def test_the_reference_engine_passes(scenario):
    result = played(scenario)
    assert result.outcome == "passed", result.failure or result.lacking
    assert result.passed == set(scenario.clauses)


@each_of(QUICK)
def test_it_passes_with_a_restart_after_every_step(scenario):
    result = played(with_restarts(scenario))
    assert result.outcome == "passed", result.failure


@each_of([each for each in QUICK if "task.in_process" not in each.with_jobs().needs])
def test_it_passes_on_an_engine_with_only_jobs(scenario):
    result = played(scenario, without={"task.in_process"})
    assert result.outcome == "passed", result.failure


def test_every_clause_is_the_subject_of_a_scenario_in_its_folder():
    assert {each.clauses[0] for each in SCENARIOS} == CLAUSES.keys()
    for each in SCENARIOS:
        assert each.id.split("/")[0] == each.clauses[0].split("-")[0].lower()


def test_every_kind_of_fault_but_one_is_shown_by_a_required_clause():
    # The contract says nothing of locks.
    shown = {fault for each in SCENARIOS if each.clauses[0] in REQUIRED for fault in each.faults}
    assert FAULTS.keys() - shown == {"lock-expiry"}
    assert any("lock-expiry" in each.faults for each in SCENARIOS)


def test_every_lifecycle_edge_is_taken():
    taken = set()

    def note_edges(_, observation):
        taken.update(adapter.engine.edges)
        return observation

    adapter = Altered(note_edges)
    for scenario in QUICK:
        play(scenario, adapter, adapter.hello())
    assert taken == set(EDGES)


def test_required_clauses_need_only_the_six_forms_of_expression():
    for each in SCENARIOS:
        assert each.needs <= CAPABILITIES.keys()
        assert "expression.any" not in each.needs or each.clauses[0] not in REQUIRED


def test_the_story_has_a_note_for_each_step():
    (story,) = (each for each in SCENARIOS if each.id == "raise/a-failure-from-start-to-end")
    assert all(step.note for step in story.steps)


@pytest.mark.parametrize(
    ("lacking", "lost"),
    [
        ({"task.in_process"}, set()),
        ({"task.job"}, {"RAISE-2", "JOB-1", "JOB-2"}),
        ({"iteration.on_task", "iteration.on_call"}, set()),
        ({"restart"}, {"STORE-1", "STORE-2", "STORE-3"}),
    ],
)
def test_an_engine_that_lacks_one_thing_loses_only_that(lacking, lost):
    def runs(scenario):
        return not (scenario.needs & lacking and scenario.with_jobs().needs & lacking)

    assert REQUIRED - {each.clauses[0] for each in SCENARIOS if runs(each)} == lost


def with_incidents(observation, change):
    return evolve(observation, incidents=tuple(map(change, observation.incidents)))


def lists_reversed(_, observation):
    parts = ("work", "tokens", "incidents", "tracks", "subscriptions")
    return evolve(observation, **{part: getattr(observation, part)[::-1] for part in parts})


def ignores_useless_acts(command, observation):
    is_act = isinstance(command, Retry | Resolve)
    return evolve(observation, rejected=None) if is_act else observation


def ignores_late_outcomes(command, observation):
    return evolve(observation, rejected=None) if isinstance(command, WorkOutcome) else observation


def closes_at_retry(_, observation):
    return with_incidents(
        observation, lambda each: evolve(each, state=each.state.replace("retrying", "resolved"))
    )


def counts_from_one(_, observation):
    def shifted(work):
        if work.ordinal is None:
            return work
        return evolve(work, ordinal=work.ordinal + 1, ordinals=tuple(n + 1 for n in work.ordinals))

    return evolve(observation, work=tuple(map(shifted, observation.work)))


def drops_facts(_, observation):
    return evolve(observation, facts=())


@pytest.mark.parametrize(
    ("variant", "ruling"),
    [
        (lists_reversed, None),
        (ignores_useless_acts, "ACT-6"),
        (ignores_late_outcomes, "ACT-6"),
        (closes_at_retry, "RETRY-7"),
        (counts_from_one, "ITER-5"),
        (drops_facts, "FACT-2"),
    ],
)
def test_another_ruling_fails_no_required_clause(variant, ruling):
    failures = {each.id: played(each, variant).failure for each in QUICK}
    failures = {id: failure.clause for id, failure in failures.items() if failure}
    assert {id: clause for id, clause in failures.items() if clause in REQUIRED} == {}
    assert ruling in failures.values() if ruling else not failures


def test_an_engine_that_shows_no_optional_field_fails_nothing():
    results = [played(each, without=FIELDS) for each in QUICK]
    assert {result.outcome for result in results} == {"passed", "not_supported"}
    passed = {clause for result in results for clause in result.passed}
    assert passed.isdisjoint({"RAISE-6", "RAISE-9", "TOKEN-1", "TOKEN-2", "SECTION-1", "FACT-1"})


def test_an_engine_that_keeps_no_closed_incident_fails_nothing_unless_it_claims_to():
    def forgets(_, seen):
        kept = tuple(each for each in seen.incidents if each.state not in INCIDENT.final)
        return evolve(seen, incidents=kept)

    results = [played(each, forgets, without={"incident.closed"}) for each in QUICK]
    assert [(each.scenario.id, str(each.failure)) for each in results if each.failure] == []
    assert {clause for each in results for clause in each.passed}.isdisjoint({"STORE-5", "STORE-6"})
    assert any(played(each, forgets).failure for each in QUICK if "STORE-5" in each.clauses)


def test_an_engine_that_never_moves_passes_no_scenario_that_goes_beyond_the_start():
    first = {}

    def stands_still(command, observation):
        if isinstance(command, Start):
            first["seen"] = observation
        return first["seen"]

    passed = [each for each in QUICK if played(each, stands_still).outcome == "passed"]
    assert [each.id for each in passed if len(each.steps) > 1] == []
