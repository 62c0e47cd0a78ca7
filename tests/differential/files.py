"""A generated model as the Camunda 7 file that both engines read. It shares no code with ours."""

from itertools import count

from lxml import etree

from differential.generator import ALWAYS_SET, CODES, Part

BPMN = "http://www.omg.org/spec/BPMN/20100524/MODEL"
CAMUNDA = "http://camunda.org/schema/1.0/bpmn"
TAGS = {
    "task": "serviceTask",
    "undo": "serviceTask",
    "pass": "manualTask",
    "receive": "receiveTask",
    "sub": "subProcess",
    "call": "callActivity",
}


def bpmn(model, name):
    """The process `name` calls the model, and then shows its final variables to the task `last`.

    Topics, messages and signals begin with `name` too, so models on one server never meet.
    """
    call = Part("call", "main", {"items": ()}, (Part("in_all", ""), Part("out_all", ""), model))
    file = _File(name)
    file.process(Part("process", "", {}, (Part("path", "", {}, (call, Part("task", "last"))),)))
    return etree.tostring(file.root, pretty_print=True)


def _add(parent, tag, **attributes):
    """A leading underscore marks a name of Camunda's."""
    xml = etree.SubElement(parent, _qualified(tag, BPMN))
    for name, value in attributes.items():
        if value not in (None, False):
            xml.set(_qualified(name), "true" if value is True else value)
    return xml


def _qualified(name, namespace=None):
    return etree.QName(CAMUNDA, name[1:]) if name[0] == "_" else etree.QName(namespace, name)


def _extend(xml, tag, **attributes):
    if not len(xml):
        _add(xml, "extensionElements")
    return _add(xml[0], tag, **attributes)


def _put_associations_last(scope):
    scope.extend(scope.findall(_qualified("association", BPMN).text))


