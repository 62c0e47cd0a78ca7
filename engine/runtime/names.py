"""Ids, and text made fit for an index or a message."""

import os
import re
import time

from unstuck.engine.core import RefusedError

MAX_NAME = 300
MAX_MESSAGE = 2_000
MAX_TRACEBACK = 8_000

_last_id = 0


class NotFoundError(RefusedError, LookupError):
    """No instance, incident or piece of work goes by that name."""


class AlreadyStartedError(RefusedError):
    """The process has an `instance` with that instance key."""

    def __init__(self, instance: str) -> None:
        super().__init__(f"that instance key has been used: its instance is {instance}")
        self.instance = instance


def new_id() -> str:
    """Milliseconds and 36 random bits, so that ids sort by age."""
    global _last_id
    chance = int.from_bytes(os.urandom(5)) >> 4
    fresh = time.time_ns() // 1_000_000 << 36 | chance
    _last_id = fresh = max(fresh, _last_id + 1 + (chance & 0xFFFFF))
    return f"{fresh:020x}"


def is_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{20}", text) is not None


def incident_id(instance: str, number: int) -> str:
    return f"{instance}-i{number}"


def work_id(instance: str, number: int) -> str:
    return f"{instance}-w{number}"


def split_id(name: str, what: str) -> tuple[str, int]:
    """The instance and the number in the id of an `incident`, or of `work`."""
    instance, _, digits = storable(str(name)).rpartition(f"-{what[0]}")
    if not instance or not re.fullmatch("[1-9][0-9]{0,17}", digits):
        raise NotFoundError(f"there is no {what} {name!r}")
    return instance, int(digits)


def storable(text: str, limit: int = MAX_NAME) -> str:
    """Text cut to a limit, without what a database would refuse: NUL, and half a surrogate pair."""
    if len(text) > limit:
        text = f"{text[: limit - 3]}..."
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\0", "\ufffd")


def key_text(key: object) -> str:
    """An instance key or a correlation key. A number counts as its digits, as in a model."""
    if isinstance(key, bool) or not isinstance(key, (str, int)):
        kind = type(key).__name__
        raise RefusedError(f"an instance or correlation key is text or a whole number, not {kind}")
    return str(key)
