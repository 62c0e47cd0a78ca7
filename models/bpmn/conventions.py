"""What Camunda 7 and Camunda 8 do without the file saying so, as plain settings on its nodes."""

from collections.abc import Callable, Iterator

from attrs import evolve

from unstuck.models.bpmn.settings import with_settings
from unstuck.models.elements import Message, Node
from unstuck.models.process import Process


def with_conventions(process: Process, engine: str | None) -> Process:
    if engine not in _CONVENTIONS:
        return process
    settings = _CONVENTIONS[engine]
    nodes = (with_settings(node, set(settings(process, node))) for node in process.nodes)
    return evolve(process, nodes=tuple(nodes))


def _camunda8(process: Process, node: Node) -> Iterator[str]:
    if isinstance(getattr(node, "trigger", None), Message):
        yield "per_process"


_CONVENTIONS: dict[str | None, Callable[[Process, Node], Iterator[str]]] = {"camunda8": _camunda8}
