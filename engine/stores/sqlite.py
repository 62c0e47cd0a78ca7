"""SQLite: one file, in WAL mode, with each commit synced. Writers take turns, whole."""

import math
import os
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import Any, ClassVar

import msgspec

from unstuck.engine.stores.base import R
from unstuck.engine.stores.errors import ConflictError, StoreError, UnavailableError
from unstuck.engine.stores.rows import InstanceRow, ThrottleRow
from unstuck.engine.stores.sql import PAUSED, SqlStore, deletion, insertion
from unstuck.engine.stores.sqlite_files import Files, create_private

# SQLite's own waits grow to 100 ms, in which a busy worker would always get in first. So it waits
# only briefly, and the runtime tries again.
_BUSY_SECONDS = 0.003
_SETTINGS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",  # on macOS a plain sync leaves the data in the drive's cache
    "secure_delete = ON",  # what is purged is overwritten
    "cache_size = -32000",
)
_never_closed: list[object] = []  # a parent's connections, of a fork in mid-transaction
_FAILURES: dict[int, tuple[type[StoreError], str]] = {
    sqlite3.SQLITE_BUSY: (ConflictError, "is locked by another process"),
    sqlite3.SQLITE_PROTOCOL: (ConflictError, "is locked by another process"),
    sqlite3.SQLITE_FULL: (UnavailableError, "cannot be written: the disk is full"),
    sqlite3.SQLITE_IOERR: (UnavailableError, "cannot be read or written: is the disk full?"),
    sqlite3.SQLITE_NOTADB: (StoreError, "is not a database. Nothing was changed."),
    sqlite3.SQLITE_CORRUPT: (StoreError, "is corrupt: restore it from a backup"),
    sqlite3.SQLITE_READONLY: (StoreError, "cannot be written: it or its folder is read-only"),
    sqlite3.SQLITE_CANTOPEN: (StoreError, "cannot be opened as a file"),
}


