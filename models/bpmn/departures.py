"""Where a Camunda file can run otherwise here than on its own engine, by element.

Each is a place where the incident contract or the BPMN standard says one thing, and that engine
does another. The reasons are in the manual's table, which a test holds to this one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from unstuck.models import elements as el
from unstuck.models.elements import Node
from unstuck.models.process import Departure, Process

DATA_ASSOCIATIONS = "its data associations move data, and Camunda ignores them"


def with_departures(processes: Sequence[Process], engine: str | None) -> tuple[Process, ...]:
    """The processes of one file, each with its departures."""
    if engine is None:
        return tuple(processes)
    callers: dict[object, list[tuple[Process, Node]]] = defaultdict(list)
    for process in processes:
        for node in process.nodes:
            if isinstance(node, el.CallActivity):
                callers[node.callee.text].append((process, node))
    return tuple(
        evolve(each, departures=each.departures + tuple(_Survey(each, callers).departures(engine)))
        for each in processes
    )


class _Survey:
    """The questions that are asked of one process's nodes."""

    def __init__(self, process: Process, callers: dict[object, list[tuple[Process, Node]]]) -> None:
        self.process, self.callers = process, callers

    def departures(self, engine: str) -> Iterator[Departure]:
        rules = [rule for rule in RULES if engine in rule.engines]
        for node in self.process.nodes:
            for rule in rules:
                if rule.applies(self, node):
                    yield Departure(rule.what, node.id, node.line)

    def ends_in_an_uncaught_error(self, node: Node) -> bool:
        if not (isinstance(node, el.EndEvent) and isinstance(node.result, el.Error)):
            return False
        places, tried = [(self.process, node)], {self.process.id}
        for process, thrower in places:
            if not _is_caught(process, thrower, node.result):
                if process.id not in self.callers:
                    return True
                places += [each for each in self.callers[process.id] if each[0].id not in tried]
                tried.update(each.id for each, _ in self.callers[process.id])
        return False

    def undoes_several(self, node: Node) -> bool:
        result = getattr(node, "result", None)
        if not isinstance(result, el.Compensate):
            return False
        undone = [each for each in self._compensable if result.activity in (None, *each)]
        return len(undone) > 1 or any(map(self._repeats, undone))

    def is_a_standard_loop(self, node: Node) -> bool:
        return isinstance(getattr(node, "loop", None), el.StandardLoop)

    def has_conditional_flows(self, node: Node) -> bool:
        flows = self.process.outgoing[node.id]
        return not isinstance(node, el.Gateway) and any(flow.condition for flow in flows)

    def starts_a_race(self, node: Node) -> bool:
        flows = self.process.outgoing[node.id]
        match node:
            case el.EventGateway():
                triggers = (
                    getattr(self.process.by_id[flow.target], "trigger", None) for flow in flows
                )
                return sum(isinstance(trigger, el.Condition) for trigger in triggers) > 1
            case el.SubProcess(loop=el.MultiInstance(sequential=False)) if (
                node.id in self._acts_at_once
            ):
                return True
            case el.ThrowEvent(result=el.Signal() | el.Escalation()):
                return any(flow.target in self._acts_at_once for flow in flows)
            case el.BoundaryEvent(interrupting=False) | el.StartEvent(interrupting=False):
                is_thrown = isinstance(node.trigger, (el.Signal, el.Escalation))
                return is_thrown and node.id in self._acts_at_once
        return self._forks(node) and any(flow.target in self._acts_at_once for flow in flows)

    def joins_several_on_one_flow(self, node: Node) -> bool:
        return self._joins(node) and node.id in self._doubled

    def joins_what_can_leave(self, node: Node) -> bool:
        """Whether a token on its way to an inclusive join can go elsewhere, or by a boundary."""
        if not (isinstance(node, el.InclusiveGateway) and self._joins(node)):
            return False
        process = self.process
        before = _closure([node.id], self._predecessors)
        forks = (each for each in before if each != node.id and self._forks(process.by_id[each]))
        return any(
            process.boundaries[each] or not before.issuperset(process.successors[each])
            for each in process.reachable_from(forks, avoiding=node.id) & before
            if not self._forks(process.by_id[each])
        )

    def fires_without_interrupting(self, node: Node) -> bool:
        is_conditional = isinstance(getattr(node, "trigger", None), el.Condition)
        return is_conditional and not getattr(node, "interrupting", True)

    def interrupts_a_guarded_scope(self, node: Node) -> bool:
        if not (
            isinstance(node, el.StartEvent) and node.trigger and node.interrupting and node.scope
        ):
            return False
        scope = self.process.by_id[node.scope].scope
        if scope is None or getattr(self.process.by_id[scope], "loop", None):
            return False
        waits = (el.Timer, el.Message, el.Signal, el.Condition)
        return any(isinstance(each.trigger, waits) for each in self.process.boundaries[scope])

    def interrupts_a_catcher(self, node: Node) -> bool:
        if not (
            isinstance(node, el.StartEvent) and node.trigger and node.interrupting and node.scope
        ):
            return False
        siblings = self.process.event_starts[self.process.by_id[node.scope].scope]
        thrown = (el.Error, el.Escalation)
        return any(each is not node and isinstance(each.trigger, thrown) for each in siblings)

    def iterates_in_sequence(self, node: Node) -> bool:
        loop = getattr(node, "loop", None)
        return isinstance(loop, el.MultiInstance) and loop.sequential and bool(loop.collection)

    def maps_its_own_item(self, node: Node) -> bool:
        """Camunda 7 gives a scope of their own only to some kinds of iteration."""
        loop = getattr(node, "loop", None)
        has_a_scope = isinstance(node, (el.SubProcess, el.ReceiveTask))
        if (
            not isinstance(loop, el.MultiInstance)
            or has_a_scope
            or getattr(node, "mode", "") == "job"
        ):
            return False
        own = {loop.item, "loopCounter", *(loop.exposes if loop.sequential else ())}
        return any(line.source.reads & own for line in node.inputs)

    def is_undone_for_each_item(self, node: Node) -> bool:
        if not getattr(node, "compensated_by", None):
            return False
        around = (self.process.by_id[each] for each in (node.id, *self.process.enclosing(node.id)))
        return any(isinstance(getattr(each, "loop", None), el.MultiInstance) for each in around)

    def is_kept_for_compensation(self, node: Node) -> bool:
        """Camunda 7 enters a completed scope again to keep it, and leaves it again later."""
        process, loop = self.process, getattr(node, "loop", None)
        is_kept = node.id in self._around_handlers or getattr(node, "compensated_whole", False)
        if not (is_kept or (loop and getattr(node, "compensated_by", None))):
            return False
        events = *process.boundaries[node.id], *process.event_starts.get(node.id, ())
        has_timer = any(isinstance(event.trigger, el.Timer) for event in events)
        return has_timer or bool(node.outputs or (is_kept and loop and node.inputs))

    @cached_property
    def _around_handlers(self) -> set[str]:
        return {scope for each in self._compensable for scope in each[1:]}

    @cached_property
    def _compensable(self) -> list[tuple[str, ...]]:
        """Each activity that has a handler, and the sub-processes around it."""
        nodes = (node for node in self.process.nodes if getattr(node, "compensated_by", None))
        return [(node.id, *self.process.enclosing(node.id)) for node in nodes]

    def _repeats(self, nodes: tuple[str, ...]) -> bool:
        activity, *around = (self.process.by_id[each] for each in nodes)
        if not getattr(activity, "compensated_once", False):
            around.append(activity)
        loops = any(getattr(each, "loop", None) for each in around)
        return loops or not self.process.entered_once.issuperset(nodes)

    def _forks(self, node: Node) -> bool:
        chooses = isinstance(node, (el.ExclusiveGateway, el.EventGateway))
        return not chooses and len(self.process.outgoing[node.id]) > 1

    def _joins(self, node: Node) -> bool:
        waits = isinstance(node, (el.ParallelGateway, el.InclusiveGateway))
        return waits and len(self.process.incoming[node.id]) > 1

    @cached_property
    def _predecessors(self) -> dict[str, list[str]]:
        return _reversed(self.process.successors)

    @cached_property
    def _acts_at_once(self) -> set[str]:
        """The nodes from which a token can write or throw something before it next waits."""
        process, onward, acts = self.process, {}, []
        for node in process.nodes:
            if isinstance(node, el.SubProcess):
                onward[node.id] = [each.id for each in process.first_nodes[node.id]]
            elif not _waits(node):
                last = node
                while not process.outgoing[last.id] and last.scope and not last.outputs:
                    last = process.by_id[last.scope]
                onward[node.id] = [flow.target for flow in process.outgoing[last.id]]
                if last.outputs or getattr(node, "result", None):
                    acts.append(node.id)
        return _closure(acts, _reversed(onward))

    @cached_property
    def _doubled(self) -> set[str]:
        """The nodes that several tokens can come to by one flow."""
        process = self.process
        sources = [
            node.id
            for node in process.nodes
            if not getattr(node, "interrupting", True) and isinstance(node, el.BoundaryEvent)
        ]
        for fork in filter(self._forks, process.nodes):
            reached: set[str] = set()
            for flow in process.outgoing[fork.id]:
                branch = self._branch(flow.target)
                sources += branch & reached
                reached |= branch
        return process.reachable_from(sources)

    def _branch(self, first: str) -> set[str]:
        """The nodes of one path of a fork, up to the join that ends it."""
        found: set[str] = set()
        pending = [(first, 0)]
        while pending:
            name, depth = pending.pop()
            node = self.process.by_id[name]
            if name not in found and (depth := depth - self._joins(node)) >= 0:
                found.add(name)
                pending += [
                    (each, depth + self._forks(node)) for each in self.process.successors[name]
                ]
        return found


