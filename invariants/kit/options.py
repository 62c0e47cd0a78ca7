"""What a run of the kit is asked to do."""

import math
from collections.abc import Callable, Iterable

from attrs import field, frozen, validators

from unstuck.invariants.adapter import DEFAULT_TIMEOUT, Adapter
from unstuck.invariants.kit.baseline import Baseline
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
    """`runs` is the length of the random search, and 0 leaves it out.

    `seconds` is a budget for the whole run; it alone makes the result depend on the machine.
    `reference` makes an engine that conforms. Only with one can a scenario that failed on its own
    expectations be shrunk. `timeout` is the seconds that an in-process adapter has for an answer.
    `on_progress` gets the phase, how much of it is done, and its size.
    """

    level: Level = field(default="required", validator=validators.in_(LEVELS))
    clauses: frozenset[str] = field(default=frozenset(), converter=select_clauses)
    scenarios: bool = True
    seed: int = DEFAULT_SEED
    runs: int = field(default=DEFAULT_RUNS, validator=validators.ge(0))
    seconds: float = math.inf
    timeout: float = field(default=DEFAULT_TIMEOUT, validator=validators.gt(0))
    baseline: Baseline | None = None
    reference: Callable[[], Adapter] | None = None
    on_progress: Callable[[str, int, int], None] = lambda phase, done, total: None

    def binds(self, clause: str) -> bool:
        """Whether an engine that breaks this clause does not conform. A breakdown always binds."""
        level = CLAUSES[clause].level if clause in CLAUSES else "required"
        return LEVELS.index(level) <= LEVELS.index(self.level)
