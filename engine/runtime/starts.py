"""The start events of each latest version: what they listen to, and when they are due."""

import logging
from collections.abc import Iterator
from typing import cast

from attrs import frozen

from unstuck.engine.core.step import instant
from unstuck.engine.runtime.indexing import audience_of, topic_of
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import StartRow
from unstuck.models import times
from unstuck.models.elements import Message, Signal, StartEvent, Timer
from unstuck.models.expressions import NOTHING_OUTSIDE, Expression
from unstuck.models.process import ModelError, Process
from unstuck.models.validation import describe

log = logging.getLogger("unstuck")

# A start that follows the calendar, and whose deployment cannot be read, waits this many seconds.
_LOOK_AGAIN = 60


def rows(process: Process, now: float) -> Iterator[StartRow]:
    """A start event that could never fire is a `ModelError`."""
    for event in process.start_events[None]:
        row = StartRow(process.id, event.id, since=now)
        try:
            match event.trigger:
                case Message(name) as message:
                    yield row._replace(
                        topic=topic_of("message", _text(name, now)),
                        audience=audience_of(process.id, message),
                    )
                case Signal(name):
                    yield row._replace(topic=topic_of("signal", _text(name, now)))
                case Timer(when, form):
                    yield _planned(row, times.start_schedule(form, _text(when, now), now))
        except ValueError as error:
            problem = f"{describe(event)} could never fire: {error}"
            raise ModelError(problem, process.source, event.line) from None


def next_turn(transaction: Transaction, fired: StartRow) -> StartRow:
    """However overdue, a timer fires once."""
    assert fired.due is not None
    now, plan = transaction.now, times.Schedule(fired.due, fired.period, fired.repeats)
    if plan.repeats == 1 or plan.interval is not None:
        return _planned(fired, plan.after(now))
    catalog = transaction.catalog
    try:
        process = catalog.process(fired.process, catalog.latest_version(fired.process) or 0)
    except DamagedError:
        return fired._replace(due=now + _LOOK_AGAIN)
    timer = cast(Timer, cast(StartEvent, process.by_id[fired.event]).trigger)
    try:
        text = _text(timer.when, fired.since)
        return _planned(fired, times.next_on_calendar(text, fired.since, fired.due, now))
    except ValueError as error:
        log.error("%r will not be started at %r again: %s", fired.process, fired.event, error)
        return _planned(fired, None)


def _planned(row: StartRow, plan: times.Schedule | None) -> StartRow:
    if plan is None:
        return row._replace(due=None)
    return row._replace(due=instant(plan.first), period=plan.interval, repeats=plan.repeats)


@frozen
class _ClockAlone:
    """No function is called, since whoever deploys or fires a start may not have it."""

    now: float
    call = staticmethod(NOTHING_OUTSIDE.call)


def _text(source: Expression, now: float) -> str:
    value = source.evaluate({}, _ClockAlone(now))
    if value is None:
        raise ValueError(f"`{source}` gives null, and there are no variables before a start")
    return str(value)
