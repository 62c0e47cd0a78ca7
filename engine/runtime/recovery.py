"""Locks that nobody will answer for: a silent worker's, and those that a worker never heard of."""

from collections.abc import Collection, Iterator

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime.assignments import WorkAssignment, assigned
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import equal
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import InstanceRow, WorkerRow, WorkRow

# How long a dead worker's last sign of life is kept, in seconds.
_REMEMBER_WORKERS = 86_400


def review_locks(
    transaction: Transaction, worker: str, held: Collection[WorkAssignment], of_others: bool
) -> tuple[list[WorkAssignment], list[WorkAssignment]]:
    """Give the work that needs an outcome from us, and that which we hold and the store does not.

    A commit may land after its worker has given up on it. Its locks are let go, at no cost. The
    work of a worker that has gone silent fails (JOB-4).
    """
    transaction.flush()
    store, now = transaction.store, transaction.now
    withdrawn = {(each.job.instance, each.work): each for each in held}
    locked = store.select(WorkRow, equal(state="locked", worker=None if of_others else worker))
    alive: set[str | None] = {worker}
    if of_others:
        # After the locks, since a worker's row is never younger than they are.
        workers = store.select(WorkerRow)
        alive.update(each.id for each in workers if each.expires_at > now)
        if old := [each.id for each in workers if each.seen_at < now - _REMEMBER_WORKERS]:
            store.remove(WorkerRow, [each[:1] for each in store.lock(WorkerRow, old, wait=False)])
    orphaned = [
        row
        for row in locked
        if row.worker not in alive
        or (row.worker == worker and not withdrawn.pop((row.instance, str(row.name)), None))
    ]
    return list(_outcomes(transaction, orphaned, worker)), list(withdrawn.values())


def _outcomes(
    transaction: Transaction, rows: list[WorkRow], worker: str
) -> Iterator[WorkAssignment]:
    """A frozen worker may have an instance locked. That one is left for a later turn."""
    if not rows:
        return
    free = transaction.store.lock(InstanceRow, {row.instance for row in rows}, wait=False)
    transaction.hold(free)
    ours = {each.id for each in free}
    for row in (each for each in rows if each.instance in ours):
        if transaction.store.is_full:
            break
        try:
            opened = transaction.open(row.instance)
        except (RefusedError, DamagedError):
            continue
        job = opened.state.jobs.rows.get(row.number)
        if job is not None and job.work == row.name:
            rules = transaction.catalog.rules_of(opened.state, job)
            assignment = assigned(opened.row, opened.state, job, rules, row.since)
            if row.worker != worker:
                assignment.lapsed(row.worker, row.on_lapse, transaction.now)
            yield assignment
