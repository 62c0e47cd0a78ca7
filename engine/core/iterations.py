"""Iterated activities: multi-instance, in parallel or in sequence, and standard loops.

Each iteration is an execution of its own, so it fails, is retried and is resolved like any other
(ITER-1, ITER-2). What the activity does between iterations is a phase of the activity's own, so a
failure there repeats no iteration (SECTION-3).
"""

from contextlib import suppress
from operator import attrgetter
from typing import cast

from unstuck.engine.core import data, incidents, limits, machines, tree
from unstuck.engine.core.machines import move
from unstuck.engine.core.state import State
from unstuck.engine.core.step import ENTRY_WORK, NAMES_PER_WORK, Failure, Step
from unstuck.models.elements import Activity, MultiInstance, Node, StandardLoop
from unstuck.models.records import Execution, Iteration, IterationSet, Unassessed
from unstuck.models.values import NO_VARIABLES, FrozenList, FrozenMap, Value
from unstuck.spec import EXECUTION, ITERATION, TRACK

MAX_ITERATIONS = 250_000

Loop = MultiInstance | StandardLoop


def begin(step: Step, activity: Execution, loop: Loop) -> None:
    """Fix the collection and the count (ITER-5)."""
    if isinstance(loop, StandardLoop):
        accounts = IterationSet(activity.id, "loop", None)
    else:
        accounts = _size_up(step, activity, loop)
    step.state.iteration_sets.add(accounts)
    move(step, activity, EXECUTION, "iterate")


def complete(step: Step, execution: Execution, loop: Loop, *, resolved: bool) -> None:
    """An iteration's step has committed. If an operator resolved it, its slot is filled."""
    state = step.state
    iteration = state.iterations.touch(state.iterations.rows[execution.id])
    if keeps_locals(step.node(execution)):
        data.update(step, iteration, execution.variables)
    activity = state.executions.rows[execution.parent]
    state.iteration_sets.touch(state.iteration_sets.rows[activity.id]).completed += 1
    pending = state.unassessed.add(Unassessed(iteration.id, activity.id, collected=resolved))
    if not resolved:
        # Now, before a sibling writes. If it fails, `advance` meets that again and reports it.
        with suppress(Failure):
            _collect(step, activity, loop, pending)
    step.schedule(activity)


def advance(step: Step, activity: Execution) -> None:
    """Assess the iterations that have completed, then start the next, wait, or finish."""
    state = step.state
    if activity.track.state not in ("running", "waiting"):
        return  # The activity's own incident waits, and no iteration starts meanwhile (SECTION-4).
    loop = cast(Loop, cast(Activity, step.node(activity)).loop)
    accounts = state.iteration_sets.touch(state.iteration_sets.rows[activity.id])

    _assess(step, activity, loop, accounts)
    if not accounts.satisfied and not state.executions.of(activity.id):
        for _ in range(_how_many_to_start(step, activity, loop, accounts)):
            _start(step, activity, loop, accounts)
        _expose(step, activity, loop, accounts)
    if activity.incident is not None:
        incidents.resolve_if_retried(step, activity, "iterating")

    if activity.track.state == "running":
        move(step, activity, TRACK, "wait")
    if not state.executions.of(activity.id):
        machines.finish(step, activity, _assembled(state, loop, accounts))


def keeps_locals(node: Node) -> bool:
    return (
        isinstance(node, Activity)
        and isinstance(node.loop, MultiInstance)
        and node.loop.keeps_locals
    )


def frames_to_correct(state: State, activity: Execution) -> list[data.Frame]:
    """Where an operator's variables go: first to the iteration whose assessment failed."""
    pending = _pending(state, activity)
    if not pending:
        return data.frames(state, activity)
    return _frames(state, activity, min(pending, key=attrgetter("collected")))


def _size_up(step: Step, activity: Execution, loop: MultiInstance) -> IterationSet:
    seen, items = data.visible_to(step.state, activity), None
    if loop.collection is not None:
        value = data.evaluate(step, loop.collection, seen, "the collection")
        if not isinstance(value, FrozenList):
            raise data.wrong_type("the collection", loop.collection, value, "a list")
        items, total = value, len(value)
    else:
        assert loop.count is not None
        total = data.count(step, loop.count, seen, "the count")
    if total > MAX_ITERATIONS:
        raise Failure("expression", f"{total:,} iterations are more than {MAX_ITERATIONS:,}")
    return IterationSet(activity.id, "sequential" if loop.sequential else "parallel", total, items)


def _how_many_to_start(step: Step, activity: Execution, loop: Loop, accounts: IterationSet) -> int:
    if isinstance(loop, StandardLoop):
        wanted = int(_wants_another_pass(step, activity, loop, accounts.completed))
        if wanted:
            step.count_turn(activity.id, activity.node)
    else:
        left = cast(int, accounts.total) - accounts.started
        wanted = min(left, 1) if loop.sequential else left
    step.spend(wanted * ENTRY_WORK)
    return wanted


