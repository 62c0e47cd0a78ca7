"""Values of each kind to try, and the neighbours of a value that something is compared with."""

import re
from contextlib import suppress
from decimal import Decimal
from string import printable

from unstuck.analysis.inputs.shapes import ANYTHING, ValueShape, list_of, one_of
from unstuck.models.expressions import ExpressionError, feel
from unstuck.models.expressions.languages.patterns import matches_whole
from unstuck.models.expressions.scope import Budget
from unstuck.models.values import FrozenList, FrozenMap, Value

BOOLEANS = one_of(True, False)
NUMBERS = one_of(2, 1)
COUNTS = one_of(2, 0, 1, 3)
TRIES = one_of(2, 1, 3)
NULL = one_of(None)

# A check's clock starts at the epoch.
TIMERS = {
    "duration": one_of("PT5M", "PT1H"),
    "cycle": one_of("R2/PT5M"),
    "date": one_of("1970-01-01T01:00:00Z"),
}

# What each of FEEL's conversions reads: one value ahead of the clock, and one behind it.
CONVERSIONS = {
    "date": one_of("2100-01-01", "1900-01-01"),
    "time": one_of("18:00:00", "06:00:00"),
    "date and time": one_of("1970-01-01T01:00:00Z", "1900-01-01T00:00:00Z", "2100-01-01T00:00:00Z"),
    "duration": TIMERS["duration"],
}

OF_KIND = {
    "boolean": BOOLEANS,
    "number": NUMBERS,
    "list": list_of(ANYTHING),
    "context": ValueShape(fields={"key": ANYTHING}),
}

_TEMPORAL = re.compile(r"-?P[\dT][\dYMDTHS.]+|\d{4}-\d\d-\d\d(T.+)?|\d\d:\d\d:.+")
_PIECE = re.compile(
    r"(\(\?[a-z]*:|\[(?:\\.|[^\]\\])+\]|\\p\{\w+\}|\\.|.)(?:[*+?]|\{([0-9]{1,4}),?[0-9]*\})?\??"
)


def like_and_unlike(value: Value) -> ValueShape:
    """The value, and one of its kind that differs."""
    match value:
        case None:
            return NULL
        case bool():
            return one_of(value, not value)
        case int() | float():
            return one_of(value, value + 1)
        case str():
            return one_of(value, *(_temporal_neighbours(value)[:1] or [unlike(value)]))
        case FrozenList():
            return one_of(value) | list_of(ANYTHING)
    return ValueShape(fields={key: like_and_unlike(part) for key, part in FrozenMap(value).items()})


def around(value: Value) -> ValueShape:
    """The value, one just above it and one just below."""
    if isinstance(value, str):
        return one_of(value, *(_temporal_neighbours(value) or [f"{value}z", ""]))
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return ANYTHING
    if isinstance(value, int):
        return one_of(value, value + 1, value - 1)
    exact = Decimal(repr(value))
    step = Decimal(1).scaleb(int(exact.as_tuple().exponent) - 1)
    return one_of(value, float(exact + step), float(exact - step))


def unlike(text: str) -> str:
    if re.fullmatch("[0-9]{1,15}", text):
        return str(int(text) + 1)
    return "else" if text and text.lower() in "other" else "other"


def matching(pattern: str) -> str:
    """Text that an everyday regular expression matches: its first alternatives, each part once."""
    text, skipping, depth = "", None, 0
    for atom, repeats in _PIECE.findall(pattern[:1000]):
        depth += atom.startswith("(") - (atom == ")")
        if skipping is not None and depth >= skipping:
            continue
        skipping = depth if atom == "|" else None
        if atom[0] not in "()|^$":
            text += _character_of(atom) * min(int(repeats or 1), 100)
    return text


def _character_of(atom: str) -> str:
    if len(atom) == 1 and atom != ".":
        return atom
    with suppress(ExpressionError):
        return next((char for char in printable if matches_whole(Budget(), char, atom)), "")
    return ""


def _temporal_neighbours(text: str) -> list[Value]:
    if not _TEMPORAL.fullmatch(text) or '"' in text:
        return []
    for step in ("PT1S", "P1D", "P1M"):
        try:
            shifted = feel(f'[@"{text}" + @"{step}", @"{text}" - @"{step}"]').evaluate({})
        except ExpressionError:
            break
        if isinstance(shifted, FrozenList) and None not in shifted and text not in shifted:
            return list(shifted)
    return []
