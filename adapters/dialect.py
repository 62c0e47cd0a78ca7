"""The kit's models as plain BPMN, for an adapter to finish in its own engine's dialect."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from lxml import etree

from unstuck.models import elements as el
from unstuck.models.bpmn import write_bpmn
from unstuck.models.bpmn.document import BPMN
from unstuck.models.expressions import Expression
from unstuck.models.graphs import reachable
from unstuck.models.process import Process

Xml: TypeAlias = etree._Element


class UntranslatableError(Exception):
    """The engine's dialect cannot say this. The message is the reason for refusing the model."""


def plain_bpmn(process: Process, spell: Callable[[Expression], str]) -> tuple[Xml, dict[str, Xml]]:
    """A document with no extensions, and its elements by id. `spell` writes its expressions."""
    if node := next(_endless(process), None):
        raise UntranslatableError(f"{node!r} may repeat without waiting, which nothing would stop")
    root = etree.fromstring(write_bpmn([process]))
    etree.strip_elements(root, tag("extensionElements"))
    own_id = f"{{{root.nsmap['unstuck']}}}id"
    by_id = {xml.get(own_id) or xml.get("id", ""): xml for xml in root.iter(etree.Element)}
    etree.strip_attributes(root, *(f"{{{root.nsmap[each]}}}*" for each in ("unstuck", "modeler")))
    for id, path, expression in _formulas(process):
        if expression is not None:
            by_id[id].findall(path, {"": BPMN})[0].text = spell(expression)
    return root, by_id


def tag(name: str) -> str:
    return f"{{{BPMN}}}{name}"


def _formulas(process: Process) -> Iterator[tuple[str, str, Expression | None]]:
    """Each element's id, the path from it to a formula, and that formula."""
    for flow in process.flows:
        yield flow.id, "conditionExpression", flow.condition
    for node in process.nodes:
        match getattr(node, "trigger", None):
            case el.Timer(when):
                yield node.id, "timerEventDefinition/*", when
            case el.Condition(test):
                yield node.id, "conditionalEventDefinition/condition", test
        match getattr(node, "loop", None):
            case el.MultiInstance() as loop:
                yield node.id, "*/loopCardinality", loop.count
                yield node.id, "*/completionCondition", loop.completion_condition
            case el.StandardLoop() as loop:
                yield node.id, "*/loopCondition", loop.condition


def _endless(process: Process) -> Iterator[str]:
    """The nodes that could go round for ever within one command, and hang a user's server."""
    passing = {node.id for node in process.nodes if not _waits(process, node)}
    onward = {id: passing.intersection(process.successors[id]) for id in passing}
    for id in sorted(passing):
        loop = getattr(process.by_id[id], "loop", None)
        circles = id in reachable(onward[id], onward.__getitem__)
        if circles or (isinstance(loop, el.StandardLoop) and loop.maximum is None):
            yield id


def _waits(process: Process, node: el.Node) -> bool:
    match node:
        case el.Task():
            return node.mode != "pass"
        case el.CatchEvent():
            return not isinstance(node.trigger, el.Link)
        case el.SubProcess():
            return any(_waits(process, inner) for inner in process.members[node.id])
    return isinstance(node, el.ReceiveTask | el.CallActivity)
