"""An error that the model throws and never catches."""

from collections.abc import Iterator
from functools import partial

from unstuck.analysis.hazards.hazard import Suspicion, hazard_at, named
from unstuck.analysis.hazards.play import Play
from unstuck.analysis.hazards.spots import Spot
from unstuck.invariants.search.case import Case
from unstuck.models.elements import Error


def uncaught_error(case: Case, spots: list[Spot]) -> Iterator[Suspicion]:
    """No scope around an error end has a catcher for its code, nor has any call above it."""
    for spot in spots:
        error = getattr(spot.node, "result", None)
        if not isinstance(error, Error):
            continue
        triggers = (event.trigger for _, event in spot.listeners())
        if any(isinstance(each, Error) and each.code in (None, error.code) for each in triggers):
            continue
        what = f'the error "{error.code}"' if error.code else "an error"
        result = "the whole instance fails"
        advice = "Catch it with an error boundary or an event sub-process."
        if not spot.call:
            advice += " If a caller catches it, check both files together."
        else:
            result = f"it becomes an incident at {named(spot.blamed.node)}"
        message = f"{named(spot.node)} throws {what}, which nothing catches, so {result}"
        hazard = hazard_at("uncaught_error", spot.process, spot.node, message, advice)
        yield Suspicion(hazard, spot, partial(_thrown, spot))


def _thrown(spot: Spot, play: Play) -> Play | None:
    hurt = play.seen.status == "failed" or play.incident_at(spot.blamed.node.id)
    return play if hurt and play.entered(spot.place) else None
