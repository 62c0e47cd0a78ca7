"""Messages and signals that wait in the store, so that none is lost between two instances.

Mail queues by its address: its name, and its correlation key or the one instance that it is for.
"""

from collections.abc import Iterable

import msgspec

from unstuck.engine.core.step import Sent
from unstuck.engine.runtime.indexing import ANY_PROCESS, NO_KEY, correlation_of, topic_of
from unstuck.engine.runtime.names import new_id
from unstuck.engine.stores.base import Condition, Store, Where, equal
from unstuck.engine.stores.rows import InstanceRow, MailRow, StartRow, SubscriptionRow
from unstuck.models.values import freeze_variables

# How long a message that a model threw waits for a receiver, in seconds.
THROWN_MESSAGE_LIFE = 30 * 86_400
# Without a correlation key, it is only for instances that start no later than this after it.
# Otherwise the next case, weeks later, would take what was meant for an earlier one.
_KEYLESS_REACH = 3_600
_FEW_QUEUES = 3

IN_ORDER = ("since", "id")
TO_INSTANCE = "@"
# The topic of a row that only says to wake the mail whose id is its `correlation`.
REMINDER = "reminder"


def mail_of(sent: Sent, now: float, life: float, instance: str | None = None) -> MailRow:
    correlation = correlation_of(sent.key) if instance is None else TO_INSTANCE + instance
    address, content = (topic_of(sent.kind, sent.name), correlation), msgspec.json.encode(sent)
    return MailRow(new_id(), *address, now, now, now + life, None, now + life, "", content)


def post_thrown(store: Store, sent: Sent, now: float, sender: str) -> None:
    mail = mail_of(sent, now, THROWN_MESSAGE_LIFE)
    started_by = now + _KEYLESS_REACH if sent.key is None else mail.started_by
    store.insert(mail._replace(sender=sender, started_by=started_by))


def contents(mail: MailRow) -> Sent:
    kind, name, key, variables = msgspec.json.decode(mail.content)
    return Sent(kind, name, key, freeze_variables(variables))


def open_to(audience: str, since: float, started_at: float) -> list[Condition]:
    """Mail outlives its time while no worker runs. It is still for those that waited by then."""
    return [
        ("reached", "lacks", audience),
        ("expires_at", ">=", since),
        ("started_by", ">=", started_at),
    ]


def is_per_process(event: StartRow) -> bool:
    """Such a start makes one active instance for each correlation key."""
    return event.audience not in (None, ANY_PROCESS)


def wake_for(
    store: Store, subscriptions: Iterable[SubscriptionRow], ended: Iterable[InstanceRow], now: float
) -> None:
    """Make mail due for new subscriptions, and for the starts that ended instances held back.

    The newest of each queue is enough, since all that is before it goes first.
    """
    if not store.select(MailRow, limit=1):
        return
    wanted: dict[tuple[str, str, str], float] = {}
    for each in subscriptions:
        for correlation in (each.correlation, NO_KEY, TO_INSTANCE + each.instance):
            queue = each.topic, correlation, each.audience
            wanted[queue] = min(each.started_at, wanted.get(queue, each.started_at))
    for row in ended:
        for event in store.select(StartRow, equal(process=row.process)):
            if is_per_process(event):
                wanted[str(event.topic), str(row.start_key), str(event.audience)] = now
    if len(wanted) > _FEW_QUEUES:  # One question tells which of them have any mail.
        topics, keys = {each[0] for each in wanted}, {each[1] for each in wanted} - {NO_KEY}
        among: Where = [("topic", "in", topics), ("correlation", "in", keys)]
        filled = {NO_KEY, *(it[0] for it in store.tally(MailRow, ("correlation",), "since", among))}
        wanted = {queue: time for queue, time in wanted.items() if queue[1] in filled}
    for (topic, correlation, audience), started_at in wanted.items():
        where = equal(topic=topic, correlation=correlation) + open_to(audience, now, started_at)
        for newest in store.select(MailRow, where, IN_ORDER, 1, descending=True):
            if not wake(store, newest.id, now):
                # Whoever is offering it cannot see this commit, so it is to be woken afterwards.
                address = REMINDER, newest.id
                store.insert(MailRow(new_id(), *address, now, now, now, None, now, REMINDER, b""))


def wake(store: Store, mail: str, now: float) -> bool:
    """Make it due, if it is still there. It is false if another transaction has it locked."""
    locked = store.lock(MailRow, [mail], wait=False)
    store.put(MailRow, [each._replace(due=now) for each in locked if each.due > now])
    return bool(locked) or store.get(MailRow, mail) is None
