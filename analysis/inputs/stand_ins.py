"""Rewrites models so that they run with nothing outside them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import Any, Literal, TypeGuard, TypeVar

import attrs
from attrs import define, evolve, field, frozen

from unstuck.models.elements import (
    Assignment,
    CallActivity,
    EndEvent,
    ExclusiveGateway,
    Flow,
    InclusiveGateway,
    Node,
    StartEvent,
    Task,
)
from unstuck.models.expressions import Expression, feel, substitute, tree
from unstuck.models.expressions.tree import Binding, Call, CallOut, Name, Operation, Tree
from unstuck.models.process import Process
from unstuck.models.values import FrozenList, Value

Element = TypeVar("Element", bound=Node | Flow)

_MOST_SUBSETS = 5000  # more than a search tries, so that it does not call itself whole


@frozen
class StandIn:
    """One thing that a check makes up. `variable` holds the outcome of a function or a script, or
    that of a choice, which is one of the `values`."""

    kind: Literal["function", "script", "callee", "choice"]
    what: str
    process: str
    element: str
    line: int | None = None
    variable: str | None = None
    values: tuple[Value, ...] = ()


def stand_in(processes: Sequence[Process]) -> tuple[tuple[Process, ...], tuple[StandIn, ...]]:
    """The models in their order, then a process of one task for each callee that was not given.

    Each call-out becomes a read of a variable of its own, and fails if that is missing.
    So does a gateway that has no conditions. In a draft, a blank task waits for a person.
    """
    rewriter = _Rewriter([process.id for process in processes])
    rewritten = [rewriter.rewrite(process) for process in processes]
    stubs = [_stub(callee) for callee in rewriter.missing]
    shared = [rewriter.sharing_outcomes(process) for process in rewritten]
    return (*shared, *stubs), tuple(rewriter.stand_ins)


@define
class _Rewriter:
    given: list[str]
    variables: dict[CallOut, str] = field(factory=dict)
    namesakes: Counter[str] = field(factory=Counter)
    missing: dict[str, None] = field(factory=dict)
    stand_ins: dict[StandIn, None] = field(factory=dict)

    def rewrite(self, process: Process) -> Process:
        nodes = [self._without_call_outs(process, node) for node in process.nodes]
        if process.draft:
            nodes = [evolve(it, mode="user") if _is_blank_task(it) else it for it in nodes]
        chosen = {it.id: it for node in nodes for it in self._freely_chosen(process, node)}
        flows = (chosen.get(it.id) or self._without_call_outs(process, it) for it in process.flows)
        return evolve(
            process,
            nodes=tuple(self._with_callee(process, node) for node in nodes),
            flows=tuple(flows),
        )

    def sharing_outcomes(self, process: Process) -> Process:
        """A child can reach a bean whatever its caller passes, so every call passes outcomes."""
        elsewhere = {each.variable for each in self.stand_ins if each.process != process.id}
        passed = tuple(
            Assignment(name, feel(f"`{name}`")) for name in sorted(filter(None, elsewhere))
        )
        nodes = (
            evolve(node, arguments=node.arguments + passed)
            if isinstance(node, CallActivity) and not node.pass_all
            else node
            for node in process.nodes
        )
        return evolve(process, nodes=tuple(nodes))

    def _without_call_outs(self, process: Process, element: Element) -> Element:
        place = process.id, element.id, element.line

        def without(expression: Expression) -> Expression:
            nodes = tree.walk(expression.tree)
            own = {name for node in nodes if isinstance(node, Binding) for name in node.names}
            return substitute(
                expression, lambda call: None if call.name in own else outcome(expression, call)
            )

        def outcome(expression: Expression, call: CallOut) -> Tree:
            read = Name(self._variable(call))
            if expression.language == "script":
                self.stand_ins[StandIn("script", call.name, *place, read.name)] = None
            else:
                self.stand_ins[StandIn("function", _spelling(call), *place, read.name)] = None
            if expression.language == "feel":  # There a missing variable is null, not a failure.
                return Call("assert", (read, Operation("!=", (read, tree.NULL))))
            return read

        rewritten: Element = _with_expressions(element, without)
        return rewritten

    def _variable(self, call: CallOut) -> str:
        """Calls with the same arguments share an outcome. No model's variable is named so."""
        if call not in self.variables:
            name = re.sub(r"\W+", "_", _spelling(call)).strip("_")
            self.namesakes[name] += 1
            number = self.namesakes[name]
            self.variables[call] = f"{name}({number if number > 1 else ''})"
        return self.variables[call]

    def _freely_chosen(self, process: Process, gateway: Node) -> Iterator[Flow]:
        """Its flows that have no condition, each with one that asks for it by name."""
        flows = process.outgoing[gateway.id]
        blank = [each for each in flows if each.condition is None and not each.default]
        several = isinstance(gateway, InclusiveGateway) and process.draft
        if len(flows) < 2 or not blank or not (several or isinstance(gateway, ExclusiveGateway)):
            return
        if not process.draft and any(each.condition for each in flows):
            return
        labels = [" ".join(each.name.split()) for each in blank]
        if "" in labels or len(set(labels)) < len(labels):
            labels = [each.id for each in blank]
        values: list[Value] = [*labels, *["otherwise"] * (len(blank) < len(flows))]
        if several:
            sizes = range(len(blank) == len(flows), len(labels) + 1)
            subsets = (FrozenList(it) for size in sizes for it in combinations(labels, size))
            values = list(islice(subsets, _MOST_SUBSETS))
        what = " ".join(gateway.name.split()) or gateway.id
        read = Name(self._variable(CallOut(what, (tree.Literal(f"{process.id} {gateway.id}"),))))
        place = process.id, gateway.id, gateway.line
        self.stand_ins[StandIn("choice", what, *place, read.name, tuple(values))] = None
        for flow, label in zip(blank, labels, strict=True):
            operands = read, tree.Literal(label)
            test = Call("list contains", operands) if several else Operation("=", operands)
            yield evolve(flow, condition=Expression("feel", label, test))

    def _with_callee(self, process: Process, node: Node) -> Node:
        if not isinstance(node, CallActivity):
            return node
        # There is one version of each process here, so that is the one that is meant.
        node = evolve(node, binding="latest", version=None)
        computed = node.callee.tree
        stub = str(computed.value) if isinstance(computed, tree.Literal) else f"{node.id}_callee"
        if stub in self.given:
            return node
        self.missing[stub] = None
        self.stand_ins[StandIn("callee", node.callee.text, process.id, node.id, node.line)] = None
        if node.callee.constant:
            return node
        # Whatever it names, other than null or a model that was given, is the stub.
        # Its own process is not among them: a made-up name would have it call itself for ever.
        names = [None, *(name for name in self.given if name != process.id)]
        kept = [Operation("=", (computed, tree.Literal(name))) for name in names]
        chosen = Operation("if", (Operation("or", tuple(kept)), computed, tree.Literal(stub)))
        return evolve(node, callee=evolve(node.callee, tree=chosen))


