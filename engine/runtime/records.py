"""What the engine answers with. All of it is frozen, and times are seconds since the epoch."""

import json
from typing import Any, Literal, TypeAlias

from attrs import asdict, frozen

from unstuck.models.observation import (
    Cause,
    CauseClass,
    FactAction,
    IncidentState,
    Section,
    SubscriptionView,
    TokenView,
)
from unstuck.models.observation import Status as InstanceStatus
from unstuck.models.process import Departure, NotExecuted

WorkState: TypeAlias = Literal["offered", "locked", "backing_off", "user"]
WorkOutcome: TypeAlias = Literal["completed", "thrown", "failed", "timed_out", "lapsed"]
VisitOutcome: TypeAlias = Literal[
    "completed", "resolved", "cancelled", "failed", "merged", "dead_lettered"
]

_OUTCOMES = {
    None: "still here",
    "resolved": "skipped by an operator",
    "dead_lettered": "given up",
    "merged": "joined",
}
_OCCURRENCES = {
    "started": "started, {}",
    "called": "called, {}",
    "ended": "ended: {}",
    "try_failed": "a try failed ({})",
    "tried_again": "offered again automatically",
    "incident_raised": "incident raised ({})",
    "incident_retry_scheduled": "automatic retry scheduled",
    "incident_dead_lettered": "incident became a dead letter",
    "received": "received the {}",
    "sent": "sent the {}",
    "act": "{}",
}


def to_json(record: object, indent: int | None = None) -> str:
    """Any record, or a list or a dict of them. It is ASCII, so control characters are escaped."""
    return json.dumps(record, indent=indent, default=lambda each: asdict(each, recurse=False))


@frozen
class Deployment:
    """It is not `new` if a version had this content already. New instances get the `latest`."""

    process: str
    version: int
    new: bool
    not_executed: tuple[NotExecuted, ...]
    departures: tuple[Departure, ...]
    latest: int


@frozen
class Act:
    """What an operator did, to what, and the names of the variables that they set."""

    action: str
    subject: str
    at: float
    who: str | None
    why: str | None
    variables: tuple[str, ...] = ()


@frozen
class Instance:
    """`incidents` counts the unclosed ones. With `damage`, it is set aside until rechecked.

    It is `stalled` if nothing can ever move it, as at a join that no token can still reach.
    """

    id: str
    process: str
    version: int
    key: str | None
    status: InstanceStatus
    started_at: float
    ended_at: float | None
    incidents: int
    dead_letters: int
    next_due: float | None
    damage: str | None
    stalled: bool

    @property
    def has_incidents(self) -> bool:
        return self.incidents > 0


@frozen
class InstanceStory(Instance):
    """`ending` says why it failed or was terminated. `variables` is the caller's own copy."""

    variables: dict[str, Any]
    tokens: tuple[TokenView, ...]
    subscriptions: tuple[SubscriptionView, ...]
    acts: tuple[Act, ...]
    ending: str | None
    uncompensated: tuple[str, ...]


@frozen
class Incident:
    """`key` is the instance key. With `outcome_unknown`, the work's effect may exist.

    The origin is where the failure began: within a called child, or else at the node itself.
    """

    id: str
    instance: str
    key: str | None
    process: str
    node: str
    state: IncidentState
    cause_class: CauseClass
    cause: str
    error_type: str | None
    attempts: int
    first_failed_at: float
    last_failed_at: float
    retry_at: float | None
    closed_at: float | None
    ordinal: int | None
    outcome_unknown: bool
    node_name: str
    origin_process: str
    origin_node: str
    origin_name: str


@frozen
class FailedTry:
    at: float
    worker: str | None
    error_type: str | None
    message: str
    traceback: str | None
    outcome_unknown: bool

    @property
    def version(self) -> str | None:
        """The worker's, if it was given one. Its name ends in that."""
        return (self.worker or "").partition("@")[2] or None


@frozen
class Attempt:
    """One raise of an incident, with the tries that led to it."""

    failed_at: float
    causes: tuple[Cause, ...]
    executions: tuple[FailedTry, ...]


@frozen
class IncidentStory(Incident):
    """`changed` names the variables that differ between what the last attempt saw and now.

    Those two, `snapshot` and `variables`, are None unless they were asked for. So is the `result`
    of a step that failed on its way out. `completed_in_child` has the tasks that a call's children
    had completed, each as `process/node`.
    """

    scope: tuple[str, ...]
    iteration: Section | None
    ordinals: tuple[int, ...]
    causes: tuple[Cause, ...]
    history: tuple[Attempt, ...]
    acts: tuple[Act, ...]
    closed_by: str | None
    reason: str | None
    changed: tuple[str, ...]
    snapshot: dict[str, Any] | None
    variables: dict[str, Any] | None
    result: dict[str, Any] | None
    completed_in_child: tuple[str, ...]


@frozen
class Visit:
    """One entry into a node, or with an `ordinal`, one iteration of it.

    `calls` has the call activities that it is within, and `ordinals` the iterations, outermost
    first. It has no `outcome` while its token is there. `resolved` means skipped by an operator.
    """

    at: float
    process: str
    node: str
    name: str
    ordinals: tuple[int, ...]
    calls: tuple[str, ...]
    ordinal: int | None
    left_at: float | None = None
    outcome: VisitOutcome | None = None
    retries: int = 0
    kind: Literal["visit"] = "visit"

    @property
    def text(self) -> str:
        retries = {0: "", 1: " after 1 retry"}.get(self.retries, f" after {self.retries:,} retries")
        return _OUTCOMES.get(self.outcome, str(self.outcome)) + retries


