"""SQLite: one file, in WAL mode, with each commit synced. Writers take turns, whole."""

import fcntl
import math
import os
import sqlite3
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, ClassVar

import msgspec

from unstuck.engine.stores.base import R
from unstuck.engine.stores.errors import ConflictError, StoreError, UnavailableError
from unstuck.engine.stores.rows import InstanceRow
from unstuck.engine.stores.sql import SqlStore, deletion, insertion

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
_creating = threading.Lock()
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

    def __init__(self, path: str, create: bool) -> None:
        super().__init__()
        self.name, self._path = path, os.path.realpath(path)
        self._log_path = f"{self._path}-wal"
        self._held_log: int | None = None
        self._scrub_at = math.inf  # by the monotonic clock
        if create:
            _create_private(path)
        try:
            self._inode = os.stat(self._path).st_ino
            self._connection = sqlite3.connect(
                self._path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except OSError:
            raise StoreError(f"there is no database at {path}") from None
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def prepare(self, create: bool) -> None:
        """Nothing is written until the file is known to be ours, or empty."""
        is_ours = self._is_ours()
        if not is_ours and not create:
            raise StoreError(f"{self.name} is empty: nothing has been deployed to it")
        for setting in _SETTINGS:
            self._run(f"PRAGMA {setting}")
        if not is_ours:
            self._begin(write=True)
            if not self._is_ours():
                self._create_tables()
            self.commit()

    def commit(self) -> None:
        super().commit()
        if self._held_log is not None and self._scrub_at <= monotonic():
            self._scrub_log()
        self._let_go_of_log()

    def remove(self, kind: type[R], keys: Sequence[tuple[Any, ...]]) -> None:
        self._run_many(deletion(kind), keys)

    def erase(self, instances: Sequence[str]) -> None:
        super().erase(instances)
        self._scrub_at = -math.inf

    def close(self) -> None:
        if self._scrub_at < math.inf:
            with suppress(StoreError):
                self._hold_log()
                self._scrub_log()
        self._let_go_of_log()
        self._connection.close()

    def _begin(self, write: bool) -> object:
        """SQLite's backup API changes the schema's version in the file that it restores."""
        self._run("BEGIN IMMEDIATE" if write else "BEGIN")
        if write:
            self._hold_log()
        return self._run("PRAGMA schema_version")

    def _begin_alone(self) -> None:
        self._begin(write=True)

    def _commit(self) -> None:
        self._run("COMMIT")

    def _add(self, kind: type[R], rows: Sequence[R], on_conflict: str) -> None:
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

    def _hold_log(self) -> None:
        """Keep other writers out until the checkpoint that may follow our commit is over.

        SQLite lets them in sooner, and before 3.51.3 a commit that meets a checkpoint can corrupt
        the file. It takes no locks on the log itself, so this one disturbs none of its own.
        """
        try:
            # SQLite would go on writing to a file that has lost its name, and all that is lost.
            if os.stat(self._path).st_ino != self._inode:
                raise FileNotFoundError
            self._held_log = os.open(self._log_path, os.O_RDONLY)
            fcntl.flock(self._held_log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except FileNotFoundError:
            raise StoreError(f"{self.name} was removed or replaced while it was open") from None
        except BlockingIOError:
            raise ConflictError(f"{self.name} is locked by another process") from None
        except OSError as error:
            raise UnavailableError(f"{self._log_path} cannot be locked: {error.strerror}") from None

    def _let_go_of_log(self) -> None:
        if self._held_log is not None:
            # A process forked meanwhile shares the descriptor, so closing would not unlock it.
            fcntl.flock(self._held_log, fcntl.LOCK_UN)
            os.close(self._held_log)
            self._held_log = None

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
        self._let_go_of_log()

    def _failure(self, error: sqlite3.Error) -> StoreError:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        kind, problem = _FAILURES.get(primary_code, (StoreError, f"failed: {error}"))
        return kind(f"{self.name} {problem}")


def _create_private(path: str) -> None:
    """SQLite gives its `-wal` and `-shm` files the permissions of this one.

    Closing a file drops this process's locks on it, so no other thread may have opened it yet.
    """
    try:
        with _creating:
            os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        pass
    except OSError as error:
        raise StoreError(f"{path} cannot be created: {error.strerror}") from None
