"""An observation as far as its engine declared it. What it did not declare is never judged."""

from collections.abc import Callable
from functools import cache
from typing import Any

from attrs import evolve

from unstuck.models.capabilities import FIELDS
from unstuck.models.observation import Observation, TokenView
from unstuck.spec.incident import INCIDENT

_LISTS = {"work": "work", "token": "tokens", "incident": "incidents"}
_ON_EACH = ("activation", "ordinals", "via")
# These are no attribute of that name.
_APART = ("facts.all", "incident.closed", "token.live")


def only_declared(seen: Observation, fields: frozenset[str]) -> Observation:
    """The observation with None for each optional field that is not among `fields`."""
    return _hiding(fields)(seen)


@cache
def _hiding(fields: frozenset[str]) -> Callable[[Observation], Observation]:
    hidden = FIELDS.keys() - fields
    whole: dict[str, Any] = {}
    within: dict[str, dict[str, Any]] = {part: {} for part in _LISTS.values()}
    for name in hidden.difference(_APART):
        kind, _, attribute = name.rpartition(".")
        if kind:
            within[_LISTS[kind]][attribute] = None
        elif name in _ON_EACH:
            for blanks in within.values():
                blanks[name] = None
        else:
            whole[name] = None

    def hide(seen: Observation) -> Observation:
        parts: dict[str, Any] = {
            part: tuple(evolve(each, **blanks) for each in getattr(seen, part))
            for part, blanks in within.items()
            if getattr(seen, part) is not None
        }
        if "incident.closed" in hidden:
            unclosed = (each for each in parts["incidents"] if each.state not in INCIDENT.final)
            parts["incidents"] = tuple(unclosed)
            listed = {each.id for each in parts["incidents"]}
            parts["matches"] = seen.matches and tuple(id for id in seen.matches if id in listed)
        if "token.live" in hidden and "tokens" in parts:
            parts["tokens"] = tuple(map(_without_live, parts["tokens"]))
        return evolve(seen, **parts | whole)

    return hide if hidden else lambda seen: seen


def _without_live(token: TokenView) -> TokenView:
    return evolve(token, iteration=token.iteration and evolve(token.iteration, live=None))
