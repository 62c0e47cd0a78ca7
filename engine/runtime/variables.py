"""Variables on their way into the engine, and on their way out to a handler."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from unstuck.models.sizes import VALUE_SIZE
from unstuck.models.values import (
    MAX_DEPTH,
    NO_VARIABLES,
    FrozenList,
    FrozenMap,
    UnstorableError,
    freeze_variables,
    thaw,
)

# For all the variables of one call or one result.
MAX_SIZE = 32_000_000
CONTAINERS = frozenset({FrozenList, FrozenMap})


def admitted(variables: object) -> FrozenMap:
    """The frozen form of what a caller or a handler gave, or an `UnstorableError`."""
    if variables is None:
        return NO_VARIABLES
    if not isinstance(variables, (dict, Mapping)):
        raise UnstorableError(f"variables are a dict, not {type(variables).__name__}")
    room = MAX_SIZE
    for name, value in variables.items():
        try:
            room = _room_after((name, value), room, 0)
        except UnstorableError as error:
            error.path.append(str(name))
            raise
    return freeze_variables(variables)


def _room_after(values: Iterable[object], room: int, depth: int) -> int:
    """It stops at the limit, so a value that shares its parts costs no more to refuse."""
    if depth > MAX_DEPTH:
        raise UnstorableError(f"it nests more than {MAX_DEPTH} deep, or contains itself")
    for value in values:
        room -= VALUE_SIZE
        if isinstance(value, str):
            room -= len(value)
        elif isinstance(value, (list, tuple)):
            room = _room_after(value, room, depth + 1)
        elif not isinstance(value, (int, float)) and isinstance(value, Mapping):
            room = _room_after(value.values(), _room_after(value, room, depth + 1), depth + 1)
        if room < 0:
            raise UnstorableError(f"the variables are larger than {MAX_SIZE // 1_000_000} MB")
    return room


class LazyVariables(dict[str, Any]):
    """A handler's own dict. A list or an object in it is copied only when it is first read."""

    __slots__ = ()

    def __getitem__(self, name: str) -> Any:
        value = dict.__getitem__(self, name)
        if type(value) in CONTAINERS:
            self[name] = value = thaw(value)
        return value

    def __iter__(self) -> Iterator[str]:
        # With this overridden, `dict(...)` and `**` go through `__getitem__`.
        return super().__iter__()

    def __eq__(self, other: object) -> bool:
        return self.copy() == other

    def __ne__(self, other: object) -> bool:
        return self.copy() != other

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def setdefault(self, name: str, default: Any = None) -> Any:
        super().setdefault(name, default)
        return self[name]

    def pop(self, name: str, *default: Any) -> Any:
        return thaw(super().pop(name, *default))

    def copy(self) -> dict[str, Any]:
        return {name: self[name] for name in self}

    def items(self) -> Any:
        return self.copy().items()

    def values(self) -> Any:
        return self.copy().values()
