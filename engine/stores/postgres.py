"""PostgreSQL: many workers on many machines, each locking only the instances that it moves.

A usual commit is two round trips. Its beginning goes with its first read, and its writes go with
its end. Many rows go as one statement.
"""

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

import msgspec
import psycopg
from psycopg.pq import TransactionStatus

from unstuck.engine.core import State
from unstuck.engine.stores.base import R
from unstuck.engine.stores.errors import StaleError, StoreError, UnavailableError
from unstuck.engine.stores.rows import FORMAT, LAYOUTS, InstanceRow, MailRow, StartRow, WorkRow
from unstuck.engine.stores.session import CHANNEL, CallersSession, Session
from unstuck.engine.stores.sql import (
    NEXT_DUE,
    OLDEST_OFFERS,
    PAUSED,
    SqlStore,
    deletion,
    insertion,
    key_of,
)

# Every transaction begins with this. A restore either ends the session, or writes that row again.
_SURROUNDINGS = (
    f"SELECT xmin::text, date_part('epoch', clock_timestamp()), ARRAY({PAUSED}) FROM unstuck_format"
)
_HOME = (
    "SELECT current_database()::text, relnamespace::regnamespace::text FROM pg_class"
    " WHERE oid = to_regclass('unstuck_format')"
)
_SET_UP_LOCK = 0x756E_7374_7563_6B
# One statement has this many rows at most, and a row with more bytes than this goes alone.
_BATCH = 1_000
_LARGE = 50_000
# This machine's clock is left alone while it is within this many seconds of the server's.
_NEAR = 0.25
_INHERITED: Any = None  # in place of the session of a parent process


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
    is_remote = True

    def __init__(self, address: str, session: Session | None = None) -> None:
        super().__init__()
        self._address, self._session = address, session or Session(address)
        self.name, self._id = self._session.name, os.urandom(8).hex()
        self._surroundings: tuple[Session, str] | None = None  # the era, unless it is in doubt
        self._is_unchecked = self._made_work = False
        self._answers: dict[str, list[Any]] = {}  # to what was asked ahead, while they hold

    def joining(self, connection: object) -> "PostgresStore":
        if not isinstance(connection, psycopg.Connection):
            raise StoreError(
                f"a connection is a psycopg.Connection, not {type(connection).__name__}"
            )
        if connection.autocommit and connection.info.transaction_status == TransactionStatus.IDLE:
            raise StoreError("that connection is in no transaction: use connection.transaction()")
        if connection.pgconn.pipeline_status:
            raise StoreError("that connection is in pipeline mode: make the call outside of it")
        session = CallersSession(connection)
        if session.run(_HOME) != self._home:
            raise StoreError(f"that connection does not lead to the tables of {self.name}")
        # An older snapshot would not show whom a message is for, or who has an instance key.
        if session.run("SHOW transaction_isolation") != [("read committed",)]:
            raise StoreError("that connection's transaction must be READ COMMITTED")
        return PostgresStore(self._address, session)

    def prepare(self, create: bool) -> None:
        if not self._has_tables():
            if not create:
                raise StoreError(f"nothing has been deployed to {self.name}")
            self._session.begin(write=True)
            self._send("SELECT pg_advisory_xact_lock(?)", [_SET_UP_LOCK])
            if not self._has_tables():
                self._create_tables()
            self.commit()
        self._home = self._run(_HOME)
        if self._stored_format() == FORMAT:
            self._begin(write=False)  # for the server's time
            self.commit()

    def close(self) -> None:
        if self._session is not _INHERITED:
            self._session.close()

    def in_forked_child(self) -> None:
        if self._session is not _INHERITED:
            self._session.abandon()
        self._session, self._id = _INHERITED, os.urandom(8).hex()

    def listen(self, wake: Callable[[], None]) -> Callable[[], None] | None:
        if self._session is _INHERITED or self._session.is_pooled:
            return None
        return self._session.listen(lambda sender: wake() if sender != self._id else None)

    def backup(self, path: str) -> None:
        raise StoreError(
            "PostgreSQL has its own tool for that: pg_dump --format=custom --table='unstuck_*'"
            " --file=FILE ADDRESS"
        )

    def look_ahead(self) -> None:
        for statement in OLDEST_OFFERS, NEXT_DUE:
            self._session.send(statement, check=partial(self._answers.__setitem__, statement))

    def stage(
        self, before: InstanceRow, after: InstanceRow, state: State, history: bytes | None
    ) -> InstanceRow:
        if after.due != before.due:
            self._changed(NEXT_DUE, is_work=after.due is not None)
        return super().stage(before, after, state, history)

    def _changed(self, question: str, is_work: bool = True) -> None:
        self._answers.pop(question, None)
        self._made_work |= is_work

    def remove(self, kind: type[R], keys: Sequence[tuple[Any, ...]]) -> None:
        if len(keys) == 1:
            self._send(deletion(kind), keys[0])
            return
        # Not a join, for which a plan made while the table was small would read all of it.
        table, columns = LAYOUTS[kind].table, key_of(kind)
        is_given = " AND ".join(f"{name} = given.{name}" for name in columns)
        places = f"SELECT (SELECT ctid FROM {table} WHERE {is_given}) FROM {_given(kind)}"
        for batch in _batches(columns, keys):
            self._send(f"DELETE FROM {table} WHERE ctid = ANY (ARRAY ({places}))", [batch])

    def _add(self, kind: type[R], rows: Sequence[R], on_conflict: str) -> None:
        small = [row for row in rows if not _is_large(row)] if len(rows) > 1 else []
        for row in filter(_is_large, rows) if small else rows:
            self._send(insertion(kind) + on_conflict, row)
        statement = f"INSERT INTO {LAYOUTS[kind].table} SELECT * FROM {_given(kind)}{on_conflict}"
        for batch in _batches(kind._fields, small):  # type: ignore[attr-defined]
            self._send(statement, [batch])
        if kind is WorkRow and any(row.state == "offered" for row in rows):  # type: ignore[attr-defined]
            self._changed(OLDEST_OFFERS)
        elif kind in (StartRow, MailRow):
            self._changed(NEXT_DUE)

    def _begin(self, write: bool) -> object:
        """It counts on the surroundings being as they were, and its first read checks that."""
        if self._session is _INHERITED or self._session.is_closed:
            self._session, self._surroundings = Session(self._address), None
        self._session.begin(write)
        self._made_work, self._answers, asked = False, {}, time.time()
        if self._surroundings is not None:
            self._is_unchecked = True
            self._session.send(_SURROUNDINGS, check=partial(self._check, asked))
        elif rows := self._session.run(_SURROUNDINGS):
            written_by, server_time, self.paused = rows[0]
            if not self._keeps_time(asked, server_time):
                self.clock_offset = server_time - (asked + time.time()) / 2
            self._surroundings = self._session, written_by
        else:
            raise UnavailableError(f"{self.name} is being restored")
        return self._surroundings

    def _check(self, asked: float, rows: list[Any]) -> None:
        self._is_unchecked = False
        for written_by, server_time, self.paused in rows:
            is_same = self._surroundings == (self._session, written_by)
            if is_same and self._keeps_time(asked, server_time):
                return
        self._surroundings = None
        raise StaleError

    def _keeps_time(self, asked: float, server_time: float) -> bool:
        return asked - _NEAR < server_time - self.clock_offset < time.time() + _NEAR

    def _begin_alone(self) -> None:
        """Every transaction of every release begins by reading this table."""
        self._session.begin(write=True)
        self._send("LOCK TABLE unstuck_format")

    def _commit(self) -> None:
        if self._is_unchecked:
            self._run("SELECT")
        if self._made_work:
            self._send("SELECT pg_notify(?, ?)", [CHANNEL, self._id])
        self._session.commit()

    def _abort(self) -> None:
        self._is_unchecked = False
        if self._session is not _INHERITED:
            self._session.abort()

    def _has_tables(self) -> bool:
        return bool(
            self._run(
                "SELECT 1 FROM pg_tables"
                " WHERE tablename = 'unstuck_format' AND schemaname = ANY (current_schemas(false))"
            )
        )

    def _run(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        if statement in self._answers:
            return self._answers[statement]
        try:
            return self._session.run(statement, parameters)
        except UnavailableError:
            if self._is_unchecked and self._session.is_closed:
                raise StaleError from None  # The server may have restarted while we were idle.
            raise

    def _send(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        self._session.send(statement, parameters)

    def _listed(self, values: Collection[str]) -> list[str]:
        return list(values)


def _given(kind: type[Any]) -> str:
    return f"json_populate_recordset(NULL::{LAYOUTS[kind].table}, ?::json) AS given"


def _batches(columns: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> Iterator[str]:
    """As JSON for `_given`."""
    for first in range(0, len(rows), _BATCH):
        batch = [
            {
                name: f"\\x{value.hex()}" if type(value) is bytes else value
                for name, value in zip(columns, row, strict=True)
            }
            for row in rows[first : first + _BATCH]
        ]
        yield msgspec.json.encode(batch).decode()


def _is_large(row: tuple[Any, ...]) -> bool:
    return isinstance(row[-1], bytes) and len(row[-1]) > _LARGE
