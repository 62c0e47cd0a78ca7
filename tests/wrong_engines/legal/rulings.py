"""Engines that conform, and give their own answer to one chosen clause."""

from attrs import evolve

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import acts, failures, incidents, jobs, phases, views
from unstuck.models.capabilities import FIELDS
from unstuck.models.commands import Query
from unstuck.models.elements import Error, ExclusiveGateway
from unstuck.models.policies import NO_RETRY, RetryPolicy
from unstuck.spec import INCIDENT
from wrong_engines.legal.presentation import declaring
from wrong_engines.patching import instead_of, reference, showing
from wrong_engines.variant import legal


@legal(differs_on="JOB-4")
@instead_of(jobs.expire)
def expiry_costs_nothing(expire, step, command):
    """A job whose lock runs out is offered again at once."""
    job = jobs.locked_job(step.state, command.work)
    if step.node(step.state.executions.rows[job.id]).mode == "job":
        jobs.offer_again(step, job, "release")
    else:
        expire(step, command)


@legal(differs_on="JOB-5")
@instead_of(jobs.offer)
def default_job_has_five_executions(offer, step, execution, task):
    """They are ten seconds apart."""
    if task.mode == "job" and task.job_policy is None:
        task = evolve(task, job_policy=RetryPolicy(4, (10,)))
    offer(step, execution, task)


@legal(differs_on="JOB-6")
@instead_of(jobs.offer)
def retried_job_has_one_execution(offer, step, execution, task):
    """Retrying an exhausted job buys one more try."""
    offer(step, execution, task)
    incident = step.state.incident_of(execution)
    if incident and incident.cause_class == "job_exhausted":
        step.state.jobs.rows[execution.id].policy = NO_RETRY


@legal(differs_on="RETRY-5")
@instead_of(jobs.fail)
def every_failure_is_retryable(fail, step, command):
    """A worker's opinion does not cut a policy short."""
    fail(step, evolve(command, retryable=True))


@instead_of(ReferenceAdapter.send)
def queries_go_by_the_state_shown(send, adapter, command):
    if not isinstance(command, Query) or command.state is None:
        return send(adapter, command)
    observation = send(adapter, evolve(command, state=None))
    shown = {each.id for each in observation.incidents if each.state == command.state}
    return evolve(observation, matches=tuple(filter(shown.__contains__, observation.matches)))


@legal(
    declaring(FIELDS.keys() - {"facts.all"}), queries_go_by_the_state_shown, differs_on="RETRY-7"
)
@instead_of(views.incident)
def incident_stays_open_during_a_retry(incident, state, record):
    """There is no state `retrying`."""
    view = incident(state, record)
    return evolve(view, state="open") if view.state == "retrying" else view


@legal(differs_on="RETRY-9")
@instead_of(failures.fail)
def caught_error_resolves_a_retry(fail, step, execution, failure, **options):
    """A retry that the model deals with has got through."""
    if failure.code is not None and failures.find_catcher(step, execution, Error, failure.code):
        incidents.resolve_if_retried(step, execution, "executing")
    fail(step, execution, failure, **options)


@legal(differs_on="TOKEN-10")
@showing
def terminate_end_completes_the_instance(observation, command):
    """Only an operator's cancel leaves an instance `terminated`."""
    state = reference().state
    if state and "terminate end" in (state.summary.ending or ""):
        return evolve(observation, status="completed")
    return observation


@legal(differs_on="RAISE-18")
@instead_of(incidents.raise_incident)
def snapshot_is_taken_at_the_failure(raise_incident, step, execution, *details):
    """It holds what the node can see when it fails, and not what its work was handed."""
    if job := step.state.jobs.rows.get(execution.id):
        job.seen = None
    raise_incident(step, execution, *details)


@legal(differs_on="RAISE-12")
@instead_of(acts._check_resolvable)
def gateway_can_be_resolved(check_resolvable, step, execution, node, command):
    """Resolve evaluates a gateway's conditions with the operator's variables."""
    if not isinstance(node, ExclusiveGateway):
        check_resolvable(step, execution, node, command)


@legal(differs_on="ACT-6")
@instead_of(ReferenceAdapter.send)
def acts_on_closed_incidents_are_ignored(send, adapter, command):
    """They change nothing, and are not refused."""
    observation = send(adapter, command)
    closed = [each.id for each in observation.incidents if each.state in INCIDENT.final]
    if getattr(command, "incident", None) in closed:
        return evolve(observation, rejected=None)
    return observation


@legal(differs_on="ACT-9")
@instead_of(acts.give_up)
def dead_letter_keeps_its_timers(give_up, step, command):
    """A timer boundary can still take the instance past a node that was given up."""
    _, execution = acts.waiting_incident(step, command.incident, "give_up")
    set_before = list(step.state.deadlines.of(execution.id).values())
    give_up(step, command)
    for deadline in set_before:
        if deadline.purpose == "event":
            step.state.deadlines.add(deadline)


@legal(differs_on="LEDGER-3")
@instead_of(phases.commit)
def resolved_work_is_not_compensated(commit, step, execution, node, flows, *, resolved=False):
    """Only what the engine itself saw complete enters the ledger."""
    if resolved and getattr(node, "compensated_by", None):
        node = evolve(node, compensated_by=None)
    commit(step, execution, node, flows, resolved=resolved)
