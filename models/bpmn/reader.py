"""From a BPMN file to its executable processes."""

from collections import Counter
from os import PathLike
from typing import Any

from unstuck.models import elements
from unstuck.models.bpmn import calls, events, retries, tasks
from unstuck.models.bpmn.conventions import with_conventions
from unstuck.models.bpmn.departures import with_departures
from unstuck.models.bpmn.document import MAX_FILE_BYTES, Document, Tag, unprefixed
from unstuck.models.bpmn.leftovers import account_for_leftovers
from unstuck.models.bpmn.loops import loop_of, without_loop_data
from unstuck.models.bpmn.mappings import DataNames, mappings
from unstuck.models.bpmn.settings import SETTINGS, with_settings
from unstuck.models.bpmn.sources import computed, unless_prose
from unstuck.models.bpmn.transactions import with_cancel_ends
from unstuck.models.elements import Flow, Node
from unstuck.models.files import read_bounded
from unstuck.models.process import ModelError, Process
from unstuck.models.validation import validate

GATEWAYS = {
    "exclusiveGateway": elements.ExclusiveGateway,
    "parallelGateway": elements.ParallelGateway,
    "inclusiveGateway": elements.InclusiveGateway,
    "eventBasedGateway": elements.EventGateway,
}
CATCHING = {
    "startEvent": elements.StartEvent,
    "intermediateCatchEvent": elements.CatchEvent,
    "boundaryEvent": elements.BoundaryEvent,
}
THROWING = {"intermediateThrowEvent": elements.ThrowEvent, "endEvent": elements.EndEvent}
_SCOPES = ("subProcess", "transaction")
_AD_HOC = "adHocSubProcess"
_ACTIVITIES = (*tasks.MODES, *_SCOPES, _AD_HOC, "receiveTask", "callActivity")
_NODES = (*GATEWAYS, *CATCHING, *THROWING, *_ACTIVITIES)


def read_bpmn(path: str | PathLike[str], *, stand_ins: bool = False) -> tuple[Process, ...]:
    """The executable processes of a file, in its order, or a `ModelError` that says why not.

    With `stand_ins`, an ad-hoc sub-process is read as a task, and a file with no executable process
    as a draft. That suits a check, and not a run.
    """
    return parse_bpmn(read_bounded(path, MAX_FILE_BYTES), str(path), stand_ins=stand_ins)


def parse_bpmn(
    data: bytes, source: str = "<bpmn>", *, stand_ins: bool = False
) -> tuple[Process, ...]:
    """Like `read_bpmn`, for a file's bytes. Messages call the file `source`."""
    document = Document(data, source)
    for extension in document.root.all("extension"):
        if extension.flag("mustUnderstand"):
            extension.refuse("must be understood, and is not supported")
    drawn = document.root.all("process")
    executable = {tag.id: tag for tag in drawn if tag.flag("isExecutable")}
    if not drawn:
        raise ModelError("the file holds no process", source, document.root.line)
    if not executable and stand_ins:
        document.is_draft = True
        executable = {tag.id: tag for tag in drawn if tag.all(*_NODES)}
    if not executable:
        drawn[0].refuse(
            'is not executable, nor is any other in the file; set isExecutable="true" on it '
            '(in a modeller, tick "Executable" in the properties of the process or pool)'
        )
    for tag in drawn:
        if tag.flag("isExecutable") and executable[tag.id] is not tag:
            tag.refuse("has the same id as another process")
    processes = [_ProcessReader(tag, stand_ins).process() for tag in executable.values()]
    return with_departures(processes, document.engine)


