"""`unstuck deploy`, `start`, `message`, `signal` and `complete`: what sets instances going."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unstuck.cli.operating import options as o
from unstuck.cli.operating.naming import task_named
from unstuck.cli.operating.opening import given_variables, opened, reporting
from unstuck.cli.operating.output import answer, note

if TYPE_CHECKING:
    from unstuck.engine import Deployment

Name = Annotated[str, typer.Argument(metavar="NAME", help="As the model names it.")]


def deploy(
    files: Annotated[list[Path], typer.Argument(metavar="MODEL.bpmn", help="One file or more.")],
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Make an earlier version's content the latest again.")
    ] = False,
    db: o.Db = None,
    who: o.Who = None,
    why: o.Why = None,
    as_json: o.Json = False,
) -> None:
    """Deploy models, and create the store if it is new.

    All are deployed, or none. A changed process gets a new version, and running instances keep
    theirs. Content that a version already has changes nothing. Whatever a file holds that will not
    be executed, or that runs otherwise here than on its own engine, is named.
    """
    from unstuck.engine.runtime.deploying import read_model_file

    with reporting():
        models = list(map(read_model_file, files))
    with opened(db, create=True) as engine:
        deployed = engine.deploy(*models, rollback=rollback, who=who, why=why)
    answer(as_json, deployed, (line for each in deployed for line in _deployment_lines(each)))


def _deployment_lines(deployment: "Deployment") -> Iterator[str]:
    outcome = "deployed" if deployment.new else "unchanged"
    if deployment.version != deployment.latest:
        outcome += f". The latest stays {deployment.latest}: to go back, add --rollback."
    yield f"{deployment.process}: version {deployment.version}, {outcome}"
    places: dict[str, list[str]] = {}
    for each in deployment.departures:
        places.setdefault(each.what, []).append(f"{each.element} (line {each.line})")
    for what, elements in places.items():
        yield f"  differs from its own engine at {', '.join(elements)}: {what}"


def start(
    process: Annotated[str, typer.Argument(metavar="PROCESS", help="Its id in the model.")],
    key: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The instance key: your own name for it."),
    ] = None,
    variables: o.Variables = None,
    event: Annotated[
        str | None, typer.Option(metavar="ID", help="The start event, if there are several.")
    ] = None,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Start an instance, and print its id.

    Starting with the same instance key again changes nothing, and prints the same id.
    """
    from unstuck.engine import AlreadyStartedError

    with opened(db, module) as engine:
        given, is_new = given_variables(variables), True
        try:
            instance = engine.start(process, given, key=key, event=event, exist_ok=False)
        except AlreadyStartedError as error:
            instance, is_new = error.instance, False
            note("That instance key has been used, so nothing was started.")
    answer(as_json, {"id": instance, "new": is_new}, [instance])


def message(
    name: Name,
    key: Annotated[str | None, typer.Option(metavar="TEXT", help="The correlation key.")] = None,
    instance: o.Instance = None,
    variables: o.Variables = None,
    keep_for: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="If nothing waits for it, keep it this long."),
    ] = None,
    id: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Its own id, so that a repeat is dropped.")
    ] = None,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Send a message, and print the instances that took it."""
    with opened(db, module) as engine:
        given = given_variables(variables)
        reached = engine.message(
            name, given, key=key, instance=instance, keep_for=keep_for or 0, id=id
        )
    kept = (
        f"Nothing waits for it yet. It is kept for {keep_for}."
        if keep_for
        else "It was sent before."
    )
    answer(as_json, {"instances": reached}, reached or [kept])


def signal(
    name: Name,
    instance: o.Instance = None,
    variables: o.Variables = None,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Send a signal, and print the instances that it reached."""
    with opened(db, module) as engine:
        reached = engine.signal(name, given_variables(variables), instance=instance)
    answer(as_json, {"instances": reached}, reached or ["Nothing waits for it."])


def complete(
    task: Annotated[
        str,
        typer.Argument(
            metavar="TASK",
            help="Its id, or the id or instance key of an instance that has just one.",
        ),
    ],
    variables: o.Variables = None,
    error: Annotated[
        str | None, typer.Option(metavar="CODE", help="End it in this BPMN error instead.")
    ] = None,
    who: o.Who = None,
    why: o.Why = None,
    db: o.Db = None,
    module: o.Module = None,
    as_json: o.Json = False,
) -> None:
    """Complete a user task."""
    from unstuck.engine import BpmnError

    with opened(db, module) as engine:
        given, task = given_variables(variables), task_named(engine, task)
        thrown = None if error is None else BpmnError(error)
        engine.complete(task, given, error=thrown, who=who, why=why)
    outcome = "is completed" if error is None else f"ended in the error {error}"
    answer(as_json, {"id": task}, [f"{task} {outcome}."])
