"""The threads that handlers run on. They are daemons, since a hung one can only be left behind."""

import contextvars
import os
import threading
import weakref
from collections.abc import Awaitable, Callable
from functools import cache, partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from unstuck.engine.runtime.assignments import WorkAssignment
from unstuck.engine.runtime.forks import exit_child

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class HandlerThread:
    """A thread that sleeps until it is woken. It ends when it is retired, or no longer held."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.retire = weakref.finalize(self, self._calls.put, None)
        threading.Thread(target=_serve, args=[self._calls], name="unstuck", daemon=True).start()

    def wake(self, context: contextvars.Context, work: Callable[["HandlerThread"], None]) -> None:
        self._calls.put(partial(context.copy().run, work, self))


def _serve(calls: SimpleQueue[Callable[[], None] | None]) -> None:
    while (call := calls.get()) is not None:
        call()
        del call  # Asleep, it keeps no engine alive.


def awaited(
    result: Awaitable[Any], assignment: WorkAssignment, loop: "AbstractEventLoop | None"
) -> Any:
    """What an async handler gives, on the caller's event loop or else on one of our own."""
    import asyncio

    pid = os.getpid()

    async def settled() -> tuple[Any, BaseException | None]:
        """No exception reaches the loop, which would log its text or else stop."""
        task, value, error = asyncio.current_task(), None, None
        assert task is not None
        assignment.interrupt = partial(task.get_loop().call_soon_threadsafe, task.cancel)
        if assignment.job.cancelled:
            task.cancel()
        try:
            value = await result
        except BaseException as raised:
            error = raised
        if os.getpid() != pid:
            exit_child(error)
        return value, error

    value, error = asyncio.run_coroutine_threadsafe(settled(), loop or _own_loop(pid)).result()
    if error is not None:
        raise error
    return value


_starting = threading.Lock()


def _own_loop(pid: int) -> "AbstractEventLoop":
    with _starting:
        return _started_loop(pid)


@cache
def _started_loop(pid: int) -> "AbstractEventLoop":
    """One for each process, since no thread survives a fork."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="unstuck-async", daemon=True).start()
    return loop
