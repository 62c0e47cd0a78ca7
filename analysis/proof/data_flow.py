"""Which variables matter where, and which values the search gives them.

Whoever moves a token on (a start, a worker, a message, an operator) sets the variables that are
read before anyone else has a say: once for each way that the decisions among those reads can come
out. A variable that the model computes itself is not set from outside.

A variable is *relevant* if a decision depends on it, and *live* if it may be read before it is
overwritten. Only those that are both can tell two states apart.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from unstuck.analysis.proof.control_flow import ROOT, ControlFlow, Point, Stage, may_be_skipped
from unstuck.invariants.exhaustive.values import combinations_that_differ
from unstuck.invariants.search.case import Place, expressions_in
from unstuck.models import elements as el
from unstuck.models.expressions import Expression, tree
from unstuck.models.values import FrozenMap

MOST_COMBINATIONS = 2048
_READ_ON_BEGINNING = (
    *("handler", "executions", "result", "callee"),
    *("assignee", "candidate_groups", "due_date", "form_key"),
)


class Read(NamedTuple):
    """An expression at a point. It `decides` where tokens go, or it fills the variable `target`."""

    point: Point
    expression: Expression
    decides: bool = False
    target: str | None = None
    of_results: bool = False  # it sees the node's results, merged or not


class DataFlow:
    """`sampled` holds the places that have too many combinations of values to try them all."""

    def __init__(self, flow: ControlFlow) -> None:
        self._flow, self._case = flow, flow.case
        self.reads = [each for place in flow.places for each in reads_at(flow, place)]
        self.relevant = _relevant(self.reads)
        self.outside = self._case.choices.keys() - computed(self._case.nodes.values())
        self.sampled: set[Place] = set()

        # A set of uses, each one name in one read, is the bits of an integer.
        self._uses = [(it, name) for it in self.reads for name in sorted(it.expression.reads)]
        self._of_name: dict[str, int] = defaultdict(int)
        self._at: dict[tuple[Point, bool], int] = defaultdict(int)
        self._always = 0
        tests = {each.test for each in self._triggers() if isinstance(each, el.Condition)}
        for number, (read, name) in enumerate(self._uses):
            self._of_name[name] |= 1 << number
            self._at[read.point, read.of_results] |= 1 << number
            self._always |= (read.expression in tests) << number
        self._from_outside = self._named(self.outside)
        self._live: dict[Point, int] = dict.fromkeys(flow.successors, self._always)
        self._after_mapping: dict[Place, int] = {}
        self._solve()

        self.live = cache(self._live_names)
        self.results = cache(self._results)
        self.corrections = cache(self._corrections)
        self._values = cache(self._make_values)

    def matters(self, read: Read) -> bool:
        return read.decides or self._feeds(read)

    def expected(self) -> list[str]:
        """The variables that the model reads, and that must come from outside."""
        names = self._names(self._live[Stage.ENTER, (self._case.process, ROOT)])
        names -= {name for place in self._case.nodes for name in self._local(place)}
        for read in self.reads:
            stage, place = read.point
            hidden = self._local(place, own=stage is Stage.LEAVE)
            hidden -= {each.output_variable for each in self._loops(place)}
            names |= read.expression.reads & self.outside - hidden
        return sorted(names & self._case.choices.keys() - self._case.outcomes)

    def at_start(self, first: Iterable[el.Node]) -> list[FrozenMap]:
        top, uses = self._case.process, 0
        for point in ((Stage.WAIT, (top, ROOT)), *((Stage.ENTER, (top, it.id)) for it in first)):
            uses |= self._live[point] | self._at[(Stage.ENTER, (top, ROOT)), False]
        if (fixed := self._case.fixed) is None:
            return self._values((top, ROOT), uses & self._named(self._case.choices))
        ways = self._values((top, ROOT), uses & self._named(self._case.outcomes))
        return [FrozenMap(each | fixed) for each in ways]

    def _results(self, place: Place) -> list[FrozenMap]:
        """What a worker, a message or a signal may bring to this node."""
        uses = self._at[(Stage.LEAVE, place), True]
        if self._case.nodes[place].merge_results:
            uses |= self._after_mapping[place] & ~self._overwritten(place) | self._always
        return self._values(place, uses & self._from_outside)

    def _corrections(self, place: Place, *, resolving: bool) -> list[FrozenMap]:
        """What an operator may set. A resolve also stands for the mappings that it skips."""
        node = self._case.nodes[place]
        if resolving:
            uses, own = self._after_mapping[place], {name for name, _ in written_by(node)}
        else:
            reads = [(at, shown) for at in Stage for shown in (False, True)]
            uses = self._live[Stage.ENTER, place] | self._live[Stage.LEAVE, place]
            own = self._names(sum(self._at[(at, place), shown] for at, shown in reads))
        settable = self._from_outside | self._named(own & self._case.choices.keys())
        return self._values(place, uses & settable)

    def _make_values(self, place: Place, uses: int) -> list[FrozenMap]:
        choices, names = self._case.choices, sorted(self._names(uses))
        usual = {name: choices[name][0] for name in names}
        reads = dict.fromkeys(self._uses[number][0] for number in _bits(uses))
        decisions = [each.expression for each in reads if self.matters(each)]
        ways, whole = combinations_that_differ(
            list(dict.fromkeys(decisions)),
            {name: choices[name] for name in names},
            most=MOST_COMBINATIONS,
            by_content={each.expression for each in reads if self._feeds(each)},
        )
        if not whole:
            self.sampled.add(place)
        return [FrozenMap(usual | way) for way in ways]

    def _live_names(self, *points: Point) -> frozenset[str]:
        """The relevant variables that may yet be read, from any of these points."""
        return frozenset().union(*(self._names(self._live[it]) for it in points)) & self.relevant

    def _solve(self) -> None:
        """The usual backward analysis of live variables."""
        onward = {point: list(self._onward(point)) for point in self._flow.successors}
        sources: dict[Point, list[Point]] = defaultdict(list)
        for point, targets in onward.items():
            for target in targets:
                sources[target].append(point)
        pending = dict.fromkeys(onward)
        while pending:
            point, _ = pending.popitem()
            (stage, place), live = point, self._at[point, False]
            for target in onward[point]:
                live |= self._live[target]
            if stage is Stage.LEAVE and place[1] != ROOT:
                self._after_mapping[place] = live
                live = live & ~self._overwritten(place) | self._at[point, True]
                live &= ~self._supplied(place)
            if live | self._always != self._live[point]:
                self._live[point] = live | self._always
                pending.update(dict.fromkeys(sources[point]))

    def _onward(self, point: Point) -> Iterator[Point]:
        """Beside a token's own way, values reach what listens around it and what undoes it."""
        yield from self._flow.successors[point]
        stage, place = point
        node = self._case.nodes.get(place)
        if stage is Stage.LEAVE and node:
            scopes = (*self._case.by_id[place[0]].enclosing(node.id), ROOT)
            for scope in scopes:
                yield from self._flow.listeners[place[0], scope]
            if handler := getattr(node, "compensated_by", None):
                yield Stage.ENTER, (place[0], handler)
        shields = isinstance(node, el.CallActivity) and not (node.return_all and node.merge_results)
        if stage is Stage.WAIT and shields:
            yield Stage.LEAVE, place

    def _supplied(self, place: Place) -> int:
        """The uses that always get their values from the results of this node."""
        node = self._case.nodes[place]
        by_message = isinstance(getattr(node, "trigger", None), el.Message)
        if isinstance(node, el.StartEvent) and node.scope is None:
            return 0
        if not by_message and getattr(node, "mode", "pass") == "pass":
            return 0
        own = self._at[(Stage.LEAVE, place), True] & self._from_outside
        if not node.merge_results or may_be_skipped(node):
            return own
        return own | self._from_outside & ~self._named(self._local(place))

    def _overwritten(self, place: Place) -> int:
        node = self._case.nodes[place]
        if not node.outputs or may_be_skipped(node):
            return 0
        return self._named({each.target for each in node.outputs} - self._local(place, own=False))

    def _local(self, place: Place, own: bool = True) -> set[str]:
        """The names that a write from here does not carry to the instance's own scope."""
        around = self._case.around(place)
        names = {it.target.partition(".")[0] for node in around[not own :] for it in node.inputs}
        for loop in self._loops(place):
            names.update(filter(None, (loop.item, loop.output_variable)))
        return names

    def _loops(self, place: Place) -> list[el.MultiInstance]:
        loops = (getattr(node, "loop", None) for node in self._case.around(place))
        return [each for each in loops if isinstance(each, el.MultiInstance)]

    def _triggers(self) -> Iterator[object]:
        return (getattr(node, "trigger", None) for node in self._case.nodes.values())

    def _feeds(self, read: Read) -> bool:
        return read.target in self.relevant

    def _named(self, names: Iterable[str]) -> int:
        return sum(self._of_name.get(name, 0) for name in names)

    def _names(self, uses: int) -> set[str]:
        return {name for name, its in self._of_name.items() if its & uses}


