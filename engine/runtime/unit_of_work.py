"""Step, commit, then act: a store, and the turns that this process's threads take at it."""

import logging
import threading
from collections.abc import Callable
from typing import TypeVar

from unstuck.engine.core import RefusedError
from unstuck.engine.core.step import instant
from unstuck.engine.log import log_failures
from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.clock import Clock
from unstuck.engine.runtime.facts import Subscriber, facts_of
from unstuck.engine.runtime.transaction import Transaction, UnwritableError
from unstuck.engine.stores import despite_conflicts
from unstuck.engine.stores.base import Store
from unstuck.engine.stores.errors import DamagedError, StoreError
from unstuck.engine.stores.rows import InstanceRow

T = TypeVar("T")
log = logging.getLogger("unstuck")


class UnitOfWork:
    def __init__(self, store: Store, catalog: Catalog, clock: Clock, patience: float) -> None:
        self.store, self.catalog, self.clock = store, catalog, clock
        self.subscribers: list[Subscriber] = []
        self.on_commit: Callable[[Transaction], None] | None = None
        self._patience = patience
        self._turn = threading.RLock()
        self._busy = self._closed = False

    def read(self, question: Callable[[Transaction], T]) -> T:
        return despite_conflicts(self._patience, self._attempt, question, False)

    def write(self, change: Callable[[Transaction], T]) -> T:
        """`change` may be called again after a conflict, so it acts on nothing but the store."""
        try:
            return despite_conflicts(self._patience, self._attempt, change, True)
        except UnwritableError as error:
            row, damage = error.args

        def set_aside(transaction: Transaction) -> DamagedError:
            stored = transaction.store.get(InstanceRow, row.id, lock=True)
            return transaction.set_aside(stored or row._replace(revision=0), damage)

        raise self.write(set_aside)

    def close(self) -> None:
        with self._turn:
            if not self._closed:
                self._closed = True
                self.store.close()

    def _attempt(self, action: Callable[[Transaction], T], writes: bool) -> T:
        with self._turn:
            if self._busy or self._closed:
                problem = "is closed" if self._closed else "cannot be used from within a step"
                raise StoreError(f"the engine {problem}")
            store, transaction, refusal = self.store, None, None
            is_heard = bool(self.subscribers or self.on_commit)
            self._busy = True
            try:
                if store.begin(writes):
                    self.catalog.forget()
                now = instant(self.clock.now())
                transaction = Transaction(store, self.catalog, now, writes, is_heard)
                try:
                    result = action(transaction)
                except (RefusedError, DamagedError) as error:
                    refusal = error  # what fell due, or was set aside, is still kept
                transaction.flush()
                store.commit()
            except BaseException:
                store.roll_back()
                if transaction is not None and not store.undoes:
                    transaction.flush()
                raise
            finally:
                self._busy = False
            if transaction.written or transaction.damaged:
                self._announce(transaction)
        if refusal is not None:
            raise refusal
        return result

    def _announce(self, transaction: Transaction) -> None:
        for instance, damage in transaction.damaged.items():
            log.error("instance %s is set aside: %s", instance, damage)
        for _, row, steps in transaction.written:
            for step in steps:
                log_failures(log, step, f"{row.id}-")
        if transaction.is_heard and self.subscribers:
            facts = list(facts_of(transaction))
            for subscriber in tuple(self.subscribers):
                subscriber.offer(facts)
        if self.on_commit is not None:
            self.on_commit(transaction)
