"""What is marked on a model's nodes at one step: tokens, incidents, and each ordinal's state."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple

from unstuck.cli.pictures.samples import Wait
from unstuck.invariants.search.case import Place
from unstuck.invariants.story import duration
from unstuck.models.observation import IncidentView, Observation, TokenView
from unstuck.models.scenario.selectors import ordinal_of
from unstuck.spec.incident import UNSETTLED
from unstuck.spec.lifecycle import in_words

MOST_CELLS = 6
# Of several incidents at one node, one that needs a person is named first.
_PRESSING = sorted(UNSETTLED, key=lambda state: state not in ("open", "dead_lettered"))
_QUIET = ("running", "completed", "ended", "pending")


class IterationMark(NamedTuple):
    """One iteration. `ordinals` are those around it and its own, outermost first."""

    ordinals: tuple[int, ...]
    state: str

    @property
    def name(self) -> str:
        return ".".join(map(str, self.ordinals))


class Mark(NamedTuple):
    """`state` chooses the style, and `words` say the same. `more` counts the cells left out."""

    state: str
    words: str = ""
    tokens: int = 0
    cells: tuple[IterationMark, ...] = ()
    more: int = 0
    link: str = ""


def marks_of(seen: Observation, top: str, waits: Iterable[Wait] = ()) -> dict[Place, Mark]:
    """An engine that does not show its tokens gets none: only its work and its incidents."""
    marks: dict[Place, Mark] = {}
    for each in seen.subscriptions or ():
        marks[each.process, each.node] = Mark("armed")
    for purpose, place, _, due in waits:
        timed = purpose == "event"
        words = f"{'due at' if timed else 'backs off until'} {duration(due)}"
        marks[place] = Mark("armed") if timed else Mark("backing_off", words)
    for place, count in Counter((work.process, work.node) for work in seen.work).items():
        marks[place] = Mark("work", "work offered" if count == 1 else f"{count:,} offered")

    standing: dict[str, list[IncidentView]] = defaultdict(list)
    for incident in seen.incidents:
        if incident.state in UNSETTLED:
            standing[incident.node].append(incident)
    for node, incidents in standing.items():
        worst = min(incidents, key=lambda each: _PRESSING.index(each.state))
        others = f" +{len(incidents) - 1:,}" if len(incidents) > 1 else ""
        marks[top, node] = Mark(worst.state, incident_words(worst) + others)

    cells: dict[str, list[IterationMark]] = defaultdict(list)
    for token in seen.tokens or ():
        mark = marks.get((top, token.node), Mark("token"))
        marks[top, token.node] = mark._replace(tokens=mark.tokens + 1)
        cells[token.node] += _cells(token, standing.get(token.node, ()))
    for node, found in cells.items():
        shown = nsmallest(MOST_CELLS, found, lambda it: (it.state in _QUIET, it.state != "running"))
        marks[top, node] = marks[top, node]._replace(
            cells=tuple(sorted(shown)), more=len(found) - len(shown)
        )
    return marks


def incident_words(incident: IncidentView) -> str:
    if incident.state == "retry_scheduled" and incident.retry_at is not None:
        return f"retry at {duration(incident.retry_at)}"
    return "incident open" if incident.state == "open" else in_words(incident.state)


def _cells(token: TokenView, incidents: Sequence[IncidentView]) -> list[IterationMark]:
    """Ordinals that are no longer live have completed if the count bears that out."""
    progress, around = token.iteration, token.ordinals or ()
    if progress is None or progress.live is None:
        return []
    states: dict[int, str] = {
        each.ordinal: "incident" if each.state == "incident" else "running"
        for each in progress.live
    }
    own = {token.activation} if around else {token.activation, None}
    for incident in (each for each in incidents if each.activation in own):
        if (ordinal := ordinal_of(incident)) is not None and incident.state != "retry_scheduled":
            known = {"retrying": "running", "dead_lettered": "dead_lettered"}
            states[ordinal] = known.get(incident.state, "incident")
    total = min(progress.total or 0, 1_000_000)  # another engine may claim any number
    started = total if progress.kind == "parallel" else progress.completed + len(states)
    over = [ordinal for ordinal in range(min(started, 1_000_000)) if ordinal not in states]
    states |= dict.fromkeys(over, "completed" if len(over) == progress.completed else "ended")
    states |= {each: "pending" for each in range(total) if each not in states}
    return [IterationMark((*around, ordinal), state) for ordinal, state in sorted(states.items())]
