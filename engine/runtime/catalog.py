"""The core's resolver: deployed processes, policies and registered functions."""

import os
import random
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from unstuck.engine.core import State
from unstuck.engine.runtime.forks import exit_child
from unstuck.engine.runtime.hours import Hours
from unstuck.engine.runtime.names import storable
from unstuck.engine.runtime.policies import EffectivePolicy, Policies
from unstuck.engine.runtime.variables import admitted
from unstuck.engine.stores.base import Store
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import DeploymentRow, LatestRow
from unstuck.models.elements import Activity, Task
from unstuck.models.expressions import NOTHING_OUTSIDE, ExpressionError
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import Process
from unstuck.models.records import Job
from unstuck.models.values import UnstorableError, Value, thaw

_MAX_REMEMBERED_RULES = 10_000
# With jitter, retries that wait for their hours to begin are spread over so many seconds at most.
_SPREAD = 59


class MissingFunctionError(Exception):
    """A step needs a function, in a process that has none of the workers' code."""


class Catalog:
    """A job's record holds the model's policy. A worker lays its own over that when the job fails,
    so it does not matter which process, with which policies, started or retried the work."""

    def __init__(self, store: Store, policies: Policies) -> None:
        self.functions: dict[str, Callable[..., object]] = {}
        # Until an engine on a shared store registers or runs something, it is only a client.
        self.is_a_client = store.undoes
        self.jitter: Callable[[float], float] = _jitter
        # The time of the step under way, and the wait that its failed handler has asked for.
        self.now = 0.0
        self.asked_wait: float | None = None
        self.latest: dict[str, int | None] = {}  # the versions that this transaction has read
        self.store = store
        self._processes: dict[tuple[str, int], Process] = {}
        self.use(policies)

    def use(self, policies: Policies) -> None:
        self.policies = policies
        # By the node's identity, which its rules keep alive.
        self._rules: dict[tuple[int, str | None], EffectivePolicy] = {}

    def forget(self) -> None:
        """After a restore from a backup, a version's number may stand for another model."""
        self._processes.clear()

    def rules(self, process: Process, node: Activity, handler: str | None) -> EffectivePolicy:
        known = self._rules
        rules = known.get((id(node), handler))
        if rules is None:
            if len(known) >= _MAX_REMEMBERED_RULES:
                known.clear()
            rules = known[id(node), handler] = self.policies.rules(process.id, node, handler)
        return rules

    def rules_of(self, state: State, job: Job) -> EffectivePolicy:
        execution = state.executions.rows[job.id]
        process = state.models[execution.instance]
        task: Any = process.by_id[execution.node]
        return self._rules.get((id(task), job.handler)) or self.rules(process, task, job.handler)

    def scheduled(self, policy: RetryPolicy, hours: Hours | None) -> RetryPolicy:
        """With each wait worked out: as the handler asked, and ending within the hours."""
        waits, has_jitter = policy.waits, policy.jitter
        if self.asked_wait is not None:
            waits, has_jitter = (self.asked_wait,), False
        if hours is None:
            return RetryPolicy(policy.retries, waits, has_jitter)

        def within_hours(wait: float) -> float:
            due = self.now + (self.jitter(wait) if has_jitter else wait)
            if (begins := hours.first_from(due)) > due and has_jitter:
                begins += self.jitter(min(wait, _SPREAD))
            return begins - self.now

        return RetryPolicy(policy.retries, tuple(map(within_hours, waits)))

    def latest_version(self, process: str) -> int | None:
        if process not in self.latest:
            row = self.store.get(LatestRow, storable(process))
            self.latest[process] = row.version if row else None
        return self.latest[process]

    def process(self, process: str, version: int) -> Process:
        if (known := self._processes.get((process, version))) is not None:
            return known
        row = self.store.get(DeploymentRow, process, version)
        try:
            model = _decoded(row.model if row else b"")
        except (ValueError, TypeError):
            raise DamagedError(f"version {version} of {process!r} cannot be read") from None
        self._processes[process, version] = model
        return model

    def incident_policy(self, process: Process, activity: Activity) -> RetryPolicy:
        rules = self.rules(process, activity, _fixed_handler(activity))
        if self.asked_wait is None and rules.merged.retry_hours is None:
            return rules.incident_policy
        return self.scheduled(rules.incident_policy, rules.merged.retry_hours)

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        function = self.functions.get(name)
        if function is None:
            if self.is_a_client:
                problem = f"the model calls the function {name!r}, and this process has none"
                raise MissingFunctionError(f"{problem}. Nothing was changed.")
            return NOTHING_OUTSIDE.call(name, arguments)
        pid = os.getpid()
        try:
            try:
                result = function(*map(thaw, arguments))
            finally:
                if os.getpid() != pid:
                    exit_child(sys.exception())
        except (Exception, SystemExit) as error:
            # Not its text: this message may become the reason for a refusal, and be logged.
            raise ExpressionError(f"the function '{name}' raised {type(error).__name__}") from None
        try:
            return admitted({"its result": result})["its result"]
        except UnstorableError as error:
            raise ExpressionError(f"the function '{name}' failed: {error}") from None


@lru_cache(maxsize=32)
def _decoded(model: bytes) -> Process:
    """A call that joins its caller's transaction has a catalog of its own."""
    from unstuck.models import codecs

    return codecs.from_data(codecs.loads(model), Process)


def _jitter(wait: float, source: random.Random = random.SystemRandom()) -> float:  # noqa: B008
    """Not the shared generator, which a program may have seeded alike in every worker."""
    return source.uniform(wait / 2, wait)


def _fixed_handler(activity: Activity) -> str | None:
    if not isinstance(activity, Task):
        return None
    if activity.handler is None:
        return activity.id
    return str(activity.handler.evaluate({})) if activity.handler.constant else None
