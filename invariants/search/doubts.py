"""Which of our rulings an engine may depart from. Lock step blames no required clause for those."""

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.judge import KnownDifferences
from unstuck.invariants.scripted import is_chosen, play
from unstuck.models.observation import Greeting
from unstuck.models.scenario import all_scenarios
from unstuck.spec.clauses import CLAUSES

# An engine may lawfully spin for ever on this ruling's scenarios. No generated model touches it.
_ENDLESS_LOOPS = "RAISE-16"


def rulings_in_doubt(adapter: Adapter, greeting: Greeting) -> KnownDifferences:
    """Those with a scenario that the engine fails, or that it cannot play to its end.

    A clause of plain BPMN is in doubt only if the engine is seen to break it.
    """
    doubted: set[str] = set()
    answers = True
    for scenario in all_scenarios():
        rulings = set(filter(is_chosen, scenario.clauses))
        is_wanted = rulings or any(map(_is_bpmn, scenario.clauses))
        if is_wanted and answers and _ENDLESS_LOOPS not in rulings:
            try:
                result = play(scenario, adapter, greeting)
                rulings -= result.passed
                rulings.update(filter(_is_bpmn, (each.clause for each in result.mismatches)))
            except Exception:  # each further one might cost a time-out, so the rest stay in doubt
                answers = False
        doubted |= rulings
    return KnownDifferences(rulings=doubted)


def _is_bpmn(clause: str) -> bool:
    return CLAUSES[clause].level == "bpmn"
