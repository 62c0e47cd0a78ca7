"""Functions that say how points and ranges lie to each other. A point is a range of one value."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from unstuck.models.expressions.errors import ExpressionError
from unstuck.models.expressions.languages.feel.library.table import builtin
from unstuck.models.expressions.languages.feel.values import Range, in_order, kind, sort_key
from unstuck.models.expressions.scope import Scope


class Span(NamedTuple):
    """Each end is a value and a nudge, so that an open end lies just inside its value."""

    start: tuple[Any, int]
    end: tuple[Any, int]


Relation = Callable[[Span, Span], bool]


def _span(value: Range) -> Span:
    start = sort_key(value.low), 0 if value.low_included else 1
    return Span(start, (sort_key(value.high), 0 if value.high_included else -1))


def _compare(relation: Relation, scope: Scope, *args: Any) -> bool | None:
    if None in args:
        return None
    a, b = (arg if isinstance(arg, Range) else Range(arg, arg, True, True) for arg in args)
    if in_order(scope.budget, lambda left, right: True, a.low, b.low) is None:
        raise ExpressionError(f"a {kind(a.low)} and a {kind(b.low)} cannot be put in order")
    return relation(_span(a), _span(b))


def _converse(relation: Relation) -> Relation:
    return lambda a, b: relation(b, a)


# Each relation, by its own name and by that of its converse.
_RELATIONS: dict[tuple[str, str], Relation] = {
    ("before", "after"): lambda a, b: a.end < b.start,
    ("meets", "met by"): lambda a, b: a.end == b.start,
    ("overlaps", "overlaps"): lambda a, b: a.start <= b.end and b.start <= a.end,
    ("overlaps before", "overlaps after"): lambda a, b: a.start < b.start <= a.end <= b.end,
    ("starts", "started by"): lambda a, b: a.start == b.start and a.end <= b.end,
    ("finishes", "finished by"): lambda a, b: a.end == b.end and b.start <= a.start,
    ("during", "includes"): lambda a, b: b.start <= a.start and a.end <= b.end,
    ("coincides", "coincides"): lambda a, b: a == b,
}
_PARAMETERS = (("point1", "point2"), ("point", "range"), ("range", "point"), ("range1", "range2"))

for (_name, _other), _relation in _RELATIONS.items():
    for _each, _holds in {_name: _relation, _other: _converse(_relation)}.items():
        for _first, _second in _PARAMETERS:
            builtin(f"{_each}({_first}: Any, {_second}: Any)")(partial(_compare, _holds))
