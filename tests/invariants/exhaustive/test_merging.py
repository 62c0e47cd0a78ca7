"""Merging states loses nothing, as a search that merges none can tell."""

import os
from itertools import product

import pytest
from attrs import evolve

from support.forkable import Forkable
from support.small_models import SMALL
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.exhaustive import explore
from unstuck.invariants.exhaustive.actions import USUAL, Actions
from wrong_engines.catalogue import WRONG

DEEP = os.environ.get("UNSTUCK_PROFILE") == "deep"
UNMERGED_STATES = 5000 if DEEP else 300

# One wrong engine of each kind, and a model on which it goes wrong.
CAUGHT = {
    "retry-only-closes-the-incident": "both_layers",
    "second-failure-is-swallowed": "fork_and_join",
    "boundary-leaves-the-incident-open": "reminders",
    "sequence-goes-on-behind-a-failure": "first_to_finish",
    "retry-subscribes-again": "reminders",
    "outputs-are-appended-as-they-come": "parallel_items",
    "job-has-one-execution-too-many": "both_layers",
    "restart-ends-a-back-off": "both_layers",
    "second-completion-sends-a-second-token": "fork_and_join",
    "failed-retry-opens-a-second-incident": "both_layers",
    "boundary-takes-any-code": "deadline",
    "incident-stays-in-the-child": "call",
    "flag-stays-set-when-overtaken": "fork_and_join",
}


def apart(judged):
    return object()


@pytest.mark.parametrize(("wrong", "model"), product(WRONG, SMALL) if DEEP else CAUGHT.items())
def test_a_violation_is_found_as_early_with_merging_as_without(wrong, model):
    case, bounds = SMALL[model]
    bounds = evolve(bounds, states=5000)
    unmerged = explore(Forkable(WRONG[wrong].engine()), case, bounds, key=apart)
    assert unmerged.failure or CAUGHT.get(wrong) != model
    if unmerged.failure:
        merged = explore(Forkable(WRONG[wrong].engine()), case, bounds)
        assert len(merged.failure.transcript) == len(unmerged.failure.transcript)


@pytest.mark.parametrize("model", SMALL)
def test_states_that_are_merged_have_the_same_successors(model):
    """By induction, then, they have the same futures, and the judge finds no fault in either."""
    case, bounds = SMALL[model]
    actions, first, compared = Actions(case), {}, []

    def successors(judged):
        following = actions.after(judged.seen, judged.engine.next_deadline(), USUAL)
        return {(action.kind, judged.after(action.command).key()) for action in following}

    def key(judged):
        key = judged.key()
        twin = first.setdefault(key, judged)
        differs = twin.seen.work != judged.seen.work or twin.seen.now != judged.seen.now
        if differs and (DEEP or len(compared) < 20):
            compared.append(key)
            assert successors(twin) == successors(judged)
        return key

    explore(ReferenceAdapter(), case, bounds if DEEP else evolve(bounds, states=50), key=key)
    assert compared


@pytest.mark.parametrize("model", SMALL if DEEP else ["deadline", "saga", "parallel_items"])
def test_every_state_of_an_unmerged_search_is_one_of_the_merged_search(model):
    case, bounds = SMALL[model]
    bounds = evolve(bounds, kinds=USUAL)
    merged, unmerged = set(), set()

    def search(found, key, bounds):
        def note(judged):
            found.add(judged.key())
            return key(judged)

        return explore(ReferenceAdapter(), case, bounds, key=note)

    assert search(merged, lambda judged: judged.key(), bounds).whole
    assert search(unmerged, apart, evolve(bounds, states=UNMERGED_STATES)).states > len(unmerged)
    assert unmerged <= merged
