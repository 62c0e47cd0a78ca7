"""An error that the model throws and never catches."""

from collections.abc import Iterator

from unstuck.analysis.findings import finding_at, named
from unstuck.analysis.hazards.locations import NodeContext
from unstuck.analysis.hazards.suspicion import Suspicion
from unstuck.invariants.search.case import Case
from unstuck.models.elements import Error, SubProcess


def uncaught_error(case: Case, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """No scope around an error end has a catcher for its code, nor has any call above it.

    Outside any call or embedded sub-process, failing the instance is what the modeller chose.
    """
    for location in locations:
        error = getattr(location.node, "result", None)
        if not isinstance(error, Error) or not (location.call or _is_embedded(location)):
            continue
        triggers = (event.trigger for _, event in location.listeners())
        if any(isinstance(each, Error) and each.code in (None, error.code) for each in triggers):
            continue
        what = f'the error "{error.code}"' if error.code else "an error"
        result = "the whole instance fails"
        advice = "Catch it with an error boundary or an event sub-process."
        if not location.call:
            advice += " If a caller catches it, check both files together."
        else:
            result = f"it becomes an incident at {named(location.blamed.node)}"
        message = f"{named(location.node)} throws {what}, which nothing catches, so {result}"
        finding = finding_at("uncaught_error", location.process, location.node, message, advice)
        yield Suspicion(finding, location)


def _is_embedded(location: NodeContext) -> bool:
    around = map(location.process.by_id.get, location.process.enclosing(location.node.id))
    return any(isinstance(each, SubProcess) and not each.triggered_by_event for each in around)
