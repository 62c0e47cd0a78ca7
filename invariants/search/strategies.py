"""What the state machine's rules draw from, and their preconditions."""

from collections.abc import Callable
from typing import Any, TypeAlias

from hypothesis import strategies as st

from unstuck.invariants.generator import plans
from unstuck.invariants.generator.features import VARIABLES
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.moves import Option
from unstuck.invariants.search.payloads import WRONG_TYPE
from unstuck.models.commands import ABSENT, Expire, Fail
from unstuck.models.values import FrozenMap, freeze

Precondition: TypeAlias = Callable[[Any], bool]

_MACHINE = st.runner()
# A draw has the same range in every state, so that it stays valid when an earlier step is deleted.
_INDEX = st.integers(0, 59)


def can(*kinds: str) -> Precondition:
    """A move of one of these kinds is open."""
    return lambda self: any(next(self.run.moves.of(kind, self.run.view), None) for kind in kinds)


def may_stand_still(self: Any) -> bool:
    """Moves that should change nothing are always open, and would crowd out the others."""
    return bool(self.standing_still < 2)


def has_an_incident(self: Any) -> bool:
    return bool(self.run.view.incidents)


def after_a_failure(self: Any) -> bool:
    sent = (command for command, _ in self.run.transcript)
    return has_an_incident(self) or any(isinstance(each, Fail | Expire) for each in sent)


@st.composite
def one_to(draw: st.DrawFn, *kinds: str) -> Option:
    """One of the open moves of these kinds."""
    options: list[Option] = draw(_MACHINE).run.options(*kinds)
    return options[draw(_INDEX) % len(options)]


@st.composite
def _start_variables(draw: st.DrawFn) -> FrozenMap:
    """Now and then one is missing, or of the wrong type. There is a draw for each variable,
    whichever the model reads, so that a simpler model shifts no later draw.
    """
    read = Case.from_plan(draw(MODELS)).choices
    drawn = {name: draw(values) for name, values in _VALUES.items()}
    return FrozenMap({name: freeze(drawn[name]) for name in read if drawn[name] is not ABSENT})


@st.composite
def _some_variables(draw: st.DrawFn) -> FrozenMap:
    """Nothing, or a good value for one of the variables that the model reads."""
    choices = draw(_MACHINE).run.case.choices
    good = [{name: value} for name, values in choices.items() for value in values[:2]]
    index = draw(_INDEX)
    return FrozenMap(good[index % len(good)] if index >= 30 else {})


_VALUES = {
    name: st.sampled_from([*values * (12 // len(values)), ABSENT, WRONG_TYPE])
    for name, values in VARIABLES.items()
} | {"order": st.sampled_from([ABSENT, *VARIABLES["order"]])}  # every model is given this one

MODELS = st.shared(_MACHINE.flatmap(lambda self: plans(self.greeting.capabilities)))
START_VARIABLES, SOME_VARIABLES = _start_variables(), _some_variables()
OUTPUTS = st.sampled_from([ABSENT, "by hand", None])
