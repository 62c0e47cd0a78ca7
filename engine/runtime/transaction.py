"""The one way in which anything stored is changed.

A transaction opens instances, applies commands to their cached states in place, and writes what
changed. If it does not commit, the store forgets those states. An instance that cannot be read, or
whose step breaks off, is set aside alone, and the others in the transaction go on.
"""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec

from unstuck.engine import core
from unstuck.engine.core import RefusedError, State, Step
from unstuck.engine.log import log_failures
from unstuck.engine.runtime import history, outbox
from unstuck.engine.runtime.catalog import Catalog, MissingFunctionError
from unstuck.engine.runtime.history import Event
from unstuck.engine.runtime.indexing import IndexChanges, correlation_of, instance_row
from unstuck.engine.runtime.names import NotFoundError, new_id, storable
from unstuck.engine.runtime.records import Fact
from unstuck.engine.stores.base import Store, equal
from unstuck.engine.stores.errors import DamagedError, StoreError, UnavailableError
from unstuck.engine.stores.rows import InstanceRow, SubscriptionRow, WaitRow, WorkRow
from unstuck.models.commands import Start
from unstuck.models.records import ANONYMOUS, TOP, Origin

_TICK = core.Tick()

log = logging.getLogger("unstuck")


class Opened(msgspec.Struct, eq=False):
    """An instance within a transaction, with the `steps`, `locks` and `history` not yet written.

    Steps with nothing to tell are not kept: in a large commit they would keep the collector busy.
    """

    row: InstanceRow
    state: State
    opened_at: float
    changed_at: float
    last_id: int = 0  # of the records that have been indexed
    history: list[Event] = []
    steps: list[Step] = []
    locks: dict[int, tuple[str, str]] = {}


