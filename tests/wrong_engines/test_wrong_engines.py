"""The kit fails every wrong engine, and passes every legal one."""

import os
import sys
from functools import partial
from pathlib import Path
from statistics import median

import pytest

from unstuck.adapters.program import ProgramAdapter
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import incidents
from unstuck.invariants.kit import Options, conform, replay
from unstuck.spec.faults import FAULTS
from wrong_engines import measuring
from wrong_engines.catalogue import LEGAL, WRONG
from wrong_engines.patching import Engine, instead_of

# The whole search on every legal variant takes minutes. `make judge` and `make deep` run it.
LEGAL_RUNS = Options().runs if os.environ.get("UNSTUCK_PROFILE") == "deep" else 30


@pytest.mark.parametrize("name", WRONG)
def test_the_default_run_fails_it_on_its_own_clause(name):
    assert measuring.named_by(WRONG[name])


def test_the_search_alone_catches_nearly_all_with_short_stories():
    found = {name: measuring.caught_by_search(variant) for name, variant in WRONG.items()}
    caught = {name: failure for name, failure in found.items() if failure}
    missed = found.keys() - caught.keys()
    assert len(caught) / len(WRONG) >= measuring.LEAST_SHARE_CAUGHT_BY_SEARCH, missed
    assert {WRONG[name].kind for name in caught} == FAULTS.keys()
    lengths = [len(failure.transcript) for failure in caught.values()]
    assert median(lengths) <= measuring.LONGEST_MEDIAN_STORY
    assert all(failure.repeats for failure in caught.values())


@pytest.mark.parametrize("name", LEGAL)
def test_a_legal_variant_fails_its_own_ruling_and_no_other_clause(name):
    failed = measuring.failed_clauses(LEGAL[name], runs=LEGAL_RUNS)
    assert measuring.is_judged_fairly(LEGAL[name], failed), failed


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
