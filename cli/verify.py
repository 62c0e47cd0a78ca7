"""`unstuck verify`."""

from pathlib import Path
from typing import Annotated

import typer

from unstuck.cli.conform import Level, LevelOption
from unstuck.cli.console import console, counted, misuse


def verify(
    trace: Annotated[
        Path, typer.Argument(metavar="TRACE.jsonl", help="Each request, followed by its answer.")
    ],
    level: LevelOption = Level.REQUIRED,
) -> None:
    """Judge a recorded run against the invariants.

    Exit 0: nothing is broken. Exit 1: something is. Exit 2: misuse, or nothing was judged.
    """
    from unstuck.cli.verdicts.terminal import print_lines
    from unstuck.invariants.kit import Options
    from unstuck.invariants.kit import trace as traces
    from unstuck.spec.clauses import CLAUSES

    try:
        with trace.open("rb") as file:
            verified = traces.verify(file)
    except OSError as error:
        misuse(f"{trace}: cannot be read: {error.strerror}")
    except traces.TraceError as error:
        misuse(f"{trace}:{error.line}: {error}")
    judged = [id for id in CLAUSES if verified.checks[id] or id in verified.stories]
    if not judged:
        misuse(f"{trace}: nothing was proved, since no invariant applies to what it holds")

    for clause, (story, line) in verified.stories.items():
        print_lines([f"{clause}, at {trace}:{line}"])
        print_lines([*story.lines(), ""], indent=2)
    size = f"{counted(verified.commands, 'command')} in {counted(verified.runs, 'run')}"
    console.print(f"{size} bear on {len(judged)} of {len(CLAUSES)} clauses: {', '.join(judged)}.")
    if broken := list(filter(Options(level=level.value).binds, verified.stories)):
        console.print(f"It breaks {', '.join(broken)}.", style="bold red")
        raise typer.Exit(1)
    console.print(f"No {'required ' * bool(verified.stories)}clause is broken.", style="bold green")
