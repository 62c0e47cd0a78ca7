"""A worker's sign of life. All its locks last as long as this does, so one write renews them."""

import math
import os
import socket
from collections.abc import Collection

import msgspec

from unstuck.engine.runtime.names import storable
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import Store
from unstuck.engine.stores.rows import WorkerRow

DEFAULT_LEASE = 20.0
_RENEWALS = 4  # in each lease, so that a late one does no harm


class Lease:
    """`worker` is the name under which its locks and its attempts are recorded."""

    def __init__(self, seconds: float, version: str | None) -> None:
        name = f"{socket.gethostname()}:{os.getpid()}:{os.urandom(3).hex()}"
        self.worker = storable(f"{name}@{version}" if version else name)
        self.seconds, self.period = seconds, seconds / _RENEWALS
        self.renewed_at = self.expires_at = -math.inf  # until it is first stored

    def renew(self, transaction: Transaction, handlers: Collection[str]) -> None:
        now, names = transaction.now, msgspec.json.encode(sorted(handlers)).decode()
        transaction.store.put(WorkerRow, [WorkerRow(self.worker, now, now + self.seconds, names)])

    def renewed(self, now: float) -> None:
        self.renewed_at, self.expires_at = now, now + self.seconds

    def give_up(self, transaction: Transaction) -> None:
        transaction.store.remove(WorkerRow, [(self.worker,)])


def extend_leases(store: Store, since: float, now: float) -> None:
    """No worker could renew while we held the store's one lock, so that time does not count.

    A short hold is within what a lease allows for. That also bounds a dead worker's extensions.
    """
    held = now - since
    store.put(
        WorkerRow,
        [
            row._replace(expires_at=row.expires_at + held)
            for row in store.select(WorkerRow, [("expires_at", ">", since)])
            if held > (row.expires_at - row.seen_at) / _RENEWALS
        ],
    )