def _wants_another_pass(step: Step, activity: Execution, loop: StandardLoop, done: int) -> bool:
    if loop.maximum is not None and done >= loop.maximum:
        return False
    if loop.condition is None:
        return loop.maximum is not None or done == 0
    if done == 0 and not loop.test_before:
        return True
    seen = data.visible_to(step.state, activity) | {"loopCounter": done}
    return data.holds(step, loop.condition, seen, "the loop condition")


def _start(step: Step, activity: Execution, loop: Loop, accounts: IterationSet) -> None:
    ordinal, frame = accounts.started, dict[str, Value]()
    accounts.started += 1
    if isinstance(loop, MultiInstance):
        if loop.output_variable is not None:
            frame[loop.output_variable] = None
        if loop.item is not None and accounts.items is not None:
            frame[loop.item] = accounts.items[ordinal]
    frame["loopCounter"] = ordinal
    track = step.new_track(activity.track.id)
    execution = Execution(step.new_id(), activity.instance, activity.id, activity.node, track)
    execution.ordinal = ordinal
    step.state.iterations.add(
        Iteration(execution.id, activity.id, ordinal, ITERATION.initial, FrozenMap(frame))
    )
    tree.add(step, execution)


def _assess(step: Step, activity: Execution, loop: Loop, accounts: IterationSet) -> None:
    state = step.state
    pending = _pending(state, activity)
    for each in pending:
        _collect(step, activity, loop, each)
    _expose(step, activity, loop, accounts)
    condition = loop.completion_condition if isinstance(loop, MultiInstance) else None
    for each in pending:
        if condition is not None and not accounts.satisfied:
            seen = data.visible(_frames(state, activity, each)) | _counts(accounts)
            accounts.satisfied = data.holds(step, condition, seen, "the completion condition")
            if accounts.satisfied:
                _cancel_the_running(step, activity)
        state.unassessed.remove(each)
        state.iterations.touch(state.iterations.rows[each.id]).variables = NO_VARIABLES


def _collect(step: Step, activity: Execution, loop: Loop, pending: Unassessed) -> None:
    state = step.state
    if isinstance(loop, MultiInstance) and loop.output_element and not pending.collected:
        seen = data.visible(_frames(state, activity, pending))
        output = data.evaluate(step, loop.output_element, seen, "the output element", "data_flow")
        state.iterations.touch(state.iterations.rows[pending.id]).output = output
    state.unassessed.touch(pending).collected = True


def _cancel_the_running(step: Step, activity: Execution) -> None:
    """The activity still waits for each ordinal that has failed, or was given up (ITER-8)."""
    state = step.state
    for iteration in list(state.executions.of(activity.id).values()):
        if all(each.incident is None for each in (iteration, *state.within(iteration))):
            machines.cancel(step, iteration, "the completion condition was met")


def _assembled(state: State, loop: Loop, accounts: IterationSet) -> FrozenMap:
    """Iteration i fills slot i, whenever it finished (ITER-3)."""
    if isinstance(loop, StandardLoop) or loop.output_collection is None:
        return NO_VARIABLES
    slots: list[Value] = [None] * cast(int, accounts.total)
    for iteration in state.iterations.of(accounts.id).values():
        slots[iteration.ordinal] = iteration.output
    outputs = limits.checked(FrozenList(slots), "the output collection")
    return FrozenMap({loop.output_collection: outputs})


def _expose(step: Step, activity: Execution, loop: Loop, accounts: IterationSet) -> None:
    if isinstance(loop, MultiInstance) and loop.exposes:
        own = _counts(accounts)
        if loop.output_collection in loop.exposes:
            step.spend(cast(int, accounts.total) // NAMES_PER_WORK)
            own |= _assembled(step.state, loop, accounts)
        data.update(step, activity, {name: own[name] for name in loop.exposes if name in own})


def _counts(accounts: IterationSet) -> dict[str, Value]:
    counts: dict[str, Value] = {
        "Instances": accounts.total,
        "ActiveInstances": accounts.started - accounts.completed,
        "CompletedInstances": accounts.completed,
        "TerminatedInstances": 0,
    }
    named = {prefix + name: counts[name] for prefix in ("numberOf", "nrOf") for name in counts}
    # Under this name, a sequence's iteration still counts while its completion is assessed.
    return named | {"nrOfActiveInstances": 1} if accounts.kind == "sequential" else named


def _pending(state: State, activity: Execution) -> list[Unassessed]:
    return sorted(state.unassessed.of(activity.id).values(), key=attrgetter("id"))


def _frames(state: State, activity: Execution, pending: Unassessed) -> list[data.Frame]:
    return [state.iterations.rows[pending.id], *data.frames(state, activity)]
