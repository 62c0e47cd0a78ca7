"""The ledger of completed work, and the sweep that undoes it."""

from collections.abc import Iterable
from itertools import takewhile
from operator import attrgetter

from msgspec.structs import replace

from unstuck.engine.core import data, tree
from unstuck.engine.core.state import State
from unstuck.engine.core.step import Step
from unstuck.models.elements import Activity, SubProcess
from unstuck.models.records import Execution, LedgerEntry


def record_completion(step: Step, execution: Execution, activity: Activity) -> None:
    """Enter an activity or an iteration, after what completed within it (LEDGER-1, LEDGER-2)."""
    state = step.state
    if activity.for_compensation:
        state.ledger.remove_all_of(execution.id)
        return
    scope = state.executions.rows[tree.activation(execution)].parent
    inner = list(state.ledger.of(execution.id).values())
    pass_up(state, inner, scope)
    if not activity.compensated_by or not _is_the_unit(state, execution, activity):
        return
    chain, live = data.frames(state, execution), activity.compensated_live
    whole = isinstance(activity, SubProcess) and activity.compensated_whole
    seen = data.visible(_inside(chain if whole else chain[1:], scope) if live else chain)
    key = tree.structural_key(state, execution)
    entry = state.ledger.add(LedgerEntry(step.new_id(), scope, scope, activity.id, seen, key, live))
    if whole:
        entry.inner = tuple(inner)
        for each in inner:
            state.ledger.remove(each)


def pass_up(state: State, entries: Iterable[LedgerEntry], scope: int) -> None:
    for entry in entries:
        if entry.live:
            chain = data.frames(state, state.executions.rows[entry.scope])
            entry.variables = data.visible([entry, *_inside(chain, scope)])
        entry.scope = scope
        _hand_to(state, entry, scope)


def release(state: State, execution: Execution) -> None:
    """A cancelled scope's entries are dropped. A cancelled sweep's go back to their scopes."""
    for entry in list(state.ledger.of(execution.id).values()):
        if entry.scope == execution.id:
            state.ledger.remove(entry)
        else:
            _hand_to(state, entry, entry.scope)


def claim(state: State, sweeper: Execution, entries: Iterable[LedgerEntry]) -> None:
    """Take entries out of any other sweep's reach, and put them in the order of completion."""
    for entry in sorted(entries, key=attrgetter("id")):
        _hand_to(state, entry, sweeper.id)


def undo_next(step: Step, sweeper: Execution) -> bool:
    """Start the handler of the sweep's newest entry, if any is left."""
    entries = step.state.ledger.groups.get(sweeper.id)
    if not entries:
        return False
    entry = next(reversed(entries.values()))
    activity = step.state.models[sweeper.instance].by_id[entry.node]
    assert isinstance(activity, Activity)
    assert activity.compensated_by is not None
    track = step.new_track(sweeper.track.id or None)
    handler = tree.spawn(step, sweeper, activity.compensated_by, track)
    handler.undoes = entry.id
    for each in entry.inner:
        step.state.ledger.add(replace(each, owner=handler.id, scope=handler.id))
    step.state.ledger.touch(entry).inner = ()
    return True


def _is_the_unit(state: State, execution: Execution, activity: Activity) -> bool:
    """Whether this is what is compensated: each iteration of a loop, or else all of it once."""
    if activity.compensated_once:
        return execution.ordinal is None
    return execution.id not in state.iteration_sets.rows


def _inside(chain: list[data.Frame], scope: int) -> list[data.Frame]:
    return list(takewhile(lambda frame: frame.id != scope, chain))


def _hand_to(state: State, entry: LedgerEntry, owner: int) -> None:
    state.ledger.remove(entry)
    entry.owner = owner
    state.ledger.add(entry)
