"""Samples of a run: one after each command, and one at each deadline that the clock passes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import tree
from unstuck.invariants.search.case import Place
from unstuck.invariants.story import Story
from unstuck.models.commands import Advance, Command, Load
from unstuck.models.observation import Observation
from unstuck.spec import JOB
from unstuck.spec.lifecycle import Edge

_MOST_STOPS = 6


class Wait(NamedTuple):
    """A timer that is armed (`event`), or a job that is backing off (`back_off`)."""

    purpose: str
    place: Place
    ordinals: tuple[int, ...]
    due: float


@frozen
class Internals:
    """What only the reference engine tells. `states` has the lifecycle and state of each record."""

    edges: tuple[Edge, ...]
    entered: tuple[Place, ...]
    waits: tuple[Wait, ...]
    states: tuple[tuple[str, str], ...]


@frozen
class Sample:
    """`step` counts from 1. Where the clock stopped on its way, there is no `command`."""

    step: int
    command: Command | None
    seen: Observation | None
    internals: Internals | None = None


def samples_of(story: Story, on_reference: bool) -> list[Sample]:
    """A run of the reference engine is played again, and looked into while the answers agree."""
    engine = ReferenceAdapter() if on_reference else None
    if engine:
        engine.load(Load(story.processes))
    samples: list[Sample] = []
    for request, answer in story.transcript:
        if isinstance(request, Load) and engine:
            engine.load(request)
        elif isinstance(request, Command):
            step = samples[-1].step + 1 if samples else 1
            sample = Sample(step, request, answer if isinstance(answer, Observation) else None)
            stops = list(_stops(engine, request, step)) if engine else []
            if engine and sample.seen and engine.send(request) == sample.seen:
                samples += [*stops, evolve(sample, internals=_internals(engine))]
            else:
                engine = None
                samples.append(sample)
    return samples


def answered(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Observation]]:
    return ((sample, sample.seen) for sample in samples if sample.seen)


def _stops(engine: ReferenceAdapter, command: Command, step: int) -> Iterator[Sample]:
    """The first few deadlines that the clock passes before it gets where it was sent."""
    if not isinstance(command, Advance):
        return
    engine, target = engine.fork(), engine.now + command.seconds
    for _ in range(_MOST_STOPS):
        if (due := engine.next_deadline()) is None or due >= target - 1e-6:
            return
        seen = engine.send(Advance(max(due - engine.now, 0)))
        yield Sample(step, None, seen, _internals(engine))


def _internals(engine: ReferenceAdapter) -> Internals:
    waits, states = [], []
    if state := engine.state:
        states += [("track", each.track.state) for each in state.executions.rows.values()]
        states += [("execution", each.phase) for each in state.executions.rows.values()]
        states += [("iteration", each.state) for each in state.iterations.rows.values()]
        states += [("instance", each.state) for each in state.instances.rows.values()]
        for deadline in state.deadlines.rows.values():
            if deadline.purpose != "retry":
                owner = state.executions.rows[deadline.owner]
                place = state.models[owner.instance].id, deadline.event or owner.node
                waits.append(
                    Wait(deadline.purpose, place, tree.position(state, owner)[0], deadline.due)
                )
    return Internals(
        tuple(_with_late_locks(engine.edges)), tuple(engine.entered), tuple(waits), tuple(states)
    )


def _with_late_locks(edges: Sequence[Edge]) -> Iterator[Edge]:
    """The adapter locks a job as soon as it is offered, on behalf of the tester, to whom it is
    still work on offer. So the lock is shown in the step in which it ends.
    """
    lock = JOB.table["offered", "lock"]
    for edge in edges:
        if (edge.lifecycle, edge.source) == (JOB.name, lock.target):
            yield lock
        if edge != lock:
            yield edge
