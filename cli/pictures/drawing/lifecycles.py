"""The lifecycles, placed from the live declarations."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, pairwise, product
from math import dist
from random import Random
from typing import NamedTuple

from unstuck.cli.pictures.drawing.dot import Graph
from unstuck.cli.pictures.drawing.geometry import Box, Point, cross, text_width
from unstuck.spec import LIFECYCLES
from unstuck.spec.lifecycle import Edge, Lifecycle

_FORWARD_TRIES, _COLUMN_TRIES = 12, 60
_WIDEST = 520
_STATE_HEIGHT, _LABEL_HEIGHT = 34, 16


class Arrow(NamedTuple):
    """Edges with the same ends share their `points`, and have a line each of one label."""

    edge: Edge
    points: list[Point]
    label: Box


class Chart(NamedTuple):
    lifecycle: Lifecycle
    frame: Box
    states: dict[str, Box]
    arrows: list[Arrow]


@cache
def chart(name: str) -> Chart:
    """The tidiest of several layouts, since Graphviz's result depends on the order of its input.

    Left to itself it has every edge go forward. If none of those is clean and narrow, the states
    are dealt into two columns after the first.
    """
    lifecycle, rng = LIFECYCLES[name], Random(0)
    tried = [_attempt(lifecycle, rng) for _ in range(_FORWARD_TRIES)]
    best = min(tried, key=_cost)
    tried = [best]
    for _ in range(_COLUMN_TRIES if crossings(best) or best.frame.width > _WIDEST else 0):
        columns = {state: rng.randint(1, 2) for state in lifecycle.states}
        tried.append(_attempt(lifecycle, rng, columns | {lifecycle.initial: 0}))
    return min(tried, key=_cost)


def crossings(chart: Chart) -> int:
    """How often two edges cross, or an edge runs through a label."""
    lines = [_flattened(each) for each in {tuple(arrow.points) for arrow in chart.arrows}]
    boxes = [arrow.label.grown(-4, -4) for arrow in chart.arrows]
    strokes = [
        [
            Point(box.x, box.y),
            Point(box.right, box.bottom),
            Point(box.right, box.y),
            Point(box.x, box.bottom),
        ]
        for box in boxes
    ]
    return sum(cross(*pair) for pair in (*combinations(lines, 2), *product(lines, strokes)))


def _attempt(lifecycle: Lifecycle, rng: Random, columns: dict[str, int] | None = None) -> Chart:
    graph = Graph[str](across=26, down=16, curves=True)
    widths = {state: text_width(state) * 1.15 + 28 for state in lifecycle.states}
    # States are declared in the order of their story.
    order = columns or {state: at for at, state in enumerate(lifecycle.states)}
    for state in rng.sample(list(order), len(order)):
        graph.node(state, widths[state], _STATE_HEIGHT)
    parallel: dict[tuple[str, str], list[Edge]] = {}
    for edge in lifecycle.edges:
        parallel.setdefault((edge.source, edge.target), []).append(edge)
    curve_of = {}
    for source, target in rng.sample(list(parallel), len(parallel)):
        span, edges = order[target] - order[source], parallel[source, target]
        tail, head, way = (target, source, "back") if span < 0 else (source, target, "forward")
        width, height = max(text_width(it.trigger) for it in edges), _LABEL_HEIGHT * len(edges)
        room = Box(0, 0, width + 10, height + (2 if span or source == target else 24))
        at = graph.edge(tail, head, room, dir=way, constraint=span != 0)
        curve_of[source, target] = at, room, span
    for column in set(order.values()):
        graph.column(state for state in order if order[state] == column)
    middles, curves = graph.laid_out()
    states = {state: Box.at(middles[state], widths[state], _STATE_HEIGHT) for state in order}
    drawn = []
    for ends, edges in parallel.items():
        at, room, span = curve_of[ends]
        points, label = curves[at]
        assert label
        if not span and abs(points[0].x - points[-1].x) < 1:  # Graphviz puts it on the line
            label = Point(points[0].x + room.width / 2 + 1, (points[0].y + points[-1].y) / 2)
        for line, edge in enumerate(edges):
            middle = Point(label.x, label.y + _LABEL_HEIGHT * (line - (len(edges) - 1) / 2))
            drawn.append(Arrow(edge, points, Box.at(middle, room.width, _LABEL_HEIGHT)))
    boxes = [*states.values(), states[lifecycle.initial].grown(30, 0)]
    boxes += [arrow.label for arrow in drawn]
    boxes += [Box(*point, 0, 0) for arrow in drawn for point in _flattened(arrow.points)]
    return Chart(lifecycle, Box.around(boxes).grown(6, 6), states, drawn)


def _cost(chart: Chart) -> float:
    ink = sum(dist(*ends) for it in chart.arrows for ends in pairwise(_flattened(it.points)))
    ends = ((it.points[0], it.points[-1]) for it in chart.arrows)
    square = sum(min(abs(start.x - end.x), abs(start.y - end.y)) < 3 for start, end in ends)
    return 2000 * crossings(chart) - 60 * square + ink + 3 * chart.frame.width + chart.frame.height


def _flattened(points: Sequence[Point]) -> list[Point]:
    line = [points[0]]
    for at in range(0, len(points) - 2, 3):
        a, b, c, d = (complex(*point) for point in points[at : at + 4])
        for t in (1 / 3, 2 / 3, 1):
            z = a * (1 - t) ** 3 + 3 * b * t * (1 - t) ** 2 + 3 * c * t**2 * (1 - t) + d * t**3
            line.append(Point(z.real, z.imag))
    return line
