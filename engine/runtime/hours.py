"""The hours of the week in which something may be retried, in a named time zone."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from attrs import frozen

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_TIME = r"([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])"
_EXAMPLE = "such as Mon-Fri 09:00-17:00 Europe/Berlin"


@frozen
class Hours:
    """`days` count from Monday. A span that ends no later than it begins ends on the next day."""

    days: frozenset[int]
    spans: tuple[tuple[timedelta, timedelta], ...]
    zone: ZoneInfo

    @classmethod
    def parse(cls, text: str) -> "Hours":
        """Days, which may be left out, then times, then a zone. Raises `ValueError`."""
        words = re.sub(r"\s*([-,])\s*", r"\1", text.replace("\u2013", "-")).split()
        if len(words) not in (2, 3) or ":" in words[-1]:
            raise ValueError(f"{text!r} is not hours with a time zone, {_EXAMPLE}")
        *days, spans, name = words
        try:
            zone = ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is not a time zone, such as Europe/Berlin") from None
        listed = (days[0] if days else "mon-sun").split(",")
        return cls(
            frozenset().union(*map(_days, listed)), tuple(map(_span, spans.split(","))), zone
        )

    def first_from(self, time: float) -> float:
        """This time if it is within the hours, or else when they next begin."""
        today = datetime.fromtimestamp(time, self.zone).date()
        midnight = datetime(today.year, today.month, today.day, tzinfo=self.zone)
        return min(
            max(time, (day + begins).timestamp())
            for day in (midnight + timedelta(days) for days in range(-1, 8))
            for begins, ends in self.spans
            if day.weekday() in self.days and time < (day + ends).timestamp()
        )


def _days(text: str) -> set[int]:
    names = text.lower().split("-")
    if len(names) > 2 or not all(name in _DAYS for name in names):
        raise ValueError(f"{text!r} is not a day or a range of days, such as Sat or Mon-Fri")
    first, last = _DAYS.index(names[0]), _DAYS.index(names[-1])
    return {(first + later) % 7 for later in range((last - first) % 7 + 1)}


def _span(text: str) -> tuple[timedelta, timedelta]:
    if not (parts := re.fullmatch(f"{_TIME}-{_TIME}", text)):
        raise ValueError(f"{text!r} is not a span of hours, such as 09:00-17:00")
    begins, ends = (timedelta(hours=int(parts[at]), minutes=int(parts[at + 1])) for at in (1, 3))
    return begins, ends if ends > begins else ends + timedelta(1)
