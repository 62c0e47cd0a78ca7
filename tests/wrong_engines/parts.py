"""What several wrong engines have in common."""

from functools import partial

from unstuck.engine.core import acts, jobs, machines, tree
from unstuck.engine.core.checkpoint import Checkpoint
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import RefusedError
from unstuck.spec import TRACK
from wrong_engines.patching import Patch, instead_of, notes, reference


def stall(step, execution):
    """Leave a token waiting for nothing."""
    if job := step.state.jobs.rows.get(execution.id):
        step.state.jobs.remove(job)
    if execution.track.state == "running":
        move(step, execution, TRACK, "wait")
    execution.phase = "executing"


def forget(step, execution):
    """Lose sight of an execution, whose incident stays as it is."""
    execution.incident = None
    machines.cancel(step, execution, "it was forgotten")


def start_over(step, execution):
    """Enter a node again, and drop all that had been done within it."""
    state = step.state
    machines.cancel_within(step, execution, "it was started over")
    if accounts := state.iteration_sets.rows.get(execution.id):
        state.iteration_sets.remove(accounts)
        state.iterations.remove_all_of(execution.id)
        state.unassessed.remove_all_of(execution.id)
    if execution.track.state == "waiting":
        move(step, execution, TRACK, "wake")
    execution.phase = "entering"
    step.schedule(execution)


def instead_of_move(lifecycle, trigger):
    """A patch for one trigger: it gets `take`, which makes the move, `step`, `execution`, `why`."""

    def patch(alter):
        def replacement(move, step, execution, machine, fired, why=""):
            take = partial(move, step, execution, machine, fired, why)
            if machine is lifecycle and fired == trigger:
                alter(take, step, execution, why)
            else:
                take()

        replacement.__name__, replacement.__doc__ = alter.__name__, alter.__doc__
        return Patch(move, replacement)

    return patch


def parent_of(step, execution):
    return step.state.executions.rows[execution.parent]


def waits_on_incident(step, execution):
    incident = step.state.incident_of(execution)
    return incident is not None and incident.state in ("open", "retry_scheduled")


def send_on(step, scope, node):
    """Start a token on each flow out of a node, as if it had just completed."""
    for flow in step.state.models[scope.instance].outgoing[node]:
        tree.spawn(step, scope, flow.target, step.new_track(None)).flow = flow.id


def after_restart(alter):
    """A patch that alters the state which a restart recovers: `alter(state, now)`."""

    def replacement(load, *arguments, **options):
        state = load(*arguments, **options)
        alter(state, reference().now)
        return state

    replacement.__name__, replacement.__doc__ = alter.__name__, alter.__doc__
    return Patch(Checkpoint.load, replacement)


@instead_of(acts.waiting_incident)
def orphans_cannot_be_acted_on(waiting_incident, step, name, trigger):
    try:
        return waiting_incident(step, name, trigger)
    except KeyError:
        raise RefusedError("its execution cannot be found") from None


@instead_of(jobs.lock)
def hand_outs_are_remembered(lock, step, job_id):
    """`notes()[work]` is the execution that it was handed out for."""
    lock(step, job_id)
    notes()[step.state.jobs.rows[job_id].work] = step.state.executions.rows[job_id]
