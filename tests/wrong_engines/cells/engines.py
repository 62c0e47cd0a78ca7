"""Wrong engines that each break a required clause only where three or four factors meet.

They were written without sight of the kit's scenarios, coverage table, search or invariants.
"""

from contextlib import suppress

from attrs import evolve
from msgspec.structs import replace

from unstuck.engine.core import (
    acts,
    events,
    failures,
    incidents,
    iterations,
    jobs,
    ledger,
    machines,
    routing,
)
from unstuck.engine.core.step import Failure, RefusedError
from unstuck.models.commands import Retry
from unstuck.models.elements import BoundaryEvent, Error, Signal, Timer
from unstuck.models.values import FrozenMap
from wrong_engines.cells.factors import (
    activity_of,
    all_in_cell,
    in_cell,
    restarts_are_remembered,
    with_iterations,
)
from wrong_engines.cells.witness import Witness
from wrong_engines.parts import (
    after_restart,
    forget,
    orphans_cannot_be_acted_on,
    start_over,
    waits_on_incident,
)
from wrong_engines.patching import instead_of, notes
from wrong_engines.variant import wrong

WITNESSES = {}


def cell(kind, clause, model, story, *more):
    def declare(patch):
        variant = wrong(kind, clause, *more)(patch)
        WITNESSES[variant.name] = Witness(model, story)
        return variant

    return declare


def _timers(state, execution):
    deadlines = state.deadlines.of(activity_of(state, execution).id).values()
    return [each for each in deadlines if each.purpose == "event"]


def _put_off(state, deadline, seconds):
    state.deadlines.remove(deadline)
    state.deadlines.add(replace(deadline, due=deadline.due + seconds))


def _boundary(step, host, event_id):
    event = step.state.models[host.instance].by_id[event_id]
    return event if isinstance(event, BoundaryEvent) else None


def _give_item(step, execution, position):
    state = step.state
    name, items = step.node(execution).loop.item, state.iteration_sets.rows[execution.parent].items
    if name and items:
        iteration = state.iterations.touch(state.iterations.rows[execution.id])
        iteration.variables = FrozenMap(iteration.variables | {name: items[position]})


# Boundaries


@cell(
    "wrong-retry-unit", "BOUNDARY-3", "call sequential timer", "fail, advance 30, retry, advance 30"
)
@instead_of(incidents.start_retry)
def retrying_a_call_in_a_sequence_restarts_its_timer(start_retry, step, execution):
    """The new child of one ordinal gets the whole activity's time afresh."""
    state = step.state
    if in_cell(state, execution, "call sequential timer"):
        activity = activity_of(state, execution)
        for deadline in _timers(state, execution):
            state.deadlines.remove(deadline)
            state.executions.touch(activity).armed = tuple(set(activity.armed) - {deadline.event})
            with suppress(Failure):
                events.arm(step, activity, [_boundary(step, activity, deadline.event)])
    start_retry(step, execution)


@cell(
    "wrong-retry-unit", "BOUNDARY-3", "job timer", "exhaust, advance 30, retry, restart, advance 30"
)
@after_restart
def restart_during_a_jobs_retry_puts_off_its_timer(state, now):
    """Recovery does not count the time since the first failure against the boundary."""
    for execution in all_in_cell(state, "job timer retrying"):
        for deadline in _timers(state, execution):
            _put_off(state, deadline, now - state.incident_of(execution).first_failed_at)


@cell("silent-stall", "BOUNDARY-1", "task parallel timer side", "throw 1, advance 60")
@instead_of(incidents.raise_incident)
def uncaught_error_in_a_parallel_set_disarms_its_reminder(raise_incident, step, execution, *rest):
    """The search for a catcher takes down the timers that do not interrupt."""
    raise_incident(step, execution, *rest)
    if in_cell(step.state, execution, "parallel thrown timer"):
        for deadline in _timers(step.state, execution):
            if not _boundary(step, execution, deadline.event).interrupting:
                step.state.deadlines.remove(deadline)


