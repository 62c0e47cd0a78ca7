"""What an expression can reach while it runs: names, the world outside, and a budget of work."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeAlias

from unstuck.models.expressions.errors import ExpressionError
from unstuck.models.expressions.limits import CHARACTERS_PER_STEP, MAX_STEPS
from unstuck.models.values import Value

MISSING: Any = object()


class Outside(Protocol):
    """Whatever an expression cannot work out by itself."""

    @property
    def now(self) -> float:
        """Seconds since the epoch."""

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        """The result of a call-out. Raises `ExpressionError`, naming what is missing."""


class _NothingOutside:
    @property
    def now(self) -> float:
        raise ExpressionError("there is no clock to read")

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        raise ExpressionError(f"no function is registered as '{name}'")


NOTHING_OUTSIDE: Outside = _NothingOutside()


class Budget:
    """Work is counted, not timed, so that an expression fails alike on every machine."""

    __slots__ = ("spent",)

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, steps: int) -> None:
        if (spent := self.spent + steps) > MAX_STEPS:
            raise ExpressionError(f"it needs more than {MAX_STEPS:,} steps of work")
        self.spent = spent

    def spend_on_text(self, characters: int) -> None:
        self.spend(characters // CHARACTERS_PER_STEP)

    def spend_on(self, value: object) -> None:
        """Pay for one pass over a text, or over the top level of a list or an object."""
        if isinstance(value, str):
            self.spend_on_text(len(value))
        elif isinstance(value, (tuple, dict)):
            self.spend(len(value))


class Scope:
    __slots__ = ("budget", "names", "outside", "parent")

    def __init__(
        self,
        names: Mapping[str, Any],
        outside: Outside,
        budget: Budget,
        parent: "Scope | None" = None,
    ) -> None:
        self.names, self.outside, self.budget, self.parent = names, outside, budget, parent

    def inner(self, names: Mapping[str, Any]) -> "Scope":
        return Scope(names, self.outside, self.budget, self)

    def find(self, name: str, default: Any = MISSING) -> Any:
        scope: Scope | None = self
        while scope is not None:
            if (value := scope.names.get(name, MISSING)) is not MISSING:
                return value
            scope = scope.parent
        return default

    def require(self, name: str) -> Any:
        if (value := self.find(name)) is MISSING:
            raise ExpressionError(f"there is no variable '{name}'")
        return value


Code: TypeAlias = Callable[[Scope], Any]
"""A compiled tree."""
