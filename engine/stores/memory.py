"""The store that keeps states as they are, and serialises none. It lasts as long as the process."""

import heapq
import math
import operator
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any

from unstuck.engine.core import Resolver, State
from unstuck.engine.core.state import TABLES
from unstuck.engine.stores.base import R, Store, Where
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import LAYOUTS, TIMED, InstanceRow, ThrottleRow, WorkRow

Key = tuple[Any, ...]

_CHANGES = attrgetter(*(f"{name}.changed" for name in TABLES))
_EMPTY_TABLES = State().tables
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": lambda found, value: found is not None and found < value,
    ">=": lambda found, value: found is not None and found >= value,
    "not in": lambda found, values: found not in values,
    "contains": lambda found, part: found is not None and part in found,
    "lacks": lambda found, part: found is not None and part not in found,
    "mentions": lambda found, part: part.encode().lower() in (found or "").encode().lower(),
    "<=": lambda found, value: found is not None and found <= value,
    ">": lambda found, value: found is not None and found > value,
    "in": lambda found, values: found in values,
    "set": lambda found, wanted: (found is not None) == wanted,
}


class _Table:
    """Rows by key, and by each column that they are often looked up by, from the first look-up."""

    def __init__(self, kind: type[Any]) -> None:
        self.key_length, self._looked_up_by = LAYOUTS[kind][1:]
        self.rows: dict[Key, Any] = {}
        self._indexes: dict[str, dict[Any, dict[Key, Any]]] = {}

    def put(self, rows: Sequence[Any]) -> None:
        for row in rows:
            key = row[: self.key_length]
            if key in self.rows:
                self.remove([key])
            self.rows[key] = row
            for column in self._indexes:
                self._index(column, key, row)

    def remove(self, keys: Sequence[Key]) -> None:
        for key in keys:
            if (row := self.rows.pop(key, None)) is not None and self._indexes:
                self._unindex(key, row)

    def matching(self, where: Where) -> Iterable[Any]:
        rows = self._candidates(where)
        for column, test, value in where:
            read = attrgetter(column) if isinstance(column, str) else attrgetter(*column)
            holds = _TESTS[test]
            rows = [row for row in rows if holds(read(row), value)]
        return rows

    def _candidates(self, where: Where) -> Collection[Any]:
        choices: list[Collection[Any]] = [self.rows.values()]
        for column, test, value in where:
            if test in ("=", "in") and isinstance(column, str) and column in self._looked_up_by:
                if column not in self._indexes:
                    self._indexes[column] = {}
                    for key, row in self.rows.items():
                        self._index(column, key, row)
                index = self._indexes[column]
                if test == "=":
                    choices.append(index.get(value, {}).values())
                else:
                    choices.append([row for it in value for row in index.get(it, {}).values()])
        return min(choices, key=len)

    def _index(self, column: str, key: Key, row: Any) -> None:
        if (value := getattr(row, column)) is not None:
            self._indexes[column].setdefault(value, {})[key] = row

    def _unindex(self, key: Key, row: Any) -> None:
        for column, index in self._indexes.items():
            if (value := getattr(row, column)) is not None:
                del index[value][key]
                if not index[value]:
                    del index[value]


class _Timed(_Table):
    """Its heap may hold times that no longer apply. They are dropped as they come up."""

    def __init__(self, kind: type[Any]) -> None:
        super().__init__(kind)
        self.heap: list[tuple[float, Key]] = []

    def put(self, rows: Sequence[Any]) -> None:
        for row in rows:
            if row.due is not None:
                key = row[: self.key_length]
                if key not in self.rows or self.rows[key].due != row.due:
                    heapq.heappush(self.heap, (row.due, key))
        super().put(rows)

    def next_due(self) -> float:
        while self.heap:
            due, key = self.heap[0]
            if key in self.rows and self.rows[key].due == due:
                return due
            heapq.heappop(self.heap)
        return math.inf

    def due(self, now: float, limit: int) -> list[Any]:
        found: dict[tuple[float, Key], None] = {}
        while len(found) < limit and self.next_due() <= now:
            found[heapq.heappop(self.heap)] = None
        for entry in found:
            heapq.heappush(self.heap, entry)
        return [self.rows[key] for _, key in found]


class _Work(_Table):
    """What workers ask for, the work on offer and the locked work, is always at hand."""

    def __init__(self) -> None:
        super().__init__(WorkRow)
        # Not plain dicts, whose first item takes longer to find as earlier ones are removed.
        self.queues: defaultdict[str, OrderedDict[Key, WorkRow]] = defaultdict(OrderedDict)
        self._locked: dict[Key, WorkRow] = {}

    def put(self, rows: Sequence[WorkRow]) -> None:
        super().put(rows)
        for row in rows:
            if row.state == "locked":
                self._locked[row[:2]] = row
            elif row.state == "offered":
                self.queues[row.handler][row[:2]] = row

    def remove(self, keys: Sequence[Key]) -> None:
        for key in keys:
            row = self._locked.pop(key, None) or self.rows.get(key)
            if row is not None and row.state == "offered":
                del self.queues[row.handler][key]
                if not self.queues[row.handler]:
                    del self.queues[row.handler]
        super().remove(keys)

    def _candidates(self, where: Where) -> Collection[Any]:
        is_locked = ("state", "=", "locked") in where
        return self._locked.values() if is_locked else super()._candidates(where)


