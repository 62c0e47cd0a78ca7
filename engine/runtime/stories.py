"""All that is known of one instance or one incident. These load its state or its history."""

from collections.abc import Iterator
from typing import Any

from attrs import asdict, evolve

from unstuck.engine.core import State, data, views
from unstuck.engine.runtime import records
from unstuck.engine.runtime.history import Replay, unpacked
from unstuck.engine.runtime.indexing import incident_row
from unstuck.engine.runtime.names import NotFoundError, incident_id, split_id
from unstuck.engine.runtime.queries import NodeNames, incident_of, instance_of, the_instance
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.runtime.upgrade import upgraded_at
from unstuck.models.elements import CallActivity, Task
from unstuck.models.records import TOP, Act, Attempt, Incident
from unstuck.models.values import same, thaw


def history(transaction: Transaction, name: str) -> records.History:
    row, names = the_instance(transaction, name), NodeNames(transaction)
    replay = _replay(transaction, row.id)
    entries = tuple(
        evolve(each, name=known)
        if (known := each.node and names.of(each.process, each.node))
        else each
        for each in replay.entries
    )
    since = replay.since if replay.places else upgraded_at(transaction.store)
    return records.History(row.id, row.business_key, since, entries)


def _replay(transaction: Transaction, instance: str) -> Replay:
    replay = Replay(instance)
    for at, event in unpacked(transaction.store.history(instance)):
        replay.take(at, event)
    return replay


def _completed_in_children(transaction: Transaction, replay: Replay) -> dict[int, list[str]]:
    """For each top-level call: the work that its children completed, and did not undo."""
    done: dict[int, dict[tuple[str, str], Task]] = {}
    for place in replay.places.values():
        if place.call is not None and place.entry is not None:
            visit = replay.entries[place.entry]
            if isinstance(visit, records.Visit) and visit.outcome == "completed":
                node = transaction.catalog.process(place.process, place.version).by_id[visit.node]
                if isinstance(node, Task) and node.mode != "pass":
                    done.setdefault(place.call, {})[place.process, node.id] = node
    return {
        call: [
            f"{process}/{id}"
            for (process, id), node in nodes.items()
            if not node.for_compensation and (process, node.compensated_by) not in nodes
        ]
        for call, nodes in done.items()
    }


def _left_by_failed_children(
    transaction: Transaction, instance: str, state: State
) -> Iterator[str]:
    """A child's ledger goes when it fails, so a cancel with compensation cannot undo its work."""
    calls = [it for it in state.incidents.rows.values() if _is_of_a_call(state, it)]
    # A retry that succeeded has taken that work over. An operator's resolve has not.
    skipped = {each.owner for each in state.acts.rows.values() if each.action == "resolve"}
    calls = [each for each in calls if each.state != "resolved" or each.id in skipped]
    acts = state.acts.of(TOP).values()
    if calls and any(each.action == "cancel_and_compensate" for each in acts):
        replay = _replay(transaction, instance)
        completed = _completed_in_children(transaction, replay)
        is_whole = replay.since is None and bool(replay.places)
        for each in calls:
            yield from completed.get(each.execution, ()) if is_whole else [each.node]


def _is_of_a_call(state: State, incident: Incident) -> bool:
    return isinstance(state.models[TOP].by_id.get(incident.node), CallActivity)


def work_variables(transaction: Transaction, name: str) -> dict[str, Any]:
    instance, number = split_id(name, "work")
    state = transaction.open(instance).state
    if number not in state.jobs.rows:
        raise NotFoundError(f"there is no work {name!r}")
    return dict(thaw(data.visible_to(state, state.executions.rows[number])))


def instance_story(transaction: Transaction, name: str) -> records.InstanceStory:
    opened = transaction.open(the_instance(transaction, name).id)
    row, state = opened.row, opened.state
    left_behind = _left_by_failed_children(transaction, row.id, state)
    return records.InstanceStory(
        **asdict(instance_of(row), recurse=False),
        variables=thaw(state.root.variables),
        tokens=tuple(views.tokens(state)),
        subscriptions=tuple(views.subscriptions(state)),
        acts=tuple(_act(row.id, act) for _, act in sorted(state.acts.rows.items())),
        ending=state.summary.ending,
        uncompensated=(*state.summary.uncompensated, *dict.fromkeys(left_behind)),
    )


def incident_story(transaction: Transaction, name: str, with_data: bool) -> records.IncidentStory:
    instance, number = split_id(name, "incident")
    opened = transaction.open(instance)
    state: State = opened.state
    if (incident := state.incidents.rows.get(number)) is None:
        raise NotFoundError(f"there is no incident {name!r}")
    execution = state.executions.rows.get(incident.execution)
    then = incident.snapshot
    now = data.visible_to(state, execution) if execution else state.root.variables
    changed = [each for each in now if each not in then or not same(now[each], then[each])]
    listed = incident_of(incident_row(opened.row, state, incident), NodeNames(transaction))
    completed = {}
    if _is_of_a_call(state, incident):
        completed = _completed_in_children(transaction, _replay(transaction, instance))
    return records.IncidentStory(
        **asdict(listed, recurse=False),
        scope=incident.scope,
        iteration=incident.section,
        ordinals=incident.ordinals,
        causes=incident.causes,
        history=tuple(map(_attempt, state.attempts.of(number).values())),
        acts=tuple(_act(instance, act) for act in state.acts.of(number).values()),
        closed_by=incident.closed_by,
        reason=incident.reason,
        changed=tuple(sorted(changed)),
        snapshot=thaw(then) if with_data else None,
        variables=thaw(now) if with_data else None,
        result=thaw(incident.results) if with_data and incident.results else None,
        completed_in_child=tuple(completed.get(incident.execution, ())),
    )


def _act(instance: str, act: Act) -> records.Act:
    subject = instance if act.owner == TOP else incident_id(instance, act.owner)
    return records.Act(act.action, subject, act.at, act.origin.who, act.origin.why, act.variables)


def _attempt(attempt: Attempt) -> records.Attempt:
    executions = tuple(
        records.FailedTry(
            each.at,
            each.origin.who,
            each.origin.error_type,
            each.message,
            each.origin.traceback,
            each.outcome_unknown,
        )
        for each in attempt.reports
    )
    return records.Attempt(attempt.failed_at, attempt.causes, executions)
