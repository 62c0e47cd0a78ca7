"""An observation as rows, which two engines share whatever their ids and their order."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from attrs import Factory, asdict, evolve, frozen

from unstuck.models.observation import IncidentView, Observation, TokenView, WorkView
from unstuck.models.values import FrozenMap
from unstuck.spec.incident import INCIDENT

ALWAYS_SHOWN = frozenset({"rejected", "now", "status", "work", "incidents", "matches"})
# Once one of these differs, the two engines are in different states.
CONTROL = ("rejected", "incidents", "work", "status", "work.ordinal")
DATA = ("variables", "work.variables")


@frozen
class Ids:
    """An id is known by the step that first showed it. Those that share a step may be twins."""

    shows_retrying: bool
    step: int = 0
    _first_shown: dict[tuple[str, str | None], int] = Factory(dict)
    _handed: dict[str, tuple[int, FrozenMap | None]] = Factory(dict)

    def age(self, kind: str, id: str | None) -> int:
        return self._first_shown.setdefault((kind, id), self.step)

    def hand_out(self, work: WorkView) -> tuple[int, FrozenMap | None]:
        """When a piece of work was first shown, and what it saw then."""
        return self._handed.setdefault(work.id, (self.step, work.variables))

    def next_step(self, still_out: Iterable[str]) -> "Ids":
        """An engine may use a work id again, after an outcome or a restart."""
        handed = {id: self._handed[id] for id in still_out if id in self._handed}
        return evolve(self, step=self.step + 1, first_shown=dict(self._first_shown), handed=handed)


class RowTable(NamedTuple):
    """Each column has its field's name. The first is a row's identity: node, detail and age."""

    views: Callable[[Observation], Iterable[Any]]
    columns: dict[str, Callable[[Any, Ids], Any]]

    def row(self, view: Any, ids: Ids, fields: frozenset[str]) -> tuple[Any, ...]:
        return tuple([read(view, ids) for name, read in self.columns.items() if name in fields])


class Difference(NamedTuple):
    field: str
    expected: Any
    seen: Any
    nodes: frozenset[str] = frozenset()


def _time(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)


def _incident(it: IncidentView, ids: Ids) -> Hashable:
    state = "open" if it.state == "retrying" and not ids.shows_retrying else it.state
    return it.node, state, ids.age("incident", it.id)


def _shape(progress: Any) -> Hashable:
    return progress and FrozenMap(asdict(progress, filter=lambda field, _: field.name != "live"))


def _live(it: TokenView, ids: Ids) -> Hashable:
    live = it.iteration.live or () if it.iteration else ()
    return tuple(sorted((each.ordinal, each.state == "incident") for each in live))


def _acts(it: IncidentView, ids: Ids) -> Hashable:
    return tuple((act.action, _time(act.at), *sorted(act.variables)) for act in it.acts or ())


def _facts(seen: Observation) -> Hashable:
    """Each incident's are in order, but the incidents' order among themselves is free."""
    actions: dict[str, list[str]] = {}
    for fact in seen.facts or ():
        actions.setdefault(fact.incident, []).append(fact.action)
    return tuple(sorted(map(tuple, actions.values())))


# Texts are compared only for their presence. Tracks are left to the invariants, since the contract
# says little of where one begins and ends.
# fmt: off
_VALUES: dict[str, Callable[[Observation], Hashable]] = {
    "rejected": lambda seen: seen.rejected is not None,
    "status": lambda seen: seen.status,
    "now": lambda seen: _time(seen.now),
    "variables": lambda seen: seen.variables,
    "has_incidents": lambda seen: seen.has_incidents,
    "facts.all": _facts,
    "logs": lambda seen: 0 if seen.status == "failed" else len(seen.logs or ()),
    "uncompensated": lambda seen: tuple(sorted(seen.uncompensated or ())),
}
_LINEAGE: dict[str, Callable[[Any, Ids], Any]] = {
    "activation": lambda it, ids: ids.age("activation", it.activation),
    "ordinals": lambda it, ids: it.ordinals or (),
    "via": lambda it, ids: tuple(ids.age("activation", each) for each in it.via or ()),
}
WORK = RowTable(lambda seen: seen.work, {
    "work": lambda it, ids: (it.node, f"of {it.process}", ids.hand_out(it)[0]),
    "work.ordinal": lambda it, ids: it.ordinal,
    "work.variables": lambda it, ids: ids.hand_out(it)[1],
    **_LINEAGE,
})
INCIDENTS = RowTable(lambda seen: seen.unclosed_incidents, {
    "incidents": _incident,
    "incident.cause_class": lambda it, ids: it.cause_class,
    "incident.cause": lambda it, ids: bool(it.cause),
    "incident.attempts": lambda it, ids: it.attempts,
    "incident.first_failed_at": lambda it, ids: _time(it.first_failed_at),
    "incident.last_failed_at": lambda it, ids: _time(it.last_failed_at),
    "incident.retry_at": lambda it, ids: _time(it.retry_at),
    "incident.snapshot": lambda it, ids: it.snapshot,
    "incident.iteration": lambda it, ids: _shape(it.iteration),
    "incident.scope": lambda it, ids: it.scope or (),
    "incident.causes": lambda it, ids: tuple(each.node for each in it.causes or ()),
    "incident.history": lambda it, ids: tuple(_time(each.failed_at) for each in it.history or ()),
    "incident.acts": _acts,
    **_LINEAGE,
})
_CLOSED = RowTable(lambda seen: (it for it in seen.incidents if it.state in INCIDENT.final), {
    "incident.closed": _incident,
    "incident.closed_by": lambda it, ids: it.closed_by,
    "incident.reason": lambda it, ids: it.state == "overtaken" and bool(it.reason),
    "incident.acts": _acts,
})
_TOKENS = RowTable(lambda seen: seen.tokens or (), {
    "tokens": lambda it, ids: (it.node, "incident" if it.state == "incident" else "", 0),
    "token.iteration": lambda it, ids: _shape(it.iteration),
    "token.live": _live,
    **_LINEAGE,
})
_SUBSCRIPTIONS = RowTable(lambda seen: seen.subscriptions or (), {
    "subscriptions": lambda it, ids: (it.node, f"{it.name} {it.key or ''}", 0),
})
_MATCHES = RowTable(lambda it: (i for i in it.unclosed_incidents if i.id in (it.matches or ())), {
    "matches": _incident,
})
# fmt: on


def differences(
    expected: tuple[Observation, Ids], seen: tuple[Observation, Ids], fields: frozenset[str]
) -> Iterator[Difference]:
    for field, read in _VALUES.items():
        if field in fields and (ours := read(expected[0])) != (theirs := read(seen[0])):
            yield Difference(field, ours, theirs)
    for table, names in _tables(fields):
        left, right = (
            [table.row(view, ids, fields) for view in table.views(observation)]
            for observation, ids in (expected, seen)
        )
        if left != right and Counter(left) != Counter(right):
            found = [_in_column(name, at, left, right) for at, name in enumerate(names)]
            yield from filter(None, found[:1] if found[0] else found)


@cache
def _tables(fields: frozenset[str]) -> list[tuple[RowTable, list[str]]]:
    tables = (INCIDENTS, WORK, _CLOSED, _TOKENS, _SUBSCRIPTIONS, _MATCHES)
    shown = (table for table in tables if next(iter(table.columns)) in fields)
    return [(table, [name for name in table.columns if name in fields]) for table in shown]


def _in_column(field: str, column: int, ours: list[Any], theirs: list[Any]) -> Difference | None:
    left, right = (Counter((row[0], row[column]) for row in rows) for rows in (ours, theirs))
    missing, extra = left - right, right - left
    nodes = frozenset(identity[0] for identity, _ in missing + extra)
    if not nodes:
        return None
    if column:
        values = ([value for _, value in cells.elements()] for cells in (missing, extra))
        expected, seen = (each[0] if len(each) == 1 else each for each in values)
    else:
        expected, seen = (_labels(rows, "{} {}") for rows in (ours, theirs))
        if expected == seen:
            expected, seen = (_labels(rows, "{} {}, since command {}") for rows in (ours, theirs))
    return Difference(field, expected, seen, nodes)


def _labels(rows: list[Any], form: str) -> list[str]:
    return sorted(form.format(*row[0]).strip() for row in rows)
