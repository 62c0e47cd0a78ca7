"""`unstuck diagram`."""

from enum import StrEnum
from typing import Annotated

import typer

from unstuck.cli.console import misuse


class Format(StrEnum):
    MERMAID = "mermaid"
    DOT = "dot"


def diagram(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME",
            help="track, incident, iteration, job, instance, execution or couplings.",
        ),
    ] = None,
    format_: Annotated[
        Format, typer.Option("--format", help="Mermaid, or Graphviz's DOT.")
    ] = Format.MERMAID,
) -> None:
    """Draw one lifecycle, or all five, from the live declarations."""
    from unstuck.spec import LIFECYCLES, diagrams

    in_dot = format_ is Format.DOT
    if name == "couplings":
        text = diagrams.couplings_dot() if in_dot else diagrams.couplings_mermaid()
    elif name is None or name in LIFECYCLES:
        lifecycles = [LIFECYCLES[name]] if name else list(LIFECYCLES.values())
        text = diagrams.dot(lifecycles) if in_dot else diagrams.mermaid(lifecycles)
    else:
        misuse(f"there is no diagram {name!r}: choose {', '.join(LIFECYCLES)} or couplings")
    typer.echo(text, nl=False)