class SqliteStore(SqlStore):
    TYPES: ClassVar = {"text": "TEXT", "time": "REAL", "bytes": "BLOB", "small": "WITHOUT ROWID"}
    LOCK = LOCK_OR_SKIP = ""
    IN_LIST = "IN (SELECT value FROM json_each(?))"
    POSITION = "instr"
    has_one_writer = True
    work_per_commit = 100  # More would save few syncs, and keep the collector busy.

    def __init__(self, path: str, create: bool) -> None:
        super().__init__()
        self.name, self._path = path, os.path.realpath(path)
        self._files: Files | None = None  # while it is connected
        self._is_writing = False
        self._scrub_at = math.inf  # by the monotonic clock
        # As of the last commit by another connection that we know of.
        self._data_version: object = None
        self._schema_version: object = None
        if create:
            create_private(path)
        try:
            self._inode = os.stat(self._path).st_ino
        except OSError:
            raise StoreError(f"there is no database at {path}") from None
        self._connection = self._connect()

    def prepare(self, create: bool) -> None:
        """Nothing is written until the file is known to be ours, or empty."""
        is_ours = self._is_ours()
        if not is_ours and not create:
            raise StoreError(f"{self.name} is empty: nothing has been deployed to it")
        self._set_up()
        if not is_ours:
            self._begin_alone()
            if not self._is_ours():
                self._create_tables()
            self.commit()

    def commit(self) -> None:
        super().commit()
        if self._is_writing and self._scrub_at <= monotonic():
            self._scrub_log()
        self._stop_writing()

    def remove(self, kind: type[R], keys: Sequence[tuple[Any, ...]]) -> None:
        self._run_many(deletion(kind), keys)

    def erase(self, instances: Sequence[str]) -> None:
        super().erase(instances)
        self._scrub_at = -math.inf

    def close(self) -> None:
        files, self._files, self._is_writing = self._files, None, False
        if files is not None:
            if self._scrub_at < math.inf:
                with suppress(StoreError):
                    files.check()
                    files.lock_log()
                    self._scrub_log()
            files.unlock_log()
            files.let_go()
        self._connection.close()

    def before_fork(self) -> None:
        """In a child, SQLite would count on its parent's locks, even for a new connection."""
        self.close()

    def in_forked_child(self) -> None:
        if self._files is not None:
            self._files.let_go.detach()
            _never_closed.append((self._connection, self._files))

    def backup(self, path: str) -> None:
        if os.path.lexists(path):
            raise StoreError(f"{path} exists already: a backup goes to a new file")
        partial = f"{path}.{os.urandom(4).hex()}.partial"
        create_private(partial)
        try:
            with closing(self._connect()) as source, closing(sqlite3.connect(partial)) as copy:
                source.backup(copy)
            os.rename(partial, path)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"{self.name} cannot be copied to {path}: {error}") from None
        finally:
            Path(partial).unlink(missing_ok=True)

    def _connect(self) -> sqlite3.Connection:
        try:
            address = f"{Path(self._path).as_uri()}?mode=rw"
            return sqlite3.connect(
                address, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _set_up(self) -> Files:
        for setting in _SETTINGS:
            self._run(f"PRAGMA {setting}")
        self._run("PRAGMA schema_version")  # A read opens the log.
        self._files, self._data_version = Files(self.name, self._path, self._inode), None
        return self._files

    def _begin(self, write: bool) -> object:
        """SQLite's backup API changes the schema's version in the file that it restores."""
        if write:
            self._begin_alone()
        else:
            self._connected().check()
            self._run("BEGIN")
        version = self._run("PRAGMA data_version")
        self.is_unchanged = version == self._data_version
        if not self.is_unchanged:
            self._schema_version = self._run("PRAGMA schema_version")
            self.paused = {name for (name,) in self._run(PAUSED)}
            self._data_version = version
        return self._schema_version

    def _begin_alone(self) -> None:
        files = self._connected()
        files.check()
        self._run("BEGIN IMMEDIATE")
        self._is_writing = True
        files.lock_log()

    def _connected(self) -> Files:
        if self._files is not None:
            return self._files
        self._connection.close()
        self._connection = self._connect()
        return self._set_up()

    def _commit(self) -> None:
        self._run("COMMIT")
        if self._is_writing:
            self._connected().check(only_log=True)

    def _stop_writing(self) -> None:
        if self._is_writing:
            self._is_writing = False
            self._connected().unlock_log()

    def _add(self, kind: type[R], rows: Sequence[R], on_conflict: str) -> None:
        if kind is ThrottleRow:
            self._data_version = None  # Our own commits do not change it.
        self._run_many(insertion(kind) + on_conflict, rows)

    def _revise(self, rows: Sequence[InstanceRow]) -> None:
        """This leaves the indexes alone, whose pages would be written even if nothing changed."""
        revisions = [(row.revision, row.id) for row in rows]
        self._run_many("UPDATE unstuck_instances SET revision = ? WHERE id = ?", revisions)

    def _scrub_log(self) -> None:
        """The log still holds the pages of what was erased. A reader puts that off for a second."""
        self._scrub_at = monotonic() + 1
        with suppress(StoreError):
            ((is_in_use, _, _),) = self._run("PRAGMA wal_checkpoint(TRUNCATE)")
            if not is_in_use:
                self._scrub_at = math.inf

    def _is_ours(self) -> bool:
        names = self._run("SELECT name FROM sqlite_master")
        if ("unstuck_format",) in names:
            self._stored_format()
        elif names:
            raise StoreError(f"{self.name} is another program's database. Nothing was changed.")
        return bool(names)

    def _run(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _run_many(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        try:
            if rows:
                self._connection.executemany(statement, rows)
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _listed(self, values: Collection[str]) -> str:
        return msgspec.json.encode(list(values)).decode()

    def _abort(self) -> None:
        with suppress(sqlite3.Error):
            self._connection.rollback()
        self._stop_writing()

    def _failure(self, error: sqlite3.Error) -> StoreError:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        kind, problem = _FAILURES.get(primary_code, (StoreError, f"failed: {error}"))
        return kind(f"{self.name} {problem}")
