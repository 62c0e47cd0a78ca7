"""FEEL's dates, times and durations, kept to the microsecond. Bad text raises `ValueError`."""

import calendar
import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import TypeAlias, TypeVar
from zoneinfo import ZoneInfo

from attrs import frozen

from unstuck.models.expressions.errors import ExpressionError


@frozen(order=True)
class Months:
    """A years-and-months duration, which has no length in seconds."""

    count: int

    def __attrs_post_init__(self) -> None:
        if abs(self.count) > 2**31:
            raise OverflowError


Temporal: TypeAlias = date | time | datetime | timedelta | Months
Dated = TypeVar("Dated", date, datetime)

MICROSECOND = timedelta(microseconds=1)
ANY_DAY = date(2000, 1, 1)

_DATE = re.compile(r"(-?\d{4,9})-\d\d-\d\d", re.ASCII)
_TIME = re.compile(
    r"T?(?P<clock>\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)?)"
    r"(@(?P<zone>[\w/+-]+)|\[(?P<java_zone>[\w/+-]+)\])?",
    re.ASCII,
)
_MONTHS = re.compile(r"([-+]?)P(?=.)(?:([-+]?\d+)Y)?(?:([-+]?\d+)M)?", re.ASCII)
_SECONDS = re.compile(
    r"([-+]?)P(?=.)(?:([-+]?\d+)D)?"
    r"(?:T(?=.)(?:([-+]?\d+)H)?(?:([-+]?\d+)M)?(?:([-+]?\d+(?:[.,]\d*)?)S)?)?",
    re.ASCII,
)
_OFFSET = re.compile(r"(?:UTC?|GMT)?([+-])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?", re.ASCII)


def parse_date(text: str) -> date:
    if not 1 <= int(_matching(_DATE, text)[1]) <= 9999:
        raise OverflowError
    return date.fromisoformat(text)


def parse_time(text: str) -> time:
    parts = _matching(_TIME, text)
    if parts["zone"] or parts["java_zone"]:
        raise ExpressionError("a time of day with a named zone is not supported")
    return time.fromisoformat(re.sub(r"^24(?=:00(:00)?([Z+-]|$))", "00", parts["clock"]))


def parse_moment(text: str) -> datetime:
    day, separator, rest = text.partition("T")
    parts = _matching(_TIME, rest if separator else "00:00")
    moment = datetime.combine(parse_date(day), time.fromisoformat(parts["clock"]))
    if name := parts["zone"] or parts["java_zone"]:
        return in_zone(moment if moment.tzinfo else moment.replace(tzinfo=zone(name)), zone(name))
    return moment


def parse_duration(text: str) -> timedelta | Months:
    parts = _MONTHS.fullmatch(text.upper()) or _matching(_SECONDS, text.upper())
    sign = -1 if parts[1] == "-" else 1
    amounts = [Decimal((amount or "0").replace(",", ".")) for amount in parts.groups()[1:]]
    if any(amount.adjusted() > 15 for amount in amounts):
        raise OverflowError
    if parts.re is _MONTHS:
        return Months(sign * int(amounts[0] * 12 + amounts[1]))
    days, hours, minutes, seconds = amounts
    return sign * int((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 10**6) * MICROSECOND


def parse_any(text: str) -> Temporal:
    if text.startswith(("P", "-P")):
        return parse_duration(text)
    if _DATE.match(text):
        return parse_moment(text) if "T" in text else parse_date(text)
    return parse_time(text)


def zone(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch("+0" if name == "Z" else name):
        sign, hours, minutes, seconds = offset.groups("00")
        return time.fromisoformat(f"00:00{sign}{hours:0>2}:{minutes}:{seconds}").tzinfo or UTC
    try:
        return ZoneInfo(name)
    except (KeyError, OSError):
        raise ValueError from None


def in_zone(moment: datetime, where: tzinfo | None) -> datetime:
    return instant(moment).astimezone(where) if where else moment


def instant(moment: datetime) -> datetime:
    """In UTC, because Python subtracts and compares within one zone by the wall clock."""
    return moment.astimezone(UTC) if moment.tzinfo else moment


def add_months(start: Dated, months: int) -> Dated:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    if not 1 <= year <= 9999:
        raise OverflowError
    day = min(start.day, calendar.monthrange(year, month + 1)[1])
    return start.replace(year=year, month=month + 1, day=day)


def months_between(start: date, end: date) -> Months:
    months = (end.year - start.year) * 12 + end.month - start.month
    return Months(
        months - (months > 0 and end.day < start.day) + (months < 0 and end.day > start.day)
    )


def iso_text(value: Temporal) -> str:
    match value:
        case Months(count):
            years, months = divmod(abs(count), 12)
            return f"{'-' * (count < 0)}P{_units(Y=years, M=months) or '0Y'}"
        case timedelta():
            length = abs(value)
            minutes, seconds = divmod(length.seconds, 60)
            exact = (seconds + Decimal(length.microseconds).scaleb(-6)).normalize()
            clock = _units(H=minutes // 60, M=minutes % 60, S=exact)
            parts = _units(D=length.days) + (clock and f"T{clock}")
            return f"{'-' * (value.days < 0)}P{parts or '0D'}"
    without_zeros = re.sub(r"(\.\d*?)0+\b", r"\1", value.isoformat())
    return without_zeros.replace("+00:00", "Z")


def zone_name(value: datetime | time) -> str | None:
    return value.tzinfo.key if isinstance(value.tzinfo, ZoneInfo) else None


def with_fixed_offset(moment: datetime) -> datetime:
    offset = moment.utcoffset()
    return moment if offset is None else moment.replace(tzinfo=timezone(offset))


def _units(**amounts: int | Decimal) -> str:
    return "".join(f"{Decimal(amount):f}{unit}" for unit, amount in amounts.items() if amount)


def _matching(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    if match := pattern.fullmatch(text):
        return match
    raise ValueError
