"""`unstuck replay`."""

from pathlib import Path
from typing import Annotated

import typer

from unstuck.cli import target
from unstuck.cli.console import console, errors, misuse, safe
from unstuck.cli.output_files import Html, output_option, write_report


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A saved failure, or any scenario.")],
    command: target.CommandArgument = None,
    engine: target.EngineOption = None,
    url: target.UrlOption = None,
    timeout: target.TimeoutOption = target.DEFAULT_TIMEOUT,
    trace: Annotated[
        Path | None,
        output_option("--trace", ".jsonl", help="Write each request and answer there."),
    ] = None,
    html: Html = None,
) -> None:
    """Play one scenario against an engine.

    Exit 0: nothing is broken. Exit 1: something is. Exit 2: misuse, or it could not be played.
    """
    from unstuck.cli.verdicts.terminal import print_lines
    from unstuck.invariants import kit
    from unstuck.invariants.adapter import AdapterError
    from unstuck.invariants.kit.trace import trace_of
    from unstuck.invariants.story import tell
    from unstuck.models.process import ModelError
    from unstuck.models.scenario import ScenarioError, read_scenario

    open_adapter = target.target(command, engine, url, timeout)
    try:
        scenario = read_scenario(file)
        with target.cleaning_up():
            played = kit.replay(scenario, open_adapter, timeout)
    except (ScenarioError, ModelError) as error:
        misuse(error)
    except AdapterError as error:
        for line in f"unstuck: {error}".split("\n"):
            errors.print(safe(line))
        raise typer.Exit(2) from None
    if trace and played.greeting:
        write_report(trace, trace_of(played.greeting, played.transcript))
    if html and played.greeting:
        from unstuck.cli.pictures.reports import replay_report

        write_report(html, replay_report(played))

    if played.findings:
        for at, finding in enumerate(played.findings):
            print_lines([""] * bool(at) + list(finding.lines()))
        raise typer.Exit(1)
    if played.outcome == "not_supported":
        misuse(
            f"{file} needs what the engine does not declare: {', '.join(sorted(played.lacking))}"
        )
    print_lines(tell(scenario.processes, played.transcript).lines())
    if (step := len(played.transcript)) <= len(scenario.steps):
        print_lines(["", f"This engine went another way: step {step} has nothing to act on."])
    console.print("\nNothing is broken.", style="bold green")
