"""Lines, tables and JSON. Records hold users' text raw, so all of it is made safe here."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

from unstuck.cli.console import errors, safe

_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60))
_MIN_LAST_COLUMN = 40


def say(*lines: str) -> None:
    """It flushes, so that a closed pipe is met here and not as the interpreter exits."""
    print("\n".join(map(safe, lines)), flush=True)


def note(text: str) -> None:
    """What is no part of the answer goes to standard error."""
    errors.print(safe(text))


def answer(as_json: bool, data: object, lines: Iterable[str]) -> None:
    if as_json:
        from unstuck.engine import to_json

        print(to_json(data, indent=2), flush=True)
    else:
        say(*lines)


def fields_of(record: Any) -> dict[str, Any]:
    from attrs import asdict

    return asdict(record, recurse=False)


def table(headings: str, rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """One line to a row. Only the last column is ever cut, and only to fit a terminal."""
    cells = [["-" if cell is None else safe(cell) for cell in row] for row in rows]
    cells.insert(0, headings.upper().split())
    *widths, _ = (max(map(cell_len, column)) for column in zip(*cells, strict=True))
    room = max(shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths), _MIN_LAST_COLUMN)
    for *first, last in cells:
        if sys.stdout.isatty() and cell_len(last) > room:
            last = f"{set_cell_size(last, room - 3)}..."
        yield "  ".join([*map(set_cell_size, first, widths), last]).rstrip()


def section(title: str, lines: Iterable[str]) -> Iterator[str]:
    """Nothing, if there are no lines."""
    if body := indented(lines):
        yield from ("", title, *body)


def titled_table(title: str, headings: str, rows: Sequence[Sequence[object]]) -> Iterator[str]:
    return section(title, table(headings, rows) if rows else ())


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def facts(**values: object) -> Iterator[str]:
    """Names and values, side by side. What is None is left out."""
    for name, value in values.items():
        if value is not None:
            yield f"{name.replace('_', ' '):<13}{value}"


def span(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return f"{seconds // length:.0f}{unit}"
    return f"{max(seconds, 0):.0f}s"


def moment(at: float | None) -> str | None:
    return None if at is None else time.strftime("%Y-%m-%d %H:%M:%SZ", time.gmtime(at))
