"""Connections to PostgreSQL: their addresses, their settings, and what their failures mean.

Statements whose rows are not needed wait, and go in one pipeline with the next whose rows are. That
uses libpq's pipeline calls, and not psycopg's `pipeline()`, which sends each statement as it comes.
The server never counts a session as idle in mid-pipeline, so a worker that froze between two
statements would keep its locks for ever.
"""

import re
import select
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import DiagnosticField, ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult
from psycopg.rows import tuple_row

from unstuck.engine.stores.errors import ConflictError, StoreError, UnavailableError

# The server ends a transaction that is silent for this many seconds, and so frees its locks. That
# is less than the other workers' patience, and than what is left of their leases.
SILENCE = 8.0
CHANNEL = "unstuck"

# So that a server which has gone silent is noticed. The connection string may say otherwise.
_DEFAULTS: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
    "fallback_application_name": "unstuck",
}
_SETTINGS = {
    "lock_timeout": "'2s'",  # the runtime tries again
    # A machine that has vanished lets go within a lease. The system's default is hours.
    "tcp_keepalives_idle": "'10'",
    "tcp_keepalives_interval": "'5'",
    "tcp_keepalives_count": "'2'",
    "tcp_user_timeout": "'20000'",
    # Queues are often empty when they are analysed, and a scan planned then would be kept.
    "enable_seqscan": "'off'",
    "jit": "'off'",
    "synchronous_commit": "replace(current_setting('synchronous_commit'), 'off', 'on')",
}
# Unique violation, serialization failure, deadlock, and lock not available.
_CONFLICTS = ("23505", "40001", "40P01", "55P03")
# Connection, resources, operator intervention, I/O, a standby, and a transaction that was ended.
_PASSING = ("08", "53", "57", "58", "25006", "25P0")
# libpq ends the user's part at the first @ or /, even past a ?. With another @ before the options,
# or with that one among them, it would take some of the password for the host or the database.
_MISREAD = re.compile(r"\w+://(([^@/]*@|[^@?]*/)[^?]*@|[^@/]*[?&](ssl)?password=[^@/]*@)")
# A pipeline ends once it has this many bytes, which is before libpq would send a part of it.
_PIPELINE_BYTES = 32_000
# Several go in one round trip, until they have this many.
_ROUND_TRIP_BYTES = 1_000_000
_MAX_PREPARED = 500
_BINARY = 1  # in which a time keeps all its digits, whatever the server's settings

Check = Callable[[list[Any]], None]


