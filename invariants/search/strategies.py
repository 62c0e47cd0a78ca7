"""What the state machine's rules draw from. Each strategy looks at the machine that is running."""

from collections.abc import Callable
from typing import Any

from hypothesis import strategies as st

from unstuck.invariants.search.case import Case
from unstuck.invariants.search.features import VARIABLES
from unstuck.invariants.search.generator import plans
from unstuck.invariants.search.moves import Option
from unstuck.invariants.search.payloads import WRONG_TYPE
from unstuck.models.commands import ABSENT
from unstuck.models.values import FrozenMap, freeze

_MACHINE = st.runner()


def can(*kinds: str) -> Callable[[Any], bool]:
    """The precondition that a move of one of these kinds is open."""

    def is_open(machine: Any) -> bool:
        run = machine.run
        return any(next(run.moves.of(kind, run.view), None) for kind in kinds)

    return is_open


@st.composite
def one_to(draw: st.DrawFn, *kinds: str) -> Option:
    """One of the open moves of these kinds."""
    options: list[Option] = draw(_MACHINE).run.options(*kinds)
    return options[draw(_INDEX) % len(options)]


_INDEX = st.integers(0, 11)

MODELS = st.shared(_MACHINE.flatmap(lambda machine: plans(machine.greeting.capabilities)))
_VALUES = {
    name: st.sampled_from([*map(freeze, values * (12 // len(values))), ABSENT, WRONG_TYPE])
    for name, values in VARIABLES.items()
}


@st.composite
def _start_variables(draw: st.DrawFn) -> FrozenMap:
    """Now and then one is missing or of the wrong type. All are drawn, whichever the model reads,
    so that a simpler model shifts no later draw.
    """
    read = Case.from_plan(draw(MODELS)).choices
    drawn = {name: draw(values) for name, values in _VALUES.items()}
    return FrozenMap({name: drawn[name] for name in read if drawn[name] is not ABSENT})


@st.composite
def _corrections(draw: st.DrawFn) -> FrozenMap:
    """Nothing, or a good value for one of the variables that the model reads."""
    choices = draw(_MACHINE).run.case.choices
    given = [{name: value} for name, values in choices.items() for value in values[:2]]
    index = draw(st.integers(0, 23))
    return FrozenMap(given[index % len(given)] if index >= 12 else {})


START_VARIABLES, CORRECTIONS = _start_variables(), _corrections()
OUTPUTS = st.sampled_from([ABSENT, "by hand", None])