@cell("back-off-deadline", "BOUNDARY-1", "call policy message side", "fail, message")
@instead_of(events.fire)
def side_boundary_sets_off_a_calls_scheduled_retry(fire, step, host, event_id, *payload):
    """A boundary that does not interrupt wakes the call, which takes that for its retry."""
    boundary = _boundary(step, host, event_id)
    fire(step, host, event_id, *payload)
    if boundary and not boundary.interrupting:
        for each in with_iterations(step.state, host):
            if in_cell(step.state, each, "call retry_scheduled"):
                incidents.start_retry(step, each)


@cell(
    "orphan-incident",
    "BOUNDARY-2",
    "task loop timer",
    "complete, fail, restart, advance 60",
    restarts_are_remembered,
    orphans_cannot_be_acted_on,
)
@instead_of(events.fire)
def timer_leaves_the_incident_of_a_recovered_pass_open(fire, step, host, event_id, *payload):
    """Recovery does not link a loop to its failed pass, so an interrupting timer misses that."""
    boundary = _boundary(step, host, event_id)
    if boundary and boundary.interrupting and isinstance(boundary.trigger, Timer):
        for each in with_iterations(step.state, host):
            if in_cell(step.state, each, "loop open restarted"):
                forget(step, each)
    fire(step, host, event_id, *payload)


@cell("silent-stall", "EVENT-1", "job input message", "restart")
@after_restart
def restart_drops_the_messages_of_a_job_that_failed_on_entry(state, now):
    """Recovery finds subscriptions through jobs, and this task has not made its job."""
    for execution in all_in_cell(state, "job input message"):
        for each in list(state.subscriptions.of(activity_of(state, execution).id).values()):
            if each.kind == "message":
                state.subscriptions.remove(each)


@cell("wrong-retry-unit", "EVENT-4", "call policy signal side", "fail, advance 100, signal")
@instead_of(incidents.start_retry)
def scheduled_retry_of_a_call_subscribes_to_its_signal_again(start_retry, step, execution):
    """One signal then fires the boundary twice."""
    state = step.state
    if in_cell(state, execution, "call retry_scheduled signal"):
        for each in list(state.subscriptions.of(activity_of(state, execution).id).values()):
            if isinstance(_boundary(step, execution, each.event).trigger, Signal):
                state.subscriptions.add(replace(each, id=step.new_id()))
    start_retry(step, execution)


# Iterations


@cell(
    "iteration-identity",
    "STORE-3",
    "call parallel",
    "fail 1, restart, retry",
    restarts_are_remembered,
)
@instead_of(incidents.start_retry)
def recovered_parallel_call_is_retried_with_the_last_item(start_retry, step, execution):
    """The item was stored with the child, which has gone."""
    if in_cell(step.state, execution, "call parallel restarted"):
        _give_item(step, execution, -1)
    start_retry(step, execution)


@cell(
    "iteration-identity", "ITER-2", "task sequential output", "complete, resolve, complete, retry"
)
@instead_of(incidents.start_retry)
def sequence_moves_to_the_next_item_before_it_maps_outputs(start_retry, step, execution):
    """So the retry of a failed output mapping gets the item after its own."""
    if in_cell(step.state, execution, "sequential output"):
        total = step.state.iteration_sets.rows[execution.parent].total
        _give_item(step, execution, min(execution.ordinal + 1, total - 1))
    start_retry(step, execution)


@cell(
    "iteration-identity",
    "ITER-3",
    "job parallel",
    "exhaust 1, restart, resolve, complete, complete",
    restarts_are_remembered,
)
@instead_of(acts.resolve)
def resolving_a_recovered_parallel_job_leaves_a_hole(resolve, step, command):
    """The operator's output is accepted, and its slot stays null."""
    _, execution = acts.waiting_incident(step, command.incident, "resolve")
    lost = in_cell(step.state, execution, "job parallel restarted")
    resolve(step, command)
    if lost:
        step.state.iterations.rows[execution.id].output = None


