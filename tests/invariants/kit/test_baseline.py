"""The baseline as a gate: it lets known failures by, and nothing else."""

import pytest
from attrs import evolve

from support.kit import judged, stale_flag
from unstuck.invariants.kit import Baseline, BaselineError, Known

CLAUSES = ["TOKEN-6", "STORE-2"]


@pytest.fixture(scope="module")
def wrong():
    return judged(stale_flag, clauses=CLAUSES)


@pytest.fixture(scope="module")
def right():
    return judged(clauses=CLAUSES)


def test_a_run_meets_the_baseline_that_it_wrote(wrong, tmp_path):
    (path := tmp_path / "baseline.yaml").write_text(wrong.as_baseline().text())
    assert Baseline.read(path) == wrong.as_baseline()
    assert (wrong.exit_code, wrong.held_to(Baseline.read(path)).exit_code) == (1, 0)


def test_one_cause_is_one_entry(wrong):
    (known,) = wrong.as_baseline().known_failures
    assert known.symptom == ("TOKEN-6", "has_incidents")


@pytest.mark.parametrize(
    "change", [{"scenario": "store/*"}, {"field": None}, {"field": "tokens"}, {"clause": "STORE-2"}]
)
def test_an_entry_covers_no_other_scenario_field_or_clause(wrong, change):
    (known,) = wrong.as_baseline().known_failures
    verdicts = wrong.held_to(Baseline((), (evolve(known, **change),)))
    assert verdicts.counts(wrong.findings[0])


def test_a_known_cause_that_breaks_one_more_clause_is_new(wrong):
    worse = evolve(wrong, findings=[evolve(wrong.findings[0], also=("STORE-2",))])
    assert worse.held_to(wrong.as_baseline()).exit_code == 1
    assert worse.held_to(worse.as_baseline()).exit_code == 0


def test_entries_for_each_scenario_become_one_and_keep_their_reason(wrong):
    old = tuple(Known(each, "TOKEN-6", "Why.") for each in wrong.findings[0].sources)
    (known,) = wrong.held_to(Baseline((), old)).as_baseline().known_failures
    assert (known.field, known.reason) == ("has_incidents", "Why.")


def test_a_known_failure_that_now_passes_fails_the_run(wrong, right):
    verdicts = right.held_to(wrong.as_baseline())
    assert verdicts.exit_code == 1
    assert "no longer happens" in verdicts.departures[0]
    assert verdicts.as_baseline().known_failures == ()


def test_a_clause_that_is_no_longer_judged_fails_the_run(right):
    verdicts = judged(without={"restart"}, clauses=CLAUSES, baseline=right.as_baseline())
    assert verdicts.exit_code == 1
    assert verdicts.departures == ["STORE-2 is no longer judged: it needs restart"]


def test_a_pattern_covers_scenarios_and_keeps_its_reason_when_written_again(wrong):
    known = (Known("*", "TOKEN-6", "The flag is never cleared.", "has_incidents"),)
    verdicts = wrong.held_to(Baseline((), known))
    assert verdicts.exit_code == 0
    assert verdicts.as_baseline() == Baseline(tuple(CLAUSES), known)


def test_a_filtered_run_leaves_the_rest_of_the_baseline_alone(right):
    known = Known("iter/*", "ITER-2", "Why."), Known("search", "TOKEN-6", "Why.")
    verdicts = right.held_to(Baseline(("ITER-2",), known))
    assert verdicts.exit_code == 0
    assert set(verdicts.as_baseline().known_failures) == set(known)
    assert "ITER-2" in verdicts.as_baseline().judged


def test_an_entry_that_names_no_scenario_fails_the_run(right):
    verdicts = right.held_to(Baseline((), (Known("token/renamed", "TOKEN-6", "Why."),)))
    assert (verdicts.exit_code, len(verdicts.departures)) == (1, 1)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("judged: [RAISE-99]", r"'RAISE-99' is no clause @ \$.judged\[0\]"),
        ("judged: []\n known: [", "baseline.yaml:2: bad YAML"),
        ("jugded: []", "unknown field 'jugded'"),
        ("known_failures: [{scenario: a, clause: ACT-1}]", r"missing @ \$.known_failures\[0\]"),
        ("known_failures: [{scenario: a, clause: ACT-1, reason: ' '}]", "needs its reason"),
        ("known_failures: [{scenario: a, clause: ACT-1, field: log, reason: r}]", "is no field"),
        ("partly_checked: [ACT]", r"'ACT' is no clause @ \$.partly_checked\[0\]"),
        ("", "expected an object"),
    ],
)
def test_a_bad_baseline_is_refused_with_its_place(tmp_path, text, problem):
    (path := tmp_path / "baseline.yaml").write_text(text)
    with pytest.raises(BaselineError, match=problem):
        Baseline.read(path)


def test_a_baseline_reads_as_an_editor_saves_it(tmp_path):
    (path := tmp_path / "baseline.yaml").write_bytes(
        "\ufeffjudged: [ACT-1]  # ours\r\nknown_failures:\r\n".encode()
    )
    assert Baseline.read(path) == Baseline(("ACT-1",))
