"""The search of a model's states on the real core, and the sampling of what it cannot finish."""

import time
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import Literal, TypeAlias

import psutil
from attrs import define, evolve, frozen

from unstuck.analysis.proof.control_flow import ControlFlow
from unstuck.analysis.proof.data_flow import DataFlow
from unstuck.analysis.proof.evidence import Evidence, Trail, runaways
from unstuck.analysis.proof.independence import Independence
from unstuck.analysis.proof.simulation import SimulatedMove, Simulation, World
from unstuck.analysis.proof.view import View
from unstuck.analysis.rules import Monitor
from unstuck.engine.core import RefusedError, canonical
from unstuck.invariants.exhaustive.progress import ProgressGraph
from unstuck.invariants.search.case import Case
from unstuck.models import elements as el
from unstuck.models.clock import reads_clock
from unstuck.models.records import Execution

CutOff: TypeAlias = Literal["states", "seconds", "megabytes", "values", "tokens"]

_LOOK_UP_EVERY = 16  # edges, for the memory and the progress


@frozen(kw_only=True)
class Limits:
    """`failures` says what is to be proved. The others cut a search off; `seconds` are of CPU."""

    failures: int = 1
    states: int = 50_000
    seconds: float = 10
    megabytes: int = 2048


@frozen(kw_only=True)
class Reductions:
    """Each one visits fewer states for the same findings. The tests turn them off to compare."""

    view: bool = True
    symmetry: bool = True
    partial_order: bool = True
    telling_moves: bool = True
    own_clocks: bool = True


@define
class Coverage:
    """How much was searched. `proved_failures` is the most failures for which that was all."""

    limits: Limits
    states: int = 0
    edges: int = 0
    depth: int = 0
    proved_failures: int | None = None
    cut_off_by: CutOff | None = None
    sampled_runs: int = 0
    seconds: float = 0


