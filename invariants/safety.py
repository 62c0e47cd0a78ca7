"""The contract's core: an incident holds its token where it failed, and harms nothing else.

`predicates.py` says what an invariant is. The other subjects are in the files beside this one.
"""

from collections import Counter

from unstuck.invariants.predicates import Verdict, equal, every, invariant, true_at
from unstuck.invariants.transition import Transition, nodes_of
from unstuck.models.commands import Fail, Retry, Throw
from unstuck.models.observation import Observation


@invariant("TOKEN-5")
def no_completion_with_open_incidents(seen: Observation) -> Verdict:
    """An instance never completes while one of its incidents is unclosed."""
    if not seen.unclosed_incidents:
        return None
    return seen.status != "completed"


@invariant("TOKEN-5", "tokens")
def scopes_stay_open_around_incidents(step: Transition) -> Verdict:
    """A sub-process keeps its token while an incident within it is unclosed."""
    return every(
        true_at(scope, scope in nodes_of(step.after.tokens or ()))
        for node in dict.fromkeys(nodes_of(step.unclosed))
        for scope in step.model.scopes.get(node, ())
        if step.keeps_its_scope(node)
    )


@invariant("TOKEN-7", "status")
def ended_instances_stay_ended(step: Transition) -> Verdict:
    """No command changes the status of an ended instance, or makes it offer work."""
    if step.before.status == "active":
        return None
    return equal(step.after.status, step.before.status) and not step.new_work


@invariant("TOKEN-6", "has_incidents")
def has_incidents_iff_unclosed(step: Transition) -> Verdict:
    """An instance is "active with incidents" exactly while one of its incidents is unclosed."""
    if not step.unclosed:
        gave_up = step.next_history.given_up  # ACT-9 rules on dead letters.
        return None if gave_up else equal(step.after.has_incidents, False)
    if step.after.status == "active" and (step.left_alone or step.first_raise):
        return equal(step.after.has_incidents, True)
    return None


@invariant("TOKEN-2", "tokens")
def each_incident_keeps_its_token(step: Transition) -> Verdict:
    """An incident that waits is shown by a token at its node, in the state `incident`."""
    return every(
        true_at(incident.node, any(token.state == "incident" for token in tokens))
        for incident in step.waiting
        if (entry := step.model.entry_of(incident))
        if (tokens := step.tokens_at.get(entry, [])) or incident is step.first_raise
    )


@invariant("TOKEN-2", "tokens")
def no_incident_has_two_tokens(step: Transition) -> Verdict:
    """An incident and its retry share one token."""
    entries = (step.model.entry_of(incident) for incident in step.unclosed)
    return every(
        equal(len(step.tokens_at[entry]), 1, entry.node)
        for entry in entries
        if entry and entry in step.tokens_at
    )


@invariant("TOKEN-6", "tokens")
def incident_tokens_have_incidents(step: Transition) -> Verdict:
    """A token is in the state `incident` only at a node that has an unclosed one."""
    if step.next_history.given_up:
        return None
    failed = {incident.node for incident in step.unclosed}
    marked = (token.node for token in step.after.tokens or () if token.state == "incident")
    return every(true_at(node, node in failed) for node in marked)


@invariant("TOKEN-3", "work")
def no_work_while_an_incident_waits(step: Transition) -> Verdict:
    """An execution whose incident waits is offered no work."""
    locations = (step.model.locate(incident) for incident in step.waiting)
    return every(equal(step.work_at[at], 0, at.node) for at in locations if at)


@invariant("TOKEN-3", "work", on=Fail | Throw)
def failures_take_no_flow(step: Transition) -> Verdict:
    """A failure that raises an incident starts no work at any other node."""
    if step.first_raise is None or step.model.has_inclusive_join:  # TOKEN-12 rules on those.
        return None
    return equal(nodes_of([w for w in step.new_work if w.node != step.first_raise.node]), [])


@invariant("TOKEN-3")
def late_outcomes_leave_incidents_alone(step: Transition) -> Verdict:
    """The attempt that failed cannot close its incident, or raise it again."""
    if step.stale_work not in step.history.failed_work:
        return None
    return every(
        true_at(then.node, step.incidents_after.get(then.id) == then)
        for then in step.before.incidents
        if step.waits(then)
    )


@invariant("TOKEN-4", "work", on=Fail | Throw)
def failures_leave_siblings_alone(step: Transition) -> Verdict:
    """Raising an incident leaves the instance active, with its other work and its variables."""
    if step.first_raise is None or step.model.has_inclusive_join or step.before.status != "active":
        return None
    withdrawn = [w for w in step.withdrawn_work if w.node != step.first_raise.node]
    return (
        equal(step.after.status, "active", field="status")
        and equal(nodes_of(withdrawn), [])
        and equal(step.after.variables, step.before.variables, field="variables")
    )


@invariant("RAISE-8")
def one_unclosed_incident_per_execution(step: Transition) -> Verdict:
    """No execution has two unclosed incidents."""
    if not step.raised:
        return None
    counts = Counter(map(step.model.locate, step.unclosed))
    return every(equal(count, 1, at.node) for at, count in counts.items() if at)


@invariant("RETRY-6", "work")
def one_live_attempt_per_incident(step: Transition) -> Verdict:
    """An execution that has an incident never has two attempts under way."""
    # An engine may close an incident as it retries it.
    retried = [step.acted_on] if step.acted_on and isinstance(step.command, Retry) else []
    locations = (step.model.locate(incident) for incident in (*step.unclosed, *retried))
    return every(equal(step.work_at[at], 1, at.node) for at in locations if at and step.work_at[at])


@invariant("TOKEN-1", "tracks", on=Fail | Throw, needs="incident.track")
def failed_tracks_end_in_incident(step: Transition) -> Verdict:
    """The track that failed ends in the state `incident`."""
    if (incident := step.first_raise) is None:
        return None
    states = [each.state for each in step.after.tracks or () if each.id == incident.track]
    return equal(states, ["incident"], incident.node)


@invariant("TOKEN-1", "tracks", on=Retry, needs="incident.track")
def retries_descend_from_the_failed_track(step: Transition) -> Verdict:
    """A retry is a new track, whose predecessor is the track that failed last."""
    if not (step.accepted and step.acted_on):
        return None
    predecessors = [each.predecessor for each in step.after.tracks or ()]
    return true_at(step.acted_on.node, step.acted_on.track in predecessors)


@invariant("TOKEN-8")
def ended_instances_have_nothing_left(seen: Observation) -> Verdict:
    """An ended instance has no unclosed incident, no work and no token."""
    if seen.status == "active":
        return None
    return (
        equal(nodes_of(seen.unclosed_incidents), [])
        and equal(nodes_of(seen.work), [], field="work")
        and equal(nodes_of(seen.tokens or ()), [], field="tokens")
    )


@invariant("ACT-9", "status")
def no_completion_past_a_dead_letter(step: Transition) -> Verdict:
    """An instance never completes past a dead letter, unless something has cancelled it."""
    return every(
        true_at(node, step.after.status != "completed")
        for node in sorted(step.history.given_up)
        if node in step.model.nodes and not step.model.scope_may_be_cancelled(node)
        if not step.model.top.boundaries[node]
    )
