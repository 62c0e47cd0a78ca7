"""Expected beside seen, and the model in a line."""

import pytest

from unstuck.invariants.story.contrast import LONGEST, contrast
from unstuck.invariants.story.outline import outline
from unstuck.models.scenario import all_scenarios

WRITTEN = {each.id: each for each in all_scenarios()}


@pytest.mark.parametrize(
    ("value", "key", "told"),
    [
        (90, "incident.retry_at", "1 min 30 s after the start"),
        ([], "work", "none"),
        ([{"node": "a", "ordinal": 1, "state": "open"}, "..."], "", "a #1 open; and perhaps more"),
        ([{"node": "a", "last_failed_at": 5}], "", "a (last failed at: 5 s after the start)"),
        ({"n": "1", "m": "(missing)"}, "variables", 'm not set, n = "1"'),
    ],
)
def test_a_value_is_told_in_words_with_its_units(value, key, told):
    assert contrast(value, None, key) == (told, "none")


def test_a_long_value_is_never_cut_before_the_difference():
    def incidents(ending):
        snapshot = {"same": "y" * 300, "text": "x" * 500 + ending + "z" * 500}
        others = [{"node": f"n{at}", "state": "open", "attempts": 1} for at in range(40)]
        return [*others, {"node": "last", "state": "open", "snapshot": snapshot}]

    expected, seen = contrast(incidents("ONE"), incidents("TWO"))
    assert ("xONEz" in expected, "xTWOz" in seen) == (True, True)
    assert max(len(expected), len(seen)) <= LONGEST + 6


def test_of_long_lists_only_what_differs_is_told():
    work = [{"node": f"task{at}"} for at in range(50)]
    assert contrast(work, work[:20] + work[21:]) == ("task20; the others", "the others")


def test_a_model_is_told_in_one_line():
    assert outline(WRITTEN["boundary/one-deadline-covers-every-iteration"].processes) == (
        "start -> sub[sequential count =2]{sub_start -> a -> sub_end} -> end; "
        "late[timer PT1M on sub, non-interrupting] -> chase -> late_end"
    )


def test_the_line_leaves_out_no_node():
    for scenario in WRITTEN.values():
        line = outline(scenario.processes)
        nodes = [node.id for each in scenario.processes for node in each.nodes]
        assert line.endswith("...") or all(id in line for id in nodes), scenario.id
