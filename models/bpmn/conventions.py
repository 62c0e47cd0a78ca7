"""What Camunda 7 and Camunda 8 do without the file saying so, as plain settings on its nodes."""

from collections.abc import Iterator

from attrs import evolve, fields, has

from unstuck.models.bpmn.settings import with_settings
from unstuck.models.elements import (
    Activity,
    BoundaryEvent,
    CatchEvent,
    Condition,
    Escalation,
    Message,
    MultiInstance,
    Node,
    ReceiveTask,
    Signal,
    StartEvent,
    SubProcess,
    Task,
    Timer,
)
from unstuck.models.expressions import Expression
from unstuck.models.process import Process

_CAMUNDA7_COUNTS = ("nrOfInstances", "nrOfActiveInstances", "nrOfCompletedInstances")


def with_conventions(process: Process, engine: str | None) -> Process:
    if engine is None:
        return process
    convert = _as_in_camunda7 if engine == "camunda7" else _as_in_camunda8
    return evolve(process, nodes=tuple(convert(process, node) for node in process.nodes))


def shares_its_loops_scope(activity: Node) -> bool:
    """Camunda 7 gives a scope of their own only to some kinds of iteration."""
    is_job = isinstance(activity, Task) and activity.mode == "job"
    return not (is_job or isinstance(activity, (SubProcess, ReceiveTask)))


def _as_in_camunda7(process: Process, node: Node) -> Node:
    settings = set()
    match node:
        case BoundaryEvent(trigger=Escalation(), interrupting=False):
            pass  # Its code is written from outside the activity.
        case Activity() | BoundaryEvent() | CatchEvent(outputs=[_, *_]):
            settings.add("partial_results")
        case StartEvent() if node.scope and node.trigger:
            settings.add("partial_results")
    if isinstance(getattr(node, "trigger", None), Condition):
        settings.add("eager")
    if isinstance(node, Activity) and node.compensated_by:
        settings.add("compensated_live")
    match node:
        case BoundaryEvent(trigger=Timer() | Message() | Signal()):
            host = process.by_id[node.attached_to]
            inputs = {line.target for line in host.inputs}
            if not getattr(host, "loop", None) and inputs.intersection(_reads(node.trigger)):
                settings.add("sees_inputs")
        case Activity(loop=MultiInstance() as loop):
            node = evolve(node, loop=evolve(loop, exposes=_CAMUNDA7_COUNTS))
            if shares_its_loops_scope(node):
                settings.add("keeps_locals")
    return with_settings(node, settings)


def _as_in_camunda8(process: Process, node: Node) -> Node:
    settings = set()
    match getattr(node, "trigger", None):
        case Message():
            settings.add("per_process")
        case Condition():
            settings.add("eager")
    if isinstance(node, Activity) and node.compensated_by:
        settings.add("compensated_live")
    if isinstance(node, Activity) and isinstance(loop := node.loop, MultiInstance):
        settings.add("keeps_locals")
        if node.compensated_by:
            settings.add("compensated_once")
        if loop.output_collection and loop.output_collection in _read_within(process, node, loop):
            node = evolve(node, loop=evolve(loop, exposes=(loop.output_collection,)))
    return with_settings(node, settings)


def _read_within(process: Process, activity: Activity, loop: MultiInstance) -> set[str]:
    """Each change to an exposed collection copies it, so it is exposed only where it is read."""
    names = set(_reads(evolve(activity, loop=evolve(loop, collection=None))))
    scopes = [activity.id]
    for scope in scopes:
        for node in process.members.get(scope, ()):
            names.update(_reads((node, *process.outgoing[node.id])))
            scopes.append(node.id)
    return names


def _reads(part: object) -> Iterator[str]:
    if isinstance(part, Expression):
        yield from part.reads
    elif isinstance(part, tuple):
        for each in part:
            yield from _reads(each)
    elif has(kind := type(part)):
        yield from _reads(tuple(getattr(part, each.name) for each in fields(kind)))
