"""What was expected beside what was seen: in words, with units, and never cut before they part."""

import json
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from unstuck.models.scenario.patterns import MISSING, OTHERS, PRESENT
from unstuck.models.sizes import measure
from unstuck.models.values import FrozenList, FrozenMap, type_name
from unstuck.spec.lifecycle import in_words

LONGEST = 160  # characters, for one value
_LARGEST = 1_000_000
_CONTEXT = 40  # characters before the difference
_WORDS = {OTHERS: "and perhaps more", MISSING: "not set", PRESENT: "any value"}
# What these hold is the user's own data, and is shown as JSON.
_DATA = ("variables", "snapshot", "output")
_UNORDERED = ("work", "tokens", "incidents", "unclosed", "matches", "tracks", "subscriptions")
_THE_REST = "the others"
_NAMES = ("process", "node", "ordinal", "ordinals", "state", "action")


def contrast(expected: Any, seen: Any, key: str | None = None) -> tuple[str, str]:
    """`key` is the name of the part or field that they are values of."""
    key = (key or "").rpartition(".")[2]
    if all(isinstance(each, str) and len(each) <= 2 * LONGEST for each in (expected, seen)):
        return " ".join(expected.split()), " ".join(seen.split())  # they are in words already
    texts = _in_words(expected, key), _in_words(seen, key)
    if max(map(len, texts)) > LONGEST:
        expected, seen = _narrowed(expected, seen)
        texts = _in_words(expected, key), _in_words(seen, key)
    alike = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False))))
    start = max(alike - _CONTEXT, 0) if max(map(len, texts)) > LONGEST else 0
    return _cut(texts[0], start), _cut(texts[1], start)


def duration(seconds: float) -> str:
    """`90` is `1 min 30 s`."""
    parts = []
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        whole, seconds = divmod(seconds, length)
        parts += [f"{whole:.0f} {unit}"] if whole else []
    return " ".join([*parts, f"{seconds:g} s"] if seconds or not parts else parts)


def as_json(value: object) -> str:
    """A value on one line, cut at its end if it is long."""
    return _cut(_json(value), 0)


def _json(value: object) -> str:
    if isinstance(value, FrozenList | FrozenMap) and measure(value)[0] > _LARGEST:
        return f"{type_name(value)} too large to show"
    return json.dumps(value, ensure_ascii=False, default=repr)


def _cut(text: str, start: int) -> str:
    end = start + LONGEST
    return f"{'...' * bool(start)}{text[start:end]}{'...' * (len(text) > end)}"


def _narrowed(expected: Any, seen: Any) -> tuple[Any, Any]:
    """The two without what they have in common, but for what says which record each is."""
    if isinstance(expected, Mapping) and isinstance(seen, Mapping):
        left, right = dict(expected), dict(seen)
        for key in left.keys() & right.keys():
            if _json(left[key]) != _json(right[key]):
                left[key], right[key] = _narrowed(left[key], right[key])
            elif key not in _NAMES:
                del left[key], right[key]
        return left, right
    if _are_records(expected) and _are_records(seen):
        missing, extra = [], list(seen)
        for each in expected:
            extra.remove(each) if each in extra else missing.append(each)
        if len(missing) == len(extra) and missing:
            pairs = [_narrowed(*pair) for pair in zip(missing, extra, strict=True)]
            missing, extra = [each for each, _ in pairs], [each for _, each in pairs]
        rest = [_THE_REST] if len(missing) < len(expected) else []
        return (missing + rest, extra + rest) if missing or extra else (expected, seen)
    return expected, seen


def _are_records(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(each, Mapping) for each in value)


def _in_words(value: Any, key: str) -> str:
    if key in _DATA and isinstance(value, Mapping):
        pairs = (f"{name} {_variable(each)}" for name, each in sorted(value.items()))
        return ", ".join(pairs) or "no variables"
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        is_time = key == "now" or key.endswith("_at")
        return f"{duration(value)} after the start" if is_time and value >= 0 else f"{value:g}"
    if isinstance(value, Mapping):
        return _record(value)
    if isinstance(value, list | tuple):
        items = [_in_words(each, key) for each in value]
        if key in _UNORDERED:
            items.sort(key=lambda each: (each in (_WORDS[OTHERS], _THE_REST), each))
        return (" and " if key in ("cause", "message") else "; ").join(items) or "none"
    text = " ".join(str(value).split())
    return _WORDS.get(text) or (_json(text) if key in ("cause", "message") or not text else text)


def _variable(value: object) -> str:
    return "not set" if value == MISSING else f"= {_json(value)}"


def _record(fields: Mapping[str, Any]) -> str:
    """Such as `charge #1 open (attempts: 2)`."""
    named = {key: fields[key] for key in _NAMES if fields.get(key) not in (None, [], ())}
    place = "/".join(str(named[key]) for key in ("process", "node") if key in named)
    ordinals = named.get("ordinals") or ([named["ordinal"]] if "ordinal" in named else [])
    words = [place, f"#{'.'.join(map(str, ordinals))}" * bool(ordinals)]
    words += [in_words(str(named[key])) for key in ("state", "action") if key in named]
    details = ", ".join(
        f"{in_words(key)}: {_enclosed(value, key)}"
        for key, value in sorted(fields.items())
        if key not in named
    )
    name = " ".join(filter(None, words))
    return f"{name} ({details})" if name and details else name or details or "any"


def _enclosed(value: Any, key: str) -> str:
    text = _in_words(value, key)
    return f"[{text}]" if isinstance(value, Mapping | list | tuple) and value else text
