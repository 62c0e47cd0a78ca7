"""Delivering messages and signals: to the instances that wait for them, and to start events.

A message reaches each audience once. A process that awaits it `per_process` is an audience of its
own, and all the others together are one. Within an audience it goes to the subscription that has
waited longest, or else to the start events. A receiver always takes the oldest message of a queue.

A message never waits for a lock: a step holds its instance and then wants mail, and a delivery goes
the other way, so they would deadlock. It is tried again shortly instead.
"""

import logging
import math
from contextlib import suppress
from typing import NamedTuple

from unstuck.engine import core
from unstuck.engine.core import RefusedError
from unstuck.engine.core.step import Sent
from unstuck.engine.runtime import history, notices, outbox
from unstuck.engine.runtime.indexing import ANY_PROCESS, NO_KEY, topic_of
from unstuck.engine.runtime.outbox import IN_ORDER, TO_INSTANCE, is_per_process
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import R, Where, equal
from unstuck.engine.stores.errors import ConflictError, DamagedError
from unstuck.engine.stores.rows import InstanceRow, LatestRow, MailRow, StartRow, SubscriptionRow
from unstuck.models.commands import SendMessage, SendSignal, Start
from unstuck.models.elements import Message
from unstuck.models.records import TOP

_BY_WAIT = ("since", "instance", "number")
_NAMED = 5
_SHORTLY = 0.02

log = logging.getLogger("unstuck")


class _Receiver(NamedTuple):
    """A subscription, or else all the start events of an audience."""

    audience: str
    since: float
    started_at: float
    subscription: SubscriptionRow | None = None
    starts: tuple[StartRow, ...] = ()


class _BusyError(Exception):
    """Another transaction has locked what a delivery needs."""


def send(transaction: Transaction, sent: Sent, life: float, instance: str | None) -> list[str]:
    """Deliver a caller's message, and keep it for `life` if anyone may still want it."""
    mail = outbox.mail_of(sent, transaction.now, life, instance)
    # It is here now, whatever the clocks of those who subscribed said.
    offered = mail._replace(expires_at=math.inf, started_by=math.inf)
    offered, reached, is_busy = _offer(transaction, offered)
    if is_busy:
        raise ConflictError(f"the message's receiver in {transaction.store.name} is locked")
    if life and not _is_spent(offered):
        transaction.store.insert(mail._replace(reached=offered.reached))
    elif not reached:
        whose = "" if sent.key is None else " with that correlation key"
        raise RefusedError(f"nothing waits for the message {sent.name!r}{whose}")
    return reached


def broadcast(transaction: Transaction, sent: Sent, mail: MailRow | None = None) -> list[str]:
    """To those that listened when it was sent. The core has given it to its sender already."""
    topic = equal(topic=topic_of(sent.kind, sent.name))
    where: Where = topic if mail is None else [*topic, ("since", "<=", mail.since)]
    listeners = {each.instance for each in transaction.store.select(SubscriptionRow, where)}
    listeners -= {mail and mail.sender}
    transaction.lock(listeners)
    reached = []
    for instance in sorted(listeners):
        transaction.make_room()
        with suppress(RefusedError, DamagedError):
            deliver_to(transaction, instance, sent, SendSignal(sent.name, sent.variables))
            reached.append(instance)
    for event in transaction.store.select(StartRow, topic, ("process", "event")):
        reached += start_at(transaction, event, sent)
    return reached


def deliver_to(
    transaction: Transaction, instance: str, sent: Sent, command: core.CoreCommand
) -> None:
    opened, place = transaction.open(instance), TOP
    if (
        isinstance(command, core.Deliver)
        and command.subscription in opened.state.subscriptions.rows
    ):
        place = opened.state.subscriptions.rows[command.subscription].owner
    title = history.title(sent, opened.state.models.values())
    transaction.apply_noted(opened, command, ("received", place, title))


def start_at(transaction: Transaction, event: StartRow, sent: Sent | None = None) -> list[str]:
    command = Start(event.process, event=event.event)
    if sent is not None:
        command = Start(event.process, sent.variables, event.event)
    try:
        return [transaction.start(command, start_key=sent and sent.key).row.id]
    except (RefusedError, DamagedError) as error:
        log.error("%r could not be started at %r: %s", event.process, event.event, error)
        return []


