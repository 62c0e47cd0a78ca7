from itertools import combinations, product
from random import Random

import pytest

from support.searching import Outside
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.combinations import DIMENSIONS, Cell, cells, cover
from unstuck.invariants.combinations.covering import covering_array
from unstuck.invariants.combinations.playing import play
from unstuck.invariants.combinations.table import REGRESSIONS, is_playable
from unstuck.invariants.judge import KnownDifferences
from unstuck.invariants.search import Case
from unstuck.invariants.search.run import Fixture, Run
from unstuck.models.capabilities import CAPABILITIES, needed_by_command
from unstuck.models.commands import OP_NAMES
from wrong_engines.catalogue import WRONG

EVERYTHING = frozenset(CAPABILITIES)
LIMITED = {"task.job", "policy.job", "sub_process", "boundary.timer", "expression.name"}
LIMITED |= {"iteration.parallel", "iteration.on_sub_process", "iteration.count"}
LIMITED = frozenset(LIMITED | {"clock", "restart", "retry", "resolve", "throw"})


def triples(cell):
    return combinations(zip(Cell._fields, cell, strict=True), 3)


def transcript_of(cell):
    engine = ReferenceAdapter()
    fixture = Fixture(engine, engine.hello(), Case.from_plan(cell.plan(EVERYTHING)), None)
    play(cell, False, run := Run(fixture, ends_run=lambda clause: False))
    return run.transcript


@pytest.mark.parametrize("capabilities", [EVERYTHING, LIMITED], ids=["everything", "limited"])
def test_every_triple_of_every_playable_cell_is_in_the_default_run(capabilities):
    entries = {name: [(name, value) for value in values] for name, values in DIMENSIONS.items()}
    pairs = (pair for two in combinations(entries.values(), 2) for pair in product(*two))
    allowed = {frozenset(it) for it in pairs if is_playable(Cell(**dict(it)), capabilities)}

    def is_in_some_cell(row):
        """By plain backtracking, with no help from the covering array."""
        if not allowed.issuperset(map(frozenset, combinations(row, 2))):
            return False
        empty = next((name for name in entries if name not in dict(row)), None)
        return empty is None or any(is_in_some_cell((*row, each)) for each in entries[empty])

    chosen = cells(capabilities)
    assert all(is_playable(cell, capabilities) for cell in chosen)
    covered = {triple for cell in chosen for triple in triples(cell)}
    every = {it for three in combinations(entries.values(), 3) for it in product(*three)}
    assert [each for each in every - covered if is_in_some_cell(each)] == []
    assert 30 < len(chosen) < 1000


def test_a_covering_array_is_near_the_least_size_and_keeps_its_constraints():
    def compatible(one, other):
        return {one, other} != {("a", "0"), ("b", "0")}

    rows = list(covering_array(dict.fromkeys("abcde", "0123"), 2, compatible, Random(0)))
    pairs = {pair for row in rows for pair in combinations(sorted(row.items()), 2)}
    assert len(pairs) == 10 * 16 - 1
    assert (("a", "0"), ("b", "0")) not in pairs
    assert len(rows) <= 26  # 16 is the least without the constraint


def test_a_seed_decides_which_cells_hold_the_triples():
    assert cells(strength=2, seed=1) == cells(strength=2, seed=1) != cells(strength=2, seed=2)


def test_each_cell_gets_to_an_incident_and_makes_its_act_and_its_restart():
    ops = {"give up": "give_up", "compensate": "cancel", "automatic retry": "advance"}
    for cell in cells(strength=2):
        transcript = transcript_of(cell)
        raised = next(at for at, (_, seen) in enumerate(transcript) if seen.incidents)
        before, after = (
            [OP_NAMES[type(command)] for command, _ in part]
            for part in (transcript[:raised], transcript[raised + 1 :])
        )
        if cell.act == "await the boundary":
            states = {each.state for each in transcript[-1][1].incidents}
            assert "overtaken" in states or cell.policy != "none", cell
        else:
            assert ops.get(cell.act, cell.act.split()[0]) in after, cell
        assert ("restart" in before) == (
            cell.restart in ("before the failure", "after every command")
        )
        if cell.restart != "before the failure":  # a retry may fail again
            assert ("restart" in after) == (cell.restart != "never")


def test_the_two_stories_that_chance_missed_are_cells_of_every_run():
    def story(cell):
        told = [(OP_NAMES[type(sent)], len(seen.work)) for sent, seen in transcript_of(cell)]
        return [each for each in told[2:] if each[0] != "advance"]

    assert set(REGRESSIONS) <= set(cells(seed=5))
    after_a_restart, failing_condition = map(story, REGRESSIONS)
    assert after_a_restart[:3] == [("fail", 0), ("restart", 0), ("retry", 1)]
    assert failing_condition[:2] == [("complete", 0), ("retry", 0)]


def test_the_reference_engine_passes_the_table():
    report = cover(ReferenceAdapter(), strength=2, keep_going=True)
    assert [str(each) for each in report.failures + report.breakdowns] == []
    assert report.runs >= len(cells(strength=2))
    assert (report.cut_short, report.refused_models) == (None, {})


def test_only_what_the_engine_declared_is_asked_of_it():
    report = cover(engine := Outside(LIMITED), strength=2, known=KnownDifferences())
    assert (report.failures, report.cut_short) == ([], None)
    assert set().union(*map(needed_by_command, engine.loads + engine.commands)) == LIMITED


def test_an_engine_that_can_play_no_cell_proves_nothing():
    report = cover(Outside({"task.job"}), compare=False)
    assert (report.runs, report.stopped_by) == (0, "no_model")
    assert "can play no cell" in report.cut_short


@pytest.mark.parametrize(
    "name", ["restart-loses-collected-outputs", "retried-condition-runs-the-iterations-again"]
)
def test_a_wrong_engine_is_caught_and_its_story_shrunk(name):
    (failure,) = cover(WRONG[name].engine(), known=KnownDifferences()).failures
    assert failure.repeats
    assert len(failure.transcript) <= 6
