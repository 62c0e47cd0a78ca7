"""The `unstuck` command. Each command imports what it needs when it runs, to start quickly."""

import os
import sys
from collections.abc import Callable
from io import TextIOWrapper

import typer

from unstuck.cli.adapter import adapter
from unstuck.cli.check.command import check
from unstuck.cli.conform import conform
from unstuck.cli.console import complain
from unstuck.cli.diagram import diagram
from unstuck.cli.export import export
from unstuck.cli.group import Commands
from unstuck.cli.operating import acts, listing, running, upkeep
from unstuck.cli.operating.history import history
from unstuck.cli.operating.show import show
from unstuck.cli.operating.status import status
from unstuck.cli.operating.worker import worker
from unstuck.cli.play.command import play
from unstuck.cli.replay import replay
from unstuck.cli.site import site
from unstuck.cli.verify import verify
from unstuck.cli.web.command import console

app = typer.Typer(
    cls=Commands,
    help="The BPMN incident contract as a program.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _section(heading: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(rich_help_panel=heading)(command)


_section("Check your models", check)
_section("Test your engine", conform, replay, verify, adapter)
_section("Read the contract", site, play, diagram, export)
_section(
    "Run processes (on --db or UNSTUCK_DB)",
    running.deploy,
    running.start,
    worker,
    running.message,
    running.signal,
    listing.tasks,
    running.complete,
)
_section(
    "See what is stuck",
    status,
    console,
    listing.incidents,
    listing.instances,
    show,
    history,
    listing.audit,
)
_section("Act on it", acts.retry, acts.resolve, acts.give_up, acts.cancel, acts.migrate)
_section(
    "Look after the store",
    upkeep.pause,
    upkeep.resume,
    upkeep.backup,
    upkeep.purge,
    upkeep.dismiss,
    upkeep.recheck,
    upkeep.discard,
)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="unstuck")
    except OSError as error:  # such as a full disk behind a redirection
        complain(error)
        # What is still buffered would fail again as the interpreter exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(2)
