"""From processes to BPMN XML that reads back equal.

It is Camunda 8's dialect wherever that can say the thing, and the `unstuck:` namespace elsewhere.
"""

from collections.abc import Iterable, Sequence
from itertools import count

from attrs import evolve
from lxml import etree

from unstuck.models import elements as el
from unstuck.models.bpmn.calls import BINDING_NAMES, inputs_as_arguments
from unstuck.models.bpmn.document import UNSTUCK
from unstuck.models.bpmn.events import TIMER_TAGS
from unstuck.models.bpmn.markup import (
    NAMESPACES,
    Setting,
    Xml,
    add,
    extend,
    formula,
    put,
    qualified,
    spell,
)
from unstuck.models.bpmn.reader import CATCHING, GATEWAYS, THROWING
from unstuck.models.bpmn.settings import settings_of
from unstuck.models.bpmn.tasks import USER_DETAILS
from unstuck.models.expressions import literal
from unstuck.models.policies import DEFAULT_JOB_POLICY, RetryPolicy
from unstuck.models.process import ModelError, Process

_TAGS: dict[type[el.Node], str] = {
    **{kind: tag for tag, kind in {**GATEWAYS, **CATCHING, **THROWING}.items()},
    el.ReceiveTask: "receiveTask",
    el.SubProcess: "subProcess",
    el.CallActivity: "callActivity",
}
_TASK_TAGS = {"in_process": "serviceTask", "job": "serviceTask", "user": "userTask", "pass": "task"}
_TIMER_TAGS = {form: tag for tag, form in TIMER_TAGS.items()}


def write_bpmn(processes: Iterable[Process]) -> str:
    """One document, with no diagram, that holds these valid processes."""
    processes = tuple(processes)
    writer = _Writer(processes)
    for process in processes:
        try:
            writer.process(process)
        except ValueError as error:
            problem = f"process {process.id!r} cannot be written as XML: {error}"
            raise ModelError(problem, process.source) from None
    return etree.tostring(writer.root, encoding="unicode", pretty_print=True)


