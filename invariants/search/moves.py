"""The moves that are open to workers, the operator, the clock and crashes, at any point of a run.

There is no chance here, and no variables: whoever picks a move adds those.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.view import ClientView
from unstuck.models import commands, times
from unstuck.models.capabilities import CAPABILITIES, needed_by_command
from unstuck.models.commands import Command
from unstuck.models.elements import BoundaryEvent, Error, Message, Node, Signal, Timer
from unstuck.models.observation import IncidentView, WorkView
from unstuck.models.policies import DEFAULT_JOB_POLICY
from unstuck.models.scenario.selectors import ordinals_of, target_of
from unstuck.spec.incident import WAITING

UNKNOWN_CODE = "UNKNOWN_ERROR"
UNKNOWN_ID = "no-such-id"
_DAY = 86_400.0
_USUAL_WAITS = (30.0, 60.0)


class Option(NamedTuple):
    """A move. `place` and `ordinals` say where its work, incident or subscription is."""

    kind: str
    command: Command
    place: Place | None = None
    ordinals: tuple[int, ...] = ()

    @property
    def id(self) -> str:
        """The engine's id of the work or the incident that the move is aimed at."""
        return str(getattr(self.command, target_of(self.command) or ""))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """How Hypothesis prints it: by its place, since ids mean nothing to a reader."""
        command: Any = self.command
        is_stale = self.kind in ("late_outcome", "late_act", "refused")
        words = [commands.OP_NAMES[type(command)]] if is_stale else []
        for name in ("code", "name", "node", "state", "cause_class", "seconds", "older_than"):
            if (value := getattr(command, name, None)) is not None:
                words.append(f"{name}={value!r}")
        words += self.place[1:] if self.place else ()
        words += [f"#{'.'.join(map(str, self.ordinals))}"] if self.ordinals else ()
        printer.text(f"<{' '.join(words)}>")


