"""What a store holds: journals, and small rows that answer questions without loading any.

Each kind mirrors a table of `schema.sql`, column for column, and begins with its primary key.
"""

from typing import Any, NamedTuple

# The version of all that is stored: these rows, the journal, and the checkpoints within it.
FORMAT = 1


class DeploymentRow(NamedTuple):
    process: str
    version: int
    deployed_at: float
    model: bytes


class LatestRow(NamedTuple):
    process: str
    version: int


class StartRow(NamedTuple):
    """A start event of a latest version. It listens to a `topic`, or is `due` at a time.

    A timer that repeats with no `period` follows the calendar, as its model says.
    """

    process: str
    event: str
    topic: str | None = None
    due: float | None = None
    period: float | None = None
    repeats: int | None = None


class InstanceRow(NamedTuple):
    """Whoever holds this row's lock may change the instance. `damage` says why it is set aside."""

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
    revision: int = 0


class JournalRow(NamedTuple):
    """The records that changed in one revision of an instance, or a part of its `whole` state."""

    instance: str
    revision: int
    whole: int
    checksum: int
    records: bytes


class WorkRow(NamedTuple):
    """A job. Its `state` is its lifecycle's, or `user` while it waits for a person.

    A locked one has its `worker`, its hand-out's `name`, and what to do if that worker dies.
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


class IncidentRow(NamedTuple):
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


class SubscriptionRow(NamedTuple):
    """`topic` and `correlation` are digests, so any text can be indexed. No key is ""."""

    instance: str
    number: int
    topic: str
    correlation: str
    since: float


class MailRow(NamedTuple):
    """A message or signal that is yet to be delivered."""

    id: str
    topic: str
    correlation: str
    since: float
    due: float
    expires_at: float
    sender: str | None
    content: bytes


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
    LatestRow: Layout("unstuck_latest", 1),
    StartRow: Layout("unstuck_starts", 2),
    InstanceRow: Layout("unstuck_instances", 1, ("business_key",)),
    JournalRow: Layout("unstuck_journal", 2),
    WorkRow: Layout("unstuck_work", 2, ("instance", "state")),
    IncidentRow: Layout("unstuck_incidents", 2, ("instance", "state")),
    SubscriptionRow: Layout("unstuck_subscriptions", 2, ("instance", "topic", "correlation")),
    MailRow: Layout("unstuck_mail", 1, ("topic", "correlation")),
    ThrottleRow: Layout("unstuck_gates", 1),
    WorkerRow: Layout("unstuck_workers", 1),
    AuditRow: Layout("unstuck_audit", 1),
}
TIMED = (InstanceRow, StartRow, MailRow)
