"""The records that make up an instance's state. Together they are its checkpoint.

A run is a tree of executions: the root scope, the nodes that hold its tokens, their iterations and
scopes, and the roots of called children. Every other record hangs on one of these, and one that an
execution has at most once shares that execution's id.

Records change in place, but every field's value is immutable, so a shallow copy is a whole one.
"""

from typing import Literal

from attrs import frozen
from msgspec import Struct

from unstuck.models.observation import Cause, CauseClass, IterationKind, Section
from unstuck.models.policies import RetryPolicy
from unstuck.models.values import NO_VARIABLES, FrozenList, FrozenMap, Value
from unstuck.spec.execution import Phase

# The id of the top-level instance, and of its root scope.
TOP = 1


class Track(Struct, frozen=True, array_like=True, gc=False):
    id: int
    state: str
    predecessor: int | None = None


@frozen
class Origin:
    """Who sent a command and why, and for a failure what was raised. It is only recorded."""

    who: str | None = None
    why: str | None = None
    error_type: str | None = None
    traceback: str | None = None


ANONYMOUS = Origin()


@frozen
class Report:
    """One failed try of a piece of work. Its effect may exist if `outcome_unknown`."""

    at: float
    message: str
    origin: Origin = ANONYMOUS
    outcome_unknown: bool = False


class Record(Struct, omit_defaults=True, gc=False):
    """A row of one of the state's tables. Records refer to each other by id, so form no cycle."""

    id: int


class Summary(Record):
    """What a store can tell of a run without loading it, and the last id given out."""

    id: int = TOP
    last_id: int = 0
    unclosed: int = 0
    dead_letters: int = 0
    ending: str | None = None
    uncompensated: tuple[str, ...] = ()


class Instance(Record):
    """`depth` counts the calls above it."""

    process: str
    version: int
    state: str
    depth: int = 0


class Execution(Record):
    """One entry into a node, one iteration of it, or (with no `node`) an instance's root scope.

    It lasts from entry to exit, through any number of tracks: a dead letter is an execution that
    has no live track and never leaves.
    """

    instance: int
    parent: int
    node: str
    track: Track
    phase: Phase = "entering"
    ordinal: int | None = None
    variables: FrozenMap = NO_VARIABLES
    results: FrozenMap = NO_VARIABLES  # to be written on leaving
    incident: int | None = None  # unclosed, or a dead letter
    armed: tuple[str, ...] = ()  # the events that a retry must not arm again
    entry: int = 0  # how often its scope had entered this node before
    entries: FrozenMap = NO_VARIABLES  # of a scope: the same, for nodes that can be entered twice
    flow: str | None = None  # the one by which its token arrived
    opens_scope: bool = False  # it arms its scope's event sub-processes
    interrupted: bool = False  # of a scope: an event sub-process has taken it over
    undoes: int | None = None  # of a compensation handler: its ledger entry
    generation: int = 0  # how often an operator has given its work a new key
    retired_keys: tuple[str, ...] = ()  # of a call: the same, for the failed work of its children


class Job(Record):
    """`work` names the current hand-out, and `seen` is the data that went with it."""

    state: str
    handler: str
    policy: RetryPolicy
    failures: tuple[Report, ...] = ()
    work: str | None = None
    seen: FrozenMap | None = None


class IterationSet(Record):
    """An iterated activity's accounts. It is `satisfied` once no more iterations are wanted."""

    kind: IterationKind
    total: int | None
    items: FrozenList | None = None
    started: int = 0
    completed: int = 0
    satisfied: bool = False


class Iteration(Record):
    """It outlives its execution, until its activity (`owner`) ends."""

    owner: int
    ordinal: int
    state: str
    variables: FrozenMap
    output: Value = None


class Unassessed(Record):
    """A completed iteration that its activity has yet to test its condition on."""

    owner: int
    collected: bool = False


class Arrival(Record):
    """A token that waits at a join, and the flow by which it came."""

    scope: int
    node: str
    flow: str | None = None


class Deadline(Record):
    """When a timer `event` fires, a scheduled retry starts, or a job's back-off ends."""

    owner: int
    due: float
    purpose: Literal["event", "retry", "back_off"]
    event: str = ""
    interval: float | None = None
    repeats: int | None = 1


class Subscription(Record):
    """An event that waits for a message, a signal or a condition, which last `held` or did not.

    `watched` has the variables that a condition watches, as they were when it last looked.
    """

    owner: int
    event: str
    kind: Literal["message", "signal", "condition"]
    name: str = ""
    key: str | None = None
    held: bool = False
    watched: FrozenMap | None = None


class LedgerEntry(Record):
    """Completed work, held by its scope or by the sweep that is undoing it.

    `variables` are a copy of all that the work could see. If it is `live`, they are only those of
    the scopes around it that have ended. `inner` are the entries that its handler answers for.
    """

    owner: int
    scope: int
    node: str
    variables: FrozenMap
    key: str
    live: bool = False
    inner: tuple["LedgerEntry", ...] = ()


class Incident(Record):
    """All that is needed to understand a failure and to go on from it.

    `phase` is what failed, and `track` is the track that failed last. `activation`, `ordinals` and
    `via` say where, as in the protocol, and stay when the execution is gone.
    """

    state: str
    execution: int
    node: str
    scope: tuple[str, ...]
    activation: int
    ordinals: tuple[int, ...]
    via: tuple[int, ...]
    first_failed_at: float
    last_failed_at: float = 0
    attempts: int = 0
    phase: Phase = "entering"
    track: int = 0
    causes: tuple[Cause, ...] = ()
    snapshot: FrozenMap = NO_VARIABLES
    results: FrozenMap = NO_VARIABLES  # of a step that failed on its way out
    work_key: str = ""  # of what failed in a called child
    section: Section | None = None
    outcome_unknown: bool = False
    retry_at: float | None = None
    closed_at: float | None = None
    closed_by: Literal["retry", "operator", "cancellation"] | None = None
    reason: str | None = None

    @property
    def cause_class(self) -> CauseClass:
        return self.causes[0].cause_class


class Attempt(Record):
    """One raise of an incident (`owner`), with the failed tries that led to it."""

    owner: int
    failed_at: float
    track: int
    causes: tuple[Cause, ...]
    reports: tuple[Report, ...] = ()


class Act(Record):
    """What an operator did to an incident (`owner`) or to the instance, and the names they set."""

    owner: int
    action: str
    at: float
    origin: Origin
    variables: tuple[str, ...] = ()
