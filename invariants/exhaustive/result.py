"""How far an exhaustive search may go, and what it found."""

from collections import Counter
from typing import Literal

from attrs import Factory, define, frozen

from unstuck.invariants.exhaustive.actions import USUAL
from unstuck.invariants.judge import Hold
from unstuck.invariants.search.case import Place
from unstuck.invariants.search.report import Counterexample, Report
from unstuck.invariants.story import Story


@frozen(kw_only=True)
class Bounds:
    """`failures` says what is to be searched: runs in which work fails at most that often, and no
    incident is retried in vain more often. The other three cut a search off. `kinds` are those
    of the actions to take.
    """

    failures: int = 1
    states: int = 1_000_000
    seconds: float = 300
    megabytes: int = 2048
    kinds: tuple[str, ...] = USUAL


@define
class SearchResult:
    """An edge is one command, judged. `depth` is the most commands on a shortest way to a state.

    `held` counts the states from which no end is in reach, and `holds` says why, each with its
    shortest story. `sampled` is where there were too many values to try them all. The `report`
    has the invariants applied, the lifecycle edges taken, the nodes reached, and any violation.
    """

    bounds: Bounds
    states: int = 0
    edges: int = 0
    depth: int = 0
    seconds: float = 0
    ended: int = 0
    held: int = 0
    holds: dict[Hold, Story] = Factory(dict)
    actions: Counter[str] = Factory(Counter)
    sampled: set[Place] = Factory(set)
    report: Report = Factory(lambda: Report(seed=0))
    cut_off_by: Literal["states", "seconds", "megabytes", "values"] | None = None

    @property
    def failure(self) -> Counterexample | None:
        return next(iter(self.report.failures), None)

    @property
    def whole(self) -> bool:
        return self.failure is None and self.cut_off_by is None
