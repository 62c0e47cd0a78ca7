"""What has happened to an instance: recording it from each step, and telling it.

A commit stores one packed list for each instance, `(time, events)`. An event is a tuple of what
happened, the id of its execution, and details. None holds a variable's value or an exception's
text. Names, ordinals and retries are worked out only when a history is read.
"""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import msgspec
from attrs import define, evolve, field

from unstuck.engine.core import State, Step
from unstuck.engine.core.step import Sent
from unstuck.engine.runtime.names import incident_id
from unstuck.engine.runtime.records import Occurrence, Visit
from unstuck.engine.stores.errors import DamagedError
from unstuck.models.process import Process
from unstuck.models.records import TOP, Execution, Instance
from unstuck.spec import EXECUTION, INCIDENT, INSTANCE, JOB, TRACK
from unstuck.spec.incident import FACTS

Event: TypeAlias = tuple[Any, ...]
# The first event of an instance that is older than its store's format.
UPGRADED = "upgraded"
# In memory several commits may share a list. This event has the time of those after it.
LATER = "later"

pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(tuple[float, list[tuple[Any, ...]]]).decode

_ENTERED = EXECUTION.beginning
# The edges that need only their execution's id.
_PLAIN = {
    **{it: it.target for it in EXECUTION.table.values() if it.target in EXECUTION.final},
    **{it: "resolved" for it in EXECUTION.table.values() if it.trigger == "resolve"},
    EXECUTION.table["executing", "merge"]: "merged",
    TRACK.table["running", "fail"]: "failed",
    JOB.table["backing_off", "offer"]: "offered_again",
}
_FAILED_TRIES = {JOB.table["locked", trigger] for trigger in ("back_off", "exhaust")}
_DETAILED = {*_FAILED_TRIES, INCIDENT.beginning, *INCIDENT.table.values(), *INSTANCE.table.values()}
_RECORDED = frozenset({_ENTERED, *_PLAIN, *_DETAILED})


def record(events: list[Event], step: Step) -> None:
    """This runs at every step, so the usual edges take no call."""
    facts = 0
    for edge, instance, execution in step.trace:
        if edge not in _RECORDED:
            continue
        if edge is _ENTERED and execution.node:
            events += [
                ("entered", execution.id, execution.parent, execution.node, execution.ordinal)
            ]
        elif edge is _ENTERED:
            events += [_opened(instance, execution)]
        elif edge in _PLAIN:
            events += [(_PLAIN[edge], execution.id)]
        elif edge in _FAILED_TRIES:
            events += [("try_failed", execution.id, step.origin.error_type, step.origin.who)]
        elif edge.lifecycle == INSTANCE.name:
            events += [("instance", execution.id, edge.target)]
        else:
            action, incident, cause_class = step.facts[facts]
            facts += 1
            events += [("incident", execution.id, action, incident.id, cause_class)]
    if step.sent:
        # A child that threw one may have ended since, and is then only in the trace.
        versions = {(instance.process, instance.version) for _, instance, _ in step.trace}
        models = [step.resolver.process(*each) for each in versions]
        events += [("sent", TOP, title(sent, models)) for sent in step.sent]


def title(sent: Sent, models: Iterable[Process]) -> str:
    """A name that none of the models spells out was made from variables, so it is left out."""
    is_fixed = any(sent.name in each.fixed_names for each in models)
    return f"{sent.kind} {sent.name if is_fixed else 'with a computed name'}"


def snapshot(state: State) -> list[Event]:
    """What later events refer to, for an instance that has no history yet."""
    events: list[Event] = [(UPGRADED, TOP)]
    for _, each in sorted(state.executions.rows.items()):
        entered = ("entered", each.id, each.parent, each.node, each.ordinal)
        events.append(entered if each.node else _opened(state.instances.rows[each.id], each))
    return events


def _opened(instance: Instance, root: Execution) -> Event:
    return "opened", root.id, root.parent, instance.process, instance.version


def unpacked(stored: Iterable[bytes]) -> Iterator[tuple[float, Event]]:
    for each in stored:
        try:
            at, events = _unpack(each)
        except (ValueError, TypeError):
            raise DamagedError("a part of its history cannot be read") from None
        for event in events:
            if event[0] == LATER:
                at = event[1]
            else:
                yield at, event


@define
class Place:
    """An execution, as far as the events have told of it. `entry` is its visit's position."""

    process: str
    version: int
    node: str | None
    ordinals: tuple[int, ...] = ()
    calls: tuple[str, ...] = ()
    call: int | None = None  # the top-level instance's call that it is within
    entry: int | None = None


@define
class Replay:
    """The entries that events add up to. Their nodes have no names yet."""

    instance: str
    entries: list[Visit | Occurrence] = field(factory=list)
    places: dict[int, Place] = field(factory=dict)
    since: float | None = None

    def take(self, at: float, event: Event) -> None:
        what, number, *details = event
        if what == UPGRADED:
            self.since = at
        elif what == "opened":
            self._open(at, number, *details)
        elif what == "entered":
            self._enter(at, number, *details)
        elif (place := self.places.get(number)) is None:
            pass  # The instance was damaged when its store was upgraded.
        elif not details:
            self._mark(place, at, what)
        else:
            self._note(place, at, what, *details)

    def _open(self, at: float, number: int, parent: int, process: str, version: int) -> None:
        place, caller = Place(process, version, None), self.places.get(parent)
        if caller is not None:
            place.ordinals, place.calls = caller.ordinals, (*caller.calls, str(caller.node))
            place.call = caller.call or parent
        self.places[number] = place
        if at != self.since:
            self._add(place, at, "called" if parent else "started", f"version {version}")

    def _enter(self, at: float, number: int, parent: int, node: str, ordinal: int | None) -> None:
        if (scope := self.places.get(parent)) is not None:
            ordinals = scope.ordinals if ordinal is None else (*scope.ordinals, ordinal)
            entry = len(self.entries)
            self.places[number] = evolve(scope, node=node, ordinals=ordinals, entry=entry)
            self.entries.append(Visit(at, scope.process, node, "", ordinals, scope.calls, ordinal))

    def _mark(self, place: Place, at: float, what: str) -> None:
        """The first outcome stands: what is skipped or fails is then completed or cancelled."""
        if place.entry is None or not isinstance(visit := self.entries[place.entry], Visit):
            return
        if what in ("offered_again", "retried"):
            self.entries[place.entry] = evolve(visit, retries=visit.retries + 1)
        elif visit.outcome is None:
            self.entries[place.entry] = evolve(visit, outcome=what, left_at=at)  # type: ignore[arg-type]
        if what == "offered_again":
            self._add(place, at, "tried_again")

    def _note(self, place: Place, at: float, what: str, detail: str | None, *more: Any) -> None:
        if what == "incident":
            assert detail is not None
            if detail in (FACTS["retrying"], FACTS["dead_lettered"]):
                self._mark(place, at, detail)
            incident = incident_id(self.instance, more[0])
            cause_class = more[1] if detail == FACTS["open"] else None
            self._add(place, at, f"incident_{detail}", cause_class, incident=incident)
        elif what == "instance":
            self._add(place, at, "compensating" if detail == "compensating" else "ended", detail)
        else:
            self._add(place, at, what, detail, *more)

    def _add(self, place: Place, at: float, kind: str, *details: Any, **named: Any) -> None:
        where = place.process, place.node, "", place.ordinals, place.calls
        self.entries.append(Occurrence(at, kind, *where, *details, **named))
