"""The index rows and histories that format 2 has and format 1 had not, made from the checkpoints.

This runs within the transaction that changes the tables, so a store is upgraded whole or not at
all. Checkpoints are only read.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress

from unstuck.engine.core import State
from unstuck.engine.runtime import history
from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.clock import Clock, SystemClock
from unstuck.engine.runtime.indexing import IndexChanges, instance_row
from unstuck.engine.runtime.names import new_id
from unstuck.engine.runtime.policies import Policies
from unstuck.engine.stores.base import Store, Where, equal
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import (
    FORMAT,
    AuditRow,
    HistoryRow,
    IncidentRow,
    InstanceRow,
    SubscriptionRow,
)

_SUBJECT = f"format {FORMAT}"
_AT_ONCE = 500

log = logging.getLogger("unstuck")


def backfill(store: Store, clock: Clock | None) -> None:
    log.warning("%s is being upgraded to the stored format %d", store.name, FORMAT)
    now, catalog = (clock or SystemClock(store)).now(), Catalog(store, Policies())
    for rows in _pages(store):
        changes = IndexChanges(catalog, now)
        theirs: Where = [("instance", "in", [row.id for row in rows])]
        histories = []
        subscribed = {each[:2]: each.since for each in store.select(SubscriptionRow, theirs)}
        for row in rows:
            # A damaged one is set aside when it is next used, and indexed when it is rechecked.
            with suppress(DamagedError):
                state = store.load(row, catalog)
                _index(store, changes, row, state, subscribed)
                events = history.pack((now, history.snapshot(state)))
                histories.append(HistoryRow(row.id, row.revision, events))
            store.forget(row.id)
        changes.write(store)
        store.put(HistoryRow, histories)
    store.insert(AuditRow(new_id(), now, "upgrade", _SUBJECT, None, None, "[]"))


def upgraded_at(store: Store) -> float | None:
    acts = store.select(AuditRow, equal(subject=_SUBJECT, action="upgrade"))
    return acts[0].acted_at if acts else None


def _pages(store: Store) -> Iterator[list[InstanceRow]]:
    """The active instances, and those others that have had a failure in a called child."""
    last = ""
    while rows := store.select(
        InstanceRow, [*equal(status="active"), ("id", ">", last)], ("id",), _AT_ONCE
    ):
        last = rows[-1].id
        yield [row for row in rows if row.damage is None]
    callers = store.tally(IncidentRow, ("instance",), "instance", equal(cause_class="child_failed"))
    for first in range(0, len(callers), _AT_ONCE):
        ids = [each[0] for each in callers[first : first + _AT_ONCE]]
        yield store.select(InstanceRow, [("id", "in", ids), ("status", "!=", "active")])


def _index(
    store: Store,
    changes: IndexChanges,
    row: InstanceRow,
    state: State,
    subscribed: dict[tuple[str, int], float],
) -> None:
    """Format 1 knows since when a token has waited only if it waits for a message or a signal."""
    if instance_row(row, state, changes.now).stalled:
        store.put(InstanceRow, [row._replace(stalled=1)])
    for table in (state.executions, state.incidents, state.subscriptions):
        table.touch_all()
    waits, subscriptions = len(changes.waits), len(changes.subscriptions)
    changes.add(row, state, {}, 0)
    changes.subscriptions[subscriptions:] = [
        each._replace(since=subscribed.get(each[:2], each.since))
        for each in changes.subscriptions[subscriptions:]
    ]
    for place, wait in enumerate(changes.waits[waits:], waits):
        times = (subscribed.get((row.id, each)) for each in state.subscriptions.of(wait.number))
        since = min((wait.since, *(each for each in times if each is not None)))
        changes.waits[place] = wait._replace(since=since)
