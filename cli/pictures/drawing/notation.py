"""How BPMN draws each of the model's elements."""

from unstuck.cli.pictures.drawing.diagrams import Kind, Notation
from unstuck.models import elements
from unstuck.models.elements import Node

_EVENTS: dict[type, Kind] = {
    elements.StartEvent: "start",
    elements.CatchEvent: "catch",
    elements.BoundaryEvent: "catch",
    elements.ThrowEvent: "throw",
    elements.EndEvent: "end",
}
_TASK_SYMBOLS = {"job": "service", "user": "user"}


def notation_of(node: Node) -> Notation:
    if isinstance(node, elements.Gateway):
        return Notation("gateway", type(node).__name__.removesuffix("Gateway").lower())
    if not isinstance(node, elements.Activity):
        event = node.event_definition
        symbol = type(event).__name__.lower().replace("condition", "conditional") if event else ""
        return Notation(_EVENTS[type(node)], symbol, dashed=not getattr(node, "interrupting", True))
    markers = ["loop"] if isinstance(node.loop, elements.StandardLoop) else []
    if isinstance(node.loop, elements.MultiInstance):
        markers.append("sequential" if node.loop.sequential else "together")
    markers += ["compensate"] if node.for_compensation else []
    match node:
        case elements.SubProcess():
            return Notation("scope", "", tuple(markers), node.triggered_by_event)
        case elements.CallActivity():
            return Notation("call", "", (*markers, "collapsed"))
        case elements.Task():
            return Notation("task", _TASK_SYMBOLS.get(node.mode, ""), tuple(markers))
    return Notation("task", "message", tuple(markers))
