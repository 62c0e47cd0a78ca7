"""Gives a run of the search real times, so that the reference engine can play it."""

from collections.abc import Iterator

from unstuck.analysis.proof.evidence import Trail
from unstuck.analysis.proof.simulation import Fire, Simulation, on_the_same_clock
from unstuck.models import commands
from unstuck.models.commands import Command

_MICROSECONDS = 1_000_000
# By how much a move comes before a deadline that it must beat: a second, if there is room.
_MARGINS = (_MICROSECONDS, _MICROSECONDS // 4, 1)

# The time of one move is at least that of another, plus so many microseconds.
_Constraint = tuple[int, int, int]


def timed(simulation: Simulation, run: Trail) -> list[Command] | None:
    """The run's commands, with the clock moved between them. None if no timing allows the run."""
    exact, beaten = _constraints(simulation, run)
    for margin in _MARGINS:
        before = [(later, earlier, gap + margin) for later, earlier, gap in beaten]
        if (times := _earliest(run.length, exact + before)) is not None:
            return list(_commands(run, times))
    return None


def _constraints(simulation: Simulation, run: Trail) -> tuple[list[_Constraint], list[_Constraint]]:
    """A timer fires when it is due, and every other move comes before each live deadline."""
    exact: list[_Constraint] = [(at, at - 1, 0) for at in range(1, run.length)]
    beaten: list[_Constraint] = []
    armed: dict[int, tuple[int, int]] = {}  # each deadline's move, and the wait from that one
    world = None
    for at, move in enumerate(run.moves):
        if world and isinstance(move.command, Fire):
            since, wait = armed[move.command.deadline]
            exact += (at, since, wait), (since, at, -wait)
            fired = world.state.deadlines.rows[move.command.deadline]
            for each in on_the_same_clock(world.state, fired):
                del armed[each.id]
        beaten += ((since, at, -wait) for since, wait in armed.values())
        world, _ = simulation.after(world, move, in_place=True)
        armed = {
            identity: armed.get(identity, (at, round(each.due * _MICROSECONDS)))
            for identity, each in world.state.deadlines.rows.items()
        }
    return exact, beaten


def _earliest(moves: int, constraints: list[_Constraint]) -> list[int] | None:
    """Bellman and Ford's algorithm. The constraints contradict each other if it does not settle."""
    times = [0] * moves
    constraints = sorted(constraints)
    for _ in range(moves + 1):
        settled = True
        for later, earlier, gap in constraints:
            if times[later] < times[earlier] + gap:
                times[later], settled = times[earlier] + gap, False
        if settled or times[0]:
            break
    return times if settled else None


def _commands(run: Trail, times: list[int]) -> Iterator[Command]:
    for at, move in enumerate(run.moves):
        if at and times[at] > times[at - 1]:
            yield commands.Advance(
                min((times[at] - times[at - 1]) / _MICROSECONDS, commands.MAX_SECONDS)
            )
        if not isinstance(move.command, Fire):
            yield move.command
