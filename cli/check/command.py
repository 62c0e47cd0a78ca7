"""`unstuck check`."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

import typer

from unstuck.cli.console import complain, console, misuse, progress_bar, refuse
from unstuck.cli.output_files import Html, write_report

EXIT_CODES = {"holds": 0, "violated": 1, "refused": 2, "inconclusive": 2}
_EXHAUSTIVE_LIMITS = {"states": 1_000_000, "seconds": 300}
_VERBOSE_RUNS = 30


class Format(StrEnum):
    text = auto()
    json = auto()
    github = auto()
    sarif = auto()


def _number(least: int, help: str) -> object:
    return typer.Option(metavar="N", min=least, help=help)


def check(
    models: Annotated[
        list[Path],
        typer.Argument(
            metavar="MODEL.bpmn", help="Files, or folders of them. They may call each other."
        ),
    ],
    rules: Annotated[
        Path | None,
        typer.Option(metavar="FILE.yaml", help="Your own rules, and the findings that you accept."),
    ] = None,
    variables: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Start with these variables, not made-up ones."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")] = False,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Search for longer, and exit 2 if it is cut off.")
    ] = False,
    max_failures: Annotated[int | None, _number(0, "Failures in one run.  [default: 1]")] = None,
    max_states: Annotated[int | None, _number(1, "Cut a search off.  [default: 50,000]")] = None,
    max_seconds: Annotated[int | None, _number(1, "Cut a search off.  [default: 10]")] = None,
    max_megabytes: Annotated[int | None, _number(1, "Cut a search off.  [default: 2,048]")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="For the random runs.  [default: 0]")
    ] = None,
    runs: Annotated[
        int | None, _number(1, "Random runs, to sample and to test the engine with.")
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Tell every story, and test the engine too.")
    ] = False,
    format: Annotated[Format, typer.Option(help="What to print.")] = Format.text,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    html: Html = None,
) -> None:
    """Prove that your models can end and keep your rules, under failures and operators' acts.

    Exit 0: no error. Exit 1: an error. Exit 2: bad input, or --exhaustive was cut off.
    """
    from unstuck.adapters.reference import ReferenceAdapter
    from unstuck.analysis import check as checking
    from unstuck.analysis.examination import Sampling
    from unstuck.analysis.proof.search import Limits
    from unstuck.analysis.rules import Rules
    from unstuck.analysis.rules_file import read_rules
    from unstuck.cli.check import annotations, data, terminal
    from unstuck.models.process import ModelError
    from unstuck.models.variables_file import read_variables

    if exhaustive and (seed is not None or runs is not None):
        misuse("--seed and --runs are for random runs, and --exhaustive makes none")
    if as_json and format not in (Format.text, Format.json):
        misuse(f"--json and --format {format} ask for different things")
    given = zip(
        ("failures", "states", "seconds", "megabytes"),
        (max_failures, max_states, max_seconds, max_megabytes),
        strict=True,
    )
    limits: dict[str, Any] = dict(_EXHAUSTIVE_LIMITS) if exhaustive else {}
    limits |= {name: limit for name, limit in given if limit is not None}
    try:
        options = checking.CheckOptions(
            variables=read_variables(variables) if variables else None,
            rules=read_rules(rules) if rules else Rules(),
            limits=Limits(**limits),
            sampling=Sampling(seed or 0, runs),
            exhaustive=exhaustive,
            contract_runs=runs or _VERBOSE_RUNS * verbose,
        )
        with progress_bar() as show:
            result = checking.check(
                models,
                ReferenceAdapter,
                options,
                lambda it, done: show(f"checking {it.id}", done, 1),
            )
    except ModelError as error:
        misuse(error)

    match Format.json if as_json else format:
        case Format.json:
            data.print_json(data.as_data(result, variables))
        case Format.sarif:
            data.print_json(annotations.sarif(result))
        case Format.github:
            print(*annotations.github(result), terminal.conclusion(result), sep="\n", flush=True)
        case Format.text if result.processes:
            for line in terminal.report(result, variables, console.width, verbose):
                console.print(line)
    for problem in result.problems:
        complain(problem)
    if html:
        from unstuck.cli.check.page import check_report

        write_report(html, check_report(result, variables))
    if strict and result.findings and result.verdict == "holds":
        refuse("--strict allows no warning")
    raise typer.Exit(EXIT_CODES[result.verdict])