@cell("iteration-identity", "ITER-4", "call loop", "complete, throw, retry")
@instead_of(acts.retry)
def retrying_a_looped_calls_error_begins_the_loop_again(retry, step, command):
    """The error unwound the loop's counter on its way up, so the passes are counted from 0."""
    state = step.state
    _, execution = acts.waiting_incident(step, command.incident, "retry")
    if in_cell(state, execution, "call loop thrown"):
        accounts = state.iteration_sets.touch(state.iteration_sets.rows[execution.parent])
        accounts.started, accounts.completed = 1, 0
        iteration = state.iterations.touch(state.iterations.rows[execution.id])
        iteration.variables = FrozenMap(iteration.variables | {"loopCounter": 0})
        iteration.ordinal = execution.ordinal = 0
    retry(step, command)


@cell("progress-past-incident", "ITER-8", "call parallel until policy", "fail 0, complete 1")
@instead_of(iterations._cancel_the_running)
def completion_condition_cancels_a_call_that_awaits_its_retry(cancel_the_running, step, activity):
    """It spares only the incidents that wait for an operator."""
    for each in with_iterations(step.state, activity):
        if in_cell(step.state, each, "call parallel retry_scheduled"):
            machines.cancel(step, each, "the completion condition was met")
    cancel_the_running(step, activity)


@cell("progress-past-incident", "ITER-1", "job sequential", "throw")
@instead_of(incidents.raise_incident)
def sequence_of_jobs_goes_on_past_an_uncaught_error(raise_incident, step, execution, *rest):
    """The job has ended with an outcome, and that starts the next ordinal."""
    state = step.state
    raise_incident(step, execution, *rest)
    if in_cell(state, execution, "job sequential thrown"):
        accounts = state.iteration_sets.touch(state.iteration_sets.rows[execution.parent])
        if accounts.started < accounts.total:
            activity = activity_of(state, execution)
            iterations._start(step, activity, step.node(activity).loop, accounts)


def _repeat_last_iteration(step, activity):
    state = step.state
    accounts = state.iteration_sets.touch(state.iteration_sets.rows[activity.id])
    if accounts.completed:
        state.unassessed.remove_all_of(activity.id)
        state.iterations.remove(list(state.iterations.of(activity.id).values())[-1])
        accounts.started -= 1
        accounts.completed -= 1


@cell(
    "wrong-retry-unit",
    "SECTION-3",
    "task sequential condition",
    "complete, restart, repair",
    restarts_are_remembered,
)
@instead_of(incidents.start_retry)
def recovered_sequence_repeats_the_iteration_before_its_condition(start_retry, step, execution):
    """An iteration is stored as completed only once the completion condition has been tested."""
    state = step.state
    if (
        in_cell(state, execution, "loop-condition restarted")
        and state.iteration_sets.rows[execution.id].kind == "sequential"
    ):
        _repeat_last_iteration(step, execution)
    start_retry(step, execution)


@cell("wrong-retry-unit", "SECTION-7", "job loop condition policy", "complete, advance 100")
@instead_of(incidents.start_retry)
def scheduled_retry_of_a_loop_condition_repeats_the_job(start_retry, step, execution):
    """The policy knows only how to run a job again."""
    state = step.state
    if (
        in_cell(state, execution, "job loop-condition retry_scheduled")
        and state.iteration_sets.rows[execution.id].kind == "loop"
    ):
        _repeat_last_iteration(step, execution)
    start_retry(step, execution)


# Budgets and deadlines


@instead_of(acts.resolve)
def resolves_are_remembered(resolve, step, command):
    incident, _ = acts.waiting_incident(step, command.incident, "resolve")
    resolve(step, command)
    if incident.cause_class == "job_exhausted":
        notes()["resolved", incident.activation] = True


@cell(
    "budget-arithmetic",
    "JOB-1",
    "job sequential back-off",
    "fail, advance 100, fail, resolve, fail",
    resolves_are_remembered,
)
@instead_of(jobs.offer)
def job_after_a_resolved_ordinal_inherits_its_spent_tries(offer, step, execution, task):
    """Only a completion resets a sequence's count of tries, so the next ordinal has one."""
    offer(step, execution, task)
    state = step.state
    if in_cell(state, execution, "job sequential") and notes().pop(
        ("resolved", execution.parent), 0
    ):
        job = state.jobs.rows[execution.id]
        job.policy = evolve(job.policy, retries=0)


