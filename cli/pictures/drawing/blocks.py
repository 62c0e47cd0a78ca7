"""One node with all that hangs on it, drawn around the origin, for a layout to put somewhere."""

from attrs import Factory, define

from unstuck.cli.pictures.drawing.diagrams import Diagram, Notation, Shape, label_within
from unstuck.cli.pictures.drawing.geometry import Box, Label, Point, label, text_width
from unstuck.cli.pictures.drawing.notation import notation_of
from unstuck.models.elements import Activity, CallActivity, Node, Task
from unstuck.models.process import Process

_EVENT, _GATEWAY = 32, 42
_TASK = 104, 64
_LANE = 14


@define
class Block:
    """`exits` has the first points of a line that leaves by a boundary event, by the event's id."""

    box: Box
    is_gateway: bool = False
    drawing: Diagram = Factory(Diagram)
    exits: dict[str, list[Point]] = Factory(dict)

    @property
    def room(self) -> Box:
        """The same on both sides of the middle, so that a row of nodes stays in line."""
        ends = [Box(*points[-1], 0, 0) for points in self.exits.values()]
        extent = Box.around([self.drawing.extent, *ends])
        return Box.at(
            Point(0, 0), 2 * max(-extent.x, extent.right), 2 * max(-extent.y, extent.bottom)
        )


def block_of(process: Process, node: Node, within: Diagram | None = None) -> Block:
    """`within` is the drawing of a sub-process's own nodes."""
    notation, name, place = notation_of(node), _name(process, node), (process.id, node.id)
    if not isinstance(node, Activity):
        size = _GATEWAY if notation.kind == "gateway" else _EVENT
        box = Box.at(Point(0, 0), size, size)
        text = label(name, 90, 3).placed(0, size / 2 + 4, (0.5, 0))
        if notation.kind == "gateway":
            # Lines use its corners, so its name goes between two of them.
            forks = len(process.outgoing[node.id]) > 1
            text = text.placed(-13 if forks else 13, 13, (1 if forks else 0, 0))
        return Block(
            box, notation.kind == "gateway", Diagram("", [Shape(notation, box, text, name, place)])
        )

    hanging = _hanging(process, node)
    width, height = (within.extent.width + 48, within.extent.height + 80) if within else _TASK
    needed = sum(max(text.box.width + 12, _EVENT + 8) for _, _, text in hanging)
    width = max(width, needed + 24, min(text_width(name) / 3 + 24, 170))
    height = max(height, label(name, width - 8).box.height + 36)
    block = Block(box := Box.at(Point(0, 0), width, height))
    block.drawing.shapes.append(
        Shape(notation, box, label_within(name, notation, box), name, place)
    )
    if within:
        middle = within.extent.centre
        block.drawing.include(within, -middle.x, 14 - middle.y)
    x = box.right - _EVENT / 2 - 2
    lane = box.bottom + _EVENT / 2 + 10 + max((text.box.height for *_, text in hanging), default=0)
    for id, event, text in hanging:
        text = text.placed(x - 6, box.bottom + _EVENT / 2 + 1, (1, 0))
        circle = Box.at(Point(x, box.bottom), _EVENT, _EVENT)
        at = (process.id, id) if id != node.id else None
        block.drawing.shapes.append(Shape(event, circle, text, " ".join(text.lines), at))
        block.exits[id] = [Point(x, circle.bottom), Point(x, lane)]
        x, lane = x - max(text.box.width + 12, _EVENT + 8), lane + _LANE
    return block


def _name(process: Process, node: Node) -> str:
    """Where a modeller has given names, the ids of the other nodes are mostly generated noise."""
    by_ids = isinstance(node, Task | CallActivity) or not any(each.name for each in process.nodes)
    return node.name or (node.id if by_ids else "")


def _hanging(process: Process, node: Activity) -> list[tuple[str, Notation, Label]]:
    """Its boundary events. That of compensation is no node, and goes by the activity's id."""
    events = process.boundaries[node.id]
    hanging = [(each.id, notation_of(each), label(_name(process, each), 76, 2)) for each in events]
    if node.compensated_by:
        hanging.append((node.id, Notation("catch", "compensate"), label("", 0)))
    return hanging
