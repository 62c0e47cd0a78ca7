"""Applies every rule to a model, and plays it to find each hazard's story."""

from collections import defaultdict

from attrs import evolve

from unstuck.analysis.hazards import calls, endings, errors, gateways, retries
from unstuck.analysis.hazards.hazard import Hazard, Suspicion
from unstuck.analysis.hazards.play import plays
from unstuck.analysis.hazards.spots import spots
from unstuck.invariants.adapter import Explorable
from unstuck.invariants.search.case import Case
from unstuck.invariants.story import Story, tell

# A long or wide model may have a hazard at each node, and each story is as large as the model.
_MOST_TELLING = 1000  # in turns, as plays are counted
_STEPS_PER_TURN = 10

_RULES = (
    endings.never_ends,
    endings.deadlock,
    gateways.no_way_out,
    retries.retries_outlast_timer,
    retries.retries_multiply,
    retries.no_back_off,
    errors.uncaught_error,
    calls.retry_repeats_work,
)


def find_hazards(engine: Explorable | None, case: Case, *, called: bool = False) -> list[Hazard]:
    """The hazards of a process and of all that it calls, in the order of their lines.

    If the process is `called` by another, what becomes of its errors is for that one to say.
    With no engine there are no stories, and none of the hazards that only a story can prove.
    """
    everywhere = list(spots(case))
    rules = (each for each in _RULES if not (called and each is errors.uncaught_error))
    suspicions = [each for rule in rules for each in rule(case, everywhere)]
    stories = _stories(engine, case, suspicions) if engine else {}
    found = dict.fromkeys(
        evolve(each.hazard, story=stories.get(each.hazard))
        for each in suspicions
        if each.hazard in stories or not each.if_shown
    )
    return sorted(found, key=lambda each: (each.source or "", each.line or 0))


def _stories(engine: Explorable, case: Case, suspicions: list[Suspicion]) -> dict[Hazard, Story]:
    """Once the budget is spent, only those go on that are not reported without a story."""
    stories: dict[Hazard, Story] = {}
    if not suspicions or engine.load(case.load).rejected is not None:
        return stories
    untold: dict[str, list[Suspicion]] = defaultdict(list)
    for each in suspicions:
        untold[each.spot.blamed.node.id].append(each)
    budget, hazards = _MOST_TELLING, len({each.hazard for each in suspicions})
    for play in plays(engine, case):
        for node in sorted(play.nodes(case.process) & untold.keys()):
            for each in untold.pop(node):
                if each.hazard in stories or (budget <= 0 and not each.if_shown):
                    continue
                budget -= 0 if each.if_shown else play.weight
                if shown := each.show(play):
                    stories[each.hazard] = tell(case.processes, shown.transcript)
                    budget -= len(shown.transcript) // _STEPS_PER_TURN
                else:
                    untold[node].append(each)
        if not untold or len(stories) == hazards:
            break
    return stories