class Moves:
    """The moves of each kind in `KINDS`, for one model and an engine's capabilities."""

    def __init__(self, case: Case, capabilities: Iterable[str] = CAPABILITIES) -> None:
        self.case, self.capabilities = case, frozenset(capabilities)
        self._limited = not self.capabilities >= CAPABILITIES.keys()
        self._codes: dict[Place, list[str]] = {}

    def of(self, kind: str, view: ClientView) -> Iterator[Option]:
        for command, *where in KINDS[kind](self, view):
            if self.allows(command):
                yield Option(kind, command, *where)

    def allows(self, command: Command) -> bool:
        return not self._limited or needed_by_command(command) <= self.capabilities

    # Workers

    def _complete(self, view: ClientView) -> "_Found":
        return ((commands.Complete(work.id), *_where(work)) for work in view.work)

    def _fail(self, view: ClientView, retryable: bool = True) -> "_Found":
        """A person does not fail technically."""
        for work in view.work:
            if self._mode(work) != "user":
                message = f"{work.node} failed at {view.latest.now:g}"
                yield commands.Fail(work.id, message, retryable), *_where(work)

    def _fail_for_good(self, view: ClientView) -> "_Found":
        return self._fail(view, retryable=False)

    def _throw(self, view: ClientView) -> "_Found":
        for work in view.work:
            caught = self._caught((work.process, work.node))
            if caught or self._mode(work) != "user":
                for code in dict.fromkeys((*caught, UNKNOWN_CODE)):
                    yield commands.Throw(work.id, code), *_where(work)

    def _expire(self, view: ClientView) -> "_Found":
        jobs = (work for work in view.work if self._mode(work) == "job")
        return ((commands.Expire(work.id), *_where(work)) for work in jobs)

    def _mode(self, work: WorkView) -> str | None:
        return getattr(self.case.nodes.get((work.process, work.node)), "mode", None)

    def _caught(self, place: Place) -> list[str]:
        """The codes that are caught on the way out from here. In a callee, any caller's may be."""
        if place not in self._codes:
            catchers: list[Node] = []
            if around := self.case.around(place):
                process = self.case.by_id[place[0]]
                for node in around:
                    catchers += (*process.boundaries[node.id], *process.event_starts[node.scope])
            if place[0] != self.case.process:
                catchers += (node for at, node in self.case.nodes.items() if at[0] != place[0])
            triggers = (getattr(node, "trigger", None) for node in catchers)
            codes = {each.code or UNKNOWN_CODE for each in triggers if isinstance(each, Error)}
            self._codes[place] = sorted(codes)
        return self._codes[place]

    # The clock

    def _reach_deadline(self, view: ClientView) -> "_Found":
        return ((commands.Advance(gap),) for gap in self._gaps(view))

    def _stop_short(self, view: ClientView) -> "_Found":
        gaps = (gap for gap in self._gaps(view) if gap >= 0.5)
        return ((commands.Advance(gap - (1 if gap > 2 else 0.25)),) for gap in gaps)

    def _pause(self, view: ClientView) -> "_Found":
        """A little time, so that what happens next has another time than what came before."""
        yield (commands.Advance(min(_USUAL_WAITS[0], self.waits[-1])),)

    def _leap(self, view: ClientView) -> "_Found":
        """Past many deadlines at once, though not so far that a timer's loop runs for ever."""
        beyond = min(2 * sum(self.waits), 40 * self.waits[0]) + 1
        gap = next(iter(self._gaps(view)), None)
        seconds = _DAY if gap is None and view.active else (gap or 0) + beyond
        yield (commands.Advance(min(seconds, commands.MAX_SECONDS)),)

    def _gaps(self, view: ClientView) -> list[float]:
        """The time to the next deadline, if there is one."""
        if view.deadline is None or not view.active:
            return []
        return [min(max(view.deadline - view.latest.now, 0), commands.MAX_SECONDS)]

    @cached_property
    def waits(self) -> list[float]:
        """The lengths of time that the model waits for, shortest first. It is never empty."""
        waits: set[float] = set()
        policies = [self.case.incident_policy]
        for node in self.case.nodes.values():
            policies.append(getattr(node, "incident_policy", None))
            if getattr(node, "mode", None) == "job":
                policies.append(getattr(node, "job_policy", None) or DEFAULT_JOB_POLICY)
            if isinstance(timer := getattr(node, "trigger", None), Timer):
                waits.update(_lengths(timer))
        waits.update(wait for each in policies if each for wait in each.waits[: each.retries])
        return sorted(waits - {0} or _USUAL_WAITS)

    # The world outside

    def _message(self, view: ClientView) -> "_Found":
        for name, key, place in self._awaited(view, Message):
            keyed = key if "message.key" in self.capabilities else None
            yield commands.SendMessage(name, key=keyed), place

    def _signal(self, view: ClientView) -> "_Found":
        return ((commands.SendSignal(name), at) for name, _, at in self._awaited(view, Signal))

    def _awaited(self, view: ClientView, kind: type) -> list[tuple[str, str | None, Place]]:
        """Where the engine does not show its subscriptions, all that the model names."""
        if (shown := view.subscriptions) is None:
            return self._named[kind] if view.active else []
        wanted = (each for each in shown if each.kind == kind.__name__.lower())
        return [(each.name, each.key, (each.process, each.node)) for each in wanted]

    @cached_property
    def _named(self) -> dict[type, list[tuple[str, str | None, Place]]]:
        named: dict[type, list[tuple[str, str | None, Place]]] = {Message: [], Signal: []}
        for place, node in self.case.nodes.items():
            event = getattr(node, "trigger", None)
            if isinstance(event, Message | Signal) and event.name.constant:
                named[type(event)].append((str(event.name.evaluate({})), None, place))
        return named

    def _fire_boundary(self, view: ClientView) -> "_Found":
        """Set off a boundary of an activity that is seen to be under way. A timer's whole length
        is sure to be enough. An error boundary is set off by a throw.
        """
        busy = {(work.process, work.node) for work in view.work}
        busy |= {(self.case.process, each.node) for each in view.waiting}
        hosts = {(at[0], node.id) for at in busy for node in self.case.around(at)}
        hosts |= {(self.case.process, token.node) for token in view.latest.tokens or ()}
        for place, node in self.case.nodes.items():
            if isinstance(node, BoundaryEvent) and (place[0], node.attached_to) in hosts:
                if isinstance(node.trigger, Timer):
                    yield commands.Advance(min(max(_lengths(node.trigger)), _DAY)), place
                else:
                    events = (*self._message(view), *self._signal(view))
                    yield from (each for each in events if each[1:] == (place,))

    # The operator

    def _retry(self, view: ClientView) -> "_Found":
        return ((commands.Retry(each.id), *self._at(each)) for each in view.waiting)

    def _resolve(self, view: ClientView) -> "_Found":
        return ((commands.Resolve(each.id), *self._at(each)) for each in view.waiting)

    def _give_up(self, view: ClientView) -> "_Found":
        return ((commands.GiveUp(each.id), *self._at(each)) for each in view.waiting)

    def _at(self, incident: IncidentView) -> tuple[Place, tuple[int, ...]]:
        return (self.case.process, incident.node), ordinals_of(incident)

    def _cancel(self, view: ClientView) -> "_Found":
        return [(commands.Cancel(),)] if view.active else []

    def _compensate(self, view: ClientView) -> "_Found":
        return [(commands.Cancel(compensate=True),)] if view.active else []

    def _query(self, view: ClientView) -> "_Found":
        for each in view.incidents:
            age = view.latest.now - (each.first_failed_at or 0)
            yield (commands.Query(node=each.node),)
            yield (commands.Query(state=each.state),)
            yield (commands.Query(cause_class=each.cause_class),)
            yield (commands.Query(older_than=age),)
            yield (commands.Query(older_than=age + 1),)
            yield (commands.Query(node=each.node, state="open"),)
            yield (commands.Query(cause_class="task_error", older_than=age),)

    # Crashes

    def _restart(self, view: ClientView) -> "_Found":
        yield (commands.Restart(),)

    def _corrupt(self, view: ClientView) -> "_Found":
        return ((commands.Corrupt(work.id), *_where(work)) for work in view.work)

    # What must be refused

    def _late_outcome(self, view: ClientView) -> "_Found":
        for work in view.withdrawn:
            yield commands.Complete(work.id), *_where(work)
            yield commands.Fail(work.id), *_where(work)

    def _late_act(self, view: ClientView) -> "_Found":
        for each in view.incidents:
            if each.state not in WAITING:
                for act in (commands.Retry, commands.Resolve, commands.GiveUp):
                    yield act(each.id), *self._at(each)

    def _refused(self, view: ClientView) -> "_Found":
        yield from self._late_outcome(view)
        if view.withdrawn:
            yield (commands.Throw(view.withdrawn[-1].id, UNKNOWN_CODE),)
            yield (commands.Expire(view.withdrawn[-1].id),)
        yield from self._late_act(view)
        for work in view.work[:1]:
            if self._mode(work) != "job":
                yield commands.Expire(work.id), *_where(work)
        if not view.active:
            yield (commands.Cancel(compensate=bool(view.incidents)),)
        if self._named[Message]:
            yield (commands.SendMessage(UNKNOWN_ID),)
        kinds = (commands.Retry, commands.Resolve, commands.GiveUp, commands.Complete)
        unknown = list(filter(self.allows, (kind(UNKNOWN_ID) for kind in kinds)))
        yield (unknown[(len(view.withdrawn) + len(view.incidents)) % len(unknown)],)


