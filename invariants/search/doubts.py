"""Which of our rulings an engine may depart from. Lock step blames no required clause for those."""

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.judge import KnownDifferences
from unstuck.invariants.scripted import is_chosen, play
from unstuck.models.observation import Greeting
from unstuck.models.scenario import all_scenarios

# An engine may lawfully spin for ever on this ruling's scenarios. No generated model touches it.
_ENDLESS_LOOPS = "RAISE-16"


def rulings_in_doubt(adapter: Adapter, greeting: Greeting) -> KnownDifferences:
    """Those with a scenario that the engine fails, or that it cannot play to its end."""
    doubted: set[str] = set()
    answers = True
    for scenario in all_scenarios():
        rulings = set(filter(is_chosen, scenario.clauses))
        if rulings and answers and _ENDLESS_LOOPS not in rulings:
            try:
                rulings -= play(scenario, adapter, greeting).passed
            except Exception:  # each further one might cost a time-out, so the rest stay in doubt
                answers = False
        doubted |= rulings
    return KnownDifferences(rulings=doubted)