@cell("back-off-deadline", "JOB-2", "job loop back-off timer side", "fail, advance 60")
@instead_of(events.fire_timer)
def reminder_ends_the_back_off_of_a_looped_job(fire_timer, step, deadline):
    """A timer that does not interrupt is taken for the end of the pass's wait too."""
    state = step.state
    host = state.executions.rows[deadline.owner]
    fire_timer(step, deadline)
    for each in with_iterations(state, host)[1:]:
        if in_cell(state, each, "job loop timer"):
            for wait in list(state.deadlines.of(each.id).values()):
                if wait.purpose == "back_off":
                    state.deadlines.remove(wait)
                    jobs.offer_again(step, state.jobs.rows[each.id], "offer")


@cell("budget-arithmetic", "RETRY-3", "call parallel input policy", "advance 100")
@instead_of(incidents._schedule_retry)
def policy_passes_over_a_parallel_call_that_failed_on_entry(schedule, step, execution, incident):
    """An iterated call's policy is looked up through its child, and there is none yet."""
    if not in_cell(step.state, execution, "call parallel input"):
        schedule(step, execution, incident)


@cell(
    "back-off-deadline",
    "STORE-2",
    "task parallel policy",
    "fail 0, advance 10, fail 2, restart, advance 100",
)
@after_restart
def restart_keeps_one_scheduled_retry_for_a_parallel_set(state, now):
    """Recovery files scheduled retries by activity, so the last ordinal's replaces the others."""
    scheduled = all_in_cell(state, "parallel retry_scheduled")
    kept = {each.parent: each for each in scheduled}
    for each in scheduled:
        if kept[each.parent] is not each:
            state.deadlines.remove_all_of(each.id)


# Calls and errors


@cell("call-boundary", "CALL-3", "call parallel policy", "fail 1, advance 100, complete 0")
@instead_of(incidents.start_retry)
def scheduled_retry_of_a_parallel_call_replaces_its_siblings_children(start_retry, step, execution):
    """Each ordinal whose child is still running gets a new one too."""
    state = step.state
    if in_cell(state, execution, "call parallel retry_scheduled"):
        for each in with_iterations(state, activity_of(state, execution))[1:]:
            if each.incident is None and each.phase == "executing":
                start_over(step, each)
    start_retry(step, execution)


@cell("error-misrouted", "CALL-2", "call sequential error", "fail, retry, throw")
@instead_of(failures.find_catcher)
def retried_child_of_a_sequence_cannot_reach_its_error_boundary(find, step, thrower, kind, code):
    """The retry's child is linked to its ordinal, and not to the activity with the boundary."""
    catch = find(step, thrower, kind, code)
    if catch and kind is Error:
        for each in step.state.lineage(thrower):
            if each.parent == catch.host.id and in_cell(
                step.state, each, "call sequential retrying"
            ):
                return None
    return catch


@cell(
    "error-misrouted",
    "RAISE-3",
    "job error",
    "exhaust, restart, retry, throw",
    restarts_are_remembered,
)
@instead_of(failures.find_catcher)
def recovered_job_has_no_error_boundaries(find, step, thrower, kind, code):
    """Recovery rebuilds a failed job without them, so its retry's error is not caught."""
    if in_cell(step.state, thrower, "job error retrying restarted"):
        return None
    return find(step, thrower, kind, code)


@cell(
    "duplicate-or-merged-incident",
    "RAISE-7",
    "job back-off",
    "exhaust, retry, restart, fail, advance 100, expire",
    restarts_are_remembered,
)
@instead_of(incidents.raise_incident)
def lapsed_lock_on_a_recovered_retry_resets_the_first_failure(
    raise_incident, step, execution, *rest
):
    """The reaper of locks writes the record as if it were new."""
    raise_incident(step, execution, *rest)
    _, reports, *_ = rest
    if reports and reports[-1].outcome_unknown and in_cell(step.state, execution, "job restarted"):
        step.state.incident_of(execution).first_failed_at = step.now


# Acts


