"""Work, from its offer to its outcome, and the first layer of retry."""

from contextlib import suppress
from typing import Any, cast

from unstuck.engine.core import data, failures
from unstuck.engine.core.machines import move
from unstuck.engine.core.state import State
from unstuck.engine.core.step import Failure, RefusedError, Step
from unstuck.models.commands import Complete, Expire, Fail, Throw
from unstuck.models.elements import LAST_FAILURE, Task
from unstuck.models.policies import RetryPolicy
from unstuck.models.records import TOP, Deadline, Execution, Job, Report
from unstuck.models.values import NO_VARIABLES, FrozenMap, Value
from unstuck.spec import EXECUTION, JOB


def offer(step: Step, execution: Execution, task: Task) -> None:
    """Each entry makes a new job, so a retry has a full budget (JOB-6)."""
    state, handler, policy = step.state, task.id, task.policy_by_model
    if task.handler is not None:
        handler = data.text(step, task.handler, data.visible_to(state, execution), "the job type")
    if task.executions is not None:
        seen = data.visible_to(state, execution)
        executions = data.count(step, task.executions, seen, "the number of executions")
        policy = policy.with_tries(executions)
    step.offered.append(state.jobs.add(Job(execution.id, JOB.initial, handler, policy)))
    move(step, execution, EXECUTION, "wait")


def offer_again(step: Step, job: Job, trigger: str) -> None:
    _move(step, job, trigger)
    job.seen = None
    step.offered.append(job)


def lock(step: Step, job_id: int) -> None:
    """Hand a job out under a new name, which is the only proof of holding it (JOB-3).

    Nothing follows from a lock, so it may be added to a step that has come to rest.
    """
    job = step.state.jobs.rows.get(job_id)
    if job is None or (job.state, "lock") not in JOB.table:
        raise RefusedError("that job is not on offer")
    execution = step.state.executions.rows[job_id]
    move(step, execution, JOB, "lock")
    job.work = f"w{job.id}.{step.new_id()}"
    job.seen = data.visible(data.frames(step.state, execution))
    step.state.summaries.changed[TOP] = None


def locked_job(state: State, work: str) -> Job:
    digits = work[1:20].partition(".")[0]
    job = state.jobs.rows.get(int(digits)) if digits.isdecimal() else None
    if job is None or job.work != work:
        raise RefusedError(f"no work {work!r} awaits an outcome")
    return job


def complete(step: Step, command: Complete) -> None:
    job = locked_job(step.state, command.work)
    execution = step.state.executions.rows[job.id]
    task: Any = step.state.models[execution.instance].by_id[execution.node]
    if task.error_rules and _throws_by_rule(step, job, job.policy, command.variables):
        return
    job.work, execution.results = None, command.variables
    move(step, execution, JOB, "complete")


def throw(step: Step, command: Throw) -> None:
    job = locked_job(step.state, command.work)
    _throw(step, job, command.code, command.message, command.variables)


def fail(step: Step, command: Fail) -> None:
    job, report = (
        locked_job(step.state, command.work),
        Report(step.now, command.message, step.origin),
    )
    count_failure(step, job, report, job.policy, command.retryable)


def expire(step: Step, command: Expire) -> None:
    """A lapsed lock costs an attempt, so a job that kills its workers is an incident (JOB-4)."""
    job = locked_job(step.state, command.work)
    if not _is_job(step, job):
        raise RefusedError("only a job's lock can run out")
    report = Report(step.now, "its lock ran out", step.origin, outcome_unknown=True)
    count_failure(step, job, report, job.policy, retryable=True)


def count_failure(
    step: Step, job: Job, report: Report, policy: RetryPolicy, retryable: bool
) -> None:
    """Back off while the policy lasts (JOB-1). After that the track hears of it (RAISE-2)."""
    job.failures += (report,)
    if _throws_by_rule(step, job, policy, NO_VARIABLES):
        return
    spent = len(job.failures)
    due = step.retry_time(policy, spent) if retryable else None
    if due is not None:
        _move(step, job, "back_off")
        job.seen = None
        step.state.deadlines.add(Deadline(step.new_id(), job.id, due, "back_off"))
        return
    _move(step, job, "exhaust")
    if _is_job(step, job):
        times = "once" if spent == 1 else f"{spent} times"
        message = f"the job {job.handler} failed {times}: {report.message}"
        failure = Failure("job_exhausted", message, retryable=retryable)
    else:
        failure = Failure("task_error", report.message, retryable=retryable)
    failures.fail(step, step.state.executions.rows[job.id], failure)


def _throw(step: Step, job: Job, code: str, message: str, variables: FrozenMap) -> None:
    _move(step, job, "throw")
    message = message or f"BPMN error {code}"
    job.failures += (Report(step.now, message, step.origin),)
    error = Failure("uncaught_error", message, code=code, variables=variables)
    failures.fail(step, step.state.executions.rows[job.id], error)


def _throws_by_rule(step: Step, job: Job, policy: RetryPolicy, results: FrozenMap) -> bool:
    """The first rule that holds decides. One that cannot be worked out does not hold."""
    execution = step.state.executions.rows[job.id]
    for rule in cast(Task, step.node(execution)).error_rules:
        seen = data.visible_to(step.state, execution) | results | _last_failure(job, policy)
        with suppress(Failure):
            if data.holds(step, rule.when, seen, "the error rule"):
                message = data.text(step, rule.message, seen, "its message") if rule.message else ""
                _throw(step, job, rule.code, message, results)
                return True
    return False


def _last_failure(job: Job, policy: RetryPolicy) -> dict[str, Value]:
    if not job.failures:
        return {LAST_FAILURE: None}
    left = policy.retries + 1 - len(job.failures)
    return {LAST_FAILURE: FrozenMap({"message": job.failures[-1].message, "retries": left})}


def _is_job(step: Step, job: Job) -> bool:
    task = step.node(step.state.executions.rows[job.id])
    return isinstance(task, Task) and task.mode == "job"


def _move(step: Step, job: Job, trigger: str) -> None:
    job.work = None
    move(step, step.state.executions.rows[job.id], JOB, trigger)
