"""The vocabulary of generated models: kinds of block, and the features that a block can have.

Each entry has a weight, which says how often it is drawn. The plainest comes first, since that is
where Hypothesis shrinks to. Every wait is a multiple of 30 seconds, so that deadlines collide. A
"failing" expression always fails, and one that reads a variable fails until that is put right.
"""

from collections.abc import Collection, Mapping
from typing import Any, Generic, TypeAlias, TypeVar

from attrs import evolve, frozen

from unstuck.models import elements as el
from unstuck.models.builder import (
    after,
    condition,
    every,
    for_each,
    loop_while,
    message,
    on_date,
    repeat,
    retry_after,
    signal,
)
from unstuck.models.builder.parts import assignments
from unstuck.models.expressions import literal, parse
from unstuck.models.policies import NO_RETRY, RetryPolicy

T = TypeVar("T")
Fields: TypeAlias = Mapping[str, Any]

FAILS = "=assert(null, false)"

# The variables that generated models read, and values that let them get on.
VARIABLES: dict[str, list[Any]] = {
    "items": [["a", "b"], ["c", "d", "e"], ["f", "g", "h"], ["i", "j"], ["k"], []],
    "size": [2, 3, 2, 1, 0],
    "flag": [False, True],
    "again": [False, True, False],
    "level": [1, 3],
    "wait": ["PT1M", "PT30S"],
    "key": ["k1", "k2"],
    "order": [{"id": 1, "lines": ["x"]}, {"id": 2, "lines": ["x", "y"]}],
    "result": ["r"],
}

# Kinds of block. A node's id here is the stem of its name, and a task is named by a verb.

TASK, JOB = el.Task(""), el.Task("", mode="job")
LEAVES: dict[str, tuple[int, el.Node]] = {
    "task": (40, TASK),
    "job": (26, JOB),
    "user task": (3, el.Task("", mode="user")),
    "pass-through": (2, el.Task("", mode="pass")),
    "receive task": (2, el.ReceiveTask("receive", trigger=message("paid"))),
    "call of nothing": (1, el.CallActivity("call", callee=literal("never_loaded"))),
    "await timer": (2, el.CatchEvent("await_timer", trigger=after("PT1M"))),
    "await message": (1, el.CatchEvent("await_message", trigger=message("paid", "=key"))),
    "await signal": (1, el.CatchEvent("await_signal", trigger=signal("alarm"))),
    "await condition": (1, el.CatchEvent("await_level", trigger=condition("=level >= 2"))),
    "terminate": (5, el.EndEvent("terminate_end", result=el.Terminate())),
    "milestone": (1, el.ThrowEvent("milestone")),
    "link": (1, el.ThrowEvent("link", result=el.Link(""))),
    "send message": (1, el.ThrowEvent("send", result=message("sent"))),
    "send signal": (1, el.ThrowEvent("alarm", result=signal("alarm"))),
    "escalate": (2, el.ThrowEvent("escalate", result=el.Escalation("S1"))),
    "compensate": (2, el.ThrowEvent("compensate", result=el.Compensate())),
}
# These hold other blocks: a fork as its branches, and the rest in a row.
CONTAINERS: dict[str, tuple[int, el.Node | None]] = {
    "sub-process": (26, el.SubProcess("sub")),
    "call": (22, el.CallActivity("call", callee=literal(""))),
    "sequence": (3, None),
    "twice": (4, el.ParallelGateway("twice")),  # a fork with no join sends two tokens on
    "cycle": (2, el.ExclusiveGateway("once_more")),
    "parallel fork": (18, el.ParallelGateway("fork")),
    "inclusive fork": (12, el.InclusiveGateway("fork")),
    "exclusive fork": (3, el.ExclusiveGateway("choose")),
    "race": (2, el.EventGateway("race")),
}
KINDS = LEAVES | CONTAINERS
RACERS = ("await timer", "await message", "await signal")

_ACTIVITIES = [name for name, (_, node) in KINDS.items() if isinstance(node, el.Activity)]
_EVENTS = [name for name in LEAVES if name not in (*_ACTIVITIES, "link", "terminate")]
_SCOPES = ["process", "sub-process", "call"]


@frozen(eq=False)
class Group(Generic[T]):
    """Features of which a block of these `kinds` has one or, by the weight `without`, none."""

    kinds: Collection[str]
    without: int
    features: Mapping[str, tuple[int, T]]


# Features that set fields of the block's node

