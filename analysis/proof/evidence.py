"""What the runs of a search have shown, each thing with the cheapest run that shows it."""

from collections import Counter
from typing import Literal, NamedTuple, TypeAlias

from attrs import Factory, define, frozen

from unstuck.analysis.proof.control_flow import ControlFlow
from unstuck.analysis.proof.simulation import SimulatedMove, World, at_top, place_of
from unstuck.analysis.rules import Monitor
from unstuck.engine.core import State, Step
from unstuck.invariants.search.case import Place
from unstuck.spec import EXECUTION

MOST_TOKENS_AT_A_NODE = 4


@frozen(eq=False, repr=False)
class Trail:
    """Moves from the start, as a list that shares its beginning with other runs."""

    before: "Trail | None"
    move: SimulatedMove
    failures: int = 0
    by_operator: bool = False
    length: int = 1

    def then(self, move: SimulatedMove) -> "Trail":
        failures, by_operator = self.failures + move.fails, self.by_operator or move.by_operator
        return Trail(self, move, failures, by_operator, self.length + 1)

    @property
    def cost(self) -> tuple[bool, int, int]:
        return self.by_operator, self.failures, self.length

    @property
    def moves(self) -> list[SimulatedMove]:
        moves, run = [self.move], self.before
        while run:
            moves.append(run.move)
            run = run.before
        return moves[::-1]


What: TypeAlias = Literal[
    "entered",
    "left",
    "flow",  # its place has the flow's id
    "twice",  # a second token came, with no loop
    "no_flow",
    "incident",  # any other that the model raised with no failure of work
    "ended",
    "blocked",  # at a join, with no other token left in the scope
    "deadlock",
    "never_ends",
    "rule",
]


class Situation(NamedTuple):
    """`detail` is a rule's number, or for an entry in a callee, the top-level call above it."""

    what: What
    place: Place
    detail: int | str | None = None


@define
class Evidence:
    _flow: ControlFlow
    _monitor: Monitor
    runs: dict[Situation, Trail] = Factory(dict)

    def note(self, situation: Situation, run: Trail) -> None:
        known = self.runs.get(situation)
        if known is None or run.cost < known.cost:
            self.runs[situation] = run

    def of(self, what: What) -> dict[Situation, Trail]:
        return {situation: run for situation, run in self.runs.items() if situation.what == what}

    def unaided(self, what: What) -> set[Place]:
        """Where this happens with no operator."""
        return {situation.place for situation, run in self.of(what).items() if not run.by_operator}

    def observe(self, world: World, step: Step, run: Trail) -> World:
        """Note what a step did. The world comes back with the rules' memory brought up to date."""
        state, once = world.state, self._flow.entered_once_at_most
        for edge, instance, execution in step.trace:
            place = instance.process, execution.node
            if not execution.node or execution.ordinal is not None:
                continue
            if edge is EXECUTION.beginning:
                self.note(Situation("entered", place), run)
                if execution.flow:
                    self.note(Situation("flow", (instance.process, execution.flow)), run)
                if execution.entry and execution.node in once[instance.process]:
                    self.note(Situation("twice", place), run)
                if instance.depth and execution.id in state.executions.rows:
                    self.note(Situation("entered", place, at_top(state, execution).node), run)
            elif edge.source == "leaving" and edge.target == "completed":
                self.note(Situation("left", place), run)
        for _, incident, _ in step.facts:
            cause = incident.causes[-1]
            if incident.state == "open" and cause.cause_class in ("expression", "data_flow"):
                what: What = "no_flow" if "no outgoing flow" in cause.message else "incident"
                self.note(Situation(what, (cause.process, cause.node)), run)
        for place in runaways(step):
            self.note(Situation("never_ends", place), run)
        if state.status != "active":
            self.note(Situation("ended", place_of(state, state.root)), run)

        memory, broken = self._monitor.follow(world.memory, step)
        for number, place in broken:
            self.note(Situation("rule", place, number), run)
        return world if memory == world.memory else World(state, world.now, memory)

    def is_overrun(self, state: State, run: Trail) -> bool:
        """Whether tokens or calls are too many to go on. It also notes where the tokens stand."""
        for scope in state.arrivals.by_scope:
            if (members := state.executions.of(scope)).keys() <= state.arrivals.rows.keys():
                for each in members.values():
                    self.note(Situation("blocked", place_of(state, each)), run)
        tokens: Counter[tuple[int, str, str | None]] = Counter()
        for each in state.executions.rows.values():
            if each.ordinal is None:
                at = each.parent, each.node, each.flow if each.id in state.arrivals.rows else None
                tokens[at] += 1
                if tokens[at] == 2:
                    process, node = place_of(state, each)
                    if node in self._flow.main_nodes[process]:
                        self.note(Situation("twice", (process, node)), run)
        calls = max(each.depth for each in state.instances.rows.values())
        recursions = calls - len(self._flow.case.processes)
        return max(*tokens.values(), recursions) > MOST_TOKENS_AT_A_NODE

    def note_no_way_on(self, state: State, run: Trail) -> None:
        """No end is in reach from this state, or from any that follows it.

        That is not the model's fault if an operator or a condition could yet move it.
        """
        executions = state.executions.rows
        held = (state.incident_of(each) for each in executions.values())
        if any(each and each.state != "retrying" for each in held):
            return
        if any(each.kind == "condition" for each in state.subscriptions.rows.values()):
            return
        leaves = [each for each in executions.values() if each.id not in state.executions.groups]
        moving = [each for each in leaves if each.id not in state.arrivals.rows]
        what: What = "never_ends" if moving else "deadlock"
        for place in {place_of(state, each) for each in moving or leaves}:
            self.note(Situation(what, place), run)


def runaways(step: Step) -> list[Place]:
    """Where the core stopped a loop that never waits. Going on from there is slow, and vain."""
    causes = (incident.causes[-1] for _, incident, _ in step.facts)
    return [(it.process, it.node) for it in causes if "times without waiting" in it.message]