def _is_blank_task(node: Node) -> TypeGuard[Task]:
    return isinstance(node, Task) and node.mode == "pass" and not node.outputs


def _with_expressions(part: Any, change: Callable[[Expression], Expression]) -> Any:
    """An element, or any part of one, with every expression in it changed."""
    if isinstance(part, Expression):
        return change(part)
    if type(part) is tuple:
        return tuple(_with_expressions(item, change) for item in part)
    if not attrs.has(type(part)):
        return part
    before = attrs.asdict(part, recurse=False)
    after = {name: _with_expressions(value, change) for name, value in before.items()}
    return part if after == before else evolve(part, **after)


def _spelling(call: CallOut) -> str:
    """`bean.method()`, or a chain such as `dateTime().plusDays()`."""
    receiver = call.args[0] if call.name.startswith(".") and call.args else None
    return f"{_spelling(receiver) if isinstance(receiver, CallOut) else ''}{call.name}()"


def _stub(callee: str) -> Process:
    start, work, end = (f"{callee}_{part}" for part in ("start", "work", "end"))
    return Process(
        callee,
        (StartEvent(start), Task(work, name=f"Stand-in for {callee}"), EndEvent(end)),
        (
            Flow(id=f"{start}_flow", source=start, target=work),
            Flow(id=f"{work}_flow", source=work, target=end),
        ),
    )
