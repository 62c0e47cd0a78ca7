"""Listings, which come from index rows alone."""

import heapq
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from typing import get_args

import msgspec

from unstuck.engine.core import RefusedError
from unstuck.engine.core.step import instant
from unstuck.engine.runtime import records, user_tasks
from unstuck.engine.runtime.names import (
    NotFoundError,
    incident_id,
    is_id,
    split_id,
    storable,
    work_id,
)
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import Condition, Where, equal
from unstuck.engine.stores.rows import (
    AuditRow,
    DeploymentRow,
    IncidentRow,
    InstanceRow,
    LatestRow,
    WorkRow,
)
from unstuck.models.observation import IncidentState

INCIDENT_STATES: tuple[str, ...] = get_args(IncidentState)
_BY_AGE = ("first_failed_at", "instance", "number")
_BY_WAIT = ("since", "instance", "number")


class NodeNames:
    """What the modeller called each node, in the latest version that has it.

    Only the names are read from a stored model, since building it takes far longer than a listing.
    """

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._names: dict[str, dict[str, str]] = {}
        self._unread: dict[str, int] = {}

    def of(self, process: str, node: str) -> str:
        return self.find(process, node) or ""

    def find(self, process: str, node: str) -> str | None:
        if process not in self._names:
            self._names[process] = {}
            self._unread[process] = self._transaction.catalog.latest_version(process) or 0
        while node not in self._names[process] and (version := self._unread[process]):
            self._unread[process] -= 1
            row = self._transaction.store.get(DeploymentRow, process, version)
            with suppress(ValueError, LookupError, TypeError):  # The model is damaged.
                for each in msgspec.json.decode(row.model if row else b"")["nodes"]:
                    self._names[process].setdefault(each["id"], each.get("name", ""))
        return self._names[process].get(node)

    def with_origin(
        self, process: str, node: str, origin_process: str | None, origin_node: str | None
    ) -> tuple[str, str, str, str]:
        """The last fields of an incident, or of a group of them."""
        origin = origin_process or process, origin_node or node
        return self.of(process, node), *origin, self.of(*origin)


def named(**columns: str | None) -> list[Condition]:
    return equal(**{name: text and storable(text) for name, text in columns.items()})


def one_of(what: str, given: str | Collection[str] | None, known: Collection[str]) -> list[str]:
    """A misspelt filter is refused, since an empty answer would say that all is well."""
    chosen = [given] if isinstance(given, str) else list(known if given is None else given)
    for each in chosen:
        if each not in known:
            raise RefusedError(f"{what} is one of {', '.join(known)}, and not {each!r}")
    return list(dict.fromkeys(chosen))


def instances_named(transaction: Transaction, name: str) -> list[InstanceRow]:
    """The instance with this id, or else those with this instance key."""
    store, name = transaction.store, storable(str(name))
    row = store.get(InstanceRow, name)
    rows = [row] if row else store.select(InstanceRow, equal(business_key=name), ("id",))
    if not rows:
        raise NotFoundError(f"there is no instance with the id or instance key {name!r}")
    return rows


def check_process(transaction: Transaction, process: str | None) -> None:
    if process is not None and transaction.catalog.latest_version(process) is None:
        raise NotFoundError(f"no process {process!r} is deployed")


def check_node(transaction: Transaction, node: str | None) -> None:
    names, processes = NodeNames(transaction), transaction.store.select(LatestRow)
    if node is not None and all(names.find(each.process, node) is None for each in processes):
        raise NotFoundError(f"no deployed process has a node with the id {node!r}")


def the_instance(transaction: Transaction, name: str) -> InstanceRow:
    rows = instances_named(transaction, name)
    if len(rows) > 1:
        choices = ", ".join(f"{row.id} of {row.process!r}" for row in rows)
        raise RefusedError(
            f"several instances have the instance key {name!r}; give an id: {choices}"
        )
    return rows[0]


def within(transaction: Transaction, instance: str | None) -> list[Where]:
    """One alternative for each instance that goes by this name."""
    if instance is None:
        return [[]]
    return [equal(instance=row.id) for row in instances_named(transaction, instance)]


def aged(column: str, now: float, seconds: float | None) -> list[Condition]:
    return [(column, "<=", instant(now - seconds))] if seconds else []


def instance_of(row: InstanceRow) -> records.Instance:
    return records.Instance(*row[:-3], bool(row.stalled))  # type: ignore[arg-type]


def incident_of(row: IncidentRow, names: NodeNames) -> records.Incident:
    origin = names.with_origin(row.process, row.node, row.origin_process, row.origin_node)
    fields = row.instance, *row[2:-4], bool(row.outcome_unknown), *origin
    return records.Incident(incident_id(row.instance, row.number), *fields)  # type: ignore[arg-type]


def incidents(
    transaction: Transaction, alternatives: Iterable[Where], after: str | None, limit: int | None
) -> list[records.Incident]:
    """Each alternative is one range of an index, already in order."""
    store, position, page = transaction.store, attrgetter(*_BY_AGE), []
    if after is not None:
        last = store.get(IncidentRow, *split_id(after, "incident"))
        if last is None:
            raise NotFoundError(f"there is no incident {after!r}")
        page.append((_BY_AGE, ">", position(last)))
    ranges = [store.select(IncidentRow, [*each, *page], _BY_AGE, limit) for each in alternatives]  # type: ignore[list-item]
    names = NodeNames(transaction)
    return [incident_of(row, names) for row in islice(heapq.merge(*ranges, key=position), limit)]


def work(
    transaction: Transaction, alternatives: Iterable[Where], limit: int | None
) -> list[records.Work]:
    ranges = [transaction.store.select(WorkRow, each, _BY_WAIT, limit) for each in alternatives]
    names = NodeNames(transaction)
    return [
        records.Work(
            work_id(row.instance, row.number),
            row.instance,
            row.business_key,
            row.process,
            row.node,
            row.handler,
            row.state,  # type: ignore[arg-type]
            row.since,
            row.failures,
            row.worker,
            names.of(row.process, row.node),
            **user_tasks.fields_of(row.details),
        )
        for row in islice(heapq.merge(*ranges, key=attrgetter(*_BY_WAIT)), limit)
    ]


def audit(
    transaction: Transaction, subject: str | None, since: float | None, limit: int | None
) -> list[records.Act]:
    store, ranges = transaction.store, [named(subject=subject)]
    if subject is not None:
        instances = [row.id for row in store.select(InstanceRow, named(business_key=subject))]
        if is_id(subject):
            instances.append(subject)
        ranges += [[("subject", "=", each)] for each in instances]
        ranges += [[("subject", ">", f"{id}-"), ("subject", "<=", f"{id}.")] for id in instances]
    recent: Where = [] if since is None else [("acted_at", ">", since)]
    rows = {
        row
        for each in ranges
        for row in store.select(AuditRow, [*each, *recent], ("id",), limit, descending=True)
    }
    return [_audited(row) for row in reversed(sorted(rows, reverse=True)[:limit])]


def _audited(row: AuditRow) -> records.Act:
    names = tuple(msgspec.json.decode(row.variables))
    return records.Act(row.action, row.subject, row.acted_at, row.who, row.why, names)