class ProofSearch:
    """States are expanded by fewest failures, then with no operator, then breadth first."""

    def __init__(
        self, flow: ControlFlow, data: DataFlow, monitor: Monitor, reductions: Reductions
    ) -> None:
        self._flow, self._data, self._monitor = flow, data, monitor
        dated = any(reads_clock(it.expression) for it in data.reads if data.matters(it))
        compensating = any(_is_in_handler(flow.case, place) for place in monitor.roles)
        shared_clock = dated or not reductions.own_clocks
        self.reductions = reductions = evolve(
            reductions,
            own_clocks=not shared_clock,
            # A cancel or the shared clock can come between any two moves.
            partial_order=reductions.partial_order
            and reductions.telling_moves
            and not (shared_clock or compensating),
        )
        self.simulation = Simulation(
            flow,
            data,
            shared_clock=shared_clock,
            every_move=not reductions.telling_moves,
            compensating=compensating,
        )
        self.view = View(
            flow,
            data,
            self.simulation,
            symmetry=reductions.symmetry,
            undoes=bool(flow.compensations) or compensating or not reductions.telling_moves,
            absolute_time=dated,
        )
        self._dated = dated
        self.evidence = Evidence(flow, monitor)

    def with_a_shared_clock(self) -> "ProofSearch":
        reductions = evolve(self.reductions, own_clocks=False)
        return ProofSearch(self._flow, self._data, self._monitor, reductions)

    def explore(
        self, limits: Limits, on_progress: Callable[[float], None] = lambda share: None
    ) -> Coverage:
        began, coverage = time.process_time(), Coverage(limits)
        graph = self._explore(coverage, began, on_progress)
        if graph.ignores_moves():
            # A cycle of independent moves has put the others off for ever.
            self.reductions = evolve(self.reductions, partial_order=False)
            graph = self._explore(coverage := Coverage(limits), began, on_progress)
        for state in graph.traps():
            self.evidence.note_no_way_on(self.replay(graph.runs[state]).state, graph.runs[state])
        if self._data.sampled or coverage.cut_off_by == "tokens":
            coverage.cut_off_by, coverage.proved_failures = coverage.cut_off_by or "values", None
        coverage.seconds = time.process_time() - began
        return coverage

    def sample(self, coverage: Coverage, seed: int, runs: int, seconds: float) -> None:
        """Random runs from the start, which add to the same evidence."""
        rng, deadline = Random(seed), time.process_time() + seconds
        starts, longest = self.simulation.starts(), 100 + 4 * len(self._flow.places)
        while coverage.sampled_runs < runs and (time.process_time() < deadline):
            coverage.sampled_runs += 1
            run, world = Trail(None, rng.choice(starts)), None
            # Some runs have no mishap, so that they get far, and some have many.
            mishaps = rng.choice((0.02, 0.1, 0.5))
            while run.length < longest and time.process_time() < deadline:
                try:
                    world, step = self.simulation.after(world, run.move, in_place=True)
                except RefusedError:
                    break
                world = self.evidence.observe(world, step, run)
                is_over = world.state.status != "active" or runaways(step)
                if is_over or self.evidence.is_overrun(world.state, run):
                    break
                may_fail = run.failures < coverage.limits.failures
                if (move := self._random_move(world, rng, mishaps, may_fail)) is None:
                    self.evidence.note_no_way_on(world.state, run)
                    break
                run = run.then(move)

    def replay(self, run: Trail) -> World:
        world = None
        for move in run.moves:
            world, _ = self.simulation.after(world, move, in_place=True)
        assert world is not None
        return world

    def _explore(
        self, coverage: Coverage, began: float, on_progress: Callable[[float], None]
    ) -> "_Graph":
        graph, order, limits = _Graph(), count(), coverage.limits
        # Edges that are still to be taken: from which state, and with which run at their end.
        queue: list[tuple[int, bool, int, int, int | None, World | None, Trail]] = [
            (0, False, 1, next(order), None, None, Trail(None, move))
            for move in self.simulation.starts()
        ]
        while queue and not (cause := _spent(coverage, began)):
            *_, source, before, run = heappop(queue)
            coverage.edges += 1
            if coverage.edges % _LOOK_UP_EVERY == 0:
                on_progress(coverage.edges / (coverage.edges + len(queue)))
            try:
                world, step = self.simulation.after(before, run.move)
            except RefusedError:  # such as a resolve after which no flow can be taken
                continue
            world = self.evidence.observe(world, step, run)
            key, classes = self._identify(world)
            state, is_fresh = graph.reach(key, source if run.move.progress else None, run)
            if not is_fresh:
                continue
            coverage.states, coverage.depth = len(graph.runs), max(coverage.depth, run.length)
            if world.state.status != "active" or runaways(step):
                graph.exits.append(state)
            elif self.evidence.is_overrun(world.state, run):
                graph.exits.append(state)
                coverage.cut_off_by = "tokens"
            else:
                moves, is_reduced = self._moves(world, classes)
                graph.reduced += [state] * is_reduced
                for move in moves:
                    if (it := run.then(move)).failures <= limits.failures:
                        cost = it.failures, it.by_operator, it.length
                        heappush(queue, (*cost, next(order), state, world, it))

        coverage.proved_failures = limits.failures
        if queue:
            coverage.cut_off_by = cause
            coverage.proved_failures = queue[0][0] - 1 if queue[0][0] else None
            graph.exits += (it[4] for it in queue if it[4] is not None and it[6].move.progress)
        return graph

    def _identify(self, world: World) -> tuple[Hashable, dict[int, int]]:
        if self.reductions.view:
            return self.view.identify(world)
        whole = canonical.key(world.state, world.now), self._dated and world.now
        return (whole, self.view.identify(world).key), {}

    def _moves(self, world: World, classes: dict[int, int]) -> tuple[list[SimulatedMove], bool]:
        """The moves to take, and whether partial-order reduction has left some out."""
        state, every = world.state, list[SimulatedMove]()
        executions = state.executions
        has_rivals = sum(each not in executions.groups for each in executions.rows) > 1
        for execution in self._one_of_each_class(world, classes):
            moves = list(self.simulation.moves(world, execution))
            # To go first it needs a move that costs nothing, or a run would seem dearer than it is.
            may_go_first = self.reductions.partial_order and any(each.is_free for each in moves)
            if may_go_first and has_rivals and self._independence.holds(state, execution):
                return moves, True
            every += moves
        return every, False

    @cached_property
    def _independence(self) -> Independence:
        rules = {at: [number for number, _ in its] for at, its in self._monitor.roles.items()}
        return Independence(self._flow, self._data, rules)

    def _one_of_each_class(self, world: World, classes: dict[int, int]) -> Iterator[Execution]:
        executions = world.state.executions
        found = [world.state.root]
        for execution in found:
            yield execution
            children = executions.of(execution.id).values()
            if classes and self.reductions.symmetry:
                found += {classes[each.id]: each for each in reversed([*children])}.values()
            else:
                found += children

    def _random_move(
        self, world: World, rng: Random, mishaps: float, may_fail: bool
    ) -> SimulatedMove | None:
        """As a rule, a token's usual way on. A mishap is any move, such as a scope's time-out."""
        executions = world.state.executions
        last_resort = None
        for execution in rng.sample([*executions.rows.values()], len(executions.rows)):
            moves = list(self.simulation.moves(world, execution))
            if progress := [each for each in moves if each.progress]:
                if rng.random() < mishaps:
                    return rng.choice([each for each in moves if may_fail or not each.fails])
                usual = type(progress[0].command)
                last_resort = rng.choice([it for it in progress if type(it.command) is usual])
                if execution.id not in executions.groups:
                    break
        return last_resort


