"""Things that happened to no incident, and that `status` and `show` must report all the same."""

from unstuck.engine.runtime.names import MAX_MESSAGE, new_id, storable
from unstuck.engine.runtime.records import Notice
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.rows import NoticeRow

# The kinds that need a person until they are dismissed, and what `status` calls them.
NEED_A_PERSON = {
    "dropped_message": "thrown messages that were dropped",
    "late_result": "results that came after their work was cancelled",
}


def add(transaction: Transaction, kind: str, instance: str | None, text: str) -> None:
    """The text is a sentence, with no variable's value in it. It goes when its instance goes."""
    row = NoticeRow(new_id(), kind, instance, transaction.now, storable(text, MAX_MESSAGE))
    transaction.store.insert(row)


def notice_of(row: NoticeRow) -> Notice:
    return Notice(*row, needs_person=row.kind in NEED_A_PERSON)
