"""One step as the invariants see it: a command between two observations."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property

from unstuck.invariants.history import RunHistory
from unstuck.invariants.model_index import Location, ModelIndex
from unstuck.invariants.predicates import Verdict, true_at
from unstuck.models.commands import Advance, Cancel, Command, Complete, Fail, Restart, Retry, Throw
from unstuck.models.elements import Task
from unstuck.models.observation import IncidentView, Observation, TokenView, WorkView
from unstuck.spec.incident import UNCLOSED

# Engines keep time to the millisecond, or better.
TOLERANCE = 0.001


class Transition:
    """`history` is what the monitors knew before the command. Undeclared fields are None."""

    def __init__(
        self,
        before: Observation,
        command: Command,
        after: Observation,
        model: ModelIndex,
        history: RunHistory,
    ) -> None:
        self.before, self.command, self.after = before, command, after
        self.model, self.history = model, history
        self.next_history = history  # until the monitors have seen this step
        self.restarted, self.cancelled = Restart in history.accepted, Cancel in history.accepted
        self.accepted = after.rejected is None
        self.incidents_before = {each.id: each for each in before.incidents}
        self.incidents_after = {each.id: each for each in after.incidents}
        self.unclosed = after.unclosed_incidents

        # What the command names, if that is live work or an unclosed incident.
        work = getattr(command, "work", None)
        self.work = next((w for w in before.work if w.id == work), None) if work else None
        incident = self.incidents_before.get(getattr(command, "incident", ""))
        self.incident = None if is_closed(incident) else incident
        self.stale_work: str | None = None if self.work else work

    # Incidents

    def waits(self, incident: IncidentView) -> bool:
        """Whether it certainly had no attempt under way. Some engines never show `retrying`."""
        if incident.state == "open":
            return self.history.shows_retrying or incident.id not in self.history.retried
        return incident.state == "retry_scheduled"

    def had_incident_at(self, node: str) -> bool:
        return any(each.node == node for each in self.before.unclosed_incidents)

    @cached_property
    def acted_on(self) -> IncidentView | None:
        """The waiting incident that an operator's act names, in an active instance."""
        incident = self.incident
        if incident is None or incident.node not in self.model.nodes or self.cancelled:
            return None
        return incident if self.waits(incident) and self.before.status == "active" else None

    @cached_property
    def raised(self) -> list[IncidentView]:
        """The incidents that are shown for the first time."""
        return [each for each in self.after.incidents if each.id not in self.incidents_before]

    @cached_property
    def left_alone(self) -> list[tuple[IncidentView, IncidentView]]:
        """Before and after: each incident that waited, is unclosed, and had no cause to retry."""
        if isinstance(self.command, Restart):
            return []
        return [
            (then, now)
            for now in self.unclosed
            if (then := self.incidents_before.get(now.id))
            if self.waits(then) and then is not self.incident and not self._may_be_due(then)
        ]

    @cached_property
    def waiting(self) -> list[IncidentView]:
        """The incidents that certainly wait after this step."""
        waiting = [now for then, now in self.left_alone if now.state == then.state]
        return [*waiting, self.first_raise] if self.first_raise else waiting

    def _may_be_due(self, incident: IncidentView) -> bool:
        if not isinstance(self.command, Advance):
            return False
        if incident.id in self.history.hurried:  # RETRY-4 rules on the retry that was scheduled.
            return True
        due = incident.retry_at is None or incident.retry_at <= self.after.now + TOLERANCE
        return due and incident.state == "retry_scheduled"

    # Work

    @cached_property
    def task(self) -> Task | None:
        """The top-level task whose work has had its outcome."""
        if self.work and self.accepted and self.model.is_top_level(self.work):
            return self.model.tasks.get(self.work.node)
        return None

    @cached_property
    def failed_task(self) -> Task | None:
        """That task, if it failed where nothing could catch it or retry it within this step."""
        task = self.task if isinstance(self.command, Fail | Throw) else None
        if task is None or task.mode == "user" or self.model.retries_at_once(task.id):
            return None
        return None if self.model.catchers(task.id, getattr(self.command, "code", None)) else task

    @cached_property
    def retried_task(self) -> Task | None:
        """The task that an operator has retried, if nothing else can have happened meanwhile."""
        if not (self.accepted and self.acted_on and isinstance(self.command, Retry)):
            return None
        task = self.model.tasks.get(self.acted_on.node)
        # Only failed work is sure to be what a retry repeats.
        failed_work = self.acted_on.id in self.history.failed_work.values()
        return task if failed_work and not self.model.may_cancel_unprompted else None

    @cached_property
    def first_raise(self) -> IncidentView | None:
        """The one new incident, at `failed_task`."""
        task, raised = self.failed_task, self.raised
        return raised[0] if task and len(raised) == 1 and raised[0].node == task.id else None

    @cached_property
    def location(self) -> Location | None:
        """Of what the command names."""
        named = self.work or self.incident
        return self.model.locate(named) if named else None

    @cached_property
    def new_work(self) -> list[WorkView]:
        earlier = {w.id for w in self.before.work if w is not self.work or not self.accepted}
        return [each for each in self.after.work if each.id not in earlier]

    @cached_property
    def withdrawn_work(self) -> list[WorkView]:
        """What is no longer on offer, apart from the work that the command names."""
        later = {each.id for each in self.after.work}
        return [w for w in self.before.work if w.id not in later and w is not self.work]

    @cached_property
    def work_at(self) -> Counter[Location | None]:
        return Counter(map(self.model.locate, self.after.work))

    # Tokens

    @cached_property
    def tokens_at(self) -> dict[Location | None, list[TokenView]]:
        tokens: dict[Location | None, list[TokenView]] = {}
        for token in self.after.tokens or ():
            tokens.setdefault(self.model.entry_of(token), []).append(token)
        return tokens

    @cached_property
    def idle(self) -> set[str]:
        """The nodes that have a token, but no work on offer, no incident and no dead letter."""
        idle = {token.node for token in self.after.tokens or () if token.state != "incident"}
        busy = nodes_of(self.after.work) + nodes_of(self.unclosed)
        return idle.difference(busy, self.next_history.given_up)

    def has_not_stalled(self, task: Task) -> Verdict:
        """A job may be backing off, unless its one piece of work has just been completed."""
        if self.after.status != "active" or Cancel in self.next_history.accepted:
            return None
        is_done = task is self.task and isinstance(self.command, Complete) and not task.loop
        if task.mode == "job" and not (is_done and task.id in self.model.entered_once):
            return None
        return true_at(task.id, task.id not in self.idle)

    def keeps_its_scope(self, node: str) -> bool:
        """Whether it is certain that no scope around this node has been cancelled."""
        if self.after.status != "active" or Cancel in self.next_history.accepted:
            return False
        return not self.model.scope_may_be_cancelled(node)


def nodes_of(views: Iterable[WorkView | IncidentView | TokenView]) -> list[str]:
    return sorted(each.node for each in views)


def is_closed(incident: IncidentView | None) -> bool:
    """An engine may stop showing an incident when it closes."""
    return incident is None or incident.state not in UNCLOSED


def token_shape(token: TokenView) -> Hashable:
    """All that the contract fixes of a token. It does not tell `active` from `waiting`."""
    place = token.node, token.activation, token.ordinals, token.state == "incident"
    if (progress := token.iteration) is None:
        return place
    live = frozenset((each.ordinal, each.state == "incident") for each in progress.live or ())
    return place, progress.kind, progress.total, progress.completed, live