def deliver_stored(transaction: Transaction, due: MailRow) -> None:
    store, now = transaction.store, transaction.now
    if (mail := store.get(MailRow, due.id)) is None:
        return  # It has gone with later mail of its queue.
    if mail.topic == outbox.REMINDER:
        if outbox.wake(store, mail.correlation, now):
            store.remove(MailRow, [mail[:1]])
        else:
            store.put(MailRow, [mail._replace(due=now + _SHORTLY)])
        return
    try:
        if (sent := _contents(mail)).kind == "signal":
            broadcast(transaction, sent, mail)
            store.remove(MailRow, [mail[:1]])
            transaction.flush()
            return
        mail, _, is_busy = _offer(transaction, mail)
    except RefusedError as error:
        _drop(transaction, mail, "dropped_message", str(error))
        return
    if is_busy:
        store.put(MailRow, [mail._replace(due=now + _SHORTLY)])
    elif not _is_spent(mail) and now < mail.expires_at:
        # A subscription wakes its mail, but not one made while the mail was yet to be committed.
        wait = max(now - mail.since, 1)
        store.put(MailRow, [mail._replace(due=min(now + wait, mail.expires_at))])
    elif mail.reached:
        store.remove(MailRow, [mail[:1]])
    else:
        is_missed = mail.sender is not None and _is_awaited_by_a_model(transaction, sent.name)
        kind = "dropped_message" if is_missed else "expired_message"
        _drop(transaction, mail, kind, f"the message {sent.name!r} found no receiver in time")


def _offer(transaction: Transaction, mail: MailRow) -> tuple[MailRow, list[str], bool]:
    """Give the mail as it now is, the instances that it reached, and whether a lock stopped it."""
    reached: list[str] = []
    # What has refused: a subscription may be gone by the time that its instance is locked.
    passed: set[object] = set()
    try:
        while not (mail.reached and _has_one_receiver(mail)):
            transaction.flush()
            if (receiver := _next_receiver(transaction, mail, passed)) is None:
                break
            if (earlier := _first_in_queue(transaction, mail, receiver, passed)) is not None:
                _deliver_earlier(transaction, earlier, receiver, passed)
            elif took := _hand_over(transaction, mail, receiver):
                mail, reached = _having_reached(mail, receiver), reached + took
            elif _is_for_an_instance(mail):
                break
            else:
                passed.add(receiver.subscription or receiver.audience)
    except _BusyError:
        return mail, reached, True
    return mail, reached, False


def _next_receiver(
    transaction: Transaction, mail: MailRow, passed: set[object]
) -> _Receiver | None:
    store, starts = transaction.store, []
    if not _is_for_an_instance(mail):
        starts = store.select(StartRow, equal(topic=mail.topic), ("process", "event"))
    where = _subscribed(mail)
    if mail.correlation == NO_KEY and (
        theirs := [it.audience for it in starts if is_per_process(it)]
    ):
        # With no correlation key, it always starts those.
        where = [*where, ("audience", "not in", theirs)]
    for each in store.select(SubscriptionRow, where, _BY_WAIT, len(passed) + 1):
        if each not in passed:
            return _Receiver(each.audience, each.since, each.started_at, each)
    starts = [
        event
        for event in starts
        if str(event.audience) not in mail.reached
        and event.audience not in passed
        and _may_start(transaction, event, mail)
    ]
    if not starts:
        return None
    audience = str(starts[0].audience)
    if mail.correlation != NO_KEY:
        starts = [event for event in starts if event.audience == audience]
    since = transaction.now if is_per_process(starts[0]) else -math.inf
    return _Receiver(audience, since, since, starts=tuple(starts))


def _subscribed(mail: MailRow) -> Where:
    """A subscription with no correlation key of its own is indexed under its instance's."""
    where = equal(topic=mail.topic)
    if _is_for_an_instance(mail):
        where = equal(instance=mail.correlation.removeprefix(TO_INSTANCE)) + where
    elif mail.correlation != NO_KEY:
        where += equal(correlation=mail.correlation)
    if mail.reached:
        where.append(("audience", "not in", mail.reached.split()))
    return [*where, ("since", "<=", mail.expires_at), ("started_at", "<=", mail.started_by)]


def _may_start(transaction: Transaction, event: StartRow, mail: MailRow) -> bool:
    if not is_per_process(event):
        return True
    if not event.since <= mail.since <= transaction.now <= mail.expires_at:
        return False
    # So that of two racing messages, one sees what the other started.
    _locked(transaction, LatestRow, event.process)
    active = equal(start_key=mail.correlation, process=event.process)
    return not transaction.store.select(InstanceRow, active, limit=1)


def _first_in_queue(
    transaction: Transaction, mail: MailRow, receiver: _Receiver, passed: set[object]
) -> MailRow | None:
    """The oldest mail before this one that the receiver could take, locked."""
    where: Where = [
        *equal(topic=mail.topic, correlation=mail.correlation),
        (IN_ORDER, "<", (mail.since, mail.id)),
        *outbox.open_to(receiver.audience, receiver.since, receiver.started_at),
        *(("since", ">=", event.since) for event in receiver.starts[:1] if is_per_process(event)),
    ]
    while True:
        queue = transaction.store.select(MailRow, where, IN_ORDER, len(passed) + 1)
        first = next((each for each in queue if each.id not in passed), None)
        if first is None or _locked(transaction, MailRow, first.id) == [first]:
            return first


