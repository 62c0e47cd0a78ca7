"""Rewrites models so that they run with nothing outside them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

import attrs
from attrs import define, evolve, field, frozen

from unstuck.models.elements import Assignment, CallActivity, EndEvent, Flow, Node, StartEvent, Task
from unstuck.models.expressions import Expression, feel, substitute, tree
from unstuck.models.expressions.tree import Binding, Call, CallOut, Name, Operation, Tree
from unstuck.models.process import Process

Element = TypeVar("Element", bound=Node | Flow)


@frozen
class StandIn:
    """One thing that a check makes up. `variable` holds the outcome of a function or a script."""

    kind: Literal["function", "script", "callee"]
    what: str
    process: str
    element: str
    line: int | None = None
    variable: str | None = None


def stand_in(processes: Sequence[Process]) -> tuple[tuple[Process, ...], tuple[StandIn, ...]]:
    """The models in their order, then a process of one task for each callee that was not given.

    Each call-out becomes a read of a variable of its own, and fails if that is missing.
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
        return evolve(
            process,
            nodes=tuple(self._with_callee(process, node) for node in nodes),
            flows=tuple(self._without_call_outs(process, flow) for flow in process.flows),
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
