"""Recognising a BPMN file that was deployed before its store was upgraded.

Format 1 kept no file, and its reader saw less in one. So the same file now gives another model.
"""

from contextlib import suppress
from typing import Any

from attrs import evolve, fields

from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.upgrade import upgraded_at
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import DeploymentRow
from unstuck.models.elements import EndEvent, Message, Node, ThrowEvent
from unstuck.models.process import Process

_NEWER_FIELDS = {
    *("assignee", "candidate_groups", "due_date", "form_key", "error_rules"),
    *("compensated_live", "compensated_once", "compensated_whole", "exposes", "keeps_locals"),
    *("eager", "hidden", "partial_results", "per_process", "sees_inputs"),
}


def older_version(catalog: Catalog, process: Process, latest: int) -> int | None:
    """The version from before the upgrade that was read from this file.

    There is none once the file has been deployed again, since it can then be compared exactly.
    """
    if process.source is None or (upgraded := upgraded_at(catalog.store)) is None:
        return None
    for version in range(latest, 0, -1):
        with suppress(DamagedError):
            if _is_same_file(catalog.process(process.id, version), process):
                row = catalog.store.get(DeploymentRow, process.id, version)
                return version if row and row.deployed_at < upgraded else None
    return None


def _is_same_file(stored: Process, read: Process) -> bool:
    def sending(node: Node) -> Node:
        """Every message throw used to send, even where its own engine sends nothing."""
        result = getattr(stored.by_id.get(node.id), "result", None)
        if isinstance(node, ThrowEvent | EndEvent) and isinstance(result, Message):
            return evolve(node, result=node.result or result)
        return node

    before = evolve(stored, nodes=_in_format_1(stored.nodes), deployed_with=read.deployed_with)
    return before == evolve(read, nodes=_in_format_1(tuple(map(sending, read.nodes))))


def _in_format_1(part: Any) -> Any:
    """Elements, or a part of one, with the fields that format 1 lacked at their defaults."""
    if type(part) is tuple:
        return tuple(map(_in_format_1, part))
    if type(part).__module__ != Node.__module__:
        return part
    values = {
        it.name: it.default if it.name in _NEWER_FIELDS else _in_format_1(getattr(part, it.name))
        for it in fields(type(part))
    }
    return type(part)(**values)
