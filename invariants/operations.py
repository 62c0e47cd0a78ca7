"""What an operator can do, and what happens to a command that comes too late."""

from collections import Counter

from unstuck.invariants.predicates import Mismatch, Verdict, equal, every, invariant, true_at
from unstuck.invariants.transition import TOLERANCE, Transition, nodes_of, token_shape
from unstuck.models import commands
from unstuck.models.commands import Cancel, GiveUp, Query, Resolve, Retry
from unstuck.models.observation import IncidentView


def _changes_nothing(step: Transition) -> Verdict:
    before, after = step.before, step.after
    incidents = before.incidents + after.incidents
    changed = [
        i for i in incidents if step.incidents_before.get(i.id) != step.incidents_after.get(i.id)
    ]
    tokens = [Counter(map(token_shape, each.tokens or ())) for each in (before, after)]
    return (
        equal(after.status, before.status, field="status")
        and equal(nodes_of(step.new_work + step.withdrawn_work), [], field="work")
        and equal(nodes_of(changed), [], field="incidents")
        and equal(after.variables, before.variables, field="variables")
        and (tokens[0] == tokens[1] or Mismatch(field="tokens"))
    )


def _should_match(query: Query, incident: IncidentView, now: float) -> bool | None:
    if query.node not in (None, incident.node):
        return False
    if query.cause_class not in (None, incident.cause_class):
        return None if incident.cause_class is None else False
    if query.older_than is None:
        return True
    # ACT-13 rules on which failure an age counts from, and on an age that is only just reached.
    first, last = incident.first_failed_at, incident.last_failed_at
    if last is not None and now - last > query.older_than + TOLERANCE:
        return True
    return False if first is not None and now - first < query.older_than - TOLERANCE else None


@invariant("ACT-1", "matches", on=Query)
def queries_find_open_incidents(step: Transition) -> Verdict:
    """A query finds an open incident exactly if its node, cause class and age match."""
    query = step.command
    if not (isinstance(query, Query) and query.state is None and step.accepted):
        return None
    return every(
        equal(each.id in (step.after.matches or ()), expected, each.node)
        for each in step.unclosed
        if each.state == "open"
        if (expected := _should_match(query, each, step.after.now)) is not None
    )


@invariant("ACT-1", on=Query)
def queries_change_nothing(step: Transition) -> Verdict:
    """Asking changes nothing."""
    return _changes_nothing(step)


@invariant("ACT-2", "rejected", on=Retry)
def waiting_incidents_can_be_retried(step: Transition) -> Verdict:
    """A retry of an incident that waits is accepted, whatever is left of its policy."""
    if not (step.acted_on and step.keeps_its_scope(step.acted_on.node)):
        return None
    return equal(step.after.rejected, None, step.acted_on.node)


@invariant("ACT-2", "work", on=Retry)
def retries_execute_at_once(step: Transition) -> Verdict:
    """Retrying a task that needs nothing evaluated offers its work at once."""
    task, at = step.retried_task, step.location
    if not (task and at and step.model.starts_without_fail(task.id)):
        return None
    return true_at(task.id, step.work_at[at])


@invariant("ACT-3", on=Resolve)
def resolving_closes_the_incident(step: Transition) -> Verdict:
    """An incident that an operator has resolved is `resolved`."""
    if not (step.accepted and step.acted_on):
        return None
    node, now = step.acted_on.node, step.incidents_after.get(step.acted_on.id)
    is_plain = node in step.model.tasks and node not in step.model.loops
    if now == step.acted_on and (not is_plain or step.model.chooses_a_flow(node)):
        return None  # Rulings let an engine decline these, and it need not say so.
    return equal(now.state, "resolved", node) if now else True


@invariant("ACT-3", "work", on=Resolve)
def resolved_nodes_are_not_executed(step: Transition) -> Verdict:
    """Resolving offers no work for the execution that failed."""
    if not (step.accepted and step.acted_on and step.location):
        return None
    return equal(step.work_at[step.location], 0, step.location.node)


@invariant("ACT-3", "tokens", on=Resolve)
def resolved_tokens_move_on(step: Transition) -> Verdict:
    """The token of a resolved task leaves it."""
    at = step.location
    if not (step.accepted and step.acted_on and at and at.ordinal is None):
        return None
    if at.node not in step.model.tasks or step.model.chooses_a_flow(at.node):
        return None
    return true_at(at.node, at not in step.tokens_at)


@invariant("ACT-3", "tokens", on=Resolve)
def resolved_iterations_move_their_activity_on(step: Transition) -> Verdict:
    """After an iteration is resolved, its task ends, has work on offer or has an incident."""
    task = step.model.tasks.get(step.acted_on.node) if step.acted_on and step.accepted else None
    return step.has_not_stalled(task) if task and task.loop else None


@invariant("ACT-4", on=GiveUp)
def giving_up_leaves_a_dead_letter(step: Transition) -> Verdict:
    """An incident that an operator gives up on is `dead_lettered`, and the instance stays alive."""
    incident = step.acted_on
    if not incident or step.model.scope_may_be_cancelled(incident.node):
        return None
    now = step.incidents_after.get(incident.id)
    return (
        equal(step.after.rejected, None, incident.node, "rejected")
        and (now is None or equal(now.state, "dead_lettered", incident.node))
        and equal(step.after.status, "active", incident.node, "status")
    )


@invariant("ACT-11", "status", on=Cancel)
def cancelling_terminates(step: Transition) -> Verdict:
    """An operator can terminate an active instance, whatever it holds."""
    assert isinstance(step.command, Cancel)
    if step.command.compensate or step.before.status != "active" or step.cancelled:
        return None
    return equal(step.after.status, "terminated")


@invariant("ACT-14", "rejected", on=Cancel)
def dead_letters_allow_compensation(step: Transition) -> Verdict:
    """After giving up, an operator can have the instance compensated."""
    assert isinstance(step.command, Cancel)
    if not (step.command.compensate and step.history.given_up) or step.cancelled:
        return None
    return equal(step.after.rejected, None) if step.before.status == "active" else None


@invariant("JOB-3", on=commands.WorkOutcome)
def stale_outcomes_change_nothing(step: Transition) -> Verdict:
    """An outcome for work that no longer awaits one has no effect."""
    return _changes_nothing(step) if step.stale_work else None


@invariant("ACT-5")
def refused_commands_change_nothing(step: Transition) -> Verdict:
    """A command that is refused has no effect."""
    return None if step.accepted or step.stale_work else _changes_nothing(step)


@invariant("ACT-6", "rejected", on=commands.WorkOutcome | commands.Act)
def stale_commands_are_rejected(step: Transition) -> Verdict:
    """An outcome for work that is over, or an act on a closed incident, is refused."""
    is_act = isinstance(step.command, commands.Act)
    if not (step.stale_work or (is_act and step.incident is None)):
        return None
    return not step.accepted if _changes_nothing(step) else None
