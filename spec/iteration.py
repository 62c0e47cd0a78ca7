"""The iteration: one ordinal of a multi-instance activity, or one pass of a loop.

The ordinal is the unit of failure and of retry. No edge leaves `completed`, which is why finished
work is never repeated.
"""

from unstuck.spec.lifecycle import Lifecycle

ITERATION = Lifecycle(
    "iteration",
    "One ordinal of a multi-instance activity, or one pass of a loop.",
    states={
        "running": "Its first attempt or a retry is under way.",
        "incident": "It failed, and its activity waits for it.",
        "dead_lettered": "An operator gave up on it, and its activity cannot complete.",
        "completed": "It is done, and never runs again.",
        "cancelled": "Its activity ended without it. Its output slot is null.",
    },
    edges=[
        ("running", "complete", "completed", "ITER-3"),
        ("running", "fail", "incident", "ITER-1"),
        ("running", "cancel", "cancelled", "ITER-10"),
        ("incident", "retry", "running", "ITER-2"),
        ("incident", "resolve", "completed", "ITER-6"),
        ("incident", "give_up", "dead_lettered", "ITER-7"),
        ("incident", "cancel", "cancelled", "BOUNDARY-2"),
        ("dead_lettered", "cancel", "cancelled", "ACT-10"),
    ],
)
