"""What the checks need of an engine. They see nothing but this."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import NamedTuple, Protocol, Self, cast

from unstuck.models.commands import Command, Load
from unstuck.models.observation import Greeting, Loaded, Observation
from unstuck.spec.lifecycle import Edge

DEFAULT_TIMEOUT = 10.0  # seconds, for one answer
TIME_TO_GREET = 3  # times the time-out, since `hello` waits for the engine to start


class AdapterError(Exception):
    """The adapter broke the protocol: it exited, hung, or gave something that is no answer."""


class AdapterTimeoutError(AdapterError):
    """The adapter hung."""


class Adapter(Protocol):
    """The conformance protocol, as method calls."""

    def hello(self) -> Greeting: ...

    def load(self, command: Load) -> Loaded: ...

    def send(self, command: Command) -> Observation: ...


class TakenEdge(NamedTuple):
    """An edge, and whose it was. `concurrent` says that other tokens could have moved first."""

    edge: Edge
    process: str
    node: str
    execution: int
    ordinal: int | None
    concurrent: bool


class Explorable(Adapter, Protocol):
    """What edge coverage, lock step and exhaustive search need besides."""

    @property
    def trace(self) -> Sequence[TakenEdge]:
        """All that the last command did, in order."""

    @property
    def edges(self) -> Sequence[Edge]:
        """The lifecycle edges that the last command took, in order."""

    @property
    def entered(self) -> Sequence[tuple[str, str]]:
        """The process and the node of each entry that the last command made, in order."""

    @property
    def spent(self) -> int:
        """What the last command cost, in the steps of an expression."""

    def next_deadline(self) -> float | None:
        """When something next falls due."""

    def fork(self) -> Self:
        """A copy that goes its own way from here."""

    def key(self) -> Hashable:
        """Equal for two states that differ only in ids or by a shift of the clock."""


def open_reference() -> Explorable:
    """A new reference engine. It comes from an entry point, since no check may import it."""
    return _reference()()


@cache
def _reference() -> Callable[[], Explorable]:
    entry_point = entry_points(group="unstuck.adapters")["reference"]
    return cast(Callable[[], Explorable], entry_point.load())
