"""An incident leaves its activity's boundaries armed, and its place in the ledger empty."""

from collections import Counter

from unstuck.invariants.predicates import Verdict, equal, every, invariant, true_at
from unstuck.invariants.transition import Transition, is_closed
from unstuck.models.commands import Advance, Fail, Retry, Throw
from unstuck.models.observation import Observation


def _overdue_activities_are_gone(step: Transition, through: str) -> Verdict:
    return every(
        true_at(at.node, at not in step.tokens_at)
        for at, deadline in step.history.deadlines.items()
        if deadline.through == through and deadline.due <= step.after.now and step.accepted
    )


def _subscribers(seen: Observation) -> Counter[str]:
    return Counter(each.node for each in seen.subscriptions or ())


@invariant("BOUNDARY-5", "work", on=Advance, needs="tokens")
def time_limits_interrupt(step: Transition) -> Verdict:
    """An interrupting timer boundary takes its activity's token when it falls due."""
    return _overdue_activities_are_gone(step, "nothing")


@invariant("BOUNDARY-1", on=Advance, needs="tokens")
def time_limits_run_during_incidents(step: Transition) -> Verdict:
    """A timer boundary fires during its activity's incident."""
    return _overdue_activities_are_gone(step, "an incident")


@invariant("BOUNDARY-3", "work", on=Advance, needs="tokens")
def deadlines_never_move(step: Transition) -> Verdict:
    """A timer boundary fires at the time first set, whatever was retried or restarted."""
    return _overdue_activities_are_gone(step, "a retry")


@invariant("BOUNDARY-2", on=Advance, needs="tokens")
def interrupting_boundaries_close_incidents(step: Transition) -> Verdict:
    """When a timer boundary takes an activity's token, the activity's incidents close."""
    fired = {
        at
        for at, deadline in step.history.deadlines.items()
        if deadline.due <= step.after.now and at not in step.tokens_at
        if not step.model.scope_may_be_cancelled(at.node)  # TOKEN-8 rules on that.
    }
    return every(
        true_at(then.node, is_closed(step.incidents_after.get(then.id)))
        for then in (step.before.unclosed_incidents if fired else ())
        if step.model.entry_of(then) in fired
    )


@invariant("EVENT-1", "subscriptions", on=Fail | Throw)
def boundaries_listen_during_incidents(step: Transition) -> Verdict:
    """Raising an incident ends no subscription of its activity's boundaries."""
    if step.first_raise is None:
        return None
    before, after = _subscribers(step.before), _subscribers(step.after)
    boundaries = (event.id for event in step.model.top.boundaries[step.first_raise.node])
    return every(equal(after[each], before[each], each) for each in boundaries if before[each])


@invariant("EVENT-4", "subscriptions", on=Retry)
def retries_never_subscribe_twice(step: Transition) -> Verdict:
    """A retry makes no second subscription for a boundary of the activity that it enters."""
    if not (step.acted_on and step.acted_on.node in step.model.entered_once):
        return None
    before, after = _subscribers(step.before), _subscribers(step.after)
    boundaries = (event.id for event in step.model.top.boundaries[step.acted_on.node])
    return every(equal(after[each], 1, each) for each in boundaries if before[each] and after[each])


@invariant("LEDGER-1", "work")
def only_completed_work_is_compensated(step: Transition) -> Verdict:
    """A handler runs only for a completion of its task that has not been undone already."""
    handlers = step.model.compensated.values()
    if not handlers or step.next_history.took_stale_outcome:
        return None
    return every(
        true_at(work.node, step.next_history.undoable.get(work.node))
        for work in step.new_work
        if work.node in handlers and step.model.is_top_level(work)
    )
