"""Tables of records. They know what changed, and keep the indexes that make a step cheap."""

import heapq
from collections.abc import Hashable, Iterable, Mapping
from operator import attrgetter
from types import MappingProxyType
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from msgspec import Struct

from unstuck.models.records import Arrival, Deadline, Execution, Record, Subscription

R = TypeVar("R", bound=Record)
Source: TypeAlias = tuple[int, str]  # the id of a frame, and the name of a variable
_NO_ROWS: Mapping[int, Any] = MappingProxyType({})


class Table(Struct, Generic[R], eq=False, gc=False):
    """Records by id. `changed` holds the ids that were added, touched or removed."""

    rows: dict[int, R] = {}
    changed: dict[int, None] = {}  # a set, but smaller, and no work for the collector

    def add(self, record: R) -> R:
        self.rows[record.id] = record
        self.changed[record.id] = None
        return record

    def touch(self, record: R) -> R:
        self.changed[record.id] = None
        return record

    def touch_all(self) -> None:
        self.changed.update(dict.fromkeys(self.rows))

    def remove(self, record: R) -> None:
        del self.rows[record.id]
        self.changed[record.id] = None


class OwnedTable(Table[R]):
    """Records that can also be listed by their owner, in the order in which they were added."""

    _owner: ClassVar["attrgetter[Any]"] = attrgetter("owner")
    groups: dict[Hashable, dict[int, R]] = {}

    def of(self, owner: Hashable) -> Mapping[int, R]:
        return self.groups.get(owner, _NO_ROWS)

    def add(self, record: R) -> R:
        self.rows[record.id] = record
        self.changed[record.id] = None
        self.groups.setdefault(self._owner(record), {})[record.id] = record
        return record

    def remove(self, record: R) -> None:
        del self.rows[record.id]
        self.changed[record.id] = None
        owner = self._owner(record)
        group = self.groups[owner]
        del group[record.id]
        if not group:
            del self.groups[owner]

    def remove_all_of(self, owner: Hashable) -> None:
        if owner in self.groups:
            for record in list(self.groups[owner].values()):
                self.remove(record)


class Executions(OwnedTable[Execution]):
    _owner = attrgetter("parent")


class Arrivals(Table[Arrival]):
    """Tokens at joins, by scope, then by join, then by the flow that they came by.

    Only what has a token is listed.
    """

    by_scope: dict[int, dict[str, dict[str | None, set[int]]]] = {}

    def add(self, record: Arrival) -> Arrival:
        joins = self.by_scope.setdefault(record.scope, {})
        joins.setdefault(record.node, {}).setdefault(record.flow, set()).add(record.id)
        return super().add(record)

    def remove(self, record: Arrival) -> None:
        joins = self.by_scope[record.scope]
        flows = joins[record.node]
        flows[record.flow].remove(record.id)
        if not flows[record.flow]:
            del flows[record.flow]
        if not flows:
            del joins[record.node]
        if not joins:
            del self.by_scope[record.scope]
        super().remove(record)


class Deadlines(OwnedTable[Deadline]):
    """Deadlines in the order of firing: by time, then events before retries (BOUNDARY-4)."""

    _queue: list[tuple[float, bool, int]] = []

    def add(self, record: Deadline) -> Deadline:
        heapq.heappush(self._queue, (record.due, record.purpose != "event", record.id))
        return super().add(record)

    def first(self) -> Deadline | None:
        while self._queue:
            due, _, deadline_id = self._queue[0]
            deadline = self.rows.get(deadline_id)
            if deadline is not None and deadline.due == due:
                return deadline
            heapq.heappop(self._queue)
        return None


class Subscriptions(OwnedTable[Subscription]):
    """Subscriptions that can also be found by what they wait for.

    A condition is `dirty`, and so due a test, until it has settled on the variables that decide
    it. That is not stored: to test one too often does no harm.
    """

    _awaiting: dict[Hashable, dict[int, Subscription]] = {}
    _sources: dict[int, set[Source]] = {}
    dirty: set[int] = set()

    def awaiting(self, *topic: str | None) -> Mapping[int, Subscription]:
        """Those of a kind and a name, and of a key if one is given, oldest first."""
        return self._awaiting.get(topic, _NO_ROWS)

    def add(self, record: Subscription) -> Subscription:
        self._list(record, _topics(record))
        if record.kind == "condition":
            self.dirty.add(record.id)
        return super().add(record)

    def remove(self, record: Subscription) -> None:
        self._unlist(record, [*_topics(record), *self._sources.pop(record.id, ())])
        self.dirty.discard(record.id)
        super().remove(record)

    def settle(self, condition: Subscription, sources: set[Source]) -> None:
        self._unlist(condition, self._sources.get(condition.id, ()))
        self._list(condition, sources)
        self._sources[condition.id] = sources
        self.dirty.remove(condition.id)

    def mark_dirty(self, frame: int, names: Iterable[str]) -> None:
        """These variables of a frame have been written."""
        if self._sources:
            for name in names:
                self.dirty.update(self._awaiting.get((frame, name), ()))

    def mark_all_dirty(self) -> None:
        self.dirty.update(self._sources)

    def _list(self, record: Subscription, topics: Iterable[Hashable]) -> None:
        for topic in topics:
            self._awaiting.setdefault(topic, {})[record.id] = record

    def _unlist(self, record: Subscription, topics: Iterable[Hashable]) -> None:
        for topic in topics:
            del self._awaiting[topic][record.id]
            if not self._awaiting[topic]:
                del self._awaiting[topic]


def _topics(subscription: Subscription) -> tuple[Hashable, Hashable]:
    topic = subscription.kind, subscription.name
    return topic, (*topic, subscription.key)
