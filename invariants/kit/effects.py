"""How an engine's last answer in a story departs from the reference's, whatever the model.

Failures that depart in the same way are taken to have one cause.
"""

from collections.abc import Hashable, Iterable, Sequence

from unstuck.invariants.adapter import open_reference
from unstuck.invariants.transcript import Exchange, actions
from unstuck.models.commands import Load
from unstuck.models.observation import Observation
from unstuck.models.scenario import Names, UnresolvedError
from unstuck.models.scenario.selectors import View

_BEFORE_THE_START = Observation(None, 0, "active", (), ())
# Almost any fault changes the work on offer, so that alone does not tell one from another.
_OF_WORK = {"offered", "withdrawn"}


def departure(transcript: Sequence[Exchange]) -> Hashable | None:
    """The kind of command, with the effects that the engine left out and those that it added."""
    try:
        reference = _on_the_reference(transcript)
    except UnresolvedError:
        return None
    expected, seen = _effects(reference), _effects(transcript)
    missing, added = ({what for what, _ in each} for each in (expected - seen, seen - expected))
    if missing | added <= _OF_WORK:
        return None
    has_failed = any(getattr(answer, "incidents", None) for _, answer in reference)
    return type(transcript[-1][0]).__name__, has_failed, frozenset(missing), frozenset(added)


def _on_the_reference(transcript: Sequence[Exchange]) -> list[Exchange]:
    reference, names = open_reference(), Names()
    played: list[Exchange] = []
    for action in actions(transcript):
        if isinstance(action, Load):
            played.append((action, reference.load(action)))
        else:
            command = names.resolve(action)
            played.append((command, seen := reference.send(command)))
            names.see(seen)
    return played


def _effects(transcript: Sequence[Exchange]) -> set[tuple[str, str]]:
    """What the last command did, and at which node."""
    answers = (answer for _, answer in transcript if isinstance(answer, Observation))
    *_, before, after = _BEFORE_THE_START, _BEFORE_THE_START, *answers
    answered = getattr(transcript[-1][0], "work", None)
    left_out = [each for each in before.work if each.id != answered]
    return {
        *[("refused", "")] * (after.rejected is not None),
        *[(after.status, "")] * (after.status != before.status),
        *_new("offered", after.work, before.work),
        *_new("withdrawn", left_out, after.work),
        *_new("raised", after.unclosed_incidents, before.unclosed_incidents),
        *_new("closed", before.unclosed_incidents, after.unclosed_incidents),
    }


def _new(effect: str, views: Iterable[View], others: Iterable[View]) -> set[tuple[str, str]]:
    known = {each.id for each in others}
    return {(effect, each.node) for each in views if each.id not in known}
