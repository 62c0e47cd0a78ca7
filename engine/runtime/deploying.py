"""Deployments: each change to a process is a new version, which takes over its start events."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from attrs import evolve

from unstuck.engine.runtime import starts
from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.names import MAX_NAME, storable
from unstuck.engine.runtime.older_models import older_version
from unstuck.engine.runtime.records import Deployment
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import equal
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import DeploymentRow, DiagramRow, LatestRow, StartRow
from unstuck.models import codecs
from unstuck.models.elements import CallActivity, Condition
from unstuck.models.files import read_bounded
from unstuck.models.process import ModelError, NotExecuted, Process
from unstuck.models.validation import describe, validate
from unstuck.models.values import FrozenMap

_CONDITIONAL_START = "conditional start event, which only `start(event=...)` fires"


class ModelFile(NamedTuple):
    """A BPMN file, read once, since it may be a pipe."""

    processes: tuple[Process, ...]
    document: bytes


def read_model_file(path: str | os.PathLike[str]) -> ModelFile:
    from unstuck.models.bpmn import parse_bpmn
    from unstuck.models.bpmn.document import MAX_FILE_BYTES

    document = read_bounded(path, MAX_FILE_BYTES)
    return ModelFile(parse_bpmn(document, str(path)), document)


def check(process: Process) -> None:
    validate(process)
    for name in (process.id, *process.by_id):
        if storable(name) != name:
            problem = f"the id {storable(name, 40)!r} is over {MAX_NAME} characters, or is not text"
            raise ModelError(problem, process.source)


def deploy(
    transaction: Transaction,
    processes: Collection[Process],
    documents: Mapping[str, bytes],
    rollback: bool,
) -> list[Deployment]:
    """Whatever refuses the deployment does so before anything is written."""
    rows = {process.id: list(starts.rows(process, transaction.now)) for process in processes}
    store, catalog = transaction.store, transaction.catalog
    for process in processes:
        # A file that is only read afresh keeps its timers, or one that has fired would fire again.
        latest = catalog.latest_version(process.id) or 0
        if older_version(catalog, process, latest) == latest:
            armed = store.select(StartRow, equal(process=process.id))
            timers = {row.event: row for row in armed if row.topic is None}
            rows[process.id] = [timers.get(row.event, row) for row in rows[process.id]]
    deployments = add_versions(transaction, processes, rollback)
    for each in (it for it in deployments if it.version == it.latest):
        armed = store.select(StartRow, equal(process=each.process))
        if each.new:
            store.remove_where(StartRow, equal(process=each.process))
        # A message that an earlier version held back is still for this one.
        since = {row.topic: row.since for row in armed}
        unarmed = [
            row._replace(since=since.get(row.topic, row.since))
            for row in rows[each.process]
            if each.new or all(row.event != it.event for it in armed)
        ]
        store.put(StartRow, unarmed)
        # A change of layout alone makes no version.
        if each.process in documents:
            diagram = DiagramRow(each.process, each.version, documents[each.process])
            if store.get(DiagramRow, *diagram[:2]) != diagram:
                store.put(DiagramRow, [diagram])
    return deployments


def add_versions(
    transaction: Transaction, processes: Collection[Process], rollback: bool = True
) -> list[Deployment]:
    """Content that an earlier version had makes a new one only in a `rollback`.

    A caller changes with each callee that is bound to its deployment.
    """
    store, catalog = transaction.store, transaction.catalog
    latest = {process.id: catalog.latest_version(process.id) or 0 for process in processes}
    callees = {process.id: _bound_callees(process, latest) for process in processes}
    known = _known(catalog, processes, callees, latest, 1, {})
    if not rollback and not all(known.values()):
        older = {it.id: older_version(catalog, it, latest[it.id]) for it in processes}
        # The file of a latest version is read afresh, unless it comes with outdated ones.
        if all(version in (None, latest[id]) for id, version in older.items()):
            older = {}
        known = _known(catalog, processes, callees, latest, max(latest.values()), older)
    versions = {id: max(known[id], default=latest[id] + 1) for id in latest}

    deployments = []
    for process in processes:
        id, version = process.id, versions[process.id]
        if is_new := version > latest[id]:
            together = FrozenMap({callee: versions[callee] for callee in callees[id]})
            model = codecs.dumps(evolve(process, deployed_with=together))
            store.insert(DeploymentRow(id, version, transaction.now, model))
            store.put(LatestRow, [LatestRow(id, version)])
            catalog.latest[id] = version
        remarks = _not_executed(process), process.departures
        deployments.append(Deployment(id, version, is_new, *remarks, max(version, latest[id])))
    return deployments


def _known(
    catalog: Catalog,
    processes: Collection[Process],
    callees: Mapping[str, list[str]],
    latest: Mapping[str, int],
    depth: int,
    older: Mapping[str, int | None],
) -> dict[str, dict[int, FrozenMap]]:
    """Which of each one's last so many versions are the same, and bound to callees that are."""
    known: dict[str, dict[int, FrozenMap]] = {process.id: {} for process in processes}
    for process in processes:
        for version in range(latest[process.id], 0, -1)[:depth]:
            with suppress(DamagedError):
                stored = catalog.process(process.id, version)
                is_same = stored == evolve(process, deployed_with=stored.deployed_with)
                is_bound_alike = sorted(stored.deployed_with) == callees[process.id]
                if is_bound_alike and (is_same or version == older.get(process.id)):
                    known[process.id][version] = stored.deployed_with
    while outdated := [
        (id, version)
        for id, versions in known.items()
        for version, together in versions.items()
        if any(number not in known[callee] for callee, number in together.items())
    ]:
        for id, version in outdated:
            del known[id][version]
    return known


def _bound_callees(process: Process, deployed: Collection[str]) -> list[str]:
    """Those of this deployment that the process may call by a binding to it."""
    callees: set[str] = set()
    for call in process.nodes:
        if not isinstance(call, CallActivity) or not call.binding.startswith("deployment"):
            continue
        if not call.callee.constant:
            callees.update(deployed)
        elif (callee := str(call.callee.evaluate({}))) in deployed:
            callees.add(callee)
        elif call.binding == "deployment":
            problem = f"calls the {callee!r} that is deployed with it, so deploy the two together"
            raise ModelError(f"{describe(call)} {problem}", process.source, call.line)
    return sorted(callees)


def _not_executed(process: Process) -> tuple[NotExecuted, ...]:
    return process.not_executed + tuple(
        NotExecuted(_CONDITIONAL_START, event.id, event.line)
        for event in process.start_events[None]
        if isinstance(event.trigger, Condition)
    )
