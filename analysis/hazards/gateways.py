"""A choice that some data leaves with no flow to take."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from unstuck.analysis.hazards.hazard import Suspicion, hazard_at, named
from unstuck.analysis.hazards.play import Play
from unstuck.analysis.hazards.spots import Spot
from unstuck.invariants.exhaustive.values import MOST_TRIES
from unstuck.invariants.search.case import Case
from unstuck.invariants.solving import OnlyAClock
from unstuck.models.elements import EventGateway, ParallelGateway
from unstuck.models.expressions import Expression, ExpressionError
from unstuck.models.values import Value, type_name


def no_way_out(case: Case, spots: list[Spot]) -> Iterator[Suspicion]:
    """Every flow has a condition, and well-typed values make them all false."""
    mapped = {
        line.target.partition(".")[0]
        for node in case.nodes.values()
        for line in (*node.inputs, *node.outputs)
    }
    for spot in spots:
        flows = spot.process.outgoing[spot.node.id]
        conditions = [each.condition for each in flows if each.condition and not each.default]
        if isinstance(spot.node, ParallelGateway | EventGateway) or len(conditions) < len(flows):
            continue
        if flows and (values := _all_false(case, conditions)) is not None:
            given = " and ".join(
                f"{name} is {json.dumps(value, ensure_ascii=False)}"
                for name, value in values.items()
            )
            message = f"no flow leaves {named(spot.node)}{f' when {given}' if given else ''}"
            advice = "Mark one flow as the default. Without one, that is an incident."
            hazard = hazard_at("no_way_out", spot.process, spot.node, message, advice)
            # The model's own mappings may never give those values.
            if_shown = not mapped.isdisjoint(values)
            yield Suspicion(hazard, spot, partial(_stranded, spot), if_shown)


def _all_false(case: Case, conditions: list[Expression]) -> dict[str, Value] | None:
    names = sorted({name for each in conditions for name in each.reads})
    # Two scripts or methods may well be each other's opposite. Their stand-ins are named `f()`.
    if sum(name.endswith(")") for name in names) > 1 or not case.choices.keys() >= set(names):
        return None
    choices = [
        [each for each in values if each is not None and type_name(each) == type_name(values[0])]
        for values in (case.choices[name] for name in names)
    ]
    for row in islice(product(*choices), MOST_TRIES):
        values: dict[str, Value] = dict(zip(names, row, strict=True))
        if all(_is_false(each, values) for each in conditions):
            return values
    return None


def _is_false(condition: Expression, values: dict[str, Value]) -> bool:
    try:
        return condition.evaluate(values, OnlyAClock()) is False
    except ExpressionError:
        return False


def _stranded(spot: Spot, play: Play) -> Play | None:
    incident = play.incident_at(spot.blamed.node.id)
    origin = incident.causes[-1] if incident and incident.causes else None
    here = origin and (origin.process, origin.node) == spot.place
    return play if origin and here and "no outgoing flow" in origin.message else None