class _Writer:
    def __init__(self, processes: Sequence[Process]) -> None:
        self._taken = {process.id for process in processes}
        for process in processes:
            self._taken.update(process.by_id, (flow.id for flow in process.flows))
        self._numbers = count(1)
        self._shared: dict[object, str] = {}
        self.root = etree.Element(qualified("bpmn:definitions"), nsmap=NAMESPACES)
        put(self.root, id=self._fresh("definitions"), targetNamespace=UNSTUCK)
        put(self.root, modeler_executionPlatform="Camunda Cloud")

    def process(self, process: Process) -> None:
        xml = add(self.root, "process", id=process.id, name=process.name or None)
        put(xml, isExecutable=True)
        if process.version_tag:
            extend(xml, "zeebe:versionTag", value=process.version_tag)
        written: dict[str, Xml] = {}
        self._scope(process, None, xml, written)
        for ids in (list(process.by_id), [flow.id for flow in process.flows]):
            if list(filter(set(ids).__contains__, written)) != ids:
                for position, id in enumerate(ids):
                    put(written[id], unstuck_position=position)
        for flow in process.flows:
            if flow.default:
                put(written[flow.source], default=written[flow.id].get("id"))

    def _scope(self, process: Process, scope: str | None, xml: Xml, done: dict[str, Xml]) -> None:
        members = process.members[scope]
        for node in members:
            done[node.id] = self._node(xml, node)
            if isinstance(node, el.SubProcess):
                self._scope(process, node.id, done[node.id], done)
        for flow in (flow for node in members for flow in process.outgoing[node.id]):
            # A flow that was read with no id has one that the schema does not allow.
            ids = {"id": flow.id}
            if "->" in flow.id:
                ids = {"id": self._fresh("flow"), "unstuck_id": flow.id}
            done[flow.id] = add(xml, "sequenceFlow", **ids, name=flow.name or None)
            put(done[flow.id], sourceRef=flow.source, targetRef=flow.target)
            formula(done[flow.id], "conditionExpression", flow.condition)
        associations = []
        for node in members:
            if isinstance(node, el.Activity) and node.compensated_by is not None:
                marker = self._fresh("compensation")
                event = add(xml, "boundaryEvent", id=marker, attachedToRef=node.id)
                add(event, "compensateEventDefinition")
                associations.append({"sourceRef": marker, "targetRef": node.compensated_by})
        for ends in associations:
            add(xml, "association", id=self._fresh("link"), associationDirection="One", **ends)

    def _node(self, parent: Xml, node: el.Node) -> Xml:
        tag = _TASK_TAGS[node.mode] if isinstance(node, el.Task) else _TAGS[type(node)]
        xml = add(parent, tag, id=node.id, name=node.name or None)
        if node.inputs or node.outputs:
            block = extend(xml, "zeebe:ioMapping")
            for kind, lines in (("zeebe:input", node.inputs), ("zeebe:output", node.outputs)):
                for line in lines:
                    _assign(mapped := add(block, kind), line)
                    if kind == "zeebe:input" and "." in line.target:
                        put(mapped, unstuck_amends=True)
        merges = not node.outputs
        match node:
            case el.Task():
                _task(xml, node)
            case el.CallActivity():
                merges = _call(xml, node) and merges
            case el.ReceiveTask():
                put(xml, messageRef=self._message(node.trigger))
            case el.SubProcess():
                put(xml, triggeredByEvent=node.triggered_by_event or None)
            case el.StartEvent():
                put(xml, isInterrupting=None if node.interrupting else False)
            case el.BoundaryEvent():
                put(xml, attachedToRef=node.attached_to, cancelActivity=node.interrupting)
        put(xml, unstuck_settings=" ".join(settings_of(node)) or None)
        if node.merge_results != merges:
            put(xml, unstuck_mergeResults=node.merge_results)
        if isinstance(node, el.Activity):
            _activity(xml, node)
        elif event := node.event_definition:
            self._definition(xml, event)
        return xml

    def _definition(self, parent: Xml, event: el.Trigger | el.Result) -> None:
        kind = "conditional" if isinstance(event, el.Condition) else type(event).__name__.lower()
        xml = add(parent, f"{kind}EventDefinition")
        match event:
            case el.Timer():
                formula(xml, _TIMER_TAGS[event.form], event.when, is_computed=False)
            case el.Message():
                put(xml, messageRef=self._message(event))
            case el.Signal():
                put(xml, signalRef=self._declare("signal", event, name=event.name))
            case el.Error() | el.Escalation():
                if event.code is not None:
                    code = {f"{kind}Code": literal(event.code)}
                    xml.set(f"{kind}Ref", self._declare(kind, (kind, event.code), **code))
                put(xml, unstuck_codeVariable=event.code_variable)
                put(xml, unstuck_messageVariable=getattr(event, "message_variable", None))
            case el.Condition():
                if event.watches:
                    change = None if event.change == "any" else event.change
                    names = ",".join(event.watches)
                    extend(
                        xml, "zeebe:conditionalFilter", variableNames=names, variableEvents=change
                    )
                formula(xml, "condition", event.test)
            case el.Link():
                put(xml, name=event.name)
            case el.Compensate():
                put(xml, activityRef=event.activity)

    def _message(self, message: el.Message) -> str:
        message = el.Message(message.name, message.correlation_key)
        is_new = message not in self._shared
        id = self._declare("message", message, name=message.name)
        if is_new and message.correlation_key is not None:
            extend(self.root[-1], "zeebe:subscription", correlationKey=message.correlation_key)
        return id

    def _declare(self, kind: str, key: object, /, **settings: Setting) -> str:
        if key not in self._shared:
            self._shared[key] = self._fresh(kind)
            add(self.root, kind, id=self._shared[key], **settings)
        return self._shared[key]

    def _fresh(self, stem: str) -> str:
        ids = (f"{stem}_{number}" for number in self._numbers)
        return next(id for id in ids if id not in self._taken)


