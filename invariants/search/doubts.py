"""Which of our rulings an engine may depart from. Lock step blames no required clause for those."""

from contextlib import suppress

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.judge import KnownDifferences
from unstuck.invariants.scripted import is_chosen, play
from unstuck.models.observation import Greeting
from unstuck.models.scenario import all_scenarios


def rulings_in_doubt(adapter: Adapter, greeting: Greeting) -> KnownDifferences:
    """Those with a scenario that the engine fails, or that it cannot play to its end."""
    known = KnownDifferences()
    for scenario in all_scenarios():
        if rulings := set(filter(is_chosen, scenario.clauses)):
            with suppress(Exception):  # an engine that breaks down will do so again, and be judged
                rulings -= play(scenario, adapter, greeting).passed
            known.rulings |= rulings
    return known
