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
    """`key` is the instance's. With `outcome_unknown`, the work's effect may exist.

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
class FailedExecution:
    at: float
    worker: str | None
    error_type: str | None
    message: str
    traceback: str | None
    outcome_unknown: bool


@frozen
class Attempt:
    """One raise of an incident, with the executions that led to it."""

    failed_at: float
    causes: tuple[Cause, ...]
    executions: tuple[FailedExecution, ...]


@frozen
class IncidentStory(Incident):
    """`changed` names the variables that differ between what the last attempt saw and now.

    Those two, `snapshot` and `variables`, are None unless they were asked for.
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


@frozen
class Work:
    """A job, an in-process task or a user task. It has been in its `state` `since` then.

    The fields from `assignee` on are a user task's. `unknown_details` names those of them whose
    expressions failed.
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
    """How one execution ended. `attempt` counts from 1, and `backoff` is the wait that follows."""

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
