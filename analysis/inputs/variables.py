"""Makes up the variables that models read, from how their expressions use them."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from unstuck.analysis.inputs.inference import Inference
from unstuck.analysis.inputs.samples import BOOLEANS, COUNTS, NUMBERS, TIMERS, TRIES
from unstuck.analysis.inputs.shapes import ANYTHING, LONGEST_LIST, ValueShape, list_of
from unstuck.models.elements import (
    Activity,
    Assignment,
    CallActivity,
    Condition,
    Message,
    MultiInstance,
    Node,
    Signal,
    StandardLoop,
    Task,
    Timer,
)
from unstuck.models.expressions import Expression
from unstuck.models.process import Process
from unstuck.models.values import Value

COUNTERS = (
    *("loopCounter", "nrOfInstances", "nrOfActiveInstances", "nrOfCompletedInstances"),
    *("numberOfInstances", "numberOfActiveInstances", "numberOfCompletedInstances"),
    "numberOfTerminatedInstances",
)

# Each pass follows a chain of mappings at least one link further back.
_MOST_PASSES = 8


@frozen
class _Use:
    """An expression should take `shape`. If it fills a variable, `target` is the path to it, and
    it should take whatever is wanted there: as a list of such, if `per_item`."""

    expression: Expression | None
    shape: ValueShape = ANYTHING
    target: str | None = None
    per_item: bool = False

    def wanted(self, shapes: Mapping[str, ValueShape]) -> ValueShape:
        if self.target is None:
            return self.shape
        filled = ValueShape(fields=shapes)
        for step in self.target.split("."):
            filled = filled.fields.get(step, ANYTHING)
        return list_of(filled) if self.per_item else filled


def made_up_variables(processes: Sequence[Process]) -> Mapping[str, tuple[Value, ...]]:
    """Values to try for each variable that the models read. The first is of the type expected.

    Names that a model binds itself, such as a loop's item and counters, are left out.
    """
    uses: list[_Use] = []
    offered: set[str] = set()
    for process in processes:
        for use, bound in _uses(process):
            if use.expression and not use.expression.constant:
                uses.append(use)
                offered |= use.expression.reads - bound
    # Timers and counts go first, so that a variable's first candidate is one they can use.
    uses.sort(key=lambda use: use.shape in (ANYTHING, BOOLEANS))
    shapes = _settled(uses)
    names = sorted(offered)
    made_up = {name: shapes.get(name, ANYTHING).candidates(name) for name in names}
    for use in uses:
        if use.shape is COUNTS and use.expression:
            for name in use.expression.reads & made_up.keys():
                made_up[name] = tuple(filter(_is_few, made_up[name])) or made_up[name]
    return made_up


def _is_few(value: Value) -> bool:
    """A count that is also compared with a large number must not start that many iterations."""
    return not isinstance(value, int) or value <= LONGEST_LIST


def _settled(uses: list[_Use]) -> dict[str, ValueShape]:
    shapes = dict.fromkeys(COUNTERS, NUMBERS)
    for guessing in (False, True):
        for _ in range(_MOST_PASSES):
            before = dict(shapes)
            for use in uses:
                if expression := use.expression:
                    # `x = x + 1` would ask for one more value of `x` on every pass.
                    feeds_itself = (use.target or "").partition(".")[0] in expression.reads
                    wanted = use.wanted({} if feeds_itself else shapes)
                    inference = Inference(expression.language, ChainMap(shapes), guessing)
                    inference.want(expression.tree, wanted)
            if shapes == before:
                break
    return shapes


def _uses(process: Process) -> Iterator[tuple[_Use, set[str]]]:
    """Each use, with the items of the loops around it."""

    def items(*nodes: str) -> set[str]:
        loops = (getattr(process.by_id[node], "loop", None) for node in nodes)
        return {loop.item for loop in loops if isinstance(loop, MultiInstance) and loop.item}

    counters = set(COUNTERS)
    for flow in process.flows:
        yield _Use(flow.condition, BOOLEANS), items(*process.enclosing(flow.source)) | counters
    for node in reversed(process.nodes):
        outer = items(*process.enclosing(node.id))
        inner = outer | items(node.id) | counters
        # An outermost loop has no counters yet: a count named like one is the user's own variable.
        if any(getattr(process.by_id[each], "loop", None) for each in process.enclosing(node.id)):
            outer |= counters
        yield from ((use, inner) for use in _uses_within(node))
        if isinstance(node, Activity) and isinstance(loop := node.loop, MultiInstance):
            yield _Use(loop.collection, target=loop.item or "", per_item=True), outer
            yield _Use(loop.count, COUNTS), outer


def _uses_within(node: Node) -> Iterator[_Use]:
    yield from map(_assigned, node.outputs + node.inputs)
    match node.event_definition:
        case Timer(when, form):
            yield _Use(when, TIMERS[form])
        case Message(name, correlation_key):
            yield from (_Use(name), _Use(correlation_key))
        case Signal(name):
            yield _Use(name)
        case Condition(test):
            yield _Use(test, BOOLEANS)
    match node:
        case Task():
            yield from (_Use(node.handler), _Use(node.executions, TRIES))
        case CallActivity():
            yield _Use(node.callee)
            yield from map(_assigned, node.returns + node.arguments)
    match getattr(node, "loop", None):
        case StandardLoop(condition=condition):
            yield _Use(condition, BOOLEANS)
        case MultiInstance() as loop:
            yield from (_Use(loop.output_element), _Use(loop.completion_condition, BOOLEANS))


def _assigned(assignment: Assignment) -> _Use:
    return _Use(assignment.source, target=assignment.target)
