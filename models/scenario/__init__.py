"""Scenarios: a model, commands, and what must be seen, as files that need no Python."""

from unstuck.models.scenario.files import (
    all_scenarios,
    parse_scenario,
    read_scenario,
    read_scenarios,
)
from unstuck.models.scenario.places import ScenarioError
from unstuck.models.scenario.records import Expectation, Scenario, ScenarioStep
from unstuck.models.scenario.selectors import Move, Names, Selector, UnresolvedError
from unstuck.models.scenario.writing import write_scenario

__all__ = [
    "Expectation",
    "Move",
    "Names",
    "Scenario",
    "ScenarioError",
    "ScenarioStep",
    "Selector",
    "UnresolvedError",
    "all_scenarios",
    "parse_scenario",
    "read_scenario",
    "read_scenarios",
    "write_scenario",
]
