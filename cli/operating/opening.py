"""A command's time with the engine: opening it, and turning what goes wrong into one line."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from unstuck.cli.console import misuse, refuse, safe

if TYPE_CHECKING:
    from unstuck.engine import Engine


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(safe, super().format(record).split("\n")))


def log_to_terminal(layout: str) -> None:
    """Unless the user's module has set logging up already."""
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter(layout))
    logging.basicConfig(handlers=[handler])


@contextmanager
def reporting() -> Iterator[None]:
    from unstuck.engine import (
        MissingFunctionError,
        ModelError,
        PolicyError,
        RefusedError,
        StoreError,
        UnstorableError,
    )

    try:
        yield
    except RefusedError as error:
        refuse(error)
    except MissingFunctionError as error:
        misuse(f"{error} Name the workers' module with --module, or in UNSTUCK_MODULE.")
    except (ModelError, PolicyError, StoreError, UnstorableError) as error:
        misuse(error)


@contextmanager
def opened(db: str | None, module: str | None = None, create: bool = False) -> Iterator["Engine"]:
    """Only `deploy` creates a store, so that a mistyped path is never an empty, healthy one."""
    from unstuck.cli.operating.modules import engine_of, location
    from unstuck.engine import Engine

    if not module:
        # Collecting on the way out is a fifth of a command's time. Only users' code may need it.
        atexit.register(gc.freeze)
    with reporting():
        engine = engine_of(module, db) if module else Engine.open(location(db), create=create)
        log_to_terminal("unstuck: %(message)s")
        with engine:
            yield engine


def given_variables(text: str | None) -> dict[str, Any] | None:
    from unstuck.models.variables_file import parse_variables, read_variables

    if text is None:
        return None
    if text.lstrip().startswith(("{", "[")):
        return parse_variables(text, "--variables")
    if not os.path.exists(text):
        # It is not quoted, since it may be a value and not a path.
        misuse("""--variables takes JSON, such as '{"amount": 42}', or a file that exists""")
    return read_variables(Path(text))


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if sys.stdin is None or not sys.stdin.isatty():
        misuse(f"{question} There is no terminal to ask at: pass --yes. Nothing was changed.")
    if not typer.confirm(question, err=True):
        refuse("nothing was changed")


def confirm_at_a_terminal(question: str, yes: bool) -> None:
    """A script that names the one thing to act on has said enough."""
    confirm(question, yes or sys.stdin is None or not sys.stdin.isatty())
