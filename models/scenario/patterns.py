"""What a step may expect of each part of an observation, and the short way to write it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args, get_origin

import attrs

from unstuck.models import observation as seen
from unstuck.models.codecs import from_data
from unstuck.models.scenario.places import ScenarioError, at, listing, mapping
from unstuck.models.values import Value, freeze

OTHERS = "..."  # in a list: there may be more
MISSING = "(missing)"  # for a variable: there is none of that name
PRESENT = "(present)"  # for a field: anything but null or empty text
EITHER = "either"  # for `refused`: the command may be refused or ignored

LISTS: dict[str, type] = {
    "work": seen.WorkView,
    "tokens": seen.TokenView,
    "incidents": seen.IncidentView,
    "unclosed": seen.IncidentView,
    "matches": seen.IncidentView,
    "tracks": seen.TrackView,
    "facts": seen.Fact,
    "facts_among": seen.Fact,
    "each_fact": seen.Fact,
    "logs": seen.LogView,
    "subscriptions": seen.SubscriptionView,
}
_PLAIN = ("status", "now", "has_incidents", "variables", "uncompensated")
PARTS = ("refused", "unchanged", *_PLAIN, *LISTS)
STABLE_PARTS = ("status", "has_incidents", "variables", "work", "tokens", "incidents")
TEXTS = ("cause", "message")  # a pattern for these is a part of the text, or a list of parts
ID_KEYS = ("id", "incident", "track", "predecessor", "activation")

_PLACE = re.compile(
    r"(?:(?P<process>[^\s/#]+)/)?(?P<node>[^\s/#]+)"
    r"(?:#(?P<ordinals>[0-9]+(?:\.[0-9]+)*))?(?: (?P<state>\w+))?"
)


def is_label(value: object) -> bool:
    return isinstance(value, str) and value.startswith("$")


def read_place(short: object) -> dict[str, Any]:
    """The fields that `process/node#ordinal state` gives. Nested ordinals are written `#0.1`."""
    place = _PLACE.fullmatch(short) if isinstance(short, str) else None
    if place is None:
        raise ScenarioError("expected a place such as `charge`, `charge#1` or `child/charge`")
    fields: dict[str, Any] = {key: value for key, value in place.groupdict().items() if value}
    ordinals = [int(each) for each in fields.pop("ordinals", "").split(".") if each]
    if ordinals:
        fields |= {"ordinals": ordinals} if len(ordinals) > 1 else {"ordinal": ordinals[0]}
    return fields


def read_pattern(part: str, data: object) -> Value:
    """The pattern in its long form, checked against the shape of what it is to match."""
    if part in LISTS:
        return freeze(_records(data, LISTS[part]))
    if part == "refused":
        if not isinstance(data, bool) and data != EITHER:
            raise ScenarioError(f"expected true, false or {EITHER}")
    elif part == "unchanged":
        if data is not True and any(each not in STABLE_PARTS for each in listing(data)):
            raise ScenarioError(f"expected true, or a list of {', '.join(STABLE_PARTS)}")
    else:
        _check(data, _types(seen.Observation)[part])
    return freeze(data)


def _records(data: object, kind: type) -> list[Any]:
    patterns = []
    for index, each in enumerate(listing(data)):
        with at(index):
            patterns.append(OTHERS if each == OTHERS else _record(each, kind))
    return patterns


def _record(data: object, kind: type) -> dict[str, Any]:
    if isinstance(data, str):
        data = {"action" if kind is seen.Fact else "at": data}
    fields = mapping(data)
    if "at" in fields and kind is not seen.ActView:
        fields = read_place(fields.pop("at")) | fields
    types = _types(kind) | ({"ordinal": int | None} if kind is seen.IncidentView else {})
    for key, value in mapping(fields, types).items():
        with at(key):
            several = key in TEXTS and isinstance(value, list)
            fields[key] = _field(value, list[str] if several else types[key])
    return fields


def _field(data: object, kind: Any) -> Any:
    record = _record_within(kind)
    if data == PRESENT:
        return data
    if record is None or data is None:
        _check(data, kind)
        return data
    return _record(data, record) if record in get_args(kind) else _records(data, record)


def _check(data: object, kind: Any) -> None:
    for each in (kind,) if data is None else (kind, *get_args(kind)):
        if get_origin(each) is Literal and data not in get_args(each):
            raise ScenarioError(f"expected one of {', '.join(get_args(each))}")
    from_data(data, kind)


def _record_within(kind: Any) -> type | None:
    """The record that a field of this type holds, alone or in a list."""
    if isinstance(kind, type) and attrs.has(kind):
        return kind
    return next(filter(None, map(_record_within, get_args(kind))), None)


def _types(kind: type) -> dict[str, Any]:
    return {each.name: each.type for each in attrs.fields(kind)}


def labels_in(pattern: object) -> Iterator[str]:
    if isinstance(pattern, Mapping | list | tuple):
        for each in pattern.values() if isinstance(pattern, Mapping) else pattern:
            yield from labels_in(each)
    elif is_label(pattern):
        yield str(pattern)
