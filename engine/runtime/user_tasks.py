"""Whom a user task is for, when it is due and its form: worked out once, when it is offered.

They are stored as lines of `field=value`, so that one test of the text finds a person's tasks.
"""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import frozen

from unstuck.engine.runtime.catalog import Catalog, MissingFunctionError
from unstuck.engine.runtime.names import storable
from unstuck.engine.stores.base import Condition
from unstuck.models import times
from unstuck.models.elements import Task
from unstuck.models.expressions import ExpressionError
from unstuck.models.values import Value

_FIELDS = ("assignee", "candidate_groups", "due_date", "form_key")

log = logging.getLogger("unstuck")


@frozen
class _Outside:
    catalog: Catalog
    now: float

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        return self.catalog.call(name, arguments)


def details(task: Task, seen: Mapping[str, Value], catalog: Catalog, now: float) -> str | None:
    """One that cannot be worked out is named in its place. The task is offered all the same."""
    lines = []
    for field in _FIELDS:
        if (expression := getattr(task, field)) is not None:
            try:
                value = expression.evaluate(seen, _Outside(catalog, now))
                lines += [_line(field, each) for each in _texts(field, value, now)]
            except (ExpressionError, MissingFunctionError, ValueError):
                log.warning("the %s of the user task %r cannot be worked out", field, task.id)
                lines.append(_line("unknown", field))
    return "".join(lines) or None


def fields_of(details: str | None) -> dict[str, Any]:
    """As `records.Work` has them."""
    found: dict[str, list[str]] = {}
    for line in filter(None, (details or "").split("\n")):
        field, _, value = line.partition("=")
        found.setdefault(field, []).append(value)
    return {
        "assignee": found.get("assignee", [None])[0],
        "candidate_groups": tuple(found.get("candidate_groups", ())),
        "due_date": float(found["due_date"][0]) if "due_date" in found else None,
        "form_key": found.get("form_key", [None])[0],
        "unknown_details": tuple(found.get("unknown", ())),
    }


def having(**fields: str | None) -> list[Condition]:
    given = {field: value for field, value in fields.items() if value is not None}
    return [("details", "contains", _line(*each)) for each in given.items()]


def _line(field: str, value: str) -> str:
    return "\n{}={}\n".format(field, storable(value).replace("\n", " "))


def _texts(field: str, value: Value, now: float) -> Iterator[str]:
    if field == "candidate_groups" and isinstance(value, str):
        value = tuple(value.split(","))  # type: ignore[assignment]
    for each in value if field == "candidate_groups" and isinstance(value, tuple) else [value]:
        if isinstance(each, bool) or not isinstance(each, (str, int, type(None))):
            raise ValueError("it is not text")
        if each is not None and (text := str(each).strip()):
            yield str(_due(text, now)) if field == "due_date" else text


def _due(text: str, now: float) -> float:
    return now + times.parse_duration(text, now) if text[0] == "P" else times.parse_date(text)
