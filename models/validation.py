"""What must be true of a process before it runs. The core trusts one that has passed."""

from collections.abc import Iterator
from typing import TypeAlias

from unstuck.models import times
from unstuck.models.elements import (
    Activity,
    BoundaryEvent,
    CallActivity,
    CatchEvent,
    Compensate,
    Condition,
    EndEvent,
    Error,
    Escalation,
    EventGateway,
    Flow,
    Gateway,
    Link,
    Message,
    MultiInstance,
    Node,
    ParallelGateway,
    ReceiveTask,
    Signal,
    StandardLoop,
    StartEvent,
    SubProcess,
    Task,
    Terminate,
    ThrowEvent,
    Timer,
)
from unstuck.models.process import ModelError, Process

MAX_NESTING = 50

Problems: TypeAlias = Iterator[str]

_AWAITED = (Timer, Message, Signal, Condition)
_CAUGHT = (*_AWAITED, Error, Escalation)
_THROWN = (Escalation, Message, Signal, Compensate)


def validate(process: Process) -> None:
    """Raise `ModelError` for the first thing that is wrong, naming its element and line."""
    if not process.id:
        raise ModelError("a process needs an id", process.source)
    if not process.nodes:
        raise ModelError(f"process {process.id!r} is empty", process.source)
    for element, problem in _problems(process):
        raise ModelError(f"{describe(element)} {problem}", process.source, element.line)
    if not process.first_nodes[None]:
        raise ModelError(f"process {process.id!r} has nowhere to start", process.source)


def describe(element: Node | Flow) -> str:
    """How a message names an element: `task 'charge' ('Charge card')`."""
    kind = "".join(f" {c.lower()}" if c.isupper() else c for c in type(element).__name__).strip()
    return label(kind.replace("sub process", "sub-process"), element.id, element.name)


def label(kind: str, id: str | None, name: str | None) -> str:
    name = " ".join((name or "").split())
    return kind + (f" {id!r}" if id else "") + (f" ({name!r})" if name and name != id else "")


def _problems(process: Process) -> Iterator[tuple[Node | Flow, str]]:
    """Only the first is ever asked for, so each rule may rely on those before it."""
    seen: set[str] = set()
    elements: tuple[Node | Flow, ...] = (*process.nodes, *process.flows)
    for element in elements:
        if not element.id:
            yield element, "needs an id"
        if element.id in seen:
            yield element, "has the same id as another element"
        seen.add(element.id)
    for rule in (_scope, _nesting, _attachment):
        yield from ((node, problem) for node in process.nodes for problem in rule(process, node))
    yield from ((flow, problem) for flow in process.flows for problem in _flow(process, flow))
    for rule in (_event, _timer, _link, _ways_out, _compensation, _activity, _body, _mappings):
        yield from ((node, problem) for node in process.nodes for problem in rule(process, node))


def _scope(process: Process, node: Node) -> Problems:
    if node.scope is not None and not isinstance(process.by_id.get(node.scope), SubProcess):
        yield f"lies in {node.scope!r}, which is not a sub-process"


def _nesting(process: Process, node: Node) -> Problems:
    for depth, scope in enumerate(process.enclosing(node.id), start=1):
        if scope == node.id:
            yield "lies within itself"
        if depth > MAX_NESTING:
            yield f"is nested more than {MAX_NESTING} sub-processes deep"


def _attachment(process: Process, node: Node) -> Problems:
    if not isinstance(node, BoundaryEvent):
        return
    host = process.by_id.get(node.attached_to)
    if host is None:
        yield f"is attached to {node.attached_to!r}, which does not exist"
    elif not isinstance(host, Activity) or _is_event_sub_process(host) or host.for_compensation:
        yield f"is attached to {describe(host)}, which cannot have boundary events"
    elif host.scope != node.scope:
        yield f"is not in the same scope as {describe(host)}, which it is attached to"


