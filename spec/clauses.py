"""The contract's clauses, as `clauses.toml` states them."""

import tomllib
from importlib.resources import files
from typing import Literal, get_args

from attrs import frozen

Level = Literal["required", "bpmn", "chosen"]
# From the most binding to the least. Holding an engine to a level holds it to those before it.
LEVELS: tuple[Level, ...] = get_args(Level)


@frozen
class Clause:
    """`basis` is the contract's statement that a required clause rests on, in our own words."""

    id: str
    level: Level
    title: str
    text: str
    section: str
    basis: str | None = None


_sections = tomllib.loads((files(__package__) / "clauses.toml").read_text("utf-8"))["section"]

SECTIONS: dict[str, str] = {section["id"]: section["title"] for section in _sections}
CLAUSES: dict[str, Clause] = {
    clause["id"]: Clause(
        clause["id"],
        clause["level"],
        clause["title"],
        " ".join(clause["text"].split()),
        section["id"],
        " ".join(clause.get("basis", "").split()) or None,
    )
    for section in _sections
    for clause in section["clause"]
}
