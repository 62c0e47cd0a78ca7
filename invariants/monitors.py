"""The little that the invariants remember of a run. Each monitor records what it has seen."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from unstuck.invariants.model_index import Location
from unstuck.invariants.transition import Transition
from unstuck.models import commands
from unstuck.models.commands import ABSENT, Advance, Complete, Expire, Fail, Restart, Retry, Throw
from unstuck.models.observation import WorkView

T = TypeVar("T")


class Failures(NamedTuple):
    """How often a job has failed since it was created, and when its back-off ends."""

    times: int
    until: float


class Deadline(NamedTuple):
    """When an activity's time limit runs out at the latest, and what it has been through."""

    due: float
    through: Literal["nothing", "an incident", "a retry", "a restart"] = "nothing"


class History(NamedTuple):
    """It never changes, so a judge forks by sharing it."""

    failures: Mapping[Location, Failures] = {}
    deadlines: Mapping[Location, Deadline] = {}
    completed: Mapping[Location, Any] = {}  # the iterations of tasks, each with its output
    items: Mapping[Location, dict[str, Any]] = {}  # what each failed iteration had been handed
    undoable: Mapping[str, int] = {}  # for each handler, at most how much it has to undo
    retried: frozenset[str] = frozenset()  # the incidents for which a retry may have begun
    hurried: frozenset[str] = frozenset()  # those that an operator retried before their time
    failed_work: Mapping[str, str] = {}  # work that failed, and the incident that it raised
    given_up: frozenset[str] = frozenset()  # nodes
    shows_retrying: bool = False
    cancelled: bool = False
    restarted: bool = False
    expired: bool = False
    took_stale_outcome: bool = False

    def after(self, step: Transition) -> "History":
        if not step.accepted:
            return self
        command, incident = step.command, step.incident
        retried = self.retried | _may_be_retried(step)
        hurried, given_up = self.hurried, self.given_up
        if incident and isinstance(command, Retry) and incident.state == "retry_scheduled":
            hurried |= {incident.id}
        if incident and isinstance(command, commands.GiveUp):
            given_up |= {incident.node}
        return History(
            failures=_while_its_token_lasts(step, _failures(step)),
            deadlines=_while_its_token_lasts(step, _deadlines(step)),
            completed=_while_its_token_lasts(step, _completed(step)),
            items=_items(step),
            undoable=_undoable(step),
            retried=retried,
            hurried=hurried,
            failed_work=_failed_work(step),
            given_up=given_up,
            shows_retrying=self.shows_retrying or any(i.state == "retrying" for i in step.unclosed),
            cancelled=self.cancelled or isinstance(command, commands.Cancel),
            restarted=self.restarted or isinstance(command, Restart),
            expired=self.expired or isinstance(command, Expire),
            took_stale_outcome=self.took_stale_outcome or step.stale_work is not None,
        )

    @property
    def counts_are_exact(self) -> bool:
        """Rulings say what each of these does to a job's count of tries."""
        return not (self.retried or self.restarted or self.expired or self.took_stale_outcome)

    def key(self, now: float) -> Hashable:
        """The counts and the times left, with no ids or ordinals."""
        if not (self.failures or self.deadlines or self.completed or self.undoable):
            return ()
        failures = ((at.node, f.times, max(f.until - now, 0)) for at, f in self.failures.items())
        deadlines = ((at.node, each.due - now) for at, each in self.deadlines.items())
        return (
            tuple(sorted((node, times, round(left, 6)) for node, times, left in failures)),
            tuple(sorted((node, round(left, 6)) for node, left in deadlines)),
            tuple(sorted(at.node for at in self.completed)),
            tuple(sorted(self.undoable.items())),
        )


def item_of(step: Transition, work: WorkView) -> dict[str, Any]:
    """The item and the `loopCounter` that an iteration's work was handed."""
    names = "loopCounter", getattr(step.model.loops[work.node], "item", None)
    return {name: value for name, value in (work.variables or {}).items() if name in names}


