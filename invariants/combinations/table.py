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
    # "until two" is parallel, with a completion condition that two successes make true.
    "iteration": dict.fromkeys(("none", "parallel", "until two", "sequential", "loop"), ""),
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
        "completion": "",  # the completion condition, or that of a loop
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
    # The rest say what else goes on: whether the activity has an incident policy, what a sibling
    # iteration does before the act, and what follows the act.
    "policy": {"none": "", "1 retry": "policy.incident"},
    "sibling": dict.fromkeys(("succeeds", "fails", "keeps running"), ""),
    "afterwards": {
        "all succeeds": "",
        "another iteration fails": "",
        "give up": "give_up",
        "compensate": "cancel cancel.compensate",
    },
}

_AUTOMATED = {"task", "job", "sub-process", "call"}
_SETS = {"parallel", "until two", "sequential"}
_OF_THREE = {"parallel", "sequential", "loop"}
_GOING_ON = {"retry", "retry with variables", "automatic retry", "resolve", "give up"}
_HAS_SIBLINGS = {"iteration": {"parallel", "until two"}, "ordinal": {"first", "middle"}}
# The value on the left makes sense only with these values of other dimensions.
_ONLY_WITH: dict[Entry, dict[str, set[str]]] = {
    ("failure", "technical"): {"activity": _AUTOMATED},
    ("failure", "not retryable"): {"activity": _AUTOMATED},
    ("failure", "lost lock"): {"activity": _AUTOMATED - {"task"}},
    ("failure", "error end"): {"activity": {"call"}},
    ("failure", "collection"): {"iteration": _SETS},
    ("failure", "element"): {"iteration": _SETS},
    ("failure", "completion"): {"iteration": _OF_THREE},
    ("ordinal", "first"): {"iteration": _SETS | _OF_THREE},
    ("ordinal", "middle"): {"iteration": _SETS | _OF_THREE},
    ("ordinal", "last"): {"iteration": _OF_THREE},
    ("ordinal", "only"): {"iteration": {"none", "parallel", "sequential"}},
    ("act", "await the boundary"): {"boundary": {"timer", "message", "signal"}},
    ("afterwards", "another iteration fails"): {"ordinal": {"first", "middle"}, "act": _GOING_ON},
    ("afterwards", "give up"): {"act": {"retry that fails"}},
    ("afterwards", "compensate"): {"act": _GOING_ON | {"await the boundary"}},
    ("act", "automatic retry"): {"policy": {"1 retry"}},
    ("sibling", "fails"): _HAS_SIBLINGS,
    ("sibling", "keeps running"): _HAS_SIBLINGS,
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
    policy: str = ""
    sibling: str = ""
    afterwards: str = ""

    def plan(self, capabilities: frozenset[str]) -> Plan:
        """The activity between two plain tasks, in whichever form the engine can express."""
        task = ["task"] if "task.in_process" in capabilities else ["job", "1 try"]
        job = ["job", "2 tries, with a wait" if "policy.job.waits" in capabilities else "2 tries"]
        policy = ["1 retry"] * (self.policy == "1 retry")
        undone = [f"undone by a {task[0]}"] * ("compensate" in (self.act, self.afterwards))
        parts: list[str | Plan] = [*policy, *undone]
        if self.activity in ("sub-process", "call"):
            work = job if self.failure in ("not retryable", "lost lock") else task
            parts.append(
                Plan(*work, *policy, *["then other error"] * (self.failure == "error end"))
            )
        if self.iteration == "loop":
            parts.append("failing loop condition" if self.failure == "completion" else "loop")
        elif self.iteration in _SETS:
            order = "sequential" if self.iteration == "sequential" else "parallel"
            parts.append(order if "iteration.collection" in capabilities else f"counted {order}")
            parts += ["until two"] * (self.iteration == "until two")
            if self.failure in ("element", "completion"):
                parts.append(f"failing {self.failure}")
            if self.failure != "element" and "iteration.output" in capabilities:
                parts.append("collects")
        if self.failure in ("input", "output", "way out"):
            parts.append(f"failing {self.failure}")
        if self.boundary not in ("", "none"):
            parts.append(f"{'late ' * (self.boundary == 'timer')}{self.boundary} boundary")
            parts.append(f"handled by a {task[0]}")
        kind, *features = job if self.activity == "job" else [self.activity]
        return Plan("process", Plan(*task, *undone), Plan(kind, *features, *parts), Plan(*task))


# Each of these showed a fault in a real engine that nothing else had, so every run has them.
_PLAIN = {"policy": "none", "sibling": "succeeds", "afterwards": "all succeeds"}
REGRESSIONS = (
    Cell(
        "sub-process",
        "parallel",
        "only",
        "technical",
        "none",
        "retry",
        "after the failure",
        **_PLAIN,
    ),
    Cell("sub-process", "sequential", "first", "completion", "none", "retry", "never", **_PLAIN),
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
        for other, allowed in _ONLY_WITH.get((name, value), {}).items():
            if other in given and given[other] not in allowed:
                return False
        if not capabilities.issuperset(DIMENSIONS[name][value].split()):
            return False
    activities = [cell.activity] if cell.activity else DIMENSIONS["activity"]
    plans = (cell._replace(activity=each).plan(capabilities) for each in activities)
    return any(fits(plan, capabilities) for plan in plans)
