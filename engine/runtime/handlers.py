"""What a handler is given, what it may raise, and how its end becomes an outcome."""

import traceback
import uuid
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from enum import Enum
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec

from unstuck.engine.runtime.names import MAX_MESSAGE, MAX_NAME, MAX_TRACEBACK, storable
from unstuck.engine.runtime.policies import Duration, PolicyError, seconds
from unstuck.engine.runtime.variables import CONTAINERS, LazyVariables, admitted
from unstuck.models.commands import Throw
from unstuck.models.records import Origin
from unstuck.models.values import FrozenMap

_MAX_CHAINED = 5
_MAX_FRAMES = 20


class BpmnError(Exception):
    """A business error, for the model to catch by its `code`. It is never retried."""

    # For a subclass whose own `__init__`, such as a dataclass's, does not call this one.
    code: Any = ""
    message: Any = ""
    variables: Any = None

    def __init__(
        self, code: str | int | Enum, message: str = "", variables: Mapping[str, Any] | None = None
    ) -> None:
        self.code, self.message = _text(code), _text(message, MAX_MESSAGE)
        self.variables = admitted(variables)
        super().__init__(self.message or self.code)


class RetryAfter(Exception):
    """A technical failure that says when to try again. That replaces its policy's wait.

    `when` is a duration, a `datetime` with a zone, or the value of a `Retry-After` header.
    """

    when: float | datetime | None = None

    def __init__(self, when: Duration | datetime | None, message: str = "") -> None:
        if isinstance(when, str) and ":" in when:
            when = _http_date(when)
        if isinstance(when, datetime) and when.utcoffset() is None:
            raise PolicyError("the time of a retry needs a time zone")
        self.when = when if when is None or isinstance(when, datetime) else seconds(when)
        super().__init__(message or f"asked to try again after {when}")

    def wait_from(self, now: float) -> float | None:
        return max(self.when.timestamp() - now, 0) if isinstance(self.when, datetime) else self.when


class DoNotRetry(Exception):
    """A technical failure that trying again would not cure. It is an incident at once."""


class Job(msgspec.Struct):
    """One try of a piece of work. `key` is the instance key, and `attempt` counts from 1.

    `cancelled` turns true once no outcome is wanted: it was withdrawn, timed out or lost its lock.
    """

    instance: str
    key: str | None
    process: str
    node: str
    handler: str
    attempt: int
    _seen: FrozenMap
    _place: str
    cancelled: bool = False
    _variables: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return f"Job({', '.join(f'{name}={value!r}' for name, value in self.__rich_repr__())})"

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        """No variable is shown, since a job may be logged."""
        return [(name, getattr(self, name)) for name in self.__struct_fields__[:6]]

    @property
    def variables(self) -> dict[str, Any]:
        """The handler's own copy. Only what it returns is written back."""
        if self._variables is None:
            is_flat = CONTAINERS.isdisjoint(map(type, self._seen.values()))
            self._variables = dict(self._seen) if is_flat else LazyVariables(self._seen)
        return self._variables

    @property
    def idempotency_key(self) -> str:
        """A UUID that is the same in every retry of this work, and differs for all other work."""
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"urn:unstuck:{self.instance}{self._place}"))


Handler: TypeAlias = Callable[[Job], Any]


def throw_of(error: BpmnError, work: str) -> Throw:
    """A subclass may have set these attributes to anything."""
    code, message = _text(error.code), _text(error.message, MAX_MESSAGE)
    return Throw(work, code, message, admitted(error.variables))


def _text(value: object, limit: int = MAX_NAME) -> str:
    """A member of an enumeration counts as its value."""
    plain = value.value if isinstance(value, Enum) else value
    return "" if plain is None else storable(f"{plain}", limit)


def _http_date(text: str) -> datetime:
    from email.utils import parsedate_to_datetime

    try:
        when = parsedate_to_datetime(text)
    except ValueError:
        raise PolicyError(f"{text!r} is not a date as in a Retry-After header") from None
    return when.replace(tzinfo=when.tzinfo or UTC)


def message_of(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        text = ""
    return storable(text or type(error).__name__, MAX_MESSAGE)


def origin_of(error: BaseException, worker: str) -> Origin:
    """The traceback has no locals. If it must be cut, it keeps its end."""
    text = "\nwhich led to\n".join(map(_described, reversed(list(_chain(error)))))
    return Origin(
        worker, None, storable(type(error).__name__), storable(text[-MAX_TRACEBACK:], MAX_TRACEBACK)
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_MAX_CHAINED):
        if error is None:
            return
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _described(error: BaseException) -> str:
    frames = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return f"{_formatted(*frames[-_MAX_FRAMES:])}{type(error).__name__}: {message_of(error)}"


@lru_cache(maxsize=1_024)
def _formatted(*frames: tuple[str, int, str]) -> str:
    """In an outage the same traceback comes thousands of times."""
    ours = __file__.removesuffix("handlers.py")
    summaries = [traceback.FrameSummary(*each) for each in frames if not each[0].startswith(ours)]
    return "Traceback (most recent call last):\n" + "".join(traceback.format_list(summaries))
