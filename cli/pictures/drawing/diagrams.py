"""A BPMN diagram as shapes and lines, whoever placed them."""

from typing import Literal, NamedTuple, TypeAlias

from attrs import Factory, define

from unstuck.cli.pictures.drawing.geometry import LINE_HEIGHT, Box, Label, Point, label
from unstuck.invariants.search.case import Place

Kind: TypeAlias = Literal[
    "start", "catch", "throw", "end", "gateway", "task", "call", "scope", "pool", "note", "data"
]


class Notation(NamedTuple):
    """`symbol` and `markers` name drawings in `templates/symbols.jinja`."""

    kind: Kind
    symbol: str = ""
    markers: tuple[str, ...] = ()
    dashed: bool = False


class Shape(NamedTuple):
    """Only what the engine runs has a `place`."""

    notation: Notation
    box: Box
    label: Label
    name: str = ""
    place: Place | None = None


class Line(NamedTuple):
    kind: Literal["flow", "default", "message", "association"]
    points: list[Point]
    label: Label | None = None


@define
class Diagram:
    title: str = ""
    shapes: list[Shape] = Factory(list)
    lines: list[Line] = Factory(list)

    @property
    def label_boxes(self) -> list[Box]:
        labels = [*(it.label for it in self.shapes), *(it.label for it in self.lines)]
        return [each.box for each in labels if each and each.lines]

    @property
    def extent(self) -> Box:
        corners = (Box(*point, 0, 0) for line in self.lines for point in line.points)
        return Box.around([*(shape.box for shape in self.shapes), *self.label_boxes, *corners])

    def include(self, other: "Diagram", across: float, down: float) -> None:
        def moved(box: Box) -> Box:
            return box._replace(x=box.x + across, y=box.y + down)

        def shifted(text: Label) -> Label:
            return text._replace(box=moved(text.box))

        self.shapes += [
            it._replace(box=moved(it.box), label=shifted(it.label)) for it in other.shapes
        ]
        for kind, points, text in other.lines:
            points = [Point(x + across, y + down) for x, y in points]
            self.lines.append(Line(kind, points, text and shifted(text)))


def label_within(name: str, notation: Notation, box: Box) -> Label:
    """An activity's name: in its middle, or at the top of a sub-process that is drawn open."""
    if notation.kind == "scope":
        return label(name, box.width - 24, 1).placed(box.x + 12, box.y + 8, (0, 0))
    room = box.height - (22 if notation.markers else 6)
    return label(name, box.width - 8, max(1, int(room // LINE_HEIGHT))).placed(*box.centre)
