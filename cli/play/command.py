"""`unstuck play`."""

from pathlib import Path
from typing import Annotated

import typer

from unstuck.cli.console import misuse


def play(
    models: Annotated[
        list[Path],
        typer.Argument(metavar="MODEL.bpmn", help="The model, then any that it calls."),
    ],
    process: Annotated[
        str | None, typer.Option(metavar="ID", help="The one to start.  [default: the first]")
    ] = None,
    variables: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Start with these variables, not made-up ones."),
    ] = None,
) -> None:
    """Be the workers, the operator and the clock, and see what the contract makes of each move."""
    from unstuck.adapters.reference import ReferenceAdapter
    from unstuck.analysis.inputs import Calls
    from unstuck.analysis.session import PlaySession
    from unstuck.cli.play.prompt import Prompt
    from unstuck.models.bpmn import read_bpmn
    from unstuck.models.process import ModelError
    from unstuck.models.variables_file import read_variables

    try:
        given = [each for model in models for each in read_bpmn(model, stand_ins=True)]
        chosen = next((each for each in given if process in (None, each.id)), None)
        if chosen is None:
            misuse(f"there is no process {process!r}: choose {', '.join(it.id for it in given)}")
        fixed = read_variables(variables) if variables else None
        session = PlaySession(ReferenceAdapter(), Calls(given).with_callees(chosen), fixed)
    except ModelError as error:
        misuse(error)
    Prompt(session).run()
