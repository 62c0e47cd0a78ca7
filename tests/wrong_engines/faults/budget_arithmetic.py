"""Engines that try more or fewer times than the policy says."""

from functools import partial

from attrs import evolve

from unstuck.engine.core import jobs, tree
from unstuck.engine.core.resolver import Library
from unstuck.models.elements import Task
from unstuck.models.policies import NO_RETRY, RetryPolicy
from wrong_engines.parts import after_restart
from wrong_engines.patching import instead_of, notes
from wrong_engines.variant import wrong

fault = partial(wrong, "budget-arithmetic")


@fault("JOB-1")
@instead_of(jobs.offer)
def job_has_one_execution_too_many(offer, step, execution, task):
    """The model's number of executions is read as a number of retries."""
    offer(step, execution, task)
    job = step.state.jobs.rows[execution.id]
    if task.mode == "job":
        job.policy = evolve(job.policy, retries=job.policy.retries + 1)


@fault("JOB-1")
@instead_of(jobs.offer)
def job_has_one_execution_too_few(offer, step, execution, task):
    """The count is lowered before it is tested."""
    offer(step, execution, task)
    job = step.state.jobs.rows[execution.id]
    job.policy = evolve(job.policy, retries=max(job.policy.retries - 1, 0))


@fault("JOB-1")
@instead_of(jobs.count_failure)
def iterations_share_one_budget(count_failure, step, job, report, policy, retryable):
    """Failures are counted for the activity, and not for each of its jobs."""
    activity = tree.activation(step.state.executions.rows[job.id])
    spent = notes().setdefault(activity, {})
    others = sum(count for other, count in spent.items() if other != job.id)
    spent[job.id] = spent.get(job.id, 0) + 1
    left = not others or len(job.failures) + others < policy.retries
    count_failure(step, job, report, policy, retryable and left)


@fault("RETRY-2")
@instead_of(jobs.offer)
def in_process_task_is_quietly_tried_twice(offer, step, execution, task):
    """Handlers are wrapped in a retry that nobody asked for."""
    offer(step, execution, task)
    if task.mode == "in_process":
        step.state.jobs.rows[execution.id].policy = RetryPolicy(1, (0,))


@fault("RETRY-3")
@instead_of(Library.incident_policy)
def engine_policy_beats_the_activitys(incident_policy, library, process, activity):
    """An activity's own policy counts only where the engine has none."""
    if library.default_incident_policy != NO_RETRY:
        return library.default_incident_policy
    return incident_policy(library, process, activity)


@fault("RETRY-3")
@instead_of(Library.incident_policy)
def incident_policy_covers_only_tasks(incident_policy, library, process, activity):
    """A call's or a sub-process's policy is never read."""
    return incident_policy(library, process, activity) if isinstance(activity, Task) else NO_RETRY


@fault("RETRY-3")
@instead_of(Library.incident_policy)
def incident_policy_skips_its_last_retry(incident_policy, library, process, activity):
    """The first attempt is counted as one of the retries."""
    policy = incident_policy(library, process, activity)
    return evolve(policy, retries=max(policy.retries - 1, 0))


@fault("STORE-4")
@after_restart
def restart_refills_a_jobs_budget(state, now):
    """Spent executions are counted in memory."""
    for job in state.jobs.rows.values():
        state.jobs.touch(job).failures = ()
