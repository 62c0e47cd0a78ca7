"""The engine for asyncio programs. The store is used on other threads, so no call blocks a loop."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import nullcontext
from contextvars import copy_context
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from unstuck.engine.runtime.engine import DEFAULT_CONCURRENCY, Engine, Path
from unstuck.engine.runtime.policies import Duration, seconds
from unstuck.engine.runtime.signals import stopping_on_signals

P = ParamSpec("P")
T = TypeVar("T")


def _awaitable(
    method: Callable[Concatenate[Engine, P], T],
) -> Callable[Concatenate["AsyncEngine", P], Awaitable[T]]:
    @wraps(method)
    async def call(self: "AsyncEngine", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self.engine, *args, **kwargs)

    return call


class AsyncEngine:
    """Async handlers run on the loop that awaits `run` or `run_until_idle`."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.task, self.function = engine.task, engine.function
        self.subscribe, self.stop, self.now = engine.subscribe, engine.stop, engine.now
        self.use_policies, self.store_name = engine.use_policies, engine.store_name

    @classmethod
    async def open(cls, location: Path, **options: Any) -> Self:
        return cls(await asyncio.to_thread(Engine.open, location, **options))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def run(self, *, concurrency: int = DEFAULT_CONCURRENCY) -> None:
        """Work until `stop`, SIGTERM, SIGINT or a cancellation, and finish what is running."""
        await self._run(concurrency, None)

    async def run_until_idle(
        self, *, wait: Duration = 0, concurrency: int = DEFAULT_CONCURRENCY
    ) -> None:
        await self._run(concurrency, self.now() + seconds(wait))

    async def _run(self, concurrency: int, until: float | None) -> None:
        """On a thread of its own: the loop's executor is small, and handlers may need it."""
        pool, loop, over = self.engine._workers, asyncio.get_running_loop(), Future[None]()
        worker = pool.acquire(is_resident=until is None)

        def watch() -> None:
            try:
                pool.run(worker, concurrency, until, loop)
            except BaseException as error:
                over.set_exception(error)
            else:
                over.set_result(None)

        threading.Thread(target=copy_context().run, args=[watch], daemon=True).start()
        finished = asyncio.wrap_future(over)
        with stopping_on_signals(worker.stop, pass_on=True) if until is None else nullcontext():
            try:
                await asyncio.shield(finished)
            except asyncio.CancelledError:
                worker.stop()
                await asyncio.shield(finished)
                raise

    close = _awaitable(Engine.close)
    backup = _awaitable(Engine.backup)
    deploy = _awaitable(Engine.deploy)
    start = _awaitable(Engine.start)
    start_many = _awaitable(Engine.start_many)
    message = _awaitable(Engine.message)
    signal = _awaitable(Engine.signal)
    complete = _awaitable(Engine.complete)
    retry = _awaitable(Engine.retry)
    retry_many = _awaitable(Engine.retry_many)
    resolve = _awaitable(Engine.resolve)
    give_up = _awaitable(Engine.give_up)
    cancel = _awaitable(Engine.cancel)
    give_up_many = _awaitable(Engine.give_up_many)
    cancel_many = _awaitable(Engine.cancel_many)
    migrate = _awaitable(Engine.migrate)
    migrate_many = _awaitable(Engine.migrate_many)
    dismiss = _awaitable(Engine.dismiss)
    pause = _awaitable(Engine.pause)
    resume = _awaitable(Engine.resume)
    purge = _awaitable(Engine.purge)
    recheck = _awaitable(Engine.recheck)
    discard = _awaitable(Engine.discard)
    processes = _awaitable(Engine.processes)
    model = _awaitable(Engine.model)
    diagram = _awaitable(Engine.diagram)
    node_counts = _awaitable(Engine.node_counts)
    long_waits = _awaitable(Engine.long_waits)
    notices = _awaitable(Engine.notices)
    instance = _awaitable(Engine.instance)
    history = _awaitable(Engine.history)
    instances = _awaitable(Engine.instances)
    incident = _awaitable(Engine.incident)
    incidents = _awaitable(Engine.incidents)
    count_incidents = _awaitable(Engine.count_incidents)
    work = _awaitable(Engine.work)
    user_tasks = _awaitable(Engine.user_tasks)
    variables_of = _awaitable(Engine.variables_of)
    status = _awaitable(Engine.status)
    count_acts = _awaitable(Engine.count_acts)
    audit = _awaitable(Engine.audit)
