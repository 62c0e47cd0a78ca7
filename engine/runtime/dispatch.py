"""One turn of a worker at the store: it reports outcomes and takes more work, in one commit.

Quick work is locked ahead of its turn, so that many instances share a commit. That is done only
where a crash would leave the work another attempt, and never for a type that has limits.
"""

from collections import deque
from collections.abc import Mapping

from unstuck.engine import core
from unstuck.engine.core import RefusedError
from unstuck.engine.runtime import assignments
from unstuck.engine.runtime.assignments import Assignment, Outcome
from unstuck.engine.runtime.facts import work_fact
from unstuck.engine.runtime.policies import Policy
from unstuck.engine.runtime.throttles import Throttles
from unstuck.engine.runtime.transaction import Opened, Transaction
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import WorkRow
from unstuck.models import records

# Work that is held back by what this worker already has may stand before work that is not.
_LOOK_PAST = 4


class Turn:
    """`shares` has each handler's expected share of a thread's turn: 1 unless it is quick."""

    load = 0.0  # the shares of all that it has taken
    dirty = False  # it changed something that may have put more work on offer
    # What it has done and seen, for the worker to note once it is committed.
    followed = looked = reclaimed = renewed = False
    refused: tuple[Outcome, ...] = ()
    next_due: float | None = None
    _alone = 0  # how many of those taken need a thread each. They come first.

    def __init__(
        self,
        transaction: Transaction,
        worker: str,
        shares: Mapping[str, float],
        limits: Mapping[str, Policy],
        threads: int,
        has_suspect: bool,
    ) -> None:
        self.transaction, self.throttles = transaction, Throttles(transaction, limits)
        self.taken: list[Assignment] = []
        self.is_full = threads <= 0
        self._worker, self._shares, self._limits = worker, shares, limits
        self._threads, self._has_suspect = threads, has_suspect

    def report(self, outcomes: list[Outcome]) -> list[tuple[Opened, records.Job]]:
        """Give the work that they led to."""
        transaction, offered = self.transaction, []
        if len(outcomes) > 1:
            transaction.lock([each.assignment.job.instance for each in outcomes])
        for outcome in outcomes:
            try:
                opened = transaction.open(outcome.assignment.job.instance)
                step = transaction.apply(opened, outcome.command, outcome.origin)
            except (RefusedError, DamagedError):
                self.refused += (outcome,)
                continue
            for job in step.offered:
                offered.append((opened, job))
            if transaction.is_heard and outcome.action is not None:
                transaction.facts.append(work_fact(step, outcome, self._worker))
        if self._limits:
            self.throttles.record(outcomes)
        return offered

    def take_what_follows(self, offered: list[tuple[Opened, records.Job]]) -> None:
        """It is the cheapest: its instances are at hand, and locked."""
        for opened, job in offered:
            if self.is_full:
                break
            self._take(opened, job)
        if self.taken:
            self.followed = True

    def take_what_waits(self, types: deque[str]) -> None:
        """Each type that has work on offer gets a go, the one that has waited longest first.

        `types` has those whose go is yet to come, so the store is surveyed once for them all.
        """
        self.looked = True
        if types:
            self._take_in_order(types)
        if not types and not self.is_full:
            self.transaction.flush()
            offers = self.transaction.store.oldest_offers()
            types += sorted(filter(self._shares.__contains__, offers), key=offers.__getitem__)
            self._take_in_order(types)

    def _take_in_order(self, types: deque[str]) -> None:
        transaction, store = self.transaction, self.transaction.store
        transaction.flush()
        while types and not self.is_full:
            fitting = int((self._threads - self.load) / self._shares[types[0]])
            if not fitting:
                break
            if room := self.throttles.room(handler := types.popleft()):
                limit = min(room, fitting, store.work_per_commit - len(self.taken))
                rows = store.offered(handler, limit + _LOOK_PAST * self._has_suspect)
                transaction.lock([row.instance for row in rows])
                for row in rows:
                    if not self.is_full:
                        self._take_row(row)
        self.dirty |= transaction.has_unwritten or bool(transaction.damaged)

    def _take_row(self, row: WorkRow) -> None:
        transaction = self.transaction
        try:
            opened = transaction.open(row.instance)
        except (RefusedError, DamagedError):
            return
        job = opened.state.jobs.rows.get(row.number)
        if job is not None and job.state == "offered":
            self._take(opened, job)
        elif row.number not in opened.state.jobs.changed:
            self.dirty = True  # Another worker was quicker, or else the row is wrong.
            if transaction.store.get(WorkRow, row.instance, row.number) == row:
                opened.state.jobs.changed[row.number] = None
                transaction.reindex(opened)

    def _take(self, opened: Opened, job: records.Job) -> None:
        transaction, handler, free = self.transaction, job.handler, self._threads - self.load
        share = self._shares.get(handler)
        if share is None or share > free or job.state != "offered":
            return
        if job.id not in opened.state.jobs.rows or opened.row.id in transaction.damaged:
            return
        rules = assignments.rules_for(transaction, opened.state, job)
        on_lapse, is_suspect = assignments.on_lapse(job, rules), False
        if not (may_share := on_lapse == "retry" and handler not in self._limits):
            # One of several that lost their worker may have killed it. On their last attempt they
            # go one at a time, so that it takes no other down with it.
            is_suspect = on_lapse == "exhaust" and any(it.outcome_unknown for it in job.failures)
            share = 1
            if free < 1 or (is_suspect and self._has_suspect):
                return
        if rules.mode == "user" or not self.throttles.room(handler):
            return
        try:
            transaction.apply(opened, core.Lock(job.id))
        except (RefusedError, DamagedError):
            return
        opened.locks[job.id] = self._worker, on_lapse
        if handler in self._limits:
            self.throttles.admit(handler)
        assignment = assignments.assigned(opened, job, rules, transaction.now)
        if not may_share:
            assignment.may_share, assignment.is_suspect = False, is_suspect
            self._has_suspect |= is_suspect
        if share == 1:
            self.taken.insert(self._alone, assignment)
            self._alone += 1
        else:
            self.taken.append(assignment)
        self.load += share
        if self.load >= self._threads or len(self.taken) >= transaction.store.work_per_commit:
            self.is_full = True