class _ProcessReader:
    def __init__(self, tag: Tag, stand_ins: bool) -> None:
        self._tag, self._stand_ins = tag, stand_ins
        tag.document.not_executed.clear()
        tag.document.departures.clear()
        tag.document.referred_to.clear()
        self._data = DataNames(tag)
        self._nodes: list[tuple[Tag, str | None]] = []
        self._flows: list[Tag] = []
        self._unnamed_flows: Counter[str] = Counter()
        self._handlers: dict[str, str] = {}
        self._collect(tag, None)
        self._by_id = {node.id: node for node, _ in self._nodes}
        self._markers = {
            node for node, _ in self._nodes if _is(node, "boundaryEvent", "compensate")
        }
        self._add_compensation_handlers()
        self._compensating = set(self._handlers.values())

    def process(self) -> Process:
        tag, document = self._tag, self._tag.document
        self._nodes.sort(key=lambda entry: _position(entry[0]))
        self._flows.sort(key=_position)
        nodes = tuple(self._node(*entry) for entry in self._nodes if entry[0] not in self._markers)
        flows = tuple(map(self._flow, self._flows))
        self._check_references()
        labelled = tag.one("zeebe:versionTag")
        version_tag = labelled.get("value") if labelled else tag.get("camunda:versionTag")
        for part in (tag, *document.referred_to):
            account_for_leftovers(part)
        unexecuted = sorted(dict.fromkeys(document.not_executed), key=lambda it: it.line or 0)
        process = Process(
            tag.id,
            nodes,
            flows,
            tag.name,
            document.source,
            tuple(unexecuted),
            version_tag or "",
            departures=tuple(document.departures),
            draft=document.is_draft,
        )
        try:
            validate(process)
        except ModelError as error:
            raise ModelError(error.problem, error.source, error.line or tag.line) from None
        process = with_conventions(process, document.engine)
        cancels = {node.id for node, _ in self._nodes if _is(node, "endEvent", "cancel")}
        return with_cancel_ends(process, cancels) if cancels else process

    def _collect(self, container: Tag, scope: str | None) -> None:
        for tag in container.all(*_NODES, "complexGateway", "sequenceFlow"):
            if tag.kind == "complexGateway" and tag.document.is_draft:
                tag.kind = "inclusiveGateway"
                tag.not_executed("complex gateway (an inclusive one stands in for it)")
                tag.accept()
            if tag.kind == "complexGateway" or (tag.kind == _AD_HOC and not self._stand_ins):
                tag.refuse("is not supported")
            elif tag.kind == "sequenceFlow":
                self._flows.append(tag)
            elif _compensates_its_scope(tag):
                self._collect_handler(tag, container, scope)
            else:
                self._nodes.append((tag, scope))
                if tag.kind in _SCOPES:
                    self._collect(tag, tag.id)

    def _collect_handler(self, tag: Tag, container: Tag, scope: str | None) -> None:
        """A compensation event sub-process is its sub-process's handler, so it stands beside it."""
        if scope is None or scope in self._handlers:
            tag.refuse("must be the only compensation event sub-process of a sub-process")
        self._handlers[scope] = tag.id
        self._nodes.append((tag, next(around for it, around in self._nodes if it is container)))
        self._collect(tag, tag.id)

    def _add_compensation_handlers(self) -> None:
        """The file joins an activity to its handler by a boundary event and an association."""
        handlers = self._handlers
        for marker in (node for node, _ in self._nodes if node in self._markers):
            host = self._id(marker.require("attachedToRef"))
            if not self._is_activity(host):
                marker.refuse(f"is attached to {host!r}, which is not an activity")
            others = map(self._id, marker.document.associated.get(marker.id, ()))
            associated = set(filter(self._is_activity, others))
            if len(associated) != 1 or host in handlers:
                marker.refuse("needs an association to the one activity that does the compensating")
            (handlers[host],) = associated
            marker.accept()

    def _node(self, tag: Tag, scope: str | None) -> Node:
        fields: dict[str, Any] = {"id": tag.id, "name": tag.name, "scope": scope, "line": tag.line}
        kind: type[Node] | None = GATEWAYS.get(tag.kind)
        if kind is None:
            fields |= mappings(tag, self._data)
            read = self._activity if tag.kind in _ACTIVITIES else self._event
            kind, fields = read(tag, fields)
        fields["merge_results"] = tag.flag(
            "unstuck:mergeResults", fields.get("merge_results", True)
        )
        settings = (tag.get("unstuck:settings") or "").split()
        if unknown := set(settings).difference(SETTINGS):
            tag.refuse(f"has the unknown setting {min(unknown)!r}")
        return with_settings(kind(**fields), settings)

    def _event(self, tag: Tag, fields: dict[str, Any]) -> tuple[type[Node], dict[str, Any]]:
        if _is(tag, "startEvent", "compensate") and _compensates_its_scope(tag.parent):
            tag.accept()
            return elements.StartEvent, fields
        if tag.kind in CATCHING:
            fields |= events.catching(tag)
            if "attached_to" in fields:
                fields["attached_to"] = self._id(fields["attached_to"])
            return CATCHING[tag.kind], fields
        definition = events.definition_of(tag)
        if definition and _is(tag, tag.kind, "message") and tasks.is_implemented(tag, definition):
            return elements.Task, _with_policy(
                tag, tasks.task(tag, fields, "in_process", definition)
            )
        if definition and _is(tag, tag.kind, "message") and tag.document.engine == "camunda7":
            definition.not_executed("message with no implementation")
            definition.accept()
            return THROWING[tag.kind], fields
        if definition and _is(tag, tag.kind, "signal"):
            fields["inputs"] = calls.signal_payload(definition, fields["inputs"])
        return THROWING[tag.kind], events.throwing(tag, fields)

    def _activity(self, tag: Tag, fields: dict[str, Any]) -> tuple[type[Node], dict[str, Any]]:
        fields |= {
            "loop": loop_of(tag, self._data),
            "inputs": without_loop_data(tag, self._data, fields["inputs"]),
            "outputs": without_loop_data(tag, self._data, fields["outputs"]),
            "compensated_by": self._handlers.get(tag.id),
            "for_compensation": tag.flag("isForCompensation") or tag.id in self._compensating,
        }
        kind: type[Node]
        if mode := _task_mode(tag):
            kind, fields = elements.Task, tasks.task(tag, fields, mode, tag)
        elif tag.kind == "callActivity":
            kind, fields = elements.CallActivity, calls.call(tag, fields)
        elif tag.kind == "receiveTask":
            kind, fields["trigger"] = elements.ReceiveTask, events.message_of(tag, tag)
        else:
            kind = elements.SubProcess
            fields["triggered_by_event"] = tag.flag(
                "triggeredByEvent"
            ) and not _compensates_its_scope(tag)
            fields["compensated_whole"] = any(map(_compensates_its_scope, tag.children))
        fields = _with_policy(tag, fields)
        if tag.kind == _AD_HOC:
            tag.not_executed("ad-hoc content (a task stands in for it)")
            tag.accept()
        return kind, fields

    def _flow(self, tag: Tag) -> Flow:
        source, target = tag.require("sourceRef"), tag.require("targetRef")
        origin = self._by_id.get(source)
        default = origin is not None and origin.get("default") == tag.id
        condition = tag.one("conditionExpression")
        forks = origin is not None and origin.kind in ("parallelGateway", "eventBasedGateway")
        if condition and (default or forks):
            # The standard says that these conditions are ignored.
            if condition.text.strip():
                condition.not_executed("condition")
            condition.accept()
            condition = None
        return Flow(
            id=tag.get("unstuck:id") or tag.id or self._flow_id(source, target),
            name=tag.name,
            source=source,
            target=target,
            condition=unless_prose(computed, condition) if condition else None,
            default=default,
            line=tag.line,
        )

    def _flow_id(self, source: str, target: str) -> str:
        """For a flow that has none. Several may join the same two nodes."""
        id = f"{source}->{target}"
        self._unnamed_flows[id] += 1
        return id if self._unnamed_flows[id] == 1 else f"{id}#{self._unnamed_flows[id]}"

    def _check_references(self) -> None:
        leaving = {(flow.get("sourceRef"), flow.id) for flow in self._flows}
        for node, _ in self._nodes:
            default = node.get("default")
            if default is not None and (node.id, default) not in leaving:
                node.refuse(f"has the default flow {default!r}, but no such flow leaves it")

    def _is_activity(self, id: str) -> bool:
        return id in self._by_id and self._by_id[id].kind in _ACTIVITIES

    def _id(self, reference: str | None) -> str:
        return reference if reference in self._by_id else unprefixed(reference or "")


