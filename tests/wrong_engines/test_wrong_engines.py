"""The kit fails every wrong engine, and passes every legal one."""

import os
import sys
from functools import partial
from pathlib import Path
from statistics import median

import pytest

from unstuck.adapters.program import ProgramAdapter
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.cli.clause_index import scenarios_of
from unstuck.engine.core import incidents
from unstuck.invariants.judge import Judge
from unstuck.invariants.kit import Options, conform, replay
from wrong_engines import measuring
from wrong_engines.catalogue import LEGAL, WRONG
from wrong_engines.gaps import GAPS
from wrong_engines.patching import Engine, instead_of
from wrong_engines.report import LEAST_SHARE, LONGEST_MEDIAN_STORY

# The whole run on every variant takes minutes. `make judge` and `make deep` make it.
DEEP = os.environ.get("UNSTUCK_PROFILE") == "deep"
REQUIRED = [variant for variant in WRONG.values() if variant.level == "required"]
ONE_OF_EACH_KIND = list({variant.kind: name for name, variant in WRONG.items()}.values())


@pytest.mark.parametrize("name", WRONG)
def test_the_kit_fails_it_on_its_own_clause(name):
    variant = WRONG[name]
    # The clause's own scenarios are the likeliest, and the quickest.
    runs = (measuring.causes_in_scenarios(variant, each) for each in ([variant.clause], []))
    assert any(measuring.names_its_clause(variant, found) for found in runs)


@pytest.mark.parametrize("name", ["failure-ends-subscriptions", "retry-subscribes-again"])
def test_a_boundary_that_stops_listening_or_listens_twice_breaks_a_required_clause(name):
    verdicts = conform(WRONG[name].engine, Options(clauses=["EVENT"], runs=0))
    assert verdicts.conclusion == "does_not_conform"


@pytest.mark.parametrize("name", GAPS)
def test_a_gap_in_plain_bpmn_is_blamed_on_no_required_clause(name):
    blamed = measuring.blamed_for_a_gap(GAPS[name], runs=Options().runs if DEEP else 0)
    assert set(blamed.values()) == {"bpmn"}


def test_a_gap_hides_no_fault_in_incidents_and_passes_nothing_that_it_hinders():
    patches = GAPS["multi_instance_task_runs_once"], *WRONG["catch-all-is-ignored"].patches
    verdicts = conform(lambda: Engine(*patches), Options(runs=0))
    assert [each.clause for each in verdicts.findings if verdicts.counts(each)] == ["RAISE-3"]
    assert verdicts.clauses["SECTION-3"].outcome == "partly_checked"


def test_the_search_alone_catches_nearly_all_with_short_stories():
    found = map(measuring.caught_by_search, REQUIRED)
    caught = {variant: failure for variant, failure in zip(REQUIRED, found, strict=True) if failure}
    missed = [variant.name for variant in REQUIRED if variant not in caught]
    assert len(caught) >= LEAST_SHARE * len(REQUIRED), missed
    assert {variant.kind for variant in caught} == {variant.kind for variant in REQUIRED}
    assert median(len(each.transcript) for each in caught.values()) <= LONGEST_MEDIAN_STORY
    assert all(failure.repeats for failure in caught.values())


@pytest.mark.parametrize("name", LEGAL)
def test_a_legal_variant_fails_its_own_ruling_and_no_other_clause(name):
    failed = measuring.failed_clauses(LEGAL[name], runs=Options().runs if DEEP else 0)
    assert measuring.is_judged_fairly(LEGAL[name], failed), failed


def test_the_search_gives_no_false_alarm_on_legal_variants():
    seeds, runs = (range(5 * len(LEGAL)), 200) if DEEP else (range(len(LEGAL)), 15)
    assert [str(each) for _, found in measuring.false_alarms(seeds, runs) for each in found] == []


@pytest.mark.parametrize("name", WRONG if DEEP else ONE_OF_EACH_KIND)
def test_declaring_fields_with_cosmetic_faults_hides_no_other_fault(name):
    scenarios = None if DEEP else scenarios_of(WRONG[name].clause)
    assert measuring.hidden_by_declaring_more(WRONG[name], scenarios)[1] == []


def test_a_wrong_engine_is_caught_as_a_real_program_and_leaves_no_trace(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    variant = WRONG["retry-arms-timers-afresh"]
    program = partial(ProgramAdapter, [sys.executable, "-m", "wrong_engines.serve", variant.name])
    verdicts = conform(program, Options(clauses=[variant.clause], runs=0))
    assert verdicts.conclusion == "does_not_conform"
    scenario = verdicts.clauses[variant.clause].findings[0].scenario
    assert variant.clause in [each.clause for each in replay(scenario, variant.engine).findings]
    assert replay(scenario, ReferenceAdapter).findings == []


def test_a_patch_is_taken_off_even_when_it_raises():
    original = ReferenceAdapter.hello
    with pytest.raises(ZeroDivisionError):
        Engine(instead_of(original)(lambda *_: 1 / 0)).hello()
    assert ReferenceAdapter.hello is original


def test_a_patch_whose_target_the_engine_does_not_hold_fails_loudly():
    with pytest.raises(LookupError, match="holds no reference"):
        Engine(instead_of(partial(incidents.start_retry))(print))


def test_a_judge_that_stops_at_its_first_finding_is_seen_to_hide_faults(monkeypatch):
    observe = Judge.observe

    def stops(judge, *exchange):
        found = [] if hasattr(judge, "stopped") else observe(judge, *exchange)
        if found:
            judge.stopped = True
        return found

    monkeypatch.setattr(Judge, "observe", stops)
    variant = WRONG["retry-arms-timers-afresh"]
    assert measuring.hidden_by_declaring_more(variant, scenarios_of(variant.clause))[1]
