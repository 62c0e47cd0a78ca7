"""The conformance kit: scenarios, the coverage table and a random search, and then the verdicts."""

from unstuck.invariants.kit.baseline import Baseline, BaselineError, Known
from unstuck.invariants.kit.findings import EngineFinding
from unstuck.invariants.kit.options import Options, select_clauses
from unstuck.invariants.kit.run import conform, replay
from unstuck.invariants.kit.supervisor import OpenAdapter
from unstuck.invariants.kit.verdicts import ClauseVerdict, Verdicts

__all__ = [
    "Baseline",
    "BaselineError",
    "ClauseVerdict",
    "EngineFinding",
    "Known",
    "OpenAdapter",
    "Options",
    "Verdicts",
    "conform",
    "replay",
    "select_clauses",
]
