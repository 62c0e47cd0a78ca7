"""The diagrams that a modeller saved in a BPMN file, pools, notes and all."""

import math
from collections.abc import Iterable, Iterator

from lxml import etree

from unstuck.cli.pictures.drawing.diagrams import Diagram, Kind, Line, Notation, Shape, label_within
from unstuck.cli.pictures.drawing.geometry import Box, Label, Point, label
from unstuck.invariants.search.case import Place
from unstuck.models.bpmn.document import parse_xml, unprefixed
from unstuck.models.process import Process

Element = etree._Element

_KINDS: dict[str, Kind] = {
    "startEvent": "start",
    "intermediateCatchEvent": "catch",
    "boundaryEvent": "catch",
    "intermediateThrowEvent": "throw",
    "endEvent": "end",
    "callActivity": "call",
    "participant": "pool",
    "lane": "pool",
    "textAnnotation": "note",
}
_SCOPES = ("subProcess", "transaction", "adHocSubProcess")
_TASK_SYMBOLS = {"userTask": "user", "receiveTask": "message", "sendTask": "message"}
_FARTHEST = 1e6


def diagrams_in(document: bytes, processes: Iterable[Process]) -> Iterator[Diagram]:
    """Those of the file's diagrams that show a node of these processes."""
    root = parse_xml(document, "<bpmn>")
    elements = {each.get("id", ""): each for each in root.iter(etree.Element)}
    places = {
        node.id: (process.id, node.id)
        for process in processes
        if process.id in elements
        for node in process.nodes
    }
    for plane in root.iterfind("{*}BPMNDiagram/{*}BPMNPlane"):
        drawn = [(each, elements.get(_subject(each))) for each in plane.iterchildren(etree.Element)]
        shown = {_subject(each) for each, _ in drawn}
        subject = elements.get(_subject(plane), plane)
        diagram = Diagram(subject.get("name", ""))
        for each, element in drawn:
            if element is not None and (box := _bounds(each)):
                diagram.shapes += _shape(each, element, box, shown, places.get(_subject(each)))
            elif element is not None:
                diagram.lines += _line(each, element, elements)
        if any(shape.place for shape in diagram.shapes):
            diagram.shapes.sort(key=lambda shape: -shape.box.width * shape.box.height)
            yield diagram


def _shape(
    drawn: Element, element: Element, box: Box, shown: set[str], place: Place | None
) -> Iterator[Shape]:
    if (notation := _notation(element, shown)) is None:
        return
    name = element.get("name") or element.findtext("{*}text") or ""
    if notation.kind == "pool" and drawn.get("isHorizontal") == "false":
        text = label(name, box.width - 8, 2).placed(box.centre.x, box.y + 15)
    elif notation.kind == "pool":
        text = label(name, box.height - 8, 2)
        upright = Box.at(Point(box.x + 15, box.centre.y), text.box.height, text.box.width)
        text = Label(text.lines, upright, upright=True)
    elif notation.kind == "note":
        text = label(name, max(box.width - 8, 60), 12).placed(box.x + 6, box.centre.y, (0, 0.5))
    elif notation.kind in ("task", "call", "scope"):
        text = label_within(
            name or (place[1] if place and notation.kind != "scope" else ""), notation, box
        )
    else:
        text = _own_label(drawn, name) or label(name, 90).placed(
            box.centre.x, box.bottom + 5, (0.5, 0)
        )
    yield Shape(notation, box, text, name, place)


def _notation(element: Element, shown: set[str]) -> Notation | None:
    tag = _tag(element)
    parts = {_tag(each): each for each in element.iterchildren(etree.Element)}
    if tag.endswith("Gateway"):
        return Notation("gateway", tag.removesuffix("Gateway").removesuffix("Based"))
    if tag.endswith("Event"):
        suffix = "EventDefinition"
        symbol = next((it.removesuffix(suffix) for it in parts if it.endswith(suffix)), "")
        dashed = "false" in (element.get("cancelActivity"), element.get("isInterrupting"))
        return Notation(_KINDS.get(tag, "catch"), symbol, dashed=dashed)
    if tag.startswith("data"):
        return Notation("data")
    markers = ["loop"] if "standardLoopCharacteristics" in parts else []
    if (loop := parts.get("multiInstanceLoopCharacteristics")) is not None:
        markers.append("sequential" if loop.get("isSequential") == "true" else "together")
    markers += ["compensate"] if element.get("isForCompensation") == "true" else []
    dashed = element.get("triggeredByEvent") == "true"
    if tag in _SCOPES and any(each.get("id") in shown for each in element):
        return Notation("scope", "", tuple(markers), dashed)
    if tag in (*_SCOPES, "callActivity"):
        return Notation(_KINDS.get(tag, "task"), "", (*markers, "collapsed"), dashed)
    if tag.lower().endswith("task"):
        symbol = "service" if tag == "serviceTask" else _TASK_SYMBOLS.get(tag, "")
        return Notation("task", symbol, tuple(markers))
    return Notation(_KINDS[tag]) if tag in _KINDS else None


def _line(drawn: Element, element: Element, elements: dict[str, Element]) -> Iterator[Line]:
    found = (_numbers(each, "x", "y") for each in drawn.iterfind("{*}waypoint"))
    points = [Point(*each) for each in found if each]
    if len(points) < 2:
        return
    name = element.get("name", "")
    before, after = points[(len(points) - 1) // 2 :][:2]
    middle = (before.x + after.x) / 2, (before.y + after.y) / 2 - 3
    text = _own_label(drawn, name) or label(name, 90).placed(*middle, (0.5, 1))
    if _tag(element) == "sequenceFlow":
        source = elements.get(element.get("sourceRef", ""), element)
        yield Line(
            "default" if source.get("default") == element.get("id") else "flow", points, text
        )
    else:
        yield Line("message" if _tag(element) == "messageFlow" else "association", points, text)


def _own_label(drawn: Element, name: str) -> Label | None:
    own = drawn.find("{*}BPMNLabel")
    box = None if own is None else _bounds(own)
    return box and label(name, max(box.width * 1.2, 90), 6).placed(box.centre.x, box.y, (0.5, 0))


def _bounds(drawn: Element) -> Box | None:
    bounds = drawn.find("{*}Bounds")
    numbers = None if bounds is None else _numbers(bounds, "x", "y", "width", "height")
    return Box(*numbers) if numbers and min(numbers[2:]) > 0 else None


def _numbers(element: Element, *names: str) -> list[float] | None:
    """The reader ignores the diagram, so nothing has checked it. What is broken is not drawn."""
    try:
        numbers = [float(element.get(name, "")) for name in names]
    except ValueError:
        return None
    return numbers if all(math.fabs(each) < _FARTHEST for each in numbers) else None


def _subject(drawn: Element) -> str:
    return unprefixed(drawn.get("bpmnElement") or "?")


def _tag(element: Element) -> str:
    return etree.QName(element).localname
