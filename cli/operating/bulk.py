"""An act on many: choosing them, counting them, asking, and reporting as it goes.

Only those that were counted are acted on, whatever else fails while the question is open.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import typer

from unstuck.cli.console import counted, misuse
from unstuck.cli.operating.opening import confirm
from unstuck.cli.operating.output import answer, fields_of, note
from unstuck.cli.operating.tables import incident_table, instance_table

if TYPE_CHECKING:
    from unstuck.engine import Engine, Incident, Instance

_PREVIEWED = 5
_PROGRESS_EVERY = 100


def filters_for(what: str, name: str | None, everything: bool, **given: Any) -> dict[str, Any]:
    """The filters that were given, if it is clear that one is named or else many are chosen."""
    filters = {key: value for key, value in given.items() if value not in (None, False, [])}
    if (name is None) == (not filters and not everything):
        misuse(f"name one {what}, or else choose many with filters or --all")
    if any(isinstance(each, str) and not each.strip() for each in filters.values()):
        misuse("a filter is empty")
    return filters


def waiting_incidents(engine: "Engine", filters: dict[str, Any]) -> list["Incident"]:
    from unstuck.spec.incident import WAITING

    if not set(filters.get("state", ())) <= set(WAITING):
        misuse(f"only an incident that is {' or '.join(WAITING)} can be acted on")
    filters = {"state": "open"} | filters
    found = engine.incidents(**filters)
    _preview(incident_table(found[:_PREVIEWED], engine.now()), found)
    if unknown := sum(each.outcome_unknown for each in found):
        note(f"The outcome of {unknown:,} is unknown: their work may have had its effect.")
    return found


def preview_instances(found: "Sequence[Instance]") -> None:
    _preview(instance_table(found[:_PREVIEWED]), found)


def _preview(lines: Iterable[str], found: Sequence[object]) -> None:
    for line in lines if found else ():
        note(line)
    if len(found) > _PREVIEWED:
        note(f"and {len(found) - _PREVIEWED:,} more")


def ask(question: str, count: int, rate: str, yes: bool) -> None:
    from unstuck.engine.runtime.operating import pause_for

    pace = 1 / pause_for(rate)
    if count:
        confirm(f"{question}, {pace:g} a second?", yes)


def run(act: Callable[..., Any], count: int, noun: str, done_as: str, as_json: bool) -> None:
    """`act` is a library call that lacks only its `progress`. Exit 1 if any was refused."""
    seen = 0

    def progress(name: str, refusal: str | None) -> None:
        nonlocal seen
        seen += 1
        if refusal is not None:
            note(f"{name} was refused: {refusal}")
        elif seen % _PROGRESS_EVERY == 0:
            note(f"{seen:,} of {count:,}")

    try:
        result = act(progress=progress)
    except BaseException:
        note(f"Stopped after {seen:,} of {count:,}. The rest are as they were.")
        raise
    summary = f"{done_as} {count - len(result.refused):,} of {counted(count, noun)}."
    answer(as_json, fields_of(result), [summary])
    if result.refused:
        raise typer.Exit(1)
