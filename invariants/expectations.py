"""Whether an observation is what a scenario's step expects."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, TypeAlias

from attrs import define, evolve, field

from unstuck.invariants.fields import only_declared
from unstuck.models.capabilities import FIELDS
from unstuck.models.codecs import to_data
from unstuck.models.observation import Observation
from unstuck.models.scenario import Expectation
from unstuck.models.scenario.patterns import (
    EITHER,
    ID_KEYS,
    MISSING,
    OTHERS,
    PRESENT,
    STABLE_PARTS,
    TEXTS,
    is_label,
)
from unstuck.models.scenario.selectors import ordinal_of
from unstuck.models.values import FrozenMap, freeze, same, thaw
from unstuck.spec.incident import INCIDENT

# For each label, the kind of thing that it names and that thing's id.
Labels: TypeAlias = dict[str, tuple[str, str]]

_HOLDS = {
    "work": "work",
    "tokens": "token",
    "incidents": "incident",
    "unclosed": "incident",
    "matches": "incident",
    "tracks": "track",
}
_SHOWN_BY = {
    "facts": "facts.all",
    "facts_among": "facts",
    "each_fact": "facts",
    "incident.ordinal": "incident.iteration",
    "token.iteration.live": "token.live",
    **{
        f"{kind}.{key}": key
        for kind, key in product(("work", "token", "incident"), ("activation", "ordinals", "via"))
    },
}
_IN_ORDER = ("facts", "history", "acts", "causes", "scope", "ordinals", "via")
_VARIABLES = ("variables", "snapshot")
_SOME_FACTS = ("facts_among", "each_fact")


def field_showing(path: str) -> str | None:
    """The optional field that an engine must declare to show, say, `incident.snapshot`."""
    return _SHOWN_BY.get(path, path if path in FIELDS else None)


@define
class Matcher:
    """Holds observations to expectations, for an engine that shows these `fields`.

    `hidden` gathers the fields that were asked for and that the engine does not show.
    """

    fields: frozenset[str]
    labels: Labels
    hidden: set[str] = field(factory=set)

    def differences(
        self, expectation: Expectation, now: Observation, before: Observation | None
    ) -> list[tuple[str | None, Any, Any]]:
        """Each optional field that differs, with what was expected and what was seen.

        If they differ even with no optional field, there is just that, and its field is None.
        """

        def showing(fields: frozenset[str]) -> tuple[Any, Any] | None:
            earlier = before and only_declared(before, fields)
            matcher = Matcher(fields, dict(self.labels))
            return matcher._mismatch(expectation, only_declared(now, fields), earlier)

        if not (whole := self._mismatch(expectation, now, before)):
            return []
        agreeing = frozenset[str]()
        if showing(agreeing):
            return [(None, *whole)]
        found: list[tuple[str | None, Any, Any]] = []
        for name in filter(self.fields.__contains__, FIELDS):
            if differs := showing(agreeing | {name}):
                found.append((name, *differs))
            else:
                agreeing |= {name}
        return found

    def lacking_for(self, expectation: Expectation) -> set[str]:
        """The undeclared fields that it asks for, whatever is seen."""
        part = expectation.part
        if self._shows(part):
            self._visible(thaw(expectation.pattern), _HOLDS.get(part, part))
        return self.hidden

    def _mismatch(
        self, expectation: Expectation, now: Observation, before: Observation | None
    ) -> tuple[Any, Any] | None:
        """What was expected and what was seen, if they differ. Otherwise new labels are bound."""
        part, pattern = expectation.part, thaw(expectation.pattern)
        if part == "refused":
            if pattern in (EITHER, now.rejected is not None):
                return None
            return ("refused", "accepted") if pattern else ("accepted", f"refused: {now.rejected}")
        if part == "unchanged":
            return self._change(pattern, now, before or now)
        if not self._shows(part):
            return None
        kind = _HOLDS.get(part, part)
        pattern, seen = self._visible(pattern, kind), _part(now, part)
        if part in ("incidents", "matches"):
            pattern = self._still_listed(pattern, seen or [])
        if part in _SOME_FACTS:
            times = len(seen or ()) if part == "each_fact" else 1
            ways = _among(pattern * times, seen or [], self.labels)
        else:
            ways = _match(pattern, seen, part, kind, self.labels)
        labels = next(ways, None)
        if labels is None:
            return _without_ids(pattern, self.labels, part), _without_ids(
                _relevant(seen, pattern, part), self.labels, part
            )
        # With fields left out, a pattern may fit something other than what its labels meant.
        if pattern == thaw(expectation.pattern):
            self.labels.update(labels)
        return None

    def _shows(self, path: str) -> bool:
        needed = field_showing(path)
        if needed is None or needed in self.fields:
            return True
        self.hidden.add(needed)
        return False

    def _visible(self, pattern: Any, path: str) -> Any:
        """The pattern without what the engine does not show."""
        if isinstance(pattern, list):
            return [self._visible(each, path) for each in pattern]
        if not isinstance(pattern, dict) or path.endswith(_VARIABLES):
            return pattern
        return {
            key: self._visible(value, f"{path}.{key}")
            for key, value in pattern.items()
            if self._shows(f"{path}.{key}")
        }

    def _still_listed(self, patterns: list[Any], seen: list[Any]) -> list[Any]:
        """The patterns without those that may stand for an incident which left when it closed."""
        states = [each.get("state") if isinstance(each, dict) else each for each in patterns]
        some_left = len(seen) < len(patterns) - patterns.count(OTHERS)
        gone = [state in INCIDENT.final or (state is None and some_left) for state in states]
        if not any(gone) or self._shows("incident.closed"):
            return patterns
        kept = [each for each, left in zip(patterns, gone, strict=True) if not left]
        return [*kept, OTHERS] if None in states and some_left else kept

    def _change(self, parts: Any, now: Observation, before: Observation) -> tuple[Any, Any] | None:
        # `true` asks for whatever can be seen, so nothing that it asks for is hidden.
        shown = STABLE_PARTS if parts is True else filter(self._shows, parts)
        for part in shown:
            old, new = _stable(before, part), _stable(now, part)
            if not _same_state(old, new):
                return {part: old}, {part: new}
        return None


def _part(observation: Observation, part: str) -> Any:
    """One part of an observation, as JSON's types."""
    if part == "tokens":
        return _all_waiting(to_data(observation.tokens))
    if _HOLDS.get(part) != "incident":
        return to_data(getattr(observation, "facts" if part in _SOME_FACTS else part))
    incidents = [to_data(each) | {"ordinal": ordinal_of(each)} for each in observation.incidents]
    if part == "unclosed":
        return [each for each in incidents if each["state"] not in INCIDENT.final]
    if part == "matches":
        by_id = {each["id"]: each for each in incidents}
        ids = observation.matches
        return None if ids is None else [by_id.get(id, {"id": id}) for id in ids]
    return incidents


