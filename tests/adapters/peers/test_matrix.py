"""The published matrix, and the gate before it. Neither needs one of the engines."""

import pytest

from support.cli import ROOT
from support.kit import judged, stale_flag
from unstuck.adapters.peers import engines, pages, published_matrix, triage
from unstuck.adapters.peers.matrix import MatrixCell, MatrixColumn, column
from unstuck.invariants.kit import Baseline, Known
from unstuck.models.scenario import read_scenario

DIFFERENCES = {"stale_flag": "The flag stays set."}


@pytest.fixture(scope="module")
def verdicts():
    return judged(stale_flag, clauses=["TOKEN-6", "STORE-2"])


def put_down_to(verdicts, reason):
    return verdicts.held_to(Baseline((), (Known("*", "TOKEN-6", reason, "has_incidents"),)))


def test_a_failure_is_published_only_once_its_difference_is_confirmed(verdicts):
    assert list(triage.problems(verdicts, DIFFERENCES))
    assert list(triage.problems(put_down_to(verdicts, "a_guess: Who knows."), DIFFERENCES))
    assert list(triage.problems(put_down_to(verdicts, "stale_flag"), DIFFERENCES)) == []


def test_accepting_a_run_excuses_nothing(verdicts):
    baseline = triage.accepted(verdicts, DIFFERENCES)
    assert baseline.known_failures
    assert list(triage.problems(verdicts.held_to(baseline), DIFFERENCES))


def test_accepting_a_run_spells_out_a_named_difference(verdicts):
    (known,) = triage.accepted(put_down_to(verdicts, "stale_flag"), DIFFERENCES).known_failures
    assert known.reason == "stale_flag: The flag stays set."


def test_a_failing_cell_has_the_shortest_story(verdicts):
    cells = column("wrong", put_down_to(verdicts, "stale_flag"), DIFFERENCES).cells
    assert cells["STORE-2"] == MatrixCell("passed")
    assert cells["TOKEN-6"].differences == ("stale_flag",)
    assert len(cells["TOKEN-6"].transcript) == 1 + min(each.length for each in verdicts.findings)


def test_the_pages_say_what_the_data_says():
    columns = [
        MatrixColumn(
            **each | {"cells": {id: MatrixCell(**cell) for id, cell in each["cells"].items()}}
        )
        for each in published_matrix()["engines"]
    ]
    files = pages.rendered(columns, (ROOT / pages.PAGE).read_text("utf-8"))
    assert {path: (ROOT / path).read_text("utf-8") for path in files} == files


def test_every_saved_story_can_be_played():
    stories = list((ROOT / pages.STORIES).glob("*/*.yaml"))
    assert stories
    assert all(read_scenario(path).steps for path in stories)


def test_each_missing_tool_is_named(monkeypatch, tmp_path):
    for name in ("java", "node", "npm"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(engines.PeersError, match=r"not installed: Maven \(`mvn`\)$"):
        engines.require_tools()
