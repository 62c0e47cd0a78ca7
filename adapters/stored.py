"""The durable engine's adapter: a real `Engine` on any store, with the tester as its worker.

Work is found, deadlines are met and queries are answered from the store's indexes, so the same
scenarios that judge the core also judge what each store makes of it.
"""

from collections.abc import Callable
from typing import NoReturn, Self

from msgspec.structs import replace

from unstuck.adapters.reference import MAX_DEADLINES_IN_ONE_ADVANCE, ReferenceAdapter
from unstuck.engine import Engine, ManualClock, Policies, Policy, core
from unstuck.engine.core import RefusedError, jobs, views
from unstuck.engine.core.step import instant
from unstuck.engine.runtime.deploying import add_versions
from unstuck.engine.runtime.names import split_id
from unstuck.engine.runtime.transaction import Opened, Transaction
from unstuck.engine.stores import open_store
from unstuck.engine.stores.memory import MemoryStore
from unstuck.engine.stores.rows import InstanceRow
from unstuck.models import commands
from unstuck.models.commands import Command, Load, Query
from unstuck.models.observation import Loaded

_WORKER = "tester", "retry"


class StoredAdapter(ReferenceAdapter):
    """Give it a store of its own: it deploys there, and leaves its instances behind."""

    def __init__(self, location: str = ":memory:") -> None:
        super().__init__()
        self._location, self._clock, self._policies = location, ManualClock(), Policies()
        self._memory = MemoryStore() if location == ":memory:" else None
        self._instance = ""
        self._open()

    def close(self) -> None:
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self, command: Load) -> Loaded:
        self.library = core.Library()
        loaded = super().load(command)
        if loaded.rejected is None:
            # Only a command starts an instance here, so no start event is armed.
            latest = [versions[-1] for versions in self.library.versions.values()]
            self._unit_of_work.write(lambda transaction: add_versions(transaction, latest))
            self._policies = Policies(defaults=Policy(incident_retries=command.incident_policy))
            self._unit_of_work.catalog.use(self._policies)
        return loaded

    def fork(self) -> NoReturn:
        raise TypeError("a store cannot be forked: explore the reference adapter")

    def _open(self) -> None:
        store = self._memory or open_store(self._location)
        self.engine = Engine(store, self._policies, self._clock)
        self._unit_of_work = self.engine._unit_of_work
        self._unit_of_work.catalog.is_a_client = False
        self._unit_of_work.catalog.jitter = lambda wait: wait
        self._unit_of_work.on_commit = lambda transaction: self._steps.extend(
            step for _, _, steps in transaction.written for step in steps
        )

    def _carry_out(self, command: Command) -> None:
        if not isinstance(command, commands.Start):
            self._running()
        try:
            self._send(command)
            self._take_all_work()
        finally:
            self._clock.advance(self.now - self._clock.now())
            if self._instance:
                self.state = self._unit_of_work.read(lambda each: each.open(self._instance).state)

    def _send(self, command: Command) -> None:
        engine, instance = self.engine, self._instance
        match command:
            case commands.Start(process, variables, event):
                self._clock.advance(-self.now)
                self._instance, self.now = engine.start(process, variables, event=event), 0
            case commands.Retry(incident, variables):
                engine.retry(f"{instance}-{incident}", variables)
            case commands.Resolve(incident, variables, output):
                engine.resolve(f"{instance}-{incident}", variables, output=output)
            case commands.GiveUp(incident):
                engine.give_up(f"{instance}-{incident}")
            case commands.Cancel(compensate):
                engine.cancel(instance, compensate=compensate)
            case commands.SendMessage(name, variables, key):
                engine.message(name, variables, key=key, instance=instance)
            case commands.SendSignal(name, variables):
                engine.signal(name, variables, instance=instance)
            case commands.Advance(seconds):
                self._advance(instant(self.now + seconds))
            case commands.Restart():
                self._restart()
            case commands.Corrupt(work):
                self._corrupt(work)
            case Query():
                pass
            case _:
                self._apply(command)

    def _change(self, change: Callable[[Transaction, Opened], object]) -> None:
        self._unit_of_work.write(
            lambda transaction: change(transaction, transaction.open(self._instance))
        )

    def _apply(self, command: core.CoreCommand) -> None:
        self._change(lambda transaction, opened: transaction.apply(opened, command))

    def _take_all_work(self) -> None:
        def lock(transaction: Transaction, opened: Opened) -> None:
            for each in waiting:
                number = split_id(each.id, "work")[1]
                transaction.apply(opened, core.Lock(number))
                opened.locks[number] = _WORKER

        if waiting := self.engine.work(instance=self._instance, state=("offered", "user")):
            self._change(lock)

    def _advance(self, target: float) -> None:
        self._unit_of_work.read(lambda transaction: self._check_advance(transaction, target))
        while (due := self._stored_deadline()) is not None and due <= target:
            self._clock.advance(due - self.now)
            self.now = due
            self._change(Transaction.catch_up)
            self._take_all_work()
        self.now = target

    def _stored_deadline(self) -> float | None:
        row = self._unit_of_work.read(lambda each: each.store.get(InstanceRow, self._instance))
        return row.due if row else None

    def _check_advance(self, transaction: Transaction, target: float) -> None:
        """On a copy, since what is committed cannot be taken back."""
        state = transaction.open(self._instance).state.fork()
        for _ in range(MAX_DEADLINES_IN_ONE_ADVANCE):
            if (deadline := state.deadlines.first()) is None or deadline.due > target:
                return
            core.apply(state, core.Tick(), transaction.catalog, deadline.due)
        raise RefusedError(f"that would pass over {MAX_DEADLINES_IN_ONE_ADVANCE:,} deadlines")

    def _restart(self) -> None:
        def release(transaction: Transaction, opened: Opened) -> None:
            for work in list(views.work(opened.state)):
                transaction.apply(opened, core.Release(work.id))

        self.engine.close()
        self._open()
        self._change(release)

    def _corrupt(self, work: str) -> None:
        def corrupt(transaction: Transaction, opened: Opened) -> None:
            execution = opened.state.executions.rows[jobs.locked_job(opened.state, work).id]
            execution.track = replace(execution.track, state="completed")
            transaction.apply(opened, commands.Complete(work))

        self._change(corrupt)

    def _matches(self, query: Query) -> tuple[str, ...]:
        found = self.engine.incidents(
            instance=self._instance,
            node=query.node,
            cause_class=query.cause_class,
            state=query.state,
            older_than=min(max(query.older_than or 0, 0), 1e10),
        )
        # The engine's filters also find a failure by where it began, within a called child.
        return tuple(
            each.id.removeprefix(f"{self._instance}-")
            for each in found
            if query.node in (None, each.node) and query.cause_class in (None, each.cause_class)
        )