ITERATION = Group[Fields](
    _ACTIVITIES,
    34,
    {
        "parallel": (8, {"loop": for_each("item", "=items")}),
        "sequential": (5, {"loop": for_each("item", "=items", sequential=True)}),
        "2 in parallel": (2, {"loop": repeat(2)}),
        "3 in parallel": (1, {"loop": repeat(3)}),
        "3 in sequence": (1, {"loop": repeat(3, sequential=True)}),
        "counted parallel": (1, {"loop": repeat("=size")}),
        "counted sequential": (1, {"loop": repeat("=size", sequential=True)}),
        "failing collection": (1, {"loop": for_each("item", FAILS)}),
        "loop": (3, {"loop": loop_while("=loopCounter < 3", maximum=3)}),
        "loop on a variable": (1, {"loop": loop_while("=again", maximum=3)}),
        "failing loop condition": (1, {"loop": loop_while(FAILS, maximum=3)}),
        "loop tested first": (1, {"loop": loop_while("=again", test_before=True, maximum=3)}),
    },
)
JOB_POLICY = Group[Fields](
    ["job"],
    2,
    {
        "1 try": (4, {"job_policy": NO_RETRY}),
        "2 tries": (1, {"job_policy": retry_after(0)}),
        "2 tries, with a wait": (4, {"job_policy": retry_after(30)}),
        "3 tries, with waits": (3, {"job_policy": retry_after(30, 60)}),
        "computed tries": (1, {"executions": parse("=size")}),
        "computed handler": (1, {"handler": parse("=key"), "job_policy": NO_RETRY}),
    },
)
INCIDENT_POLICY = Group[Fields](
    _ACTIVITIES,
    16,
    {
        "1 retry": (4, {"incident_policy": retry_after(60)}),
        "2 retries": (4, {"incident_policy": retry_after(30, 60)}),
        "1 retry at once": (1, {"incident_policy": retry_after(0)}),
    },
)
MAPPING = Group[Fields](
    [*_ACTIVITIES, *_EVENTS],
    36,
    {
        "input": (2, {"inputs": assignments({"local": "=order"})}),
        "input that hides": (1, {"inputs": assignments({"flag": "=true"})}),
        "checked input": (1, {"inputs": assignments({"local": "=level < 2"})}),
        "failing input": (2, {"inputs": assignments({"local": FAILS})}),
        "output": (1, {"outputs": assignments({"level": "=3"})}),
        "only output": (2, {"outputs": assignments({"kept": "=result"}), "merge_results": False}),
        "failing output": (2, {"outputs": assignments({"kept": FAILS})}),
    },
)
CALLING = Group[Fields](
    ["call"],
    9,
    {
        "arguments": (1, {"arguments": assignments({"local": "=order"}), "pass_all": False}),
        "returns": (1, {"returns": assignments({"kept": "=result"}), "return_all": False}),
        "returns on error": (2, {"returns_on_error": True}),
    },
)

# Features that set fields of its multi-instance loop, if it has one

COLLECTING = Group[Fields](
    _ACTIVITIES,
    5,
    {
        "collects": (6, {"output_collection": "results", "output_element": parse("=result")}),
        "collects ordinals": (
            1,
            {"output_collection": "results", "output_element": parse("=loopCounter")},
        ),
        "failing element": (1, {"output_collection": "results", "output_element": parse(FAILS)}),
    },
)
COMPLETION = Group[Fields](
    _ACTIVITIES,
    14,
    {
        "until one": (3, {"completion_condition": parse("=numberOfCompletedInstances >= 1")}),
        "until two": (1, {"completion_condition": parse("=numberOfCompletedInstances >= 2")}),
        "until flag": (2, {"completion_condition": parse("=flag")}),
        "failing completion": (1, {"completion_condition": parse(FAILS)}),
    },
)

# Features that catch events: each has a trigger, and says whether it interrupts