def reads_at(flow: ControlFlow, place: Place) -> Iterator[Read]:
    """Every expression that is evaluated at a node, a scope or a flow out of it."""
    enter, begin, leave = ((stage, place) for stage in (Stage.ENTER, Stage.BEGIN, Stage.LEAVE))
    triggers = [getattr(each, "trigger", None) for each in flow.awaited(place)]
    race = sum(isinstance(each, el.Timer) for each in triggers) > 1
    for trigger in triggers:
        decides = isinstance(trigger, el.Condition) or (race and isinstance(trigger, el.Timer))
        yield from (Read(enter, each, decides) for each in expressions_in(trigger))
    if (node := flow.case.nodes.get(place)) is None:
        return

    for line in (*node.inputs, *getattr(node, "arguments", ())):
        yield Read(begin, line.source, target=_head(line.target))
    for line in (*getattr(node, "returns", ()), *node.outputs):
        yield Read(leave, line.source, target=_head(line.target), of_results=True)
    for part in _READ_ON_BEGINNING:
        for expression in expressions_in(getattr(node, part, None)):
            yield Read(begin, expression, decides=part == "callee")
    for expression in expressions_in(getattr(node, "error_rules", None)):
        yield Read(leave, expression, decides=True, of_results=True)
    for each in flow.case.by_id[place[0]].outgoing[node.id]:
        if each.condition:
            yield Read(leave, each.condition, decides=True)

    match getattr(node, "loop", None):
        case el.StandardLoop(condition=Expression() as condition):
            yield from (Read(point, condition, decides=True) for point in (enter, leave))
        case el.MultiInstance() as loop:
            for size in filter(None, (loop.collection, loop.count)):
                yield Read(enter, size, decides=True, target=loop.item)
            if loop.completion_condition:
                yield Read(leave, loop.completion_condition, decides=True)
            if loop.output_element:
                yield Read(leave, loop.output_element, target=loop.output_collection)


