import re

import pytest
from attrs import evolve
from hypothesis import given, settings

from unstuck.invariants.search import Case, plans
from unstuck.invariants.search.case import expressions_in
from unstuck.invariants.search.generator import fits, roll_plan
from unstuck.invariants.search.rng import seeded
from unstuck.models.bpmn import parse_bpmn, write_bpmn
from unstuck.models.capabilities import CAPABILITIES, needed_by_command, needed_by_processes
from unstuck.models.commands import Load
from unstuck.models.expressions import kit_form
from unstuck.models.scenario import all_scenarios

EVERYTHING = frozenset(CAPABILITIES)


def drawn(count, capabilities=EVERYTHING):
    roll = seeded(0)
    return [roll_plan(roll, frozenset(capabilities)) for _ in range(count)]


@pytest.fixture(scope="module")
def sample():
    return drawn(700)


def test_models_use_every_element_and_only_the_kits_expressions(sample):
    used = set().union(*(needed_by_command(Case.from_plan(plan).load) for plan in sample))
    names = list(CAPABILITIES)
    of_models = set(names[names.index("policy.job") :])  # those before it are commands
    assert of_models - used == {"expression.any"}
    assert all(kit_form(each) for plan in sample for each in expressions_in(plan.processes()))


def test_models_are_small_and_calls_nest(sample):
    sizes = sorted(sum(len(each.nodes) for each in plan.processes()) for plan in sample)
    assert sizes[len(sizes) // 2] <= 12

    def calls(process):
        return any(hasattr(node, "callee") for node in process.nodes)

    assert sum(any(map(calls, plan.processes()[1:])) for plan in sample) >= 10


def test_every_variable_that_a_model_reads_has_values(sample):
    for case in map(Case.from_plan, sample):
        read = {name for each in expressions_in(case.processes) for name in each.reads}
        assert read - case.choices.keys() <= {"loopCounter", "numberOfCompletedInstances"}


def test_a_model_says_the_same_in_xml(sample):
    for processes in (plan.processes() for plan in sample[:150]):
        assert parse_bpmn(write_bpmn(processes).encode()) == processes


def test_no_id_stands_twice_in_a_document_that_the_kit_sends(sample):
    steps = (step.action for each in all_scenarios() for step in each.steps)
    loads = [each.load for each in all_scenarios()] + [s for s in steps if isinstance(s, Load)]
    for each in (*loads, *map(Case.from_plan, sample)):
        ids = re.findall(r' id="([^"]*)"', write_bpmn(each.processes))
        assert len(ids) == len(set(ids)) > 0


@pytest.mark.parametrize(
    "capabilities",
    [
        {"task.job"},
        {"task.job", "policy.job", "gateway.parallel", "boundary.timer", "sub_process"},
        {name for name in CAPABILITIES if not name.startswith("expression.")},
    ],
)
def test_models_keep_within_the_capabilities(capabilities):
    sample = drawn(60, capabilities)
    needs = [needed_by_command(Case.from_plan(plan).load) for plan in sample]
    assert all(each <= capabilities for each in needs)
    assert len(set().union(*needs)) >= min(len(capabilities), 30)


@settings(max_examples=15)
@given(plans())
def test_a_plan_shrinks_to_almost_nothing(plan):
    while simpler := next((each for each in plan.simpler() if fits(each, EVERYTHING)), None):
        plan = simpler
    assert plan == evolve(plan, incident_policy=None)
    assert len(needed_by_processes(plan.processes())) <= 2
