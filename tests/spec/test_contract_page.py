import re

import pytest

from support.cli import ROOT
from unstuck.cli.clause_index import scenarios_of
from unstuck.cli.contract_page import PAGES, contract_page
from unstuck.spec import EDGES, INCIDENT, diagrams
from unstuck.spec.clauses import CLAUSES, LEVELS, SECTIONS


def page(name):
    return (ROOT / "spec" / name).read_text("utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_not_stale(name):
    assert contract_page(name) == page(name), "run `make spec`"


def test_every_section_of_the_contract_has_a_required_clause():
    sections = ["2.1", "2.2", "2.3", "2.4", "2.4a", "2.5", "2.6", "2.7"]
    assert list(SECTIONS) == sections
    assert {each.section for each in CLAUSES.values() if each.level == "required"} == set(sections)


def test_no_clause_id_is_used_twice():
    ids = re.findall(r'^id = "([A-Z]+-\d+)"', (ROOT / "spec/clauses.toml").read_text(), re.M)
    assert ids == list(CLAUSES)
    assert {each.level for each in CLAUSES.values()} == set(LEVELS)


def test_exactly_the_required_clauses_say_which_statement_they_rest_on():
    for clause in CLAUSES.values():
        assert bool(clause.basis) == (clause.level == "required"), clause.id
        assert clause.basis is None or any(id in clause.basis.split() for id in SECTIONS)


def test_something_checks_every_clause():
    assert [clause for clause in CLAUSES if not scenarios_of(clause)] == []


def test_the_page_draws_and_lists_exactly_the_declared_edges():
    declared = [(edge.source, edge.trigger, edge.target) for edge in EDGES]
    drawn = re.findall(r"^ +(\w+) --> (\w+): (\w+)$", page("lifecycles.md"), re.M)
    assert [(source, trigger, target) for source, target, trigger in drawn] == declared
    assert (
        re.findall(r"^\| `(\w+)` \| (\w+) \| `(\w+)` \|", page("lifecycles.md"), re.M) == declared
    )


def test_the_readme_shows_the_incident_as_declared():
    assert diagrams.mermaid([INCIDENT]) in (ROOT / "README.md").read_text("utf-8")
