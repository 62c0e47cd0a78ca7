"""Each engine is wrong in its cell, and right on a plain story."""

import pytest

from wrong_engines.cells import engines
from wrong_engines.cells.witness import Witness, without_ids
from wrong_engines.patching import Engine
from wrong_engines.variant import Variant

CELLS = {each.name: each for each in vars(engines).values() if isinstance(each, Variant)}
PLAIN = Witness("task timer", "fail, advance 30, restart, retry, fail, resolve, complete")


def differs(variant, witness):
    for (line, right, due), (_, seen, handed_out) in zip(
        witness.play(Engine()), witness.play(variant.engine()), strict=True
    ):
        assert right.rejected is None, line
        if without_ids(seen) != without_ids(right) or handed_out != due:
            assert seen.status != "failed", "the patch broke the engine"
            return True
    return False


@pytest.mark.parametrize("name", CELLS)
def test_it_differs_from_the_reference_on_its_witness_and_not_on_a_plain_story(name):
    assert CELLS[name].level == "required"
    assert differs(CELLS[name], engines.WITNESSES[name])
    assert not differs(CELLS[name], PLAIN)
