"""The part of the engine's API that drives: deployments, starts, messages and user tasks."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from unstuck.engine import core
from unstuck.engine.core import RefusedError
from unstuck.engine.core.step import Sent
from unstuck.engine.runtime import mail, outbox
from unstuck.engine.runtime.facts import log
from unstuck.engine.runtime.handlers import BpmnError
from unstuck.engine.runtime.names import MAX_NAME, NotFoundError, key_text, split_id, storable
from unstuck.engine.runtime.operating import audit, operator
from unstuck.engine.runtime.policies import (
    Duration,
    seconds,
)
from unstuck.engine.runtime.queries import the_instance
from unstuck.engine.runtime.records import Deployment
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.runtime.variables import admitted
from unstuck.engine.stores.base import equal
from unstuck.engine.stores.rows import InstanceRow, WorkRow
from unstuck.models import commands
from unstuck.models.process import Process

T = TypeVar("T")
Path = str | os.PathLike[str]


class Driver:
    def __init__(self, unit_of_work: UnitOfWork, wake_workers: Callable[[], None]) -> None:
        self._unit_of_work, self._wake_workers = unit_of_work, wake_workers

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

    def start(
        self,
        process: str,
        variables: Mapping[str, Any] | None = None,
        *,
        key: str | int | None = None,
        event: str | None = None,
    ) -> str:
        """Start the latest version, and give the id. A process starts only once for each `key`."""
        return self.start_many(process, [variables], keys=[key], event=event)[0]

    def start_many(
        self,
        process: str,
        variables: Iterable[Mapping[str, Any] | None],
        *,
        keys: Iterable[str | int | None] | None = None,
        event: str | None = None,
    ) -> list[str]:
        """As `start`, once for each set of variables and with its key, all in one commit."""
        starts = [commands.Start(process, admitted(each), event) for each in variables]
        names = [None] * len(starts) if keys is None else list(map(_business_key, keys))
        if isinstance(keys, str) or len(names) != len(starts):
            raise RefusedError(f"`keys` must be a list of {len(starts):,}, one for each instance")
        return self._write(
            lambda transaction: list(map(partial(_start_once, transaction), starts, names))
        )

    def message(
        self,
        name: str,
        variables: Mapping[str, Any] | None = None,
        *,
        key: str | int | None = None,
        instance: str | None = None,
        keep_for: Duration = 0,
    ) -> list[str]:
        """Give the instance that had waited longest for it, or else those that it started.

        `key` is the correlation key. If nothing takes it, it is refused, or kept for a while.
        """
        sent = Sent("message", name, None if key is None else key_text(key), admitted(variables))
        life = seconds(keep_for)
        if life and instance is not None:
            raise RefusedError("a message to one instance cannot be kept")

        def send(transaction: Transaction) -> list[str]:
            if reached := _send(transaction, sent, instance):
                return reached
            if not life:
                raise RefusedError(f"nothing waits for the message {name!r}")
            outbox.post(transaction.store, sent, transaction.now, life)
            return []

        return self._write(send)

    def signal(
        self, name: str, variables: Mapping[str, Any] | None = None, *, instance: str | None = None
    ) -> list[str]:
        """Give the instances that it reached or started."""
        sent = Sent("signal", name, None, admitted(variables))
        return self._write(lambda transaction: _send(transaction, sent, instance))

    def complete(
        self,
        task: str,
        variables: Mapping[str, Any] | None = None,
        *,
        error: BpmnError | None = None,
        who: str | None = None,
        why: str | None = None,
    ) -> None:
        """Complete a user task, or end it in a BPMN `error`."""
        (instance, number), given = split_id(task, "work"), admitted(variables)
        origin, payload = operator(who, why), admitted(given | error.variables if error else None)

        def complete(transaction: Transaction) -> None:
            opened = transaction.open(instance)
            row = transaction.store.get(WorkRow, instance, number)
            if row is None or row.state != "user":
                raise NotFoundError(f"no user task {task!r} is waiting")
            transaction.apply(opened, core.Lock(number))
            work = str(opened.state.jobs.rows[number].work)
            outcome: core.CoreCommand = commands.Complete(work, given)
            if error is not None:
                outcome = commands.Throw(work, error.code, error.message, payload)
            transaction.apply(opened, outcome, origin)
            audit(transaction, "throw" if error else "complete", task, origin, given)

        self._write(complete)

    def _write(self, change: Callable[[Transaction], T]) -> T:
        result = self._unit_of_work.write(change)
        self._wake_workers()
        return result


def _processes_in(model: Path | Process) -> tuple[Process, ...]:
    if isinstance(model, Process):
        return (model,)
    from unstuck.models.bpmn import read_bpmn

    return read_bpmn(model)


def _business_key(key: str | int | None) -> str | None:
    name = None if key is None else key_text(key)
    if name is not None and (not name or storable(name) != name):
        raise RefusedError(f"a key is text of 1 to {MAX_NAME} characters")
    return name


def _start_once(transaction: Transaction, command: commands.Start, key: str | None) -> str:
    if key is not None:
        where = equal(business_key=key, process=storable(command.process))
        for row in transaction.store.select(InstanceRow, where):
            return row.id
    return transaction.start(command, key).row.id


def _send(transaction: Transaction, sent: Sent, instance: str | None) -> list[str]:
    if instance is None:
        return mail.deliver(transaction, sent)
    opened = transaction.open(the_instance(transaction, instance).id)
    transaction.catch_up(opened)
    waits = opened.state.subscriptions.rows.values()
    is_awaited = any((each.kind, each.name) == (sent.kind, sent.name) for each in waits)
    transaction.apply(opened, mail.command_of(sent))
    return [opened.row.id] if is_awaited else []