class Transaction(msgspec.Struct, eq=False):
    store: Store
    catalog: Catalog
    now: float
    _writes: bool
    is_heard: bool  # whether anyone wants its facts
    unwritten: dict[str, Opened]  # with those that earlier transactions left for this one
    opened: dict[str, Opened] = {}
    damaged: dict[str, str] = {}
    _rows: dict[str, InstanceRow] = {}
    # For after the commit: each instance's row before and after, with its steps; other facts.
    written: list[tuple[InstanceRow, InstanceRow, list[Step]]] = []
    facts: list[Fact] = []
    to_log: list[tuple[str, Callable[[], object]]] = []  # each with its instance

    def lock(self, instances: Iterable[str]) -> None:
        """All at once and in order, so that two transactions never wait for each other."""
        if self.store.undoes and (wanted := set(instances).difference(self._rows, self.opened)):
            self.hold(self.store.lock(InstanceRow, wanted))

    def hold(self, rows: Iterable[InstanceRow]) -> None:
        """Note rows that the store has locked."""
        for row in rows:
            self._rows.setdefault(row.id, row)

    def open(self, instance: str) -> Opened:
        if (opened := self.opened.get(instance)) is not None:
            return opened
        if (opened := self.unwritten.get(instance)) is not None:
            self.opened[instance], opened.changed_at = opened, self.now
            opened.history += [(history.LATER, self.now)]
            return opened
        row = self._rows.get(instance) or self.store.get(InstanceRow, instance, lock=self._writes)
        if row is None:
            raise NotFoundError(f"there is no instance {instance!r}")
        if row.damage is not None and self._writes:
            raise DamagedError(f"the instance {instance} is set aside: {row.damage}")
        return self._load(row)

    def restore(self, instance: str) -> None:
        """Put an instance that was set aside back into the queues, if it can be read."""
        if (row := self.store.get(InstanceRow, instance, lock=True)) is not None:
            opened = self._load(row)
            if row.damage is not None:
                state, opened.last_id = opened.state, 0
                for table in (state.executions, state.jobs, state.incidents, state.subscriptions):
                    table.touch_all()
                self.reindex(opened)

    def start(self, command: Start, key: str | None = None, start_key: str | None = None) -> Opened:
        """`key` is the instance key, and `start_key` the correlation key of a start message."""
        step = core.start(command, self.catalog, self.now)
        top = step.state.top
        row = InstanceRow(new_id(), top.process, top.version, key, "active", self.now)
        if start_key:
            row = row._replace(start_key=correlation_of(start_key))
        if key is not None:
            self.store.insert(row)  # now, so that one of two racing starts meets the other
        opened = self.opened[row.id] = Opened(row, step.state, self.now, self.now)
        self._keep(opened, step)
        return opened

    def apply(self, opened: Opened, command: core.CoreCommand, origin: Origin = ANONYMOUS) -> Step:
        """What is overdue fires first: a late outcome does not beat its deadline."""
        state = opened.state
        if self.damaged and opened.row.id in self.damaged:
            raise DamagedError(f"the instance {opened.row.id} is set aside")
        if state.deadlines.rows and command is not _TICK:
            self.catch_up(opened)
        try:
            step = core.apply(state, command, self.catalog, self.now, origin)
        except (RefusedError, UnavailableError, MissingFunctionError):
            raise
        except BaseException as error:
            if self.store.undoes and not _is_the_instances_fault(error):
                raise
            damage = self.set_aside(opened.row, _broke_off(error))
            if not isinstance(error, Exception):
                raise
            raise damage from error
        self._keep(opened, step)
        return step

    def lock_job(
        self, opened: Opened, job: int, step: Step | None, holder: tuple[str, str]
    ) -> None:
        """As a part of the `step` that offered it, if that is in this transaction."""
        if step is None:
            self.apply(opened, core.Lock(job))
        else:
            core.lock(step, job)
            self.unwritten[opened.row.id] = opened
        opened.locks[job] = holder

    def apply_noted(
        self,
        opened: Opened,
        command: core.CoreCommand,
        note: Event,
        origin: Origin = ANONYMOUS,
    ) -> None:
        """Unless it is refused, the history has the note before all that follows from it."""
        self.catch_up(opened)
        place = len(opened.history)
        self.apply(opened, command, origin)
        opened.history.insert(place, note)

    def catch_up(self, opened: Opened) -> None:
        if (deadline := opened.state.deadlines.first()) and deadline.due <= self.now:
            self.apply(opened, _TICK)

    def reindex(self, opened: Opened) -> None:
        """Write its row, and those of its changed records, although it took no step."""
        self.unwritten[opened.row.id] = opened

    def flush_lazily(self) -> None:
        """In memory, rows serve only queries, and every transaction flushes before its first.

        So an instance's rows may wait while its one token goes from job to job. Anything else that
        is new would have a row that says since when it has waited.
        """
        for opened in self.opened.values():
            jobs, newest = opened.state.jobs.rows, reversed(opened.state.executions.rows)
            job = jobs.get(next(newest)) if len(jobs) == 1 else None
            if job is None or job.work is None or next(newest) > opened.last_id:
                return self.flush()
            if opened.steps or opened.state.subscriptions.changed:
                return self.flush()
        return None

    def flush(self) -> None:
        """Write what has changed so far, so that this transaction's own queries see it."""
        if not self.unwritten:
            return
        store, now, changes = self.store, self.now, IndexChanges(self.catalog, self.now)
        ended = []  # Each may have held back a message that would start another.
        unwritten = list(self.unwritten.values())
        self.unwritten.clear()
        for opened in unwritten:
            changes.now = opened.changed_at
            before, state, steps = opened.row, opened.state, opened.steps
            try:
                after = instance_row(before, state, changes.now)
                changes.add(after, state, opened.locks, opened.last_id)
                events = (
                    history.pack((opened.opened_at, opened.history)) if opened.history else None
                )
                after = store.stage(before, after, state, events)
            except Exception as error:
                if store.undoes and not _is_the_instances_fault(error):
                    raise
                # Its index rows may be among the others' already, so none of this can be kept.
                raise UnwritableError(before, _broke_off(error)) from error
            opened.row, opened.history, opened.opened_at = after, [], now
            opened.last_id = state.summaries.rows[TOP].last_id
            if before.start_key != after.start_key:
                ended.append(before)
            if steps or self.is_heard:
                opened.steps = []
                self.written.append((before, after, steps))
                for step in steps:
                    for sent in step.sent:
                        outbox.post_thrown(store, sent, now, after.id)
        store.write_staged()
        changes.write(store)
        if changes.subscriptions or ended:
            outbox.wake_for(store, changes.subscriptions, ended, now)

    def log(self, level: int, instance: str, *message: Any) -> None:
        """Once this has committed."""
        self.to_log += [(instance, partial(log.log, level, *message, extra={"instance": instance}))]

    def make_room(self) -> None:
        """Between the instances of a long list, when none is in hand: let go of their states."""
        if self.store.is_full:
            self.flush()
            self._rows |= {instance: each.row for instance, each in self.opened.items()}
            self.opened.clear()
            self.store.unload()

    def _keep(self, opened: Opened, step: Step) -> None:
        self.unwritten[opened.row.id] = opened
        history.record(opened.history, step)
        if step.facts or step.fault:
            self.to_log += [(opened.row.id, partial(log_failures, log, step, f"{opened.row.id}-"))]
        if step.sent or self.is_heard:
            opened.steps.append(step)

    def _load(self, row: InstanceRow) -> Opened:
        try:
            state = self.store.load(row, self.catalog)
        except DamagedError as error:
            raise self.set_aside(row, str(error)) from None
        last_id = state.summaries.rows[TOP].last_id
        opened = self.opened[row.id] = Opened(row, state, self.now, self.now, last_id)
        return opened

    def set_aside(self, row: InstanceRow, damage: str) -> DamagedError:
        """It keeps what was last committed, and leaves every queue."""
        self.store.forget(row.id)
        self.opened.pop(row.id, None)
        self.unwritten.pop(row.id, None)
        if self._writes and row.damage is None and row.revision:
            self.damaged[row.id] = damage
            self.to_log = [each for each in self.to_log if each[0] != row.id]
            self.log(logging.ERROR, row.id, "instance %s is set aside: %s", row.id, damage)
            self._rows[row.id] = row = row._replace(damage=storable(damage), due=None)
            self.store.put(InstanceRow, [row])
            for kind in (WorkRow, WaitRow, SubscriptionRow):
                self.store.remove_where(kind, equal(instance=row.id))
        return DamagedError(f"the instance {row.id} is damaged: {damage}")


class UnwritableError(Exception):
    """An instance's new state cannot be serialised. The arguments are its row, and why."""


def _is_the_instances_fault(error: BaseException) -> bool:
    """As opposed to this process's or the store's, which another try may not meet."""
    if isinstance(error, StoreError):
        return isinstance(error, DamagedError)
    return isinstance(error, Exception) and not isinstance(error, MemoryError)


def _broke_off(error: BaseException) -> str:
    if isinstance(error, DamagedError):
        return str(error)
    return f"a step broke off with {type(error).__name__}"
