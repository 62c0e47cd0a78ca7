"""Engines whose failures and incidents do not pair up one to one."""

from functools import partial

from attrs import evolve
from msgspec.structs import replace

from unstuck.engine.core import incidents
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Step
from unstuck.models.commands import Restart
from unstuck.models.observation import Fact
from unstuck.spec import INCIDENT
from wrong_engines.parts import after_restart, forget, orphans_cannot_be_acted_on, waits_on_incident
from wrong_engines.patching import instead_of, reference, showing
from wrong_engines.variant import wrong

fault = partial(wrong, "duplicate-or-merged-incident")


@fault("RAISE-8")
@instead_of(incidents.raise_incident)
def failed_retry_opens_a_second_incident(raise_incident, step, execution, *details):
    """Each failure makes a record, and the earlier one is left unclosed."""
    execution.incident = None
    raise_incident(step, execution, *details)


@fault("RAISE-7")
@instead_of(incidents.raise_incident)
def failed_retry_replaces_the_incident(raise_incident, step, execution, *details):
    """Each failure makes a record, and closes the earlier one."""
    if execution.incident is not None:
        move(step, execution, INCIDENT, "succeed")
    raise_incident(step, execution, *details)


@fault("RAISE-8")
@instead_of(incidents.raise_incident)
def two_tokens_share_one_incident(raise_incident, step, execution, *details):
    """Incidents are keyed by node, so the second token to fail there is lost."""
    if execution.ordinal is not None or not _merged(step, execution):
        raise_incident(step, execution, *details)


@fault("RAISE-8")
@instead_of(incidents.raise_incident)
def iterations_share_one_incident(raise_incident, step, execution, *details):
    """Incidents are keyed by activation, with no ordinal."""
    if execution.ordinal is None or not _merged(step, execution):
        raise_incident(step, execution, *details)


@fault("RAISE-8", orphans_cannot_be_acted_on)
@instead_of(incidents.raise_incident)
def one_failure_is_two_incidents(raise_incident, step, execution, causes, *details):
    """Both the task's runner and its track report the failure."""
    first = execution.incident is None
    raise_incident(step, execution, causes, *details)
    if first and causes[0].cause_class == "task_error":
        _copy(step, step.state.incident_of(execution))


@fault("STORE-1", orphans_cannot_be_acted_on)
@after_restart
def restart_raises_open_incidents_again(state, now):
    """Recovery finds the failed track, and reports it."""
    step = Step(state, reference().library, now)
    for incident in list(state.incidents.rows.values()):
        if incident.state == "open" and incident.execution:
            _copy(step, incident)
    state.summaries.touch(state.summary)


@fault("FACT-1")
@showing
def retry_announces_the_raise_again(observation, command):
    """Each write of an unclosed incident's record is announced as a raise."""
    again = (
        evolve(each, action="raised") for each in observation.facts if each.action == "retried"
    )
    return evolve(observation, facts=(*observation.facts, *again))


@fault("FACT-2")
@showing
def restart_announces_incidents_again(observation, command):
    """Recovery replays the log, and its facts with it."""
    if not isinstance(command, Restart):
        return observation
    again = (Fact("raised", each.id, each.cause_class) for each in observation.incidents)
    return evolve(observation, facts=(*again, *observation.facts))


@fault("RAISE-11")
@showing
def failure_is_logged_at_each_level(observation, command):
    """Each scope that a failure is within logs it again."""
    depth = {each.id: len(each.scope) for each in observation.incidents}
    logs = (log for log in observation.logs for _ in range(1 + depth.get(log.incident, 0)))
    return evolve(observation, logs=tuple(logs))


def _merged(step, execution):
    """Count a failure on the incident of another execution of the same node, if there is one."""
    for other in step.state.executions.of(execution.parent).values():
        if (
            other.node == execution.node
            and execution.incident is None
            and waits_on_incident(step, other)
        ):
            incident = step.state.incidents.touch(step.state.incident_of(other))
            incident.attempts += 1
            incident.last_failed_at = step.now
            forget(step, execution)
            return True
    return False


def _copy(step, incident):
    """A second record of a failure. No execution holds it, so it cannot be acted on."""
    twin = step.state.incidents.add(replace(incident, id=step.new_id(), execution=0))
    for attempt in list(step.state.attempts.of(incident.id).values()):
        step.state.attempts.add(replace(attempt, id=step.new_id(), owner=twin.id))
    step.summary.unclosed += 1
