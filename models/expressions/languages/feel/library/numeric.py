"""Functions on numbers."""

import decimal
from decimal import Decimal
from functools import partial

from unstuck.models.expressions.errors import ExpressionError
from unstuck.models.expressions.languages.feel.library.table import define
from unstuck.models.expressions.languages.feel.numbers import DECIMAL128, Number, exact, whole
from unstuck.models.expressions.languages.feel.temporal import Months

# Wide enough to round and divide any number that can be stored, with no digit lost.
_WIDE = decimal.Context(prec=1000)
_MODES = ("UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN")


def _round(mode: str, number: Number, scale: Number = 0) -> Decimal | None:
    if mode not in _MODES:
        return None
    if abs(whole(scale)) > 600 or exact(number).adjusted() > 308:
        raise OverflowError
    return exact(number).quantize(Decimal(1).scaleb(-whole(scale)), f"ROUND_{mode}", _WIDE)


def _decimal(number: Number, scale: Number, mode: str = "HALF_EVEN") -> Decimal | None:
    if mode.upper() != "UNNECESSARY":
        return _round(mode.upper(), number, scale)
    if (rounded := _round("DOWN", number, scale)) != exact(number):
        raise ExpressionError("a number needs rounding, and the mode is UNNECESSARY")
    return rounded


def _modulo(dividend: Number, divisor: Number) -> Decimal:
    """It has the divisor's sign."""
    remainder = _WIDE.remainder(exact(dividend), exact(divisor))
    opposed = remainder and (remainder < 0) != (divisor < 0)
    return DECIMAL128.add(remainder, exact(divisor) if opposed else 0)


def _exp(number: Number) -> Decimal:
    if number > 709:
        raise OverflowError
    return DECIMAL128.exp(exact(number))


def _number(text: str, grouping: str | None = None, point: str | None = None) -> Decimal | None:
    if grouping not in (None, " ", ",", ".") or point not in (None, ",", "."):
        return None
    if grouping and grouping == point:
        return None
    text = (text.replace(grouping, "") if grouping else text).replace(point or ".", ".")
    if not set(text) <= set("0123456789+-.eE"):
        return None
    if len(text) > 1000 or abs(Decimal(text).adjusted()) > 6000:
        raise OverflowError
    return Decimal(text)


define(
    {
        "number(from: string, grouping separator?: string|null, decimal separator?: string|null)": (
            _number
        ),
        "decimal(n: number, scale: number, mode?: string)": _decimal,
        "floor(n: number, scale?: number)": partial(_round, "FLOOR"),
        "ceiling(n: number, scale?: number)": partial(_round, "CEILING"),
        "round up(n: number, scale: number)": partial(_round, "UP"),
        "round down(n: number, scale: number)": partial(_round, "DOWN"),
        "round half up(n: number, scale: number)": partial(_round, "HALF_UP"),
        "round half down(n: number, scale: number)": partial(_round, "HALF_DOWN"),
        "abs(number: number)": lambda number: exact(number).copy_abs(),
        "abs(n: number)": lambda number: exact(number).copy_abs(),
        "abs(n: days and time duration)": abs,
        "abs(n: years and months duration)": lambda months: Months(abs(months.count)),
        "modulo(dividend: number, divisor: number)": _modulo,
        "sqrt(number: number)": lambda number: DECIMAL128.sqrt(exact(number)),
        "log(number: number)": lambda number: DECIMAL128.ln(exact(number)) if number else None,
        "exp(number: number)": _exp,
        "odd(number: number)": lambda number: _modulo(number, 2) == 1,
        "even(number: number)": lambda number: _modulo(number, 2) == 0,
    }
)
