"""Engines that send a BPMN error to the wrong place."""

from functools import partial

from unstuck.engine.core import events, failures, incidents, jobs, machines
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure
from unstuck.models.elements import (
    Error,
    Task,
)
from unstuck.models.observation import Cause
from unstuck.models.records import TOP
from unstuck.spec import TRACK
from wrong_engines.patching import instead_of
from wrong_engines.variant import wrong

fault = partial(wrong, "error-misrouted")


@fault("RAISE-3")
@instead_of(failures.find_catcher)
def catch_all_is_ignored(find_catcher, step, thrower, kind, code):
    """Codes are compared for equality, and a catch-all has none."""
    catch = find_catcher(step, thrower, kind, code)
    return None if catch and kind is Error and catch.trigger.code is None else catch


@fault("RAISE-3")
@instead_of(failures.find_catcher)
def enclosing_scopes_are_not_asked(find_catcher, step, thrower, kind, code):
    """A task's error is offered to its own boundaries only."""
    catch = find_catcher(step, thrower, kind, code)
    if catch and isinstance(step.node(thrower), Task) and thrower.instance == TOP:
        return catch if catch.host.node == thrower.node else None
    return catch


@fault("RAISE-3")
@instead_of(failures.find_catcher)
def boundary_takes_any_code(find_catcher, step, thrower, kind, code):
    """Where nothing matches, the activity's first error boundary takes the error."""
    catch = find_catcher(step, thrower, kind, code)
    for event in step.state.models[thrower.instance].boundaries[thrower.node]:
        if catch is None and kind is Error and isinstance(event.trigger, Error):
            catch = find_catcher(step, thrower, kind, event.trigger.code)
    return catch


@fault("RAISE-3")
@instead_of(jobs.throw)
def caught_error_is_an_incident_too(throw, step, command):
    """The incident is raised before the catchers are asked."""
    execution = step.state.executions.rows[jobs.locked_job(step.state, command.work).id]
    catch = failures.find_catcher(step, execution, Error, command.code)
    if catch is None or execution.instance != TOP:
        return throw(step, command)
    move(step, execution, TRACK, "wake")
    cause = Cause(
        step.state.models[TOP].id, execution.node, "uncaught_error", command.code, command.code
    )
    incidents.raise_incident(step, execution, (cause,), (), False)
    return events.fire(step, catch.host, catch.event.id, command.variables)


@fault("RAISE-3")
@instead_of(incidents.raise_incident)
def uncaught_error_ends_the_token(raise_incident, step, execution, causes, *details):
    """An error that nothing catches is treated as a plain end event."""
    if (
        causes[0].cause_class == "uncaught_error"
        and execution.ordinal is None
        and execution.undoes is None
    ):
        scope = step.state.executions.rows[execution.parent]
        machines.cancel(step, execution, "it ended")
        step.schedule(scope)
    else:
        raise_incident(step, execution, causes, *details)


@fault("RETRY-1")
@instead_of(jobs.offer)
def retry_throws_the_error_again(offer, step, execution, task):
    """Retrying an uncaught error looks for a catcher again, and does not execute the task."""
    incident = step.state.incident_of(execution)
    if incident and incident.cause_class == "uncaught_error":
        raise Failure("uncaught_error", incident.causes[0].message, code=incident.causes[0].code)
    offer(step, execution, task)


@fault("RAISE-4")
@instead_of(failures.fail)
def error_end_is_an_incident(fail, step, execution, failure, *, error_end=False):
    """The model's own verdict is treated as a task's uncaught error."""
    fail(step, execution, failure)


@fault("EVENT-2")
@instead_of(failures._is_ordinary_member)
def error_start_events_never_catch(_, step, execution):
    """Errors are offered to boundaries, and not to event sub-processes."""
    return False
