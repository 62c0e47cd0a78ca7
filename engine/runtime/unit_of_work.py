"""Step, commit, then act: a store, and the turns that this process's threads take at it."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime import forks
from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.clock import Clock
from unstuck.engine.runtime.facts import Subscriber, facts_of
from unstuck.engine.runtime.lease import extend_leases
from unstuck.engine.runtime.transaction import Opened, Transaction, UnwritableError
from unstuck.engine.stores import despite_conflicts
from unstuck.engine.stores.base import Store
from unstuck.engine.stores.errors import ConflictError, DamagedError, StoreError, UnavailableError
from unstuck.engine.stores.rows import InstanceRow

# In seconds: a hold of a store's one lock that others notice, and the pause that lets them in.
_LONG = 0.1
_PAUSE = 0.01
# How long a fork waits for another thread's transaction, which may itself be waiting for the fork.
_FORK_PATIENCE = 10
_IN_A_STEP = "cannot be used from within a step"

T = TypeVar("T")


class UnitOfWork:
    def __init__(self, store: Store, catalog: Catalog, clock: Clock, patience: float) -> None:
        self.store, self.catalog, self.clock = store, catalog, clock
        self.subscribers: list[Subscriber] = []
        self.on_commit: Callable[[Transaction], None] | None = None
        self._patience = patience
        self._turn = threading.RLock()
        self._refusal: str | None = None  # why no transaction can begin
        self._unwritten: dict[str, Opened] = {}
        self._last_rows: list[InstanceRow] = []
        forks.register(self)

    def read(self, question: Callable[[Transaction], T]) -> T:
        return despite_conflicts(self._patience, partial(self.attempt, question, False))

    def write(
        self,
        change: Callable[[Transaction], T],
        meanwhile: Callable[[], None] | None = None,
        is_turn: bool = False,
    ) -> T:
        """After a conflict `change` is called again, so it acts on nothing but the store.

        A worker's turn goes on from its last. It flushes before each query, and so may leave rows
        unwritten in memory. If nobody has written since, it need not read its instances again.
        """
        try:
            try:
                return self.attempt(change, True, is_turn)
            except ConflictError:
                pass
            return despite_conflicts(self._patience, partial(self.attempt, change, True), meanwhile)
        except UnwritableError as error:
            row, damage = error.args

        def set_aside(transaction: Transaction) -> DamagedError:
            stored = transaction.store.get(InstanceRow, row.id, lock=True)
            return transaction.set_aside(stored or row._replace(revision=0), damage)

        raise self.write(set_aside)

    def joining(self, connection: object) -> "UnitOfWork":
        """For one call within the caller's transaction. It shares no state, and tells no facts."""
        if self._refusal not in (None, _IN_A_STEP):
            raise StoreError(f"the engine {self._refusal}")
        store = self.store.joining(connection)
        catalog = Catalog(store, self.catalog.policies)
        catalog.functions, catalog.is_a_client = self.catalog.functions, self.catalog.is_a_client
        return UnitOfWork(store, catalog, self.clock, self._patience)

    def close(self) -> None:
        with self._turn:
            if self._refusal in (None, _IN_A_STEP):
                self._refusal = "is closed"
                self.store.close()

    def attempt(self, action: Callable[[Transaction], T], writes: bool, is_turn: bool = False) -> T:
        with self._turn:
            if self._refusal is not None:
                raise StoreError(f"the engine {self._refusal}")
            store, catalog, transaction, refusal = self.store, self.catalog, None, None
            is_heard, is_long = bool(self.subscribers or self.on_commit), False
            self._refusal, rows, self._last_rows = _IN_A_STEP, self._last_rows, []
            try:
                if store.undoes and store.begin(writes):
                    catalog.forget()
                catalog.now = now = round(self.clock.now() * 1e6) / 1e6  # as `instant`, but quicker
                catalog.latest = {}
                transaction = Transaction(store, catalog, now, writes, is_heard, self._unwritten)
                if is_turn and store.is_unchanged:
                    transaction.hold(rows)
                elif self._unwritten and not is_turn:
                    transaction.flush()
                try:
                    result = action(transaction)
                except (RefusedError, DamagedError) as error:
                    refusal = error  # what fell due, or was set aside, is still kept
                if store.undoes:
                    transaction.flush()
                    if writes and store.has_one_writer and self.clock.now() - now > _LONG:
                        is_long = True
                        extend_leases(store, now, self.clock.now())
                    store.commit()
                    if is_turn and store.has_one_writer:
                        self._last_rows = [each.row for each in transaction.opened.values()]
                elif is_turn:
                    transaction.flush_lazily()
                else:
                    transaction.flush()
            except BaseException as error:
                if store.undoes:
                    store.roll_back()
                    self._unwritten.clear()
                    if isinstance(error, MemoryError):
                        raise UnavailableError("memory ran out. Nothing was changed.") from None
                elif transaction is not None:
                    transaction.flush()
                raise
            finally:
                if self._refusal is _IN_A_STEP:
                    self._refusal = None
            for _, write_to_log in transaction.to_log:
                write_to_log()
            if is_heard:
                self._announce(transaction)
        if is_long:
            time.sleep(_PAUSE)
        if refusal is not None:
            raise refusal
        return result

    def before_fork(self) -> None:
        self._has_turn = self._turn.acquire(timeout=_FORK_PATIENCE)
        if self._has_turn and self._refusal is None:
            self.store.before_fork()

    def after_fork(self, in_child: bool) -> None:
        if in_child:
            self._turn = threading.RLock()
            self.store.in_forked_child()
            if not self._has_turn or self._refusal is _IN_A_STEP:
                self._refusal = "was in the middle of a step when this process was forked"
            for subscriber in self.subscribers:
                subscriber.start()
        elif self._has_turn:
            self._turn.release()

    def _announce(self, transaction: Transaction) -> None:
        if transaction.written:
            facts = list(facts_of(transaction))
            for subscriber in tuple(self.subscribers):
                subscriber.offer(facts)
            if self.on_commit is not None:
                self.on_commit(transaction)
