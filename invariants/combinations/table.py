"""The table's dimensions, which cells make sense, and the model of each."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from unstuck.invariants.combinations.covering import Entry, covering_array
from unstuck.invariants.generator import Plan, fits
from unstuck.models.capabilities import CAPABILITIES

# The values of each dimension, with the capabilities that their commands need.
DIMENSIONS: dict[str, dict[str, str]] = {
    "activity": dict.fromkeys(("task", "job", "user task", "sub-process", "call"), ""),
    "iteration": dict.fromkeys(("none", "parallel", "sequential", "loop"), ""),
    # Which iteration the work fails in: one of three, or the only one.
    "ordinal": dict.fromkeys(("first", "middle", "last", "only"), ""),
    "failure": {
        "technical": "",
        "not retryable": "fail.not_retryable",
        "lost lock": "expire",
        "uncaught error": "throw",
        "error end": "",
        "input": "",
        "output": "",
        "way out": "",
        "collection": "",
        "element": "",
        "completion": "",
    },
    "boundary": {
        "none": "",
        "timer": "clock",
        "message": "message",
        "signal": "signal",
        "error": "throw",
        "non-interrupting timer": "clock",
        "non-interrupting message": "message",
    },
    "act": {
        "retry": "retry",
        "retry with variables": "retry retry.variables",
        "retry that fails": "retry",
        "automatic retry": "clock",
        "resolve": "resolve",
        "give up": "give_up",
        "cancel": "cancel",
        "compensate": "cancel cancel.compensate",
        "await the boundary": "",
    },
    "restart": {
        "never": "",
        "before the failure": "restart",
        "after the failure": "restart",
        "before the act": "restart",
        "after the act": "restart",
        "after every command": "restart",
    },
}

# The value on the left makes sense only with these values of another dimension.
_MULTI_INSTANCE = "iteration", {"parallel", "sequential"}
_ONLY_WITH: dict[Entry, tuple[str, set[str]]] = {
    ("failure", "technical"): ("activity", {"task", "job", "sub-process", "call"}),
    ("failure", "not retryable"): ("activity", {"task", "job", "sub-process", "call"}),
    ("failure", "lost lock"): ("activity", {"job", "sub-process", "call"}),
    ("failure", "error end"): ("activity", {"call"}),
    ("failure", "collection"): _MULTI_INSTANCE,
    ("failure", "element"): _MULTI_INSTANCE,
    ("failure", "completion"): _MULTI_INSTANCE,
    ("ordinal", "first"): ("iteration", {"parallel", "sequential", "loop"}),
    ("ordinal", "middle"): ("iteration", {"parallel", "sequential", "loop"}),
    ("ordinal", "last"): ("iteration", {"parallel", "sequential", "loop"}),
    ("ordinal", "only"): ("iteration", {"none", "parallel", "sequential"}),
    ("act", "await the boundary"): ("boundary", {"timer", "message", "signal"}),
}


class Cell(NamedTuple):
    """One story. A dimension that is left out is empty."""

    activity: str = ""
    iteration: str = ""
    ordinal: str = ""
    failure: str = ""
    boundary: str = ""
    act: str = ""
    restart: str = ""

    def plan(self, capabilities: frozenset[str]) -> Plan:
        """The activity between two plain tasks, in whichever form the engine can express."""
        task = ["task"] if "task.in_process" in capabilities else ["job", "1 try"]
        job = ["job", "2 tries, with a wait" if "policy.job.waits" in capabilities else "2 tries"]
        policy = ["1 retry"] * (self.act == "automatic retry")
        undone = [f"undone by a {task[0]}"] * (self.act == "compensate")
        parts: list[str | Plan] = [*policy, *undone]
        if self.activity in ("sub-process", "call"):
            work = job if self.failure in ("not retryable", "lost lock") else task
            parts.append(
                Plan(*work, *policy, *["then other error"] * (self.failure == "error end"))
            )
        if self.iteration == "loop":
            parts.append("loop")
        elif self.iteration in ("parallel", "sequential"):
            counted = "iteration.collection" not in capabilities
            parts.append(f"counted {self.iteration}" if counted else self.iteration)
            parts += ["collects"] * (
                "iteration.output" in capabilities and self.failure != "element"
            )
        if self.failure in ("input", "output", "way out", "element", "completion"):
            parts.append(f"failing {self.failure}")
        if self.boundary not in ("", "none"):
            parts.append(f"{'late ' * (self.boundary == 'timer')}{self.boundary} boundary")
            parts.append(f"handled by a {task[0]}")
        kind, *features = job if self.activity == "job" else [self.activity]
        return Plan("process", Plan(*task, *undone), Plan(kind, *features, *parts), Plan(*task))


# Each of these showed a fault in a real engine that nothing else had, so every run has them.
REGRESSIONS = (
    Cell("sub-process", "parallel", "only", "technical", "none", "retry", "after the failure"),
    Cell("sub-process", "sequential", "first", "completion", "none", "retry", "never"),
)


def cells(
    capabilities: Iterable[str] = CAPABILITIES, *, strength: int = 3, seed: int = 0
) -> list[Cell]:
    """Cells that hold every combination of `strength` values that such an engine can play."""
    capabilities = frozenset(capabilities)
    rows = covering_array(
        {name: list(values) for name, values in DIMENSIONS.items()},
        strength,
        lambda *pair: is_playable(Cell(**dict(pair)), capabilities),
        Random(seed),
        first=[each._asdict() for each in REGRESSIONS],
    )
    return [Cell(**row) for row in rows]


def is_playable(cell: Cell, capabilities: frozenset[str]) -> bool:
    """Whether the values that it has make sense together, and the engine can do all they need."""
    given = {name: value for name, value in cell._asdict().items() if value}
    for name, value in given.items():
        other, allowed = _ONLY_WITH.get((name, value), ("", set()))
        if other in given and given[other] not in allowed:
            return False
        if not capabilities.issuperset(DIMENSIONS[name][value].split()):
            return False
    activities = [cell.activity] if cell.activity else DIMENSIONS["activity"]
    plans = (cell._replace(activity=each).plan(capabilities) for each in activities)
    return any(fits(plan, capabilities) for plan in plans)
