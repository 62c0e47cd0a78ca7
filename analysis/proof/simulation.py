"""The moves that are open in a state of the real core, and where each one leads.

Work may take any time, so the search cannot try every moment. It gives each execution a clock of
its own instead: timers that were armed together fire in their order, and all others in any order.
That covers every real timing, and a few impossible ones, which `schedule.py` tells apart.
With a `shared_clock`, time is real, and moves to the next deadline or to just before it.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from attrs import frozen

from unstuck.analysis.proof.control_flow import ROOT, ControlFlow
from unstuck.analysis.proof.data_flow import DataFlow
from unstuck.engine import core
from unstuck.engine.core import State, Step, views
from unstuck.engine.core.step import instant
from unstuck.invariants.search.case import Place
from unstuck.invariants.search.moves import UNKNOWN_CODE
from unstuck.models import commands
from unstuck.models import elements as el
from unstuck.models.bpmn.transactions import CANCEL
from unstuck.models.policies import NO_RETRY
from unstuck.models.records import TOP, Deadline, Execution, Incident, Job
from unstuck.spec.incident import WAITING

JUST_BEFORE = 0.25  # seconds


@frozen
class Fire:
    """The clock of this deadline's owner moves on to it."""

    deadline: int


class SimulatedMove(NamedTuple):
    """An instance must be able to end by the moves that are `progress` alone."""

    command: commands.Command | Fire
    fails: bool = False
    by_operator: bool = False
    progress: bool = True

    @property
    def is_free(self) -> bool:
        return not (self.fails or self.by_operator)


class World(NamedTuple):
    """`memory` is what the user's rules remember of the run so far."""

    state: State
    now: float = 0
    memory: int = 0


