"""Random testing of an engine: everyone around it is played, with the judge looking on.

Start reading at `machine.py`, the Hypothesis state machine. `walker.py` makes the same `moves` from
a seed, for `conform` and `check`. Both run on models from `invariants/generator`.
"""

from unstuck.invariants.generator import Plan, plans
from unstuck.invariants.search.campaign import Options
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.machine import IncidentMachine
from unstuck.invariants.search.report import Counterexample, Report
from unstuck.invariants.search.walker import search

__all__ = [
    "Case",
    "Counterexample",
    "IncidentMachine",
    "Options",
    "Plan",
    "Report",
    "plans",
    "search",
]
