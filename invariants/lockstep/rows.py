"""An observation as tables of rows, which two engines share whatever their ids and their order."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, Self, TypeAlias

from unstuck.models.observation import IncidentView, Observation, TokenView, WorkView
from unstuck.models.values import FrozenMap
from unstuck.spec.incident import INCIDENT

# Once one of these differs, the two engines are in different states.
CONTROL = ("rejected", "status", "work", "incidents", "work.ordinal")
DATA = ("variables", "work.variables")
ALWAYS_SHOWN = frozenset({"rejected", "now", "status", "work", "incidents", "matches"})


class Ids:
    """An id is known by the step that first showed it. Those that share a step may be twins."""

    def __init__(self) -> None:
        self.step = 0
        self.shows_retrying = True
        self._first_shown: dict[tuple[str, str | None], int] = {}
        self._handed: dict[str, tuple[int, FrozenMap | None]] = {}

    def age(self, kind: str, id: str | None) -> int:
        return self._first_shown.setdefault((kind, id), self.step)

    def hand_out(self, work: WorkView) -> tuple[int, FrozenMap | None]:
        """When a piece of work was first shown, and what it saw then."""
        return self._handed.setdefault(work.id, (self.step, work.variables))

    def next_step(self, still_out: Iterable[str]) -> Self:
        """An engine may use a work id again, after an outcome or a restart."""
        ids = type(self)()
        ids.step, ids.shows_retrying = self.step + 1, self.shows_retrying
        ids._first_shown = dict(self._first_shown)
        ids._handed = {id: self._handed[id] for id in still_out if id in self._handed}
        return ids


Read: TypeAlias = Callable[[Any, Ids], Hashable]


class Table(NamedTuple):
    """The first column identifies a row, and begins with the node. Each is named by its field."""

    views: Callable[[Observation], Iterable[Any]]
    columns: dict[str, Read]


def _time(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)


def _record(**values: Any) -> FrozenMap:
    return FrozenMap(values)


def _state(incident: IncidentView, ids: Ids) -> str:
    return "open" if incident.state == "retrying" and not ids.shows_retrying else incident.state


def _incident(incident: IncidentView, ids: Ids) -> Hashable:
    return incident.node, _state(incident, ids), ids.age("incident", incident.id)


def _section(incident: IncidentView, ids: Ids) -> Hashable:
    it = incident.iteration
    return it and _record(kind=it.kind, total=it.total, completed=it.completed, ordinal=it.ordinal)


def _progress(token: TokenView, ids: Ids) -> Hashable:
    it = token.iteration
    return _record(kind=it.kind, total=it.total, completed=it.completed) if it else None


def _live(token: TokenView, ids: Ids) -> Hashable:
    live = token.iteration.live or () if token.iteration else ()
    return tuple(sorted((each.ordinal, each.state == "incident") for each in live))


def _acts(incident: IncidentView, ids: Ids) -> Hashable:
    return tuple((it.action, _time(it.at), *sorted(it.variables)) for it in incident.acts or ())


def _facts(seen: Observation) -> Iterable[list[str]]:
    """Each incident's are in order, but the incidents' order among themselves is free."""
    actions: dict[str, list[str]] = {}
    for fact in seen.facts or ():
        actions.setdefault(fact.incident, []).append(fact.action)
    return actions.values()


def _whole(field: str, read: Callable[[Observation], Hashable]) -> Table:
    return Table(lambda seen: (seen,), {field: lambda seen, ids: read(seen)})


_LINEAGE: dict[str, Read] = {
    "activation": lambda it, ids: ids.age("activation", it.activation),
    "ordinals": lambda it, ids: it.ordinals or (),
    "via": lambda it, ids: tuple(ids.age("activation", each) for each in it.via or ()),
}
WORK = Table(
    lambda seen: seen.work,
    {
        "work": lambda it, ids: (it.node, it.process, ids.hand_out(it)[0]),
        "work.ordinal": lambda it, ids: it.ordinal,
        "work.variables": lambda it, ids: ids.hand_out(it)[1],
        **_LINEAGE,
    },
)
# Texts are compared only for their presence. Tracks are left to the invariants, since the contract
# says little of where one begins and ends.
INCIDENTS = Table(
    lambda seen: seen.unclosed_incidents,
    {
        "incidents": _incident,
        "incident.cause_class": lambda it, ids: it.cause_class,
        "incident.cause": lambda it, ids: bool(it.cause),
        "incident.attempts": lambda it, ids: it.attempts,
        "incident.first_failed_at": lambda it, ids: _time(it.first_failed_at),
        "incident.last_failed_at": lambda it, ids: _time(it.last_failed_at),
        "incident.retry_at": lambda it, ids: _time(it.retry_at),
        "incident.snapshot": lambda it, ids: it.snapshot,
        "incident.iteration": _section,
        "incident.scope": lambda it, ids: it.scope or (),
        "incident.causes": lambda it, ids: tuple(each.node for each in it.causes or ()),
        "incident.history": lambda it, ids: tuple(_time(a.failed_at) for a in it.history or ()),
        "incident.acts": _acts,
        **_LINEAGE,
    },
)
TABLES = (
    _whole("rejected", lambda seen: seen.rejected is not None),
    _whole("status", lambda seen: seen.status),
    INCIDENTS,
    WORK,
    _whole("variables", lambda seen: seen.variables),
    Table(
        lambda seen: (each for each in seen.incidents if each.state in INCIDENT.final),
        {
            "incident.closed": _incident,
            "incident.closed_by": lambda it, ids: it.closed_by,
            "incident.reason": lambda it, ids: it.state == "overtaken" and bool(it.reason),
            "incident.acts": _acts,
        },
    ),
    Table(
        lambda seen: seen.tokens or (),
        {
            "tokens": lambda it, ids: (it.node, "incident" if it.state == "incident" else "", 0),
            "token.iteration": _progress,
            "token.live": _live,
            **_LINEAGE,
        },
    ),
    Table(
        lambda seen: seen.subscriptions or (),
        {"subscriptions": lambda it, ids: (it.node, f"{it.name} {it.key or ''}".strip(), 0)},
    ),
    Table(
        lambda seen: (each for each in seen.incidents if each.id in (seen.matches or ())),
        {"matches": _incident},
    ),
    _whole("has_incidents", lambda seen: seen.has_incidents),
    _whole("now", lambda seen: _time(seen.now)),
    _whole("facts.all", lambda seen: tuple(sorted(map(tuple, _facts(seen))))),
    # An engine may log its own fault as it likes.
    _whole("logs", lambda seen: 0 if seen.status == "failed" else len(seen.logs or ())),
    _whole("uncompensated", lambda seen: tuple(sorted(seen.uncompensated or ()))),
)


class Difference(NamedTuple):
    field: str
    expected: Any
    seen: Any
    nodes: frozenset[str] = frozenset()


Rows: TypeAlias = list[list[tuple[Hashable, ...]]]


@cache
def _tables(fields: frozenset[str]) -> list[Table]:
    """With only the columns of these fields."""
    return [
        Table(table.views, {name: read for name, read in table.columns.items() if name in fields})
        for table in TABLES
        if next(iter(table.columns)) in fields
    ]


def rows_of(seen: Observation, ids: Ids, fields: frozenset[str]) -> Rows:
    return [
        [tuple([read(view, ids) for read in columns.values()]) for view in views(seen)]
        for views, columns in _tables(fields)
    ]


def row_of(table: Table, view: Any, ids: Ids, fields: frozenset[str]) -> Hashable:
    return tuple(read(view, ids) for name, read in table.columns.items() if name in fields)


def differences(expected: Rows, seen: Rows, fields: frozenset[str]) -> Iterator[Difference]:
    for table, ours, theirs in zip(_tables(fields), expected, seen, strict=True):
        if ours == theirs or Counter(ours) == Counter(theirs):
            continue
        for column, field in enumerate(table.columns):
            if difference := _in_column(field, column, ours, theirs):
                yield difference
                if column == 0:
                    break


def _in_column(field: str, column: int, ours: list[Any], theirs: list[Any]) -> Difference | None:
    left, right = (Counter((row[0], row[column]) for row in rows) for rows in (ours, theirs))
    if left == right:
        return None
    if field in _OF_THE_WHOLE:
        return Difference(field, ours[0][0], theirs[0][0])
    nodes = frozenset(identity[0] for identity, _ in (left - right) + (right - left))
    if column:
        expected, seen = (_values(each) for each in (left - right, right - left))
        return Difference(field, expected, seen, nodes)
    expected, seen = (_labels(field, rows, with_age=False) for rows in (ours, theirs))
    if expected == seen:
        expected, seen = (_labels(field, rows, with_age=True) for rows in (ours, theirs))
    return Difference(field, expected, seen, nodes)


def _values(cells: Counter[Any]) -> Any:
    values = [value for _, value in cells.elements()]
    return values[0] if len(values) == 1 else values


def _labels(field: str, rows: list[Any], with_age: bool) -> list[str]:
    labels = []
    for (node, detail, age), *_ in rows:
        label = node if field == "work" else f"{node} {detail}".strip()
        labels.append(f"{label} (since command {age})" if with_age else label)
    return sorted(labels)


_OF_THE_WHOLE = frozenset(
    {
        "rejected",
        "status",
        "variables",
        "has_incidents",
        "now",
        "facts.all",
        "logs",
        "uncompensated",
    }
)