_Found = Iterable[tuple[Command] | tuple[Command, Place] | tuple[Command, Place, tuple[int, ...]]]

KINDS: dict[str, Callable[[Moves, ClientView], _Found]] = {
    "complete": Moves._complete,
    "fail": Moves._fail,
    "fail_for_good": Moves._fail_for_good,
    "throw": Moves._throw,
    "expire": Moves._expire,
    "retry": Moves._retry,
    "resolve": Moves._resolve,
    "give_up": Moves._give_up,
    "message": Moves._message,
    "signal": Moves._signal,
    "reach_deadline": Moves._reach_deadline,
    "fire_boundary": Moves._fire_boundary,
    "stop_short": Moves._stop_short,
    "pause": Moves._pause,
    "leap": Moves._leap,
    "cancel": Moves._cancel,
    "compensate": Moves._compensate,
    "query": Moves._query,
    "restart": Moves._restart,
    "corrupt": Moves._corrupt,
    "late_outcome": Moves._late_outcome,
    "late_act": Moves._late_act,
    "refused": Moves._refused,
}


def _where(work: WorkView) -> tuple[Place, tuple[int, ...]]:
    return (work.process, work.node), ordinals_of(work)


def _lengths(timer: Timer) -> Iterable[float]:
    if timer.when.constant:
        with suppress(ValueError):
            schedule = times.schedule(timer.form, str(timer.when.evaluate({})), now=0)
            return schedule.first, schedule.interval or 0
    return _USUAL_WAITS
