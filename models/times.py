"""When timers fire: ISO 8601 durations, dates and cycles, as seconds.

Messages never quote the text, since it may have come from a variable.
"""

import math
import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

import isodate
from attrs import frozen

from unstuck.models import cron

Form: TypeAlias = Literal["duration", "cycle", "date"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CYCLE = re.compile(r"R(?P<repeats>-1|[0-9]{0,9})/(?:(?P<start>[0-9].*)/)?(?P<period>P[^/]*)")
_DATE = re.compile(r"(?P<moment>[^\[@]*)(?:\[(?P<bracketed>.+)\]|@(?P<zone>.+))?")


@frozen
class Schedule:
    """A timer fires at `first`, then every `interval`: `repeats` times in all, or for ever.

    One that repeats with no `interval` follows the calendar: see `next_on_calendar`.
    """

    first: float
    interval: float | None = None
    repeats: int | None = 1

    def after(self, now: float) -> "Schedule | None":
        """What is left once it has fired at `now`. The turns that it missed are not made up."""
        if not self.interval:
            return None
        passed = 1 + periods_in(now - self.first, self.interval)
        if self.repeats is not None and self.repeats <= passed:
            return None
        repeats = self.repeats and self.repeats - passed
        return Schedule(self.first + passed * self.interval, self.interval, repeats)


def schedule(form: Form, text: str, now: float) -> Schedule:
    """When a timer that an instance sets at `now` fires. What is wholly past is due at once."""
    if form == "duration":
        return Schedule(now + max(parse_duration(text, now), 0))
    if form == "date":
        return Schedule(max(parse_date(text), now))
    cycle = _parse_cycle(text)
    if cycle.follows_calendar:
        raise ValueError(
            "it repeats by months or years, or by a zone's days, which vary in length; "
            "only a process's own start event may"
        )
    return cycle.schedule(now)


def start_schedule(form: Form, text: str, now: float) -> Schedule | None:
    """The same for a process's own start event, which may follow the calendar. None for never."""
    if form != "cycle":
        return schedule(form, text, now)
    return _by_cron(text, now) if cron.is_cron(text) else _parse_cycle(text).schedule(now)


def next_on_calendar(text: str, set_at: float, fired: float, now: float) -> Schedule | None:
    """What is left after `now` of a cycle with no fixed interval, whose turn at `fired` is past."""
    if cron.is_cron(text):
        return _by_cron(text, now)
    cycle = _parse_cycle(text)
    # A turn that was stored a little early is still that turn, and must not fire again.
    spent = fired + parse_duration(cycle.period, fired) / 2
    return cycle.turns_from(math.nextafter(max(now, spent), math.inf), set_at)


def periods_in(span: float, interval: float) -> int:
    """How many whole intervals fit. In microseconds, since in floats 0.3 holds 0.1 only twice."""
    return round(span * 1e6) // max(round(interval * 1e6), 1)


def parse_duration(text: str, now: float = 0) -> float:
    """The seconds in, say, `PT5M`. Months and years are counted on the calendar."""
    try:
        if not any(map(str.isdigit, text)):
            raise ValueError
        length = isodate.parse_duration(text.strip().upper())
        if not isinstance(length, timedelta):
            start = _EPOCH + timedelta(seconds=now)
            length = (start + length) - start
    except (ValueError, ArithmeticError):
        raise ValueError("it is not an ISO 8601 duration, such as PT5M") from None
    return float(length.total_seconds())


def parse_date(text: str) -> float:
    """The seconds from the epoch to a date. One with no offset and no zone is in UTC."""
    return _parse_moment(text).timestamp()


@frozen
class _Cycle:
    repeats: int | None
    start: datetime | None
    period: str

    @property
    def follows_calendar(self) -> bool:
        """A named zone's days vary in length too, where its clocks change."""
        is_zoned = self.start is not None and isinstance(self.start.tzinfo, ZoneInfo)
        units = "YMWD" if is_zoned else "YM"
        days = self.period.upper().partition("T")[0]
        return self.repeats != 1 and re.search(f"[1-9][0-9.,]*[{units}]", days) is not None

    def schedule(self, now: float) -> Schedule:
        """A start in the past sets the rhythm, and the turns before `now` are not made up."""
        interval = parse_duration(self.period, now)
        if self.repeats is None and interval <= 0:
            raise ValueError("it repeats for ever with no time in between")
        if self.follows_calendar:
            return self.turns_from(now, now) or Schedule(now)
        first = self.start.timestamp() if self.start else now + interval
        missed = -periods_in(first - now, interval) if first < now else 0
        if self.repeats is not None and missed >= self.repeats:
            return Schedule(now)
        repeats = self.repeats and self.repeats - missed
        return Schedule(max(first + missed * interval, now), interval, repeats)

    def turns_from(self, earliest: float, set_at: float) -> Schedule | None:
        """Each turn is counted from the anchor, so that January 31 comes back to March 31."""
        anchor = self.start or _EPOCH + timedelta(seconds=set_at)
        period = isodate.parse_duration(self.period.upper())

        def turn(number: int) -> float:
            periods = number if self.start else number + 1
            try:
                return float((anchor + period * periods).timestamp())
            except (ValueError, OverflowError):  # past the year 9999
                return math.inf

        limit = 1
        while turn(limit) < earliest:
            limit *= 2
        number = bisect_left(range(limit), earliest, key=turn)
        if number >= (self.repeats or math.inf) or turn(number) == math.inf:
            return None
        return Schedule(turn(number), None, self.repeats and self.repeats - number)


def _parse_cycle(text: str) -> _Cycle:
    text = text.strip()
    parts = _CYCLE.fullmatch(f"R1/{text}" if text.startswith("P") else text)
    if parts is None:
        kind = "a cron expression, not" if cron.is_cron(text) else "not"
        raise ValueError(f"it is {kind} an ISO 8601 cycle, such as R3/PT5M")
    repeats = None if parts["repeats"] in ("", "-1") else int(parts["repeats"])
    if repeats == 0:
        raise ValueError("it repeats 0 times, so it would never fire")
    start = _parse_moment(parts["start"]) if parts["start"] else None
    return _Cycle(repeats, start, parts["period"])


def _parse_moment(text: str) -> datetime:
    try:
        parts = _DATE.fullmatch(text.strip())
        if parts is None:
            raise ValueError
        moment = datetime.fromisoformat(parts["moment"])
        name = parts["bracketed"] or parts["zone"]
        zone = UTC if name in ("UTC", "GMT", "Z") else ZoneInfo(name) if name else None
        if moment.tzinfo is None:
            return moment.replace(tzinfo=zone or UTC)
        return moment.astimezone(zone) if zone else moment
    except (ValueError, KeyError, OSError, ArithmeticError):
        raise ValueError("it is not an ISO 8601 date, such as 2030-01-31T12:00:00Z") from None


def _by_cron(text: str, now: float) -> Schedule | None:
    due = cron.next_time(text, now)
    return None if due is None else Schedule(due, None, None)