@frozen
class Occurrence:
    """Anything in a history but a visit. With no `node`, it happened to the instance or a child."""

    at: float
    kind: str
    process: str
    node: str | None
    name: str
    ordinals: tuple[int, ...]
    calls: tuple[str, ...]
    detail: str | None = None
    who: str | None = None
    why: str | None = None
    incident: str | None = None

    @property
    def text(self) -> str:
        detail = self.detail or "no error type"
        if self.kind in ("act", "incident_raised"):
            detail = detail.replace("_", " ")
        text = _OCCURRENCES.get(self.kind, self.kind.replace("_", " ")).format(detail)
        who = self.who and (f" by {self.who}" if self.kind == "act" else f" on {self.who}")
        return text + (who or "") + (f": {self.why}" if self.why else "")


@frozen
class History:
    """It is whole, unless it runs only `since` the upgrade of its store."""

    instance: str
    key: str | None
    since: float | None
    entries: tuple[Visit | Occurrence, ...]

    @property
    def visits(self) -> tuple[Visit, ...]:
        return tuple(each for each in self.entries if isinstance(each, Visit))

    @property
    def path(self) -> list[str]:
        """The instance's own nodes in the order entered. A join or a loop counts once a pass."""
        own = (each for each in self.visits if not each.calls and each.ordinal is None)
        return [each.node for each in own if each.outcome != "merged"]


@frozen
class Work:
    """A job, an in-process task or a user task. It has been in its `state` `since` then.

    A job that is backing off counts from its first failure. The fields from `assignee` on are a
    user task's. `unknown_details` names those of them whose expressions failed.
    """

    id: str
    instance: str
    key: str | None
    process: str
    node: str
    handler: str
    state: WorkState
    since: float
    failures: int
    worker: str | None
    node_name: str
    assignee: str | None
    candidate_groups: tuple[str, ...]
    due_date: float | None
    form_key: str | None
    unknown_details: tuple[str, ...]


@frozen
class NodeCount:
    """How many tokens wait at a node, and how many unclosed incidents are at it or began at it."""

    process: str
    node: str
    name: str
    tokens: int
    incidents: int
    oldest_at: float


@frozen
class BulkResult:
    """The ids that were acted on, and why each of the others was refused."""

    done: tuple[str, ...]
    refused: dict[str, str]


@frozen
class BulkRetry:
    """The ids of the incidents retried, and why each of the others was refused."""

    retried: tuple[str, ...]
    refused: dict[str, str]


@frozen
class Notice:
    """A message that was dropped, or a result that came too late. It stays until dismissed."""

    id: str
    kind: str
    instance: str | None
    at: float
    text: str
    needs_person: bool


@frozen
class IncidentGroup:
    process: str
    node: str
    cause_class: CauseClass
    error_type: str | None
    state: IncidentState
    count: int
    oldest_at: float
    node_name: str
    origin_process: str
    origin_node: str
    origin_name: str


@frozen
class JobType:
    """Work on offer is `overdue` if it has waited too long, and `abandoned` by a dead worker."""

    handler: str
    handled: bool
    offered: int
    locked: int
    backing_off: int
    overdue: int
    abandoned: int
    oldest_offered_at: float | None
    paused_at: float | None
    breaker: Literal["closed", "open", "recovering"]
    breaker_opened_at: float | None


@frozen
class WorkerStatus:
    id: str
    seen_at: float
    alive: bool
    handlers: tuple[str, ...]
    locked: int


@frozen
class Status:
    """`incidents` has the unclosed and the dead-lettered. `blocked` counts the active instances
    that have a dead letter. `attention` says what needs a person, and is empty if nothing does.

    `stalled` counts the instances that nothing can ever move. `notices` has the latest few.
    """

    now: float
    instances: dict[str, int]
    incidents: tuple[IncidentGroup, ...]
    job_types: tuple[JobType, ...]
    workers: tuple[WorkerStatus, ...]
    user_tasks: int
    blocked: int
    overdue_timers: int
    undelivered_messages: int
    damaged: tuple[Instance, ...]
    attention: tuple[str, ...]
    stalled: int
    notices: tuple[Notice, ...]


@frozen
class IncidentFact:
    action: FactAction
    at: float
    incident: str
    instance: str
    process: str
    node: str
    cause_class: CauseClass
    attempts: int
    by_operator: bool
    kind: Literal["incident"] = "incident"


@frozen
class WorkFact:
    """How one try ended. `attempt` counts from 1, and `backoff` is the wait that follows."""

    action: WorkOutcome
    at: float
    instance: str
    process: str
    node: str
    handler: str
    worker: str | None
    attempt: int
    retries_left: int
    duration: float
    backoff: float | None
    error_type: str | None
    kind: Literal["work"] = "work"


@frozen
class InstanceFact:
    action: Literal["started", "completed", "failed", "terminated"]
    at: float
    instance: str
    process: str
    version: int
    kind: Literal["instance"] = "instance"


Fact: TypeAlias = IncidentFact | WorkFact | InstanceFact
