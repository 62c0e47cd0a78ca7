"""Wrong engines that nothing was tuned to. They were written after the judge, and before any run.

They give the figure to expect on a new fault. Whoever changes a scenario, an invariant or the
search because of one moves it to `faults/`, and writes another for this file.
"""

from attrs import evolve
from msgspec.structs import replace

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import acts, data, events, incidents, iterations, jobs, machines, phases
from unstuck.engine.core.elements import calls
from unstuck.engine.core.step import RefusedError
from unstuck.models.commands import Corrupt, Fail
from unstuck.models.elements import SubProcess
from unstuck.models.records import TOP
from unstuck.models.values import NO_VARIABLES, FrozenMap
from wrong_engines.parts import after_restart, parent_of, send_on, waits_on_incident
from wrong_engines.patching import instead_of
from wrong_engines.variant import wrong


@wrong("error-misrouted", "RAISE-5")
@instead_of(ReferenceAdapter.send)
def impossible_state_is_an_incident(send, adapter, command):
    """Every exception is treated as the task's."""
    if isinstance(command, Corrupt):
        command = Fail(command.work, "internal error", retryable=False)
    return send(adapter, command)


@wrong("views-disagree", "RAISE-6")
@instead_of(incidents.raise_incident)
def scope_path_has_only_the_innermost(raise_incident, step, execution, *details):
    """The record names the nearest sub-process, and none around it."""
    raise_incident(step, execution, *details)
    incident = step.state.incident_of(execution)
    incident.scope = incident.scope[-1:]


@wrong("views-disagree", "RAISE-7")
@instead_of(incidents.raise_incident)
def second_failure_keeps_the_first_snapshot(raise_incident, step, execution, *details):
    """The snapshot is taken when the record is created."""
    earlier = step.state.incident_of(execution)
    snapshot = earlier and earlier.snapshot
    raise_incident(step, execution, *details)
    if earlier:
        earlier.snapshot = snapshot


@wrong("views-disagree", "RAISE-10")
@instead_of(incidents.raise_incident)
def snapshot_has_only_the_root_scope(raise_incident, step, execution, *details):
    """Mapped inputs and items are left out."""
    raise_incident(step, execution, *details)
    step.state.incident_of(execution).snapshot = step.state.root.variables


@wrong("progress-past-incident", "RAISE-13")
@instead_of(data.roll_back)
def results_stay_when_their_mapping_fails(roll_back, step):
    """A step's writes are not taken back."""
    step.undo.clear()


@wrong("back-off-deadline", "TOKEN-4")
@instead_of(incidents.raise_incident)
def raise_drops_a_siblings_back_off(raise_incident, step, execution, *details):
    """Raising clears the instance's job timers, and not just the failed job's."""
    raise_incident(step, execution, *details)
    for deadline in list(step.state.deadlines.rows.values()):
        if deadline.purpose == "back_off":
            step.state.deadlines.remove(deadline)


@wrong("iteration-identity", "ITER-8")
@instead_of(iterations._cancel_the_running)
def completion_condition_overtakes_a_scheduled_retry(cancel_the_running, step, activity):
    """An ordinal whose retry is scheduled counts as running."""
    for iteration in list(step.state.executions.of(activity.id).values()):
        incident = step.state.incident_of(iteration)
        if incident and incident.state == "retry_scheduled":
            machines.cancel(step, iteration, "the completion condition was met")
    cancel_the_running(step, activity)


@wrong("wrong-retry-unit", "LEDGER-6")
@instead_of(events.fire)
def boundary_drops_completed_iterations(fire, step, host, event, *payload):
    """A cancelled activity takes its iterations out of the ledger."""
    if host.id in step.state.iteration_sets.rows:
        for entry in list(step.state.ledger.rows.values()):
            if entry.node == host.node:
                step.state.ledger.remove(entry)
    fire(step, host, event, *payload)


@wrong("wrong-retry-unit", "LEDGER-1")
@instead_of(phases.leave)
def retried_work_is_never_compensated(leave, step, execution):
    """Only a first attempt's completion is recorded."""
    retried, before = execution.incident is not None, set(step.state.ledger.rows)
    leave(step, execution)
    for entry in list(step.state.ledger.rows.values()):
        if retried and entry.id not in before:
            step.state.ledger.remove(entry)


@wrong("wrong-retry-unit", "ACT-14")
@instead_of(acts.give_up)
def giving_up_empties_the_ledger(give_up, step, command):
    """The instance is written off, with all that it could have undone."""
    give_up(step, command)
    for entry in list(step.state.ledger.of(TOP).values()):
        step.state.ledger.remove(entry)


@wrong("orphan-incident", "ACT-11")
@instead_of(acts.cancel)
def cancel_is_refused_during_a_retry(cancel, step, command):
    """The instance is locked for as long as a retry is under way."""
    if any(each.state == "retrying" for each in step.state.incidents.rows.values()):
        raise RefusedError("a retry is under way")
    cancel(step, command)


@wrong("views-disagree", "ACT-1")
@instead_of(ReferenceAdapter._matches)
def query_by_node_finds_only_the_first(matches, adapter, query):
    """Incidents are indexed by node, one for each."""
    found = matches(adapter, query)
    return found[:1] if query.node else found