def _waits(node: Node) -> bool:
    match node:
        case el.Task(mode="pass") | el.CatchEvent(trigger=el.Link() | el.Condition()):
            return False
    return isinstance(node, (el.Activity, el.CatchEvent, el.EventGateway))


def _is_caught(process: Process, thrower: Node, error: el.Error) -> bool:
    catchers: list[el.BoundaryEvent | el.StartEvent] = []
    for name in (thrower.id, *process.enclosing(thrower.id)):
        starts = process.event_starts[process.by_id[name].scope]
        is_interrupted = any(start.scope == name and start.interrupting for start in starts)
        catchers += process.boundaries[name] + ([] if is_interrupted else starts)
    triggers = (each.trigger for each in catchers)
    return any(isinstance(it, el.Error) and it.code in (error.code, None) for it in triggers)


def _reversed(edges: dict[str, list[str]]) -> dict[str, list[str]]:
    back = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            back[target].append(source)
    return back


def _closure(nodes: Iterable[str], edges: dict[str, list[str]]) -> set[str]:
    found, pending = set(), list(nodes)
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += edges.get(node, ())
    return found


class Rule(NamedTuple):
    engines: tuple[str, ...]
    applies: Callable[[_Survey, Node], bool]
    what: str


_7, _8 = ("camunda7",), ("camunda8",)

