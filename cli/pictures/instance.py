"""What the page of a stored instance shows. The console serves it, and `show --html` saves it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any

from attrs import evolve

from unstuck.cli.console import counted
from unstuck.cli.pictures.drawing.diagrams import Diagram
from unstuck.cli.pictures.drawing.models import diagrams_of
from unstuck.cli.pictures.marks import Mark, marks_of
from unstuck.cli.pictures.overlays import Marks
from unstuck.cli.pictures.pages import page
from unstuck.engine import Engine, Incident, InstanceStory, Visit
from unstuck.invariants.search.case import Place
from unstuck.models.observation import IncidentView, Observation, Section
from unstuck.models.process import Process
from unstuck.spec.incident import INCIDENT, UNSETTLED

MOST_INCIDENTS, MOST_ROWS = 10, 50
ENTRIES_TO_A_PAGE, ENTRIES_SAVED = 200, 5_000
_GRAPHVIZ = Lock()  # It keeps global state, and the console serves on many threads.


def saved_instance_page(engine: Engine, name: str, is_incident: bool, data: bool) -> bytes:
    instance = engine.incident(name).instance if is_incident else name
    shown = instance_context(engine, instance, name if is_incident else None, data, ENTRIES_SAVED)
    return page("console/instance", live=False, can_act=False, now=engine.now(), **shown)


def instance_context(
    engine: Engine,
    name: str,
    incident: str | None,
    data: bool,
    most_entries: int = ENTRIES_TO_A_PAGE,
    before: int | None = None,
) -> dict[str, Any]:
    """The given `incident` comes first. Without `data`, no variable's value reaches the template.

    The history is shown up to the entry `before`, or to its end.
    """
    instance = engine.instance(name)
    listed = [
        each.id
        for states in (["open"], set(UNSETTLED) - {"open"}, INCIDENT.states.keys() - UNSETTLED)
        for each in engine.incidents(instance=instance.id, state=states, limit=MOST_INCIDENTS)
    ]
    ids = list(dict.fromkeys([incident, *listed] if incident else listed))[:MOST_INCIDENTS]
    incidents = [engine.incident(each, data=data) for each in ids]
    unsettled = engine.incidents(instance=instance.id, state=UNSETTLED)
    history = engine.history(instance.id)
    visits, end = history.visits, len(history.entries)
    end = end if before is None else min(before, end)
    start = max(end - most_entries, 0)

    # A store does not say which version of a called process ran, so the latest is drawn.
    latest = engine.processes()
    versions = {instance.process: instance.version}
    versions |= {it.process: latest[it.process] for it in visits if it.process not in versions}
    models = {process: engine.model(process, version) for process, version in versions.items()}
    variables = instance.variables if data else dict.fromkeys(instance.variables)
    waits = instance.subscriptions
    if not data:  # A correlation key is a variable's value.
        waits = tuple(evolve(each, key=None) for each in waits)
    return {
        "instance": evolve(instance, variables=variables, subscriptions=waits),
        "data": data,
        "model": models[instance.process],
        "names": {(it.id, node.id): node.name for it in models.values() for node in it.nodes},
        "chosen": incident,
        "incidents": incidents,
        "more_incidents": engine.count_incidents(instance=instance.id) - len(incidents),
        "work": engine.work(instance=instance.id, limit=MOST_ROWS),
        "notices": engine.notices(instance=instance.id, limit=MOST_ROWS),
        "history": history,
        "start": start,
        "end": end,
        "diagrams": deployed_diagrams(engine, versions),
        "visited": dict.fromkeys((each.process, each.node) for each in visits),
        "marks": _marks(instance, unsettled, visits),
    }


def deployed_diagrams(engine: Engine, versions: dict[str, int]) -> list[Diagram]:
    """Of these processes, each at its version, as their modeller drew them."""
    models = tuple(engine.model(*each) for each in versions.items())
    return _drawn(models, tuple(engine.diagram(*each) for each in versions.items()))


@lru_cache(32)
def _drawn(models: tuple[Process, ...], files: tuple[bytes | None, ...]) -> list[Diagram]:
    with _GRAPHVIZ:
        return diagrams_of(models, dict.fromkeys(filter(None, files)))


def _marks(
    instance: InstanceStory, incidents: Iterable[Incident], visits: Sequence[Visit]
) -> Marks:
    """Where the instance is now, and on the other nodes what was unusual about passing them."""
    by_place: dict[Place, list[Visit]] = defaultdict(list)
    for visit in visits:
        by_place[visit.process, visit.node].append(visit)
    marks = {place: mark for place, own in by_place.items() if (mark := _past_mark(own))}
    if instance.status == "active":
        # Of an incident's section, the marks use only the ordinal.
        views = tuple(
            IncidentView(it.id, it.node, it.state, iteration=Section("parallel", 0, 0, it.ordinal))
            for it in incidents
        )
        seen = Observation(None, 0, instance.status, (), views, tokens=instance.tokens)
        marks |= marks_of(seen, instance.process)
    return {place: [(mark, None)] for place, mark in marks.items()}


def _past_mark(visits: Sequence[Visit]) -> Mark | None:
    last, retries = visits[-1], max(each.retries for each in visits)
    if last.outcome is None:
        return Mark("token", tokens=1)
    if any(each.outcome == "resolved" for each in visits):
        return Mark("skipped", "skipped")
    if last.outcome in ("failed", "dead_lettered"):
        return Mark("dead_lettered", "failed" if last.outcome == "failed" else "given up")
    if last.outcome == "cancelled":
        return Mark("ended", "cancelled")
    return Mark("completed", f"retried {counted(retries, 'time')}") if retries else None
