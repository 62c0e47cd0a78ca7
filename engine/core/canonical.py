"""A state's canonical key: what is left of it without its ids and the time on the clock.

Each record is written at its place in the tree of executions, and siblings are sorted, so no id is
needed. Where the core breaks a tie by age, a rank stands for the id. Every field of every table is
in the key unless it is named here, so a new one can only keep states apart.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import fields

from unstuck.engine.core.state import TABLES, State
from unstuck.engine.core.step import instant
from unstuck.models.records import TOP, Deadline, Execution, Incident, Report
from unstuck.spec import INCIDENT

_as_json = msgspec.json.Encoder(order="deterministic").encode
_LONG = 4096  # bytes


def _encode(part: object) -> bytes:
    """A long part is cut down at once: every iteration's job sees the whole collection."""
    data = _as_json(part)
    return data if len(data) <= _LONG else _as_json(blake2b(data).hexdigest())


def _time_left(due: float | None, now: float) -> float | None:
    return None if due is None else float(instant(due - now))


def _is_now(moment: float, now: float) -> bool:
    """The core records past times and never reads them. An exact age would grow without end."""
    return moment == now


def _undated(reports: tuple[Report, ...], now: float) -> list[Any]:
    return [_write_report(report) for report in reports]


def _writer(
    kind: type[Any], without: str, **rewritten: Callable[[Any, float], object]
) -> Callable[[Any, float], Any]:
    """Gives a record's fields, bar its id and those named, with the `rewritten` ones changed."""
    left_out = {"id", *without.split(), *rewritten}
    plain = attrgetter(*(each.name for each in fields(kind) if each.name not in left_out))
    if not rewritten:
        return lambda record, now: plain(record)
    changes = tuple(rewritten.items())
    return lambda record, now: (
        plain(record),
        [change(getattr(record, name), now) for name, change in changes],
    )


class _Form(NamedTuple):
    """A table's records each hang on the record whose id is in their field `on`. They are ranked
    by age among those for which `rivals` gives the same, unless it gives None."""

    on: str
    write: Callable[[Any, float], Any]
    rivals: Callable[[Any], Hashable] | None


def _form(
    table: str,
    on: str = "id",
    without: str = "",
    rivals: Callable[[Any], Hashable] | None = None,
    **rewritten: Callable[[Any, float], object],
) -> tuple[str, _Form]:
    return table, _Form(on, _writer(TABLES[table], f"{on} {without}", **rewritten), rivals)


def _due_together(deadline: Deadline) -> Hashable:
    """The end of a back-off only offers a job, which comes to the same in any order."""
    return None if deadline.purpose == "back_off" else (deadline.due, deadline.purpose)


_BY_OWNER = attrgetter("owner")
_FORMS = dict(
    [
        _form("summaries", without="last_id"),
        _form("instances"),
        _form("jobs", without="work", failures=_undated),
        _form("iteration_sets"),
        _form("iterations", "owner"),
        _form("unassessed", "owner", rivals=_BY_OWNER),
        _form("arrivals", without="scope"),
        _form("deadlines", "owner", rivals=_due_together, due=_time_left),
        _form("subscriptions", "owner", rivals=attrgetter("kind", "name")),
        _form("ledger", "owner", without="scope key", rivals=lambda entry: TOP),
        _form("attempts", "owner", "track", _BY_OWNER, failed_at=_is_now, reports=_undated),
        _form("acts", "owner", rivals=_BY_OWNER, at=_is_now),
    ]
)
_write_report = attrgetter("message", "origin", "outcome_unknown")
# `entry` and `entries` number the visits to a node, to give work a name. They are ids too.
_write_execution = _writer(Execution, "instance parent track incident undoes entry entries")
_write_incident = _writer(
    Incident,
    "execution activation via track work_key results",
    first_failed_at=_is_now,
    last_failed_at=_is_now,
    retry_at=_time_left,
)
# A closed incident never changes again. How it ended stays, so that it is still there to be harmed.
_ending = attrgetter("node", "ordinals", "state", "closed_by")

assert TABLES.keys() == {*_FORMS, "executions", "incidents"}, "a table has no canonical form"


def key(state: State, now: float) -> bytes:
    """A digest that two states share if they differ only in ids and by a shift of the clock."""
    incidents = state.incidents.rows
    closed = {key: _ending(each) for key, each in incidents.items() if each.state in INCIDENT.final}
    hanging: defaultdict[int, list[bytes]] = defaultdict(list)
    for name, (on, write, rivals) in _FORMS.items():
        if rows := getattr(state, name).rows:
            ranks = _ranks(rows, rivals) if rivals and len(rows) > 1 else {}
            for identity, record in rows.items():
                if (holder := getattr(record, on)) not in closed:
                    written = name, ranks.get(identity, 0), write(record, now)
                    hanging[holder].append(_encode(written))
    for identity, mark in _references(state):
        hanging[identity].append(_encode(mark))

    for incident in incidents.values():
        if incident.id not in closed:
            hanging[incident.execution] += hanging[incident.id]
            hanging[incident.execution].append(_encode(_write_incident(incident, now)))

    # A child is younger than its parent, so it is written first.
    for identity, execution in sorted(state.executions.rows.items(), reverse=True):
        own = _write_execution(execution, now), execution.track.state, execution.incident is None
        parts = b"".join(sorted(hanging[identity]))
        hanging[execution.parent].append(b"(%b%b)" % (_encode(own), parts))
    endings = _encode(sorted(set(closed.values())))
    return blake2b(b"".join(hanging[0]) + endings, digest_size=16).digest()


def _ranks(rows: dict[int, Any], rivals: Callable[[Any], Hashable]) -> dict[int, int]:
    ranks: dict[int, int] = {}
    elders: dict[Hashable, int] = {}
    for identity in sorted(rows):
        if (group := rivals(rows[identity])) is not None:
            ranks[identity] = elders[group] = elders.get(group, -1) + 1
    return ranks


def _references(state: State) -> Iterator[tuple[int, object]]:
    """What else ids say, as marks on the records that they point at."""
    executions = state.executions.rows
    if ledger := state.ledger.rows:
        order = sorted(ledger)
        for rank, identity in enumerate(order):
            yield ledger[identity].scope, ("scope of", rank)
        for each in executions.values():
            if each.undoes is not None:
                yield each.id, ("undoes", order.index(each.undoes))
    for pending in state.unassessed.rows.values():
        yield pending.owner, ("assesses", state.iterations.rows[pending.id].ordinal)
    # Inclusive joins are opened scope by scope, oldest first.
    if any(any(model.inclusive_joins.values()) for model in state.models.values()):
        scopes = (
            identity
            for identity, each in sorted(executions.items())
            if state.models[each.instance].inclusive_joins.get(each.node or None)
        )
        for rank, identity in enumerate(scopes):
            yield identity, ("joins", rank)
