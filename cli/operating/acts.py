"""`unstuck retry`, `resolve`, `give-up`, `cancel` and `migrate`: deciding what comes next."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from unstuck.cli.console import counted, misuse
from unstuck.cli.operating import bulk
from unstuck.cli.operating import options as o
from unstuck.cli.operating.naming import incident_named
from unstuck.cli.operating.opening import confirm_at_a_terminal, given_variables, opened
from unstuck.cli.operating.output import answer
from unstuck.cli.operating.tables import labelled, with_type

if TYPE_CHECKING:
    from unstuck.engine import Engine, Incident

State = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="open (the default) or retry_scheduled, or both."),
]
AllIncidents = Annotated[bool, typer.Option("--all", help="Every open incident.")]
AllInstances = Annotated[bool, typer.Option("--all", help="Every active instance.")]
Rate = Annotated[str, typer.Option(metavar="N/s", help="The pace of an act on many.")]


def retry(
    incident: Annotated[str | None, o.INCIDENT] = None,
    variables: o.Variables = None,
    same_variables: Annotated[
        bool,
        typer.Option("--same-variables", help="Write --variables into more than one instance."),
    ] = False,
    latest: Annotated[
        bool, typer.Option("--latest", help="Move the instance to the newest deployment first.")
    ] = False,
    new_key: Annotated[
        bool,
        typer.Option("--new-key", help="Use a new idempotency key: the effect may happen again."),
    ] = False,
    who: o.Who = None,
    why: o.Why = None,
    everything: AllIncidents = False,
    state: State = None,
    process: o.Process = None,
    instance: o.Instance = None,
    node: o.Node = None,
    cause_class: o.CauseClass = None,
    error_type: o.ErrorType = None,
    text: o.Text = None,
    older_than: o.OlderThan = None,
    rate: Rate = "10/s",
    yes: o.Yes = False,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Execute the failed node again (Zeebe's "resolve").

    Name one incident, or choose many with filters or --all. For many, it shows how many there are,
    asks first, and paces the retries.
    """
    where = {"state": state, "process": process, "instance": instance, "node": node}
    cause = {"cause_class": cause_class, "error_type": error_type, "text": text}
    filters = bulk.filters_for(
        "incident", incident, everything, older_than=older_than, **where, **cause
    )
    with opened(db, module) as engine:
        how: dict[str, Any] = {"latest": latest, "new_key": new_key, "who": who, "why": why}
        how["variables"] = given = given_variables(variables)
        if incident is not None:
            incident = incident_named(engine, incident)
            engine.retry(incident, **how)
            _tell(engine, incident, "is retried", as_json)
            return
        found = bulk.waiting_incidents(engine, filters)
        instances = len({each.instance for each in found})
        if given and instances > 1 and not same_variables:
            misuse(
                f"--variables would write the same values into {instances:,} instances."
                " If you mean that, add --same-variables. Nothing was changed."
            )
        question = f"Retry {counted(len(found), 'incident')}"
        question += " on the latest version" * latest + " with new idempotency keys" * new_key
        if given:
            question += f", setting {', '.join(given)} in {counted(instances, 'instance')}"
        bulk.ask(question, len(found), rate, yes)
        act = partial(engine.retry_many, [each.id for each in found], rate=rate, **how)
        bulk.run(act, len(found), "incident", "Retried", as_json)


