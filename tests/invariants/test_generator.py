import re
from random import Random

import pytest
from hypothesis import Phase, find, given, settings

from unstuck.invariants.generator import random_plan
from unstuck.invariants.generator.features import GROUPS, KINDS
from unstuck.invariants.search import Case, Plan, plans
from unstuck.invariants.search.case import expressions_in
from unstuck.models.bpmn import parse_bpmn, write_bpmn
from unstuck.models.capabilities import CAPABILITIES, needed_by_command, needed_by_processes
from unstuck.models.commands import Load
from unstuck.models.expressions import kit_form
from unstuck.models.scenario import all_scenarios
from unstuck.models.validation import validate

EVERYTHING = frozenset(CAPABILITIES)


def drawn(count, capabilities=EVERYTHING):
    rng = Random(0)
    return [random_plan(rng, frozenset(capabilities)) for _ in range(count)]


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


def test_every_kind_and_feature_is_drawn_and_makes_a_valid_model(sample):
    def names(plan):
        return {plan.kind, *plan.features}.union(*map(names, plan.inner))

    features = [name for group in GROUPS for name in group.features]
    assert len(features) == len(set(features))
    assert set().union(*map(names, drawn(4000))) == {"process", *KINDS, *features}
    for plan in sample:
        for process in plan.processes():
            validate(process)


@settings(max_examples=30)
@given(plans({"task.job", "sub_process", "boundary.timer"}))
def test_a_plan_keeps_within_the_capabilities_and_prints_as_it_is_written(plan):
    assert needed_by_command(plan.load()) <= {"task.job", "sub_process", "boundary.timer"}
    assert eval(repr(plan)) == plan


def test_hypothesis_shrinks_a_plan_to_what_matters():
    plan = find(
        plans(),
        lambda plan: "boundary.timer" in needed_by_processes(plan.processes()),
        settings=settings(phases=[Phase.generate, Phase.shrink]),
    )
    assert plan in [Plan("process", Plan("task", f"{it}timer boundary")) for it in ("", "late ")]