Catcher: TypeAlias = tuple[el.Trigger, bool]
_ERRORS: dict[str, tuple[int, Catcher]] = {
    "error": (4, (el.Error("E1"), True)),
    "other error": (1, (el.Error("E2", code_variable="code"), True)),
    "any error": (2, (el.Error(), True)),
}
_TRIGGERS: dict[str, tuple[int, Catcher]] = {
    "timer": (10, (after("PT1M"), True)),
    "short timer": (2, (after("PT30S"), True)),
    "computed timer": (2, (after("=wait"), True)),
    "date": (1, (on_date("1970-01-01T00:02:00Z"), True)),
    "message": (3, (message("paid"), True)),
    "correlated message": (1, (message("changed", "=key"), True)),
    "signal": (2, (signal("alarm"), True)),
    "condition": (1, (condition("=flag = true"), True)),
    "escalation": (1, (el.Escalation("S1"), True)),
    "non-interrupting timer": (4, (after("PT1M"), False)),
    "non-interrupting cycle": (2, (every("R2/PT30S"), False)),
    "non-interrupting message": (3, (message("paid"), False)),
    "non-interrupting signal": (1, (signal("alarm"), False)),
    "non-interrupting condition": (1, (condition("=level >= 2", "flag", "level"), False)),
    "non-interrupting escalation": (1, (el.Escalation(code_variable="code"), False)),
}


def _as(role: str, catchers: Mapping[str, tuple[int, Catcher]]) -> dict[str, tuple[int, Catcher]]:
    return {f"{name} {role}": entry for name, entry in catchers.items()}


BOUNDARY = Group(_ACTIVITIES, 50, _as("boundary", _TRIGGERS))
ERROR_BOUNDARY = Group(_ACTIVITIES, 14, _as("boundary", _ERRORS))
SECOND_BOUNDARY = Group[Catcher](
    _ACTIVITIES,
    40,
    {
        "late timer boundary": (2, (after("PT2M"), True)),
        "failing timer boundary": (1, (after(FAILS), True)),
        "failing message boundary": (1, (message("lost", FAILS), True)),
    },
)
EVENT_SUB_PROCESS = Group(_SCOPES, 220, _as("event sub-process", _TRIGGERS))
ERROR_SUB_PROCESS = Group(_SCOPES, 70, _as("event sub-process", _ERRORS))
# What follows each of a block's catchers. Without one of these, the token ends there.
HANDLING = Group[el.Task | None](
    ["process", *_ACTIVITIES],
    4,
    {"handled by a task": (3, TASK), "handled by a job": (1, JOB), "rejoining": (3, None)},
)

# Other features

COMPENSATION = Group[el.Task](
    _ACTIVITIES,
    20,
    {
        "undone by a task": (4, evolve(TASK, for_compensation=True)),
        "undone by a job": (1, evolve(JOB, for_compensation=True, job_policy=NO_RETRY)),
    },
)
ENDING = Group[el.Result](
    _ACTIVITIES,
    90,
    {
        "then error": (5, el.Error("E1")),
        "then other error": (1, el.Error("E2")),
        "then terminate": (4, el.Terminate()),
        "then compensate": (3, el.Compensate()),
        "then escalate": (1, el.Escalation("S1")),
        "then signal": (1, signal("alarm")),
        "then message": (1, message("sent")),
    },
)
# The conditions of the flows that leave a node, where `otherwise` marks the default one. An
# activity's first flow leads on, and its second to an end event.
GUARDS = Group[tuple[str | None, ...]](
    ["exclusive fork", "inclusive fork"],
    3,
    {
        "by flag": (2, ("=flag = true", "otherwise", "=level < 2")),
        "with no default": (2, ("=flag", "=level >= 2", "=flag = false")),
        "failing guard": (1, (None, FAILS, "otherwise")),
    },
)
WAYS_OUT = Group[tuple[str | None, ...]](
    _ACTIVITIES,
    50,
    {
        "two ways out": (1, (None, None)),
        "guarded way out": (2, ("=flag", "otherwise")),
        "failing way out": (1, (FAILS, "otherwise")),
    },
)
# With None, a scope has no start event. Only a process can have a second one.
START = Group[el.Trigger | None](
    ["process"],
    60,
    {
        "no start event": (2, None),
        "timer start": (1, after("PT1M")),
        "message start": (1, message("ordered")),
        "signal start": (1, signal("opening")),
    },
)
ENGINE_POLICY = Group[RetryPolicy](["process"], 8, {"engine-wide retry": (1, retry_after(30))})

# Those of every activity come first, so that a draw means the same as a job shrinks to a task.
GROUPS: tuple[Group[Any], ...] = (
    *(ITERATION, COLLECTING, COMPLETION, INCIDENT_POLICY, MAPPING, COMPENSATION, ENDING, WAYS_OUT),
    *(BOUNDARY, ERROR_BOUNDARY, SECOND_BOUNDARY, HANDLING, EVENT_SUB_PROCESS, ERROR_SUB_PROCESS),
    *(JOB_POLICY, CALLING, GUARDS, START, ENGINE_POLICY),
)
