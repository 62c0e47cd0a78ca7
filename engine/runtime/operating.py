"""The part of the engine's API for operators. Each act is stored with who, when and why."""

import getpass
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

import msgspec

from unstuck.engine import core
from unstuck.engine.core import RefusedError
from unstuck.engine.runtime import notices, positions
from unstuck.engine.runtime.names import MAX_MESSAGE, NotFoundError, new_id, split_id, storable
from unstuck.engine.runtime.notices import NEED_A_PERSON
from unstuck.engine.runtime.outcomes import work_in_doubt
from unstuck.engine.runtime.policies import Duration, PolicyError, per_second, seconds
from unstuck.engine.runtime.queries import check_process, named, the_instance
from unstuck.engine.runtime.records import BulkResult, BulkRetry
from unstuck.engine.runtime.throttles import locked_throttle, resume_type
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
from unstuck.models.records import TOP, Origin

T = TypeVar("T")
Rate: TypeAlias = float | str
Progress: TypeAlias = Callable[[str, str | None], object] | None
# Ids, or each id with its attempts as the operator saw them.
Incidents: TypeAlias = Iterable[str] | Mapping[str, int]

_PURGED_AT_ONCE = 500
_LONGEST_PAUSE = 86_400


class Acts:
    """`who` is the operating system's user unless it is given. A refusal changes nothing.

    An act on an incident may give its `attempts` as the operator saw them. It is then refused if
    the incident has failed again since.
    """

    def __init__(self, unit_of_work: UnitOfWork, wake_workers: Callable[[], None]) -> None:
        self._unit_of_work, self._wake_workers = unit_of_work, wake_workers

    def retry(
        self,
        incident: str,
        variables: Mapping[str, Any] | None = None,
        *,
        latest: bool = False,
        new_key: bool = False,
        attempts: int | None = None,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        """Try again: on the `latest` deployment, or with a `new_key` for idempotency, if asked."""
        given = admitted(variables)
        self._act(
            "retry",
            incident,
            attempts,
            lambda name: core.AmendedRetry(commands.Retry(name, given), latest, new_key),
            operator(who, why),
            given,
            " on the latest version" * latest + " with a new idempotency key" * new_key,
        )

    def resolve(
        self,
        incident: str,
        variables: Mapping[str, Any] | None = None,
        *,
        output: Any = ABSENT,
        attempts: int | None = None,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        """Go on without executing the node. `output` fills an iteration's slot."""
        given = admitted(variables)
        slot = output if output is ABSENT else admitted({"output": output})["output"]
        origin = operator(who, why)
        self._act(
            "resolve",
            incident,
            attempts,
            lambda name: commands.Resolve(name, given, slot),
            origin,
            given,
        )

    def give_up(
        self,
        incident: str,
        *,
        attempts: int | None = None,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        self._act("give_up", incident, attempts, commands.GiveUp, operator(who, why))

    def retry_many(
        self, /, incidents: Incidents, *, rate: Rate = 10, progress: Progress = None, **options: Any
    ) -> BulkRetry:
        """Retry these, `rate` to a second, with the options of `retry`.

        `progress` is called with each id, and with why it was refused or else None.
        """
        act = _as_seen(partial(self.retry, **options), incidents)
        result = self._each(act, incidents, rate, progress)
        return BulkRetry(result.done, result.refused)

    def give_up_many(
        self, /, incidents: Incidents, *, rate: Rate = 10, progress: Progress = None, **options: Any
    ) -> BulkResult:
        """As `retry_many`, with the options of `give_up`."""
        act = _as_seen(partial(self.give_up, **options), incidents)
        return self._each(act, incidents, rate, progress)

    def cancel_many(
        self,
        /,
        instances: Iterable[str],
        *,
        rate: Rate = 10,
        progress: Progress = None,
        **options: Any,
    ) -> BulkResult:
        """As `retry_many`, with the options of `cancel`."""
        return self._each(partial(self.cancel, **options), instances, rate, progress)

    def cancel(
        self,
        instance: str,
        *,
        compensate: bool = False,
        matching: Mapping[str, Any] | None = None,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        """Given the filters that it was `matching` when it was chosen, it must match them still.

        They are `process`, `at`, `waiting_for`, `has_incidents` and `stalled`, as in `instances`.
        """
        command, origin = commands.Cancel(compensate), operator(who, why)

        def cancel(transaction: Transaction) -> None:
            opened = transaction.open(the_instance(transaction, instance).id)
            transaction.catch_up(opened)
            transaction.flush()
            if matching and not positions.instances(transaction, (), 1, opened.row.id, **matching):
                raise RefusedError("it has moved on since it was chosen")
            action = "cancel_and_compensate" if compensate else "cancel"
            note = "act", TOP, action, origin.who, origin.why
            in_doubt = list(work_in_doubt(opened.state)) if compensate else []
            transaction.apply_noted(opened, command, note, origin)
            for text in in_doubt:
                notices.add(transaction, "late_result", opened.row.id, text)
            audit(transaction, "cancel", opened.row.id, origin)

        self._write(cancel)

    def migrate(
        self,
        instance: str,
        *,
        dry_run: bool = False,
        who: str | None = None,
        why: str | None = None,
    ) -> int:
        """Move an instance to its process's latest version, and give that version's number."""
        origin = operator(who, why)

        def migrate(transaction: Transaction) -> int:
            opened = transaction.open(the_instance(transaction, instance).id)
            version = transaction.catalog.latest_version(opened.row.process) or 0
            if dry_run:
                copy = opened.state.fork()
                core.apply(copy, core.Migrate(), transaction.catalog, transaction.now)
            else:
                note = "act", TOP, f"migrate to version {version}", origin.who, origin.why
                transaction.apply_noted(opened, core.Migrate(), note, origin)
                audit(transaction, "migrate", opened.row.id, origin)
            return version

        return self._unit_of_work.read(migrate) if dry_run else self._write(migrate)

    def migrate_many(
        self,
        /,
        instances: Iterable[str],
        *,
        rate: Rate = 10,
        progress: Progress = None,
        **options: Any,
    ) -> BulkResult:
        """As `retry_many`, with the options of `migrate`. A dry run is not paced."""
        pace = None if options.get("dry_run") else rate
        return self._each(partial(self.migrate, **options), instances, pace, progress)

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
            if not resume_type(transaction, storable(handler)):
                raise RefusedError(f"{handler!r} is not paused, and has no open breaker")
            audit(transaction, "resume", handler, operator(who, why))

        self._write(resume)

    def dismiss(self, *notices: str, who: str | None = None, why: str | None = None) -> None:
        """Say that these notices have been dealt with, and delete them."""

        def dismiss(transaction: Transaction) -> None:
            rows = transaction.store.lock(NoticeRow, set(map(storable, notices)))
            for unknown in set(notices).difference(row.id for row in rows):
                raise NotFoundError(f"there is no notice {unknown!r}")
            transaction.store.remove(NoticeRow, [row[:1] for row in rows])
            for row in rows:
                audit(transaction, "dismiss", row.instance or row.id, operator(who, why))

        self._write(dismiss)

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

        Those that have dead letters are kept, unless `dead_letters` is true. So are those with a
        notice that needs a person.
        """
        before = self._unit_of_work.clock.now() - seconds(older_than)
        where = [*named(process=process), ("ended_at", "<=", before)]
        if not dead_letters:
            where.append(("dead_letters", "=", 0))

        def purge_some(transaction: Transaction) -> list[str]:
            check_process(transaction, process)
            if not (last or process or dry_run):
                expired: Where = [("kind", "=", "expired_message"), ("noted_at", "<=", before)]
                transaction.store.remove_where(NoticeRow, expired)
            theirs = transaction.store.select(NoticeRow, [("instance", "set", True)])
            noticed = {row.instance for row in theirs if row.kind in NEED_A_PERSON}
            page: Where = [*where, ("id", ">", last), ("id", "not in", noticed)]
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

    def _each(
        self,
        act: Callable[[str], object],
        names: Iterable[str],
        rate: Rate | None,
        progress: Progress,
    ) -> BulkResult:
        """Each has a commit of its own, so one refusal holds up no other."""
        interval, clock = 0 if rate is None else pause_for(rate), self._unit_of_work.clock
        done, refused, slot = list[str](), dict[str, str](), clock.now()
        for name in names:
            if (wait := slot - clock.now()) > 0:
                clock.sleep(wait)
            began = clock.now()
            try:
                act(name)
            except (RefusedError, DamagedError) as error:
                refused[name] = str(error)
            else:
                done.append(name)
                slot = began + interval
            if progress is not None:
                progress(name, refused.get(name))
        return BulkResult(tuple(done), refused)

    def _act(
        self,
        action: str,
        name: str,
        attempts: int | None,
        command: Callable[[str], core.CoreCommand],
        origin: Origin,
        variables: Iterable[str] = (),
        manner: str = "",
    ) -> None:
        instance, number = split_id(name, "incident")

        def act(transaction: Transaction) -> None:
            opened = transaction.open(instance)
            if (incident := opened.state.incidents.rows.get(number)) is None:
                raise NotFoundError(f"there is no incident {name!r}")
            transaction.catch_up(opened)
            if attempts not in (None, incident.attempts):
                raise RefusedError("the incident has failed again since it was shown: look again")
            note = "act", incident.execution, action + manner, origin.who, origin.why, name
            transaction.apply_noted(opened, command(f"i{number}"), note, origin)
            audit(transaction, action, name, origin, variables)

        self._write(act)


def pause_for(rate: Rate) -> float:
    """The seconds between two acts of many."""
    if (interval := 1 / per_second(rate)) > _LONGEST_PAUSE:
        raise PolicyError(f"the rate {rate!r} is too low: it must be at least 1/d")
    return interval


def _as_seen(act: Callable[..., None], incidents: Incidents) -> Callable[[str], None]:
    if isinstance(incidents, Mapping):
        return lambda incident: act(incident, attempts=incidents[incident])
    return act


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
