"""`unstuck instances`, `incidents`, `tasks` and `audit`: oldest first, a page at a time."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from unstuck.cli.operating import options as o
from unstuck.cli.operating.opening import opened
from unstuck.cli.operating.output import answer, fields_of, moment, note, span, table
from unstuck.cli.operating.tables import act_table, incident_table, instance_table, labelled

if TYPE_CHECKING:
    from unstuck.engine import Work


def instances(
    process: o.Process = None,
    status: Annotated[
        str | None, typer.Option(metavar="NAME", help="active, completed, failed or terminated.")
    ] = None,
    key: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only with this instance key.")
    ] = None,
    at: o.At = None,
    waiting_for: o.WaitingFor = None,
    with_incidents: o.WithIncidents = False,
    stalled: o.Stalled = False,
    limit: o.Limit = o.PAGE,
    after: o.After = None,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """List instances."""
    with opened(db) as engine:
        found = engine.instances(
            process=process,
            status=status,
            key=key,
            has_incidents=with_incidents or None,
            stalled=stalled or None,
            at=at,
            waiting_for=waiting_for,
            after=after,
            limit=limit + 1,
        )
    _page(as_json, "instances", found, limit, instance_table(found[:limit]))


def incidents(
    state: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="open, retry_scheduled, retrying, dead_lettered (these four by default),"
            " resolved, overtaken or all. It can be repeated.",
        ),
    ] = None,
    process: o.Process = None,
    instance: o.Instance = None,
    node: o.Node = None,
    cause_class: o.CauseClass = None,
    error_type: o.ErrorType = None,
    text: o.Text = None,
    older_than: o.OlderThan = None,
    limit: o.Limit = o.PAGE,
    after: o.After = None,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """List incidents, dead letters included."""
    from unstuck.spec.incident import UNSETTLED

    with opened(db) as engine:
        now = engine.now()
        found = engine.incidents(
            state=None if state and "all" in state else state or UNSETTLED,
            process=process,
            instance=instance,
            node=node,
            cause_class=cause_class,
            error_type=error_type,
            text=text,
            older_than=older_than,
            after=after,
            limit=limit + 1,
        )
    _page(as_json, "incidents", found, limit, incident_table(found[:limit], now))


def tasks(
    process: o.Process = None,
    instance: o.Instance = None,
    node: o.Node = None,
    assignee: Annotated[str | None, typer.Option(metavar="NAME", help="Only this one's.")] = None,
    group: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only for this candidate group.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="At most so many.")] = o.PAGE,
    data: o.Data = False,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """List the user tasks that wait for a person."""
    import json

    with opened(db) as engine:
        now = engine.now()
        found = engine.user_tasks(
            process=process,
            instance=instance,
            node=node,
            assignee=assignee,
            group=group,
            limit=limit + 1,
        )
        shown = [fields_of(each) for each in found[:limit]]
        rows = [_task_row(each, now) for each in found[:limit]]
        for task, row in zip(shown, rows, strict=True) if data else ():
            task["variables"] = engine.variables_of(task["id"])
            row.append(json.dumps(task["variables"], ensure_ascii=False))
    lines = table(
        "id instance_key process node age assignee groups due form" + " variables" * data, rows
    )
    answer(as_json, shown, lines if found else ["No user tasks."])
    if len(found) > limit:
        note("There are more: raise --limit, or add a filter.")


def _task_row(task: "Work", now: float) -> list[object]:
    details = {
        "assignee": task.assignee,
        "candidate_groups": ",".join(task.candidate_groups) or None,
        "due_date": moment(task.due_date),
        "form_key": task.form_key,
    } | dict.fromkeys(task.unknown_details, "(failed)")
    node = labelled(task.node, task.node_name)
    return [task.id, task.key, task.process, node, span(now - task.since), *details.values()]


def audit(
    subject: Annotated[
        str | None,
        typer.Argument(metavar="SUBJECT", help="A process, a job type, an id or an instance key."),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The latest so many.")] = o.PAGE,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """List what operators did: who, when and why."""
    with opened(db) as engine:
        acts = engine.audit(subject, limit=limit + 1)
    answer(as_json, acts[-limit:], act_table(acts[-limit:]) if acts else ["No acts."])
    if len(acts) > limit:
        note("There are earlier ones: raise --limit.")


def _page(as_json: bool, what: str, found: Sequence[Any], limit: int, lines: Iterable[str]) -> None:
    """`found` has one more than the limit if another page follows."""
    answer(as_json, found[:limit], lines if found else [f"No {what}."])
    if len(found) > limit:
        note(f"There are more: add --after {found[limit - 1].id}")
