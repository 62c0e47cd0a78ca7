import re

import pytest

from support.cli import unstuck
from unstuck.spec import EDGES, LIFECYCLES
from unstuck.spec.couplings import COUPLINGS

DECLARED = {(f"{e.lifecycle}_{e.source}", f"{e.lifecycle}_{e.target}", e.trigger) for e in EDGES}


@pytest.mark.parametrize("name", LIFECYCLES)
def test_one_lifecycle_draws_exactly_its_edges(name):
    drawn = re.findall(r"(\w+) --> (\w+): (\w+)", unstuck("diagram", name).stdout)
    assert drawn == [(edge.source, edge.target, edge.trigger) for edge in LIFECYCLES[name].edges]


@pytest.mark.parametrize(
    ("form", "edge"),
    [("mermaid", r"(\w+) --> (\w+): (\w+)"), ("dot", r'(\w+) -> (\w+) \[label="(\w+)"')],
)
def test_all_lifecycles_draw_exactly_the_declared_edges(form, edge):
    assert set(re.findall(edge, unstuck("diagram", "--format", form).stdout)) == DECLARED


@pytest.mark.parametrize("form", ["mermaid", "dot"])
def test_the_couplings_draw_every_rule(form):
    drawn = re.findall(
        r"(\w+)(?: \[(\w+)\])? ⇒ (\w+)",
        unstuck("diagram", "couplings", "--format", form).stdout.replace("\\n", " "),
    )
    assert sorted(drawn) == sorted((each.on[1], each.guard, each.then[1]) for each in COUPLINGS)


def test_an_unknown_name_lists_the_known_ones():
    result = unstuck("diagram", "incidents")
    assert result.returncode == 2
    assert "track, incident, iteration, job, instance" in result.stderr
