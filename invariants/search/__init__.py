"""The random search: plays everyone around an engine, with the judge looking on."""

from unstuck.invariants.search.campaign import Options
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.generator import plans
from unstuck.invariants.search.machine import IncidentMachine, search
from unstuck.invariants.search.report import Counterexample, Report

__all__ = ["Case", "Counterexample", "IncidentMachine", "Options", "Report", "plans", "search"]
