"""A process as SpiffWorkflow reads it: standard BPMN, with Python for expressions."""

from lxml import etree

from unstuck.adapters.dialect import UntranslatableError, Xml, plain_bpmn, tag
from unstuck.models import elements as el
from unstuck.models.expressions import Expression, tree
from unstuck.models.process import Process
from unstuck.models.values import thaw


def spiff_bpmn(process: Process) -> Xml:
    root, by_id = plain_bpmn(process, python)
    for node in process.nodes:
        xml = by_id[node.id]
        if isinstance(node, el.Task) and node.mode != "user":
            xml.tag = tag("scriptTask")
            etree.SubElement(xml, tag("script")).text = node.mode
        if isinstance(node, el.Activity) and isinstance(node.loop, el.MultiInstance):
            _data(xml.findall(tag("multiInstanceLoopCharacteristics"))[0], node.loop)
        event = node.event_definition
        names = [getattr(each, name, None) for each, name in ((event, "name"), (node, "callee"))]
        if any(isinstance(each, Expression) and not each.constant for each in names):
            raise UntranslatableError("the name of a message, a signal or a callee is computed")
        if isinstance(node, el.CallActivity):
            xml.set("calledElement", str(node.callee.evaluate({})))
    for declaration in root.iter(tag("error"), tag("escalation")):
        declaration.set("name", declaration.get("id", ""))
    return root


def python(expression: Expression) -> str:
    match expression.tree:
        case tree.Name(name) if expression.language == "juel":
            return f"globals()[{name!r}]"
    return _spell(expression.tree)


def _data(xml: Xml, loop: el.MultiInstance) -> None:
    if loop.collection:
        etree.SubElement(xml, tag("loopDataInputRef")).text = _name(loop.collection)
        if loop.item:
            etree.SubElement(xml, tag("inputDataItem"), id=loop.item)
    if loop.output_collection and loop.output_element:
        etree.SubElement(xml, tag("loopDataOutputRef")).text = loop.output_collection
        etree.SubElement(xml, tag("outputDataItem"), id=_name(loop.output_element))


def _name(expression: Expression) -> str:
    if not isinstance(expression.tree, tree.Name):
        raise UntranslatableError("a collection or an output element is not a variable")
    _spell(expression.tree)
    return expression.tree.name


def _spell(part: tree.Tree) -> str:
    match part:
        case tree.Literal(value):
            return repr(thaw(value))
        case tree.Name(name) if name == "loopCounter" or name.startswith("numberOf"):
            raise UntranslatableError(f"an expression cannot read {name}")
        case tree.Name(name):
            # A bare name would fail where it is not set. In FEEL it is null.
            return f"globals().get({name!r})"
        case tree.Operation("=" | "<" | ">=" as op, (left, right)):
            return f"{_spell(left)} {'==' if op == '=' else op} {_spell(right)}"
        case tree.Operation("fail"):
            return "1 / 0"
    raise UntranslatableError("an expression has no spelling in Python")
