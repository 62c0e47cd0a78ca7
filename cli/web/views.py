"""The pages that only look."""

from contextlib import suppress
from typing import Any

from starlette.responses import Response

from unstuck.cli.console import counted
from unstuck.cli.pictures.instance import deployed_diagrams, instance_context
from unstuck.cli.pictures.marks import Mark
from unstuck.cli.pictures.pages import link
from unstuck.cli.web.context import Context, redirect
from unstuck.engine import IncidentGroup, NodeCount, NotFoundError
from unstuck.spec.incident import UNSETTLED

PAGE, MOST_GROUPS, MOST_ACTS = 50, 25, 200
INCIDENT_FILTERS = ("process", "node", "instance", "cause_class", "error_type", "text")


def overview(context: Context) -> Response:
    engine, wait = context.engine, context.query.get("waiting_for", "1d")
    status = engine.status()
    pressing = sorted(status.incidents, key=lambda each: each.state != "open")[:MOST_GROUPS]
    groups = [
        (group, filters := _filters_of(group), engine.incidents(**filters, limit=1))
        for group in pressing
    ]
    return context.page(
        "overview",
        status=status,
        groups=groups,
        wait=wait,
        waits=engine.long_waits(wait)[:PAGE],
    )


def search(context: Context) -> Response:
    """An instance key first, then an id, and then words in an error."""
    engine, text = context.engine, context.query.get("q", "")
    # What is pasted often brings a space with it.
    for name in filter(None, dict.fromkeys((text, text.strip()))):
        if len(found := engine.instances(key=name, limit=2)) > 1:
            return redirect("instances", key=name)
        with suppress(NotFoundError):
            return redirect("instance", id=found[0].id if found else engine.instance(name).id)
        with suppress(NotFoundError):
            return redirect("instance", incident=engine.incident(name).id)
    if text.strip() and engine.incidents(text=text.strip(), state=UNSETTLED, limit=1):
        return redirect("incidents", text=text.strip())
    return context.page("search", 404, text=text.strip())


def incidents(context: Context) -> Response:
    engine, state = context.engine, context.query.get("state")
    filters: dict[str, Any] = context.given(*INCIDENT_FILTERS)
    states = None if state == "all" else state or UNSETTLED
    return context.page(
        "incidents",
        filters=filters,
        found=engine.incidents(
            **filters, state=states, after=context.query.get("after"), limit=PAGE + 1
        ),
        count=engine.count_incidents(**filters, state=states),
        processes=engine.processes(),
        PAGE=PAGE,
    )


def instances(context: Context) -> Response:
    filters: dict[str, Any] = context.given(
        "process", "status", "key", "at", "waiting_for", "after"
    )
    if "stalled" in context.query:
        filters["stalled"] = True
    found = context.engine.instances(**filters, limit=PAGE + 1)
    return context.page("instances", found=found, processes=context.engine.processes(), PAGE=PAGE)


def instance(context: Context) -> Response:
    engine, query = context.engine, context.query
    incident, before = query.get("incident"), query.get("before", "")[:12]
    name = engine.incident(incident).instance if incident else query.get("id", "")
    last = int(before) if before.isdecimal() else None
    shown = instance_context(engine, name, incident, context.show_variables, before=last)
    return context.page("instance", **shown)


def processes(context: Context) -> Response:
    engine = context.engine
    found = [
        (
            engine.model(process, version),
            version,
            engine.count_incidents(process=process, state="open"),
        )
        for process, version in engine.processes().items()
    ]
    return context.page("processes", found=found)


def process(context: Context) -> Response:
    engine, id = context.engine, context.query.get("id", "")
    latest = engine.processes()
    if id not in latest:
        raise NotFoundError(f"there is no process {id!r}")
    # The file may draw other processes too, and those must not seem to be empty.
    file = engine.diagram(id, latest[id]) or b""
    drawn = {id: latest[id]} | {
        other: version
        for other, version in latest.items()
        if other.encode() in file and engine.diagram(other, version) == file
    }
    counts = {each: engine.node_counts(each) for each in drawn}
    return context.page(
        "process",
        model=engine.model(id, latest[id]),
        version=latest[id],
        counts=counts[id],
        diagrams=deployed_diagrams(engine, drawn),
        marks={(it.process, it.node): [(_mark(it), None)] for own in counts.values() for it in own},
    )


def audit(context: Context) -> Response:
    return context.page("audit", acts=context.engine.audit(limit=MOST_ACTS), MOST_ACTS=MOST_ACTS)


def _filters_of(group: IncidentGroup) -> dict[str, Any]:
    return {
        "process": group.origin_process,
        "node": group.origin_node,
        "cause_class": group.cause_class,
        "error_type": group.error_type,
        "state": group.state,
    }


def _mark(count: NodeCount) -> Mark:
    if count.incidents:
        to = link("incidents", process=count.process, node=count.node)
        return Mark("open", counted(count.incidents, "incident"), count.tokens, link=to)
    to = link("instances", process=count.process, at=count.node)
    return Mark("token", tokens=count.tokens, link=to)
