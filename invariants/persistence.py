"""A restart changes nothing that a user can see, and a closed incident never changes."""

from collections import Counter

from attrs import fields

from unstuck.invariants.iterations import keeps_its_item, repeats_no_completed_iteration
from unstuck.invariants.predicates import Mismatch, Verdict, equal, every, invariant
from unstuck.invariants.retries import no_retry_is_overdue
from unstuck.invariants.transition import Transition, is_closed, nodes_of, token_shape
from unstuck.models.capabilities import FIELDS
from unstuck.models.commands import Advance, Restart, Retry
from unstuck.models.observation import IncidentView

# Each part of an incident's record, and the optional field that shows it.
_PARTS = {it.name: f"incident.{it.name}" for it in fields(IncidentView)}
_PARTS |= {name: "incidents" for name, field in _PARTS.items() if field not in FIELDS}


def _is_kept(step: Transition, then: IncidentView) -> Verdict:
    now = step.incidents_after.get(then.id)
    if now is None:
        return Mismatch("no such incident", then.state, then.node)
    return now == then or every(
        equal(getattr(now, name), getattr(then, name), then.node, field)
        for name, field in _PARTS.items()
    )


def _instance_is_kept(step: Transition) -> Verdict:
    return every(
        equal(getattr(step.after, name), getattr(step.before, name), field=name)
        for name in ("status", "has_incidents", "variables")
    )


@invariant("STORE-1", on=Restart)
def open_incidents_survive_restarts(step: Transition) -> Verdict:
    """After a restart an open incident is the same, with all that its record holds."""
    incidents = (each for each in step.before.incidents if each.state == "open")
    return every(_is_kept(step, each) for each in incidents if step.waits(each))


@invariant("STORE-1", on=Restart)
def instances_with_incidents_survive_restarts(step: Transition) -> Verdict:
    """A restart raises no incident again, and keeps the status, predicate and variables."""
    # STORE-4 rules on work that was with a worker.
    if step.before.work or not any(map(step.waits, step.before.incidents)):
        return None
    return equal(nodes_of(step.raised), []) and _instance_is_kept(step)


@invariant("STORE-2", on=Restart)
def scheduled_retries_survive_restarts(step: Transition) -> Verdict:
    """After a restart a scheduled retry is still scheduled, for the same time."""
    incidents = (each for each in step.before.incidents if each.state == "retry_scheduled")
    return every(_is_kept(step, each) for each in incidents)


@invariant("STORE-2", on=Advance, needs="incident.retry_at")
def scheduled_retries_fire_after_restarts(step: Transition) -> Verdict:
    """After a restart, no retry is still scheduled once its deadline has come."""
    return no_retry_is_overdue(step) if step.restarted else None


@invariant("STORE-3", "work", on=Retry)
def iterations_survive_restarts(step: Transition) -> Verdict:
    """After a restart, a retried iteration has its item, and no completed one runs again."""
    if not (step.restarted and step.accepted and step.acted_on):
        return None
    if step.acted_on.node not in step.model.loops:
        return None
    return every((repeats_no_completed_iteration(step), keeps_its_item(step)))


@invariant("STORE-4", "work", on=Restart)
def restarts_cost_nothing(step: Transition) -> Verdict:
    """A restart offers the same work again, and keeps the status, variables and tokens."""
    before, after = step.before, step.after
    tokens = [Counter(map(token_shape, each.tokens or ())) for each in (before, after)]
    if before.unclosed_incidents:  # The rest is then required, by STORE-1.
        return equal(nodes_of(after.work), nodes_of(before.work))
    return (
        equal(nodes_of(after.work), nodes_of(before.work))
        and _instance_is_kept(step)
        and (tokens[0] == tokens[1] or Mismatch(field="tokens"))
    )


@invariant("STORE-5", needs="incident.closed")
def dead_letters_are_kept(step: Transition) -> Verdict:
    """A dead letter keeps its whole record, across restarts and after the instance has ended."""
    dead_letters = (each for each in step.before.incidents if each.state == "dead_lettered")
    return every(_is_kept(step, each) for each in dead_letters)


@invariant("STORE-6", needs="incident.closed")
def closed_incidents_never_change(step: Transition) -> Verdict:
    """A resolved or overtaken incident keeps its record as it was when it closed."""
    closed = (each for each in step.before.incidents if is_closed(each))
    return every(_is_kept(step, each) for each in closed if each.state != "dead_lettered")
