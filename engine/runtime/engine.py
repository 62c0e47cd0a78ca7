"""The engine that a program embeds. It may be used from any thread."""

import os
from collections.abc import Callable
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any, Self, TypeVar

from attrs import evolve

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.clock import Clock, SystemClock
from unstuck.engine.runtime.driving import Driving
from unstuck.engine.runtime.facts import Subscriber, log
from unstuck.engine.runtime.lease import DEFAULT_LEASE
from unstuck.engine.runtime.names import MAX_NAME, storable
from unstuck.engine.runtime.operating import audit, operator
from unstuck.engine.runtime.policies import (
    UNSET,
    Duration,
    Policies,
    Policy,
    positive_seconds,
    seconds,
)
from unstuck.engine.runtime.records import Deployment, Fact
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.worker_pool import WorkerPool, stopping_on_signals
from unstuck.engine.stores import despite_conflicts, open_store
from unstuck.engine.stores.base import Store
from unstuck.models.process import Process

if TYPE_CHECKING:
    from unstuck.engine.runtime.aio import AsyncEngine

DEFAULT_CONCURRENCY = 8

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Path = str | os.PathLike[str]


class Engine(Driving):
    """When a call that changes something returns, the change is stored."""

    def __init__(
        self,
        store: Store,
        policies: Policies | None = None,
        clock: Clock | None = None,
        lease: float = DEFAULT_LEASE,
        busy_timeout: float = 10,
    ) -> None:
        self._policies, self._handlers_policies = policies or Policies(), dict[str, Policy]()
        self._catalog = Catalog(store, self._policies)
        self._unit_of_work = UnitOfWork(
            store, self._catalog, clock or SystemClock(store), busy_timeout
        )
        self._handlers = {}
        self._workers = WorkerPool(self._unit_of_work, self._handlers, lease)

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
    ) -> Self:
        """Open a SQLite file, `:memory:`, or a `postgresql://` address.

        A silent worker loses its locks after `lease`. A call waits `busy_timeout` for a lock.
        """
        if policies is not None and not isinstance(policies, Policies):
            from unstuck.engine.runtime.policy_file import read_policies

            policies = read_policies(policies)
        lease, patience = positive_seconds(lease), seconds(busy_timeout)
        store = despite_conflicts(patience, open_store, location, create)
        return cls(store, policies, clock, lease, patience)

    def close(self) -> None:
        """Stop any run, let running handlers finish, and let go of the store."""
        self._workers.close()
        for subscriber in list(self._unit_of_work.subscribers):
            subscriber.flush(timeout=1)
            subscriber.close()
        self._unit_of_work.close()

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
        from unstuck.engine.runtime.aio import AsyncEngine

        return AsyncEngine(self)

    # Setting up

    def deploy(
        self, *models: Path | Process, who: str | None = None, why: str | None = None
    ) -> list[Deployment]:
        """Deploy BPMN files or built processes, all or none. An unchanged one stays as it is."""
        from unstuck.engine.runtime import deploying

        processes: dict[str, Process] = {}
        for process in (each for model in models for each in _processes_in(model)):
            deploying.check(process)
            if processes.setdefault(process.id, process) != process:
                raise RefusedError(f"two different processes have the id {process.id!r}")

        def deploy(transaction: Transaction) -> list[Deployment]:
            deployed = deploying.deploy(transaction, processes.values())
            for each in deployed:
                if each.new:
                    audit(transaction, "deploy", each.process, operator(who, why))
            return deployed

        deployments = self._write(deploy)
        for each in deployments:
            for part in each.not_executed if each.new else ():
                where = each.process, part.element, part.line
                log.warning("%r, at %r on line %s, will not execute: %r", *where, part.what)
        return deployments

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
        until = self.now() + (seconds(wait) if wait else 0)
        self._workers.run(self._workers.acquire(is_resident=False), concurrency, until)

    def run(self, *, concurrency: int = DEFAULT_CONCURRENCY) -> None:
        """Work until `stop`, SIGTERM or SIGINT, and then finish what is running."""
        worker = self._workers.acquire(is_resident=True)
        with stopping_on_signals(worker.stop):
            self._workers.run(worker, concurrency, None)

    def stop(self) -> None:
        """Ask the runs under way to end, or if there is none, the next `run`."""
        self._workers.stop()

    def _write(self, change: Callable[[Transaction], T]) -> T:
        result = self._unit_of_work.write(change)
        self._workers.notify()
        return result


def _processes_in(model: Path | Process) -> tuple[Process, ...]:
    if isinstance(model, Process):
        return (model,)
    from unstuck.models.bpmn import read_bpmn

    return read_bpmn(model)