def _task(xml: Xml, task: el.Task) -> None:
    for rule in task.error_rules:
        extend(xml, "unstuck:errorRule", when=rule.when, code=rule.code, message=rule.message)
    details: dict[str, dict[str, Setting]] = {}
    for name, (_, element, attribute, *_) in USER_DETAILS.items():
        if detail := getattr(task, name):
            details.setdefault(element, {})[attribute] = detail
    for element, attributes in details.items():
        extend(xml, f"zeebe:{element}", **attributes)
    if task.mode != "job":
        put(xml, unstuck_handler=task.handler)
        return
    definition = extend(xml, "zeebe:taskDefinition", type=task.handler or task.id)
    if task.handler is None:
        put(definition, unstuck_typeLanguage="none")
    policy, executions = task.job_policy, task.executions
    if executions is not None:
        spell(definition, "retries", executions, as_text=False)
    elif policy is not None:
        put(definition, retries=policy.retries + 1)
    if policy is not None and (
        executions or policy != evolve(DEFAULT_JOB_POLICY, retries=policy.retries)
    ):
        _policy(xml, "unstuck:jobPolicy", policy)


def _call(xml: Xml, call: el.CallActivity) -> bool:
    """Returns whether the child's variables propagate, as Camunda 8 understands it."""
    propagates = call.return_all and call.merge_results
    called = extend(xml, "zeebe:calledElement", processId=call.callee)
    put(called, propagateAllParentVariables=call.pass_all, propagateAllChildVariables=propagates)
    put(called, unstuck_returnAll=None if call.return_all else False)
    put(called, unstuck_returnsOnError=call.returns_on_error or None)
    if call.binding == "tag":
        put(called, bindingType=BINDING_NAMES["tag"], versionTag=call.version)
    elif call.binding == "deployment":
        put(called, bindingType=BINDING_NAMES["deployment"])
    elif call.binding != "latest":
        put(called, unstuck_bindingType=BINDING_NAMES[call.binding], unstuck_version=call.version)
    arguments = call.arguments
    if call.inputs and not call.pass_all:
        if arguments == inputs_as_arguments(call.inputs):
            arguments = ()
        else:
            put(called, unstuck_passInputs=False)
    for kind, lines in (("unstuck:argument", arguments), ("unstuck:return", call.returns)):
        for line in lines:
            _assign(extend(xml, kind), line)
    return propagates


def _activity(xml: Xml, activity: el.Activity) -> None:
    put(xml, isForCompensation=activity.for_compensation or None)
    if policy := activity.incident_policy:
        is_whole = all(wait == int(wait) < 1e9 for wait in policy.waits)
        if is_whole and policy == RetryPolicy(len(policy.waits), policy.waits):
            put(xml, unstuck_incidentRetry=",".join(f"PT{int(wait)}S" for wait in policy.waits))
        else:
            _policy(xml, "unstuck:incidentPolicy", policy)
    match activity.loop:
        case el.StandardLoop() as loop:
            tag = add(xml, "standardLoopCharacteristics", testBefore=loop.test_before)
            put(tag, loopMaximum=loop.maximum)
            formula(tag, "loopCondition", loop.condition)
        case el.MultiInstance() as loop:
            tag = add(xml, "multiInstanceLoopCharacteristics", isSequential=loop.sequential)
            if loop.collection or loop.output_collection:
                data = extend(tag, "zeebe:loopCharacteristics", inputElement=loop.item)
                if loop.collection:
                    spell(data, "inputCollection", loop.collection, as_text=False)
                put(data, outputCollection=loop.output_collection)
                put(data, outputElement=loop.output_element)
            put(tag, unstuck_exposes=",".join(loop.exposes) or None)
            formula(tag, "loopCardinality", loop.count)
            formula(tag, "completionCondition", loop.completion_condition)


def _assign(xml: Xml, line: el.Assignment) -> None:
    put(xml, source=line.source, target=line.target, unstuck_hidden=line.hidden or None)
    put(xml, unstuck_ordinal=line.target == "loopCounter" or None)


def _policy(xml: Xml, kind: str, policy: RetryPolicy) -> None:
    waits = " ".join(map(repr, policy.waits))
    extend(xml, kind, retries=policy.retries, waits=waits, jitter=policy.jitter)
