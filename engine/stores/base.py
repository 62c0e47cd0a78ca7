"""What the runtime asks of a store. One thread uses it at a time, always within a transaction."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

from unstuck.engine.core import Resolver, State
from unstuck.engine.stores.errors import StoreError
from unstuck.engine.stores.rows import InstanceRow, WorkRow

R = TypeVar("R", bound=tuple[Any, ...])

# A column, or several that are compared as a tuple; an operator; and a value. `set` asks whether
# the column has a value at all, and `=` is never given None. Text `contains` or `lacks` the value
# exactly, and `mentions` it whatever the case of its ASCII letters. An instance's id `has` a kind
# of row and conditions on it, if some such row is that instance's. Only `select` takes that.
Operator: TypeAlias = Literal[
    "=", "!=", "<", "<=", ">", ">=", "in", "not in", "set", "contains", "lacks", "mentions", "has"
]
Condition: TypeAlias = tuple[str | tuple[str, ...], Operator, Any]
Where: TypeAlias = Sequence[Condition]


def equal(**columns: object) -> list[Condition]:
    """The conditions that these columns have these values. One that is None is left out."""
    return [(column, "=", value) for column, value in columns.items() if value is not None]


class Store(ABC):
    """Rows and checkpoints. A lock lasts until its transaction ends."""

    # How messages refer to it.
    name: str
    # Whether `roll_back` undoes anything. If not, a failed transaction must keep its sound part.
    undoes = True
    # How many pieces of work one commit locks at most.
    work_per_commit = 250
    # Whether a transaction that writes keeps all others from writing.
    has_one_writer = False
    # Whether it knows that no other connection has written since its last transaction.
    is_unchanged = False
    # Whether this transaction has loaded so many bytes of states that it should open few more.
    is_full = False
    # The job types that are paused, as of this transaction's first read.
    paused: Collection[str] = ()
    # Whether it has a server, and how many seconds that one's clock is ahead of this machine's.
    is_remote = False
    clock_offset = 0.0

    @abstractmethod
    def begin(self, write: bool) -> bool:
        """Say whether the store may have been restored from a backup since the last time."""

    @abstractmethod
    def commit(self) -> None:
        """When this returns, the transaction is durable."""

    @abstractmethod
    def roll_back(self) -> None:
        """Also forget every state that the transaction may have changed. It never raises."""

    @abstractmethod
    def close(self) -> None: ...

    def before_fork(self) -> None:  # noqa: B027
        """It is called between transactions."""

    def in_forked_child(self) -> None:  # noqa: B027
        """From here on, the parent's connection is neither used nor closed."""

    def listen(self, wake: Callable[[], None]) -> Callable[[], None] | None:
        """If it can, call `wake` whenever another process makes work, and give what stops that."""
        return None

    def backup(self, path: str) -> None:
        """Write a consistent copy to a new file. It needs no transaction, and holds up none."""
        raise StoreError("a store in memory cannot be backed up")

    def joining(self, connection: object) -> "Store":
        """A store for one call, whose transactions are savepoints within the caller's own."""
        raise StoreError("only a PostgreSQL store can join a connection's transaction")

    # Rows

    @abstractmethod
    def get(self, kind: type[R], *key: object, lock: bool = False) -> R | None: ...

    @abstractmethod
    def lock(self, kind: type[R], keys: Collection[str], wait: bool = True) -> list[R]:
        """The rows with these one-column keys, locked in the order of their keys.

        If it is not to `wait`, it passes over those that others have locked.
        """

    @abstractmethod
    def select(
        self,
        kind: type[R],
        where: Where = (),
        order: Sequence[str] = (),
        limit: int | None = None,
        descending: bool = False,
    ) -> list[R]: ...

    @abstractmethod
    def tally(
        self, kind: type[R], by: Sequence[str], least: str, where: Where = ()
    ) -> list[tuple[Any, ...]]:
        """For each group of rows: its values of `by`, its size, and its smallest `least`."""

    @abstractmethod
    def insert(self, row: tuple[Any, ...]) -> None:
        """Add a row. It is a `ConflictError` if another transaction got there first."""

    @abstractmethod
    def put(self, kind: type[R], rows: Sequence[R]) -> None:
        """Add rows, or replace those that have their keys."""

    @abstractmethod
    def remove(self, kind: type[R], keys: Sequence[tuple[Any, ...]]) -> None:
        """This transaction must have locked them, or their instances."""

    @abstractmethod
    def remove_where(self, kind: type[R], where: Where) -> None: ...

    # Queues. These lock what they return, and pass over what others have locked.

    def look_ahead(self) -> None:  # noqa: B027
        """`oldest_offers` and `next_due` may follow, so ask for them with the next read."""

    @abstractmethod
    def oldest_offers(self) -> dict[str, float]:
        """Since when work has been on offer, for each type that has any. It locks nothing."""

    @abstractmethod
    def offered(self, handler: str, limit: int) -> list[tuple[WorkRow, InstanceRow]]:
        """Work on offer, oldest first, with its instances. It is those that are locked."""

    @abstractmethod
    def due(self, kind: type[R], now: float, limit: int) -> list[R]:
        """Rows of a timed kind that are due, earliest first."""

    @abstractmethod
    def next_due(self) -> float:
        """The earliest time in any timed row, or infinity. It locks nothing."""

    # Checkpoints

    @abstractmethod
    def load(self, row: InstanceRow, resolver: Resolver) -> State:
        """An instance's state at the row's revision, to be changed in place."""

    def unload(self) -> None:  # noqa: B027
        """All the states loaded so far are written, and no longer in use."""

    @abstractmethod
    def stage(
        self, before: InstanceRow, after: InstanceRow, state: State, history: bytes | None
    ) -> InstanceRow:
        """Take what changed in a state, its new row and its history, for the next `write_staged`.

        Give that row as it will be stored, since a large change may take several revisions.
        """

    @abstractmethod
    def write_staged(self) -> None: ...

    @abstractmethod
    def history(self, instance: str) -> list[bytes]:
        """All that was staged as an instance's history, in order."""

    @abstractmethod
    def forget(self, instance: str) -> None:
        """A state in memory is not to be trusted."""

    @abstractmethod
    def erase(self, instances: Sequence[str]) -> None:
        """Delete these instances' checkpoints and histories."""
