"""A worker's turns at the store. In each it reports outcomes and takes more work, in one commit.

Quick work is locked ahead of its turn, so that many instances share a commit. That is done only
where a crash would leave the work another attempt, and never for a type that has limits.
"""

import math
from collections import deque
from collections.abc import Collection
from functools import partial
from time import monotonic

import msgspec

from unstuck.engine.core import RefusedError, Step
from unstuck.engine.runtime import outcomes, recovery, upkeep
from unstuck.engine.runtime.assignments import OnLapse, WorkAssignment, assigned, is_last_try
from unstuck.engine.runtime.lease import Lease
from unstuck.engine.runtime.policies import Limits, Policies
from unstuck.engine.runtime.throttles import Throttles
from unstuck.engine.runtime.transaction import Opened, Transaction
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.stores.errors import DamagedError, StoreError
from unstuck.engine.stores.rows import WorkRow
from unstuck.models import records

# In seconds: how much quick work one thread takes at a time, how often a busy worker fires what is
# due and reviews locks, and how long new work may wait behind the instances that are under way.
BATCH = 0.02
_UPKEEP = 0.05
_REVIEW = 1.0
_FAIR = 1.0
# Work that is held back by what this worker already has may stand before work that is not.
_LOOK_PAST = 4
_FEW = 3


