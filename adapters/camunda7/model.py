"""A process in Camunda 7's dialect, with a prefix on every name that the server shares."""

import json
from collections.abc import Iterator

from lxml import etree

from unstuck.adapters.dialect import UntranslatableError, Xml, plain_bpmn, tag
from unstuck.models import elements as el
from unstuck.models.expressions import Expression, literal, tree
from unstuck.models.process import Process

CAMUNDA = "{http://camunda.org/schema/1.0/bpmn}"

# Our names for the counters of a multi-instance activity, and the engine's.
COUNTERS = {
    "numberOfInstances": "nrOfInstances",
    "numberOfActiveInstances": "nrOfActiveInstances",
    "numberOfCompletedInstances": "nrOfCompletedInstances",
}


def camunda_bpmn(process: Process, prefix: str) -> bytes:
    if any(start.trigger for start in process.start_events[None]):
        raise UntranslatableError("its start event would have the server start instances unasked")
    root, by_id = plain_bpmn(process, juel)
    by_id[process.id].set(f"{CAMUNDA}historyTimeToLive", "1")
    root.findall(tag("process"))[0].set("id", prefix + process.id)
    for node in process.nodes:
        xml = by_id[node.id]
        match node:
            case el.Task(mode="job"):
                xml.set(f"{CAMUNDA}type", "external")
                xml.set(f"{CAMUNDA}topic", _named(prefix, node.handler or literal(node.id)))
            case el.CallActivity():
                _call(xml, node, prefix)
        event = node.event_definition
        if isinstance(event, el.Message | el.Signal):
            (reference,) = xml.xpath("(.|*)/@messageRef | */@signalRef")
            by_id[reference].set("name", _named(prefix, event.name))
        if isinstance(node, el.Activity) and isinstance(node.loop, el.MultiInstance):
            _collection(xml.findall(tag("multiInstanceLoopCharacteristics"))[0], node.loop)
        _mappings(xml, node)
        # Without a transaction boundary, a failure on entry would undo the command that led here.
        computes = any(not each.constant for each in _evaluated_on_entry(process, node))
        if computes or isinstance(node, el.CallActivity):
            xml.set(f"{CAMUNDA}asyncBefore", "true")
    return etree.tostring(root)


def juel(expression: Expression) -> str:
    """JUEL that is not one of the kit's forms is never passed on: it could call anything."""
    match expression.tree:
        case tree.Name(name) if expression.language == "juel" and name.isidentifier():
            return f"${{{name}}}"
    return f"${{{_spell(expression.tree)}}}"


def _spell(part: tree.Tree) -> str:
    match part:
        case tree.Literal(str(text)):
            return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
        case tree.Literal(None | bool() | int() | float() as value):
            return json.dumps(value)
        case tree.Name(name):
            # A bare name would fail where it is not set. In FEEL it is null.
            return f"execution.getVariable({_spell(tree.Literal(COUNTERS.get(name, name)))})"
        case tree.Operation("=", (left, right)):
            return f"{_spell(left)} == {_spell(right)}"
        case tree.Operation("<" | ">=" as op, (left, right)):
            return f"{_spell(left)} == null ? null : {_spell(left)} {op} {_spell(right)}"
        case tree.Operation("fail"):
            return "unstuck_always_fails"
    raise UntranslatableError("an expression has no spelling in JUEL")


def _named(prefix: str, expression: Expression) -> str:
    """A name with the prefix. A null stays null, for the engine to make of it what it will."""
    match expression.tree:
        case tree.Literal(str(text)) if "{" not in text:
            return prefix + text
    name = juel(expression)[2:-1]
    return f"${{({name}) == null ? null : '{prefix}'.concat({name})}}"


def _call(xml: Xml, call: el.CallActivity, prefix: str) -> None:
    xml.set("calledElement", _named(prefix, call.callee))
    crossings = (("in", call.pass_all, call.arguments), ("out", call.return_all, call.returns))
    for direction, everything, lines in crossings:
        if everything:
            _extend(xml, direction).set("variables", "all")
        for line in lines:
            crossing = _extend(xml, direction)
            crossing.attrib.update({"sourceExpression": juel(line.source), "target": _target(line)})


def _collection(xml: Xml, loop: el.MultiInstance) -> None:
    if loop.collection:
        xml.set(f"{CAMUNDA}collection", juel(loop.collection))
        if loop.item:
            xml.set(f"{CAMUNDA}elementVariable", loop.item)


def _mappings(xml: Xml, node: el.Node) -> None:
    lines = [("input", _target(line), juel(line.source)) for line in node.inputs]
    if isinstance(node, el.CallActivity):
        # A child hands back all that it was given. Its stale counters must not reach the loop's.
        lines += [("input", counter, "${null}") for counter in COUNTERS.values()]
    lines += [("output", _target(line), juel(line.source)) for line in node.outputs]
    if lines:
        block = _extend(xml, "inputOutput")
        for kind, name, source in lines:
            etree.SubElement(block, f"{CAMUNDA}{kind}Parameter", name=name).text = source


def _target(line: el.Assignment) -> str:
    if "." in line.target:
        raise UntranslatableError("a mapping cannot write into a part of a variable")
    return line.target


def _extend(xml: Xml, name: str) -> Xml:
    if xml.find(tag("extensionElements")) is None:
        xml.insert(0, etree.Element(tag("extensionElements")))
    return etree.SubElement(xml[0], CAMUNDA + name)


def _evaluated_on_entry(process: Process, node: el.Node) -> Iterator[Expression]:
    before = [process.by_id[flow.source] for flow in process.incoming[node.id]]
    if isinstance(node, el.BoundaryEvent | el.StartEvent) or el.EventGateway in map(type, before):
        return  # these are armed by another node
    flows = process.outgoing[node.id]
    armed = [node, *process.boundaries[node.id], *process.event_starts.get(node.id, ())]
    if isinstance(node, el.EventGateway):
        armed += [process.by_id[flow.target] for flow in flows]
    parts = [node, getattr(node, "loop", None), *(getattr(n, "trigger", None) for n in armed)]
    names = ("handler", "callee", "collection", "count", "when", "name")
    found = [getattr(part, name, None) for part in parts for name in names]
    found += [line.source for line in node.inputs]
    found += [flow.condition for flow in flows if isinstance(node, el.Gateway)]
    yield from (each for each in found if isinstance(each, Expression))
