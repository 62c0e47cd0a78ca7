"""Engines whose retries come too soon, too late, twice or never."""

from functools import partial

from attrs import evolve
from msgspec.structs import replace

from unstuck.engine.core import acts, incidents, jobs
from unstuck.engine.core.step import instant
from unstuck.models.records import Deadline
from wrong_engines.parts import after_restart, waits_on_incident
from wrong_engines.patching import instead_of
from wrong_engines.variant import wrong

fault = partial(wrong, "back-off-deadline")


@fault("JOB-2")
@instead_of(jobs.offer)
def job_is_offered_during_its_back_off(offer, step, execution, task):
    """Fetching jobs does not look at their due times."""
    offer(step, execution, task)
    job = step.state.jobs.rows[execution.id]
    job.policy = evolve(job.policy, waits=(0,))


@fault("JOB-2")
@instead_of(jobs.offer)
def job_always_waits_its_first_wait(offer, step, execution, task):
    """Only the first of a list of waits is read."""
    offer(step, execution, task)
    job = step.state.jobs.rows[execution.id]
    job.policy = evolve(job.policy, waits=job.policy.waits[:1])


@fault("RETRY-3")
@instead_of(incidents._schedule_retry)
def waits_run_from_the_first_failure(schedule_retry, step, execution, incident):
    """Each wait is added to the time of the first failure, so later retries come early."""
    schedule_retry(step, execution, incident)
    for deadline in list(step.state.deadlines.of(execution.id).values()):
        if deadline.purpose == "retry":
            due = incident.first_failed_at + deadline.due - step.now
            _reschedule(step.state, deadline, max(instant(due), step.now))


@instead_of(incidents.start_retry)
def stale_deadlines_retry_what_waits(start_retry, step, execution):
    if waits_on_incident(step, execution):
        start_retry(step, execution)


@fault("RETRY-4", stale_deadlines_retry_what_waits)
@instead_of(acts.retry)
def operators_retry_leaves_the_timer_set(retry, step, command):
    """The scheduled retry still fires after an operator has retried."""
    _, execution = acts.waiting_incident(step, command.incident, "retry")
    set_before = list(step.state.deadlines.of(execution.id).values())
    retry(step, command)
    for deadline in set_before:
        if deadline.purpose == "retry":
            step.state.deadlines.add(replace(deadline, id=step.new_id()))


@instead_of(incidents.start_retry)
def stale_deadlines_revive_dead_letters(start_retry, step, execution):
    incident = step.state.incident_of(execution)
    if incident.state == "dead_lettered":
        incident.state = "open"
        step.summary.unclosed += 1
        if iteration := step.state.iterations.rows.get(execution.id):
            iteration.state = "incident"
    start_retry(step, execution)


@fault("RETRY-3", stale_deadlines_revive_dead_letters)
@instead_of(acts.give_up)
def scheduled_retry_fires_after_giving_up(give_up, step, command):
    """Giving up does not take the retry off the schedule."""
    incident, execution = acts.waiting_incident(step, command.incident, "give_up")
    due = incident.retry_at
    give_up(step, command)
    if due is not None:
        step.state.deadlines.add(Deadline(step.new_id(), execution.id, due, "retry"))


@fault("STORE-2")
@after_restart
def restart_loses_scheduled_retries(state, now):
    """The record keeps its deadline, and no timer is set for it."""
    for deadline in list(state.deadlines.rows.values()):
        if deadline.purpose == "retry":
            state.deadlines.remove(deadline)


@fault("STORE-2")
@after_restart
def restart_begins_the_wait_again(state, now):
    """Recovery schedules each retry a whole wait from now."""
    for deadline in list(state.deadlines.rows.values()):
        if deadline.purpose == "retry":
            incident = state.incident_of(state.executions.rows[deadline.owner])
            _reschedule(state, deadline, instant(now + deadline.due - incident.last_failed_at))


@fault("STORE-4")
@after_restart
def restart_ends_a_back_off(state, now):
    """Recovery offers every unfinished job."""
    for deadline in list(state.deadlines.rows.values()):
        if deadline.purpose == "back_off":
            state.deadlines.remove(deadline)
            job = state.jobs.touch(state.jobs.rows[deadline.owner])
            job.state, job.work = "locked", f"w{job.id}.0"


def _reschedule(state, deadline, due):
    state.deadlines.remove(deadline)
    state.deadlines.add(replace(deadline, due=due))
    incident = state.incident_of(state.executions.rows[deadline.owner])
    state.incidents.touch(incident).retry_at = due
