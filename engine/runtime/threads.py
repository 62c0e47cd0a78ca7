"""The threads that handlers run on. They are daemons, since a hung one can only be left behind."""

import contextvars
import threading
import weakref
from collections.abc import Awaitable, Callable
from functools import cache, partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from unstuck.engine.runtime.assignments import Assignment

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

THREAD_NAME = "unstuck-handler"


class HandlerThread:
    """A thread that sleeps until it is woken. It ends when it is retired, or no longer held."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.retire = weakref.finalize(self, self._calls.put, None)
        threading.Thread(target=_serve, args=[self._calls], name=THREAD_NAME, daemon=True).start()

    def wake(self, context: contextvars.Context, work: Callable[["HandlerThread"], None]) -> None:
        self._calls.put(partial(context.copy().run, work, self))


def _serve(calls: SimpleQueue[Callable[[], None] | None]) -> None:
    while (call := calls.get()) is not None:
        call()
        del call  # Asleep, it keeps no engine alive.


def awaited(
    result: Awaitable[Any], assignment: Assignment, loop: "AbstractEventLoop | None"
) -> Any:
    """What an async handler gives, on the caller's event loop or else on one of our own."""
    import asyncio

    async def settled() -> tuple[Any, BaseException | None]:
        try:
            return await result, None
        except (SystemExit, KeyboardInterrupt) as error:  # these would stop the loop
            return None, error

    assignment.running = asyncio.run_coroutine_threadsafe(settled(), loop or _own_loop())
    value, error = assignment.running.result()
    if error is not None:
        raise error
    return value


_starting = threading.Lock()


def _own_loop() -> "AbstractEventLoop":
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> "AbstractEventLoop":
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="unstuck-async", daemon=True).start()
    return loop
