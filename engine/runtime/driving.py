"""The part of the engine's API that drives: deployments, starts, messages and user tasks."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from unstuck.engine import core
from unstuck.engine.core import RefusedError
from unstuck.engine.core.step import Sent
from unstuck.engine.runtime import mail
from unstuck.engine.runtime.facts import log
from unstuck.engine.runtime.handlers import BpmnError, throw_of
from unstuck.engine.runtime.indexing import correlation_of
from unstuck.engine.runtime.names import (
    MAX_NAME,
    AlreadyStartedError,
    NotFoundError,
    key_text,
    split_id,
    storable,
)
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
from unstuck.engine.stores.base import Where, equal
from unstuck.engine.stores.rows import InstanceRow, ReceiptRow, WorkRow
from unstuck.models import commands
from unstuck.models.process import Process

if TYPE_CHECKING:
    from psycopg import Connection

    from unstuck.engine.runtime.deploying import ModelFile

# For how many seconds, at least, a repeat of a message's id is known as one.
_IDS_REMEMBERED = 7 * 86_400

T = TypeVar("T")
Path = str | os.PathLike[str]


class Writer:
    def __init__(self, unit_of_work: UnitOfWork, wake_workers: Callable[[], None]) -> None:
        self._unit_of_work, self._wake_workers = unit_of_work, wake_workers

    def deploy(
        self,
        *models: "Path | Process | ModelFile",
        rollback: bool = False,
        who: str | None = None,
        why: str | None = None,
    ) -> list[Deployment]:
        """Deploy BPMN files or built processes, all or none.

        Content that a version already has changes nothing. With `rollback`, an earlier version's
        content becomes the latest again.
        """
        from unstuck.engine.runtime import deploying

        processes: dict[str, Process] = {}
        documents: dict[str, bytes] = {}
        for model in models:
            if not isinstance(model, (Process, deploying.ModelFile)):
                model = deploying.read_model_file(model)
            for process in [model] if isinstance(model, Process) else model.processes:
                deploying.check(process)
                if processes.setdefault(process.id, process) != process:
                    raise RefusedError(f"two different processes have the id {process.id!r}")
                if not isinstance(model, Process):
                    documents[process.id] = model.document

        def deploy(transaction: Transaction) -> list[Deployment]:
            deployed = deploying.deploy(transaction, processes.values(), documents, rollback)
            for each in deployed:
                if each.new:
                    audit(transaction, "deploy", each.process, operator(who, why))
            return deployed

        deployments = self._write(deploy)
        for each in deployments:
            if each.version != each.latest:
                known = each.process, each.version, each.latest
                log.warning("%r was deployed before, as version %d; the latest stays %d", *known)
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
        exist_ok: bool = True,
        connection: "Connection[Any] | None" = None,
    ) -> str:
        """Start the latest version, and give the id. A process starts once for each instance `key`.

        If the instance key has been used, it gives that instance's id, or without `exist_ok` it
        raises `AlreadyStartedError`. With a psycopg `connection`, it joins that one's transaction.
        """
        command, name = commands.Start(process, admitted(variables), event), _business_key(key)
        return self._write(partial(_start_once, [command], [name], exist_ok), connection)[0]

    def start_many(
        self,
        process: str,
        variables: Iterable[Mapping[str, Any] | None],
        *,
        keys: Iterable[str | int | None] | None = None,
        event: str | None = None,
        connection: "Connection[Any] | None" = None,
    ) -> list[str]:
        """As `start`, for each set of variables and its instance key, all in one commit."""
        starts = [commands.Start(process, admitted(each), event) for each in variables]
        names: list[str | None] = [None] * len(starts)
        if keys is not None:
            names = list(map(_business_key, keys))
        if isinstance(keys, str) or len(names) != len(starts):
            raise RefusedError(f"`keys` must be a list of {len(starts):,}, one for each instance")
        return self._write(partial(_start_once, starts, names, True), connection)

    def message(
        self,
        name: str,
        variables: Mapping[str, Any] | None = None,
        *,
        key: str | int | None = None,
        instance: str | None = None,
        keep_for: Duration = 0,
        id: str | int | None = None,
        connection: "Connection[Any] | None" = None,
    ) -> list[str]:
        """Give the instances that took it or that it started. `key` is the correlation key.

        If nothing takes it, it is refused, or kept for a while. A repeat of an `id` changes
        nothing, and gives what the first gave. A `connection` is as for `start`.
        """
        sent = Sent("message", _text(name), _given_text(key), admitted(variables))
        life = seconds(keep_for)

        def send(transaction: Transaction) -> list[str]:
            if instance is None:
                return mail.send(transaction, sent, life, None)
            opened = transaction.open(the_instance(transaction, instance).id)
            transaction.catch_up(opened)
            if opened.state.status != "active":
                raise RefusedError(f"the instance has ended: it is {opened.state.status}")
            return mail.send(transaction, sent, life, opened.row.id)

        if id is None:
            return self._write(send, connection)
        receipt = correlation_of(repr((sent.name, sent.key, instance, key_text(id))))
        return self._write(partial(_once, send, receipt, max(life, _IDS_REMEMBERED)), connection)

    def signal(
        self, name: str, variables: Mapping[str, Any] | None = None, *, instance: str | None = None
    ) -> list[str]:
        """Give the instances that it reached or started."""
        sent = Sent("signal", _text(name), None, admitted(variables))

        def send(transaction: Transaction) -> list[str]:
            if instance is None:
                return mail.broadcast(transaction, sent)
            opened = transaction.open(the_instance(transaction, instance).id)
            transaction.catch_up(opened)
            command = commands.SendSignal(name, sent.variables)
            if not opened.state.subscriptions.awaiting("signal", name):
                transaction.apply(opened, command)  # An instance that has ended refuses it.
                return []
            mail.deliver_to(transaction, opened.row.id, sent, command)
            return [opened.row.id]

        return self._write(send)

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
        origin, throw = operator(who, why), None if error is None else throw_of(error, "")
        payload = admitted(given | throw.variables if throw else None)

        def complete(transaction: Transaction) -> None:
            opened = transaction.open(instance)
            row = transaction.store.get(WorkRow, instance, number)
            if row is None or row.state != "user":
                raise NotFoundError(f"no user task {task!r} is waiting")
            transaction.apply(opened, core.Lock(number))
            work = str(opened.state.jobs.rows[number].work)
            outcome: core.CoreCommand = commands.Complete(work, given)
            if throw is not None:
                outcome = commands.Throw(work, throw.code, throw.message, payload)
            action = "throw" if error else "complete"
            note = "act", number, action, origin.who, origin.why
            transaction.apply_noted(opened, outcome, note, origin)
            audit(transaction, action, task, origin, given)

        self._write(complete)

    def _write(self, change: Callable[[Transaction], T], connection: object = None) -> T:
        if connection is not None:
            return self._unit_of_work.joining(connection).write(change)
        result = self._unit_of_work.write(change)
        self._wake_workers()
        return result


def _business_key(key: str | int | None) -> str | None:
    name = None if key is None else key_text(key)
    if name is not None and (not name or storable(name) != name):
        raise RefusedError(f"an instance key is text of 1 to {MAX_NAME} characters")
    return name


def _start_once(
    starts: list[commands.Start], keys: list[str | None], exist_ok: bool, transaction: Transaction
) -> list[str]:
    """All are of one process. An instance key that has been used gives its instance."""
    ids, used = [], dict[str | None, str]()
    if named := set(filter(None, keys)):
        where: Where = [("business_key", "set", True), ("business_key", "in", named)]
        where = [*where, *equal(process=storable(starts[0].process))]
        used = {row.business_key: row.id for row in transaction.store.select(InstanceRow, where)}
    for command, key in zip(starts, keys, strict=True):
        if key in used and not exist_ok:
            raise AlreadyStartedError(used[key])
        ids.append(used.get(key) or transaction.start(command, key).row.id)
        if key is not None:
            used[key] = ids[-1]
    return ids


def _text(name: str) -> str:
    """Bytes of a command line that are not UTF-8 come as halves of surrogate pairs."""
    if not isinstance(name, str) or name.encode(errors="replace").decode() != name:
        raise RefusedError(f"a name or a correlation key must be UTF-8 text, and {name!a} is not")
    return name


def _given_text(key: str | int | None) -> str | None:
    return None if key is None else _text(key_text(key))


def _once(
    send: Callable[[Transaction], list[str]], receipt: str, life: float, transaction: Transaction
) -> list[str]:
    store, now = transaction.store, transaction.now
    if (row := store.get(ReceiptRow, receipt)) is not None and now < row.expires_at:
        return row.instances.split()
    store.remove_where(ReceiptRow, [("expires_at", "<=", now)])
    reached = send(transaction)
    # Of two racing repeats, one is rolled back here, and finds this row when it tries again.
    store.insert(ReceiptRow(receipt, now + life, " ".join(reached)))
    return reached
