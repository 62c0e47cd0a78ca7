"""Marks laid over diagrams, with each badge where it hides no label and no other badge."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unstuck.cli.pictures.drawing.diagrams import Diagram, Shape
from unstuck.cli.pictures.drawing.geometry import Box, text_width
from unstuck.cli.pictures.marks import Mark
from unstuck.invariants.search.case import Place

Marks = Mapping[Place, Sequence[tuple[Mark, str | None]]]
"""The marks of each node, each with the steps that show it, or None if it is always shown."""

ROW_HEIGHT = 19
_CONTAINERS = ("pool", "scope")


class Overlay(NamedTuple):
    """The `badge` holds the mark's cells in one row, and its words in the next."""

    shape: Shape
    mark: Mark
    steps: str | None
    badge: Box
    token: Box


class MarkedDiagram(NamedTuple):
    diagram: Diagram
    frame: Box
    overlays: list[Overlay]


class _Anchor(NamedTuple):
    """A point, and where it lies in the badge, in shares of the badge's width and height."""

    x: float
    y: float
    across: float
    down: float

    def box(self, width: float, height: float) -> Box:
        return Box(self.x - width * self.across, self.y - height * self.down, width, height)


def overlaid(diagrams: Sequence[Diagram], marks: Marks) -> list[MarkedDiagram]:
    """A node that is drawn twice is marked once. All frames are as wide as the widest."""
    left, found = dict(marks), []
    for diagram in diagrams:
        overlays = list(_overlays(diagram, left))
        boxes = [box for each in overlays for box in (each.badge, each.token)]
        frame = Box.around([diagram.extent, *boxes]) if diagram.shapes else Box(0, 0, 0, 0)
        found.append(MarkedDiagram(diagram, frame.grown(12, 12), overlays))
    widest = max((each.frame.width for each in found), default=0)
    return [each._replace(frame=each.frame._replace(width=widest)) for each in found]


def cell_width(mark: Mark) -> float:
    return 22 + max(text_width(cell.name) for cell in mark.cells)


def _overlays(
    diagram: Diagram, left: dict[Place, Sequence[tuple[Mark, str | None]]]
) -> Iterator[Overlay]:
    marked = [(it, left.pop(it.place)) for it in diagram.shapes if it.place and it.place in left]
    # What a badge should keep clear of, with the cost of covering a square pixel of it.
    obstacles = [(box, 50) for box in diagram.label_boxes]
    obstacles += [(it.box, 1) for it in diagram.shapes if it.notation.kind not in _CONTAINERS]
    for shape, marks in marked:
        if most := max(mark.tokens for mark, _ in marks):
            obstacles.append((_token(shape, most), 50))
    for shape, marks in marked:
        width, height = map(max, zip(*(_size(mark) for mark, _ in marks), strict=True))
        reach = shape.box.grown(width + 20, height + 80)
        near = [(box, cost) for box, cost in obstacles if box is not shape.box and reach.meets(box)]
        anchor = min(
            _anchors(shape, width),
            key=lambda it: sum(cost * it.box(width, height).overlap(box) for box, cost in near),
        )
        obstacles.append((anchor.box(width, height).grown(2, 1), 100))
        for mark, steps in marks:
            yield Overlay(shape, mark, steps, anchor.box(*_size(mark)), _token(shape, mark.tokens))


def _anchors(shape: Shape, width: float) -> Iterator[_Anchor]:
    """The best first: on an activity's top edge, then around the shape, then further off."""
    box, middle = shape.box, shape.box.centre
    if shape.notation.kind in ("task", "call", "scope"):
        if width <= box.width - 24:
            yield _Anchor(middle.x, box.y + 8, 0.5, 1)
        yield _Anchor(box.x + 13, box.y + 8, 0, 1)
    for gap in (6, 14, 22, 36, 50, 64):
        for x, across in ((middle.x, 0.5), (middle.x, 0), (middle.x, 1)):
            yield _Anchor(x, box.y - gap, across, 1)
            yield _Anchor(x, box.bottom + gap, across, 0)
        if gap < 20:
            yield _Anchor(box.right + gap, middle.y, 0, 0.5)
            yield _Anchor(box.x - gap, middle.y, 1, 0.5)


def _size(mark: Mark) -> tuple[float, float]:
    cells = cell_width(mark) * len(mark.cells) if mark.cells else 0
    cells += text_width(f" +{mark.more:,}") if mark.more else 0
    words = text_width(mark.words) + 14 if mark.words else 0
    return max(cells, words), ROW_HEIGHT * (bool(cells) + bool(words))


def _token(shape: Shape, count: int) -> Box:
    """At the top left corner. It grows to the left, to hold a count of many digits."""
    inset = {"task": 1, "call": 1, "scope": 1, "gateway": 9}.get(shape.notation.kind, 3)
    width = max(18, text_width(f"{count:,}") + 9)
    return Box(shape.box.x + inset + 9 - width, shape.box.y + inset - 11, width, 18)
