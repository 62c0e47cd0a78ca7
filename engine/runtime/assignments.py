"""Work that a worker has locked, and what became of it."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import msgspec
from attrs import evolve

from unstuck.engine import core
from unstuck.engine.core import State, tree
from unstuck.engine.runtime.handlers import (
    BpmnError,
    DoNotRetry,
    Job,
    RetryAfter,
    message_of,
    origin_of,
    throw_of,
)
from unstuck.engine.runtime.policies import EffectivePolicy
from unstuck.engine.runtime.records import WorkOutcome
from unstuck.engine.stores.rows import InstanceRow
from unstuck.models import records
from unstuck.models.policies import NO_RETRY, RetryPolicy
from unstuck.models.records import ANONYMOUS, Origin
from unstuck.models.values import UnstorableError

OnLapse = Literal["retry", "exhaust", "operator"]


class WorkAssignment(msgspec.Struct, eq=False):
    """It has no `outcome` until it has run. Reported so, it is offered again at no cost."""

    job: Job
    record: records.Job
    work: str
    rules: EffectivePolicy
    locked_at: float
    may_share: bool = True  # a commit and a thread with other work, if it is quick
    is_suspect: bool = False  # it has lost a worker before, and is on its last attempt
    began: float = math.inf  # by the monotonic clock
    interrupt: Callable[[], object] | None = None  # cancels an async handler

    outcome: WorkOutcome | None = None
    command: core.CoreCommand | None = None
    origin: Origin = ANONYMOUS
    duration: float = 0
    retry_after: RetryAfter | None = None
    may_be_stored: bool = False  # by a commit that was never acknowledged

    @property
    def is_healthy(self) -> bool | None:
        """What a breaker should conclude of the service behind the handler, if anything."""
        if isinstance(self.command, core.FailWithPolicy):
            is_down = self.outcome == "timed_out" or self.command.retryable
            return False if is_down and self.outcome != "lapsed" else None
        return True if self.outcome else None

    def cancel(self) -> None:
        """Tell its handler that no outcome is wanted any more."""
        if not self.job.cancelled:
            self.job.cancelled = True
            if self.interrupt is not None:
                with suppress(RuntimeError):  # Its event loop has closed.
                    self.interrupt()

    def raised(self, error: BaseException, worker: str) -> None:
        rules = self.rules
        self.origin = origin_of(error, worker)
        if isinstance(error, BpmnError):
            try:
                self.outcome, self.command = "thrown", throw_of(error, self.work)
                return
            except Exception as problem:
                is_ours = isinstance(problem, UnstorableError)
                what = problem if is_ours else f"reading it raised {type(problem).__name__}"
                error = DoNotRetry(f"the {type(error).__name__} cannot be stored: {what}")
        policy = rules.job_policy(self.record.policy)
        retryable = not isinstance(error, DoNotRetry) and rules.merged.retries(error)
        if isinstance(error, RetryAfter):
            self.retry_after, retryable = error.with_traceback(None), True
            policy = rules.policy_on_request(policy)
        # An async handler that we cancelled may have been in the middle of a call.
        is_unknown = self.job.cancelled and self.interrupt is not None
        self.outcome = "failed"
        self.command = core.FailWithPolicy(
            self.work, message_of(error), policy, retryable, is_unknown
        )

    def timed_out(self, worker: str) -> None:
        rules = self.rules
        self.outcome, self.duration = "timed_out", rules.timeout
        self.origin = Origin(worker, error_type="HandlerTimedOut")
        self.command = core.FailWithPolicy(
            self.work,
            f"outcome unknown: the handler timed out after {rules.timeout:g} s",
            rules.job_policy(self.record.policy),
            retryable=rules.merged.unknown_outcome != "operator",
            outcome_unknown=True,
        )
        self.cancel()

    def lapsed(self, worker: str | None, then: str | None, now: float) -> None:
        """`then` is what its own worker had stored for this case."""
        policy = lapse_policy(self.record, self.rules)
        if then == "retry":
            policy = evolve(policy, retries=max(policy.retries, len(self.record.failures) + 1))
        self.outcome, self.duration = "lapsed", now - self.locked_at
        self.origin = Origin(worker, error_type="WorkerLost")
        self.command = core.FailWithPolicy(
            self.work,
            "outcome unknown: its worker died, or lost its lock",
            NO_RETRY if then == "exhaust" else policy,
            retryable=then != "operator",
            outcome_unknown=True,
        )


def assigned(
    row: InstanceRow, state: State, record: records.Job, rules: EffectivePolicy, locked_at: float
) -> WorkAssignment:
    assert record.seen is not None
    assert record.work is not None
    execution, attempt = state.executions.rows[record.id], len(record.failures) + 1
    if execution.incident is not None:
        for earlier in state.attempts.groups[execution.incident].values():
            attempt += len(earlier.reports)
    process, place = state.models[execution.instance].id, tree.structural_key(state, execution)
    job = Job(
        row.id,
        row.business_key,
        process,
        execution.node,
        record.handler,
        attempt,
        record.seen,
        place,
    )
    return WorkAssignment(job, record, record.work, rules, locked_at)


# An in-process task that loses its worker is offered again at once, twice at most.
LAPSED_IN_PROCESS = RetryPolicy(2, (0,))


def lapse_policy(job: records.Job, rules: EffectivePolicy) -> RetryPolicy:
    return rules.job_policy(job.policy) if rules.mode == "job" else LAPSED_IN_PROCESS


def is_last_try(job: records.Job, rules: EffectivePolicy) -> bool:
    """Whether losing its worker now would exhaust it."""
    return len(job.failures) >= lapse_policy(job, rules).retries