def _flow(process: Process, flow: Flow) -> Problems:
    for verb, end in (("starts", flow.source), ("ends", flow.target)):
        if end not in process.by_id:
            yield f"{verb} at {end!r}, which does not exist"
    source, target = process.by_id[flow.source], process.by_id[flow.target]
    if source.scope != target.scope:
        yield f"crosses the edge of a sub-process, from {source.id!r} to {target.id!r}"
    if isinstance(source, EndEvent) or _is_link(source, ThrowEvent) or _stands_apart(source):
        yield f"starts at {describe(source)}, which no flow may leave"
    if (
        isinstance(target, StartEvent | BoundaryEvent)
        or _is_link(target, CatchEvent)
        or _stands_apart(target)
    ):
        yield f"ends at {describe(target)}, which no flow may enter"
    if flow.default and flow.condition is not None:
        yield "is a default flow, so it cannot have a condition"
    if isinstance(source, ParallelGateway | EventGateway) and (flow.default or flow.condition):
        yield f"leaves {describe(source)}, so it cannot be conditional or a default"
    if isinstance(source, EventGateway) and not _can_race(process, target):
        yield (
            f"leads from an event gateway to {describe(target)}; it must lead to a timer, "
            "message, signal or conditional event, or a receive task with no loop or boundary event"
        )


def _event(process: Process, node: Node) -> Problems:
    """Each kind of trigger and result has its places."""
    allowed: tuple[type, ...]
    match node:
        case StartEvent() if node.scope and _is_event_sub_process(process.by_id[node.scope]):
            if node.trigger is None:
                yield "starts an event sub-process, so it needs a trigger"
            allowed = _CAUGHT
        case StartEvent():
            allowed = () if node.scope else _AWAITED
        case BoundaryEvent():
            allowed = _CAUGHT
        case CatchEvent():
            allowed = (*_AWAITED, Link)
        case ReceiveTask():
            allowed = (Message,)
        case ThrowEvent():
            allowed = (*_THROWN, Link)
        case EndEvent():
            allowed = (*_THROWN, Error, Terminate)
        case _:
            return
    throws = isinstance(node, ThrowEvent | EndEvent)
    event = node.result if isinstance(node, ThrowEvent | EndEvent) else node.trigger
    if event is not None and not isinstance(event, allowed):
        yield f"cannot {'throw' if throws else 'catch'} {type(event).__name__.lower()} events here"
    if isinstance(event, Condition) and event.change != "any" and not event.watches:
        yield f"waits only for the {event.change} of a variable, but does not say which"
    if isinstance(event, Error) and not getattr(node, "interrupting", True):
        yield "catches an error, so it must interrupt"


def _timer(process: Process, node: Node) -> Problems:
    timer = getattr(node, "trigger", None)
    if not isinstance(timer, Timer) or not timer.when.constant:
        return
    text = str(timer.when.evaluate({}))
    starts_process = isinstance(node, StartEvent) and node.scope is None
    try:
        (times.start_schedule if starts_process else times.schedule)(timer.form, text, 0)
    except ValueError as error:
        yield f"cannot use the timer {text!r}: {error}"


def _link(process: Process, node: Node) -> Problems:
    match node:
        case ThrowEvent(result=Link(name)) if (node.scope, name) not in process.link_targets:
            yield f"jumps to the link {name!r}, which nothing in its scope catches"
        case CatchEvent(trigger=Link(name)) if process.link_targets[node.scope, name] is not node:
            yield f"catches the link {name!r}, and so does another event in its scope"


def _ways_out(process: Process, node: Node) -> Problems:
    flows = process.outgoing[node.id]
    if sum(flow.default for flow in flows) > 1:
        yield "has more than one default flow"
    if isinstance(node, EventGateway) and not flows:
        yield "has no event to wait for"


