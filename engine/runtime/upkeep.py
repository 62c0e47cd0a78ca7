"""What falls due without anyone asking: deadlines, timer starts and stored mail."""

from contextlib import suppress

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime import mail, starts
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import InstanceRow, MailRow, StartRow

_AT_ONCE = 200


def fire_due(transaction: Transaction) -> bool:
    """Fire some of what is due, and say whether there was any that no other worker has."""
    store, now = transaction.store, transaction.now
    instances = store.due(InstanceRow, now, _AT_ONCE)
    transaction.hold(instances)
    for row in instances:
        if store.is_full:
            return True
        with suppress(RefusedError, DamagedError):
            opened = transaction.open(row.id)
            transaction.reindex(opened)
            transaction.catch_up(opened)
    timers = store.due(StartRow, now, _AT_ONCE)
    for event in timers:
        store.put(StartRow, [starts.next_turn(transaction, event)])
        mail.start_at(transaction, event)
    transaction.flush()
    letters = store.due(MailRow, now, _AT_ONCE)
    for letter in letters:
        transaction.make_room()
        mail.deliver_stored(transaction, letter)
    return bool(instances or timers or letters)