class Dispatcher:
    """Work is `ready` once its lock is committed, `done` once it has run or is given back, and
    `held` from the one commit to the next. Any thread may take from `ready` and add to `done`."""

    def __init__(self, unit_of_work: UnitOfWork, handlers: Collection[str], lease: Lease) -> None:
        self._unit_of_work, self._handlers, self.lease = unit_of_work, handlers, lease
        self.ready: deque[WorkAssignment] = deque()
        self.done: deque[WorkAssignment] = deque()
        self.held: set[WorkAssignment] = set()
        self.suspect: WorkAssignment | None = None
        # Each handler's expected share of a thread's turn: 1 unless it is quick.
        self.shares: dict[str, float] = {}
        self.limits: Limits = {}
        self.types_waiting: deque[str] = deque()  # those whose go is yet to come
        self.doubts_locks = False
        self._policies: Policies | None = None

        # By the engine's clock.
        self.next_due = math.inf
        self._reviewed_at = self._grace_ends_at = -math.inf
        # By the monotonic clock.
        self.failing_since: float | None = None
        self.turned_at = self._looked_at = self._was_fair_at = self._kept_up_at = -math.inf

    def exchange(self, threads: int, is_resident: bool) -> tuple[bool, float]:
        """Say whether another turn at once may find work, and how many threads this one filled."""
        unit_of_work, shares = self._unit_of_work, self.shares
        policies = unit_of_work.catalog.policies
        if policies is not self._policies or len(shares) != len(self._handlers):
            self._know_the_handlers(policies)
        done, began = list(self.done), monotonic()
        for each in done:
            if each.outcome is not None:
                handler = each.job.handler
                share, before = each.duration / BATCH + 1e-4, shares[handler]
                share = share if before == 1 else (share + before) / 2
                shares[handler] = share if share < 1 and each.may_share else 1
        try:
            plan = partial(self._plan, done, threads, is_resident, began)
            turn = unit_of_work.write(plan, self._renew_alone, is_turn=True)
        except StoreError:
            for each in done:
                each.may_be_stored = True
            raise

        now, damaged, self.turned_at = turn.transaction.now, turn.transaction.damaged, monotonic()
        for _ in done:
            self.held.discard(self.done.popleft())
        for assignment in turn.taken:
            if assignment.job.instance not in damaged:
                self.held.add(assignment)
                self.ready.append(assignment)
                if assignment.is_suspect:
                    self.suspect = assignment
        if turn.renewed:
            self.lease.renewed(now)
        if turn.withdrawn is not None:
            self._reviewed_at, self.doubts_locks = now, False
            for assignment in turn.withdrawn:
                assignment.cancel()
        if turn.looked:
            self._looked_at = began
            if not turn.followed:
                self._was_fair_at = self.turned_at
        if self.failing_since is not None:
            # Others could not renew their leases either, so they get the time to.
            self.failing_since, self._grace_ends_at = None, now + self.lease.period
        if turn.next_due is not None:
            self._kept_up_at, self.next_due = self.turned_at, turn.next_due
            if turn.throttles is not None:
                self.next_due = min(turn.next_due, turn.throttles.opens_at)
            if turn.next_due <= now:
                turn.dirty |= unit_of_work.write(upkeep.fire_due, self._renew_alone)
        if turn.taken or turn.is_full:
            return not self.ready and bool(turn.taken), turn.load
        return turn.dirty or bool(self.done), 0

    def _plan(
        self,
        done: list[WorkAssignment],
        threads: int,
        is_resident: bool,
        began: float,
        transaction: Transaction,
    ) -> "Turn":
        """It changes nothing here that matters, since its transaction may not commit."""
        lease, now, kept = self.lease, transaction.now, len(self.held) - len(done)
        has_suspect = self.suspect in self.held and self.suspect not in done
        throttles = Throttles(transaction, self.limits, self.shares) if self.limits else None
        turn = Turn(self, transaction, threads - kept, threads <= kept, has_suspect, throttles)
        if done and transaction.store.is_remote:
            transaction.store.look_ahead()
        has_failed = self.failing_since is not None
        if has_failed or self.doubts_locks or not 0 <= now - self._reviewed_at < self._between:
            transaction.lock([each.job.instance for each in done])
            of_others = not has_failed and now >= self._grace_ends_at
            lost, turn.withdrawn = recovery.review_locks(
                transaction, lease.worker, self.held, of_others
            )
            outcomes.report(transaction, lost, lease.worker, None)
        # What follows on goes first, since its instances are at hand. Now and then what waits does.
        take = turn.take if began - self._was_fair_at < _FAIR else None
        if turn.throttles is None:
            outcomes.report(transaction, done, lease.worker, take)
        else:  # They must hear of all that is done, before they can say what may begin.
            offers: list[tuple[Opened, records.Job, Step]] = []
            outcomes.report(
                transaction, done, lease.worker, take and (lambda *it: offers.append(it))
            )
            turn.throttles.record(done)
            for offer in offers:
                turn.take(*offer)
        turn.followed = bool(turn.taken)
        if not turn.is_full and (not turn.taken or began - self._looked_at > BATCH):
            turn.take_what_waits()
        if turn.throttles is not None:
            turn.throttles.save()
        if (is_resident or turn.taken or kept) and not 0 <= now - lease.renewed_at < lease.period:
            lease.renew(transaction, self.shares)
            turn.renewed = True
        if threads and (began - self._kept_up_at > _UPKEEP or not (turn.taken or turn.is_full)):
            transaction.flush()
            turn.next_due = transaction.store.next_due()
        return turn

    def _renew_alone(self) -> None:
        """A turn may wait long for another's lock, and the lease must not run out meanwhile."""
        lease, now = self.lease, self._unit_of_work.clock.now()
        if self.held and now - lease.renewed_at >= lease.period:
            self._unit_of_work.attempt(partial(lease.renew, handlers=self.shares), writes=True)
            lease.renewed(now)

    def _know_the_handlers(self, policies: Policies) -> None:
        names = list(self._handlers)
        self._policies, self.limits = policies, policies.limits_of(names)
        self._between = min(_REVIEW, self.lease.period)
        self.lease.renewed_at = -math.inf  # Its row lists the handlers.
        for name in names:
            self.shares.setdefault(name, 1)


