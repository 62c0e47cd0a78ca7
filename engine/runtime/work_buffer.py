"""The work that a worker holds, and its exchanges with the store.

Work is `ready` when its lock is committed, `done` when its outcome is known, and `held` from the
one commit to the next. Threads take from `ready` and add to `done`. All else is for one at a time.
"""

import logging
import math
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from time import monotonic

from unstuck.engine.runtime import assignments, recovery, upkeep
from unstuck.engine.runtime.assignments import Assignment, Outcome
from unstuck.engine.runtime.dispatch import Turn
from unstuck.engine.runtime.lease import Lease
from unstuck.engine.runtime.policies import LIMITS, Policies, Policy
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.runtime.unit_of_work import UnitOfWork

# In seconds: how much quick work one thread takes at a time, how often a busy worker fires what is
# due, and how long new work may wait behind the instances that are under way.
BATCH = 0.02
_UPKEEP = 0.05
_FAIR = 1.0

log = logging.getLogger("unstuck")


class WorkBuffer:
    def __init__(self, unit_of_work: UnitOfWork, handlers: Collection[str], lease: float) -> None:
        self._unit_of_work, self._handlers, self.lease = unit_of_work, handlers, Lease(lease)
        self.ready: deque[Assignment] = deque()
        self.done: deque[Outcome] = deque()
        self.held: set[Assignment] = set()
        self.shares: dict[str, float] = {}
        self.next_due = math.inf
        # These are by the monotonic clock.
        self.failing_since: float | None = None
        self.turned = self._looked = self._was_fair = self._kept_up = -math.inf

        self._types_waiting: deque[str] = deque()
        self._suspect: Assignment | None = None
        self._limits: dict[str, Policy] = {}
        self._policies: Policies | None = None

    def finish(self, outcome: Outcome) -> None:
        """Keep an outcome for the next exchange, and learn how much such work to ask for."""
        self.done.append(outcome)
        handler = outcome.assignment.job.handler
        share, before = outcome.duration / BATCH + 1e-4, self.shares[handler]
        share = share if before == 1 else (share + before) / 2
        self.shares[handler] = share if share < 1 and outcome.assignment.may_share else 1

    def give_back(self) -> None:
        """What has not been begun will be offered again, and costs no attempt."""
        with suppress(IndexError):
            while True:
                self.done.append(assignments.unbegun(self.ready.popleft()))

    def exchange(self, threads: int, is_resident: bool) -> Turn:
        """Store the outcomes that are done, and take work for the threads that are free."""
        policies = self._unit_of_work.catalog.policies
        if policies is not self._policies or len(self.shares) != len(self._handlers):
            self._know_the_handlers(policies)
        outcomes, began = list(self.done), monotonic()
        turn = self._unit_of_work.write(partial(self._plan, outcomes, threads, is_resident, began))

        now, damaged, self.turned = turn.transaction.now, turn.transaction.damaged, monotonic()
        if turn.renewed:
            self.lease.renewed(now)
        if turn.reclaimed:
            self.lease.reclaimed(now)
        if turn.looked:
            self._looked = began
            if not turn.followed:
                self._was_fair = self.turned
        if self.failing_since is not None:
            self.failing_since = None
            self.lease.store_is_back(now)
        for _ in outcomes:
            self.held.discard(self.done.popleft().assignment)
        for outcome in turn.refused:
            if outcome.action is not None:
                job = outcome.assignment.job
                log.info("the outcome of %r in %s came too late", job.node, job.instance)
        for assignment in turn.taken:
            if assignment.job.instance not in damaged:
                self.held.add(assignment)
                self.ready.append(assignment)
                if assignment.is_suspect:
                    self._suspect = assignment
        if turn.next_due is not None:
            self._kept_up, self.next_due = self.turned, min(turn.next_due, turn.throttles.opens_at)
            if turn.next_due <= now:
                turn.dirty |= self._unit_of_work.write(upkeep.fire_due)
        return turn

    def _plan(
        self,
        outcomes: list[Outcome],
        threads: int,
        is_resident: bool,
        began: float,
        transaction: Transaction,
    ) -> Turn:
        """It changes nothing here that matters, since its transaction may not commit."""
        lease, now, suspect = self.lease, transaction.now, self._suspect
        kept = len(self.held) - len(outcomes)
        has_suspect = suspect in self.held and all(it.assignment is not suspect for it in outcomes)
        turn = Turn(
            transaction, lease.worker, self.shares, self._limits, threads - kept, has_suspect
        )
        offered = turn.report(outcomes)
        if self.failing_since is not None or lease.may_reclaim(now):
            lost = recovery.unheard_of(transaction, lease.worker, self.held)
            if self.failing_since is None:
                lost += recovery.lapsed(transaction, lease.worker)
                turn.reclaimed = True
            offered += turn.report(lost)
        # What follows on goes first. Now and then the work that waits does.
        if began - self._was_fair < _FAIR:
            turn.take_what_follows(offered)
        if not turn.is_full and (not turn.taken or began - self._looked > BATCH):
            turn.take_what_waits(self._types_waiting)
        if self._limits:
            turn.throttles.save()
        if (is_resident or turn.taken or kept) and lease.is_due(now):
            lease.renew(transaction, self.shares)
            turn.renewed = True
        if threads and (began - self._kept_up > _UPKEEP or not (turn.taken or turn.is_full)):
            transaction.flush()
            turn.next_due = transaction.store.next_due()
        return turn

    def _know_the_handlers(self, policies: Policies) -> None:
        self._policies, self._limits = policies, {}
        self.lease.outdate()
        for name in list(self._handlers):
            self.shares.setdefault(name, 1)
            policy = policies.of_job_type(name)
            if any(getattr(policy, limit) is not None for limit in LIMITS):
                self._limits[name] = policy
