"""The SQL that the databases share. A subclass connects, and says where its dialect differs.

Names in a statement come from `rows.py` and from the runtime's own code. Values are parameters.
"""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any, ClassVar

from unstuck.engine.core import Resolver, State
from unstuck.engine.stores.base import R, Store, Where
from unstuck.engine.stores.errors import StoreError
from unstuck.engine.stores.journal import Journal, is_complete
from unstuck.engine.stores.rows import (
    FORMAT,
    LAYOUTS,
    TIMED,
    HistoryRow,
    InstanceRow,
    JournalRow,
    WorkRow,
)

# A state takes up to ten times its stored size in memory.
BYTES_IN_A_COMMIT = 3_000_000
# So many instances are read at once, but for entries of more bytes than this.
_READ_AHEAD, _SMALL = 100, 10_000
PAUSED = "SELECT handler FROM unstuck_throttles WHERE paused_at IS NOT NULL"
NEXT_DUE = "SELECT min(due) FROM ({}) AS times".format(
    " UNION ALL ".join(
        f"SELECT min(due) AS due FROM {LAYOUTS[kind].table} WHERE due IS NOT NULL" for kind in TIMED
    )
)
# It leaps through the queue's index from one type to the next, however much of each is on offer.
OLDEST_OFFERS = """WITH RECURSIVE types (type) AS (
    SELECT min(handler) FROM unstuck_work WHERE state = 'offered'
    UNION ALL
    SELECT (SELECT min(handler) FROM unstuck_work WHERE state = 'offered' AND handler > type)
    FROM types WHERE type IS NOT NULL
)
SELECT type, (SELECT min(since) FROM unstuck_work WHERE state = 'offered' AND handler = type)
FROM types WHERE type IS NOT NULL"""
_KEEP_HISTORY = """INSERT INTO unstuck_history (instance, revision, events)
SELECT instance, revision, history FROM unstuck_journal WHERE history IS NOT NULL"""
_HISTORY = """SELECT revision, events FROM unstuck_history WHERE instance = ?
UNION ALL SELECT revision, history FROM unstuck_journal WHERE instance = ? AND history IS NOT NULL
ORDER BY 1"""
_TEXT_TESTS = {
    "contains": "{}({}, ?) > 0",
    "lacks": "{}({}, ?) = 0",
    "mentions": "{}(lower({}), ?) > 0",
}


