"""The search's one source of chance: rolls of a die, from a seed or from Hypothesis."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from random import Random
from typing import TypeAlias, TypeVar

from hypothesis import strategies as st

T = TypeVar("T")
Roll: TypeAlias = Callable[[], int]

_BITS = 16
SIDES = 1 << _BITS
DIE = st.integers(0, SIDES - 1)


def seeded(seed: int) -> Roll:
    return partial(Random(str(seed)).getrandbits, _BITS)


def weighted(options: Sequence[T], weights: Sequence[float], roll: int) -> T:
    """The option that a roll of the die picks. The lowest roll picks the first with any weight."""
    bounds = list(accumulate(weights))
    mark = bounds[-1] * roll / SIDES
    return next(option for option, bound in zip(options, bounds, strict=True) if mark < bound)
