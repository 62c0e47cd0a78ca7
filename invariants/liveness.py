"""When faults stop and the operator acts, the instance ends, or something in the model holds it."""

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from unstuck.invariants.model_index import ModelIndex
from unstuck.invariants.predicates import Verdict, every, invariant
from unstuck.invariants.transition import Transition
from unstuck.models import elements as el
from unstuck.models.observation import IncidentView, TokenView, WorkView
from unstuck.models.process import Process

Kind = Literal[
    "dead_letter",
    "failing_expression",
    "deadlock",
    "endless_loop",
    "awaited_event",
    "timer",
    "unfinished",
]


@frozen
class Hold:
    """Why an instance is still active. `unfinished` is work or an incident that was left alone."""

    kind: Kind
    process: str
    node: str
    message: str


@invariant("TOKEN-9", "tokens")
def tokens_at_tasks_have_work(step: Transition) -> Verdict:
    """A token at a task that cannot back off has work on offer, an incident or a dead letter."""
    tasks = map(step.model.tasks.get, sorted({token.node for token in step.after.tokens or ()}))
    return every(map(step.has_not_stalled, filter(None, tasks)))


class EndOfRun:
    """In place of a command: a search can go no further, and asks `holds`."""


@invariant("TOKEN-9", "status", on=EndOfRun, needs="tokens")
def ends_or_is_held(step: Transition) -> Verdict:
    """An active instance always waits on something live, or has an incident or a dead letter."""
    return step.after.status != "active" or bool(what_holds(step))


def what_holds(step: Transition) -> list[Hold]:
    """Everything shown that keeps the instance active after this step."""
    if step.after.status != "active":
        return []
    model, tokens = step.model, step.after.tokens
    open_nodes = {token.node for token in tokens or ()}
    holds = [
        _hold("dead_letter", model.top, node, "has a dead letter, which blocks its scope")
        for node in step.next_history.given_up
        if node in model.nodes
        if tokens is None or model.undoes(node) or open_nodes.issuperset(model.scopes[node])
    ]
    holds += (_by_incident(model, each) for each in step.unclosed)
    holds += (_by_work(model, each) for each in step.after.work)
    explained = {hold.node for hold in holds}
    for token in tokens or ():
        if token.node not in explained and token.node in model.nodes:
            holds += _by_token(step, token)
    return sorted(set(holds), key=lambda hold: (hold.process, hold.node, hold.kind))


def _by_incident(model: ModelIndex, incident: IncidentView) -> Hold:
    origin = incident.causes[-1] if incident.causes else incident
    is_a_task = any(n.id == origin.node and isinstance(n, el.Task) for n in model.all_nodes)
    if is_a_task and origin.cause_class not in ("expression", "data_flow"):
        return _hold("unfinished", model.top, incident.node, "has an incident")
    return _hold("failing_expression", model.top, incident.node, "fails whatever its workers do")


def _by_work(model: ModelIndex, work: WorkView) -> Hold:
    top, process = model.top, model.processes.get(work.process, model.top)
    calls = [n.id for n in top.nodes if isinstance(n, el.CallActivity) and process is not top]
    if _may_repeat(process, work.node) or any(_may_repeat(top, call) for call in calls):
        return _hold("endless_loop", process, work.node, "is on a loop that has not ended")
    return _hold("unfinished", process, work.node, "has work to be done")


def _may_repeat(process: Process, node: str) -> bool:
    around = (node, *process.enclosing(node)) if node in process.by_id else ()
    loops = (getattr(process.by_id[each], "loop", None) for each in around)
    is_looped = any(isinstance(loop, el.StandardLoop) for loop in loops)
    return is_looped or not process.entered_once.issuperset(around)


def _by_token(step: Transition, token: TokenView) -> Iterator[Hold]:
    top = step.model.top
    node = top.by_id[token.node]
    awaited = [node]
    if isinstance(node, el.EventGateway):
        awaited = [top.by_id[flow.target] for flow in top.outgoing[node.id]]
    triggers = [each.trigger for each in awaited if isinstance(each, el.Catcher)]
    if isinstance(node, el.ParallelGateway):
        yield _hold("deadlock", top, node.id, "waits for a token that can no longer come")
    elif isinstance(node, el.InclusiveGateway):
        elsewhere = any(each.node != node.id for each in step.after.tokens or ())
        if elsewhere or step.next_history.given_up:
            yield _hold("deadlock", top, node.id, "waits for a token that is held elsewhere")
    elif any(isinstance(trigger, el.Timer) for trigger in triggers):
        yield _hold("timer", top, node.id, "waits for its timer")
    elif triggers:
        yield _hold("awaited_event", top, node.id, "waits for an event")
    elif isinstance(node, el.Task) and node.mode == "job":
        yield _hold("unfinished", top, node.id, "has a job that backs off")
    elif isinstance(node, el.CallActivity) and all(w.process == top.id for w in step.after.work):
        yield _hold("unfinished", top, node.id, "waits for its child")


def _hold(kind: Kind, process: Process, node: str, predicate: str) -> Hold:
    return Hold(kind, process.id, node, f"{node!r} {predicate}")