def written_by(node: el.Node) -> Iterator[tuple[str, Expression]]:
    """The variables that a node's own mappings write outward, each with its source."""
    for line in (*getattr(node, "returns", ()), *node.outputs):
        yield _head(line.target), line.source
    loop = getattr(node, "loop", None)
    if isinstance(loop, el.MultiInstance) and loop.output_collection and loop.output_element:
        yield loop.output_collection, loop.output_element


def computed(nodes: Iterable[el.Node]) -> set[str]:
    """The model's own variables. One that it only gives a first value, or only lets through under
    its own name, is still the workers' to set."""
    sources: dict[str, set[tree.Tree]] = defaultdict(set)
    for node in nodes:
        for name, source in written_by(node):
            sources[name].add(source.tree)
    return {
        name
        for name, trees in sources.items()
        if tree.Name(name) not in trees
        and (len(trees) > 1 or not isinstance(next(iter(trees)), tree.Literal))
    }


def _relevant(reads: list[Read]) -> frozenset[str]:
    filling: dict[str | None, list[Read]] = defaultdict(list)
    for read in reads:
        filling[read.target].append(read)
    names: set[str] = set()
    pending = [each for each in reads if each.decides]
    while pending:
        for name in pending.pop().expression.reads - names:
            names.add(name)
            pending += filling[name]
    return frozenset(names)


def _head(target: str) -> str:
    return target.partition(".")[0]


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest
