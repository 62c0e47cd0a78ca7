"""A state's identity in the search: what the core will read back, and nothing of its history.

Each execution gets a number that stands for its whole subtree, in which siblings have no order.
Two states with the same number at the root have the same futures. So have two siblings with the
same number, such as iterations, and then only one of them needs to move.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from typing import NamedTuple

import msgspec

from unstuck.analysis.proof.control_flow import ControlFlow, Point, Stage
from unstuck.analysis.proof.data_flow import DataFlow
from unstuck.analysis.proof.simulation import Simulation, World, place_of
from unstuck.engine.core import State
from unstuck.models import elements as el
from unstuck.models.process import Process
from unstuck.models.records import TOP, Execution, IterationSet, LedgerEntry
from unstuck.models.values import FrozenMap

_encode = msgspec.json.Encoder(order="deterministic").encode


class Identity(NamedTuple):
    key: Hashable
    classes: dict[int, int]  # each execution's number


class View:
    """Without `symmetry`, iterations are told apart by their ordinals."""

    def __init__(
        self,
        flow: ControlFlow,
        data: DataFlow,
        simulation: Simulation,
        *,
        symmetry: bool,
        undoes: bool,
        absolute_time: bool,
    ) -> None:
        self._flow, self._data, self._simulation = flow, data, simulation
        self._symmetry, self._undoes, self._absolute_time = symmetry, undoes, absolute_time
        self._numbers: dict[Hashable, int] = {}
        self._once = cache(self._nodes_entered_once)

    def identify(self, world: World) -> Identity:
        state = world.state
        if state.status != "active":
            return Identity(state.status, {})
        live = self._live(state)
        hanging: defaultdict[int, list[Hashable]] = defaultdict(list)
        for owner, part in self._records(world, live):
            hanging[owner].append(part)

        classes: dict[int, int] = {}
        children: defaultdict[int, list[int]] = defaultdict(list)
        for identity, execution in sorted(state.executions.rows.items(), reverse=True):
            subtree = (
                execution.node,
                execution.phase,
                execution.armed,
                execution.interrupted,
                _only(execution.variables, live),
                _only(execution.results, live),
                self._entered_before(state, execution) if execution.entries else 0,
                tuple(hanging.get(identity, ())),
                tuple(sorted(children.get(identity, ()))),
            )
            classes[identity] = self._numbers.setdefault(subtree, len(self._numbers))
            children[execution.parent].append(classes[identity])
        return Identity((classes[TOP], world.memory, self._absolute_time and world.now), classes)

    def _live(self, state: State) -> frozenset[str]:
        live: frozenset[str] = frozenset()
        if self._data.relevant:
            for each in state.executions.rows.values():
                live |= self._data.live(*resting_points(state, each))
        return live

    def _records(self, world: World, live: frozenset[str]) -> Iterator[tuple[int, Hashable]]:
        """What hangs on each execution."""
        state, executions = world.state, world.state.executions.rows
        for instance in state.instances.rows.values():
            yield instance.id, (instance.process, instance.state)
        for job in state.jobs.rows.values():
            yield job.id, (job.state, len(job.failures), job.policy.retries)
        for arrival in state.arrivals.rows.values():
            yield arrival.id, arrival.flow
        for each in state.iteration_sets.rows.values():
            yield from self._iterations(state, each, live)
        for it in sorted(state.deadlines.rows.values(), key=lambda it: (it.event, it.purpose)):
            yield it.owner, (it.event, round(it.due - world.now, 6), it.interval, it.repeats)
        # Of those that wait for the same, the oldest is served first.
        older: defaultdict[Hashable, int] = defaultdict(int)
        for _, awaited in sorted(state.subscriptions.rows.items()):
            older[topic := (awaited.kind, awaited.name, awaited.key)] += 1
            watched = _encode(awaited.watched)
            yield awaited.owner, (awaited.event, topic, older[topic], awaited.held, watched)
        if self._undoes and state.ledger.rows:
            yield from self._ledger(state)
        for execution in executions.values() if state.incidents.rows else ():
            if incident := state.incident_of(execution):
                retries = self._simulation.retries_by_itself(state, execution)
                if incident.state != "retrying":
                    in_data = incident.cause_class in ("expression", "data_flow")
                    yield execution.id, (incident.state, incident.phase, in_data)
                    yield execution.id, _only(incident.results, live)
                if retries:
                    yield execution.id, min(incident.attempts, retries)

    def _iterations(
        self, state: State, accounts: IterationSet, live: frozenset[str]
    ) -> Iterator[tuple[int, Hashable]]:
        activity, relevant = state.executions.rows[accounts.id], self._data.relevant
        loop = getattr(self._flow.case.nodes[place_of(state, activity)], "loop", None)
        counts: Hashable = accounts.total, accounts.started, accounts.completed, accounts.satisfied
        if isinstance(loop, el.StandardLoop) and loop.maximum is None:
            counts = accounts.completed if "loopCounter" in relevant else accounts.completed > 0
        yield accounts.id, counts
        if getattr(loop, "item", None) in relevant:
            yield accounts.id, _encode(accounts.items)
        ordered = not self._symmetry or getattr(loop, "output_collection", None) in relevant
        for each in state.iterations.of(accounts.id).values():
            pending = state.unassessed.rows.get(each.id)
            if each.id in state.executions.rows:
                by_ordinal = ordered and isinstance(loop, el.MultiInstance)
                yield each.id, (_only(each.variables, live), each.ordinal if by_ordinal else None)
            elif pending:
                yield accounts.id, (_only(each.variables, live), pending.collected)
            if getattr(loop, "output_collection", None) in relevant:
                yield accounts.id, _encode(each.output)

    def _ledger(self, state: State) -> Iterator[tuple[int, Hashable]]:
        order = {identity: rank for rank, identity in enumerate(sorted(state.ledger.rows))}
        for identity, rank in order.items():
            entry = state.ledger.rows[identity]
            process = state.models[state.executions.rows[entry.owner].instance]
            yield entry.owner, (rank, self._completed_work(process, entry))
            yield entry.scope, rank
        for each in state.executions.rows.values():
            if each.undoes is not None:
                yield each.id, ("undoes", order[each.undoes])

    def _completed_work(self, process: Process, entry: LedgerEntry) -> Hashable:
        handler = process.id, getattr(process.by_id[entry.node], "compensated_by", "")
        recalled = _only(entry.variables, self._data.live((Stage.ENTER, handler)))
        return entry.node, recalled, *(self._completed_work(process, it) for it in entry.inner)

    def _entered_before(self, state: State, scope: Execution) -> Hashable:
        """The nodes that should be entered once, have been, and may be again."""
        bits, ahead = self._once(state.models[scope.instance].id)
        onward = 0
        for each in state.executions.of(scope.id).values():
            onward |= ahead[each.node]
        return onward and onward & sum(map(bits.__getitem__, scope.entries))

    def _nodes_entered_once(self, id: str) -> tuple[dict[str, int], dict[str, int]]:
        """For each node, its bit if it is such a node, and the bits of all such nodes ahead."""
        process, watched = self._flow.case.by_id[id], self._flow.entered_once_at_most[id]
        bits = {node: (node in watched) << at for at, node in enumerate(process.by_id)}
        ahead, sources = dict.fromkeys(bits, 0), process.predecessors
        pending = dict.fromkeys(bits)
        while pending:
            node, _ = pending.popitem()
            for source in sources[node]:
                if (more := ahead[source] | ahead[node] | bits[node]) != ahead[source]:
                    ahead[source], pending[source] = more, None
        return bits, ahead


def resting_points(state: State, execution: Execution) -> tuple[Point, ...]:
    """Where in the control flow an execution goes on from."""
    place = place_of(state, execution)
    if execution.id in state.arrivals.rows:
        return ((Stage.LEAVE, place),)
    incident = state.incident_of(execution)
    if incident and incident.state != "retrying":
        return (Stage.ENTER, place), (Stage.WAIT, place), (Stage.LEAVE, place)
    return ((Stage.WAIT, place),)


def _only(variables: FrozenMap, names: frozenset[str]) -> Hashable:
    """Encoded, since Python holds `True` and `1` equal."""
    if not variables:
        return None
    kept = {name: variables[name] for name in names if name in variables}
    return _encode(kept) if kept else None
