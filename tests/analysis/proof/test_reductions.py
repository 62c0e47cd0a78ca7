"""Each reduction leaves the findings as they are, as a search without it can tell."""

import os
from collections import Counter
from itertools import product
from random import Random

import pytest
from attrs import fields_dict

from support.careless_models import careless_model, racing_model
from support.small_models import SMALL
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.check import case_of
from unstuck.analysis.examination import examine
from unstuck.analysis.proof.data_flow import DataFlow
from unstuck.analysis.proof.independence import Independence
from unstuck.analysis.proof.search import Limits, Reductions
from unstuck.analysis.proof.view import View
from unstuck.analysis.rules import Rule
from unstuck.models.elements import Task
from unstuck.models.values import FrozenMap
from wrong_engines.catalogue import WRONG

DEEP = os.environ.get("UNSTUCK_PROFILE") == "deep"
SEEDS = range(1000 if DEEP else 40)
LIMITS = Limits(states=4000 if DEEP else 250, seconds=600)

# A shared clock tries two moments, so what it reaches is a part of what own clocks do.
EXACT = [name for name in fields_dict(Reductions) if name != "own_clocks"]
WITHOUT = {name: Reductions(**{name: False}) for name in EXACT}
WITHOUT["any"] = Reductions(**dict.fromkeys(EXACT, False))
WITHOUT["merging"] = Reductions(view=False, symmetry=False, partial_order=False)


def some_rules(case, rng):
    tasks = [node.id for node in case.nodes.values() if isinstance(node, Task)]
    rules = []
    for line in range(rng.choice((0, 1, 1, 3)) if len(tasks) > 1 else 0):
        kind = rng.choice(("at_most_once", "only_after", "only_after", "followed_by", "never_both"))
        step, other = rng.sample(tasks, 2)
        rules.append(Rule(kind, step, () if kind == "at_most_once" else (other,), line))
    return rules


def generated(seed):
    rng = Random(seed)
    case, _ = case_of((racing_model if seed % 2 else careless_model)(rng))
    return case, some_rules(case, rng)


def outcome(case, rules, reductions):
    """None if the search was cut off. A loop may be named by any of its nodes."""
    result = examine(ReferenceAdapter(), case, rules, LIMITS, reductions=reductions)
    if result.coverage.cut_off_by:
        return None
    findings = {
        (each.rule, each.rule_line, "go round" in each.message or each.node)
        for each in result.findings
    }
    assert not any("refused" in str(each.story) for each in result.findings)
    handlers = {at for at, node in case.nodes.items() if getattr(node, "for_compensation", False)}
    return findings, result.entered - handlers


def differences(models, names=tuple(WITHOUT), compared=None):
    for label, (case, rules) in models:
        reduced = outcome(case, rules, Reductions())
        for name in names if reduced else ():
            if unreduced := outcome(case, rules, WITHOUT[name]):
                if compared is not None:
                    compared.update([name, *(rule for rule, *_ in unreduced[0])])
                if unreduced != reduced:
                    yield label, name, unreduced[0] ^ reduced[0], unreduced[1] ^ reduced[1]


def test_on_generated_models():
    compared = Counter()
    assert not list(differences(((it, generated(it)) for it in SEEDS), compared=compared))
    assert all(compared[name] > len(SEEDS) / 5 for name in WITHOUT), compared
    wanted = "deadlock", "tokens_share_flow", "only_after", "broken_by_operator", "dead_node"
    assert all(compared[rule] for rule in wanted), compared


def test_on_models_with_every_element():
    models = ((name, (case, some_rules(case, Random(0)))) for name, (case, _) in SMALL.items())
    assert not list(differences(models, WITHOUT if DEEP else ["any"]))


def in_the_core(variant):
    """Its whole fault lies in the core's state, so a search can fork it."""
    replaced = [patch.replacement for patch in variant.patches]
    keeps_notes = any({"notes", "reference"} & {*each.__code__.co_names} for each in replaced)
    modules = [patch.target.__module__ for patch in variant.patches]
    return not keeps_notes and all(".core." in it and ".views" not in it for it in modules)


def test_on_wrong_engines():
    """A wrong core gives a model other findings, and the reductions keep those too.

    Both searches make the same moves: those that are left out tell nothing only if the core is
    right, and the contract's own search makes them all.
    """
    names = ("failed-task-takes-its-flow-too", "parallel-join-waits-only-for-live-tracks")
    variants = filter(in_the_core, WRONG.values()) if DEEP else map(WRONG.get, names)
    changed = 0
    for variant, seed in product(variants, range(0, 20, 2)):
        model = generated(seed)
        right = outcome(*model, Reductions())
        with variant.engine()._patched():
            changed += outcome(*model, Reductions()) != right
            assert not list(differences([((variant.name, seed), model)], ["merging"]))
    assert changed


def every_value(self, place):
    choices = {name: self._case.choices[name] for name in sorted(self.outside)}
    return [FrozenMap(zip(choices, row, strict=True)) for row in product(*choices.values())]


def test_workers_that_set_every_variable_to_every_value_find_no_more(monkeypatch):
    compared = 0
    for seed in SEEDS:
        chosen = outcome(*generated(seed), Reductions())
        with monkeypatch.context() as patch:
            patch.setattr(DataFlow, "_results", every_value)
            every = chosen and outcome(*generated(seed), Reductions(partial_order=False))
        compared += bool(every)
        assert not every or every == chosen, seed
    assert compared > len(SEEDS) / 2


def test_own_clocks_miss_no_error_that_a_shared_clock_finds():
    compared = 0
    for case, rules in map(generated, SEEDS):
        own = outcome(case, rules, Reductions())
        if own and (shared := outcome(case, rules, Reductions(own_clocks=False))):
            compared += 1
            errors = ("deadlock", "at_most_once", "only_after", "followed_by", "never_both")
            assert {each for each in shared[0] if each[0] in errors} <= own[0]
            assert shared[1] <= own[1]
    assert compared > len(SEEDS) / 2


@pytest.mark.parametrize(
    ("name", "target", "method", "seed"),
    [
        ("partial_order", Independence, "_touch_variables", 77),
        ("partial_order", Independence, "_touch_events", 109),
        ("view", View, "_live", 61),
    ],
)
def test_a_reduction_that_overlooks_something_is_caught(monkeypatch, name, target, method, seed):
    """Each seed is the first that shows it. The right reduction passes there."""
    assert not list(differences([(seed, generated(seed))], [name]))
    monkeypatch.setattr(target, method, lambda *arguments: frozenset())
    assert next(differences(((it, generated(it)) for it in range(seed, seed + 300)), [name]), None)
