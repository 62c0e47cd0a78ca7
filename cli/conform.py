"""`unstuck conform`."""

import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unstuck.cli import target
from unstuck.cli.console import complain, misuse, progress_bar, writing
from unstuck.cli.output_files import Html, output_option, write_report

if TYPE_CHECKING:
    from unstuck.invariants.kit import Verdicts


class Level(StrEnum):
    REQUIRED = "required"
    BPMN = "bpmn"
    CHOSEN = "chosen"


LevelOption = Annotated[
    Level, typer.Option(help="With `bpmn`, plain BPMN binds too. With `chosen`, so do our rulings.")
]


def conform(
    command: target.CommandArgument = None,
    engine: target.EngineOption = None,
    url: target.UrlOption = None,
    level: LevelOption = Level.REQUIRED,
    clause: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Judge only these, such as ITER-2, or ITER,CALL."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The random search's seed.")] = 0,
    runs: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The random search's length. 0 leaves it out."),
    ] = None,
    table: Annotated[
        bool | None, typer.Option(help="Play the coverage table. By default, unless --runs is 0.")
    ] = None,
    scenarios: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Play your own scenarios too.")
    ] = None,
    no_scenarios: Annotated[
        bool, typer.Option("--no-scenarios", help="Play no scenario. Then no clause can pass.")
    ] = False,
    time_budget: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")
    ] = None,
    timeout: target.TimeoutOption = target.DEFAULT_TIMEOUT,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The judged clauses and known failures.")
    ] = None,
    write_baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write this run's baseline, keeping the file's reasons."),
    ] = None,
    failures: Annotated[
        Path, typer.Option(metavar="DIR", help="Where failures are saved as scenarios.")
    ] = Path("unstuck-failures"),
    json_: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="List every clause, and tell every story.")
    ] = False,
    junit: Annotated[
        Path | None, output_option("--junit", ".xml", help="Write a JUnit XML report too.")
    ] = None,
    html: Html = None,
) -> None:
    """Judge an engine against the contract, clause by clause.

    Exit 0: it conforms. Exit 1: it does not. Exit 2: misuse, or too little was checked.
    """
    from unstuck.cli.verdicts.data import as_json
    from unstuck.cli.verdicts.junit import as_junit
    from unstuck.cli.verdicts.terminal import print_verdicts
    from unstuck.invariants import kit
    from unstuck.invariants.adapter import open_reference
    from unstuck.invariants.kit.options import DEFAULT_RUNS
    from unstuck.models.process import ModelError
    from unstuck.models.scenario import read_scenarios

    open_adapter = target.target(command, engine, url, timeout)
    if time_budget is not None and not time_budget > 0:
        misuse("--time-budget must be above 0")
    if baseline and write_baseline:
        misuse("give --baseline or --write-baseline, not both")
    if scenarios and no_scenarios:
        misuse("give --scenarios or --no-scenarios, not both")
    if failures.is_file():
        misuse(f"--failures takes a folder, and {failures} is a file")
    if write_baseline:
        with writing(write_baseline):  # now, and not after a long run
            write_baseline.parent.mkdir(parents=True, exist_ok=True)
    try:
        clauses = kit.select_clauses(name for each in clause or () for name in each.split(","))
        earlier = baseline or (
            write_baseline if write_baseline and write_baseline.exists() else None
        )
        known = kit.Baseline.read(earlier) if earlier else None
        own = tuple(each for folder in scenarios or () for each in read_scenarios(folder))
    except (ValueError, ModelError) as error:
        misuse(error)

    runs = DEFAULT_RUNS if runs is None else runs
    with target.cleaning_up(), progress_bar() as on_progress:
        options = kit.Options(
            level=level.value,
            clauses=clauses,
            scenarios=not no_scenarios,
            own_scenarios=own,
            seed=seed,
            runs=runs,
            table=runs > 0 if table is None else table,
            seconds=time_budget or math.inf,
            timeout=timeout,
            baseline=known,
            reference=open_reference if command or engine else None,
            on_progress=on_progress,
        )
        verdicts = kit.conform(open_adapter, options)
    if write_baseline:
        verdicts = _write_baseline(verdicts, write_baseline)

    files: dict[str, Path] = {}
    try:
        with writing(failures):
            files = {each.name: each.save(failures) for each in verdicts.findings}
    finally:
        if json_:
            typer.echo(as_json(verdicts, files))
        else:
            print_verdicts(verdicts, files, target.arguments(command, engine, url), verbose)
    if junit:
        write_report(junit, as_junit(verdicts))
    if html:
        from unstuck.cli.pictures.reports import conform_report

        write_report(html, conform_report(verdicts))
    raise typer.Exit(verdicts.exit_code)


def _write_baseline(verdicts: "Verdicts", path: Path) -> "Verdicts":
    """The same verdicts, held to the baseline that they give."""
    if verdicts.unproved:
        complain(f"{path} was not written, since the run proved too little")
        return verdicts
    baseline = verdicts.as_baseline()
    with writing(path):
        path.write_text(baseline.text(), "utf-8")
    return verdicts.held_to(baseline)
