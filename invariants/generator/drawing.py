"""Drawing plans of small models that an engine can run, from Hypothesis or from a seed."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from math import ceil
from random import Random

from hypothesis import strategies as st

from unstuck.invariants.generator.features import CONTAINERS, GROUPS, KINDS, LEAVES
from unstuck.invariants.generator.plan import Plan
from unstuck.models.capabilities import CAPABILITIES, needed_by_command

MAX_DEPTH = 3
_WIDTHS = {0: (1, 1, 2, 2, 3), 1: (1, 1, 2, 2, 2, 3)}  # blocks within a block, by its depth


def _weighted(entries: Mapping[str, tuple[int, object]]) -> list[str]:
    return [name for name, (weight, _) in entries.items() for _ in range(weight)]


_FEATURES = {group: [""] * group.without + _weighted(group.features) for group in GROUPS}
_FEATURES_IN_A_LIST = 5  # on average, in a list that Hypothesis draws


def plans(capabilities: Iterable[str] = CAPABILITIES) -> st.SearchStrategy[Plan]:
    """The Hypothesis strategy for plans of valid models that need no capability but these."""
    capabilities = frozenset(capabilities)
    if not can_run_a_model(capabilities):
        raise ValueError("a model needs an engine that can run some kind of task")
    return _plans(capabilities, 0).filter(lambda plan: fits(plan, capabilities))


@st.composite
def _plans(draw: st.DrawFn, capabilities: frozenset[str], depth: int) -> Plan:
    """A plain block takes few draws, or Hypothesis could not delete it."""
    kind = draw(st.sampled_from(_kinds(capabilities, depth)))
    drawn = draw(_feature_lists(kind))
    features = [next((it for it in drawn if it in group.features), "") for group in GROUPS]
    inner = []
    if kind not in LEAVES:
        inner = draw(st.lists(_plans(capabilities, depth + 1), min_size=1, max_size=2))
    return _fitted(kind, features, inner, capabilities)


@cache
def _feature_lists(kind: str) -> st.SearchStrategy[list[str]]:
    """Each feature comes about as often as its weight within its group says."""
    names = [
        name
        for group, weighted in _FEATURES.items()
        if kind in group.kinds
        for name in group.features
        for _ in range(ceil(100 * weighted.count(name) / len(weighted)))
    ]
    blanks = [""] * (100 * (_FEATURES_IN_A_LIST - 1) - len(names))
    return st.lists(st.sampled_from(names + blanks), max_size=2 * _FEATURES_IN_A_LIST)


def random_plan(rng: Random, capabilities: frozenset[str]) -> Plan:
    """The same from a seed, which means the same whatever the version of Hypothesis."""
    # Some models are sparse: an invariant does not apply where too much else may have happened.
    density = rng.choice((0.3, 0.7, 1, 1))

    def block(depth: int) -> Plan:
        while True:
            kind = rng.choice(_kinds(capabilities, depth))
            features = [rng.choice(it) * (rng.random() < density) for it in _FEATURES.values()]
            width = 0 if kind in LEAVES else rng.choice(_WIDTHS.get(depth, (1, 1, 2)))
            plan = _fitted(kind, features, [block(depth + 1) for _ in range(width)], capabilities)
            if fits(plan, capabilities):
                return plan

    return block(0)


def can_run_a_model(capabilities: frozenset[str]) -> bool:
    return not capabilities.isdisjoint({"task.in_process", "task.job", "task.user"})


@lru_cache(maxsize=4096)
def fits(plan: Plan, capabilities: frozenset[str]) -> bool:
    return capabilities >= CAPABILITIES.keys() or needed_by_command(plan.load()) <= capabilities


@cache
def _kinds(capabilities: frozenset[str], depth: int) -> list[str]:
    if depth == 0:
        return ["process"]
    leaves = [kind for kind in LEAVES if fits(Plan(kind), capabilities)]
    usable = [kind for kind in CONTAINERS if fits(Plan(kind, Plan(leaves[0])), capabilities)]
    return _weighted({kind: KINDS[kind] for kind in leaves + usable * (depth < MAX_DEPTH)})


def _fitted(
    kind: str, drawn: Iterable[str], inner: list[Plan], capabilities: frozenset[str]
) -> Plan:
    """A block with those of the drawn features that its kind can have and the engine can run."""
    plan = Plan(kind, *inner)
    for group, name in zip(GROUPS, drawn, strict=True):
        if name and kind in group.kinds:
            richer = Plan(kind, *plan.features, name, *inner)
            plan = richer if fits(richer, capabilities) else plan
    return plan
