"""`unstuck history`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from unstuck.cli.operating import options as o
from unstuck.cli.operating.naming import is_id_of
from unstuck.cli.operating.opening import opened
from unstuck.cli.operating.output import answer, moment, span, table
from unstuck.cli.operating.tables import labelled

if TYPE_CHECKING:
    from unstuck.engine import History, Occurrence, Visit


def history(name: o.NameArgument, db: o.Db = None, as_json: o.Json = False) -> None:
    """Show what has happened to an instance.

    It lists each node that the instance entered and how it left, among its failures, retries,
    messages and operators' acts. What a called process did is indented.
    """
    from unstuck.engine.runtime.names import split_id

    with opened(db) as engine:
        instance = split_id(name, "incident")[0] if is_id_of("incident", name, engine) else name
        found = engine.history(instance)
    answer(as_json, found, _lines(found))


def _lines(found: "History") -> Iterator[str]:
    yield f"Instance {found.instance}" + (f", instance key {found.key}" if found.key else "")
    if found.since is not None:
        yield f"Its history runs from {moment(found.since)}, when its store was upgraded."
    if found.entries:
        yield from table("when node took what", map(_row, found.entries))


def _row(entry: "Visit | Occurrence") -> tuple[object, ...]:
    ordinals = "".join(f"[{each}]" for each in entry.ordinals)
    place = entry.process if entry.node is None else labelled(entry.node + ordinals, entry.name)
    left_at = getattr(entry, "left_at", None)
    took = "" if left_at is None else span(left_at - entry.at)
    return moment(entry.at), "  " * len(entry.calls) + place, took, entry.text
