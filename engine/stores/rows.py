"""What a store holds: journals, and small rows that answer questions without loading any.

Each kind mirrors a table of `schema.sql`, and begins with its primary key.
"""

from typing import Any, NamedTuple

# The version of all that is stored: these rows, the journal, and the checkpoints within it.
FORMAT = 2


class DeploymentRow(NamedTuple):
    process: str
    version: int
    deployed_at: float
    model: bytes


class DiagramRow(NamedTuple):
    """The BPMN file of a deployment, which has the modeller's layout."""

    process: str
    version: int
    document: bytes


class LatestRow(NamedTuple):
    process: str
    version: int


class StartRow(NamedTuple):
    """A start event of a latest version. It listens to a `topic`, or is `due` at a time.

    A timer that repeats with no `period` follows the calendar, as its model says. A message start
    has an `audience`, as a subscription does, and has listened `since` its deployment.
    """

    process: str
    event: str
    topic: str | None = None
    due: float | None = None
    period: float | None = None
    repeats: int | None = None
    audience: str | None = None
    since: float = 0


class InstanceRow(NamedTuple):
    """Whoever holds this row's lock may change the instance. `damage` says why it is set aside.

    It is `stalled` if nothing can ever move it. While it is active, `start_key` is the digest of
    the correlation key of the message that started it.
    """

    id: str
    process: str
    version: int
    business_key: str | None
    status: str
    started_at: float
    ended_at: float | None = None
    incidents: int = 0
    dead_letters: int = 0
    due: float | None = None
    damage: str | None = None
    stalled: int = 0
    start_key: str | None = None
    revision: int = 0


class JournalRow(NamedTuple):
    """The records that changed in one revision of an instance, or a part of its `whole` state.

    Its commit's `history` is here too, and becomes a `HistoryRow` when the entry is replaced.
    """

    instance: str
    revision: int
    whole: int
    checksum: int
    history: bytes | None
    records: bytes


class HistoryRow(NamedTuple):
    """What happened to an instance in one commit, as `runtime/history.py` packs it."""

    instance: str
    revision: int
    events: bytes


class WaitRow(NamedTuple):
    """A token that has no job. With the jobs, these say where every instance is."""

    instance: str
    number: int
    process: str
    node: str
    since: float


class WorkRow(NamedTuple):
    """A job. Its `state` is its lifecycle's, or `user` while it waits for a person.

    A locked one has its `worker`, its hand-out's `name`, and what to do if that worker dies.
    A user task's `details` are as `runtime/user_tasks.py` writes them.
    """

    instance: str
    number: int
    state: str
    handler: str
    since: float
    process: str
    node: str
    business_key: str | None
    failures: int
    name: str | None
    worker: str | None
    on_lapse: str | None
    details: str | None = None


class IncidentRow(NamedTuple):
    """It has an origin if the failure was within a called child."""

    instance: str
    number: int
    business_key: str | None
    process: str
    node: str
    state: str
    cause_class: str
    cause: str
    error_type: str | None
    attempts: int
    first_failed_at: float
    last_failed_at: float
    retry_at: float | None
    closed_at: float | None
    ordinal: int | None
    outcome_unknown: int
    origin_process: str | None
    origin_node: str | None
    origin_cause_class: str | None


class SubscriptionRow(NamedTuple):
    """`topic`, `correlation` and `audience` are digests, so any text can be indexed.

    `runtime/mail.py` says what an audience is. `started_at` is the instance's.
    """

    instance: str
    number: int
    topic: str
    correlation: str
    since: float
    audience: str
    started_at: float


class MailRow(NamedTuple):
    """A message or signal that waits, for the instances that have `started_by` a time.

    `reached` has the audiences that have had it, each after a space.
    """

    id: str
    topic: str
    correlation: str
    since: float
    due: float
    expires_at: float
    sender: str | None
    started_by: float
    reached: str
    content: bytes


class ReceiptRow(NamedTuple):
    """A message with this digest of its id has come, and reached these `instances`."""

    id: str
    expires_at: float
    instances: str


class NoticeRow(NamedTuple):
    id: str
    kind: str
    instance: str | None
    noted_at: float
    text: str


class ThrottleRow(NamedTuple):
    """What all workers share about one job type: its pause, its rate and its breaker."""

    handler: str
    paused_at: float | None = None
    next_slot: float = 0
    failures: int = 0
    opened_at: float | None = None
    stage_ends_at: float = 0
    allowance: int = 0
    admitted: int = 0
    members: str | None = None


class WorkerRow(NamedTuple):
    """A worker's locks last until `expires_at`. `handlers` is a JSON list."""

    id: str
    seen_at: float
    expires_at: float
    handlers: str


class AuditRow(NamedTuple):
    """An act that no instance's checkpoint records. `variables` is a JSON list of names."""

    id: str
    acted_at: float
    action: str
    subject: str
    who: str | None
    why: str | None
    variables: str


class Layout(NamedTuple):
    """A kind's table, the length of its key, and the columns that it is often looked up by."""

    table: str
    key_length: int
    looked_up_by: tuple[str, ...] = ()


LAYOUTS: dict[type[Any], Layout] = {
    DeploymentRow: Layout("unstuck_deployments", 2),
    DiagramRow: Layout("unstuck_diagrams", 2),
    LatestRow: Layout("unstuck_latest", 1),
    StartRow: Layout("unstuck_starts", 2),
    InstanceRow: Layout("unstuck_instances", 1, ("id", "business_key", "start_key")),
    JournalRow: Layout("unstuck_journal", 2),
    HistoryRow: Layout("unstuck_history", 2),
    WaitRow: Layout("unstuck_waits", 2, ("instance",)),
    WorkRow: Layout("unstuck_work", 2, ("instance", "state")),
    IncidentRow: Layout("unstuck_incidents", 2, ("instance", "state")),
    SubscriptionRow: Layout("unstuck_subscriptions", 2, ("instance", "topic", "correlation")),
    MailRow: Layout("unstuck_mail", 1, ("topic", "correlation")),
    ReceiptRow: Layout("unstuck_receipts", 1),
    NoticeRow: Layout("unstuck_notices", 1, ("instance",)),
    ThrottleRow: Layout("unstuck_throttles", 1),
    WorkerRow: Layout("unstuck_workers", 1),
    AuditRow: Layout("unstuck_audit", 1, ("subject",)),
}
TIMED = (InstanceRow, StartRow, MailRow)
