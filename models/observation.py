"""The conformance protocol's answers: all that anyone can see of an engine.

A field that defaults to None may be one that the engine cannot show; its `Greeting` says which it
can. Ids are opaque, and lists have no order unless their docstring gives one.
"""

from typing import Literal, TypeAlias

from attrs import define, frozen

from unstuck.models.values import FrozenMap
from unstuck.spec.incident import UNCLOSED

Status: TypeAlias = Literal["active", "completed", "failed", "terminated"]
TokenState: TypeAlias = Literal["active", "waiting", "incident"]
IterationKind: TypeAlias = Literal["parallel", "sequential", "loop"]
IncidentState: TypeAlias = Literal[
    "open", "retry_scheduled", "retrying", "resolved", "dead_lettered", "overtaken"
]
CauseClass: TypeAlias = Literal[
    "task_error", "job_exhausted", "uncaught_error", "expression", "data_flow", "child_failed"
]
FactAction: TypeAlias = Literal[
    "raised", "retry_scheduled", "retried", "resolved", "dead_lettered", "overtaken"
]


@frozen
class Greeting:
    """`capabilities` and `fields` hold names from `unstuck.models.capabilities`."""

    protocol: int
    engine: str
    version: str
    capabilities: frozenset[str]
    fields: frozenset[str]


@frozen
class Loaded:
    """An engine that cannot express a model says why in `rejected`, and that it `declined` it.

    Any other refusal of a model that needs only what the engine declared is a failure.
    """

    rejected: str | None = None
    declined: bool = False


@frozen
class Cause:
    """One link of a chain of causes, which runs from the incident's node in to the origin."""

    process: str
    node: str
    cause_class: CauseClass
    message: str
    code: str | None = None


@frozen
class Section:
    """Which iteration an incident belongs to. `ordinal` is None for the activity's own."""

    kind: IterationKind
    total: int | None
    completed: int
    ordinal: int | None = None


@frozen
class LiveOrdinal:
    """An iteration that has started and not ended. It shows `incident` while it has one."""

    ordinal: int
    state: TokenState


@define
class Progress:
    """How far an iterated activity's token has got: a `Section`'s shape, with `live`."""

    kind: IterationKind
    total: int | None
    completed: int
    live: tuple[LiveOrdinal, ...] | None = None


@define
class WorkView:
    """A try that awaits an outcome, in the top-level instance or in a child.

    `activation` is one entry into a node: the same across retries, restarts and its iterations.
    `ordinals` are those of all enclosing iterations and its own, outermost first, across calls.
    `via` holds the activations of all enclosing sub-processes and calls, outermost first.
    """

    id: str
    process: str
    node: str
    ordinal: int | None = None
    variables: FrozenMap | None = None
    activation: str | None = None
    ordinals: tuple[int, ...] | None = None
    via: tuple[str, ...] | None = None


@define
class TokenView:
    """A token of the top-level instance. An open sub-process has one, as do the nodes within it.

    An iterated activity has one, whose `ordinals` are only those around it. It shows `incident`
    while the activity or one of its own ordinals has an unclosed one.
    """

    node: str
    state: TokenState
    iteration: Progress | None = None
    activation: str | None = None
    ordinals: tuple[int, ...] | None = None
    via: tuple[str, ...] | None = None


@define
class TrackView:
    id: str
    node: str
    state: str
    predecessor: str | None = None


@frozen
class AttemptView:
    """One failed attempt: one raise."""

    failed_at: float
    cause_class: CauseClass
    cause: str
    track: str | None = None


@frozen
class ActView:
    """What an operator did, and the names of the variables that they gave."""

    action: Literal["retry", "resolve", "give_up"]
    at: float
    variables: tuple[str, ...] = ()


@define
class IncidentView:
    """`scope` is the enclosing sub-processes, outermost first. `history` and `acts` are in order.

    `closed_by` is `retry`, `operator` or `cancellation`, and `reason` says what overtook it.
    """

    id: str
    node: str
    state: IncidentState
    cause_class: CauseClass | None = None
    cause: str | None = None
    attempts: int | None = None
    first_failed_at: float | None = None
    last_failed_at: float | None = None
    retry_at: float | None = None
    snapshot: FrozenMap | None = None
    iteration: Section | None = None
    activation: str | None = None
    ordinals: tuple[int, ...] | None = None
    via: tuple[str, ...] | None = None
    track: str | None = None
    scope: tuple[str, ...] | None = None
    causes: tuple[Cause, ...] | None = None
    history: tuple[AttemptView, ...] | None = None
    acts: tuple[ActView, ...] | None = None
    closed_by: Literal["retry", "operator", "cancellation"] | None = None
    reason: str | None = None


@frozen
class Fact:
    action: FactAction
    incident: str
    cause_class: CauseClass
    kind: str = "incident"


@frozen
class LogView:
    """A log record at Error level, with the incident that it is about, if any."""

    incident: str | None
    level: str = "error"


@frozen
class SubscriptionView:
    """A message or signal that an event awaits, in the top-level instance or in a child."""

    kind: Literal["message", "signal"]
    name: str
    process: str
    node: str
    key: str | None = None


@define
class Observation:
    """The whole visible state. `facts`, `logs` and ended `tracks` are this command's.

    `rejected` is None, or why the command was refused. `matches` answers a query.
    `uncompensated` names the calls whose live children a cancel with compensation terminated.
    """

    rejected: str | None
    now: float
    status: Status
    work: tuple[WorkView, ...]
    incidents: tuple[IncidentView, ...]
    has_incidents: bool | None = None
    variables: FrozenMap | None = None
    tokens: tuple[TokenView, ...] | None = None
    facts: tuple[Fact, ...] | None = None
    tracks: tuple[TrackView, ...] | None = None
    logs: tuple[LogView, ...] | None = None
    subscriptions: tuple[SubscriptionView, ...] | None = None
    uncompensated: tuple[str, ...] | None = None
    matches: tuple[str, ...] | None = None

    @property
    def unclosed_incidents(self) -> list[IncidentView]:
        return [each for each in self.incidents if each.state in UNCLOSED]
