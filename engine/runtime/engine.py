"""The engine that a program embeds, for any thread, and the same calls as coroutines."""

import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import nullcontext
from contextvars import copy_context
from functools import partial, wraps
from inspect import iscoroutinefunction
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from attrs import evolve

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.clock import Clock, SystemClock
from unstuck.engine.runtime.driving import Writer
from unstuck.engine.runtime.facts import Subscriber
from unstuck.engine.runtime.handlers import Handler
from unstuck.engine.runtime.lease import DEFAULT_LEASE
from unstuck.engine.runtime.names import MAX_NAME, storable
from unstuck.engine.runtime.operating import Acts
from unstuck.engine.runtime.policies import (
    UNSET,
    Duration,
    Policies,
    Policy,
    positive_seconds,
    seconds,
)
from unstuck.engine.runtime.reading import Reader
from unstuck.engine.runtime.records import Fact
from unstuck.engine.runtime.signals import stopping_on_signals
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.upgrade import backfill
from unstuck.engine.runtime.worker_pool import WorkerPool
from unstuck.engine.stores import despite_conflicts, open_store
from unstuck.engine.stores.base import Store

DEFAULT_CONCURRENCY = 8

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Path = str | os.PathLike[str]


def _delegated(
    part: str, method: Callable[Concatenate[Any, P], T]
) -> Callable[Concatenate["Engine", P], T]:
    """A method of one of the engine's parts as the engine's own, with its signature."""

    @wraps(method)
    def call(self: "Engine", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return method(getattr(self, part), *args, **kwargs)

    return call


class Engine:
    """When a call that changes something returns, the change is stored."""

    def __init__(
        self,
        store: Store,
        policies: Policies | None = None,
        clock: Clock | None = None,
        lease: float = DEFAULT_LEASE,
        busy_timeout: float = 10,
        version: str | None = None,
    ) -> None:
        self._policies, self._handlers_policies = policies or Policies(), dict[str, Policy]()
        self._catalog = Catalog(store, self._policies)
        self._unit_of_work = UnitOfWork(
            store, self._catalog, clock or SystemClock(store), busy_timeout
        )
        self._handlers: dict[str, Handler] = {}
        self._workers = WorkerPool(self._unit_of_work, self._handlers, lease, version)
        self._reader = Reader(self._unit_of_work, self._handlers)
        self._driver = Writer(self._unit_of_work, self._workers.notify)
        self._acts = Acts(self._unit_of_work, self._workers.notify)

    @classmethod
    def open(
        cls,
        location: Path,
        *,
        policies: Policies | Path | None = None,
        clock: Clock | None = None,
        lease: Duration = DEFAULT_LEASE,
        busy_timeout: Duration = 10,
        create: bool = True,
        version: str | None = None,
    ) -> Self:
        """Open a SQLite file, `:memory:`, or a `postgresql://` address.

        A silent worker loses its locks after `lease`. A call waits `busy_timeout` for a lock.
        `version`, or else UNSTUCK_WORKER_VERSION, names the handlers' release in each attempt.
        """
        if policies is not None and not isinstance(policies, Policies):
            from unstuck.engine.runtime.policy_file import read_policies

            policies = read_policies(policies)
        lease, patience = positive_seconds(lease), seconds(busy_timeout)
        opening = partial(open_store, location, create, partial(backfill, clock=clock))
        version = version or os.environ.get("UNSTUCK_WORKER_VERSION")
        return cls(despite_conflicts(patience, opening), policies, clock, lease, patience, version)

    def close(self) -> None:
        """Stop any run, let running handlers finish, and let go of the store.

        Called from a handler it returns at once, and the rest happens as the run ends.
        """
        self._workers.close(then=self._let_go)

    def _let_go(self) -> None:
        for subscriber in list(self._unit_of_work.subscribers):
            subscriber.flush(timeout=1)
            subscriber.close()
        self._unit_of_work.close()

    def backup(self, file: Path) -> None:
        """Write a consistent copy of a SQLite store to a new file, while work goes on."""
        self._unit_of_work.store.backup(os.fspath(file))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Engine on {self.store_name}>"

    @property
    def store_name(self) -> str:
        """It never holds a password."""
        return self._unit_of_work.store.name

    @property
    def aio(self) -> "AsyncEngine":
        """The same calls as coroutines, which do not block an event loop."""
        return AsyncEngine(self)

    def now(self) -> float:
        return self._unit_of_work.clock.now()

    # Setting up

    def task(self, name: str, policy: Policy | None = None) -> Callable[[F], F]:
        """Register the handler of a name, a job type or a topic. It may be `async def`."""
        if not isinstance(name, str) or storable(name) != name:
            raise RefusedError(
                f'a handler needs a name of up to {MAX_NAME} characters: task("name")'
            )

        def register(handler: F) -> F:
            if policy is not None:
                self._handlers_policies[name] = policy
                own = self._policies.job_types.get(name, UNSET).over(policy)
                in_use = self._catalog.policies
                self._catalog.use(evolve(in_use, job_types={**in_use.job_types, name: own}))
            self._handlers[name], self._catalog.is_a_client = handler, False
            self._workers.notify()
            return handler

        return register

    def use_policies(self, policies: Policies) -> None:
        """Replace those given to `open`. Each setting overrules the one given to `task`."""
        self._policies = policies
        self._catalog.use(policies.over_job_types(self._handlers_policies))

    def function(self, name: str) -> Callable[[F], F]:
        """Register what an expression calls. It runs within a step, so keep it quick and pure."""

        def register(function: F) -> F:
            if iscoroutinefunction(function):
                raise RefusedError(f"the function {name!r} runs within a step, and cannot be async")
            self._catalog.functions[name], self._catalog.is_a_client = function, False
            return function

        return register

    def subscribe(self, receive: Callable[[Fact], object]) -> Subscriber:
        """Hear of what this engine commits, on another thread."""
        return Subscriber(receive, self._unit_of_work.subscribers)

    # Running

    def run_until_idle(self, *, wait: Duration = 0, concurrency: int = 1) -> None:
        """Do all that can be done now, and what falls due within `wait`."""
        until = self._unit_of_work.clock.now() + (seconds(wait) if wait else 0)
        self._workers.run(self._workers.acquire(is_resident=False), concurrency, until)

    def run(self, *, concurrency: int = DEFAULT_CONCURRENCY) -> None:
        """Work until `stop`, SIGTERM or SIGINT, and then finish what is running."""
        worker = self._workers.acquire(is_resident=True)
        with stopping_on_signals(worker.stop):
            self._workers.run(worker, concurrency, None)

    def stop(self) -> None:
        """Ask the runs under way to end, or if there is none, the next `run`."""
        self._workers.stop()

    # Driving

    deploy = _delegated("_driver", Writer.deploy)
    start = _delegated("_driver", Writer.start)
    start_many = _delegated("_driver", Writer.start_many)
    message = _delegated("_driver", Writer.message)
    signal = _delegated("_driver", Writer.signal)
    complete = _delegated("_driver", Writer.complete)

    # Reading

    processes = _delegated("_reader", Reader.processes)
    model = _delegated("_reader", Reader.model)
    diagram = _delegated("_reader", Reader.diagram)
    node_counts = _delegated("_reader", Reader.node_counts)
    long_waits = _delegated("_reader", Reader.long_waits)
    notices = _delegated("_reader", Reader.notices)
    instance = _delegated("_reader", Reader.instance)
    history = _delegated("_reader", Reader.history)
    instances = _delegated("_reader", Reader.instances)
    incident = _delegated("_reader", Reader.incident)
    incidents = _delegated("_reader", Reader.incidents)
    count_incidents = _delegated("_reader", Reader.count_incidents)
    work = _delegated("_reader", Reader.work)
    user_tasks = _delegated("_reader", Reader.user_tasks)
    variables_of = _delegated("_reader", Reader.variables_of)
    status = _delegated("_reader", Reader.status)
    audit = _delegated("_reader", Reader.audit)
    count_acts = _delegated("_reader", Reader.count_acts)

    # Acting

    retry = _delegated("_acts", Acts.retry)
    retry_many = _delegated("_acts", Acts.retry_many)
    resolve = _delegated("_acts", Acts.resolve)
    give_up = _delegated("_acts", Acts.give_up)
    cancel = _delegated("_acts", Acts.cancel)
    give_up_many = _delegated("_acts", Acts.give_up_many)
    cancel_many = _delegated("_acts", Acts.cancel_many)
    migrate = _delegated("_acts", Acts.migrate)
    migrate_many = _delegated("_acts", Acts.migrate_many)
    dismiss = _delegated("_acts", Acts.dismiss)
    pause = _delegated("_acts", Acts.pause)
    resume = _delegated("_acts", Acts.resume)
    purge = _delegated("_acts", Acts.purge)
    recheck = _delegated("_acts", Acts.recheck)
    discard = _delegated("_acts", Acts.discard)


async def _in_thread(call: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    import asyncio  # It is slow to import, and most programs do without it.

    return await asyncio.to_thread(call, *args, **kwargs)


def _awaitable(
    method: Callable[Concatenate[Engine, P], T],
) -> Callable[Concatenate["AsyncEngine", P], Awaitable[T]]:
    @wraps(method)
    async def call(self: "AsyncEngine", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _in_thread(method, self.engine, *args, **kwargs)

    return call


class AsyncEngine:
    """The engine for asyncio programs. It uses the store on other threads, and blocks no loop.

    Async handlers run on the loop that awaits `run` or `run_until_idle`.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.task, self.function = engine.task, engine.function
        self.subscribe, self.stop, self.now = engine.subscribe, engine.stop, engine.now
        self.use_policies, self.store_name = engine.use_policies, engine.store_name

    @classmethod
    async def open(cls, location: Path, **options: Any) -> Self:
        return cls(await _in_thread(Engine.open, location, **options))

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
        import asyncio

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