class SqlStore(Store):
    # The types that `schema.sql` leaves open.
    TYPES: ClassVar[dict[str, str]]
    # Clauses that lock the rows selected: waiting for others' locks, or passing over them.
    LOCK: ClassVar[str]
    LOCK_OR_SKIP: ClassVar[str]
    # What follows a column to test that it is in the parameter that `_listed` makes.
    IN_LIST: ClassVar[str]
    # The function that gives the position of one text within another, or 0.
    POSITION: ClassVar[str]

    def __init__(self) -> None:
        self._journal = Journal(self._entries)
        self._staged: list[tuple[InstanceRow, InstanceRow, list[JournalRow]]] = []
        # The revisions of locked instances that have yet to be read, and entries read with others.
        self._expected: dict[str, int] = {}
        self._read_ahead: dict[str, list[JournalRow]] = {}
        self._era: object = None

    @abstractmethod
    def prepare(self, create: bool) -> None:
        """See that the database is ours, or else `create` its tables."""

    @abstractmethod
    def _run(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Execute a statement, with `?` for each parameter, and give its rows."""

    def _send(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        """Execute one whose rows are not needed. It may wait for the next `_run` or commit."""
        self._run(statement, parameters)

    @abstractmethod
    def _add(self, kind: type[R], rows: Sequence[R], on_conflict: str) -> None: ...

    @abstractmethod
    def _listed(self, values: Collection[str]) -> object: ...

    @abstractmethod
    def _begin(self, write: bool) -> object:
        """Give the database's era: something that a restore from a backup changes."""

    @abstractmethod
    def _begin_alone(self) -> None:
        """Begin once every writer has finished, and keep all others from writing."""

    @abstractmethod
    def _commit(self) -> None: ...

    @abstractmethod
    def _abort(self) -> None: ...

    def _revise(self, rows: Sequence[InstanceRow]) -> None:
        """Store rows of which only the revision has changed."""
        self.put(InstanceRow, rows)

    def upgrade(self, backfill: Callable[[Store], None]) -> None:
        """Bring an older format up to date, in one transaction.

        Every release looks at the format whenever the era changes, as it does here. So an older
        worker that is still running stops at its next transaction, before it has written anything.
        """
        if self._stored_format() == FORMAT:
            return
        try:
            self._begin_alone()
            if self._stored_format() < FORMAT:
                for statement in self._statements(f"format-{FORMAT}.sql"):
                    self._run(statement)
                for statement in self._statements("schema.sql"):
                    self._run(re.sub("CREATE .*?(TABLE|INDEX)", r"\g<0> IF NOT EXISTS", statement))
                backfill(self)
                self._run("UPDATE unstuck_format SET version = ?", [FORMAT])
            self.commit()
        except BaseException:
            self.roll_back()
            raise

    def begin(self, write: bool) -> bool:
        self._expected, self._read_ahead = {}, {}
        if (era := self._begin(write)) == self._era:
            return False
        if (version := self._stored_format()) != FORMAT:
            raise StoreError(f"{self.name} has the older format {version}: open it again")
        self._journal.clear()
        self._era = era
        return True

    def commit(self) -> None:
        self._commit()
        self._journal.committed()
        self.is_full = False

    def roll_back(self) -> None:
        self._staged.clear()
        self._journal.rolled_back()
        self.is_full = False
        self._abort()

    def get(self, kind: type[R], *key: object, lock: bool = False) -> R | None:
        rows = self._rows(kind, f"WHERE {_has_key(kind)} {self.LOCK * lock}", key)
        return rows[0] if rows else None

    def lock(self, kind: type[R], keys: Collection[str], wait: bool = True) -> list[R]:
        column, lock = _columns(kind)[0], self.LOCK if wait else self.LOCK_OR_SKIP
        if len(keys) == 1:
            return self._rows(kind, f"WHERE {column} = ? {lock}", tuple(keys))
        clause, parameters = self._where([(column, "in", keys)])
        return self._expect(self._rows(kind, f"{clause} ORDER BY {column} {lock}", parameters))

    def select(
        self,
        kind: type[R],
        where: Where = (),
        order: Sequence[str] = (),
        limit: int | None = None,
        descending: bool = False,
    ) -> list[R]:
        clause, parameters = self._where(where)
        if order:
            clause += " ORDER BY " + ", ".join(name + " DESC" * descending for name in order)
        if limit is not None:
            clause += " LIMIT ?"
            parameters.append(limit)
        return self._rows(kind, clause, parameters)

    def tally(
        self, kind: type[R], by: Sequence[str], least: str, where: Where = ()
    ) -> list[tuple[Any, ...]]:
        clause, parameters = self._where(where)
        groups, table = ", ".join(by), LAYOUTS[kind].table
        return self._run(
            f"SELECT {groups}, count(*), min({least}) FROM {table} {clause} GROUP BY {groups}",
            parameters,
        )

    def insert(self, row: tuple[Any, ...]) -> None:
        self._add(type(row), [row], "")

    def put(self, kind: type[R], rows: Sequence[R]) -> None:
        if rows:
            self._add(kind, rows, _or_replace(kind))

    def remove_where(self, kind: type[R], where: Where) -> None:
        clause, parameters = self._where(where)
        self._send(f"DELETE FROM {LAYOUTS[kind].table} {clause}", parameters)

    def oldest_offers(self) -> dict[str, float]:
        return dict(self._run(OLDEST_OFFERS))

    def offered(self, handler: str, limit: int) -> list[tuple[WorkRow, InstanceRow]]:
        lock = self.LOCK_OR_SKIP.replace("UPDATE", "UPDATE OF i")
        rows = self._run(
            f"SELECT {_listing(WorkRow, 'w.')}, {_listing(InstanceRow, 'i.')}"
            " FROM unstuck_work w JOIN unstuck_instances i ON i.id = w.instance"
            " WHERE w.state = 'offered' AND w.handler = ?"
            f" ORDER BY w.since, w.instance, w.number LIMIT ? {lock}",
            (handler, limit),
        )
        width = len(WorkRow._fields)
        offers = [(WorkRow._make(row[:width]), InstanceRow._make(row[width:])) for row in rows]
        self._expect([row for _, row in offers])
        return offers

    def due(self, kind: type[R], now: float, limit: int) -> list[R]:
        clause = f"WHERE due <= ? ORDER BY due, {_columns(kind)[0]} LIMIT ? {self.LOCK_OR_SKIP}"
        return self._expect(self._rows(kind, clause, (now, limit)))

    def next_due(self) -> float:
        ((due,),) = self._run(NEXT_DUE)
        return math.inf if due is None else float(due)

    def load(self, row: InstanceRow, resolver: Resolver) -> State:
        state = self._journal.load(row, resolver)
        self.is_full = self._journal.bytes_in_use > BYTES_IN_A_COMMIT
        return state

    def unload(self) -> None:
        self._journal.trim()
        self.is_full = False

    def stage(
        self, before: InstanceRow, after: InstanceRow, state: State, history: bytes | None
    ) -> InstanceRow:
        entries = self._journal.entries(after, state, history)
        if len(entries) > 1:
            after = after._replace(revision=entries[-1].revision)
        self._staged.append((before, after, entries))
        return after

    def write_staged(self) -> None:
        staged, self._staged = self._staged, []
        altered, revised, replaced, entries = [], [], [], []
        for before, after, own in staged:
            if before.revision and before[:-1] == after[:-1]:
                revised.append(after)
            else:
                altered.append(after)
            if own[0].whole and before.revision:
                replaced.append(after.id)
            entries += own
        self.put(InstanceRow, altered)
        self._revise(revised)
        if replaced:
            self._send(f"{_KEEP_HISTORY} AND instance {self.IN_LIST}", [self._listed(replaced)])
            self._delete_entries(replaced)
        self._add(JournalRow, entries, "")

    def history(self, instance: str) -> list[bytes]:
        return [events for _, events in self._run(_HISTORY, (instance, instance))]

    def forget(self, instance: str) -> None:
        self._journal.forget(instance)

    def erase(self, instances: Sequence[str]) -> None:
        self._delete_entries(instances)
        self.remove_where(HistoryRow, [("instance", "in", instances)])
        for instance in instances:
            self.forget(instance)

    def _create_tables(self) -> None:
        for statement in self._statements("schema.sql"):
            self._run(statement)
        self._run("INSERT INTO unstuck_format VALUES (?)", [FORMAT])

    def _statements(self, file: str) -> list[str]:
        script = Path(__file__).with_name(file).read_text(encoding="utf-8")
        return script.format(**self.TYPES).split(";")

    def _stored_format(self) -> int:
        """A newer one is refused."""
        ((version,),) = self._run("SELECT max(version) FROM unstuck_format")
        if version not in range(1, FORMAT + 1):
            raise StoreError(
                f"{self.name} has the stored format {version}, and this release reads only up to"
                f" {FORMAT}: open it with a newer release. Nothing was changed."
            )
        return int(version)

    def _expect(self, locked: list[R]) -> list[R]:
        """Instances that are not in the cache would otherwise cost a round trip each."""
        for row in locked:
            if isinstance(row, InstanceRow) and row.id not in self._journal:
                self._expected[row.id] = row.revision
        return locked

    def _entries(self, instance: str, after: int) -> list[JournalRow]:
        if instance in self._expected and len(self._expected) > 1:
            batch = dict.fromkeys([instance, *islice(self._expected, _READ_AHEAD)])
            revisions = {each: self._expected.pop(each) for each in batch}
            small: Where = [("instance", "in", revisions), ("length(records)", "<", _SMALL)]
            found = self.select(JournalRow, small, ("instance", "revision"))
            for name, group in groupby(found, key=lambda each: each.instance):
                if is_complete(entries := list(group), revisions[name]):
                    self._read_ahead[name] = entries
        self._expected.pop(instance, None)
        if instance in self._read_ahead:
            return self._read_ahead.pop(instance)
        where: Where = [("instance", "=", instance), ("revision", ">", after)]
        return self.select(JournalRow, where, ("revision",))

    def _delete_entries(self, instances: Sequence[str]) -> None:
        if instances:
            self.remove_where(JournalRow, [("instance", "in", instances)])

    def _rows(self, kind: type[R], clause: str, parameters: Sequence[Any]) -> list[R]:
        rows = self._run(f"SELECT {_listing(kind)} FROM {LAYOUTS[kind].table} {clause}", parameters)
        return [tuple.__new__(kind, row) for row in rows]

    def _where(self, where: Where) -> tuple[str, list[Any]]:
        terms, parameters = [], []
        for column, test, value in where:
            if test == "set":
                terms.append(f"{column} IS {'NOT ' if value else ''}NULL")
            elif test in ("in", "not in"):
                terms.append(f"{test.removesuffix('in')}({column} {self.IN_LIST})")
                parameters.append(self._listed(value))
            elif test == "has":
                inner, values = self._where(value[1])
                terms.append(
                    f"{column} IN (SELECT instance FROM {LAYOUTS[value[0]].table} {inner})"
                )
                parameters += values
            elif test in _TEXT_TESTS:
                terms.append(_TEXT_TESTS[test].format(self.POSITION, column))
                parameters.append(value.encode().lower().decode() if test == "mentions" else value)
            elif isinstance(column, str):
                terms.append(f"{column} {test} ?")
                parameters.append(value)
            else:
                terms.append(f"({', '.join(column)}) {test} ({_marks(len(column))})")
                parameters += value
        return f"WHERE {' AND '.join(terms)}" if terms else "", parameters


def _columns(kind: type[Any]) -> tuple[str, ...]:
    columns: tuple[str, ...] = kind._fields
    return columns


@cache
def _listing(kind: Any, prefix: str = "") -> str:
    """Columns are always named, since a migrated table has them in another order."""
    return ", ".join(prefix + name for name in _columns(kind))


def _marks(count: int) -> str:
    return ", ".join("?" * count)


def key_of(kind: type[Any]) -> tuple[str, ...]:
    return _columns(kind)[: LAYOUTS[kind].key_length]


@cache
def _has_key(kind: type[Any]) -> str:
    return " AND ".join(f"{name} = ?" for name in key_of(kind))


@cache
def deletion(kind: Any) -> str:
    return f"DELETE FROM {LAYOUTS[kind].table} WHERE {_has_key(kind)}"


@cache
def insertion(kind: Any) -> str:
    marks = _marks(len(_columns(kind)))
    return f"INSERT INTO {LAYOUTS[kind].table} ({_listing(kind)}) VALUES ({marks})"


@cache
def _or_replace(kind: Any) -> str:
    others = _columns(kind)[LAYOUTS[kind].key_length :]
    changes = ", ".join(f"{name} = excluded.{name}" for name in others)
    return f" ON CONFLICT ({', '.join(key_of(kind))}) DO UPDATE SET {changes}"