class _File:
    def __init__(self, name):
        self.name, self.numbers, self.declared = name, count(1), set()
        self.root = etree.Element(_qualified("definitions", BPMN), nsmap={None: BPMN, "c": CAMUNDA})
        self.root.set("targetNamespace", "urn:generated")
        for code in CODES:
            _add(self.root, "error", id=f"error{code}", errorCode=code)
            _add(self.root, "escalation", id=f"escalation{code}", escalationCode=code)

    def node(self, scope, tag, after=None, id=None, **attributes):
        xml = _add(scope, tag, id=id or f"n{next(self.numbers)}", **attributes)
        self.flow(scope, after, xml)
        return xml

    def flow(self, scope, source, target, test=None):
        if source is None:
            return None
        ends = {"sourceRef": source.get("id"), "targetRef": target.get("id")}
        flow = self.node(scope, "sequenceFlow", **ends)
        if test:
            _add(flow, "conditionExpression").text = test
        return flow

    def declare(self, kind, name):
        if name not in self.declared:
            self.declared.add(name)
            _add(self.root, kind, id=name, name=f"{self.name}_{name}")
        return name

    def process(self, part):
        id = self.name + part.id
        self.body(
            _add(self.root, "process", id=id, isExecutable=True, _historyTimeToLive="1"), part
        )
        return id

    def body(self, scope, part, start=None):
        start = self.node(scope, "startEvent") if start is None else start
        self.finish(scope, part, start)
        for aside in part.all("aside"):
            inner = self.node(scope, "subProcess", id=aside.id, triggeredByEvent=True)
            start = self.node(
                inner, "startEvent", isInterrupting=str(aside["interrupting"]).lower()
            )
            self.trigger(start, aside["trigger"])
            self.body(inner, aside, start)
        for undo in part.all("undo"):
            if undo["within"]:
                self.compensating_scope(scope, undo)
        _put_associations_last(scope)

    def compensating_scope(self, scope, undo):
        inner = self.node(scope, "subProcess", id=f"aside_{undo.id}", triggeredByEvent=True)
        _add(last := self.node(inner, "startEvent"), "compensateEventDefinition")
        last = self.activity(inner, undo, last)
        if int(undo.id.removeprefix("undo")) % 3:
            last = self.node(inner, "intermediateThrowEvent", last)
            _add(last, "compensateEventDefinition")
        self.node(inner, "endEvent", last)

    def finish(self, scope, part, last):
        if (last := self.follow(scope, part, last)) is not None:
            self.node(scope, "endEvent", last)

    def follow(self, scope, part, last):
        """The last node of its path, or None if that has ended."""
        for step in part.parts if part.kind == "path" else part.all("path"):
            if last is not None:
                last = getattr(self, _METHODS.get(step.kind, step.kind))(scope, step, last)
        return last

    def trigger(self, event, trigger):
        kind = trigger["kind"]
        tag = "conditional" if kind == "condition" else kind
        xml = _add(event, f"{tag}EventDefinition")
        if kind == "timer":
            _add(xml, "timeDuration").text = trigger["seconds"]
        elif kind == "condition":
            _add(xml, "condition").text = trigger["test"]
            if trigger["watch"]:
                xml.set(_qualified("_variableName"), trigger["watch"])
        elif kind in ("message", "signal"):
            xml.set(f"{kind}Ref", self.declare(kind, trigger["name"]))
        else:
            if trigger["code"]:
                xml.set(f"{kind}Ref", kind + trigger["code"])
            if trigger["keep"]:
                xml.set(_qualified(f"_{kind}CodeVariable"), trigger["keep"])

    def mappings(self, xml, part):
        lines = part.all("input") + part.all("output")
        block = _extend(xml, "_inputOutput") if lines else None
        for line in lines:
            holder = _add(block, f"_{line.kind}Parameter", name=line["name"])
            if line["shape"] == "map":
                holder = _add(_add(holder, "_map"), "_entry", key="k")
            holder.text = line["value"]

    def crossing(self, xml, line, **attributes):
        if line.kind.endswith("_all"):
            _extend(xml, f"_{line.kind.removesuffix('_all')}", variables="all", **attributes)
        else:
            attributes["sourceExpression" if "{" in line["source"] else "source"] = line["source"]
            _extend(xml, f"_{line.kind}", target=line["target"], **attributes)

    def catch(self, scope, part, last):
        event = self.node(scope, "intermediateCatchEvent", last, part.id)
        self.mappings(event, part)
        self.trigger(event, part["trigger"])
        return event

    def throw(self, scope, part, last):
        tag = "endEvent" if part.kind == "end" else "intermediateThrowEvent"
        event, result = self.node(scope, tag, last, part.id), part["result"]
        xml = None if result == "none" else _add(event, f"{result}EventDefinition")
        if result in ("error", "escalation"):
            xml.set(f"{result}Ref", result + part["name"])
        elif result in ("message", "signal"):
            xml.set(f"{result}Ref", self.declare(result, part["name"]))
            for line in part.all("in"):
                self.crossing(xml, line)
        elif result == "compensate" and part["aimed"]:
            markers = scope.xpath("*[@attachedToRef][*[contains(name(), 'compensate')]]")
            if markers:
                xml.set("activityRef", markers[0].get("attachedToRef"))
        return None if part.kind == "end" else event

    def gateway(self, scope, part, last):
        ways, kind = part.all("way"), part["split"] or "eventBased"
        if not ways:
            return last
        tag = "manualTask" if part["implicit"] and kind != "exclusive" else f"{kind}Gateway"
        split, ends = self.node(scope, tag, last, part.id), []
        for way in ways:
            if way["trigger"]:
                first = self.catch(scope, way, split)
            else:
                first = self.node(scope, "intermediateThrowEvent")
                is_default = kind != "parallel" and way is ways[-1]
                test = None if is_default or kind == "parallel" else way["test"]
                flow = self.flow(scope, split, first, test)
                if is_default:
                    split.set("default", flow.get("id"))
            ends.append(self.follow(scope, way, first))
        ends = [end for end in ends if end is not None]
        if part.kind == "gateway" and part["join"] is None:
            for end in ends[1:]:
                self.node(scope, "endEvent", end)
            return ends[0] if ends else None
        return self.join(scope, part["join"] or "exclusive", ends)

    def join(self, scope, kind, ends):
        if len(ends) < 2:
            return ends[0] if ends else None
        join = self.node(scope, f"{kind}Gateway")
        for end in ends:
            self.flow(scope, end, join)
        return join

    def link(self, scope, part, last):
        ends = (
            self.node(scope, "intermediateThrowEvent", last),
            self.node(scope, "intermediateCatchEvent"),
        )
        for end in ends:
            _add(end, "linkEventDefinition", name=part.id)
        return ends[1]

    def transaction(self, scope, part, last):
        xml = self.node(scope, "transaction", last, part.id)
        choice = self.node(
            xml, "exclusiveGateway", self.follow(xml, part, self.node(xml, "startEvent"))
        )
        _add(cancel := self.node(xml, "endEvent"), "cancelEventDefinition")
        self.flow(xml, choice, cancel, part["test"])
        choice.set("default", self.flow(xml, choice, self.node(xml, "endEvent")).get("id"))
        _put_associations_last(xml)
        cancelled = self.node(scope, "boundaryEvent", attachedToRef=part.id)
        _add(cancelled, "cancelEventDefinition")
        return self.join(scope, "exclusive", [xml, cancelled])

    def repeat(self, scope, part, last):
        top = self.node(scope, "exclusiveGateway", last)
        last = self.follow(scope, part, self.activity(scope, Part("task", part.id), top))
        if last is None:
            return None
        choice = self.node(scope, "exclusiveGateway", last)
        self.flow(scope, choice, top, part["test"])
        onward = self.node(scope, "intermediateThrowEvent")
        choice.set("default", self.flow(scope, choice, onward).get("id"))
        return onward

    def activity(self, scope, part, last):
        xml = self.node(scope, TAGS[part.kind], last, part.id)
        self.mappings(xml, part)
        if part.kind in ("task", "undo"):
            xml.attrib.update({_qualified("_type"): "external", _qualified("_topic"): self.name})
            for rule in part.all("rule"):
                error = {"errorRef": f"error{rule['code']}", "expression": rule["test"]}
                _extend(xml, "_errorEventDefinition", id=rule.id, **error)
        elif part.kind == "receive":
            xml.set("messageRef", self.declare("message", f"message_{part.id}"))
        elif part.kind == "call":
            self.call(xml, part)
        for loop in part.all("loop"):
            tag = _add(xml, "multiInstanceLoopCharacteristics", isSequential=loop["sequential"])
            tag.set(_qualified("_collection"), "items")
            tag.set(_qualified("_elementVariable"), loop.id)
            if loop["until"]:
                _add(tag, "completionCondition").text = loop["until"]
        if part.kind == "sub":
            self.body(xml, part)
        return self.join(scope, "exclusive", [xml, *self.attachments(scope, part)])

    def call(self, xml, part):
        xml.set("calledElement", self.process(*part.all("process")))
        for name in (*ALWAYS_SET, "items", *part["items"]):
            _extend(xml, "_in", source=name, target=name)
        for line in part.all("in", "in_all"):
            self.crossing(xml, line)
        for line in part.all("out", "out_all"):
            self.crossing(xml, line, local=part["local"])

    def attachments(self, scope, part):
        """Add its boundaries and its handler, and give the ends of the paths that rejoin."""
        for undo in part.all("undo"):
            if not undo["within"]:
                marker = self.node(scope, "boundaryEvent", attachedToRef=part.id)
                _add(marker, "compensateEventDefinition")
                self.activity(scope, undo, None).set("isForCompensation", "true")
                ends = {"sourceRef": marker.get("id"), "targetRef": undo.id}
                self.node(scope, "association", associationDirection="One", **ends)
        for each in part.all("boundary"):
            event = self.node(scope, "boundaryEvent", id=each.id, attachedToRef=part.id)
            event.set("cancelActivity", str(each["interrupting"]).lower())
            self.trigger(event, each["trigger"])
            if not each["rejoins"]:
                self.finish(scope, each, event)
            elif (end := self.follow(scope, each, event)) is not None:
                yield end


_METHODS = {"path": "follow", "race": "gateway", "end": "throw"} | dict.fromkeys(TAGS, "activity")
