"""Engines in which an incident outlives its node."""

from functools import partial

from unstuck.engine import core
from unstuck.engine.core import acts, machines, tree
from unstuck.engine.core.step import Step
from unstuck.models.commands import Retry
from unstuck.models.records import TOP
from unstuck.spec import INCIDENT, INSTANCE
from wrong_engines.parts import instead_of_move, orphans_cannot_be_acted_on, waits_on_incident
from wrong_engines.patching import instead_of
from wrong_engines.variant import wrong

fault = partial(wrong, "orphan-incident")


def fault_with_orphans(clause, *more):
    return fault(clause, orphans_cannot_be_acted_on, *more)


@fault_with_orphans("BOUNDARY-2")
@instead_of(machines.cancel)
def boundary_leaves_the_incident_open(cancel, step, execution, reason):
    """A boundary cancels live tracks, and the failed one has ended already."""
    if "boundary" in reason:
        execution.incident = None
    cancel(step, execution, reason)


@fault_with_orphans("BOUNDARY-2")
@instead_of_move(INCIDENT, "overtake")
def boundary_misses_failed_iterations(overtake, step, execution, reason):
    """A boundary closes the activity's own incident, and not those of its ordinals."""
    if execution.ordinal is None or "boundary" not in reason:
        overtake()


@fault_with_orphans("BOUNDARY-2")
@instead_of_move(INCIDENT, "overtake")
def boundary_misses_a_scheduled_retry(overtake, step, execution, reason):
    """A boundary looks for incidents in the state `open` only."""
    incident = step.state.incident_of(execution)
    if not (incident and incident.state == "retry_scheduled" and "boundary" in reason):
        overtake()


@fault_with_orphans("TOKEN-8")
@instead_of(machines.cancel)
def enclosing_boundary_leaves_incidents_open(cancel, step, execution, reason):
    """A sub-process's boundary does not look for incidents within it."""
    for inner in step.state.within(execution):
        if inner.node != execution.node:
            inner.incident = None
    cancel(step, execution, reason)


@fault_with_orphans("TOKEN-8")
@instead_of_move(INCIDENT, "overtake")
def cancel_leaves_incidents_open(overtake, step, execution, reason):
    """Cancelling an instance does not touch its incidents."""
    if "cancelled the instance" not in reason:
        overtake()


@fault_with_orphans("EVENT-2")
@instead_of_move(INCIDENT, "overtake")
def event_sub_process_leaves_incidents_open(overtake, step, execution, reason):
    """An interrupting event sub-process takes the scope's tokens, and not its incidents."""
    if "event sub-process" not in reason:
        overtake()


@instead_of(core.apply)
def retry_revives_the_instance(apply, state, command, *rest):
    if isinstance(command, Retry) and state.status == "terminated" and state.summary.unclosed:
        acts.waiting_incident(Step(state, *rest), command.incident, "retry")
        state.instances.touch(state.top).state = "active"
    return apply(state, command, *rest)


@fault("TOKEN-7", retry_revives_the_instance)
@instead_of_move(INSTANCE, "terminate")
def terminated_instance_can_be_retried(terminate, step, scope, reason):
    """A terminate end leaves incidents open, and a retry brings the instance back."""
    if scope.id != TOP or "terminate end" not in reason:
        return terminate()
    step.state.instances.touch(step.state.top).state = "terminated"
    for execution in list(step.state.executions.of(TOP).values()):
        if waits_on_incident(step, execution) and not step.state.executions.of(execution.id):
            tree.disarm(step.state, execution)
        else:
            machines.cancel(step, execution, reason)
    return None