def _failures(step: Transition) -> Mapping[Location, Failures]:
    failures, task = step.history.failures, step.task
    if not (task and task.mode == "job" and task.job_policy and step.location):
        return failures
    failures = dict(failures)
    times = 1 + failures.pop(step.location, Failures(0, 0)).times
    again = isinstance(step.command, Fail | Expire) and getattr(step.command, "retryable", True)
    if again and not task.executions and (wait := task.job_policy.wait_after(times)) is not None:
        failures[step.location] = Failures(times, step.after.now + wait)
    return failures


def _deadlines(step: Transition) -> Mapping[Location, Deadline]:
    if not (limits := step.model.time_limits):
        return {}
    deadlines = dict(step.history.deadlines)
    incidents = {step.model.entry_of(each): each for each in step.unclosed}
    for entry in step.tokens_at:
        if entry is None or entry.node not in limits:
            continue
        deadline, incident = deadlines.get(entry), incidents.get(entry)
        if deadline is None:
            if incident is None:  # A failure on entry may have come before the timer was set.
                deadlines[entry] = Deadline(step.after.now + limits[entry.node])
        elif deadline.through == "nothing" and isinstance(step.command, Restart):
            deadlines[entry] = Deadline(deadline.due, "a restart")
        elif deadline.through == "nothing" and incident:
            deadlines[entry] = Deadline(deadline.due, "an incident")
        elif deadline.through == "an incident" and isinstance(step.command, Restart):
            deadlines[entry] = Deadline(deadline.due, "a retry" if incident else "a restart")
        elif deadline.through == "an incident" and not (incident and step.waits(incident)):
            deadlines[entry] = Deadline(deadline.due, "a retry")
    return deadlines


def _completed(step: Transition) -> Mapping[Location, Any]:
    task, command = step.task, step.command
    if not (isinstance(command, Complete) and task and task.loop and step.location):
        return step.history.completed
    if task.outputs:  # The mapping may fail, and then the iteration has not completed.
        return step.history.completed
    element, name = getattr(task.loop, "output_element", None), None
    if element and task.merge_results and not task.inputs:
        name = element.text.strip()
    return {**step.history.completed, step.location: command.variables.get(name or "", ABSENT)}


def _items(step: Transition) -> Mapping[Location, dict[str, Any]]:
    items, task, at = step.history.items, step.task, step.location
    if isinstance(step.command, Fail | Throw | Expire) and step.work and at:
        if task and task.loop and not task.inputs:
            return {**items, at: item_of(step, step.work)}
    elif items and isinstance(step.command, Retry | commands.Resolve) and step.command.variables:
        return {}  # The operator may have replaced one.
    return items


def _undoable(step: Transition) -> Mapping[str, int]:
    undoable, handlers = step.history.undoable, step.model.compensated
    work = step.work if step.work and step.model.is_top_level(step.work) else None
    done = work or step.incident
    if not (handlers and done and isinstance(step.command, Complete | commands.Resolve)):
        return undoable
    if done.node in handlers:
        handler, change = handlers[done.node], 1
    elif done.node in undoable:
        handler, change = done.node, -1
    else:
        return undoable
    counts = {**undoable, handler: undoable.get(handler, 0) + change}
    return {name: count for name, count in counts.items() if count}


def _failed_work(step: Transition) -> Mapping[str, str]:
    if step.work and step.first_raise:
        return {**step.history.failed_work, step.work.id: step.first_raise.id}
    return step.history.failed_work


def _may_be_retried(step: Transition) -> set[str]:
    retried = {each.id for each in step.unclosed if each.state != "open"}
    if isinstance(step.command, Retry) and step.incident:
        retried.add(step.incident.id)
    for each in step.raised:
        waited = isinstance(step.command, Advance) and step.model.incident_policy(each.node).retries
        if waited or step.model.retries_at_once(each.node):
            retried.add(each.id)
    return retried


def _while_its_token_lasts(step: Transition, records: Mapping[Location, T]) -> Mapping[Location, T]:
    if not records or step.after.tokens is None:
        return records
    return {at: record for at, record in records.items() if at.entry in step.tokens_at}
