"""Events that wait: arming them once, and firing them.

An event is armed on its host: a boundary on its activity, an event sub-process's start on its
scope, a gateway's events on the gateway, and a catching event on itself. The host outlives any
failed track, which is why deadlines stand through incidents and retries (BOUNDARY-3).
"""

from collections.abc import Container, Iterable
from typing import cast

from unstuck.engine.core import conditions, data, machines, tree
from unstuck.engine.core.machines import move
from unstuck.engine.core.state import State
from unstuck.engine.core.step import Failure, Step, instant
from unstuck.models import times
from unstuck.models.elements import (
    BoundaryEvent,
    Catcher,
    Condition,
    Message,
    Signal,
    StartEvent,
    Timer,
)
from unstuck.models.records import Deadline, Execution, Subscription
from unstuck.models.values import NO_VARIABLES, FrozenMap
from unstuck.spec import EXECUTION


def arm(step: Step, host: Execution, events: Iterable[Catcher]) -> None:
    """Arm those that an earlier attempt has not (EVENT-4)."""
    for event in events:
        if event.id not in host.armed:
            _arm_one(step, host, event)
            step.state.executions.touch(host).armed += (event.id,)


def disarm_event_starts(step: Step, scope: Execution) -> None:
    """A scope stops listening for its event sub-processes. Its own boundaries stay armed."""
    starts = step.state.models[scope.instance].event_starts[scope.node or None]
    disarm(step.state, scope, {start.id for start in starts})


def disarm(state: State, host: Execution, events: Container[str]) -> None:
    for deadline in list(state.deadlines.of(host.id).values()):
        if deadline.event in events:
            state.deadlines.remove(deadline)
    for subscription in list(state.subscriptions.of(host.id).values()):
        if subscription.event in events:
            state.subscriptions.remove(subscription)


def fire(step: Step, host: Execution, event_id: str, payload: FrozenMap = NO_VARIABLES) -> None:
    state = step.state
    event = state.models[host.instance].by_id[event_id]
    if event.partial_results and isinstance(event, (BoundaryEvent, StartEvent)):
        data.write(step, data.frames(state, host), payload)
        payload = NO_VARIABLES
    if event.id == host.node:
        machines.finish(step, host, payload)
    elif isinstance(event, StartEvent):
        if event.interrupting:
            machines.cancel_within(step, host, f"the event sub-process {event.scope} started")
            disarm_event_starts(step, host)
            state.executions.touch(host).interrupted = True
        track = step.new_track(host.track.id or None)
        tree.spawn(step, host, cast(str, event.scope), track).results = payload
    else:
        scope = state.executions.rows[host.parent]
        track = step.new_track(host.track.id)
        if isinstance(event, BoundaryEvent):
            if event.interrupting:
                machines.cancel(step, host, f"the boundary {event.id} fired")
        else:
            _leave_gateway(step, host, event.id)
        caught = tree.spawn(step, scope, event.id, track)
        caught.results = payload
        move(step, caught, EXECUTION, "pass")


def fire_timer(step: Step, deadline: Deadline) -> None:
    """Fire a timer that has been taken off the table. However overdue, it fires once."""
    host = step.state.executions.rows[deadline.owner]
    rest = times.Schedule(deadline.due, deadline.interval, deadline.repeats).after(step.now)
    if rest is not None and _keeps_listening(step, host, deadline.event):
        deadline.due, deadline.repeats = instant(rest.first), rest.repeats
        step.state.deadlines.add(deadline)
    fire(step, host, deadline.event)


def deliver(step: Step, subscriptions: Iterable[Subscription], payload: FrozenMap) -> None:
    """Fire each subscription that those before it have not cancelled."""
    state = step.state
    due = list(subscriptions)
    if len(due) > 1:
        step.note_concurrency()
    for subscription in due:
        if subscription.id in state.subscriptions.rows:
            host = state.executions.rows[subscription.owner]
            if not _keeps_listening(step, host, subscription.event):
                state.subscriptions.remove(subscription)
            fire(step, host, subscription.event, payload)


def _arm_one(step: Step, host: Execution, event: Catcher) -> None:
    """Errors and escalations need no arming: they look for their catcher when they are thrown."""
    state = step.state
    seen = data.visible_to(state, host)
    match event.trigger:
        case Timer(when, form):
            text = data.text(step, when, seen, f"the timer {event.id}")
            try:
                plan = times.schedule(form, text, step.now)
            except ValueError as error:
                raise Failure("expression", f"the timer {event.id} failed: {error}") from None
            due, interval = instant(plan.first), plan.interval and instant(plan.interval)
            state.deadlines.add(
                Deadline(step.new_id(), host.id, due, "event", event.id, interval, plan.repeats)
            )
        case Message(name, key):
            topic = data.text(step, name, seen, f"the message name of {event.id}")
            value = (
                data.text(step, key, seen, f"the correlation key of {event.id}") if key else None
            )
            state.subscriptions.add(
                Subscription(step.new_id(), host.id, event.id, "message", topic, value)
            )
        case Signal(name):
            topic = data.text(step, name, seen, f"the signal name of {event.id}")
            state.subscriptions.add(Subscription(step.new_id(), host.id, event.id, "signal", topic))
        case Condition() as condition:
            conditions.check(step, host, condition)
            state.subscriptions.add(Subscription(step.new_id(), host.id, event.id, "condition"))


def _keeps_listening(step: Step, host: Execution, event_id: str) -> bool:
    event = step.state.models[host.instance].by_id[event_id]
    return isinstance(event, (BoundaryEvent, StartEvent)) and not event.interrupting


def _leave_gateway(step: Step, gateway: Execution, winner: str) -> None:
    """The first event takes the token, even from an incident (EVENT-5)."""
    if step.state.incident_of(gateway):
        machines.cancel(step, gateway, f"the event {winner} came first")
    else:
        machines.finish(step, gateway)
        move(step, gateway, EXECUTION, "complete")
