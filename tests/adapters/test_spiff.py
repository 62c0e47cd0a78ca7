"""SpiffWorkflow is quick enough to meet the scenarios in every run of the tests."""

import pytest

from support.cli import ROOT
from unstuck.adapters.engines import engine_named
from unstuck.invariants.kit import Baseline, Options, conform
from unstuck.models.commands import Restart

pytest.importorskip("SpiffWorkflow")


def test_it_passes_what_the_engine_does_and_shows_what_it_does_not():
    baseline = Baseline.read(ROOT / "adapters/spiff/baseline.yaml")
    clauses = ["RAISE-1", "ACT-2", "STORE-3", "BOUNDARY-2", "JOB-1"]
    verdicts = conform(engine_named("spiff"), Options(clauses=clauses, runs=0, baseline=baseline))
    assert {id: verdict.outcome for id, verdict in verdicts.clauses.items()} == {
        "RAISE-1": "passed",
        "ACT-2": "passed",
        "STORE-3": "passed",
        "BOUNDARY-2": "failed",
        "JOB-1": "not_supported",
    }
    assert verdicts.conclusion == "conforms"


def test_a_command_before_any_start_is_refused_with_an_empty_observation():
    seen = engine_named("spiff")().send(Restart())
    assert (bool(seen.rejected), seen.now, seen.status) == (True, 0, "terminated")
