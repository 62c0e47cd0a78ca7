"""A run's time line: a column for each sample, and a row for each job, incident and timer.

Columns are equal, and the clock is written above them: ten seconds of back-off must be as easy to
see as a deadline of two days.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from attrs import Factory, define

from unstuck.cli.pictures.marks import incident_words
from unstuck.cli.pictures.samples import Sample, answered
from unstuck.invariants.search.case import Place
from unstuck.invariants.story import duration
from unstuck.models import commands
from unstuck.models.observation import Observation
from unstuck.models.scenario.selectors import ordinals_of
from unstuck.spec.incident import INCIDENT, UNSETTLED

MOST_ROWS = 14
_SETTLED = INCIDENT.states.keys() - UNSETTLED
_OUTCOMES: dict[type, str] = {
    commands.Complete: "succeeds",
    commands.Fail: "fails",
    commands.Expire: "loses its lock",
    commands.Throw: "throws",
}


class Subject(NamedTuple):
    kind: Literal["work", "incident", "timer"]
    place: Place
    ordinals: tuple[int, ...]
    id: str = ""


@define
class Bar:
    """It covers the columns from `first` to `last`, which count from 1."""

    state: str
    words: str
    first: int
    last: int


@define
class Row:
    """`events` happen as their column begins."""

    subject: Subject
    bars: list[Bar] = Factory(list)
    events: dict[int, str] = Factory(dict)

    @property
    def is_plain(self) -> bool:
        return self.subject.kind == "work" and set(self.events.values()) <= {"succeeds"}

    def cover(self, column: int, state: str, words: str) -> None:
        """The last bar goes on, unless something has changed. A settled incident shows once."""
        last = self.bars[-1] if self.bars else None
        if last and last.state == state and state in _SETTLED:
            return
        goes_on = last and (last.state, last.words) == (state, words) and last.last >= column - 1
        if last and goes_on and (column not in self.events or last.first == column):
            last.last = column
        else:
            self.bars.append(Bar(state, words, column, column))


class Column(NamedTuple):
    """`clock` is empty where it has not moved."""

    step: int
    clock: str
    on_the_way: bool


class Timeline(NamedTuple):
    columns: list[Column]
    rows: list[Row]
    left_out: int


def timeline_of(samples: Sequence[Sample], top: str) -> Timeline:
    columns: list[Column] = []
    rows: dict[Subject, Row] = {}
    before: tuple[Sample, Observation] | None = None
    for column, (sample, seen) in enumerate(answered(samples), start=1):
        clock = "" if before and before[1].now == seen.now else duration(seen.now)
        columns.append(Column(sample.step, clock, sample.command is None))
        for subject, event in _events(*before, sample, seen) if before else ():
            rows[subject].events[column] = event
        for subject, state, words in _conditions(sample, seen, top):
            rows.setdefault(subject, Row(subject)).cover(column, state, words)
        before = sample, seen
    shown = sorted(rows.values(), key=lambda row: row.is_plain)[:MOST_ROWS]
    places = list(dict.fromkeys(subject.place for subject in rows))
    shown.sort(
        key=lambda it: (
            places.index(it.subject.place),
            it.subject.ordinals,
            it.subject.kind != "work",
        )
    )
    return Timeline(columns, shown, len(rows) - len(shown))


def _conditions(sample: Sample, seen: Observation, top: str) -> Iterator[tuple[Subject, str, str]]:
    for work in seen.work:
        yield Subject("work", (work.process, work.node), ordinals_of(work)), "work", "offered"
    for purpose, place, ordinals, due in sample.internals.waits if sample.internals else ():
        if purpose == "event":
            yield Subject("timer", place, ordinals), "armed", f"due at {duration(due)}"
        else:
            yield Subject("work", place, ordinals), "backing_off", "back-off"
    for each in seen.incidents:
        words = incident_words(each).removeprefix("incident ")
        if each.state == "open" and (each.attempts or 0) > 1:
            words += f" ×{each.attempts}"  # noqa: RUF001
        yield Subject("incident", (top, each.node), ordinals_of(each), each.id), each.state, words


def _events(
    earlier: Sample, before: Observation, sample: Sample, seen: Observation
) -> Iterator[tuple[Subject, str]]:
    if (outcome := _OUTCOMES.get(type(sample.command))) and seen.rejected is None:
        for work in before.work:
            if work.id == getattr(sample.command, "work", None):
                yield Subject("work", (work.process, work.node), ordinals_of(work)), outcome
    if earlier.internals and sample.internals:
        for purpose, place, ordinals, due in earlier.internals.waits:
            if purpose == "event" and due <= seen.now:
                yield Subject("timer", place, ordinals), "falls due"
