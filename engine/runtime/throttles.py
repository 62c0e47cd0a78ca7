"""Against storms: each job type's pause, concurrency limit, rate limit and circuit breaker.

A throttle only holds work on offer, so waiting at one costs no attempts. Its state is a row that
all workers share. A breaker is closed while the row has no `opened_at`, open while its `allowance`
is 0, and recovering otherwise.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from unstuck.engine.core.step import instant
from unstuck.engine.runtime.assignments import Outcome
from unstuck.engine.runtime.policies import UNSET, Breaker, Policy
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import equal
from unstuck.engine.stores.rows import ThrottleRow, WorkRow

UNLIMITED = 1_000_000
# A rate limit makes up for this much lateness, in seconds, and so allows no larger burst.
_CATCH_UP = 0.01


def breaker_state(throttle: ThrottleRow, now: float) -> Literal["closed", "open", "recovering"]:
    """Recovery is over when a whole stage has passed without holding anything back."""
    if throttle.opened_at is None:
        return "closed"
    if not throttle.allowance:
        return "open"
    is_over = now >= throttle.stage_ends_at and throttle.admitted < throttle.allowance
    return "closed" if is_over else "recovering"


def locked_throttle(transaction: Transaction, handler: str) -> ThrottleRow:
    throttle = transaction.store.get(ThrottleRow, handler, lock=True)
    if throttle is None:
        transaction.store.insert(throttle := ThrottleRow(handler))
    return throttle


class Throttles:
    """The throttles within one transaction. `limits` has the policy of each type that has any.

    The throttle of such a type is locked. Only the first lock is waited for, so that no two workers
    wait for each other.
    """

    opens_at = math.inf  # when a throttle that has held work back will next admit some

    def __init__(self, transaction: Transaction, limits: Mapping[str, Policy]) -> None:
        self._transaction, self._limits = transaction, limits
        self._rows: dict[str, ThrottleRow | None] = {}
        self._stored: dict[str, ThrottleRow] = {}  # those that are locked, as they were then
        self._running: dict[str, int] = {}

    def room(self, handler: str) -> int:
        """How much work of this type may start now."""
        if handler not in self._rows:
            if handler in self._limits:
                self._lock([handler])
            else:
                self._rows[handler] = self._transaction.store.get(ThrottleRow, handler)
        if (throttle := self._rows[handler]) is None:
            return 0 if handler in self._limits else UNLIMITED
        if throttle.paused_at is not None:
            return 0
        policy, now, room = self._limits.get(handler, UNSET), self._transaction.now, UNLIMITED
        if policy.breaker is not None and throttle.opened_at is not None:
            room = (
                throttle.allowance - throttle.admitted
                if throttle.allowance
                else now >= throttle.stage_ends_at
            )
        if not room:
            self.opens_at = min(self.opens_at, throttle.stage_ends_at)
        elif policy.rate is not None and now < throttle.next_slot:
            room, self.opens_at = 0, min(self.opens_at, throttle.next_slot)
        elif policy.concurrency is not None:
            room = min(room, policy.concurrency - self._count_running(handler))
        return max(room, 0)

    def admit(self, handler: str) -> None:
        """Count a start of a type that has limits, and room."""
        throttle, policy, now = self._rows[handler], self._limits[handler], self._transaction.now
        assert throttle is not None
        if policy.concurrency is not None:
            self._running[handler] += 1
        if policy.rate is not None:
            slot = throttle.next_slot if now - throttle.next_slot <= _CATCH_UP else now
            throttle = throttle._replace(next_slot=instant(slot + 1 / policy.rate))
        if policy.breaker is not None and throttle.opened_at is not None:
            if throttle.allowance:
                throttle = throttle._replace(admitted=throttle.admitted + 1)
            else:
                throttle = throttle._replace(stage_ends_at=instant(now + policy.breaker.cooldown))
        self._rows[handler] = throttle

    def record(self, outcomes: Iterable[Outcome]) -> None:
        """Tell the breakers how these executions went. It comes before all else."""
        news = [
            (each.assignment.job.handler, breaker, each.healthy, each.assignment.locked_at)
            for each in outcomes
            if (breaker := self._limits.get(each.assignment.job.handler, UNSET).breaker)
            and each.healthy is not None
        ]
        if news:
            self._lock({handler for handler, *_ in news})
        now = self._transaction.now
        for handler, breaker, healthy, began_at in news:
            if (throttle := self._rows[handler]) is not None:
                self._rows[handler] = _after_outcome(throttle, breaker, healthy, began_at, now)

    def save(self) -> None:
        throttles = [(self._rows[handler], stored) for handler, stored in self._stored.items()]
        self._transaction.store.put(
            ThrottleRow, [throttle for throttle, was in throttles if throttle and throttle != was]
        )

    def _lock(self, handlers: Collection[str]) -> None:
        """One that another worker has, and that cannot be waited for, is shut for this turn."""
        store, now = self._transaction.store, self._transaction.now
        found = {row.handler: row for row in store.lock(ThrottleRow, handlers, not self._stored)}
        for handler in sorted(handlers):
            throttle = found.get(handler)
            if throttle is None and self._stored and store.get(ThrottleRow, handler):
                self.opens_at = min(self.opens_at, now + _CATCH_UP)
            else:
                throttle = self._stored[handler] = throttle or locked_throttle(
                    self._transaction, handler
                )
                if (breaker := self._limits[handler].breaker) is not None:
                    throttle = _as_of(throttle, breaker, now)
            self._rows[handler] = throttle

    def _count_running(self, handler: str) -> int:
        if handler not in self._running:
            self._transaction.flush()
            where = equal(state="locked", handler=handler)
            self._running[handler] = len(self._transaction.store.select(WorkRow, where))
        return self._running[handler]


def _as_of(throttle: ThrottleRow, breaker: Breaker, now: float) -> ThrottleRow:
    if not throttle.allowance or now < throttle.stage_ends_at:
        return throttle
    if breaker_state(throttle, now) == "closed":
        return throttle._replace(opened_at=None, allowance=0, admitted=0)
    return _with_stage(throttle, breaker, 2 * throttle.allowance, now)


def _after_outcome(
    throttle: ThrottleRow, breaker: Breaker, healthy: bool, began_at: float, now: float
) -> ThrottleRow:
    if throttle.opened_at is not None and not throttle.allowance:
        # Work that began before it opened says nothing of how things are now.
        is_probe = began_at > throttle.opened_at
        return (
            _with_stage(throttle._replace(failures=0), breaker, 2, now)
            if healthy and is_probe
            else throttle
        )
    if healthy:
        return throttle._replace(failures=0)
    if throttle.failures + 1 < breaker.failures:
        return throttle._replace(failures=throttle.failures + 1)
    cooled = instant(now + breaker.cooldown)
    return throttle._replace(
        failures=0, opened_at=now, stage_ends_at=cooled, allowance=0, admitted=0
    )


def _with_stage(throttle: ThrottleRow, breaker: Breaker, allowance: int, now: float) -> ThrottleRow:
    return throttle._replace(
        allowance=allowance, admitted=0, stage_ends_at=instant(now + breaker.stage)
    )
