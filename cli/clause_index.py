"""What checks each clause."""

from unstuck.invariants.judge import INVARIANTS, Invariant
from unstuck.models.scenario import Scenario, all_scenarios
from unstuck.spec.clauses import CLAUSES, LEVELS

# The scenario that follows one failure from start to end.
STORY = "raise/a-failure-from-start-to-end"


def invariants_of(clause: str) -> list[Invariant]:
    return [each for each in INVARIANTS if each.clause == clause]


def scenarios_of(clause: str) -> list[Scenario]:
    """Those whose subject it is come first."""
    found = [each for each in all_scenarios() if clause in each.clauses]
    return sorted(found, key=lambda each: (each.clauses[0] != clause, each.id))


def shortest_showing(fault: str) -> Scenario:
    """The shortest scenario that shows a kind of fault, by a required clause if any does."""
    return min(
        (each for each in all_scenarios() if fault in each.faults),
        key=lambda each: (LEVELS.index(CLAUSES[each.clauses[0]].level), len(each.steps), each.id),
    )
