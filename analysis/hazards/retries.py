"""Hazards in retrying: for too long, too often and too fast."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from unstuck.analysis.findings import finding_at, named
from unstuck.analysis.hazards.locations import NodeContext
from unstuck.analysis.hazards.suspicion import Suspicion
from unstuck.analysis.play import MOST_FURTHER_STEPS, Play
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.story import duration
from unstuck.models import commands, times
from unstuck.models import elements as el
from unstuck.models.policies import DEFAULT_JOB_POLICY, NO_RETRY, RetryPolicy


class _Layers(NamedTuple):
    """The policies over a piece of work: its job's, and that of the incident that it ends in."""

    job: RetryPolicy
    incident: RetryPolicy

    @property
    def tries(self) -> int:
        return (self.job.retries + 1) * (self.incident.retries + 1)

    @property
    def seconds(self) -> float:
        return _waiting(self.job) * (self.incident.retries + 1) + _waiting(self.incident)


def retries_outlast_timer(case: Case, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """The waits alone run past a one-off timer above the work. The shortest timer is named."""
    for location, layers in _work(case, locations):
        timers = [
            (length, process.id, event)
            for process, event in location.listeners()
            if (length := _length(event.trigger)) and length < layers.seconds
        ]
        if timers:
            length, process, timer = min(timers, key=lambda each: each[0])
            message = (
                f"the retries of {named(location.node)} wait for {duration(layers.seconds)} "
                f"in all, but the timer {named(timer)} above it fires after {duration(length)}"
            )
            advice = "Shorten the waits or lengthen the timer."
            if timer.interrupting:
                advice += " As it is, the last retries never run, and no operator gets a turn."
            finding = finding_at(
                "retries_outlast_timer", location.process, location.node, message, advice
            )
            fired = partial(Play.entered, place=(process, timer.id))
            yield Suspicion(finding, location, partial(_failing, location.place, fired))


def retries_multiply(case: Case, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """Each retry of an incident gives the job a full budget again (JOB-6)."""
    for location, layers in _work(case, locations):
        if layers.job.retries and layers.incident.retries:
            where = f" at {named(location.blamed.node)}" if location.call else ""
            message = (
                f"{named(location.node)} can be tried {layers.tries} times with no operator: "
                f"{layers.job.retries + 1} times as a job, "
                f"in each of {layers.incident.retries + 1} attempts of the incident{where}"
            )
            advice = "Retry in one layer, unless what it calls can take that many."
            finding = finding_at(
                "retries_multiply", location.process, location.node, message, advice
            )
            spent = partial(_is_open, location.blamed.node.id)
            yield Suspicion(finding, location, partial(_failing, location.place, spent))


def no_back_off(case: Case, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """A policy whose every wait is 0. A first retry at once, with waits after it, is fine."""
    for location, layers in _work(case, locations):
        for at, policy in ((location, layers.job), (location.blamed, layers.incident)):
            if policy.retries and not _waiting(policy):
                often = "once" if policy.retries == 1 else f"{policy.retries} times"
                message = f"{named(at.node)} is retried {often} with no wait in between"
                advice = "Add a wait, or one short outage uses up every retry."
                finding = finding_at("no_back_off", at.process, at.node, message, advice)
                spent = partial(_is_open, location.blamed.node.id)
                yield Suspicion(finding, location, partial(_failing, location.place, spent))


def _work(case: Case, locations: list[NodeContext]) -> Iterator[tuple[NodeContext, _Layers]]:
    """All that can fail technically. A computed count of tries is not known."""
    for location in locations:
        if isinstance(task := location.node, el.Task) and location.can_fail:
            known = task.mode == "job" and task.executions is None
            job = (task.job_policy or DEFAULT_JOB_POLICY) if known else NO_RETRY
            own = getattr(location.blamed.node, "incident_policy", None)
            yield location, _Layers(job, own or case.incident_policy or NO_RETRY)


def _waiting(policy: RetryPolicy) -> float:
    listed = policy.waits[: policy.retries]
    return sum(listed) + (policy.retries - len(listed)) * policy.waits[-1]


def _length(trigger: el.Trigger | None) -> float | None:
    if isinstance(trigger, el.Timer) and trigger.form == "duration" and trigger.when.constant:
        with suppress(ValueError):
            return times.parse_duration(str(trigger.when.evaluate({})))
    return None


def _is_open(node: str, play: Play) -> bool:
    incident = play.incident_at(node)
    return incident is not None and incident.state == "open"


def _failing(place: Place, shown: Callable[[Play], bool], play: Play) -> Play | None:
    """The work fails each time that it is offered, until that shows the hazard."""
    onward = play if play.work_at(place) else None
    for _ in range(MOST_FURTHER_STEPS):
        if onward is None or (onward is not play and shown(onward)):
            return onward
        if work := onward.work_at(place):
            onward = onward.then(commands.Fail(work.id))
        elif before := [each for each in onward.seen.work if each not in play.seen.work]:
            onward = onward.then(commands.Complete(before[0].id))  # a retried call's first work
        else:
            onward = onward.waited()
    return None