def _task_mode(tag: Tag) -> str | None:
    """A call to a global task is that task, and a sub-process with nothing in it does nothing."""
    if tag.kind == "callActivity" and not tag.all("zeebe:calledElement"):
        called = tag.document.shared(tag.get("calledElement") or "", *calls.GLOBAL_TASKS)
        return calls.GLOBAL_TASKS[called.kind] if called else None
    if tag.kind in _SCOPES and not tag.flag("triggeredByEvent") and not tag.all(*_NODES):
        return "pass"
    if tag.kind == _AD_HOC or (tag.kind == "task" and tasks.work_item(tag)):
        return "in_process"
    return tasks.MODES.get(tag.kind)


def _with_policy(tag: Tag, fields: dict[str, Any]) -> dict[str, Any]:
    """Camunda 7's time cycle is the job policy of a job, and elsewhere the incident policy."""
    policy = retries.incident_policy(tag)
    if policy is None and fields.get("mode") != "job":
        policy = retries.time_cycle_policy(tag)
    return fields | {"incident_policy": policy}


def _is(tag: Tag, event: str, kind: str) -> bool:
    definition = events.definition_of(tag) if tag.kind == event else None
    return definition is not None and definition.kind == f"{kind}EventDefinition"


def _compensates_its_scope(tag: Tag | None) -> bool:
    if tag is None or tag.kind != "subProcess" or not tag.flag("triggeredByEvent"):
        return False
    return any(_is(start, "startEvent", "compensate") for start in tag.children)


def _position(tag: Tag) -> int:
    """XML nests, so a written process says where its own order was another."""
    return tag.number("unstuck:position") or 0
