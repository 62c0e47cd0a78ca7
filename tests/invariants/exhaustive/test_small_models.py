"""The whole state spaces of the small models, and a million states of a large one."""

import json
import os
import subprocess
import sys
from functools import cache

import pytest

from support.cli import ROOT
from support.small_models import SMALL
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.exhaustive import explore
from unstuck.models import elements
from unstuck.spec import EDGES
from unstuck.spec.searches import SEARCHES

_DEEP_SEARCH = """
import json, math, resource
from support.small_models import long_haul
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.exhaustive import Bounds, explore

outcome = explore(ReferenceAdapter(), long_haul(), Bounds(failures=6, seconds=math.inf))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([outcome.states, outcome.failure and repr(outcome.failure.violation), peak]))
"""


@cache
def searched(model):
    return explore(ReferenceAdapter(), *SMALL[model])


@pytest.mark.parametrize("model", SMALL)
def test_the_contract_holds_in_every_state(model):
    outcome = searched(model)
    assert outcome.failure is None
    assert outcome.whole
    assert (outcome.states, outcome.edges, outcome.depth, outcome.held) == SEARCHES[model][2:]


def test_together_they_take_every_lifecycle_edge():
    assert {edge for model in SMALL for edge in searched(model).report.edges} == set(EDGES)


def test_together_they_reach_every_element():
    nodes = [SMALL[model][0].nodes[at] for model in SMALL for at in searched(model).report.reached]
    parts = (getattr(node, name, None) for node in nodes for name in ("trigger", "result", "loop"))
    kinds = {each for each in vars(elements).values() if isinstance(each, type)}
    own = {each for each in kinds if each.__module__ == elements.__name__}
    rules = (each for node in nodes for each in getattr(node, "error_rules", ()))
    unused = own - {*map(type, nodes), *map(type, parts), *map(type, rules)}
    assert unused == {elements.Node, elements.Activity, elements.Flow, elements.Assignment}


@pytest.mark.skipif(os.environ.get("UNSTUCK_PROFILE") != "deep", reason="needs the deep profile")
def test_a_million_states_in_under_a_kilobyte_each():
    done = subprocess.run(
        [sys.executable, "-c", _DEEP_SEARCH], cwd=ROOT / "tests", capture_output=True, check=True
    )
    states, violation, peak = json.loads(done.stdout)
    assert (states, violation) == (1_000_000, None)
    assert peak * (1 if sys.platform == "darwin" else 1024) / states < 1000