class Simulation:
    """Unless `every_move` is asked for, those that can tell nothing about a model are left out.

    A restart offers the same work again. A cancel or a give-up only stops what could also have
    waited. A failure that a job's own retries absorb is like work that takes longer. A cancel with
    compensation runs handlers, so it is tried if the user's rules name one (`compensating`).
    """

    def __init__(
        self,
        flow: ControlFlow,
        data: DataFlow,
        *,
        shared_clock: bool = False,
        every_move: bool = False,
        compensating: bool = False,
    ) -> None:
        self._flow, self._data, self._case = flow, data, flow.case
        self._shared_clock, self._every_move = shared_clock, every_move
        self._compensating = compensating
        self._library = core.Library()
        self._library.default_incident_policy = self._case.incident_policy or NO_RETRY
        for process in self._case.processes:
            self._library.add(process)
        self._catchers = cache(self._error_catchers)

    def starts(self) -> list[SimulatedMove]:
        top = self._case.by_id[self._case.process]
        events = top.start_events[None]
        first: dict[str | None, list[el.Node]] = {None: top.first_nodes[None]}
        if len(events) > 1:
            first = {each.id: [each] for each in events}
        return [
            SimulatedMove(commands.Start(top.id, variables, event))
            for event, nodes in first.items()
            for variables in self._data.at_start(nodes)
        ]

    def moves(self, world: World, execution: Execution) -> Iterator[SimulatedMove]:
        """Those of one execution. The root scope has those that concern the whole instance."""
        state, identity = world.state, execution.id
        if job := state.jobs.rows.get(identity):
            yield from self._outcomes(state, execution, job)
        if (incident := state.incident_of(execution)) and incident.state in WAITING:
            yield from self._acts(state, execution, incident)
        if identity in state.subscriptions.groups:
            yield from self._events(state, execution)
        if identity in state.deadlines.groups and not self._shared_clock:
            yield from self._timers(state, execution)
        if identity == TOP:
            yield from self._for_the_instance(world)

    def after(
        self, world: World | None, move: SimulatedMove, in_place: bool = False
    ) -> tuple[World, Step]:
        """The next world, with all its work handed out, or a `RefusedError`."""
        command, library = move.command, self._library
        if world is None:
            assert isinstance(command, commands.Start)
            step = core.start(command, library, 0)
            world = World(step.state)
        else:
            world = world if in_place else World(world.state.fork(), world.now, world.memory)
            world, step = self._apply(world, command)
        for job in step.offered:
            if job.state == "offered":
                core.lock(step, job.id)
        return world, step

    def retries_by_itself(self, state: State, execution: Execution) -> int:
        """How often the incident that a failure here becomes is retried with no operator."""
        blamed = state.models[TOP].by_id[at_top(state, execution).node]
        if not isinstance(blamed, el.Activity):
            return 0
        return self._library.incident_policy(state.models[TOP], blamed).retries

    def _apply(self, world: World, command: commands.Command | Fire) -> tuple[World, Step]:
        state = world.state
        applied: core.CoreCommand = core.Tick()
        match command:
            case Fire(identity):
                deadline = state.deadlines.rows[identity]
                wait = deadline.due
                for each in on_the_same_clock(state, deadline):
                    state.deadlines.remove(each)
                    each.due = instant(each.due - wait)
                    state.deadlines.add(each)
            case commands.Advance(seconds):
                world = world._replace(now=instant(world.now + seconds))
            case commands.Restart():
                step = Step(state, self._library, world.now)
                for work in list(views.work(state)):
                    step.offered += core.apply(
                        state, core.Release(work.id), self._library, world.now
                    ).offered
                return world, step
            case _:
                applied = command  # type: ignore[assignment]
        return world, core.apply(state, applied, self._library, world.now)

    def _outcomes(self, state: State, execution: Execution, job: Job) -> Iterator[SimulatedMove]:
        """One failure lasts until the job's own retries are used up, so only the first counts."""
        if (work := job.work) is None:
            return
        task = self._case.nodes[place := place_of(state, execution)]
        assert isinstance(task, el.Task)
        every_try = self._every_move or bool(task.error_rules)  # which can read a failed try
        if job.failures and not every_try:
            yield SimulatedMove(commands.Fail(work))
            return
        for variables in self._data.results(place):
            yield SimulatedMove(commands.Complete(work, variables))
        caught: dict[str, Place] = {}
        for host in state.lineage(execution):
            caught = self._catchers(place_of(state, host)) | caught
        for code, catcher in caught.items():
            for variables in self._data.results(catcher):
                yield SimulatedMove(commands.Throw(work, code, variables=variables))

        if task.mode == "user":  # A person does not fail technically.
            return
        failures: list[commands.Command] = [commands.Fail(work, retryable=False)]
        if every_try or self.retries_by_itself(state, execution):
            failures.append(commands.Fail(work))
        if self._every_move and UNKNOWN_CODE not in caught:
            failures.append(commands.Throw(work, UNKNOWN_CODE))
        if self._every_move and task.mode == "job":
            failures.append(commands.Expire(work))
        yield from (
            SimulatedMove(each, fails=not job.failures, progress=False) for each in failures
        )

    def _acts(
        self, state: State, execution: Execution, incident: Incident
    ) -> Iterator[SimulatedMove]:
        name, place = views.incident_name(incident), place_of(state, execution)
        node = self._case.nodes[place]
        acts: list[commands.Command] = [commands.Retry(name)]
        if incident.cause_class in ("expression", "data_flow"):
            corrections = self._data.corrections(place, resolving=False)
            acts += (commands.Retry(name, each) for each in corrections if each)
        if not isinstance(node, el.Gateway):
            collects = getattr(getattr(node, "loop", None), "output_collection", None)
            output = None if collects and execution.ordinal is not None else commands.ABSENT
            corrections = self._data.corrections(place, resolving=True)
            acts += (commands.Resolve(name, each, output) for each in corrections)
        yield from (SimulatedMove(each, by_operator=True) for each in acts)
        if self._every_move:
            yield SimulatedMove(commands.GiveUp(name), by_operator=True, progress=False)

    def _events(self, state: State, execution: Execution) -> Iterator[SimulatedMove]:
        process = state.models[execution.instance].id
        for each in state.subscriptions.of(execution.id).values():
            if each.kind == "condition" or self._is_still_handled(state, execution, each.event):
                continue
            if each.kind == "signal":
                for variables in self._data.results((process, each.event)):
                    yield SimulatedMove(commands.SendSignal(each.name, variables))
            elif each.id == min(state.subscriptions.awaiting("message", each.name, each.key)):
                for variables in self._data.results((process, each.event)):
                    yield SimulatedMove(commands.SendMessage(each.name, variables, each.key))

    def _timers(self, state: State, execution: Execution) -> Iterator[SimulatedMove]:
        for each in state.deadlines.of(execution.id).values():
            first = min(on_the_same_clock(state, each), key=lambda it: (it.due, it.id))
            if each is first and not self._is_still_handled(state, execution, each.event):
                yield SimulatedMove(Fire(each.id))

    def _for_the_instance(self, world: World) -> Iterator[SimulatedMove]:
        state = world.state
        if self._shared_clock and (first := state.deadlines.first()):
            wait, owner = instant(first.due - world.now), state.executions.rows[first.owner]
            if wait <= commands.MAX_SECONDS:
                if not self._is_still_handled(state, owner, first.event):
                    yield SimulatedMove(commands.Advance(wait))
                if wait > JUST_BEFORE:
                    yield SimulatedMove(
                        commands.Advance(instant(wait - JUST_BEFORE)), progress=False
                    )
        if self._every_move:
            yield SimulatedMove(commands.Restart(), progress=False)
            yield SimulatedMove(commands.Cancel(), by_operator=True, progress=False)
        if (self._every_move or self._compensating) and state.top.state == "active":
            yield SimulatedMove(commands.Cancel(compensate=True), by_operator=True, progress=False)

    def _is_still_handled(self, state: State, host: Execution, event: str) -> bool:
        """A non-interrupting event does not occur while its last token is on its side path.
        Otherwise there would be no last state."""
        place = state.models[host.instance].id, event
        if not (path := self._flow.side_paths.get(place)):
            return False
        scope = host.id if isinstance(self._case.nodes[place], el.StartEvent) else host.parent
        return any(each.node in path for each in state.executions.of(scope).values())

    def _error_catchers(self, place: Place) -> dict[str, Place]:
        """By code. A transaction is cancelled by the model, and never by a worker."""
        return {
            trigger.code or UNKNOWN_CODE: (place[0], event.id)
            for event in self._flow.awaited(place)
            if isinstance(trigger := getattr(event, "trigger", None), el.Error)
            and trigger != CANCEL
        }


def place_of(state: State, execution: Execution) -> Place:
    return state.models[execution.instance].id, execution.node or ROOT


def at_top(state: State, execution: Execution) -> Execution:
    """The execution itself, or the top-level call that it runs under."""
    while execution.instance != TOP:
        execution = state.executions.rows[state.executions.rows[execution.instance].parent]
    return execution


def on_the_same_clock(state: State, deadline: Deadline) -> list[Deadline]:
    """An execution's timers were armed together. Its retries began at some later time."""
    own = state.deadlines.of(deadline.owner).values()
    return [each for each in own if (each.purpose == "event") == (deadline.purpose == "event")]
