"""The core's entry points: a command and the time go in, and a `Step` says what came of it."""

from collections.abc import Callable
from typing import Any, TypeAlias

from attrs import frozen

from unstuck.engine.core import (
    acts,
    events,
    incidents,
    instances,
    jobs,
    migration,
    phases,
)
from unstuck.engine.core.resolver import Resolver
from unstuck.engine.core.state import State
from unstuck.engine.core.step import RefusedError, Step
from unstuck.models import commands
from unstuck.models.commands import SendMessage, SendSignal, Start
from unstuck.models.policies import RetryPolicy
from unstuck.models.records import ANONYMOUS, TOP, Origin, Report, Summary
from unstuck.models.values import FrozenMap
from unstuck.spec import INSTANCE
from unstuck.spec.lifecycle import ImpossibleStateError


@frozen
class Lock:
    """Hand out a job that is on offer. Its record then holds the work's name."""

    job: int


@frozen
class Release:
    """Offer work in flight again, and count no failure (STORE-4)."""

    work: str


@frozen
class Tick:
    """Only fire what has fallen due."""


@frozen
class FailWithPolicy:
    """A failed try, under the policy of the worker that saw it."""

    work: str
    message: str
    policy: RetryPolicy
    retryable: bool = True
    outcome_unknown: bool = False


@frozen
class AmendedRetry:
    """A retry on the `latest` model, or as work with a `new_key`."""

    retry: commands.Retry
    latest: bool = False
    new_key: bool = False


@frozen
class Migrate:
    """Move to the latest model, as a retry can, but with no incident."""


@frozen
class Deliver:
    """A message for the subscription that the runtime has chosen among all its instances'."""

    subscription: int
    variables: FrozenMap


CoreCommand: TypeAlias = (
    commands.WorkOutcome
    | commands.Act
    | commands.Cancel
    | SendMessage
    | SendSignal
    | Lock
    | Release
    | Tick
    | FailWithPolicy
    | AmendedRetry
    | Migrate
    | Deliver
)


def start(command: Start, resolver: Resolver, now: float) -> Step:
    """Start an instance of a process's latest version. Its state is the step's."""
    version = resolver.latest_version(command.process)
    if version is None:
        raise RefusedError(f"no process {command.process!r} is deployed")
    process = resolver.process(command.process, version)
    first = process.first_nodes[None]
    if command.event is not None:
        first = [event for event in process.start_events[None] if event.id == command.event]
        if not first:
            raise RefusedError(f"{process.id} has no start event {command.event!r}")
    state = State()
    state.summaries.add(Summary())
    step = Step(state, resolver, now)
    instances.open_instance(step, process, version, command.variables, first)
    phases.run(step)
    if state.deadlines.rows:
        _fire_what_is_due(step)
    return step


def apply(
    state: State, command: CoreCommand, resolver: Resolver, now: float, origin: Origin = ANONYMOUS
) -> Step:
    """Apply a command whole, and then what is due by `now`. Or raise `RefusedError`."""
    if state.instances.rows[TOP].state in INSTANCE.final:
        raise RefusedError(f"the instance has ended: it is {state.status}")
    step = Step(state, resolver, now, origin)
    try:
        _HANDLERS[type(command)](step, command)
        phases.run(step)
        if state.deadlines.rows:
            _fire_what_is_due(step)
    except ImpossibleStateError as error:
        # No incident, since a retry would build on corrupt state (RAISE-5).
        step.fault = f"the engine's state was impossible: {error}"
        instances.end_instance(step, state.root, "fail", step.fault)
    state.summaries.changed[TOP] = None
    return step


def _fire_what_is_due(step: Step) -> None:
    state = step.state
    while (deadline := state.deadlines.first()) and deadline.due <= step.now:
        state.deadlines.remove(deadline)
        if (rival := state.deadlines.first()) and rival.due <= step.now:
            step.note_concurrency()
        match deadline.purpose:
            case "event":
                events.fire_timer(step, deadline)
            case "retry":
                incidents.start_retry(step, state.executions.rows[deadline.owner])
            case "back_off":
                jobs.offer_again(step, state.jobs.rows[deadline.owner], "offer")
        phases.run(step)


def _deliver_message(step: Step, message: SendMessage) -> None:
    """To the subscription that has waited longest. No key, on either side, matches any."""
    topic = "message", message.name
    topics = [topic] if message.key is None else [(*topic, message.key), (*topic, None)]
    subscriptions = step.state.subscriptions
    oldest = [next(iter(found)) for each in topics if (found := subscriptions.awaiting(*each))]
    if not oldest:
        raise RefusedError(f"nothing waits for the message {message.name!r}")
    events.deliver(step, [subscriptions.rows[min(oldest)]], message.variables)


def _deliver(step: Step, command: Deliver) -> None:
    if (subscription := step.state.subscriptions.rows.get(command.subscription)) is None:
        raise RefusedError("that subscription has ended")
    events.deliver(step, [subscription], command.variables)


def _deliver_signal(step: Step, signal: SendSignal) -> None:
    listeners = step.state.subscriptions.awaiting("signal", signal.name)
    events.deliver(step, listeners.values(), signal.variables)


def _release(step: Step, command: Release) -> None:
    jobs.offer_again(step, jobs.locked_job(step.state, command.work), "release")


def _fail_with_policy(step: Step, command: FailWithPolicy) -> None:
    report = Report(step.now, command.message, step.origin, command.outcome_unknown)
    job = jobs.locked_job(step.state, command.work)
    jobs.count_failure(step, job, report, command.policy, command.retryable)


def _amend_and_retry(step: Step, command: AmendedRetry) -> None:
    incident, execution = acts.waiting_incident(step, command.retry.incident, "retry")
    if command.new_key:
        acts.check_key_is_renewable(step, incident, execution)
    if command.latest and migration.move_to_latest(step):
        acts.record(step, incident.id, "move_to_latest")
    if command.new_key:
        acts.renew_key(step, incident, execution)
    acts.retry(step, command.retry)


def _migrate(step: Step, _: Migrate) -> None:
    if not migration.move_to_latest(step):
        raise RefusedError("it is on the latest version already")
    acts.record(step, TOP, "migrate")


_HANDLERS: dict[type, Callable[[Step, Any], None]] = {
    Lock: lambda step, command: jobs.lock(step, command.job),
    Release: _release,
    FailWithPolicy: _fail_with_policy,
    AmendedRetry: _amend_and_retry,
    Migrate: _migrate,
    Deliver: _deliver,
    Tick: lambda step, command: None,
    commands.Complete: jobs.complete,
    commands.Fail: jobs.fail,
    commands.Throw: jobs.throw,
    commands.Expire: jobs.expire,
    commands.Retry: acts.retry,
    commands.Resolve: acts.resolve,
    commands.GiveUp: acts.give_up,
    commands.Cancel: acts.cancel,
    SendMessage: _deliver_message,
    SendSignal: _deliver_signal,
}