def _all_waiting(tokens: Any) -> Any:
    """No clause says whether a token whose work is under way is `active` or `waiting`."""
    for token in tokens or ():
        for each in (token, *((token.get("iteration") or {}).get("live") or ())):
            if each["state"] == "active":
                each["state"] = "waiting"
    return tokens


def _stable(observation: Observation, part: str) -> Any:
    """A part without what may differ when nothing has changed."""
    if part == "work":
        return [to_data(evolve(each, id="", variables=None)) for each in observation.work]
    seen = _part(observation, part)
    for token in seen or () if part == "tokens" else ():
        if token["iteration"] and token["iteration"]["live"]:
            token["iteration"]["live"].sort(key=lambda live: live["ordinal"])
    return seen


def _same_state(old: Any, new: Any) -> bool:
    if not (isinstance(old, list) and isinstance(new, list)):
        return same(freeze(old), freeze(new))
    return Counter(map(freeze, old)) == Counter(map(freeze, new))


def _match(pattern: Any, seen: Any, key: str, kind: str, labels: Labels) -> Iterator[Labels]:
    """The labels, for each way in which what was seen under `key` fits the pattern."""
    if pattern == PRESENT:
        fits = seen not in (None, "")
    elif pattern is None or seen is None:
        fits = pattern is seen
    elif key in ID_KEYS and is_label(pattern):
        named = {"id": kind, "predecessor": "track"}.get(key, key), seen
        # Two labels never name one thing: that is how a scenario says "a fresh one".
        fits = labels[pattern] == named if pattern in labels else named not in labels.values()
        labels = labels | {pattern: named}
    elif key in _VARIABLES and isinstance(pattern, dict):
        fits = all(_has_variable(seen, name, value) for name, value in pattern.items())
    elif key in TEXTS:
        fits = all(each in seen for each in ([pattern] if isinstance(pattern, str) else pattern))
    elif isinstance(pattern, dict):
        pairs = [(value, seen.get(name), name) for name, value in pattern.items()]
        yield from _match_each(pairs, kind, labels)
        return
    elif isinstance(pattern, list):
        yield from _match_list(pattern, list(seen), key in _IN_ORDER, kind, labels)
        return
    else:
        fits = pattern == seen
    if fits:
        yield labels


