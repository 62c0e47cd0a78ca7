"""Engines with a gap in plain BPMN, whose handling of incidents is the reference's own."""

from unstuck.engine.core import events, iterations, routing
from unstuck.engine.core.elements import joins
from unstuck.engine.core.machines import move
from unstuck.models.elements import (
    Message,
    MultiInstance,
    ParallelGateway,
    Signal,
    SubProcess,
    Timer,
)
from unstuck.spec import EXECUTION
from wrong_engines.catalogue import WRONG
from wrong_engines.patching import Patch, instead_of


@instead_of(iterations.begin)
def multi_instance_sub_process_runs_once(begin, step, activity, loop):
    begin(step, activity, loop)
    accounts = step.state.iteration_sets.rows[activity.id]
    if accounts.total and isinstance(step.node(activity), SubProcess):
        accounts.total = 1


@instead_of(iterations._how_many_to_start)
def parallel_iterations_run_in_turn(how_many, *arguments):
    return min(1, how_many(*arguments))


@instead_of(iterations._assess)
def completion_condition_stops_no_sequence(assess, step, activity, loop, accounts):
    assess(step, activity, loop, accounts)
    accounts.satisfied &= not (isinstance(loop, MultiInstance) and loop.sequential)


@instead_of(routing.choose)
def fork_drops_its_last_branch(choose, step, execution, node):
    flows = choose(step, execution, node)
    return flows[:-1] if isinstance(node, ParallelGateway) and flows[1:] else flows


@instead_of(joins.arrive)
def join_does_not_wait(arrive, step, execution, gateway):
    move(step, execution, EXECUTION, "pass")


@instead_of(events._arm_one)
def timers_never_fire(arm, step, host, event):
    arm(step, host, event)
    if isinstance(event.trigger, Timer):
        events.disarm(step.state, host, {event.id})


@instead_of(events._arm_one)
def signals_and_messages_are_not_heard(arm, step, host, event):
    arm(step, host, event)
    if isinstance(event.trigger, Message | Signal):
        events.disarm(step.state, host, {event.id})


GAPS = {name: each for name, each in dict(globals()).items() if isinstance(each, Patch)}
GAPS["multi_instance_task_runs_once"] = WRONG["multi-instance-task-runs-once"].patches[0]
