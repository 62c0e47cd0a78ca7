"""Work in a worker's hands, and what became of it."""

import math
from typing import Any, Literal

from attrs import define, evolve

from unstuck.engine import core
from unstuck.engine.core import State, tree
from unstuck.engine.runtime.handlers import BpmnError, DoNotRetry, Job, message_of, origin_of
from unstuck.engine.runtime.policies import DEFAULT_TIMEOUT, Rules
from unstuck.engine.runtime.records import WorkOutcome
from unstuck.engine.runtime.transaction import Opened, Transaction
from unstuck.models import records
from unstuck.models.commands import Throw
from unstuck.models.policies import NO_RETRY, RetryPolicy
from unstuck.models.records import ANONYMOUS, Origin

OnLapse = Literal["retry", "exhaust", "operator"]

# An in-process task that loses its worker is offered again at once, twice at most.
LAPSED_IN_PROCESS = RetryPolicy(2, (0,))


@define(eq=False)
class Assignment:
    """A suspect has lost a worker before, and is on its last attempt."""

    job: Job
    record: records.Job
    work: str
    rules: Rules
    locked_at: float
    may_share: bool = True  # a commit and a thread with other work, if it is quick
    is_suspect: bool = False
    began: float = math.inf  # by the monotonic clock
    running: Any = None  # an async handler's future

    @property
    def timeout(self) -> float:
        return self.rules.merged.timeout or DEFAULT_TIMEOUT


@define
class Outcome:
    """With no `action`, the work was never begun. `healthy` is what a breaker should conclude."""

    assignment: Assignment
    command: core.CoreCommand
    action: WorkOutcome | None = None
    duration: float = 0
    healthy: bool | None = None
    origin: Origin = ANONYMOUS


def rules_for(transaction: Transaction, state: State, job: records.Job) -> Rules:
    execution = state.executions.rows[job.id]
    process = state.models[execution.instance]
    task: Any = process.by_id[execution.node]
    return transaction.catalog.rules(process, task, job.handler)


def assigned(opened: Opened, job: records.Job, rules: Rules, locked_at: float) -> Assignment:
    assert job.seen is not None
    assert job.work is not None
    row, state = opened.row, opened.state
    execution = state.executions.rows[job.id]
    attempt = len(job.failures) + 1
    if execution.incident is not None:
        for earlier in state.attempts.of(execution.incident).values():
            attempt += len(earlier.reports)
    process, place = state.models[execution.instance].id, tree.structural_key(state, execution)
    given = Job(
        row.id, row.business_key, process, execution.node, job.handler, attempt, job.seen, place
    )
    return Assignment(given, job, job.work, rules, locked_at)


def unbegun(assignment: Assignment) -> Outcome:
    return Outcome(assignment, core.Release(assignment.work))


def raised(assignment: Assignment, error: BaseException, worker: str, duration: float) -> Outcome:
    origin, rules = origin_of(error, worker), assignment.rules
    if isinstance(error, BpmnError):
        throw = Throw(assignment.work, error.code, error.message, error.variables)
        return Outcome(assignment, throw, "thrown", duration, True, origin)
    retryable = not isinstance(error, DoNotRetry) and rules.merged.retries(error)
    policy = rules.job_policy(assignment.record.policy)
    setback = core.FailWithPolicy(assignment.work, message_of(error), policy, retryable)
    return Outcome(assignment, setback, "failed", duration, False if retryable else None, origin)


def timed_out(assignment: Assignment, worker: str) -> Outcome:
    rules, seconds = assignment.rules, assignment.timeout
    setback = core.FailWithPolicy(
        assignment.work,
        f"outcome unknown: the handler timed out after {seconds:g} s",
        rules.job_policy(assignment.record.policy),
        retryable=rules.merged.unknown_outcome != "operator",
        outcome_unknown=True,
    )
    origin = Origin(worker, error_type="HandlerTimedOut")
    return Outcome(assignment, setback, "timed_out", seconds, False, origin)


def on_lapse(job: records.Job, rules: Rules) -> OnLapse:
    """What is to happen if its worker dies. It is stored, since another worker will see to it."""
    if rules.merged.unknown_outcome == "operator":
        return "operator"
    return "retry" if len(job.failures) < _lapse_policy(job, rules).retries else "exhaust"


def lapsed(
    assignment: Assignment, worker: str | None, then: str | None, duration: float
) -> Outcome:
    job = assignment.record
    policy = _lapse_policy(job, assignment.rules)
    if then == "retry":
        policy = evolve(policy, retries=max(policy.retries, len(job.failures) + 1))
    setback = core.FailWithPolicy(
        assignment.work,
        "outcome unknown: its worker died, or lost its lock",
        NO_RETRY if then == "exhaust" else policy,
        retryable=then != "operator",
        outcome_unknown=True,
    )
    origin = Origin(worker, error_type="WorkerLost")
    return Outcome(assignment, setback, "lapsed", duration, None, origin)


def _lapse_policy(job: records.Job, rules: Rules) -> RetryPolicy:
    return rules.job_policy(job.policy) if rules.mode == "job" else LAPSED_IN_PROCESS
