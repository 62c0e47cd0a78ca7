"""Hazards in retrying: for too long, too often and too fast."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from unstuck.analysis.hazards.hazard import Suspicion, hazard_at, named
from unstuck.analysis.hazards.play import MOST_FURTHER_STEPS, Play
from unstuck.analysis.hazards.spots import Spot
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
    def executions(self) -> int:
        return (self.job.retries + 1) * (self.incident.retries + 1)

    @property
    def seconds(self) -> float:
        return _waiting(self.job) * (self.incident.retries + 1) + _waiting(self.incident)


def retries_outlast_timer(case: Case, spots: list[Spot]) -> Iterator[Suspicion]:
    """The waits alone run past a one-off timer above the work. The shortest timer is named."""
    for spot, layers in _work(case, spots):
        timers = [
            (length, process.id, event)
            for process, event in spot.listeners()
            if (length := _length(event.trigger)) and length < layers.seconds
        ]
        if timers:
            length, process, timer = min(timers, key=lambda each: each[0])
            message = (
                f"the retries of {named(spot.node)} wait for {duration(layers.seconds)} in all, "
                f"but the timer {named(timer)} above it fires after {duration(length)}"
            )
            advice = "Shorten the waits or lengthen the timer."
            if timer.interrupting:
                advice += " As it is, the last retries never run, and no operator gets a turn."
            hazard = hazard_at("retries_outlast_timer", spot.process, spot.node, message, advice)
            fired = partial(Play.entered, place=(process, timer.id))
            yield Suspicion(hazard, spot, partial(_failing, spot.place, fired))


def retries_multiply(case: Case, spots: list[Spot]) -> Iterator[Suspicion]:
    """Each retry of an incident gives the job a full budget again (JOB-6)."""
    for spot, layers in _work(case, spots):
        if layers.job.retries and layers.incident.retries:
            where = f" at {named(spot.blamed.node)}" if spot.call else ""
            message = (
                f"{named(spot.node)} can be executed {layers.executions} times with no operator: "
                f"{layers.job.retries + 1} times as a job, "
                f"in each of {layers.incident.retries + 1} attempts of the incident{where}"
            )
            advice = "Retry in one layer, unless what it calls can take that many."
            hazard = hazard_at("retries_multiply", spot.process, spot.node, message, advice)
            spent = partial(_is_open, spot.blamed.node.id)
            yield Suspicion(hazard, spot, partial(_failing, spot.place, spent))


def no_back_off(case: Case, spots: list[Spot]) -> Iterator[Suspicion]:
    """A policy whose every wait is 0. A first retry at once, with waits after it, is fine."""
    for spot, layers in _work(case, spots):
        for at, policy in ((spot, layers.job), (spot.blamed, layers.incident)):
            if policy.retries and not _waiting(policy):
                often = "once" if policy.retries == 1 else f"{policy.retries} times"
                message = f"{named(at.node)} is retried {often} with no wait in between"
                advice = "Add a wait, or one short outage uses up every retry."
                hazard = hazard_at("no_back_off", at.process, at.node, message, advice)
                spent = partial(_is_open, spot.blamed.node.id)
                yield Suspicion(hazard, spot, partial(_failing, spot.place, spent))


def _work(case: Case, spots: list[Spot]) -> Iterator[tuple[Spot, _Layers]]:
    """All that can fail technically. A computed count of executions is not known."""
    for spot in spots:
        if isinstance(task := spot.node, el.Task) and spot.can_fail:
            known = task.mode == "job" and task.executions is None
            job = (task.job_policy or DEFAULT_JOB_POLICY) if known else NO_RETRY
            own = getattr(spot.blamed.node, "incident_policy", None)
            yield spot, _Layers(job, own or case.incident_policy or NO_RETRY)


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
