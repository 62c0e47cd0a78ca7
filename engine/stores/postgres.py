"""PostgreSQL: many workers on many machines, each locking only the instances that it moves.

Many rows go as one statement. In a pipeline of statements, such as psycopg's `executemany`, the
server never counts a session as idle, so a worker frozen there would keep its locks for ever.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any, ClassVar

import msgspec

from unstuck.engine.stores.base import R
from unstuck.engine.stores.errors import StoreError, UnavailableError
from unstuck.engine.stores.rows import LAYOUTS
from unstuck.engine.stores.session import Session
from unstuck.engine.stores.sql import SqlStore, deletion, insertion, key_of

_SET_UP_LOCK = 0x756E_7374_7563_6B
# One statement has this many rows at most, and a row with more bytes than this goes alone.
_BATCH = 1_000
_LARGE = 50_000
# This machine's clock is left alone while it is within this many seconds of the server's.
_NEAR = 0.25


class PostgresStore(SqlStore):
    TYPES: ClassVar = {
        "text": 'TEXT COLLATE "C"',
        "time": "DOUBLE PRECISION",
        "bytes": "BYTEA",
        "small": "",
    }
    LOCK = "FOR UPDATE"
    LOCK_OR_SKIP = "FOR UPDATE SKIP LOCKED"
    IN_LIST = "= ANY (?::text[])"
    POSITION = "strpos"

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address, self._session = address, Session(address)
        self.name = self._session.name

    def prepare(self, create: bool) -> None:
        if not self._has_tables():
            if not create:
                raise StoreError(f"nothing has been deployed to {self.name}")
            self._run("BEGIN ISOLATION LEVEL READ COMMITTED")
            self._run("SELECT pg_advisory_xact_lock(?)", [_SET_UP_LOCK])
            if not self._has_tables():
                self._create_tables()
            self.commit()
        self._begin(write=False)
        self.commit()

    def close(self) -> None:
        self._session.close()

    def remove(self, kind: type[R], keys: Sequence[tuple[Any, ...]]) -> None:
        if len(keys) == 1:
            self._run(deletion(kind), keys[0])
            return
        # Not a join, for which a plan made while the table was small would read all of it.
        table, columns = LAYOUTS[kind].table, key_of(kind)
        is_given = " AND ".join(f"{name} = given.{name}" for name in columns)
        places = f"SELECT (SELECT ctid FROM {table} WHERE {is_given}) FROM {_given(kind)}"
        for batch in _batches(columns, keys):
            self._run(f"DELETE FROM {table} WHERE ctid = ANY (ARRAY ({places}))", [batch])

    def _add(self, kind: type[R], rows: Sequence[R], on_conflict: str) -> None:
        small = [row for row in rows if not _is_large(row)] if len(rows) > 1 else []
        for row in filter(_is_large, rows) if small else rows:
            # The time that a prepared statement's parameters take to arrive counts as silence.
            self._session.run(insertion(kind) + on_conflict, row, prepare=not _is_large(row))
        statement = f"INSERT INTO {LAYOUTS[kind].table} SELECT * FROM {_given(kind)}{on_conflict}"
        for batch in _batches(kind._fields, small):  # type: ignore[attr-defined]
            self._run(statement, [batch])

    def _begin(self, write: bool) -> object:
        """A restore either ends the session, or writes the format's row again."""
        mode = "READ COMMITTED" if write else "REPEATABLE READ READ ONLY"
        statements = (
            f"BEGIN ISOLATION LEVEL {mode};"
            " SELECT xmin, date_part('epoch', clock_timestamp()) FROM unstuck_format"
        )
        try:
            asked, rows = time.time(), self._run(statements)
        except UnavailableError:
            self.close()  # The server may have restarted while we were idle.
            self._session = Session(self._address)
            asked, rows = time.time(), self._run(statements)
        if not rows:
            raise UnavailableError(f"{self.name} is being restored")
        written_by, server_time = rows[0]
        if not asked - _NEAR < server_time - self.clock_offset < time.time() + _NEAR:
            self.clock_offset = server_time - (asked + time.time()) / 2
        return self._session, written_by

    def _begin_alone(self) -> None:
        """Every transaction of every release begins by reading this table."""
        self._run("BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE unstuck_format")

    def _commit(self) -> None:
        self._session.commit()

    def _abort(self) -> None:
        self._session.abort()

    def _has_tables(self) -> bool:
        return bool(
            self._run(
                "SELECT 1 FROM pg_tables"
                " WHERE tablename = 'unstuck_format' AND schemaname = ANY (current_schemas(false))"
            )
        )

    def _run(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._session.run(statement, parameters)

    def _listed(self, values: Collection[str]) -> list[str]:
        return list(values)


def _given(kind: type[Any]) -> str:
    return f"json_populate_recordset(NULL::{LAYOUTS[kind].table}, ?::json) AS given"


def _batches(columns: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> Iterator[str]:
    """As JSON for `_given`. Only a row's last column may hold bytes."""
    for first in range(0, len(rows), _BATCH):
        batch = [dict(zip(columns, row, strict=True)) for row in rows[first : first + _BATCH]]
        for row in batch:
            if isinstance(last := row[columns[-1]], bytes):
                row[columns[-1]] = f"\\x{last.hex()}"
        yield msgspec.json.encode(batch).decode()


def _is_large(row: tuple[Any, ...]) -> bool:
    return isinstance(row[-1], bytes) and len(row[-1]) > _LARGE