def _compensation(process: Process, node: Node) -> Problems:
    match node:
        case Activity(compensated_by=str(name)):
            handler = process.by_id.get(name)
            if handler is None:
                yield f"is compensated by {name!r}, which does not exist"
            elif not (isinstance(handler, Activity) and handler.for_compensation):
                yield f"is compensated by {describe(handler)}, which is not marked for compensation"
            elif handler.scope != node.scope:
                yield f"is compensated by {describe(handler)}, which is in another scope"
            elif _stands_apart(node):
                yield "is outside the normal flow, so it cannot be compensated"
        case ThrowEvent(result=Compensate(str(name))) | EndEvent(result=Compensate(str(name))):
            scopes = [node.scope]
            if node.scope and _is_event_sub_process(around := process.by_id[node.scope]):
                scopes.append(around.scope)
            undone = process.by_id.get(name)
            holder = process.by_id.get(undone.scope or "") if undone else None
            if isinstance(holder, SubProcess) and holder.compensated_whole:
                scopes += [holder.id] if holder.compensated_by == node.scope else []
            if not isinstance(undone, Activity) or undone.scope not in scopes:
                yield f"compensates {name!r}, which is not an activity in its scope"


def _activity(process: Process, node: Node) -> Problems:
    if isinstance(node, Task) and node.mode != "job" and (node.job_policy or node.executions):
        yield "has a job policy, but is not a job"
    if isinstance(node, Task) and node.mode != "job" and node.error_rules:
        yield "has error rules, but is not a job"
    if isinstance(node, CallActivity):
        if node.binding in ("version", "tag") and node.version is None:
            yield f"calls by {node.binding}, but does not say which"
        if node.binding not in ("version", "tag") and node.version is not None:
            yield "names a version, but is bound to neither a version nor a tag"
    match getattr(node, "loop", None):
        case MultiInstance() as loop:
            if (loop.collection is None) == (loop.count is None):
                yield "is multi-instance, so it needs either a collection or a count"
            if loop.item is not None and loop.collection is None:
                yield f"names its item {loop.item!r}, but has no collection"
            if (loop.output_element is None) != (loop.output_collection is None):
                yield "needs both an output element and an output collection, or neither"
        case StandardLoop(maximum=int(maximum)) if maximum < 1:
            yield f"has a loop maximum of {maximum}; it must be at least 1"


def _body(process: Process, node: Node) -> Problems:
    if not isinstance(node, SubProcess):
        return
    starts = process.start_events[node.id]
    if node.triggered_by_event and not starts:
        yield "is an event sub-process, so it needs a start event"
    elif node.triggered_by_event and (node.loop or node.for_compensation):
        yield "is an event sub-process, so it cannot loop or compensate"
    elif not node.triggered_by_event and len(starts) > 1:
        yield "has more than one start event"
    elif not process.first_nodes[node.id]:
        yield "has nowhere to start" if process.members[node.id] else "is empty"


def _mappings(process: Process, node: Node) -> Problems:
    if isinstance(node, Gateway) and (node.inputs or node.outputs):
        yield "cannot have mappings"
    passed = (*getattr(node, "arguments", ()), *getattr(node, "returns", ()))
    for assignment in (*node.inputs, *node.outputs, *passed):
        if not all(assignment.target.split(".")):
            yield f"maps to {assignment.target!r}, which is not a variable's name or a path"


def _is_event_sub_process(node: Node) -> bool:
    return isinstance(node, SubProcess) and node.triggered_by_event


def _stands_apart(node: Node) -> bool:
    return _is_event_sub_process(node) or (isinstance(node, Activity) and node.for_compensation)


def _is_link(node: Node, kind: type[ThrowEvent | CatchEvent]) -> bool:
    event = getattr(node, "result" if kind is ThrowEvent else "trigger", None)
    return isinstance(node, kind) and isinstance(event, Link)


def _can_race(process: Process, node: Node) -> bool:
    if isinstance(node, ReceiveTask):
        return node.loop is None and not process.boundaries[node.id]
    return isinstance(node, CatchEvent)