class MemoryStore(Store):
    name = ":memory:"
    undoes = False
    # A commit is free here, and a small one's objects die before the collector looks at them.
    work_per_commit = 25

    def __init__(self) -> None:
        self._work = _Work()
        self._timed: dict[type, _Timed] = {kind: _Timed(kind) for kind in TIMED}
        self._tables: dict[type, _Table] = {kind: _Table(kind) for kind in LAYOUTS}
        self._tables |= {WorkRow: self._work, **self._timed}
        self._states: dict[str, State] = {}
        self._histories: defaultdict[str, list[bytes]] = defaultdict(list)

    def begin(self, write: bool) -> bool:
        return False

    def commit(self) -> None:
        pass

    def roll_back(self) -> None:
        pass

    def close(self) -> None:
        pass

    def get(self, kind: type[R], *key: object, lock: bool = False) -> R | None:
        return self._tables[kind].rows.get(key)

    def lock(self, kind: type[R], keys: Collection[str], wait: bool = True) -> list[R]:
        rows = self._tables[kind].rows
        return [row for key in keys if (row := rows.get((key,))) is not None]

    def select(
        self,
        kind: type[R],
        where: Where = (),
        order: Sequence[str] = (),
        limit: int | None = None,
        descending: bool = False,
    ) -> list[R]:
        table = self._tables[kind]
        if not table.rows:
            return []
        for place, (column, test, value) in enumerate(where):
            if test == "has":
                owners = {row.instance for row in self.select(*value)}
                where = [*where[:place], (column, "in", owners), *where[place + 1 :]]
        rows = table.matching(where)
        if not order:
            return list(islice(rows, limit))
        if limit is None:
            return sorted(rows, key=attrgetter(*order), reverse=descending)
        return (heapq.nlargest if descending else heapq.nsmallest)(
            limit, rows, key=attrgetter(*order)
        )

    def tally(
        self, kind: type[R], by: Sequence[str], least: str, where: Where = ()
    ) -> list[tuple[Any, ...]]:
        groups, read = defaultdict(list), attrgetter(*by, least)
        for row in self._tables[kind].matching(where):
            values = read(row)
            groups[values[:-1]].append(values[-1])
        return [(*group, len(values), min(values)) for group, values in groups.items()]

    def insert(self, row: tuple[Any, ...]) -> None:
        self._tables[type(row)].put([row])

    def put(self, kind: type[R], rows: Sequence[R]) -> None:
        self._tables[kind].put(rows)
        if kind is ThrottleRow:
            self.paused = {
                it.handler for it in self.select(ThrottleRow, [("paused_at", "set", True)])
            }

    def remove(self, kind: type[R], keys: Sequence[Key]) -> None:
        self._tables[kind].remove(keys)

    def remove_where(self, kind: type[R], where: Where) -> None:
        table = self._tables[kind]
        self.remove(kind, [row[: table.key_length] for row in table.matching(where)])

    def oldest_offers(self) -> dict[str, float]:
        return {name: next(iter(queue.values())).since for name, queue in self._work.queues.items()}

    def offered(self, handler: str, limit: int) -> list[tuple[WorkRow, InstanceRow]]:
        queue, instances = self._work.queues.get(handler), self._tables[InstanceRow].rows
        return [(row, instances[row[:1]]) for row in islice(queue.values(), limit)] if queue else []

    def due(self, kind: type[R], now: float, limit: int) -> list[R]:
        return self._timed[kind].due(now, limit)

    def next_due(self) -> float:
        return min([it.next_due() for it in self._timed.values() if it.heap], default=math.inf)

    def load(self, row: InstanceRow, resolver: Resolver) -> State:
        try:
            return self._states[row.id]
        except KeyError:
            raise DamagedError("a step broke off, and memory holds no earlier state") from None

    def stage(
        self, before: InstanceRow, after: InstanceRow, state: State, history: bytes | None
    ) -> InstanceRow:
        self._states[after.id] = state
        if history:
            self._histories[after.id].append(history)
        for changed in filter(None, _CHANGES(state)):
            changed.clear()
        if after[:-1] != before[:-1] or not before.revision:
            self._tables[InstanceRow].put([after])
            if after.ended_at is not None:
                _shrink(state)
        return after

    def write_staged(self) -> None:
        pass

    def history(self, instance: str) -> list[bytes]:
        return list(self._histories.get(instance, ()))

    def forget(self, instance: str) -> None:
        self._states.pop(instance, None)

    def erase(self, instances: Sequence[str]) -> None:
        for instance in instances:
            self.forget(instance)
            self._histories.pop(instance, None)


def _shrink(ended: State) -> None:
    """Most of an ended state is empty tables. It takes no more steps, so all can share theirs."""
    for name, table, shared in zip(TABLES, ended.tables, _EMPTY_TABLES, strict=True):
        if not table.rows:
            setattr(ended, name, shared)
