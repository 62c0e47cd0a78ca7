"""The engine's time, in seconds since the epoch."""

import time
from collections.abc import Callable
from typing import Protocol

from unstuck.engine.stores.base import Store


class Clock(Protocol):
    @property
    def now(self) -> Callable[[], float]: ...

    def sleep(self, seconds: float) -> None: ...


class SystemClock:
    """The time on the store's machine, so that all its workers agree on when a lease runs out."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.now = self._servers_time if store.is_remote else time.time

    def _servers_time(self) -> float:
        return time.time() + self._store.clock_offset

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class ManualClock:
    """For tests: it moves only when it is advanced, or when the engine would sleep."""

    def __init__(self, now: float = 0) -> None:
        self._now = now

    def now(self) -> float:
        return self._now

    def advance(self, seconds: float) -> None:
        self._now = round(self._now + seconds, 6)

    sleep = advance
