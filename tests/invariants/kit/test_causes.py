"""One cause is one finding, and it hides no other."""

import os
from functools import cache

import pytest
from attrs import evolve

from support.kit import judged, stale_flag
from unstuck.engine.core import RefusedError, failures
from unstuck.invariants.kit import Options, conform
from unstuck.models.commands import Retry
from wrong_engines.catalogue import WRONG
from wrong_engines.patching import Engine, instead_of


def logs_twice(_, seen):
    return evolve(seen, logs=seen.logs and seen.logs * 2)


def doubles_a_token_during_a_retry(_, seen):
    retried = {each.node for each in seen.incidents if each.state == "retrying"}
    doubles = tuple(each for each in seen.tokens if each.node in retried)
    return evolve(seen, tokens=seen.tokens + doubles)


def closing_moves_the_time_of_failure(_, seen):
    def moved(each):
        return evolve(each, last_failed_at=seen.now + 1) if each.state == "resolved" else each

    return evolve(seen, incidents=tuple(map(moved, seen.incidents)))


def names_its_own_cause_classes(_, seen):
    renamed = (evolve(each, cause_class="expression") for each in seen.incidents)
    return evolve(seen, incidents=tuple(renamed))


# Each fault in what is shown, by the field that an engine declares in order to show it.
COSMETIC = {
    "logs": logs_twice,
    "tokens": doubles_a_token_during_a_retry,
    "has_incidents": stale_flag,
    "incident.last_failed_at": closing_moves_the_time_of_failure,
}


@pytest.mark.parametrize("field", ["logs", "tokens", "has_incidents"])
def test_a_cosmetic_fault_is_one_cause_and_the_rest_is_still_judged(field, tmp_path):
    verdicts = judged(COSMETIC[field], runs=20, table=False)
    (finding,) = filter(verdicts.counts, verdicts.findings)
    assert (finding.symptom.field, len(finding.sources) > 20) == (field, True)
    assert len(verdicts.as_baseline().known_failures) == 1
    unpassed = {id for id, each in verdicts.clauses.items() if each.outcome != "passed"}
    assert unpassed == {id for each in verdicts.findings for id in (each.clause, *each.also)}
    assert len(unpassed) <= 3


def test_other_names_for_the_cause_classes_fail_one_ruling():
    verdicts = judged(names_its_own_cause_classes, without={"facts", "facts.all", "query"})
    assert [each.clause for each in verdicts.findings] == ["RAISE-17"]
    assert verdicts.exit_code == 0


def test_two_faults_are_two_causes_with_the_required_one_first():
    def both(command, seen):
        silent = evolve(seen, rejected=None) if isinstance(command, Retry) else seen
        return logs_twice(command, silent)

    findings = judged(both, clauses=["ACT-6", "RAISE-11"]).findings
    assert [each.symptom for each in findings] == [("RAISE-11", "logs"), ("ACT-6", None)]


@instead_of(failures.fail)
def rolls_back(fail, step, execution, failure, **options):
    """As Camunda 7 does with what fails after the work is done."""
    if (
        not options
        and execution.phase in ("leaving", "iterating")
        and step.trace[0][0].trigger == "complete"
    ):
        raise RefusedError("rolled back")
    fail(step, execution, failure, **options)


def test_one_bug_that_breaks_several_clauses_is_one_cause_and_one_entry():
    def open_engine():
        return Engine(rolls_back, *WRONG["catch-all-is-ignored"].patches)

    verdicts = conform(open_engine, Options(runs=0, clauses=["RAISE", "SECTION"]))
    baseline = verdicts.as_baseline()
    other, rollback = sorted(baseline.known_failures, key=lambda each: len(each.clauses))
    assert other.clauses == {"RAISE-3"}
    assert rollback.clauses >= {"RAISE-1", "RAISE-13", "SECTION-3", "SECTION-7"}
    for clause in ("RAISE-13", "SECTION-3"):
        options = Options(runs=0, clauses=[clause], baseline=baseline)
        alone = conform(open_engine, options)
        assert (list(map(alone.known, alone.findings)), alone.departures) == ([rollback], [])


class Cosmetic:
    """A wrong engine with every cosmetic fault too. It does not declare the `hidden` fields."""

    def __init__(self, engine, hidden):
        self._engine, self._hidden, self.load = engine, hidden, engine.load

    def hello(self):
        greeting = self._engine.hello()
        return evolve(greeting, fields=greeting.fields - self._hidden)

    def send(self, command):
        seen = self._engine.send(command)
        for alter in COSMETIC.values():
            seen = alter(command, seen)
        return seen


@pytest.mark.parametrize("name", WRONG)
def test_declaring_more_never_turns_a_failure_into_a_pass(name, monkeypatch):
    monkeypatch.setattr("unstuck.invariants.kit.shrinking.MAX_REPLAYS", 0)
    variant, deep = WRONG[name], os.environ.get("UNSTUCK_PROFILE") == "deep"
    options = Options(level="chosen", clauses=[] if deep else [variant.clause], runs=0)

    @cache
    def failed(*hidden):
        verdicts = conform(lambda: Cosmetic(variant.engine(), set(hidden)), options)
        return {id for id, each in verdicts.clauses.items() if each.outcome == "failed"}

    for field in COSMETIC if deep else ():
        assert failed(*COSMETIC) <= failed(*COSMETIC.keys() - {field})
    assert failed(*COSMETIC) <= failed()
