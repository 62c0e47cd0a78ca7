"""The reference engine's adapter: the pure core, with a clock and a store that the tester owns."""

import logging
import math
from collections.abc import Hashable, Sequence
from importlib.metadata import version
from typing import Self

from msgspec.structs import replace

from unstuck.engine import core
from unstuck.engine.core import RefusedError, State, Step, canonical, jobs, views
from unstuck.engine.core.checkpoint import Checkpoint
from unstuck.engine.core.step import instant
from unstuck.engine.log import log_failures
from unstuck.invariants.adapter import TakenEdge
from unstuck.models import commands
from unstuck.models.bpmn import parse_bpmn
from unstuck.models.capabilities import CAPABILITIES, FIELDS
from unstuck.models.clock import reads_clock
from unstuck.models.commands import Command, Load, Query
from unstuck.models.observation import Fact, Greeting, Loaded, LogView, Observation
from unstuck.models.policies import NO_RETRY
from unstuck.models.process import ModelError
from unstuck.models.records import TOP
from unstuck.models.validation import validate
from unstuck.models.values import NO_VARIABLES
from unstuck.spec.lifecycle import Edge

MAX_DEADLINES_IN_ONE_ADVANCE = 100_000
_SILENT = logging.Logger("unstuck", logging.CRITICAL)


class ReferenceAdapter:
    """It locks all work as soon as it is offered, since the tester plays every worker."""

    def __init__(self, log: logging.Logger = _SILENT) -> None:
        self._log = log
        self.library = core.Library()
        self.state: State | None = None
        self.now: float = 0
        self._reads_clock = False
        self._steps: list[Step] = []
        self._checkpoint = Checkpoint()
        self._stored: dict[str, bytes] = {}

    def hello(self) -> Greeting:
        return Greeting(
            commands.PROTOCOL_VERSION,
            "unstuck",
            version("unstuck"),
            frozenset(CAPABILITIES),
            frozenset(FIELDS),
        )

    def load(self, command: Load) -> Loaded:
        try:
            processes = command.processes
            if not processes and command.bpmn is not None:
                processes = parse_bpmn(command.bpmn.encode(), "bpmn")
            for process in processes:
                validate(process)
        except ModelError as error:
            return Loaded(rejected=str(error))
        for process in processes:
            self.library.add(process)
            self._reads_clock |= reads_clock(process)
        self.library.default_incident_policy = command.incident_policy or NO_RETRY
        return Loaded()

    def send(self, command: Command) -> Observation:
        self._steps = []
        try:
            self._carry_out(command)
        except RefusedError as refusal:
            return self.refuse(str(refusal))
        observation = self._observe()
        if isinstance(command, Query):
            observation.matches = self._matches(command)
        return observation

    def refuse(self, reason: str) -> Observation:
        """The answer to a command that changes nothing."""
        self._steps = []
        observation = self._observe()
        observation.rejected = reason
        return observation

    @property
    def trace(self) -> Sequence[TakenEdge]:
        return [
            TakenEdge(edge, instance.process, it.node, it.id, it.ordinal, at >= racing)
            for step in self._steps
            for racing in [math.inf if step.concurrent_from is None else step.concurrent_from]
            for at, (edge, instance, it) in enumerate(step.trace)
        ]

    @property
    def edges(self) -> Sequence[Edge]:
        return [edge for step in self._steps for edge in step.edges]

    @property
    def entered(self) -> Sequence[tuple[str, str]]:
        return [entry for step in self._steps for entry in step.entered]

    @property
    def spent(self) -> int:
        return sum(step.spent for step in self._steps)

    def next_deadline(self) -> float | None:
        deadline = self.state and self.state.deadlines.first()
        return deadline.due if deadline else None

    def fork(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._adopt(self.state and self.state.fork())
        return twin

    def key(self) -> Hashable:
        if self.state is None:
            return None
        key = canonical.key(self.state, self.now)
        return (key, self.now) if self._reads_clock else key

    def _carry_out(self, command: Command) -> None:
        match command:
            case commands.Start():
                step = core.start(command, self.library, 0)
                self.now = 0
                self._adopt(step.state)
                self._hand_out(step)
            case commands.Advance(seconds):
                self._advance(instant(self.now + seconds))
            case commands.Restart():
                self._restart()
            case commands.Corrupt(work):
                self._corrupt(work)
            case Query():
                self._running()
            case _:
                self._apply(command)

    def _running(self) -> State:
        if self.state is None:
            raise RefusedError("no instance has been started")
        return self.state

    def _adopt(self, state: State | None) -> None:
        self.state, self._checkpoint, self._stored = state, Checkpoint(), {}

    def _apply(self, command: core.CoreCommand) -> None:
        self._hand_out(core.apply(self._running(), command, self.library, self.now))

    def _hand_out(self, step: Step) -> None:
        self._steps.append(step)
        for job in step.offered:
            if job.state == "offered":
                core.lock(step, job.id)

    def _advance(self, target: float) -> None:
        """Stop the clock at each deadline on the way, so that each fires at its own time."""
        state, began, due = self._running(), self.now, self.next_deadline()
        before = state.fork() if due is not None and due < target else None
        for _ in range(MAX_DEADLINES_IN_ONE_ADVANCE):
            if (due := self.next_deadline()) is None or due > target:
                self.now = target
                return
            self.now = due
            self._apply(core.Tick())
        self.now = began
        self._adopt(before)
        raise RefusedError(f"that would pass over {MAX_DEADLINES_IN_ONE_ADVANCE:,} deadlines")

    def _restart(self) -> None:
        """Store only what the core says has changed, as a real store would, and keep only that."""
        for key, data in self._checkpoint.changes(self._running()).items():
            if data is None:
                self._stored.pop(key, None)
            else:
                self._stored[key] = data
        self._checkpoint = Checkpoint()
        self.state = self._checkpoint.load(self._stored.items(), self.library)
        for work in list(views.work(self.state)):
            self._apply(core.Release(work.id))

    def _corrupt(self, work: str) -> None:
        state = self._running()
        execution = state.executions.rows[jobs.locked_job(state, work).id]
        execution.track = replace(execution.track, state="completed")
        self._apply(commands.Complete(work))

    def _observe(self) -> Observation:
        state, steps = self.state, self._steps
        if state is None:
            return Observation(None, 0, "terminated", (), (), False, NO_VARIABLES, (), ())
        ended = [
            views.track(execution, track)
            for step in steps
            for execution, track in step.ended_tracks
            if execution.instance == TOP
        ]
        return Observation(
            rejected=None,
            now=self.now,
            status=state.status,
            has_incidents=state.summary.unclosed > 0,
            variables=state.root.variables,
            work=tuple(views.work(state)),
            tokens=tuple(views.tokens(state)),
            incidents=tuple(views.incident(state, each) for each in state.incidents.rows.values()),
            facts=tuple(
                Fact(action, views.incident_name(incident), cause_class)  # type: ignore[arg-type]
                for step in steps
                for action, incident, cause_class in step.facts
            ),
            tracks=(*ended, *views.live_tracks(state)),
            logs=tuple(LogView(name) for step in steps for name in log_failures(self._log, step)),
            subscriptions=tuple(views.subscriptions(state)),
            uncompensated=state.summary.uncompensated,
        )

    def _matches(self, query: Query) -> tuple[str, ...]:
        return tuple(
            views.incident_name(incident)
            for incident in self._running().incidents.rows.values()
            if query.node in (None, incident.node)
            and query.cause_class in (None, incident.cause_class)
            and query.state in (None, incident.state)
            and instant(self.now - incident.first_failed_at) >= (query.older_than or 0)
        )