@cell("progress-past-incident", "ACT-3", "call loop policy", "complete, fail, resolve")
@instead_of(acts.resolve)
def resolving_a_looped_calls_scheduled_retry_runs_it(resolve, step, command):
    """The pass's pending retry is brought forward, and a new child starts."""
    _, execution = acts.waiting_incident(step, command.incident, "resolve")
    if in_cell(step.state, execution, "call loop retry_scheduled"):
        acts.retry(step, Retry(command.incident, command.variables))
    else:
        resolve(step, command)


@cell("views-disagree", "STORE-5", "call sequential", "fail, retry, fail, give-up, restart")
@after_restart
def restart_cuts_short_the_history_of_a_sequential_calls_dead_letter(state, now):
    """Only the last child's failure was stored with it."""
    for execution in all_in_cell(state, "call sequential dead_lettered"):
        for attempt in list(state.attempts.of(execution.incident).values())[:-1]:
            state.attempts.remove(attempt)


@cell("orphan-incident", "ACT-11", "call parallel", "fail 0, fail 1, give-up 0, retry 1, cancel")
@instead_of(acts.cancel)
def parallel_call_with_a_dead_letter_and_a_retry_cannot_be_cancelled(cancel, step, command):
    """It counts more unfinished ordinals than children, and refuses."""
    given_up = {each.parent for each in all_in_cell(step.state, "call parallel dead_lettered")}
    if any(each.parent in given_up for each in all_in_cell(step.state, "call parallel retrying")):
        raise RefusedError("a child is missing")
    cancel(step, command)


# Compensation and scopes


@cell(
    "progress-past-incident",
    "ACT-14",
    "job sequential undo",
    "complete, exhaust, give-up, compensate, complete",
)
@instead_of(acts.give_up)
def given_up_job_of_a_sequence_is_compensated(give_up, step, command):
    """Its ordinal is closed as a completed one would be."""
    _, execution = acts.waiting_incident(step, command.incident, "give_up")
    if in_cell(step.state, execution, "job sequential"):
        ledger.record_completion(step, execution, step.node(execution))
    give_up(step, command)


@cell(
    "wrong-retry-unit",
    "LEDGER-1",
    "call output undo",
    "complete, repair, complete, compensate, complete",
)
@instead_of(acts.retry)
def call_whose_outputs_failed_is_compensated_twice_after_a_retry(retry, step, command):
    """Each child that completes enters the ledger, though the first one's step did not commit."""
    _, execution = acts.waiting_incident(step, command.incident, "retry")
    if in_cell(step.state, execution, "call output"):
        ledger.record_completion(step, execution, step.node(execution))
    retry(step, command)


@cell("orphan-incident", "LEDGER-6", "task parallel error undo", "complete 0, fail 1, throw 2")
@instead_of(events.fire)
def error_boundary_forgets_the_ledger_of_a_set_with_an_incident(fire, step, host, event_id, *rest):
    """Overtaking a parallel iteration's incident drops its completed siblings' entries."""
    state, boundary = step.state, _boundary(step, host, event_id)
    if boundary and isinstance(boundary.trigger, Error):
        inner = with_iterations(state, host)
        if any(
            in_cell(state, each, "parallel") and waits_on_incident(step, each) for each in inner
        ):
            for entry in list(state.ledger.of(host.parent).values()):
                if entry.node == host.node:
                    state.ledger.remove(entry)
    fire(step, host, event_id, *rest)


@cell(
    "progress-past-incident",
    "TOKEN-5",
    "sub-process sequential",
    "fail, restart, complete",
    restarts_are_remembered,
)
@instead_of(routing.take)
def recovered_sub_process_of_a_sequence_completes_past_an_incident(take, step, execution, flows):
    """Recovery counts only an iteration's live tracks, so it ends with the last of those."""
    state = step.state
    take(step, execution, flows)
    scope = state.executions.rows[execution.parent]
    inner = state.executions.of(scope.id).values()
    if in_cell(state, scope, "sub-process sequential") and all(
        in_cell(state, each, "open restarted") for each in inner
    ):
        machines.cancel_within(step, scope, "its scope completed")
        step.schedule(scope)