class Session:
    """While a transaction is open, a thread of its own shows the server that the process lives.

    So a frozen process soon loses its locks, and a step may still take as long as it needs.

    Behind a pooler, the next transaction may be on another server connection, and this one may go
    to another client. So there the settings last for one transaction, and nothing is prepared.
    """

    def __init__(self, address: str) -> None:
        options: dict[str, Any] = _DEFAULTS | _options_of(address) | {"client_encoding": "utf8"}
        self._options = options
        database, host = options.get("dbname", ""), options.get("host", "this machine")
        self.name = f"the PostgreSQL database {database} on {host}"
        try:
            self._connection = connection = psycopg.connect(autocommit=True, **options)
        except psycopg.Error as error:
            reason = str(error).partition("\n")[0]
            raise UnavailableError(f"{self.name} cannot be reached: {reason}") from None
        self._adapter, self._socket = Transformer(connection), select.poll()
        self._waiting: list[tuple[str, Sequence[Any], Check | None]] = []
        self._waiting_bytes = self._unanswered = self.round_trips = 0
        self._prepared: dict[tuple[str, object], bytes] = {}
        self._names = count()
        self._in_use, over = threading.Lock(), threading.Event()
        self._stop_beating = weakref.finalize(self, over.set)
        pulse = connection, self._in_use, over
        threading.Thread(target=_beat, args=pulse, name="unstuck-pulse", daemon=True).start()
        try:
            self._set_up()
        except BaseException:
            self.close()
            raise

    def _set_up(self) -> None:
        self.is_pooled, info = True, self._connection.info
        ((schema, encoding, pid),) = self.run(
            "SELECT current_schema(), current_setting('server_encoding'), pg_backend_pid()"
        )
        within = "" if schema in ("public", None) else f" (schema {schema})"
        self.name = f"the PostgreSQL database {info.dbname}{within} on {info.host}:{info.port}"
        if encoding not in ("UTF8", "SQL_ASCII"):  # The second takes any bytes.
            raise StoreError(
                f"{self.name} has the encoding {encoding}, which cannot hold all text:"
                " use a database made with ENCODING 'UTF8'. Nothing was changed."
            )
        self.is_pooled = pid != info.backend_pid
        settings = _SETTINGS | {"idle_in_transaction_session_timeout": f"'{SILENCE * 1000:.0f}'"}
        calls = (f"set_config('{name}', {to}, {self.is_pooled})" for name, to in settings.items())
        self._settings = f"SELECT {', '.join(calls)}"
        if not self.is_pooled:
            self.run(self._settings)

    @property
    def is_closed(self) -> bool:
        return self._connection.closed

    def begin(self, write: bool) -> None:
        mode = "READ COMMITTED" if write else "REPEATABLE READ READ ONLY"
        self.send(f"BEGIN ISOLATION LEVEL {mode}")
        if self.is_pooled:
            self.send(self._settings)

    def send(
        self, statement: str, parameters: Sequence[Any] = (), check: Check | None = None
    ) -> None:
        """It may go later, and then fail. `check` is given its rows."""
        self._waiting.append((statement, parameters, check))
        self._waiting_bytes += sum([len(it) for it in parameters if type(it) in (str, bytes)])
        if self._waiting_bytes > _ROUND_TRIP_BYTES:
            self._round_trip()

    def run(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        self._waiting.append((statement, parameters, None))
        return self._rows(self._round_trip())

    def commit(self) -> None:
        self._waiting.append(("COMMIT", (), None))
        try:
            result = self._round_trip()
        except UnavailableError as error:
            if self.is_closed:
                raise UnavailableError(f"{error}; the last change may have been stored") from None
            raise
        # To commit a transaction that has failed, as by a cancelled beat, is not an error.
        if result.command_status != b"COMMIT":
            raise UnavailableError(f"{self.name} rolled the last change back")

    def abort(self) -> None:
        self._waiting, self._waiting_bytes = [], 0
        with self._in_use, suppress(psycopg.Error):
            self._connection.rollback()
        if self._connection.info.transaction_status != TransactionStatus.IDLE:
            self.close()

    def close(self) -> None:
        self._stop_beating()
        with self._in_use:
            self._connection.close()

    def abandon(self) -> None:
        """In a forked child. psycopg closes no connection of another process's when it is freed."""
        self._stop_beating.detach()

    def listen(self, hear: Callable[[str | None], None]) -> Callable[[], None]:
        """Give each notification's payload to `hear`, or None if some may have been missed."""
        options, over = self._options, threading.Event()

        def listen() -> None:
            while not over.is_set():
                with suppress(psycopg.Error), psycopg.connect(autocommit=True, **options) as ear:
                    ear.execute(f"LISTEN {CHANNEL}")
                    hear(None)
                    while not over.is_set():
                        for notification in ear.notifies(timeout=0.5):
                            hear(notification.payload)
                over.wait(1)

        threading.Thread(target=listen, name="unstuck-listener", daemon=True).start()
        return over.set

    def _round_trip(self) -> PGresult:
        """Send all that waits, and give the last result."""
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        self.round_trips += 1
        try:
            with self._in_use:
                expected = list(self._write(waiting))
                results = list(self._read())
        except BaseException as error:
            self.close()  # It is in mid-pipeline.
            if not isinstance(error, psycopg.Error):
                raise
            reason = str(error).partition("\n")[0]
            raise UnavailableError(f"the connection to {self.name} was lost: {reason}") from None
        for result, sequel in zip(results, expected, strict=False):
            if result.status == ExecStatus.FATAL_ERROR:
                fields = DiagnosticField.SQLSTATE, DiagnosticField.MESSAGE_PRIMARY
                code, reason = ((result.error_field(it) or b"").decode() for it in fields)
                raise _failure(self.name, code, reason)
            if isinstance(sequel, dict):
                self._prepared |= sequel
            elif sequel is not None:
                sequel(self._rows(result))
        return results[-1]

    def _write(
        self, statements: list[tuple[str, Sequence[Any], Check | None]]
    ) -> Iterator[Check | dict[tuple[str, object], bytes] | None]:
        """For each result to come, give its check, or the statement that it will have prepared."""
        server, adapter, size = self._connection.pgconn, self._adapter, 0
        server.enter_pipeline_mode()
        for statement, parameters, check in statements:
            if size > _PIPELINE_BYTES:
                size = 0
                self._end_pipeline()
            values = adapter.dump_sequence(parameters, [PyFormat.AUTO] * len(parameters))
            name = self._prepared.get(key := (statement, adapter.types))
            if name is None and not self.is_pooled and len(self._prepared) < _MAX_PREPARED:
                name = b"unstuck_%d" % next(self._names)
                server.send_prepare(name, _numbered(statement), adapter.types)
                yield {key: name}
            # The time that a prepared statement's parameters take to arrive counts as silence.
            if name is None or (values and len(values[-1] or b"") > _PIPELINE_BYTES):
                text = _numbered(statement)
                server.send_query_params(text, values, adapter.types, adapter.formats, _BINARY)
            else:
                server.send_query_prepared(name, values, adapter.formats, _BINARY)
            size += sum(map(len, filter(None, values)))
            yield check
        self._end_pipeline()

    def _end_pipeline(self) -> None:
        self._connection.pgconn.pipeline_sync()
        self._unanswered += 1
        while self._connection.pgconn.flush():
            self._wait(select.POLLIN | select.POLLOUT)

    def _read(self) -> Iterator[PGresult]:
        server = self._connection.pgconn
        while self._unanswered:
            while server.is_busy():
                self._wait(select.POLLIN)
            if (result := server.get_result()) is None:
                if self.is_closed:
                    raise psycopg.OperationalError("the server closed it")
            elif result.status == ExecStatus.PIPELINE_SYNC:
                self._unanswered -= 1
            else:
                yield result
        server.exit_pipeline_mode()

    def _wait(self, events: int) -> None:
        self._socket.register(self._connection.pgconn.socket, events)
        self._socket.poll()
        self._connection.pgconn.consume_input()

    def _rows(self, result: PGresult) -> list[Any]:
        if not result.ntuples:
            return []
        self._adapter.set_pgresult(result)
        return self._adapter.load_rows(0, result.ntuples, tuple)


class CallersSession(Session):
    """A caller's own connection, whose settings we leave alone. We commit only a savepoint."""

    is_pooled = True
    # If it is lost, its statements fail. One of our own would commit outside the transaction.
    is_closed = False

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection, self.name = connection, "the caller's PostgreSQL connection"

    def begin(self, write: bool) -> None:
        self.run("SAVEPOINT unstuck")

    def send(
        self, statement: str, parameters: Sequence[Any] = (), check: Check | None = None
    ) -> None:
        rows = self.run(statement, parameters)
        if check is not None:
            check(rows)

    def run(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            with psycopg.RawCursor(self._connection, row_factory=tuple_row) as cursor:
                cursor.execute(_numbered(statement), parameters, prepare=False, binary=True)
                return [] if cursor.rownumber is None else cursor.fetchall()
        except psycopg.Error as error:
            reason = error.diag.message_primary or str(error).partition("\n")[0]
            raise _failure(self.name, error.sqlstate or "08", reason) from None

    def commit(self) -> None:
        self.run("RELEASE SAVEPOINT unstuck")

    def abort(self) -> None:
        with suppress(StoreError):
            self.run("ROLLBACK TO SAVEPOINT unstuck")
            self.commit()

    def close(self) -> None:
        pass

    abandon = close


def _failure(name: str, code: str, reason: str) -> StoreError:
    """Only the primary message is given, since the detail may quote a row."""
    if code in _CONFLICTS:
        return ConflictError(f"{name} is locked by another process: {reason}")
    kind = UnavailableError if code.startswith(_PASSING) else StoreError
    return kind(f"{name} failed: {reason}")


def _beat(
    connection: psycopg.Connection[Any], in_use: threading.Lock, over: threading.Event
) -> None:
    while not over.wait(SILENCE / 4):
        with in_use, suppress(psycopg.Error):
            if connection.info.transaction_status == TransactionStatus.INTRANS:
                connection.execute("", prepare=False)


def _options_of(address: str) -> dict[str, Any]:
    """An address that is not understood is never quoted: any part may be its password."""
    problem = "the PostgreSQL address cannot be read; in a password, write @ as %40 and / as %2F"
    if _MISREAD.match(address):
        raise StoreError(problem)
    try:
        return conninfo_to_dict(address)
    except (psycopg.Error, ValueError):
        raise StoreError(problem) from None


@lru_cache(maxsize=512)
def _numbered(statement: str) -> bytes:
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", statement).encode()
