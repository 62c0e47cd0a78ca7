"""Moving an instance to a corrected model (RETRY-10).

State names nodes by their ids, so the move itself is a change of version. What is checked is that
all the instance still refers to means the same there. Live children keep their own versions.
"""

from collections.abc import Iterator
from typing import cast

from unstuck.engine.core import events
from unstuck.engine.core.state import State
from unstuck.engine.core.step import Failure, RefusedError, Step
from unstuck.models.elements import Catcher, EventGateway, Node, SubProcess
from unstuck.models.process import Process
from unstuck.models.records import TOP, Execution
from unstuck.models.values import FrozenMap
from unstuck.spec import TRACK


def move_to_latest(step: Step) -> int | None:
    """Give the version moved to, or None if it was the latest already. Or refuse, by node."""
    state, old = step.state, step.state.models[TOP]
    version = step.resolver.latest_version(old.id)
    if version is None or version == state.top.version:
        return None
    new = step.resolver.process(old.id, version)
    live = [each for each in state.executions.rows.values() if each.instance == TOP]
    if misfits := dict.fromkeys(_misfits(state, live, old, new)):
        raise RefusedError(f"it cannot move to version {version}: {'; '.join(misfits)}")

    # Arming may fail, and a refusal changes nothing, so it is tried on a copy first.
    try:
        _move(Step(state.fork(), step.resolver, step.now), new, version)
    except Failure as failure:
        raise RefusedError(f"it cannot move to version {version}: {failure.message}") from None
    _move(step, new, version)
    return version


def _misfits(state: State, live: list[Execution], old: Process, new: Process) -> Iterator[str]:
    for execution in live:
        if not (name := execution.node):
            continue
        if name not in new.by_id:
            yield f"{name} is gone"
        elif new.by_id[name].scope != old.by_id[name].scope:
            yield f"{name} is in another scope"
        elif _kind(new.by_id[name]) != _kind(old.by_id[name]):
            yield f"{name} is another kind of node"
        elif execution.id in state.arrivals.rows and _ways_in(new, name) != _ways_in(old, name):
            yield f"{name} holds a token, and has other incoming flows"
    owners = state.executions.rows
    entries = [each for each in state.ledger.rows.values() if owners[each.owner].instance == TOP]
    for entry in entries:
        entries += entry.inner
        if not getattr(new.by_id.get(entry.node), "compensated_by", None):
            yield f"{entry.node} has completed, and has lost its compensation"


def _kind(node: Node) -> tuple[object, ...]:
    """What a node's records depend on. Its expressions, mappings and policies may all change."""
    loop, mode = getattr(node, "loop", None), getattr(node, "mode", None)
    return (
        type(node),
        type(loop),
        getattr(loop, "sequential", None),
        type(getattr(node, "trigger", None)),
        mode in ("user", "pass") and mode,
        getattr(node, "triggered_by_event", None),
        getattr(node, "compensated_once", None),
    )


def _ways_in(process: Process, node: str) -> set[str]:
    return {flow.id for flow in process.incoming[node]}


def _move(step: Step, new: Process, version: int) -> None:
    state, old = step.state, step.state.models[TOP]
    state.models[TOP] = new
    state.instances.touch(state.top).version = version
    state.subscriptions.mark_all_dirty()
    # Entries into these were not counted. One may have happened, and its work's key is taken.
    now_counted = dict.fromkeys(old.entered_once - new.entered_once, 1)
    for host in list(state.executions.rows.values()):
        if host.instance != TOP:
            continue
        if is_scope := _is_open_scope(state, host):
            state.executions.touch(host).entries = FrozenMap(now_counted | host.entries)
            step.dirty_scopes.add(host.id)
        wanted = _events_of(host, new, is_scope and _still_listens(state, host))
        _disarm_obsolete(state, host, old, wanted)
        if _has_armed(state, host):
            events.arm(step, host, wanted)


def _is_open_scope(state: State, host: Execution) -> bool:
    if not host.node:
        return True
    is_sub_process = isinstance(state.models[TOP].by_id[host.node], SubProcess)
    is_open = bool(state.executions.of(host.id))
    return is_sub_process and is_open and host.id not in state.iteration_sets.rows


def _still_listens(state: State, scope: Execution) -> bool:
    return not scope.interrupted and (bool(scope.node) or state.top.state == "active")


def _events_of(host: Execution, process: Process, listens: bool) -> list[Catcher]:
    wanted: list[Node] = [*process.event_starts[host.node or None]] if listens else []
    if host.node and host.ordinal is None:
        wanted += process.boundaries[host.node]
    if isinstance(process.by_id.get(host.node), EventGateway):
        wanted += [process.by_id[flow.target] for flow in process.outgoing[host.node]]
    return cast(list[Catcher], wanted)


def _disarm_obsolete(state: State, host: Execution, old: Process, wanted: list[Catcher]) -> None:
    """An event that is still there, and of the same kind, keeps its deadline or subscription."""
    kinds = {event.id: _kind(event) for event in wanted}
    gone = {name for name in host.armed if kinds.get(name) != _kind(old.by_id[name])} - {host.node}
    if not gone:
        return
    state.executions.touch(host).armed = tuple(name for name in host.armed if name not in gone)
    events.disarm(state, host, gone)


def _has_armed(state: State, host: Execution) -> bool:
    """Not one that failed on entering, whose retry will arm it, and not a dead letter."""
    if host.incident is None or host.track.state not in TRACK.final:
        return True
    is_dead = state.incidents.rows[host.incident].state == "dead_lettered"
    return not is_dead and host.phase != "entering"
