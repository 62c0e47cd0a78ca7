"""Finds variables, among the candidates, under which an expression does what is wanted."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from random import Random

from attrs import frozen

from unstuck.models.expressions import NOTHING_OUTSIDE, Expression, ExpressionError
from unstuck.models.values import NO_VARIABLES, Value, Variables

MOST_TRIES = 2000


@frozen
class OnlyAClock:
    now: float = 0

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        return NOTHING_OUTSIDE.call(name, arguments)


def satisfying(
    expression: Expression,
    candidates: Mapping[str, Sequence[Value]],
    accept: Callable[[Value], bool] = lambda value: value is True,
    given: Variables = NO_VARIABLES,
    now: float = 0,
) -> dict[str, Value] | None:
    """Values for the variables it reads that give it an accepted value, or None if none is found.

    By default it is a condition to be made true. `given` holds what cannot be chosen, such as a
    loop's item. The same arguments always give the same answer.
    """
    names = sorted(name for name in expression.reads if candidates.get(name) and name not in given)
    for row in islice(_rows([tuple(candidates[name]) for name in names]), MOST_TRIES):
        chosen = dict(zip(names, row, strict=True))
        try:
            value = expression.evaluate(ChainMap(chosen, dict(given)), OnlyAClock(now))
        except ExpressionError:
            continue
        if accept(value):
            return chosen
    return None


def combinations(choices: list[tuple[Value, ...]], enough: int) -> Iterable[tuple[Value, ...]]:
    """Every combination if there are few. Otherwise each choice at least once, soonest first."""
    if prod(map(len, choices)) <= enough:
        yield from product(*choices)
        return
    for turn in range(max(map(len, choices))):
        yield tuple(values[turn % len(values)] for values in choices)
    first = tuple(values[0] for values in choices)
    for at, values in enumerate(choices):
        for value in values[1:]:
            yield (*first[:at], value, *first[at + 1 :])


def _rows(choices: list[tuple[Value, ...]]) -> Iterator[tuple[Value, ...]]:
    yield from combinations(choices, MOST_TRIES)
    random = Random(0)
    while prod(map(len, choices)) > MOST_TRIES:
        yield tuple(map(random.choice, choices))
