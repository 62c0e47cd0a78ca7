"""Engines that blur the line between a call and its child."""

from functools import partial

from msgspec.structs import replace

from unstuck.engine.core import failures, incidents, instances, jobs, views
from unstuck.engine.core.elements import scopes
from unstuck.models.elements import (
    CallActivity,
    Error,
)
from unstuck.models.observation import Cause
from unstuck.models.policies import NO_RETRY
from unstuck.models.records import TOP
from wrong_engines.parts import start_over
from wrong_engines.patching import instead_of, notes
from wrong_engines.variant import wrong

fault = partial(wrong, "call-boundary")


@fault("CALL-1")
@instead_of(failures.fail)
def incident_stays_in_the_child(fail, step, execution, failure, **options):
    """The child lives on with the incident, and its caller only waits."""
    if execution.instance == TOP or failure.code is not None:
        return fail(step, execution, failure, **options)
    models = step.state.models
    top, child = models[TOP], models[execution.instance]
    cause = Cause(child.id, execution.node, failure.cause_class, failure.message)
    models[TOP] = child  # The core looks up an incident's node in the top-level model.
    try:
        return incidents.raise_incident(step, execution, (cause,), (), failure.retryable)
    finally:
        models[TOP] = top


@fault("CALL-1")
@instead_of(failures.fail)
def childs_error_end_is_success(fail, step, execution, failure, *, error_end=False):
    """The caller hears that its child has ended, and not how."""
    if (
        error_end
        and execution.instance != TOP
        and not failures.find_catcher(step, execution, Error, failure.code)
    ):
        scopes.terminate(step, step.state.executions.rows[execution.instance], failure.message)
    else:
        fail(step, execution, failure, error_end=error_end)


@fault("CALL-1")
@instead_of(jobs.offer)
def childs_jobs_are_not_retried(offer, step, execution, task):
    """Both layers of retry are switched off in a child."""
    offer(step, execution, task)
    if execution.instance != TOP:
        step.state.jobs.rows[execution.id].policy = NO_RETRY


@fault("CALL-1")
@instead_of(views.incident)
def calls_incident_has_no_chain_of_causes(incident, state, record):
    """The incident says that the child failed, and not why."""
    return incident(state, replace(record, causes=record.causes[:1]))


@fault("CALL-2")
@instead_of(failures.find_catcher)
def error_loses_its_code_at_a_call(find_catcher, step, thrower, kind, code):
    """Whatever fails a child reaches its caller as a technical failure."""
    catch = find_catcher(step, thrower, kind, code)
    return None if catch and kind is Error and catch.host.instance != thrower.instance else catch


@fault("CALL-3")
@instead_of(incidents.start_retry)
def retry_starts_every_child_again(start_retry, step, execution):
    """Retrying one ordinal of a call starts its running siblings' children afresh too."""
    start_retry(step, execution)
    if execution.ordinal is not None and isinstance(step.node(execution), CallActivity):
        for sibling in list(step.state.executions.of(execution.parent).values()):
            if sibling.track.state == "waiting":
                start_over(step, sibling)


@instead_of(incidents.raise_incident)
def place_of_failure_is_remembered(raise_incident, step, execution, causes, *details):
    notes()[execution.id] = causes[1].node if len(causes) > 1 else None
    raise_incident(step, execution, causes, *details)


@fault("CALL-3", place_of_failure_is_remembered)
@instead_of(instances.open_instance)
def retried_child_resumes_where_it_failed(
    open_instance, step, process, version, variables, first, call=None
):
    """The new child begins at the node at which the old one failed."""
    node = call and process.by_id.get(notes().get(call.id))
    if node and node.scope is None:
        first = [node]
    open_instance(step, process, version, variables, first, call)
