"""One command's work in progress, and then its outcome."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from unstuck.engine.core.resolver import Resolver
from unstuck.engine.core.state import State
from unstuck.models.elements import Node
from unstuck.models.observation import CauseClass
from unstuck.models.policies import RetryPolicy
from unstuck.models.records import (
    ANONYMOUS,
    TOP,
    Execution,
    Incident,
    Instance,
    Job,
    Origin,
    Summary,
    Track,
)
from unstuck.models.values import NO_VARIABLES, FrozenMap, Value
from unstuck.spec import EXECUTION, TRACK
from unstuck.spec.execution import Phase
from unstuck.spec.lifecycle import Edge

# Far above real use. They turn a step that would go on and on into an incident (RAISE-16).
MAX_TURNS = 10_000
MAX_WORK = 6_000_000  # in the steps of an expression: counted and not timed, so that it replays
ENTRY_WORK = 10  # for each node that is entered, and each iteration that is started
NAMES_PER_WORK = 32  # for each time that variables are gathered or written


class RefusedError(Exception):
    """The command does not apply, and nothing has changed (ACT-5)."""


class Failure(Exception):
    """A node failed. With a `code`, it is a BPMN error, which the model may catch."""

    def __init__(
        self,
        cause_class: CauseClass,
        message: str,
        *,
        retryable: bool = True,
        code: str | None = None,
        variables: FrozenMap = NO_VARIABLES,
    ) -> None:
        self.cause_class: CauseClass = cause_class
        self.message, self.code, self.variables = message, code, variables
        self.retryable = retryable and code is None


class Sent(NamedTuple):
    """A message or a signal that the model threw, for other instances to hear."""

    kind: Literal["message", "signal"]
    name: str
    key: str | None = None
    variables: FrozenMap = NO_VARIABLES


class Step(Struct, eq=False):
    """After `apply`, the lists here say what happened, and `state`'s tables say what changed.

    `trace` has every move in order: the edge, and the instance and the execution that took it.
    """

    state: State
    resolver: Resolver
    now: float
    origin: Origin = ANONYMOUS

    trace: list[tuple[Edge, Instance, Execution]] = []
    offered: list[Job] = []  # some may have been cancelled since
    facts: list[tuple[str, Incident, CauseClass]] = []
    sent: list[Sent] = []
    ended_tracks: list[tuple[Execution, Track]] = []
    fault: str | None = None
    # Where in `trace` the core first chose an order, and another engine may choose otherwise.
    concurrent_from: int | None = None

    # The agenda keeps the stack flat, however long or deep the model is.
    agenda: list[tuple[Phase, Execution]] = []
    undo: list[tuple[Any, FrozenMap]] = []
    dirty_scopes: set[int] = set()
    spent: int = 0
    _turns: dict[tuple[int, str], int] = {}

    @property
    def summary(self) -> Summary:
        return self.state.summaries.rows[TOP]

    @property
    def edges(self) -> list[Edge]:
        return [edge for edge, _, _ in self.trace if edge.source]

    @property
    def entered(self) -> list[tuple[str, str]]:
        """The process and the node of each token's arrival."""
        return [
            (instance.process, execution.node)
            for edge, instance, execution in self.trace
            if edge is EXECUTION.beginning and execution.node and execution.ordinal is None
        ]

    def note_concurrency(self) -> None:
        if self.concurrent_from is None:
            self.concurrent_from = len(self.trace)

    def new_id(self) -> int:
        summary = self.state.summaries.rows[TOP]
        summary.last_id += 1
        return summary.last_id

    def new_track(self, predecessor: int | None) -> Track:
        return Track(self.new_id(), TRACK.initial, predecessor)

    def node(self, execution: Execution) -> Node:
        return self.state.models[execution.instance].by_id[execution.node]

    def schedule(self, execution: Execution) -> None:
        """Have a scope or an iterated activity look at what it waits for."""
        self.agenda.append((execution.phase, execution))

    def retry_time(self, policy: RetryPolicy, failures: int) -> float | None:
        wait = policy.wait_after(failures)
        if wait is None:
            return None
        return instant(self.now + (self.resolver.jitter(wait) if policy.jitter else wait))

    def count_turn(self, scope: int, node: str) -> None:
        self._turns[scope, node] = turns = self._turns.get((scope, node), 0) + 1
        if turns > MAX_TURNS:
            problem = f"the model came here more than {MAX_TURNS:,} times without waiting"
            raise Failure("expression", problem, retryable=False)

    def spend(self, work: int) -> None:
        """Work that would pass the step's budget is not begun."""
        if self.spent + work > MAX_WORK:
            problem = f"one step would take more than {MAX_WORK:,} units of work without waiting"
            raise Failure("expression", problem, retryable=False)
        self.spent += work

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        """With `now`, this makes a step an expression's `Outside`."""
        return self.resolver.call(name, arguments)


def instant(seconds: float) -> float:
    """Times are whole microseconds, so that sums of waits meet deadlines exactly."""
    return round(seconds, 6)
