"""Against storms: the concurrency limit, rate limit and breaker of a job type or a dependency.

A throttle only holds work on offer, so waiting at one costs no attempts. Its state is a row that
all workers share. A breaker is closed while the row has no `opened_at`, open while its `allowance`
is 0, and recovering otherwise.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

import msgspec

from unstuck.engine.core.step import instant
from unstuck.engine.runtime.assignments import WorkAssignment
from unstuck.engine.runtime.policies import DEPENDENCY, Breaker, Limits, Policy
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


def members_of(throttle: ThrottleRow) -> list[str]:
    """The job types that it holds back. A dependency's are all that any worker has named."""
    return msgspec.json.decode(throttle.members) if throttle.members else [throttle.handler]


def resume_type(transaction: Transaction, handler: str) -> bool:
    """Lift its pauses, or else close its breakers, a dependency's too. Say whether it had any."""
    store = transaction.store
    names = [
        it.handler for it in store.select(ThrottleRow) if handler in (it.handler, *members_of(it))
    ]
    rows = store.lock(ThrottleRow, names)
    lifted = [it._replace(paused_at=None) for it in rows if it.paused_at is not None] or [
        ThrottleRow(it.handler, next_slot=it.next_slot, members=it.members)
        for it in rows
        if it.opened_at is not None
    ]
    store.put(ThrottleRow, lifted)
    return bool(lifted)


class Throttles:
    """The throttles within one transaction, of a worker that has these `handlers`.

    Each is locked when it is first needed. Only the first lock is waited for, so that no two
    workers wait for each other.
    """

    opens_at = math.inf  # when a throttle that has held work back will next admit some

    def __init__(self, transaction: Transaction, limits: Limits, handlers: Collection[str]) -> None:
        self._transaction, self._limits, self._handlers = transaction, limits, handlers
        self._rows: dict[str, ThrottleRow | None] = {}
        self._stored: dict[str, ThrottleRow] = {}  # those that are locked, as they were then
        self._running: dict[str, int] = {}

    def room(self, handler: str) -> int:
        """How much work of this type may start now."""
        policies = self._limits.get(handler, {})
        self._lock(policies)
        return min((self._room(*each) for each in policies.items()), default=UNLIMITED)

    def admit(self, handler: str) -> None:
        """Count a start of a type that has limits, and room."""
        for name, policy in self._limits[handler].items():
            throttle, now = self._rows[name], self._transaction.now
            assert throttle is not None
            if policy.concurrency is not None:
                self._running[name] += 1
            if policy.rate is not None:
                slot = throttle.next_slot if now - throttle.next_slot <= _CATCH_UP else now
                throttle = throttle._replace(next_slot=instant(slot + 1 / policy.rate))
            if policy.breaker is not None and throttle.opened_at is not None:
                if throttle.allowance:
                    throttle = throttle._replace(admitted=throttle.admitted + 1)
                else:
                    cooled = instant(now + policy.breaker.cooldown)
                    throttle = throttle._replace(stage_ends_at=cooled)
            self._rows[name] = throttle

    def record(self, done: Iterable[WorkAssignment]) -> None:
        """Tell the breakers how these tries went. It comes before all else."""
        news = [
            (name, policy, healthy, each.locked_at)
            for each in done
            for name, policy in self._limits.get(each.job.handler, {}).items()
            if policy.breaker is not None and (healthy := each.is_healthy) is not None
        ]
        self._lock({name: policy for name, policy, *_ in news})
        now = self._transaction.now
        for name, policy, healthy, began_at in news:
            if (throttle := self._rows[name]) is not None and policy.breaker is not None:
                self._rows[name] = _after_outcome(throttle, policy.breaker, healthy, began_at, now)

    def save(self) -> None:
        rows = [(self._rows[name], stored) for name, stored in self._stored.items()]
        self._transaction.store.put(ThrottleRow, [row for row, was in rows if row and row != was])

    def _room(self, name: str, policy: Policy) -> int:
        throttle, now, room = self._rows[name], self._transaction.now, UNLIMITED
        if throttle is None or throttle.paused_at is not None:
            return 0
        if policy.breaker is not None and throttle.opened_at is not None:
            may_probe = now >= throttle.stage_ends_at
            room = throttle.allowance - throttle.admitted if throttle.allowance else may_probe
        if not room:
            self.opens_at = min(self.opens_at, throttle.stage_ends_at)
        elif policy.rate is not None and now < throttle.next_slot:
            room, self.opens_at = 0, min(self.opens_at, throttle.next_slot)
        elif policy.concurrency is not None:
            room = min(room, policy.concurrency - self._count_running(throttle))
        return max(room, 0)

    def _lock(self, policies: Mapping[str, Policy]) -> None:
        """One that another worker has, and that cannot be waited for, is shut for this turn."""
        if not (names := sorted(policies.keys() - self._rows.keys())):
            return
        store, now = self._transaction.store, self._transaction.now
        found = {row.handler: row for row in store.lock(ThrottleRow, names, not self._stored)}
        for name in names:
            throttle = found.get(name)
            if throttle is None and self._stored and store.get(ThrottleRow, name):
                self.opens_at = min(self.opens_at, now + _CATCH_UP)
            else:
                throttle = self._stored[name] = throttle or locked_throttle(self._transaction, name)
                if (breaker := policies[name].breaker) is not None:
                    throttle = _as_of(throttle, breaker, now)
                if name.startswith(DEPENDENCY):
                    throttle = self._with_our_members(throttle)
            self._rows[name] = throttle

    def _with_our_members(self, throttle: ThrottleRow) -> ThrottleRow:
        members = set(members_of(throttle)).difference(self._handlers, [throttle.handler])
        members.update(name for name, each in self._limits.items() if throttle.handler in each)
        return throttle._replace(members=msgspec.json.encode(sorted(members)).decode())

    def _count_running(self, throttle: ThrottleRow) -> int:
        if throttle.handler not in self._running:
            self._transaction.flush()
            self._running[throttle.handler] = sum(
                len(self._transaction.store.select(WorkRow, equal(state="locked", handler=name)))
                for name in members_of(throttle)
            )
        return self._running[throttle.handler]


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
