"""What a run of the kit is asked to do."""

import math
from collections.abc import Callable, Iterable

from attrs import Factory, field, frozen, validators

from unstuck.invariants.adapter import DEFAULT_TIMEOUT, Explorable, open_reference
from unstuck.invariants.kit.baseline import Baseline
from unstuck.models.scenario import Scenario, all_scenarios
from unstuck.spec.clauses import CLAUSES, LEVELS, Level

DEFAULT_SEED = 0
DEFAULT_RUNS = 800


def select_clauses(names: Iterable[str]) -> frozenset[str]:
    """The clauses that ids such as `ITER-2` and prefixes such as `ITER` stand for."""
    selected: set[str] = set()
    for name in names:
        found = {id for id in CLAUSES if name.strip().upper() in (id, id.partition("-")[0])}
        if not found:
            prefixes = ", ".join(dict.fromkeys(id.partition("-")[0] for id in CLAUSES))
            raise ValueError(f"there is no clause {name!r}: give an id, or one of {prefixes}")
        selected |= found
    return frozenset(selected or CLAUSES)


@frozen(kw_only=True)
class Options:
    """`own_scenarios` are played with the contract's. `runs` is the length of the random search.
    The coverage `table` is played too, unless `runs` is 0, with every combination of `strength`
    of its values.

    `seconds` is a budget for the whole run; it alone makes the result depend on the machine.
    With no `reference` engine there is no lock step, and a failed expectation is not shrunk.
    `timeout` is the seconds that an in-process adapter has for an answer.
    `on_progress` gets the phase, how much of it is done, and its size.
    """

    level: Level = field(default="required", validator=validators.in_(LEVELS))
    clauses: frozenset[str] = field(default=frozenset(), converter=select_clauses)
    scenarios: bool = True
    own_scenarios: tuple[Scenario, ...] = ()
    seed: int = DEFAULT_SEED
    runs: int = field(default=DEFAULT_RUNS, validator=validators.ge(0))
    table: bool = Factory(lambda self: self.runs > 0, takes_self=True)
    strength: int = field(default=3, validator=validators.ge(1))
    seconds: float = math.inf
    timeout: float = field(default=DEFAULT_TIMEOUT, validator=validators.gt(0))
    baseline: Baseline | None = None
    reference: Callable[[], Explorable] | None = open_reference
    on_progress: Callable[[str, int, int], None] = lambda phase, done, total: None

    @property
    def every_scenario(self) -> tuple[Scenario, ...]:
        return (*all_scenarios(), *self.own_scenarios)

    @property
    def explores(self) -> bool:
        return self.table or self.runs > 0

    def binds(self, clause: str) -> bool:
        """Whether an engine that breaks this clause does not conform. A breakdown always binds."""
        level = CLAUSES[clause].level if clause in CLAUSES else "required"
        return LEVELS.index(level) <= LEVELS.index(self.level)
