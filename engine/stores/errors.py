"""How a store fails. No message holds a password or a variable's value."""


class StoreError(Exception):
    """The store cannot be used: it is foreign, newer, unreadable or not ours to write."""


class UnavailableError(StoreError):
    """The store is locked, full or out of reach. The same call may succeed later."""


class ConflictError(UnavailableError):
    """Another transaction was in the way. This one changed nothing, and is tried again."""


class StaleError(ConflictError):
    """The transaction began on what was no longer so. It is tried again at once."""


class DamagedError(StoreError):
    """One instance or deployment cannot be read or moved on. The others are not affected."""
