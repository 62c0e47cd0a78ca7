"""Where an engine keeps its instances: in memory, in SQLite or in PostgreSQL."""

import os
import random
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from unstuck.engine.stores.base import Store
from unstuck.engine.stores.errors import ConflictError, StaleError, StoreError, UnavailableError

if TYPE_CHECKING:
    from unstuck.engine.stores.sql import SqlStore

T = TypeVar("T")


def open_store(
    location: str | os.PathLike[str],
    create: bool = True,
    backfill: Callable[[Store], None] | None = None,
) -> Store:
    """Given what will `backfill` its new rows, a store of an older format is upgraded.

    A store's driver is imported only if it is used.
    """
    address = os.fspath(location)
    if address == ":memory:":
        from unstuck.engine.stores.memory import MemoryStore

        return MemoryStore()
    store = _database_at(address, create)
    try:
        store.prepare(create)
        if backfill is not None:
            store.upgrade(backfill)
    except BaseException:
        store.close()
        raise
    return store


def _database_at(address: str, create: bool) -> "SqlStore":
    if re.match(r"postgres(ql)?://|(.* )?(host|dbname|user|password|service) ?=", address):
        try:
            from unstuck.engine.stores.postgres import PostgresStore
        except ImportError:
            raise StoreError(
                "PostgreSQL needs psycopg: in a clone of unstuck, run pip install '.[postgres]'"
            ) from None
        return PostgresStore(address)
    # It is not quoted, and no file gets its name, since it may hold a password.
    is_no_path = re.search("://|^[^/]*:.*@|password ?=", address, re.IGNORECASE)
    if not address or (is_no_path and not os.path.isfile(address)):
        raise StoreError("a store is a file's path, :memory:, or a postgresql:// address")
    from unstuck.engine.stores.sqlite import SqliteStore

    return SqliteStore(address, create)


def despite_conflicts(
    seconds: float, attempt: Callable[[], T], meanwhile: Callable[[], None] | None = None
) -> T:
    """Try until no other transaction is in the way, for at most so long."""
    began = time.monotonic()
    while True:
        try:
            if meanwhile is not None:
                meanwhile()
            return attempt()
        except StaleError:
            pass
        except ConflictError as error:
            if time.monotonic() - began >= seconds:
                problem = f"{error}, and still was after {seconds:g} s. Nothing was changed."
                raise UnavailableError(problem) from None
            time.sleep(random.SystemRandom().uniform(0, 0.002))