def _deliver_earlier(
    transaction: Transaction, mail: MailRow, receiver: _Receiver, passed: set[object]
) -> None:
    try:
        took = _hand_over(transaction, mail, receiver)
    except RefusedError as error:
        _drop(transaction, mail, "dropped_message", str(error))
        return
    if not took and not _is_for_an_instance(mail):
        passed.add(receiver.subscription or receiver.audience)
    elif not took:
        passed.add(mail.id)  # It may have another correlation key.
    elif _has_one_receiver(mail):
        transaction.store.remove(MailRow, [mail[:1]])
    else:
        # Other audiences may be waiting for it too.
        due = min(mail.due, transaction.now)
        transaction.store.put(MailRow, [_having_reached(mail, receiver)._replace(due=due)])


def _hand_over(transaction: Transaction, mail: MailRow, receiver: _Receiver) -> list[str]:
    """Give the instances that took it. It is refused only if it can never be delivered."""
    sent, subscription = _contents(mail), receiver.subscription
    if subscription is None:
        return [each for event in receiver.starts for each in start_at(transaction, event, sent)]
    if mail.correlation == NO_KEY:
        _check_unambiguous(transaction, mail, sent, subscription)
    if subscription.instance not in transaction.opened:
        transaction.hold(_locked(transaction, InstanceRow, subscription.instance))
    command: core.CoreCommand = core.Deliver(subscription.number, sent.variables)
    if _is_for_an_instance(mail):
        command = SendMessage(sent.name, sent.variables, sent.key)
    with suppress(RefusedError, DamagedError):
        deliver_to(transaction, subscription.instance, sent, command)
        return [subscription.instance]
    return []


def _check_unambiguous(
    transaction: Transaction, mail: MailRow, sent: Sent, first: SubscriptionRow
) -> None:
    """Only those count that waited when it was sent. Of later ones, the first was alone."""
    where: Where = [*_subscribed(mail), ("instance", "!=", first.instance)]
    if mail.sender is not None:
        where = [*where, ("since", "<=", mail.since)]
    elif mail.expires_at < math.inf:
        return  # It was kept because nothing waited.
    if others := transaction.store.select(SubscriptionRow, where, _BY_WAIT, _NAMED):
        ids = {first.instance, *(each.instance for each in others)}
        rows = transaction.store.select(InstanceRow, [("id", "in", ids)], ("id",))
        names = [f"{it.id} ({it.business_key})" if it.business_key else it.id for it in rows]
        raise RefusedError(
            f"the message {sent.name!r} has no correlation key, and several instances wait for it,"
            f" such as {', '.join(names)}: give a correlation key, or name the instance"
        )


def _locked(transaction: Transaction, kind: type[R], key: str) -> list[R]:
    """The row, or none if it is gone."""
    rows = transaction.store.lock(kind, [key], wait=False)
    if not rows and transaction.store.get(kind, key) is not None:
        raise _BusyError
    return rows


def _contents(mail: MailRow) -> Sent:
    try:
        return outbox.contents(mail)
    except (ValueError, TypeError, AttributeError):
        raise RefusedError("a stored message cannot be read") from None


def _having_reached(mail: MailRow, receiver: _Receiver) -> MailRow:
    return mail._replace(reached=f"{mail.reached} {receiver.audience}")


def _is_for_an_instance(mail: MailRow) -> bool:
    """Then the core chooses among its subscriptions, as the contract says."""
    return mail.correlation.startswith(TO_INSTANCE)


def _has_one_receiver(mail: MailRow) -> bool:
    return mail.correlation == NO_KEY or _is_for_an_instance(mail)


def _is_spent(mail: MailRow) -> bool:
    """One that a process took for itself alone stays for other processes, until it expires."""
    audiences = mail.reached.split()
    return bool(audiences) and (_has_one_receiver(mail) or audiences == [ANY_PROCESS])


def _drop(transaction: Transaction, mail: MailRow, kind: str, why: str) -> None:
    origin = "" if mail.sender is None else f" (thrown by {mail.sender})"
    log.warning("message %s was dropped%s: see `unstuck status`", mail.id, origin)
    notices.add(transaction, kind, None, why + origin)
    transaction.store.remove(MailRow, [mail[:1]])


def _is_awaited_by_a_model(transaction: Transaction, name: str) -> bool:
    """A model may throw a message for a party outside the engine, and nobody misses that."""
    try:
        models = [transaction.catalog.process(*row) for row in transaction.store.select(LatestRow)]
    except DamagedError:
        return True
    triggers = (getattr(node, "trigger", None) for model in models for node in model.nodes)
    names = (each.name for each in triggers if isinstance(each, Message))
    return any(not each.constant or each.evaluate({}) == name for each in names)
