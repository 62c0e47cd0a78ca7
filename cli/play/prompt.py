"""The prompt of `unstuck play`."""

import os
import sys
import textwrap
from collections import Counter
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from attrs import evolve

from unstuck.analysis.session import PlaySession
from unstuck.cli.console import console, safe
from unstuck.invariants.story import duration
from unstuck.models.commands import MAX_SECONDS, Advance
from unstuck.models.process import ModelError
from unstuck.models.scenario import write_scenario
from unstuck.models.variables_file import parse_value, parse_variables
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.lifecycle import in_words

MOST_MOVES = 30
HELP = """\
NUMBER            make that move
NUMBER {"a": 1}   make it with these variables
NUMBER output 42  resolve an iteration, and give its output
wait SECONDS      let time pass
undo              take the last move back
all               list every move
variables         show the variables
why [CLAUSE]      read the clauses of the last move, or any clause
save FILE         save the run: as a scenario, or as a page if FILE ends in .html
quit"""


class _InputError(Exception):
    """What was typed cannot be done. The session goes on as it was."""


class Prompt:
    def __init__(self, session: PlaySession) -> None:
        self._session = session
        self._saved: set[Path] = set()

    def run(self) -> None:
        with suppress(ImportError):
            import readline  # noqa: F401  (it gives `input` editing and a history)
        if isinstance(sys.stdin, TextIOWrapper):
            piped = None if sys.stdin.isatty() else "utf-8-sig"
            sys.stdin.reconfigure(encoding=piped, errors="replace")
        for each in self._session.stand_ins:
            _print(f"Standing in for the {each.kind} {each.what}", "dim")
        self._print_step()
        while (line := self._read()) not in ("quit", "q", "exit"):
            try:
                self._dispatch(*line.partition(" ")[::2])
            except (_InputError, ModelError) as error:
                _print(str(error), "red")

    def _read(self) -> str:
        try:
            line = input("> ").strip()
        except (EOFError, KeyboardInterrupt):
            console.print()
            return "quit"
        if not sys.stdin.isatty():
            _print(line)
        return line

    def _dispatch(self, word: str, rest: str) -> None:
        match word, rest.strip():
            case number, given if number.isdecimal():
                self._move(number, given)
            case "wait", seconds:
                self._wait(seconds)
            case "undo" | "u", "":
                if not self._session.undo():
                    raise _InputError("There is no move to take back.")
                _print(f"Back at step {self._session.steps}.", "bold")
                self._print_moves()
            case "all", "":
                self._print_moves(everything=True)
            case "variables", "":
                for line in self._session.variables() or ["There are none."]:
                    _print(line, indent=2)
            case "why", clause:
                self._explain(clause.upper())
            case "save", file if file:
                self._save(Path(os.path.expanduser(file)))
            case "", "":
                self._print_moves()
            case "help" | "?", _:
                console.print(HELP)
            case _:
                raise _InputError("That is no move. `help` lists what can be typed.")

    def _move(self, number: str, given: str) -> None:
        moves = self._session.moves()
        if len(number) > 9 or not 1 <= int(number) <= len(moves):
            raise _InputError(f"There is no move {number}.")
        command: Any = moves[int(number) - 1].command
        word, _, output = given.partition(" ")
        part = "output" if word == "output" else "variables"
        if given and not hasattr(command, part):
            raise _InputError(f"Move {number} takes no {part}.")
        if part == "output":
            command = evolve(command, output=parse_value(output, "the output"))
        elif given:
            command = evolve(command, variables=parse_variables(given, "the variables"))
        self._session.send(command)
        self._print_step()

    def _wait(self, seconds: str) -> None:
        try:
            command = Advance(float(seconds))
        except ValueError:
            raise _InputError(f"`wait` takes seconds, from 0 to {MAX_SECONDS:,.0f}.") from None
        self._session.send(command)
        self._print_step()

    def _print_step(self) -> None:
        told = self._session.last_step
        console.print()
        _print(f"{self._session.steps}. {told.done}", "bold")
        for change in told.changes:
            _print(f"-> {change}", indent=3)
        for clause, what in self._session.reasons:
            _print(f"{clause} {CLAUSES[clause].title}" + (what and f" ({what})"), "cyan", indent=3)
        self._print_moves()

    def _print_moves(self, everything: bool = False) -> None:
        seen, moves = self._session.seen, self._session.moves()
        states = Counter(in_words(each.state) for each in seen.incidents)
        incidents = ", ".join(f"{count} {state}" for state, count in states.items()) or "none"
        console.print()
        _print(
            f"At {duration(seen.now)} the instance is {seen.status}. Incidents: {incidents}.", "dim"
        )
        # Workers' moves come first and may be thousands. The operator's and the clock's come last.
        cut = range(MOST_MOVES // 2, len(moves) - MOST_MOVES // 2) if not everything else range(0)
        for at, move in enumerate(moves):
            if at not in cut:
                _print(f"{at + 1:>3}  {move.words}")
            elif at == cut[0]:
                _print(f"...  {len(cut):,} more, which `all` lists", "dim")
        _print(f"Type {'a number, ' if moves else ''}undo, why, save FILE, help or quit.", "dim")

    def _explain(self, id: str) -> None:
        if id and id not in CLAUSES:
            raise _InputError(f"There is no clause {id}.")
        ids = [id] if id else [each.clause for each in self._session.reasons]
        if not ids:
            _print("The last move changed nothing.")
        for clause in map(CLAUSES.__getitem__, ids):
            _print(f"{clause.id} {clause.title} ({clause.level})", "bold")
            _print(clause.text, indent=2)

    def _save(self, file: Path) -> None:
        """Only a file that this session wrote is ever overwritten."""
        scenario = self._session.scenario()
        if as_page := file.suffix.lower() in (".html", ".htm"):
            from unstuck.cli.pictures.reports import session_report

            content = session_report(scenario.title, self._session.story)
        else:
            content = write_scenario(scenario).encode()
        try:
            with file.open("wb" if file in self._saved else "xb") as opened:
                opened.write(content)
        except (OSError, ValueError) as error:
            problem = getattr(error, "strerror", error)
            raise _InputError(f"{file} cannot be written: {problem}.") from None
        self._saved.add(file)
        _print(f"Saved {file}." + ("" if as_page else " `unstuck replay` plays it on any engine."))


def _print(text: str, style: str = "", indent: int = 0) -> None:
    wrapper = textwrap.TextWrapper(max(console.width, 40), break_long_words=False)
    wrapper.initial_indent, wrapper.subsequent_indent = " " * indent, " " * (indent + 3)
    console.print(wrapper.fill(safe(text)), style=style)