def resolve(
    incident: o.IncidentArgument,
    variables: o.Variables = None,
    output: Annotated[
        str | None,
        typer.Option(metavar="JSON", help="For an iteration: what fills its slot, or null."),
    ] = None,
    who: o.Who = None,
    why: o.Why = None,
    yes: o.Yes = False,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Go on WITHOUT executing the failed node.

    Use it when the work was done some other way. This is not Zeebe's "resolve", which executes the
    node again: that is `unstuck retry`.
    """
    from unstuck.models.variables_file import parse_value

    with opened(db, module) as engine:
        slot = {} if output is None else {"output": parse_value(output, "--output")}
        given, shown = given_variables(variables), engine.incident(incident_named(engine, incident))
        setting = f", setting {', '.join(given)}" if given else ""
        confirm_at_a_terminal(f"Go on WITHOUT executing {_place(shown)}{setting}?", yes)
        engine.resolve(shown.id, given, attempts=shown.attempts, who=who, why=why, **slot)
        _tell(engine, shown.id, "is resolved, and its node was not executed", as_json)


def give_up(
    incident: Annotated[str | None, o.INCIDENT] = None,
    who: o.Who = None,
    why: o.Why = None,
    everything: AllIncidents = False,
    state: State = None,
    process: o.Process = None,
    instance: o.Instance = None,
    node: o.Node = None,
    cause_class: o.CauseClass = None,
    error_type: o.ErrorType = None,
    text: o.Text = None,
    older_than: o.OlderThan = None,
    rate: Rate = "10/s",
    yes: o.Yes = False,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Close an incident as a dead letter.

    This cannot be undone. Its record is kept, and its scope can never complete. Name one incident,
    or choose many with filters or --all.
    """
    where = {"state": state, "process": process, "instance": instance, "node": node}
    cause = {"cause_class": cause_class, "error_type": error_type, "text": text}
    filters = bulk.filters_for(
        "incident", incident, everything, older_than=older_than, **where, **cause
    )
    with opened(db, module) as engine:
        if incident is not None:
            shown = engine.incident(incident_named(engine, incident))
            question = f"Give up on {_place(shown)} for good, so that its scope can never complete?"
            confirm_at_a_terminal(question, yes)
            engine.give_up(shown.id, attempts=shown.attempts, who=who, why=why)
            _tell(engine, shown.id, "is a dead letter, and blocks its scope", as_json)
            return
        found = {each.id: each.attempts for each in bulk.waiting_incidents(engine, filters)}
        bulk.ask(f"Give up on {counted(len(found), 'incident')} for good", len(found), rate, yes)
        act = partial(engine.give_up_many, found, rate=rate, who=who, why=why)
        bulk.run(act, len(found), "incident", "Gave up on", as_json)


def cancel(
    instance: Annotated[str | None, o.INSTANCE] = None,
    compensate: Annotated[
        bool, typer.Option("--compensate", help="First undo its completed work.")
    ] = False,
    who: o.Who = None,
    why: o.Why = None,
    everything: AllInstances = False,
    process: o.Process = None,
    at: o.At = None,
    waiting_for: o.WaitingFor = None,
    with_incidents: o.WithIncidents = False,
    stalled: o.Stalled = False,
    rate: Rate = "10/s",
    yes: o.Yes = False,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """End an instance. Its incidents are overtaken.

    Name one instance, or choose many with filters or --all.
    """
    where = {"process": process, "at": at, "waiting_for": waiting_for, "stalled": stalled}
    filters = bulk.filters_for(
        "instance", instance, everything, has_incidents=with_incidents, **where
    )
    manner = "after undoing completed work" if compensate else "WITHOUT undoing completed work"
    how: dict[str, Any] = {"compensate": compensate, "who": who, "why": why}
    with opened(db, module) as engine:
        if instance is None:
            found = engine.instances(status="active", **filters)
            bulk.preview_instances(found)
            bulk.ask(f"Cancel {counted(len(found), 'instance')} {manner}", len(found), rate, yes)
            ids = [each.id for each in found]
            act = partial(engine.cancel_many, ids, rate=rate, matching=filters, **how)
            bulk.run(act, len(found), "instance", "Cancelled", as_json)
            return
        shown = engine.instance(instance)
        confirm_at_a_terminal(f"Cancel {shown.key or shown.id} of {shown.process} {manner}?", yes)
        engine.cancel(shown.id, **how)
        now = engine.instance(shown.id)
    outcome = "ends once workers have undone its work" if now.status == "active" else "is cancelled"
    lines = [f"{now.id} {outcome}."]
    lines += [f"Not undone: {', '.join(now.uncompensated)}."] if now.uncompensated else []
    answer(as_json, {"id": now.id, "status": now.status, "uncompensated": now.uncompensated}, lines)


def migrate(
    instance: Annotated[str | None, o.INSTANCE] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say which can move, and why others cannot.")
    ] = False,
    who: o.Who = None,
    why: o.Why = None,
    everything: AllInstances = False,
    process: o.Process = None,
    at: o.At = None,
    waiting_for: o.WaitingFor = None,
    with_incidents: o.WithIncidents = False,
    stalled: o.Stalled = False,
    rate: Rate = "10/s",
    yes: o.Yes = False,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Move running instances to the latest version.

    Name one instance, or choose many with filters or --all. One that does not fit the new model
    stays as it is, and the reason is given.
    """
    where = {"process": process, "at": at, "waiting_for": waiting_for, "stalled": stalled}
    filters = bulk.filters_for(
        "instance", instance, everything, has_incidents=with_incidents, **where
    )
    how: dict[str, Any] = {"dry_run": dry_run, "who": who, "why": why}
    with opened(db, module) as engine:
        if instance is not None:
            version = engine.migrate(instance, **how)
            said = f"{instance} {'can move' if dry_run else 'has moved'} to version {version}."
            answer(as_json, {"instance": instance, "version": version, "dry_run": dry_run}, [said])
            return
        latest, active = engine.processes(), engine.instances(status="active", **filters)
        found = [each for each in active if each.version < latest[each.process]]
        bulk.preview_instances(found)
        question = f"Move {counted(len(found), 'instance')} to the latest version"
        bulk.ask(question, len(found), rate, yes or dry_run)
        act = partial(engine.migrate_many, [each.id for each in found], rate=rate, **how)
        bulk.run(act, len(found), "instance", "Would move" if dry_run else "Moved", as_json)


def _place(incident: "Incident") -> str:
    return f"{labelled(incident.node, incident.node_name)} in {incident.key or incident.instance}"


def _tell(engine: "Engine", incident: str, what: str, as_json: bool) -> None:
    from unstuck.spec.incident import WAITING

    now = engine.incident(incident)
    lines = [f"{incident} {what}."]
    if now.state in WAITING:
        lines.append(f"It has failed again: {with_type(now.error_type, now.cause)}")
    answer(as_json, {"id": incident, "state": now.state}, lines)
