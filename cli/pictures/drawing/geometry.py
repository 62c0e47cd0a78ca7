"""Points, boxes and lines of text, in pixels, with y growing downward."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import dist
from typing import NamedTuple

FONT_SIZE = 12
LINE_HEIGHT = 14
_CORNER = 7


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def at(cls, centre: Point, width: float, height: float) -> "Box":
        return cls(centre.x - width / 2, centre.y - height / 2, width, height)

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        boxes = list(boxes)
        x, y = min(box.x for box in boxes), min(box.y for box in boxes)
        right, bottom = max(box.right for box in boxes), max(box.bottom for box in boxes)
        return cls(x, y, right - x, bottom - y)

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return Point(self.x + self.width / 2, self.y + self.height / 2)

    def meets(self, other: "Box") -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height

    def overlap(self, other: "Box") -> float:
        """The area that both cover."""
        across = min(self.right, other.right) - max(self.x, other.x)
        return max(across, 0) * max(min(self.bottom, other.bottom) - max(self.y, other.y), 0)

    def grown(self, across: float, down: float) -> "Box":
        return Box(self.x - across, self.y - down, self.width + 2 * across, self.height + 2 * down)


class Label(NamedTuple):
    """Lines that are centred in their box. One that is `upright` reads from bottom to top."""

    lines: tuple[str, ...]
    box: Box
    upright: bool = False

    def placed(self, x: float, y: float, anchor: tuple[float, float] = (0.5, 0.5)) -> "Label":
        """With its `anchor`, in shares of its width and height, at this point."""
        box = self.box
        x, y = x - box.width * anchor[0], y - box.height * anchor[1]
        return self._replace(box=box._replace(x=x, y=y))


def label(text: str, width: float, most_lines: int = 4) -> Label:
    """The text, broken to fit a width. What is over `most_lines` gives way to an ellipsis."""
    lines: list[str] = []
    for word in (part for whole in text[:2000].split() for part in _pieces(whole, width)):
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [f"{lines[most_lines - 1][:-1]}…"]
    widest = max(map(text_width, lines), default=0)
    return Label(tuple(lines), Box(0, 0, widest, LINE_HEIGHT * len(lines)))


def text_width(text: str) -> float:
    """An estimate for Arial and the fonts with its metrics, which is what drawings are set in."""
    return FONT_SIZE * sum(map(_ems, text))


def rounded_path(points: Sequence[Point]) -> str:
    """SVG path data for straight lines with rounded corners."""
    points = [points[0], *(b for a, b in pairwise(points) if dist(a, b) > 0.01)]
    path = f"M{_pair(points[0])}"
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_CORNER, dist(before, corner) / 2, dist(corner, after) / 2)
        enter, leave = _towards(corner, before, radius), _towards(corner, after, radius)
        path += f"L{_pair(enter)}Q{_pair(corner)} {_pair(leave)}"
    return f"{path}L{_pair(points[-1])}"


def curved_path(points: Sequence[Point]) -> str:
    """SVG path data for a start, three points for each cubic curve, and an arrow's tip."""
    start, *controls, tip = points
    return f"M{_pair(start)}C{' '.join(map(_pair, controls))}L{_pair(tip)}"


def cross(one: Sequence[Point], other: Sequence[Point]) -> bool:
    """Whether two lines pass through each other. To meet or to run together is not to cross."""

    def side(a: Point, b: Point, c: Point) -> float:
        return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)

    # Most lines are nowhere near each other.
    for these, those in zip(zip(*one, strict=True), zip(*other, strict=True), strict=True):
        if max(these) <= min(those) or max(those) <= min(these):
            return False
    return any(
        side(a, b, c) * side(a, b, d) < -1e-6 and side(c, d, a) * side(c, d, b) < -1e-6
        for a, b in pairwise(one)
        for c, d in pairwise(other)
    )


def _pieces(word: str, width: float) -> list[str]:
    """A word that is too long breaks where an identifier has a seam, or else anywhere."""
    pieces = []
    while len(word) > 1 and text_width(word) > width:
        fits = 1
        while text_width(word[: fits + 1]) <= width:
            fits += 1
        seams = (at for at in range(fits, 2, -1) if word[at - 1] in "_-./" or word[at].isupper())
        cut = next(seams, fits)
        pieces.append(word[:cut])
        word = word[cut:]
    return [*pieces, word]


def _ems(character: str) -> float:
    if character in "ijl'|":
        return 0.23
    if character in ' ftrI.,:;!/()[]-"':
        return 0.31
    if character in "mwMW@%":
        return 0.86
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.7 if character.isupper() else 0.55


def _towards(start: Point, end: Point, length: float) -> Point:
    share = length / dist(start, end)
    return Point(start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share)


def _pair(point: Point) -> str:
    return f"{round(point.x, 1):g},{round(point.y, 1):g}"
