"""The switches on a node that no BPMN attribute stands for, by name.

A dialect turns them on (see `conventions`). A file that we wrote lists them in `unstuck:settings`.
"""

from collections.abc import Collection
from typing import Any, TypeVar

from attrs import evolve, has

from unstuck.models.elements import Node

SETTINGS = (
    "per_process",
    "eager",
    "partial_results",
    "sees_inputs",
    "keeps_locals",
    "compensated_once",
    "compensated_live",
    "compensated_whole",
)

Part = TypeVar("Part")

_PARTS = ("trigger", "result", "loop")


def settings_of(node: Node) -> list[str]:
    parts = (node, *(getattr(node, part, None) for part in _PARTS))
    return [name for name in SETTINGS if any(getattr(part, name, False) for part in parts)]


def with_settings(node: Part, names: Collection[str]) -> Part:
    """Each is turned on where it belongs: on the node, its event or its loop."""
    if not names or not has(type(node)):
        return node
    changes: dict[str, Any] = {name: True for name in names if hasattr(node, name)}
    for part in _PARTS:
        if hasattr(node, part):
            changes[part] = with_settings(getattr(node, part), names)
    return evolve(node, **changes)  # type: ignore[misc]
