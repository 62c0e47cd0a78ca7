"""Partial-order reduction: when the order does not matter, one execution's moves are enough.

Each point of the control flow touches some resources: its node, a variable, a rule, the ledger.
An execution is independent if its next move can touch nothing that all the others can touch while
it stands still. Then every run can be reordered to begin with one of its moves, and has the same
findings. These are Valmari's stubborn sets.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cache

from unstuck.analysis.proof.control_flow import ROOT, ControlFlow, Point, Stage
from unstuck.analysis.proof.data_flow import DataFlow, written_by
from unstuck.analysis.proof.simulation import place_of
from unstuck.analysis.proof.view import resting_points
from unstuck.engine.core import State
from unstuck.invariants.search.case import Place
from unstuck.models import elements as el
from unstuck.models.records import Execution

_EVERYTHING = -1  # A set of resources is the bits of an integer.
_INTERFERING = el.Terminate | el.Error | el.Escalation | el.Signal | el.Compensate


class Independence:
    """`observed` has, for each node that the user's rules name, the rules that do."""

    def __init__(
        self, flow: ControlFlow, data: DataFlow, observed: Mapping[Place, Iterable[Hashable]]
    ) -> None:
        self._flow, self._case = flow, flow.case
        self._bits: dict[Hashable, int] = {}
        self._touched: dict[Point, int] = defaultdict(int)
        self._touch_nodes()
        self._touch_variables(data)
        self._touch_events()
        for place, rules in observed.items():
            for stage in (Stage.ENTER, Stage.LEAVE):
                self._touched[stage, place] |= self._of(("rule", each) for each in rules)
        self._footprint = cache(self._next_move)

    def holds(self, state: State, execution: Execution) -> bool:
        """Whether an execution is independent of all the others."""
        if execution.id in state.executions.groups or execution.id in state.iteration_sets.rows:
            return False  # A scope's events race with what is in it.
        footprint = self._footprint(resting_points(state, execution))
        if footprint == _EVERYTHING:
            return False
        pending: list[Point] = []
        arrived: dict[Place, set[Hashable]] = defaultdict(set)
        places: Counter[Place] = Counter()
        for other in state.executions.rows.values():
            places[place := place_of(state, other)] += 1
            if other is execution:
                continue
            if other.id in state.arrivals.rows:
                arrived[place].add(self._source(place, other.flow))
                if self._touched[Stage.ENTER, place] == _EVERYTHING:
                    return False
            elif other.id in state.executions.groups and not self._has_failed(state, other):
                pending += self._flow.listeners[place]
            else:
                pending += resting_points(state, other)
        # The scopes around it cannot end while it stands still.
        around = {place_of(state, each) for each in state.lineage(execution)}
        held = {(Stage.LEAVE, place) for place in around if places[place] == 1}
        seen = set(pending)
        while pending:
            stage, place = point = pending.pop()
            if self._touched[point] & footprint or (stage is Stage.ENTER and place in around):
                return False
            for onward in self._flow.successors[point]:
                if (
                    onward not in seen
                    and onward not in held
                    and self._passes(point, onward, arrived)
                ):
                    seen.add(onward)
                    pending.append(onward)
        return True

    def _has_failed(self, state: State, execution: Execution) -> bool:
        incident = state.incident_of(execution)
        return incident is not None and incident.state != "retrying"

    def _passes(self, point: Point, onward: Point, arrived: dict[Place, set[Hashable]]) -> bool:
        """A parallel join lets a token through only once one may have come from every side."""
        stage, join = onward
        if stage is not Stage.ENTER or not isinstance(
            self._case.nodes.get(join), el.ParallelGateway
        ):
            return True
        arrived[join].add(point[1][1])
        return all(it.source in arrived[join] for it in self._case.by_id[join[0]].incoming[join[1]])

    def _source(self, join: Place, flow: str | None) -> str | None:
        incoming = self._case.by_id[join[0]].incoming[join[1]]
        return next((each.source for each in incoming if each.id == flow), None)

    def _next_move(self, resting: tuple[Point, ...]) -> int:
        """All that may be touched from here until the tokens rest again."""
        touched, pending, seen = 0, list(resting), set(resting)
        while pending:
            point = pending.pop()
            touched |= self._touched[point]
            if point[0] is not Stage.WAIT or point in resting:
                pending += (fresh := set(self._flow.successors[point]) - seen)
                seen |= fresh
        return touched

    def _touch_nodes(self) -> None:
        for place, node in self._case.nodes.items():
            own = self._of(self._instances_at_stake(place[0]))
            if self._flow.waits(place) or isinstance(node, el.Activity):
                own |= self._of([place])
            for stage in Stage:
                self._touched[stage, place] |= own
            if getattr(node, "compensated_by", None) and self._flow.compensations:
                self._touched[Stage.LEAVE, place] |= self._of(["ledger"])
            if getattr(getattr(node, "loop", None), "completion_condition", None):
                self._touched[Stage.LEAVE, place] = _EVERYTHING
            # An inclusive join looks at every token of its scope.
            gathers = isinstance(node, el.InclusiveGateway) and self._flow.is_join(place)
            if gathers or isinstance(getattr(node, "result", None), _INTERFERING):
                self._touched[Stage.ENTER, place] = self._touched[Stage.LEAVE, place] = _EVERYTHING

    def _instances_at_stake(self, process: str) -> set[str]:
        """A failure in a called process ends it, and every process up to the top-level call."""
        found = [process]
        for each in found:
            found += {caller for caller, _ in self._flow.callers[each]} - set(found)
        return {each for each in found if self._flow.callers[each]}

    def _touch_events(self) -> None:
        inside: dict[Place, int] = defaultdict(int)
        for process, node in self._case.nodes:
            own = self._of([(process, node), *self._flow.callees((process, node))])
            if self._case.nodes[process, node].partial_results:  # A cancel runs its outputs.
                own |= self._touched[Stage.LEAVE, (process, node)]
            for scope in (node, *self._case.by_id[process].enclosing(node)):
                inside[process, scope] |= own
        for host in self._flow.places:
            for event in self._flow.awaited(host):
                self._touch_event(host, event, inside[host] if host[1] != ROOT else _EVERYTHING)

    def _touch_event(self, host: Place, event: el.Node, inside: int) -> None:
        place = host[0], event.id
        fired = (Stage.LEAVE, place)
        if isinstance(event, el.StartEvent):
            fired = (Stage.ENTER, self._flow.scope(place))
        shared = self._of([host])
        match getattr(event, "trigger", None):
            case el.Message(name) if name.constant:
                shared |= self._of([("message", name.evaluate({}))])
            case el.Message() | el.Signal() | el.Condition():
                shared = _EVERYTHING
        for point in ((Stage.ENTER, host), (Stage.WAIT, host), (Stage.LEAVE, host), fired):
            self._touched[point] |= shared
        if getattr(event, "interrupting", False):
            self._touched[fired] |= inside
        for node in self._flow.side_paths.get(place, ()):
            for point in (fired, *((stage, (host[0], node)) for stage in Stage)):
                self._touched[point] |= self._of([("side path", place)])

    def _touch_variables(self, data: DataFlow) -> None:
        """A value from outside that is read in the same move that brings it is shared with nobody:
        whatever another branch wrote, this move may bring too."""
        kept = frozenset[str]().union(*(data.live((Stage.WAIT, at)) for at in self._flow.places))
        written: dict[Point, set[str]] = {}
        for place, node in self._case.nodes.items():
            names = {name for name, _ in written_by(node)} & data.relevant
            if kept and (self._flow.waits(place) or getattr(node, "trigger", None)):
                names |= kept.intersection(data.results(place)[0])
            written[Stage.LEAVE, place] = names
        shared = set[str]().union(*written.values())
        read = ((each.point, set(each.expression.reads)) for each in data.reads)
        for point, names in (*written.items(), *read):
            self._touched[point] |= self._of(("variable", name) for name in names & shared)

    def _of(self, resources: Iterable[Hashable]) -> int:
        bits = 0
        for each in resources:
            bits |= self._bits.setdefault(each, 1 << len(self._bits))
        return bits
