"""A block-structured plan of a model: how it is laid out as processes, and what is simpler.

Nodes keep their ids as a plan shrinks, so the commands that name them still apply.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import attrs
from attrs import evolve, frozen

from unstuck.models.elements import (
    Activity,
    BoundaryEvent,
    CallActivity,
    EndEvent,
    ExclusiveGateway,
    Flow,
    Link,
    Node,
    ParallelGateway,
    StartEvent,
    SubProcess,
    Task,
    ThrowEvent,
)
from unstuck.models.expressions import Expression
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import Process
from unstuck.models.validation import validate

T = TypeVar("T")

TOP = "main"


@frozen
class Chain:
    """Blocks in a row: a scope's body, or a branch. One that does not rejoin gets an end event.

    `condition` and `default` belong to the flow that leads into it.
    """

    blocks: tuple["Block", ...] = ()
    start: StartEvent | None = None
    condition: Expression | None = None
    default: bool = False
    rejoins: bool = False


@frozen
class Block:
    """A node, with what hangs on it.

    `body` is a sub-process's or a callee's. On an exclusive gateway it is a cycle: the body comes
    first, and the gateway leads back to it while the body's condition holds. `attached` holds
    boundaries and a compensation handler. `branches` leave the node and meet at `join`, or
    without one at whatever comes next. A link's `join` is its arriving end.
    """

    node: Node
    body: Chain | None = None
    attached: tuple["Block", ...] = ()
    branches: tuple[Chain, ...] = ()
    join: Node | None = None


@frozen
class Plan:
    """`incident_policy` is the engine-wide one."""

    body: Chain
    incident_policy: RetryPolicy | None = None

    def processes(self) -> tuple[Process, ...]:
        """The top process and then its callees, or a `ModelError` if the plan makes no sense."""
        processes = _Layout().process(TOP, self.body)
        for process in processes:
            validate(process)
        return processes

    def simpler(self) -> Iterator["Plan"]:
        """The plans that differ from this by one simplification, the boldest first."""
        yield from simpler(self)


def callee_of(call: str) -> str:
    return f"{call}_process"


class _Exit(NamedTuple):
    """A flow that has a source, and no target yet."""

    source: str
    condition: Expression | None = None
    default: bool = False


class _Layout:
    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._flows: list[Flow] = []
        self._callees: list[Process] = []
        self._id = ""

    def process(self, id: str, body: Chain) -> tuple[Process, ...]:
        self._id = id
        self._scope(body, None)
        return (Process(id, tuple(self._nodes), tuple(self._flows)), *self._callees)

    def _scope(self, body: Chain, scope: str | None) -> None:
        exits = self._add(body.start, [], scope) if body.start else []
        self._chain(body, exits, scope, f"{scope or self._id}_end")

    def _chain(self, chain: Chain, exits: list[_Exit], scope: str | None, end: str) -> list[_Exit]:
        ended = False
        for block in chain.blocks:
            if isinstance(block.node, SubProcess) and block.node.triggered_by_event:
                self._block(block, [], scope)
            elif isinstance(block.node, StartEvent):
                exits, ended = exits + self._block(block, [], scope), False
            elif not ended:
                exits = self._block(block, exits, scope)
                ended = not exits
        if chain.rejoins or not exits:
            return exits
        return self._add(EndEvent(end), exits, scope)

    def _block(self, block: Block, exits: list[_Exit], scope: str | None) -> list[_Exit]:
        node = block.node
        if isinstance(node, ExclusiveGateway) and block.body:
            return self._cycle(node, block.body, exits, scope)
        handlers = [each.node.id for each in block.attached if not _is_boundary(each)]
        if handlers:
            node = evolve(node, compensated_by=handlers[0])  # type: ignore[call-arg]
        exits = self._add(node, exits, scope)
        if block.body and isinstance(node, CallActivity):
            self._callees += _Layout().process(callee_of(node.id), block.body)
        elif block.body:
            self._scope(block.body, node.id)
        exits = self._branches(block, scope) if block.branches else exits
        if block.join and isinstance(node, ThrowEvent) and isinstance(node.result, Link):
            exits = self._add(block.join, [], scope)
        for each in block.attached:
            beside = self._block(each, [], scope)
            exits += beside if _is_boundary(each) else []
        return exits

    def _branches(self, block: Block, scope: str | None) -> list[_Exit]:
        exits = []
        for number, chain in enumerate(block.branches, start=1):
            name = f"{block.node.id}_{number}"
            way_in = _Exit(block.node.id, chain.condition, chain.default)
            ways_out = self._chain(chain, [way_in], scope, f"{name}_end")
            if len(ways_out) > 1 and isinstance(block.join, ParallelGateway):
                ways_out = self._add(ExclusiveGateway(f"{name}_merge"), ways_out, scope)
            exits += ways_out
        return self._add(block.join, exits, scope) if block.join and exits else exits

    def _cycle(self, node: Node, body: Chain, exits: list[_Exit], scope: str | None) -> list[_Exit]:
        back = _Exit(node.id, body.condition)
        self._add(node, self._chain(evolve(body, rejoins=True), [*exits, back], scope, ""), scope)
        return [_Exit(node.id, default=True)]

    def _add(self, node: Node, exits: list[_Exit], scope: str | None) -> list[_Exit]:
        self._nodes.append(evolve(node, scope=scope))
        for each in exits:
            id = f"{self._id}_flow_{len(self._flows) + 1}"
            self._flows.append(Flow(id=id, target=node.id, **each._asdict()))
        return [] if isinstance(node, EndEvent) else [_Exit(node.id)]


def _is_boundary(block: Block) -> bool:
    return isinstance(block.node, BoundaryEvent)


# What says which kind of thing a part is, or holds it together, is never reset.
_ESSENTIAL = {"body", "start", "condition", "for_compensation", "triggered_by_event"}
# Nor is what would be longer to tell at its default.
_ESSENTIAL |= {"job_policy", "maximum"}


def simpler(part: Any) -> Iterator[Any]:
    """A plan or any part of one, with one field at its default or one of its parts simpler."""
    if isinstance(part, tuple):
        yield from _shorter(part)
    elif isinstance(part, RetryPolicy):
        yield from (RetryPolicy(fewer, part.waits[: fewer or 1]) for fewer in range(part.retries))
    elif attrs.has(type(part)) and not isinstance(part, Expression):
        for field in attrs.fields(type(part)):
            value = getattr(part, field.name)
            if field.name not in _ESSENTIAL and field.default not in (attrs.NOTHING, value):
                yield evolve(part, **{field.name: field.default})
            yield from (evolve(part, **{field.name: each}) for each in simpler(value))


def _shorter(parts: tuple[T, ...]) -> Iterator[tuple[Any, ...]]:
    for at, part in enumerate(parts):
        for instead in _in_place_of(part):
            yield (*parts[:at], *instead, *parts[at + 1 :])
    for at, part in enumerate(parts):
        yield from ((*parts[:at], each, *parts[at + 1 :]) for each in simpler(part))


def _in_place_of(part: object) -> Iterator[tuple[Block, ...]]:
    """Nothing, or for a block of the flow: what lies within it, or a task of the same name."""
    yield ()
    if not isinstance(part, Block) or _is_boundary(part):
        return
    if getattr(part.node, "for_compensation", False):
        return
    following = (chain for each in part.attached for chain in each.branches)
    for chain in (part.body, *part.branches, *following):
        if chain and chain.blocks:
            yield chain.blocks
    if isinstance(node := part.node, Activity) and getattr(node, "mode", None) != "in_process":
        task = Task(node.id, loop=node.loop, incident_policy=node.incident_policy)
        yield (evolve(part, node=task, body=None),)
