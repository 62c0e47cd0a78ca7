"""Small valid models, dense in what can happen around an incident."""

from collections.abc import Iterable

from hypothesis import strategies as st

from unstuck.invariants.search.leaves import simplest_plan
from unstuck.invariants.search.plan import Plan
from unstuck.invariants.search.planner import Planner
from unstuck.invariants.search.rng import DIE, Roll
from unstuck.invariants.search.traits import Traits
from unstuck.models.capabilities import CAPABILITIES, needed_by_processes
from unstuck.models.process import ModelError

_TRIES = 8


@st.composite
def plans(draw: st.DrawFn, capabilities: Iterable[str] = CAPABILITIES) -> Plan:
    """Plans of valid models that need no capability but these."""
    return roll_plan(lambda: draw(DIE), frozenset(capabilities))


def roll_plan(roll: Roll, capabilities: frozenset[str]) -> Plan:
    simplest = simplest_plan(capabilities)
    if simplest is None:
        raise ValueError("a model needs an engine that can run some kind of task")
    for _ in range(_TRIES):
        plan = Planner(Traits(roll, capabilities)).plan()
        if fits(plan, capabilities):
            return plan
    return simplest


def fits(plan: Plan, capabilities: frozenset[str]) -> bool:
    """Whether the plan is valid, and an engine with these capabilities can run it."""
    try:
        return needed_by_processes(plan.processes()) <= capabilities
    except ModelError:
        return False
