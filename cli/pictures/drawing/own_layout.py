"""A diagram for a model that has none.

Graphviz sorts each scope's nodes into columns and rows. Its curves are not BPMN's, so each flow is
given a waypoint in every column that it passes, and turns at right angles in the gaps between.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from random import Random
from typing import TypeAlias

from attrs import Factory, define

from unstuck.cli.pictures.drawing.blocks import Block, block_of
from unstuck.cli.pictures.drawing.diagrams import Diagram, Line
from unstuck.cli.pictures.drawing.dot import Graph
from unstuck.cli.pictures.drawing.geometry import Box, Label, Point, cross, label
from unstuck.models.elements import BoundaryEvent, SubProcess
from unstuck.models.process import Process

# A node's id, or a waypoint: its route's number and its column.
Stop: TypeAlias = str | tuple[int, int]

_GAP, _CHANNEL, _ROW_GAP = 30, 10, 44
_TRIES, _FEW_ROUTES = 12, 60
# From one column to the next, over all of a scope's flows. Graphviz takes minutes over far more.
_MOST_STRETCHES = 800


class TooComplexError(Exception):
    pass


@define(eq=False)
class _Route:
    """A flow, or the way to a compensation handler. `exit` is the boundary that it leaves by."""

    line: Line
    source: str
    target: str
    exit: str | None
    stops: list[Stop] = Factory(list)


def laid_out(process: Process, scope: str | None = None) -> Diagram:
    """Event sub-processes stand in a row below the rest."""
    blocks, apart = {}, []
    for node in process.members[scope]:
        if not isinstance(node, BoundaryEvent):
            opens = isinstance(node, SubProcess) and process.members[node.id]
            block = block_of(process, node, laid_out(process, node.id) if opens else None)
            if getattr(node, "triggered_by_event", False) and not block.exits:
                apart.append(block)
            else:
                blocks[node.id] = block
    routes = [each for each in _routes(process, scope) if each.target in blocks]
    diagram = _tidiest(blocks, routes) if blocks else Diagram()
    above = diagram.extent if blocks else Box(0, 0, 0, 0)
    x = above.x
    for block in apart:
        diagram.include(block.drawing, x - block.box.x, above.bottom + _ROW_GAP - block.box.y)
        x += block.box.width + _GAP
    titled = process.by_id[scope] if scope else process
    diagram.title = titled.name or titled.id
    return diagram


def _tidiest(blocks: dict[str, Block], routes: list[_Route]) -> Diagram:
    """While lines cross, Graphviz is told them in other orders."""
    rng, tried = Random(0), []
    for turn in range(_TRIES if len(routes) < _FEW_ROUTES else 1):
        diagram = _Scope(blocks, rng.sample(routes, len(routes)) if turn else routes).diagram()
        lines = [line.points for line in diagram.lines] if len(routes) < _FEW_ROUTES else []
        tried.append((sum(cross(*pair) for pair in combinations(lines, 2)), turn, diagram))
        if not tried[-1][0]:
            break
    return min(tried)[2]


class _Scope:
    def __init__(self, blocks: dict[str, Block], routes: list[_Route]) -> None:
        self._blocks = blocks
        # A compensation handler of one activity hangs below it, in its column.
        ends = Counter(end for route in routes for end in (route.source, route.target))
        hung = (it for it in routes if it.exit == it.source and ends[it.target] == 1)
        self._handlers = {route.source: route.target for route in hung}
        self._routes = [it for it in routes if self._handlers.get(it.source) != it.target]
        self._column = self._columns()
        self._y = self._rows()
        self._x: dict[int, float] = {}
        self._turns: dict[tuple[_Route, int], float] = {}
        self._space_columns()

    def diagram(self) -> Diagram:
        diagram = Diagram(lines=[self._line(route) for route in self._routes])
        diagram.lines += [self._hanging(*each) for each in self._handlers.items()]
        for id, block in self._blocks.items():
            diagram.include(block.drawing, *self._middle(id))
        return diagram

    def _columns(self) -> dict[Stop, int]:
        graph = Graph[str](across=20, down=20, curves=False)
        for id in self._blocks:
            graph.node(id, 10, 10)
        for route in self._routes:
            graph.edge(route.source, route.target)
        ranks = graph.ranks()
        hosts = {handler: host for host, handler in self._handlers.items()}
        order = {rank: at for at, rank in enumerate(sorted(set(ranks.values())))}
        columns: dict[Stop, int] = {id: order[ranks[hosts.get(id, id)]] for id in ranks}
        spans = (abs(columns[it.source] - columns[it.target]) for it in self._routes)
        if sum(spans) > _MOST_STRETCHES:
            raise TooComplexError
        return columns

    def _rows(self) -> dict[Stop, float]:
        graph = Graph[Stop](across=20, down=_ROW_GAP, curves=False)
        for id, block in self._blocks.items():
            graph.node(id, 10, block.room.height)
        # A line that leaves by a boundary starts from a point of its own, below its activity.
        exits: dict[tuple[str, str | None], Stop] = {}
        below: dict[int, list[Stop]] = defaultdict(list)
        for id, block in self._blocks.items():
            above: Stop = id
            handler = self._handlers.get(id)
            for event in (each for each in block.exits if not (handler and each == id)):
                exits[id, event] = point = (-1 - len(exits), self._column[id])
                graph.node(point, 1, 1)
                graph.edge(above, point, weight=30)
                below[self._column[id]].append(above := point)
            if handler:
                graph.edge(above, handler, weight=60)
        onward = [it for it in self._routes if not it.exit]
        main = self._main_way(onward)
        leaving = Counter[Stop](it.source for it in onward)
        arriving = Counter[Stop](it.target for it in self._routes)
        for number, route in enumerate(self._routes):
            first, last = self._column[route.source], self._column[route.target]
            passed = range(first + 1, last) if first < last else range(first, last - 1, -1)
            waypoints: list[Stop] = [(number, column) for column in passed]
            for stop, column in zip(waypoints, passed, strict=True):
                self._column[stop] = column
                graph.node(stop, 1, 1)
            route.stops = [route.source, *waypoints, route.target]
            start = exits.get((route.source, route.exit), route.source)
            for ends in pairwise([start, *route.stops[1:]]):
                tail, head = ends if first < last else ends[::-1]
                # Where nothing forks or joins, there is no reason for a line to bend.
                plain = leaving[tail] < 2 and arriving[head] < 2
                weight = 3 if first >= last else 30 if plain else 10 if route.source in main else 6
                graph.edge(tail, head, weight=weight, constraint=self._is_onward(tail, head))
        self._stops: dict[int, list[Stop]] = defaultdict(list)
        for stop, column in self._column.items():
            self._stops[column].append(stop)
        for column, stops in self._stops.items():
            graph.column([*stops, *below[column]])
        middles, _ = graph.laid_out()
        return {stop: round(middle.y) for stop, middle in middles.items()}

    def _main_way(self, onward: list[_Route]) -> set[str]:
        """The nodes that are reached with no boundary event. At a join, their way is straight."""
        main = self._blocks.keys() - {route.target for route in self._routes}
        for route in sorted(onward, key=lambda it: self._column[it.source]):
            if route.source in main:
                main.add(route.target)
        return main

    def _is_onward(self, *stops: Stop) -> bool:
        """A way back turns round within a column, above or below as may be best."""
        return len({it[1] if isinstance(it, tuple) else self._column[it] for it in stops}) > 1

    def _space_columns(self) -> None:
        """Each gap is as wide as its turns and its flows' labels need."""
        hops: dict[int, list[tuple[_Route, int]]] = defaultdict(list)
        for route in self._routes:
            for at in range(len(route.stops) - 1):
                hops[self._gap(route, at)].append((route, at))
        x = 0.0
        for gap in range(-1, len(self._stops)):
            turning = [hop for hop in hops[gap] if self._rise(*hop)]
            turning.sort(key=lambda hop: self._turning_order(*hop))
            channels: dict[object, int] = {}
            for route, at in turning:
                joins = sum(it.stops[n + 1] == route.stops[at + 1] for it, n in turning) > 1
                shared = (route.stops[at + 1],) if joins else (route.stops[at], route.exit)
                channel = channels.setdefault(shared, len(channels))
                self._turns[route, at] = x + _GAP / 2 + channel * _CHANNEL
            x += _GAP + len(channels) * _CHANNEL
            texts = (route.line.label for route, at in hops[gap] if at == 0)
            x += max((text.box.width for text in texts if text), default=0)
            blocks = (
                self._blocks[it] for it in self._stops.get(gap + 1, ()) if isinstance(it, str)
            )
            width = max((block.room.width for block in blocks), default=0)
            self._x[gap + 1], x = x + width / 2, x + width

    def _gap(self, route: _Route, at: int) -> int:
        """The gap in which a route goes from one stop to the next. Gap n follows column n."""
        here, there = (self._column[stop] for stop in route.stops[at : at + 2])
        return here - 1 if here == there and at else min(here, there)

    def _rise(self, route: _Route, at: int) -> float:
        start = self._leaving(route)[-1].y if at == 0 else self._y[route.stops[at]]
        return start - self._y[route.stops[at + 1]]

    def _turning_order(self, route: _Route, at: int) -> float:
        """Of two lines that go down, the lower one turns first, and so they do not cross."""
        end = self._y[route.stops[at + 1]]
        return end if self._rise(route, at) > 0 else -end

    def _leaving(self, route: _Route) -> list[Point]:
        """The route's first points, across from the middle of its source."""
        block, y = self._blocks[route.source], self._y[route.source]
        points = block.exits[route.exit] if route.exit else [Point(block.box.right, 0)]
        return [Point(x, y + down) for x, down in points]

    def _line(self, route: _Route) -> Line:
        source, target = self._blocks[route.source], self._blocks[route.target]
        start, end = self._middle(route.source), self._middle(route.target)
        points = [Point(start.x + x, y) for x, y in self._leaving(route)]
        second = self._y[route.stops[1]]
        if self._is_clear(route.source, route.stops[1]):
            if route.exit and second > points[-1].y:
                points[-1] = Point(points[-1].x, second)
            elif source.is_gateway and abs(second - start.y) > source.box.bottom + 12:
                corner = source.box.bottom if second > start.y else source.box.y
                points = [Point(start.x, start.y + corner), Point(start.x, second)]
        text = self._label(route, second)
        for at, stop in enumerate(route.stops[1:]):
            y = points[-1].y
            if stop == route.target and self._enters_at_a_corner(route, y):
                corner = target.box.bottom if y > end.y else target.box.y
                points += [Point(end.x, y), Point(end.x, end.y + corner)]
                return route.line._replace(points=points, label=text)
            if y != self._y[stop]:
                x = self._turns[route, at]
                points += [Point(x, y), Point(x, self._y[stop])]
        points.append(Point(end.x + target.box.x, end.y))
        return route.line._replace(points=points, label=text)

    def _hanging(self, host: str, handler: str) -> Line:
        start, end, box = self._middle(host), self._middle(handler), self._blocks[handler].box
        across, down = self._blocks[host].exits[host][0]
        x, top = end.x + min(max(across, box.x + 16), box.right - 16), end.y + box.y
        turn = [Point(start.x + across, top - 20), Point(x, top - 20), Point(x, top)]
        return Line("association", [Point(start.x + across, start.y + down), *turn])

    def _label(self, route: _Route, y: float) -> Label | None:
        """Above the first stretch that is the flow's own."""
        if not (text := route.line.label):
            return None
        if self._column[route.stops[1]] == self._column[route.source]:
            return text.placed(self._turns[route, 0] + 6, y, (0, 0.5))
        following = (it for it in self._stops[self._column[route.stops[1]]] if isinstance(it, str))
        widest = max((self._blocks[it].room.width for it in following), default=0)
        return text.placed(self._x[self._column[route.stops[1]]] - widest / 2 - 12, y - 3, (1, 1))

    def _enters_at_a_corner(self, route: _Route, y: float) -> bool:
        target, end = self._blocks[route.target], self._y[route.target]
        forks = sum(each.source == route.target for each in self._routes) > 1
        if not target.is_gateway or forks or abs(y - end) <= target.box.bottom + 12:
            return False
        return self._is_free(route.target, y, ignoring=route.stops[-2])

    def _is_clear(self, node: str, towards: Stop) -> bool:
        return self._is_free(node, self._y[towards], ignoring=towards)

    def _is_free(self, node: str, y: float, ignoring: Stop) -> bool:
        """Whether a line can go from a node straight up or down to `y`, and on from there."""
        low, high = sorted((self._y[node], y))
        for stop in self._stops[self._column[node]]:
            half = self._blocks[stop].room.height / 2 if isinstance(stop, str) else 0
            if stop not in (node, ignoring) and low - half - 8 < self._y[stop] < high + half + 8:
                return False
        return True

    def _middle(self, node: str) -> Point:
        return Point(self._x[self._column[node]], self._y[node])


def _routes(process: Process, scope: str | None) -> Iterator[_Route]:
    for node in process.members[scope]:
        on_boundary = isinstance(node, BoundaryEvent)
        source = getattr(node, "attached_to", node.id)
        for flow in process.outgoing[node.id]:
            words = flow.name or (flow.condition.text if flow.condition else "")
            line = Line(
                "default" if flow.default else "flow", [], label(words, 110, 2) if words else None
            )
            yield _Route(line, source, flow.target, node.id if on_boundary else None)
        if handler := getattr(node, "compensated_by", None):
            yield _Route(Line("association", []), node.id, handler, node.id)
