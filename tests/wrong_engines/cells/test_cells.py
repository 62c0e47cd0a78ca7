"""Each engine is wrong in its cell, and right on a plain story.

Whether the default run gets to the cell takes minutes to find out, so `make judge` reports that.
"""

import pytest

from support.judging import ALL, judged
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.spec.clauses import CLAUSES
from wrong_engines.catalogue import CELLS
from wrong_engines.cells.engines import WITNESSES
from wrong_engines.cells.witness import Witness, without_ids
from wrong_engines.patching import Engine

PLAIN = Witness("task timer", "fail, advance 30, restart, retry, fail, resolve, complete")


def answers(engine, witness):
    """What can be seen after each command, and how much work has been handed out by then."""
    handed_out = set()
    for _, seen in list(witness.play(engine))[1:]:
        assert seen.status != "failed", "the patch broke the engine"
        handed_out |= {each.id for each in seen.work}
        yield without_ids(seen), len(handed_out)


def differs(variant, witness):
    return list(answers(variant.engine(), witness)) != list(answers(Engine(), witness))


def violations(engine, witness):
    _, found = judged(list(witness.play(engine)), ALL, ReferenceAdapter())
    return [violation for _, violation in found]


@pytest.mark.parametrize("name", CELLS)
def test_it_differs_from_the_reference_on_its_witness_and_not_on_a_plain_story(name):
    assert CELLS[name].level == "required"
    assert differs(CELLS[name], WITNESSES[name])
    assert not differs(CELLS[name], PLAIN)


@pytest.mark.parametrize("name", CELLS)
def test_the_judge_fails_its_witness_on_a_required_clause(name):
    assert violations(Engine(), WITNESSES[name]) == []
    blamed = {each.clause for each in violations(CELLS[name].engine(), WITNESSES[name])}
    assert any(CLAUSES[clause].level == "required" for clause in blamed), blamed