class Turn(msgspec.Struct):
    """What one transaction takes, and what the dispatcher is to note once it has committed."""

    _dispatcher: Dispatcher
    transaction: Transaction
    _threads: int  # that are free
    is_full: bool
    _has_suspect: bool
    throttles: Throttles | None
    taken: list[WorkAssignment] = []
    _alone: int = 0  # how many of those need a thread each. They come first.
    load: float = 0  # the shares of them all
    dirty: bool = False  # it changed something that may have put more work on offer
    followed: bool = False
    looked: bool = False
    renewed: bool = False
    withdrawn: list[WorkAssignment] | None = None  # if it has reviewed the locks
    next_due: float | None = None

    def take_what_waits(self) -> None:
        """Each type that has work on offer gets a go, the one that has waited longest first."""
        self.looked, types, shares = True, self._dispatcher.types_waiting, self._dispatcher.shares
        if types:
            self.transaction.flush()
            self._take_in_order(types)
        if not types and not self.is_full:
            self.transaction.flush()
            if offers := self.transaction.store.oldest_offers():
                types += sorted(filter(shares.__contains__, offers), key=offers.__getitem__)
                self._take_in_order(types)

    def _take_in_order(self, types: deque[str]) -> None:
        transaction, store = self.transaction, self.transaction.store
        while types and not self.is_full:
            room = int((self._threads - self.load) / self._dispatcher.shares[types[0]])
            if not room:
                break
            if (handler := types.popleft()) in store.paused:
                continue
            if self.throttles is not None:
                room = min(room, self.throttles.room(handler))
            if limit := min(room, store.work_per_commit - len(self.taken)):
                offers = store.offered(handler, limit + _LOOK_PAST * self._has_suspect)
                transaction.hold([instance for _, instance in offers])
                for row, _ in offers:
                    if not self.is_full:
                        self._take_row(row)
        self.dirty |= bool(transaction.unwritten or transaction.damaged)

    def _take_row(self, row: WorkRow) -> None:
        transaction = self.transaction
        if transaction.store.is_full and not self._may_add(row.instance):
            return
        try:
            opened = transaction.open(row.instance)
        except (RefusedError, DamagedError):
            return
        job = opened.state.jobs.rows.get(row.number)
        if job is not None and job.state == "offered":
            self.take(opened, job, None)
        elif row.number not in opened.state.jobs.changed:
            self.dirty = True  # Another worker was quicker, or else the row is wrong.
            if transaction.store.get(WorkRow, row.instance, row.number) == row:
                opened.state.jobs.changed[row.number] = None
                transaction.reindex(opened)

    def take(self, opened: Opened, job: records.Job, step: Step | None) -> None:
        """Lock a job if there is room for it. `step` offered it, in this transaction."""
        dispatcher, transaction, state = self._dispatcher, self.transaction, opened.state
        handler, free, store = job.handler, self._threads - self.load, transaction.store
        share = dispatcher.shares.get(handler)
        if self.is_full or share is None or share > free or job.state != "offered":
            return
        if job.id not in state.jobs.rows or opened.row.id in transaction.damaged:
            return
        if store.is_full and not self._may_add(opened.row.id):
            return
        rules = transaction.catalog.rules_of(state, job)
        if rules.mode == "user" or handler in store.paused:
            return
        # What is to happen if this worker dies is stored, since another will see to it.
        on_lapse: OnLapse = "retry"
        if rules.merged.unknown_outcome == "operator":
            on_lapse = "operator"
        elif (job.failures or rules.mode == "job") and is_last_try(job, rules):
            on_lapse = "exhaust"
        throttles = self.throttles if handler in dispatcher.limits else None
        if is_alone := on_lapse != "retry" or throttles is not None:
            # One of several that lost their worker may have killed it. On their last attempt they
            # go one at a time, so that it takes no other down with it.
            is_suspect = on_lapse == "exhaust" and any(it.outcome_unknown for it in job.failures)
            if free < 1 or (is_suspect and self._has_suspect):
                return
            if throttles is not None and not throttles.room(handler):
                return
        try:
            transaction.lock_job(opened, job.id, step, (dispatcher.lease.worker, on_lapse))
        except (RefusedError, DamagedError):
            return
        assignment = assigned(opened.row, state, job, rules, transaction.now)
        if is_alone:
            share, assignment.may_share, assignment.is_suspect = 1, False, is_suspect
            self._has_suspect |= is_suspect
            if throttles is not None:
                throttles.admit(handler)
        if share == 1:
            self.taken.insert(self._alone, assignment)
            self._alone += 1
        else:
            self.taken.append(assignment)
        self.load += share
        self.is_full = self.load >= self._threads or len(self.taken) >= store.work_per_commit

    def _may_add(self, instance: str) -> bool:
        """Among large states, a worker holds few more instances than it can work on at once."""
        instances = {each.job.instance for each in self.taken}
        return instance in instances or len(instances) < max(self._threads, _FEW)
