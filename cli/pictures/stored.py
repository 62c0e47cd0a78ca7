"""The report of `show`: what a store has kept of an instance's incidents, as a story.

A store keeps failures, acts and closings, and not every step. So the earlier steps show only the
incidents, and the last one shows the instance as it is now.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from unstuck.cli.operating.output import moment
from unstuck.cli.operating.tables import with_type
from unstuck.cli.pictures.drawing.lifecycles import chart
from unstuck.cli.pictures.drawing.models import diagrams_of
from unstuck.cli.pictures.marks import marks_of
from unstuck.cli.pictures.pages import page
from unstuck.cli.pictures.playback import Frame, Playback
from unstuck.cli.pictures.samples import Sample
from unstuck.cli.pictures.timeline import timeline_of
from unstuck.engine import Engine, IncidentStory, InstanceStory
from unstuck.invariants.story import Told
from unstuck.models.commands import Query
from unstuck.models.observation import IncidentState, IncidentView, Observation
from unstuck.models.process import Process
from unstuck.models.values import FrozenMap
from unstuck.spec.incident import INCIDENT, UNSETTLED
from unstuck.spec.lifecycle import in_words

MOST_INCIDENTS, MOST_EVENTS = 12, 200
_ACTS: dict[str, tuple[str, IncidentState]] = {
    "retry": ("retries", "retrying"),
    "resolve": ("resolves", "resolved"),
    "give_up": ("gives up on", "dead_lettered"),
}


class _Event(NamedTuple):
    """`view` is the incident afterwards, if there is one yet."""

    at: float
    incident: str
    told: Told
    view: IncidentView | None
    detail: str = ""
    is_failure: bool = False
    variables: FrozenMap | None = None


def show_report(engine: Engine, name: str, is_incident: bool, data: bool) -> bytes:
    """Variables are left out unless there is `data`."""
    if is_incident:
        incidents = [engine.incident(name, data=data)]
        instance, found = engine.instance(incidents[0].instance), 1
    else:
        instance = engine.instance(name)
        listed = [
            each
            for state in sorted(INCIDENT.states, key=lambda it: it not in UNSETTLED)
            for each in engine.incidents(instance=instance.id, state=state, limit=MOST_INCIDENTS)
        ]
        incidents = [engine.incident(each.id, data=data) for each in listed[:MOST_INCIDENTS]]
        found = engine.count_incidents(instance=instance.id)
    process = engine.model(instance.process, instance.version)
    return page(
        "show",
        root=None,
        subject=incidents[0] if is_incident else None,
        instance=evolve(instance, variables={}),
        started=moment(instance.started_at),
        left_out=found - len(incidents),
        data=data,
        playback=_playback(process, instance, incidents, engine.now(), data),
    )


def _playback(
    process: Process,
    instance: InstanceStory,
    incidents: Sequence[IncidentStory],
    now: float,
    data: bool,
) -> Playback:
    names = {(process.id, node.id): node.name for node in process.nodes}
    began = instance.started_at
    events = [it for each in incidents for it in _events(each, names.get((process.id, each.node)))]
    events.sort(key=lambda each: each.at)
    views: dict[str, IncidentView] = {}
    steps = []
    earlier, events = events[:-MOST_EVENTS], events[-MOST_EVENTS:]
    views |= {event.incident: event.view for event in earlier if event.view}
    for event in events:
        views |= {event.incident: event.view} if event.view else {}
        seen = Observation(None, _since(began, event.at), "active", (), tuple(views.values()))
        steps.append(
            (event.told, moment(event.at), event.detail, evolve(seen, variables=event.variables))
        )
    current = tuple(
        evolve(_view(each), retry_at=each.retry_at and _since(began, each.retry_at))
        for each in incidents
    )
    seen = Observation(None, _since(began, now), instance.status, (), current)
    seen.tokens, seen.variables = instance.tokens, FrozenMap(instance.variables) if data else None
    changed = sorted({name for each in incidents for name in each.changed})
    changes = [f"the instance is {instance.status}"]
    changes += [f"changed since the last attempt: {', '.join(changed)}"] if changed else []
    changes += [f"the first {len(earlier):,} events are left out"] if earlier else []
    steps.append((Told("Now.", tuple(changes)), moment(now), "", seen))

    frames = [
        Frame(
            number,
            told,
            note or "",
            seen,
            tuple(marks_of(seen, process.id).items()),
            tuple(("incident", each.state, 1) for each in seen.incidents),
            detail=detail,
        )
        for number, (told, note, detail, seen) in enumerate(steps, start=1)
    ]
    timeline = timeline_of([Sample(it.number, Query(), it.seen) for it in frames], process.id)
    lanes = {lane.subject.id: lane for lane in timeline.rows}
    for column, event in enumerate(events, start=1):
        if event.is_failure:
            lanes[event.incident].events[column] = "fails"
    diagrams = diagrams_of([process])
    return Playback(
        process.id, names, diagrams, frames, timeline, [chart(INCIDENT.name)], None, False
    )


def _events(story: IncidentStory, name: str | None) -> Iterator[_Event]:
    """At one time, an act comes before the attempt that it starts and after the one before."""
    ordinals = f" #{'.'.join(map(str, story.ordinals))}" if story.ordinals else ""
    place, final = f'"{name or story.node}"{ordinals}', _view(story)
    acts, view = [act for act in story.acts if act.action in _ACTS], None

    def acted(until: float) -> Iterator[_Event]:
        while view and acts and acts[0].at <= until:
            act = acts.pop(0)
            verb, state = _ACTS[act.action]
            changes = [f"because: {act.why}"] if act.why else []
            changes += [f"it sets {', '.join(act.variables)}"] if act.variables else []
            told = Told(
                f"{act.who or 'An operator'} {verb} the incident at {place}.", tuple(changes)
            )
            yield _Event(act.at, story.id, told, evolve(view, state=state))
            if until < float("inf"):
                return

    for number, attempt in enumerate(story.history, story.attempts - len(story.history) + 1):
        *backed_off, last = attempt.executions or [None]
        yield from acted(attempt.executions[0].at if attempt.executions else attempt.failed_at)
        for each in filter(None, backed_off):
            told = Told(f"The work at {place} fails.", (with_type(each.error_type, each.message),))
            retrying = view and evolve(view, state="retrying")
            yield _Event(each.at, story.id, told, retrying, each.traceback or "", True)
        cause = attempt.causes[-1]
        view = evolve(final, state="open", attempts=number, cause=cause.message)
        view.cause_class = attempt.causes[0].cause_class
        changes = [with_type(last.error_type, last.message) if last else cause.message]
        changes += ["the work may have had its effect"] if last and last.outcome_unknown else []
        changes += ["an incident is raised" if number == 1 else "the incident is open again"]
        told = Told(f"Attempt {number} at {place} fails.", tuple(changes))
        saw = FrozenMap(story.snapshot) if story.snapshot and number == story.attempts else None
        yield _Event(
            attempt.failed_at, story.id, told, view, (last and last.traceback) or "", True, saw
        )
    yield from acted(float("inf"))
    if story.closed_at is not None and story.closed_by != "operator":
        why = story.reason or "a retry got through"
        told = Told(f"The incident at {place} is {in_words(story.state)}.", (why,))
        yield _Event(story.closed_at, story.id, told, final)


def _view(story: IncidentStory) -> IncidentView:
    return IncidentView(
        story.id,
        story.node,
        story.state,
        story.cause_class,
        story.cause,
        story.attempts,
        iteration=story.iteration,
        ordinals=story.ordinals,
    )


def _since(began: float, at: float) -> float:
    return round(max(at - began, 0), 1)
