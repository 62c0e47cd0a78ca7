"""How the whole store stands, and whether anything in it needs a person."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import msgspec
from attrs import evolve

from unstuck.engine.runtime.notices import NEED_A_PERSON, notice_of
from unstuck.engine.runtime.queries import NodeNames, aged, instance_of
from unstuck.engine.runtime.records import IncidentGroup, JobType, Status, WorkerStatus
from unstuck.engine.runtime.throttles import breaker_state, members_of
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import Where, equal
from unstuck.engine.stores.rows import (
    IncidentRow,
    InstanceRow,
    MailRow,
    NoticeRow,
    StartRow,
    ThrottleRow,
    WorkerRow,
    WorkRow,
)
from unstuck.spec.incident import UNSETTLED

_GROUPED_BY = (
    "process",
    "node",
    "cause_class",
    "error_type",
    "state",
    "origin_process",
    "origin_node",
)
_LATEST_NOTICES = 10
_BY_GRAVITY = "closed", "recovering", "open"


def status(transaction: Transaction, handlers: Collection[str], overdue_after: float) -> Status:
    """`handlers` are this engine's own, which count as handled whether or not it is running."""
    store, now = transaction.store, transaction.now

    def count(kind: type, by: str, where: Where = ()) -> int:
        return sum(size for _, size, _ in store.tally(kind, (by,), by, where))

    locked = store.select(WorkRow, equal(state="locked"))
    held = Counter(row.worker for row in locked)
    workers = tuple(
        WorkerStatus(row.id, row.seen_at, row.expires_at > now, _names(row.handlers), held[row.id])
        for row in store.select(WorkerRow, order=("id",))
    )
    alive = {each.id for each in workers if each.alive}
    handled = {*handlers, *(name for each in workers if each.alive for name in each.handlers)}
    abandoned = Counter(row.handler for row in locked if row.worker not in alive)
    names = NodeNames(transaction)
    groups = [
        IncidentGroup(*it[:5], *it[7:], *names.with_origin(*it[:2], *it[5:7]))  # type: ignore[call-arg]
        for state in UNSETTLED
        for it in store.tally(IncidentRow, _GROUPED_BY, "first_failed_at", equal(state=state))
    ]
    noted = {kind: size for kind, size, _ in store.tally(NoticeRow, ("kind",), "kind")}
    notices = [
        row
        for kind in noted
        for row in store.select(NoticeRow, equal(kind=kind), ("id",), _LATEST_NOTICES, True)
    ]
    late: Where = [("due", "<=", now - overdue_after)]
    seen = Status(
        now=now,
        instances={name: size for name, size, _ in store.tally(InstanceRow, ("status",), "status")},
        incidents=tuple(sorted(groups, key=lambda each: (-each.count, each.oldest_at, each.node))),
        job_types=tuple(_job_types(transaction, handled, abandoned, overdue_after)),
        workers=workers,
        user_tasks=count(WorkRow, "state", equal(state="user")),
        blocked=count(InstanceRow, "process", [*equal(status="active"), ("dead_letters", ">", 0)]),
        overdue_timers=count(InstanceRow, "process", late) + count(StartRow, "process", late),
        undelivered_messages=count(MailRow, "topic", equal(reached="")),
        damaged=tuple(
            map(instance_of, store.select(InstanceRow, [("damage", "set", True)], ("id",)))
        ),
        attention=(),
        stalled=count(InstanceRow, "stalled", equal(stalled=1)),
        notices=tuple(map(notice_of, sorted(notices))),
    )
    return evolve(seen, attention=tuple(_attention(seen, count(MailRow, "topic", late), noted)))


def _job_types(
    transaction: Transaction, handled: set[str], abandoned: Counter[str], overdue_after: float
) -> Iterator[JobType]:
    store, now = transaction.store, transaction.now
    tallies = {
        (state, handler): (size, since)
        for state, handler, size, since in store.tally(WorkRow, ("state", "handler"), "since")
        if state != "user"
    }
    waited = [*equal(state="offered"), *aged("since", now, overdue_after)]
    overdue = {name: size for name, size, _ in store.tally(WorkRow, ("handler",), "since", waited)}
    throttles = defaultdict[str, list[ThrottleRow]](list)  # a type's own, and its dependency's
    for row in store.select(ThrottleRow):
        for name in members_of(row):
            throttles[name].append(row)
    for name in sorted({*throttles, *(handler for _, handler in tallies)}):
        rows = throttles[name] or [ThrottleRow(name)]
        throttle = max(rows, key=lambda it: _BY_GRAVITY.index(breaker_state(it, now)))
        offered, oldest = tallies.get(("offered", name), (0, None))
        breaker = breaker_state(throttle, now)
        yield JobType(
            handler=name,
            handled=name in handled,
            offered=offered,
            locked=tallies.get(("locked", name), (0,))[0],
            backing_off=tallies.get(("backing_off", name), (0,))[0],
            overdue=overdue.get(name, 0),
            abandoned=abandoned[name],
            oldest_offered_at=oldest,
            paused_at=next((it.paused_at for it in rows if it.paused_at is not None), None),
            breaker=breaker,
            breaker_opened_at=None if breaker == "closed" else throttle.opened_at,
        )


def _attention(seen: Status, late_mail: int, noted: dict[str, int]) -> Iterator[str]:
    counts = {
        "open incidents": sum(each.count for each in seen.incidents if each.state == "open"),
        "instances blocked by a dead letter": seen.blocked,
        "instances that nothing can ever move": seen.stalled,
        "damaged instances": len(seen.damaged),
        "overdue timers": seen.overdue_timers,
        "overdue messages": late_mail,
        **{what: noted.get(kind, 0) for kind, what in NEED_A_PERSON.items()},
    }
    yield from (f"{what}: {size:,}" for what, size in counts.items() if size)
    for each in seen.job_types:
        name, waiting = repr(each.handler), f"{each.offered:,} waiting"
        if each.breaker == "open":
            yield f"the breaker of {name} is open: {waiting}"
        elif each.offered and each.paused_at is not None:
            yield f"{name} is paused: {waiting}"
        elif each.offered and not each.handled:
            yield f"no worker handles {name}: {waiting}"
        elif each.overdue:
            yield f"overdue work of {name}: {each.overdue:,}"
        if each.abandoned:
            yield f"work of {name} held by a dead worker: {each.abandoned:,}"


def _names(listed: str) -> tuple[str, ...]:
    return tuple(msgspec.json.decode(listed))