def _has_variable(variables: FrozenMap, name: str, value: Any) -> bool:
    if value == MISSING:
        return name not in variables
    return name in variables and same(freeze(value), freeze(variables[name]))


def _match_each(
    pairs: Sequence[tuple[Any, Any, str]], kind: str, labels: Labels
) -> Iterator[Labels]:
    if not pairs:
        yield labels
        return
    for bound in _match(*pairs[0], kind, labels):
        yield from _match_each(pairs[1:], kind, bound)


def _match_list(
    patterns: list[Any], seen: list[Any], in_order: bool, kind: str, labels: Labels
) -> Iterator[Labels]:
    wanted = [each for each in patterns if each != OTHERS]
    if len(seen) < len(wanted) or (len(seen) > len(wanted) and OTHERS not in patterns):
        return
    if not wanted:
        yield labels
        return
    first = patterns.index(wanted[0])
    rest = patterns[first + 1 :] if in_order else patterns[:first] + patterns[first + 1 :]
    for at in range(1 if in_order and not first else len(seen)):
        others = ([] if in_order else seen[:at]) + seen[at + 1 :]
        for bound in _match(wanted[0], seen[at], "", kind, labels):
            yield from _match_list(rest, others, in_order, kind, bound)


def _among(patterns: list[Any], seen: list[Any], labels: Labels) -> Iterator[Labels]:
    """Each thing seen fits a pattern of its own. Patterns may be left over."""
    if not seen:
        yield labels
        return
    for at, pattern in enumerate(patterns):
        for bound in _match(pattern, seen[0], "", "fact", labels):
            yield from _among(patterns[:at] + patterns[at + 1 :], seen[1:], bound)


def _relevant(seen: Any, pattern: Any, key: str = "") -> Any:
    """What was seen, cut down to the fields and the variables that the pattern speaks of."""
    if isinstance(seen, list) and isinstance(pattern, list):
        records = [each for each in pattern if isinstance(each, dict)]
        merged = {name: value for each in records for name, value in each.items()}
        return [_relevant(each, merged) for each in seen]
    if not (isinstance(seen, dict) and isinstance(pattern, dict)):
        return seen
    if key in _VARIABLES:
        return {name: seen.get(name, MISSING) for name in pattern}
    return {
        name: _relevant(value, pattern.get(name), name)
        for name, value in seen.items()
        if name in pattern or name in ("node", "state", "action")
    }


def _without_ids(value: Any, labels: Labels, key: str = "") -> Any:
    """Neither a label nor an engine's id means anything to a reader, but whether it is new does."""
    if isinstance(value, dict) and key not in _VARIABLES:
        return {name: _without_ids(each, labels, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_ids(each, labels, key) for each in value]
    if key not in ID_KEYS or value in (None, PRESENT):
        return value
    known = [at for at, (label, (_, id)) in enumerate(labels.items()) if value in (label, id)]
    if not known:
        return "a new one"
    return "the earlier one" if len(labels) == 1 else f"the earlier one numbered {known[0] + 1}"
