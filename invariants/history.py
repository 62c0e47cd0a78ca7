"""The little that the invariants remember of a run. `monitors.py` keeps it up to date."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, NamedTuple

from unstuck.invariants.model_index import Location
from unstuck.models.commands import Expire, Restart


class Failures(NamedTuple):
    """How often a job has failed, and when its back-off ends."""

    times: int = 0
    until: float = 0


class TimeLimit(NamedTuple):
    """When an activity's time limit runs out at the latest, and what it has been through."""

    due: float
    through: Literal["nothing", "an incident", "a retry", "a restart"] = "nothing"


class RunHistory(NamedTuple):
    """It never changes, so a judge forks by sharing it."""

    failures: Mapping[Location, Failures] = {}
    deadlines: Mapping[Location, TimeLimit] = {}
    completed: Mapping[Location, Any] = {}  # the iterations of tasks, each with its output
    items: Mapping[Location, dict[str, Any]] = {}  # what each failed iteration had been handed
    undoable: Mapping[str, int] = {}  # for each handler, at most how much it has to undo
    failed_work: Mapping[str, str] = {}  # work that failed, and the incident that it raised
    retried: frozenset[str] = frozenset()  # the incidents for which a retry may have begun
    hurried: frozenset[str] = frozenset()  # those that an operator retried before their time
    given_up: frozenset[str] = frozenset()  # the nodes of dead letters
    accepted: frozenset[type] = frozenset()  # the kinds of command
    shows_retrying: bool = False
    took_stale_outcome: bool = False
    took_hopeless_failure: bool = False  # a BPMN error, or one that is not retryable

    @property
    def counts_are_exact(self) -> bool:
        """Rulings say what each of these does to a job's count of tries."""
        odd_outcome = self.took_stale_outcome or self.took_hopeless_failure
        return not (odd_outcome or self.retried or self.accepted & {Expire, Restart})

    def key(self, now: float) -> Hashable:
        """The counts and the times left, with no ids or ordinals."""
        failures = [(at.node, f.times, max(f.until - now, 0)) for at, f in self.failures.items()]
        return (
            *sorted((node, times, round(left, 6)) for node, times, left in failures),
            *sorted((at.node, round(it.due - now, 6)) for at, it in self.deadlines.items()),
            *sorted(at.node for at in self.completed),
            *sorted(self.undoable.items()),
        )
