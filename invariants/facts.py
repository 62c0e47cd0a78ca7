"""Facts announce what happened to incidents. They may be lost, but none is false."""

from collections import Counter
from itertools import pairwise

from unstuck.invariants.predicates import Verdict, equal, every, invariant, true_at
from unstuck.invariants.transition import Transition
from unstuck.models.commands import Advance, Retry
from unstuck.spec.incident import FACTS, INCIDENT

_STATE_AFTER = {action: state for state, action in FACTS.items()}
_EDGES = {(None, INCIDENT.initial), *((edge.source, edge.target) for edge in INCIDENT.edges)}


@invariant("FACT-1", "facts")
def closing_facts_are_true(step: Transition) -> Verdict:
    """A fact that says how an incident closed agrees with the incident's state."""
    return every(
        equal(fact.action, FACTS[incident.state], incident.node)
        for fact in step.after.facts or ()
        if fact.action in INCIDENT.final and (incident := step.incidents_after.get(fact.incident))
    )


@invariant("FACT-1", "facts", on=Retry)
def retries_are_not_announced_as_raises(step: Transition) -> Verdict:
    """A retry whose work is on offer has not failed, so no fact says that it was raised."""
    task, incident = step.retried_task, step.acted_on
    if not (task and incident and step.model.starts_without_fail(task.id)):
        return None
    actions = [fact.action for fact in step.after.facts or () if fact.incident == incident.id]
    return true_at(task.id, "raised" not in actions)


@invariant("FACT-3", "facts")
def no_fact_is_doubled(step: Transition) -> Verdict:
    """Where no time passes and nothing is retried at once, no fact is given twice."""
    if not step.after.facts or isinstance(step.command, Advance):
        return None
    counts = Counter((fact.incident, fact.action) for fact in step.after.facts)
    return every(
        equal(count, 1, incident.node)
        for (name, _), count in counts.items()
        if (incident := step.incidents_after.get(name))
        if not step.model.retries_at_once(incident.node)
    )


@invariant("FACT-2", "facts.all", needs="facts")
def every_change_is_announced(step: Transition) -> Verdict:
    """An incident's facts lead along its lifecycle, from the state it had to the one it has."""
    if not step.after.facts and step.after.incidents == step.before.incidents:
        return None
    paths: dict[str, list[str | None]] = {each.id: [each.state] for each in step.before.incidents}
    for fact in step.after.facts or ():
        paths.setdefault(fact.incident, [None]).append(_STATE_AFTER[fact.action])
    return every(
        true_at(each.node, path[-1] == each.state and _EDGES.issuperset(pairwise(path)))
        for each in step.after.incidents
        for path in [paths.get(each.id, [None])]
    )
