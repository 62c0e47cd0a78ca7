"""Engines in which an operator acts, and then nothing runs and nothing waits."""

from functools import partial

from unstuck.engine.core import events, incidents, iterations, jobs, phases
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure
from unstuck.spec import INCIDENT
from wrong_engines.parts import stall
from wrong_engines.patching import instead_of
from wrong_engines.variant import wrong

fault = partial(wrong, "closed-but-stuck")


@fault("ACT-2")
@instead_of(incidents.start_retry)
def retry_only_closes_the_incident(_, step, execution):
    """Retry updates the record and spawns nothing."""
    move(step, execution, INCIDENT, "retry")
    move(step, execution, INCIDENT, "succeed")
    stall(step, execution)


@fault("ACT-2")
@instead_of(jobs.offer)
def retried_job_is_never_offered(offer, step, execution, task):
    """The retry of an exhausted job waits on the spent job, and the instance is deadlocked."""
    incident = step.state.incident_of(execution)
    if incident and incident.cause_class == "job_exhausted":
        stall(step, execution)
    else:
        offer(step, execution, task)


@fault("ACT-2")
@instead_of(incidents.start_retry)
def retried_mapping_starts_no_work(start_retry, step, execution):
    """Retry only knows how to offer work again, and a failure on entry had none."""
    incident = step.state.incident_of(execution)
    if incident.phase != "entering" or incident.cause_class != "data_flow":
        return start_retry(step, execution)
    move(step, execution, INCIDENT, "retry")
    move(step, execution, INCIDENT, "succeed")
    return stall(step, execution)


@fault("ACT-3")
@instead_of(phases.commit)
def resolve_leaves_the_token_behind(commit, step, execution, node, flows, *, resolved=False):
    """Resolve closes the incident and takes no flow."""
    if resolved and execution.ordinal is None:
        stall(step, execution)
    else:
        commit(step, execution, node, flows, resolved=resolved)


@fault("ACT-3")
@instead_of(iterations.complete)
def resolved_iteration_wakes_nobody(complete, step, execution, loop, *, resolved):
    """Only a worker's completion makes an activity count its iterations."""
    complete(step, execution, loop, resolved=resolved)
    if resolved:
        step.agenda.pop()


@fault("EVENT-3")
@instead_of(events.arm)
def failed_subscription_counts_as_made(arm, step, host, catchers):
    """An event is marked as armed before it is, so the retry waits and nothing listens."""
    for event in catchers:
        try:
            arm(step, host, [event])
        except Failure:
            step.state.executions.touch(host).armed += (event.id,)
            raise
