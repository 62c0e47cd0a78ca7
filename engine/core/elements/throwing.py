"""Throwing and end events."""

from unstuck.engine.core import data, events, failures, ledger, routing, tree
from unstuck.engine.core.elements import scopes
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure, Sent, Step
from unstuck.models.elements import (
    Compensate,
    EndEvent,
    Error,
    Escalation,
    Flow,
    Link,
    Message,
    Signal,
    SubProcess,
    Terminate,
    ThrowEvent,
)
from unstuck.models.records import Execution
from unstuck.models.values import FrozenMap
from unstuck.spec import EXECUTION


def start(step: Step, execution: Execution, node: ThrowEvent | EndEvent) -> None:
    """What a throw does while its token is still here. Its mapped inputs are its payload."""
    match node.result:
        case Compensate(activity):
            _start_sweep(step, execution, activity)
            return
        case Message(name, key):
            seen = data.visible_to(step.state, execution)
            topic = data.text(step, name, seen, "the message name")
            value = data.text(step, key, seen, "the correlation key") if key else None
            step.sent.append(Sent("message", topic, value, execution.variables))
        case Signal(name):
            topic = data.text(step, name, data.visible_to(step.state, execution), "the signal name")
            step.sent.append(Sent("signal", topic, None, execution.variables))
            listeners = step.state.subscriptions.awaiting("signal", topic)
            events.deliver(step, listeners.values(), execution.variables)
    if execution.phase != "cancelled":  # by its own signal
        move(step, execution, EXECUTION, "pass")


def depart(
    step: Step, execution: Execution, node: ThrowEvent | EndEvent, flows: list[Flow]
) -> None:
    """Where the token goes, for the results that decide that."""
    scope = step.state.executions.rows[execution.parent]
    match node.result:
        case Error(code, message_variable=name):
            message = execution.variables.get(name) if name else None
            if not isinstance(message, str):
                message = f"the error end {node.id} threw {code or 'an error'}"
            error = Failure("uncaught_error", message, code=code or "")
            failures.fail(step, execution, error, error_end=True)
        case Terminate():
            move(step, execution, EXECUTION, "complete")
            scopes.terminate(step, scope, f"the terminate end {node.id} was reached")
        case Link(name):
            target = step.state.models[scope.instance].link_targets[node.scope, name]
            move(step, execution, EXECUTION, "go_on")
            tree.spawn(step, scope, target.id, execution.track)
        case Escalation(code):
            _escalate(step, execution, code or "")
            if execution.phase != "cancelled":
                routing.take(step, execution, flows)
        case _:
            routing.take(step, execution, flows)


def _escalate(step: Step, execution: Execution, code: str) -> None:
    catch = failures.find_catcher(step, execution, Escalation, code)
    failures.return_early(step, execution, catch)
    if catch is not None:
        variable = catch.trigger.code_variable
        payload = FrozenMap({variable: code} if variable else {})
        events.fire(step, catch.host, catch.event.id, payload)


def _start_sweep(step: Step, thrower: Execution, activity: str | None) -> None:
    """From an event sub-process, compensation reaches the scope that it serves too."""
    state, process = step.state, step.state.models[thrower.instance]
    scope = state.executions.rows[thrower.parent]
    entries = list(state.ledger.of(scope.id).values())
    if scope.node and isinstance(node := step.node(scope), SubProcess) and node.triggered_by_event:
        entries += state.ledger.of(scope.parent).values()
    if activity is not None:
        entries = [
            entry for entry in entries if activity in (entry.node, *process.enclosing(entry.node))
        ]
    ledger.claim(state, thrower, entries)
    move(step, thrower, EXECUTION, "wait")
    step.schedule(thrower)
