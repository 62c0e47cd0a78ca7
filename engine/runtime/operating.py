"""The part of the engine's API for operators. Each act is stored with who, when and why."""

import getpass
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec

from unstuck.engine import core
from unstuck.engine.core import RefusedError
from unstuck.engine.runtime.names import MAX_MESSAGE, NotFoundError, new_id, split_id, storable
from unstuck.engine.runtime.policies import Duration, per_second, seconds
from unstuck.engine.runtime.queries import check_process, named, the_instance
from unstuck.engine.runtime.records import BulkRetry
from unstuck.engine.runtime.throttles import locked_throttle
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.variables import admitted
from unstuck.engine.stores.base import Where
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import (
    AuditRow,
    IncidentRow,
    InstanceRow,
    NoticeRow,
    SubscriptionRow,
    ThrottleRow,
    WaitRow,
    WorkRow,
)
from unstuck.models import commands
from unstuck.models.commands import ABSENT
from unstuck.models.records import Origin

T = TypeVar("T")
_PURGED_AT_ONCE = 500


class Acts:
    """`who` is the operating system's user unless it is given. A refusal changes nothing."""

    def __init__(self, unit_of_work: UnitOfWork, wake_workers: Callable[[], None]) -> None:
        self._unit_of_work, self._wake_workers = unit_of_work, wake_workers

    def retry(
        self,
        incident: str,
        variables: Mapping[str, Any] | None = None,
        *,
        latest: bool = False,
        new_key: bool = False,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        """Try again: on the `latest` deployment, or with a `new_key` for idempotency, if asked."""
        given = admitted(variables)
        self._act(
            "retry",
            incident,
            lambda name: core.AmendedRetry(commands.Retry(name, given), latest, new_key),
            operator(who, why),
            given,
        )

    def resolve(
        self,
        incident: str,
        variables: Mapping[str, Any] | None = None,
        *,
        output: Any = ABSENT,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        """Go on without executing the node. `output` fills an iteration's slot."""
        given = admitted(variables)
        slot = output if output is ABSENT else admitted({"output": output})["output"]
        origin = operator(who, why)
        self._act(
            "resolve", incident, lambda name: commands.Resolve(name, given, slot), origin, given
        )

    def give_up(self, incident: str, *, who: str | None = None, why: str | None = None) -> None:
        self._act("give_up", incident, commands.GiveUp, operator(who, why))

    def retry_many(
        self,
        /,
        incidents: Iterable[str],
        *,
        rate: float | str = 10,
        progress: Callable[[str, str | None], object] | None = None,
        **options: Any,
    ) -> BulkRetry:
        """Retry these, `rate` to a second, with the options of `retry`.

        `progress` is called with each id, and with why it was refused or else None.
        """
        interval, clock = 1 / per_second(rate), self._unit_of_work.clock
        retried, refused, slot = list[str](), dict[str, str](), clock.now()
        for incident in incidents:
            if (wait := slot - clock.now()) > 0:
                clock.sleep(wait)
            began = clock.now()
            try:
                self.retry(incident, **options)
            except (RefusedError, DamagedError) as error:
                refused[incident] = str(error)
            else:
                retried.append(incident)
                slot = began + interval
            if progress is not None:
                progress(incident, refused.get(incident))
        return BulkRetry(tuple(retried), refused)

    def cancel(
        self,
        instance: str,
        *,
        compensate: bool = False,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        command, origin = commands.Cancel(compensate), operator(who, why)

        def cancel(transaction: Transaction) -> None:
            opened = transaction.open(the_instance(transaction, instance).id)
            transaction.apply(opened, command, origin)
            audit(transaction, "cancel", opened.row.id, origin)

        self._write(cancel)

    def pause(self, handler: str, *, who: str | None = None, why: str | None = None) -> None:
        """No worker starts work of this type. What is running finishes."""

        def pause(transaction: Transaction) -> None:
            throttle = locked_throttle(transaction, storable(handler))
            if throttle.paused_at is None:
                transaction.store.put(ThrottleRow, [throttle._replace(paused_at=transaction.now)])
            audit(transaction, "pause", handler, operator(who, why))

        self._write(pause)

    def resume(self, handler: str, *, who: str | None = None, why: str | None = None) -> None:
        """Lift a pause, or if there is none, close an open breaker."""

        def resume(transaction: Transaction) -> None:
            throttle = transaction.store.get(
                ThrottleRow, storable(handler), lock=True
            ) or ThrottleRow(handler)
            if throttle.paused_at is not None:
                throttle = throttle._replace(paused_at=None)
            elif throttle.opened_at is not None:
                throttle = ThrottleRow(throttle.handler, next_slot=throttle.next_slot)
            else:
                raise RefusedError(f"{handler!r} is not paused, and has no open breaker")
            transaction.store.put(ThrottleRow, [throttle])
            audit(transaction, "resume", handler, operator(who, why))

        self._write(resume)

    def purge(
        self,
        older_than: Duration,
        *,
        process: str | None = None,
        dead_letters: bool = False,
        dry_run: bool = False,
        who: str | None = None,
        why: str | None = None,
    ) -> int:
        """Delete the instances that ended that long ago, and count them.

        Those that have dead letters are kept, unless `dead_letters` is true.
        """
        before = self._unit_of_work.clock.now() - seconds(older_than)
        where = [*named(process=process), ("ended_at", "<=", before)]
        if not dead_letters:
            where.append(("dead_letters", "=", 0))

        def purge_some(transaction: Transaction) -> list[str]:
            check_process(transaction, process)
            page: Where = [*where, ("id", ">", last)]
            rows = transaction.store.select(InstanceRow, page, ("id",), _PURGED_AT_ONCE)
            instances = [row.id for row in rows]
            if instances and not dry_run:
                _erase(transaction, instances)
                audit(transaction, "purge", f"{len(instances)} instances", operator(who, why))
            return instances

        count, last = 0, ""
        transact = self._unit_of_work.read if dry_run else self._unit_of_work.write
        while some := transact(purge_some):
            count, last = count + len(some), some[-1]
        return count

    def recheck(self, instance: str) -> None:
        """Put a damaged instance back to work if it can be read now, or raise `DamagedError`."""

        def recheck(transaction: Transaction) -> None:
            row = the_instance(transaction, instance)
            if row.damage is None and transaction.store.undoes:
                transaction.store.forget(row.id)
            transaction.restore(row.id)

        self._write(recheck)

    def discard(self, instance: str, *, who: str | None = None, why: str | None = None) -> None:
        """Delete a damaged instance, which cannot be cancelled."""

        def discard(transaction: Transaction) -> None:
            found = the_instance(transaction, instance)
            row = transaction.store.get(InstanceRow, found.id, lock=True)
            if row is None or row.damage is None:
                raise RefusedError("only a damaged instance can be discarded: cancel this one")
            _erase(transaction, [row.id])
            audit(transaction, "discard", row.id, operator(who, why))

        self._write(discard)

    def _write(self, change: Callable[[Transaction], T]) -> T:
        result = self._unit_of_work.write(change)
        self._wake_workers()
        return result

    def _act(
        self,
        action: str,
        name: str,
        command: Callable[[str], core.CoreCommand],
        origin: Origin,
        variables: Iterable[str] = (),
    ) -> None:
        instance, number = split_id(name, "incident")

        def act(transaction: Transaction) -> None:
            opened = transaction.open(instance)
            if number not in opened.state.incidents.rows:
                raise NotFoundError(f"there is no incident {name!r}")
            transaction.apply(opened, command(f"i{number}"), origin)
            audit(transaction, action, name, origin, variables)

        self._write(act)


def operator(who: str | None, why: str | None) -> Origin:
    return Origin(storable(who or _system_user()), why and storable(why, MAX_MESSAGE))


def audit(
    transaction: Transaction, action: str, subject: str, origin: Origin, names: Iterable[str] = ()
) -> None:
    listed, now = msgspec.json.encode(list(names)).decode(), transaction.now
    row = AuditRow(new_id(), now, action, storable(subject), origin.who, origin.why, listed)
    transaction.store.insert(row)


def _erase(transaction: Transaction, instances: list[str]) -> None:
    store = transaction.store
    store.remove(InstanceRow, [row[:1] for row in store.lock(InstanceRow, instances)])
    for kind in (IncidentRow, WorkRow, WaitRow, SubscriptionRow, NoticeRow):
        store.remove_where(kind, [("instance", "in", frozenset(instances))])
    store.erase(instances)


@cache
def _system_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
