"""`unstuck check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from unstuck.cli.console import complain, console, misuse, progress_bar, refuse
from unstuck.cli.output_files import Html, write_report

EXIT_CODES = {"holds": 0, "violated": 1, "refused": 2, "inconclusive": 2}


def _bound(least: int, help: str) -> object:
    return typer.Option(metavar="N", min=least, help=f"With --exhaustive: {help}")


def check(
    models: Annotated[
        list[Path],
        typer.Argument(
            metavar="MODEL.bpmn", help="Files, or folders of them. They may call each other."
        ),
    ],
    variables: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Start with these variables, not made-up ones."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat a check exactly.  [default: random]")
    ] = None,
    runs: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Runs of each process.  [default: 300, fewer for many]"
        ),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a hazard too.")] = False,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Visit every state, in place of random runs.")
    ] = False,
    max_failures: Annotated[int | None, _bound(0, "failures in one run.  [default: 1]")] = None,
    max_states: Annotated[int | None, _bound(1, "cut off here.  [default: 1,000,000]")] = None,
    max_seconds: Annotated[int | None, _bound(1, "cut off here.  [default: 300]")] = None,
    max_megabytes: Annotated[int | None, _bound(1, "cut off here.  [default: 2,048]")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Cut no list short.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
    html: Html = None,
) -> None:
    """Play workers, operator, clock and crashes on your models, against the contract.

    Exit 0: it holds. Exit 1: a violation. Exit 2: bad input, or nothing was proved.
    """
    import json
    import random

    from unstuck.adapters.reference import ReferenceAdapter
    from unstuck.analysis import check as checking
    from unstuck.cli.check.data import as_data
    from unstuck.cli.check.terminal import summary
    from unstuck.invariants.exhaustive import Bounds
    from unstuck.models.process import ModelError
    from unstuck.models.variables_file import read_variables

    limits = {
        "failures": max_failures,
        "states": max_states,
        "seconds": max_seconds,
        "megabytes": max_megabytes,
    }
    bounds: dict[str, Any] = {name: limit for name, limit in limits.items() if limit is not None}
    if bounds and not exhaustive:
        misuse(f"--max-{next(iter(bounds))} bounds --exhaustive, which was not given")
    if exhaustive and (seed is not None or runs is not None):
        misuse("--seed and --runs are for random runs, and --exhaustive makes none")
    try:
        fixed = read_variables(variables) if variables else None
    except ModelError as error:
        misuse(error)
    with progress_bar() as show:
        result = checking.check(
            models,
            ReferenceAdapter,
            seed=random.randrange(1_000_000) if seed is None else seed,
            variables=fixed,
            runs=runs,
            exhaustive=Bounds(**bounds) if exhaustive else None,
            on_progress=lambda process, share: show(f"checking {process.id}", share, 1),
        )
    for file in result.files:
        if file.refusal:
            complain(file.refusal)
    if as_json:
        print(json.dumps(as_data(result, variables), indent=2), flush=True)
    elif result.processes:
        for line in summary(result, variables, console.width, verbose):
            console.print(line)
    if html:
        from unstuck.cli.pictures.reports import check_report

        write_report(html, check_report(result, variables))
    if strict and result.hazards and result.verdict == "holds":
        refuse("--strict allows no hazard")
    raise typer.Exit(EXIT_CODES[result.verdict])