RULES = (
    Rule(
        _7 + _8,
        _Survey.ends_in_an_uncaught_error,
        "its error fails the instance if no caller catches it",
    ),
    Rule(_7 + _8, _Survey.undoes_several, "its handlers run one at a time, newest first"),
    Rule(_7 + _8, _Survey.is_a_standard_loop, "it loops, and Camunda ignores a loop marker"),
    Rule(_7 + _8, _Survey.starts_a_race, "the paths that start here may act in another order"),
    Rule(
        _8,
        _Survey.has_conditional_flows,
        "the conditions on its flows are tested, although it is no gateway",
    ),
    Rule(
        _7,
        _Survey.joins_several_on_one_flow,
        "it takes one token from each flow, where several can come by one",
    ),
    Rule(
        _7, _Survey.joins_what_can_leave, "it waits for exactly the tokens that can still reach it"
    ),
    Rule(
        _7,
        _Survey.fires_without_interrupting,
        "it fires when its condition turns true or a watched value changes, not at each write",
    ),
    Rule(
        _7,
        _Survey.interrupts_a_guarded_scope,
        "the boundaries of the sub-process that it interrupts stay armed",
    ),
    Rule(
        _7,
        _Survey.interrupts_a_catcher,
        "the event sub-processes beside it catch nothing once it has started",
    ),
    Rule(
        _7, _Survey.iterates_in_sequence, "its collection is read once, not before each iteration"
    ),
    Rule(_7, _Survey.maps_its_own_item, "its inputs can read the iteration's own variables"),
    Rule(
        _7,
        _Survey.is_undone_for_each_item,
        "its handler sees the variables of the iteration that it undoes",
    ),
    Rule(
        _7,
        _Survey.is_kept_for_compensation,
        "its mappings and timers do not run again once it has completed",
    ),
)