class _Graph:
    """The states that were found, and the edges of progress among them."""

    def __init__(self) -> None:
        self.runs: list[Trail] = []  # the cheapest to each state
        self.exits: list[int] = []  # ends, and what lies beyond a cut-off
        self.reduced: list[int] = []
        self._states: dict[Hashable, int] = {}
        self._progress, self._leads_on = ProgressGraph(), set[int]()

    def reach(self, key: Hashable, source: int | None, run: Trail) -> tuple[int, bool]:
        """The state, and whether to expand it: once, and again if it proves to need no operator."""
        state = self._states.setdefault(key, len(self.runs))
        if source is not None and source != state:
            self._progress.add(source, state)
            self._leads_on.add(source)
        if state == len(self.runs):
            self.runs.append(run)
        elif self.runs[state].by_operator and not run.by_operator:
            self.runs[state] = run
        else:
            return state, False
        return state, True

    def ignores_moves(self) -> bool:
        """Whether a state from which moves were left out leads only round in circles."""
        dead_ends = set(range(len(self.runs))) - self._leads_on - set(self.reduced)
        marks = self._leading_to([*self.exits, *dead_ends])
        return not all(marks[state] for state in self.reduced)

    def traps(self) -> list[int]:
        """The first state of each dead end, and of each cycle that nothing leads out of."""
        return self._progress.traps(self._leading_to(self.exits))

    def _leading_to(self, states: list[int]) -> bytearray:
        self._progress.mark_all_leading_to(states, marks := bytearray(len(self.runs)))
        return marks


def _spent(coverage: Coverage, began: float) -> CutOff | None:
    limits = coverage.limits
    if coverage.states >= limits.states:
        return "states"
    if time.process_time() - began > limits.seconds:
        return "seconds"
    weighs = coverage.edges % _LOOK_UP_EVERY == _LOOK_UP_EVERY - 1
    if weighs and psutil.Process().memory_info().rss > limits.megabytes << 20:
        return "megabytes"
    return None


def _is_in_handler(case: Case, place: tuple[str, str]) -> bool:
    """Or perhaps in a process that a handler calls."""
    handlers = [each for each in case.nodes.values() if getattr(each, "for_compensation", False)]
    if place[0] != case.process and any(not isinstance(each, el.Task) for each in handlers):
        return True
    return any(getattr(each, "for_compensation", False) for each in case.around(place))