@wrong("closed-but-stuck", "ACT-3")
@instead_of(phases.commit)
def resolve_takes_only_the_first_flow(commit, step, execution, node, flows, *, resolved=False):
    """Resolve starts one track, however many flows leave the node."""
    commit(step, execution, node, flows[:1] if resolved else flows, resolved=resolved)


@wrong("progress-past-incident", "ACT-4")
@instead_of(acts.give_up)
def giving_up_on_a_call_takes_its_flow(give_up, step, command):
    """The call hears that its child is done with, and goes on."""
    incident, execution = acts.waiting_incident(step, command.incident, "give_up")
    give_up(step, command)
    if incident.cause_class == "child_failed" and execution.ordinal is None:
        send_on(step, parent_of(step, execution), execution.node)


@wrong("call-boundary", "RETRY-1")
@instead_of(calls.start)
def retried_call_passes_the_snapshot(start, step, execution, call):
    """The new child begins with the data that the failed one ended on."""
    if (incident := step.state.incident_of(execution)) and incident.phase == "executing":
        execution.variables = FrozenMap(incident.snapshot | execution.variables)
    start(step, execution, call)


@wrong("wrong-retry-unit", "RETRY-1")
@instead_of(data.assign)
def retry_skips_the_input_mapping(assign, step, lines, *rest):
    """Inputs are mapped when a token arrives, and a retry is no arrival."""
    retried = {each.node for each in step.state.incidents.rows.values() if each.state == "retrying"}
    nodes = step.state.models[TOP].by_id
    if any(lines is nodes[node].inputs for node in retried):
        return NO_VARIABLES
    return assign(step, lines, *rest)


@wrong("budget-arithmetic", "JOB-1")
@instead_of(jobs.offer)
def job_in_a_sub_process_has_one_try(offer, step, execution, task):
    """Policies are read only from the process's own tasks."""
    offer(step, execution, task)
    if task.scope is not None:
        job = step.state.jobs.rows[execution.id]
        job.policy = evolve(job.policy, retries=0)


@wrong("back-off-deadline", "RETRY-3")
@instead_of(incidents._schedule_retry)
def only_one_ordinal_is_retried_by_policy(schedule_retry, step, execution, incident):
    """The schedule has one entry for each node."""
    others = (each for each in step.state.incidents.rows.values() if each is not incident)
    if not any(each.node == incident.node and each.retry_at is not None for each in others):
        schedule_retry(step, execution, incident)


@wrong("wrong-retry-unit", "BOUNDARY-1")
@instead_of(events.fire_timer)
def reminders_pause_during_an_incident(fire_timer, step, deadline):
    """A timer that does not interrupt is dropped if its activity has no track."""
    host = step.state.executions.rows[deadline.owner]
    event = step.state.models[host.instance].by_id[deadline.event]
    if getattr(event, "interrupting", True) or not waits_on_incident(step, host):
        fire_timer(step, deadline)


@wrong("wrong-retry-unit", "BOUNDARY-3")
@instead_of(incidents.start_retry)
def retry_moves_the_enclosing_deadline(start_retry, step, execution):
    """A sub-process's timer is set again when a node within it is retried."""
    start_retry(step, execution)
    scope, waited = parent_of(step, execution), step.state.incident_of(execution).first_failed_at
    if scope.node and isinstance(step.node(scope), SubProcess):
        for deadline in list(step.state.deadlines.of(scope.id).values()):
            step.state.deadlines.remove(deadline)
            step.state.deadlines.add(replace(deadline, due=deadline.due + step.now - waited))


@wrong("iteration-identity", "ITER-3")
@instead_of(iterations.complete)
def retried_iteration_fills_no_slot(complete, step, execution, loop, *, resolved):
    """Only a first attempt's output is collected."""
    complete(step, execution, loop, resolved=resolved)
    retried = any(each.execution == execution.id for each in step.state.incidents.rows.values())
    if retried and not resolved:
        step.state.iterations.rows[execution.id].output = None


@wrong("iteration-identity", "STORE-3")
@after_restart
def restart_resumes_a_sequence_past_its_failure(state, now):
    """Recovery counts the failed ordinal as started twice, so one item is skipped."""
    for accounts in state.iteration_sets.rows.values():
        failed = any(each.state == "incident" for each in state.iterations.of(accounts.id).values())
        if failed and accounts.kind == "sequential" and accounts.started < accounts.total:
            accounts.started += 1


@wrong("views-disagree", "STORE-1")
@after_restart
def restart_flattens_the_chain_of_causes(state, now):
    """Only the outermost cause is stored."""
    for incident in state.incidents.rows.values():
        incident.causes = incident.causes[:1]


@wrong("wrong-retry-unit", "EVENT-1")
@after_restart
def restart_deafens_an_activity_with_an_incident(state, now):
    """Recovery subscribes again for live tracks, and an incident has none."""
    for subscription in list(state.subscriptions.rows.values()):
        if state.executions.rows[subscription.owner].incident is not None:
            state.subscriptions.remove(subscription)
