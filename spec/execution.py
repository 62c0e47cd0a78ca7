"""The execution: one entry into a node, from the token's arrival until it goes on.

An execution outlives its tracks. A failure ends the track and leaves the execution in the phase
that failed, so its boundaries stay armed, its scope waits for it, and a retry knows what to repeat.
An iteration is an execution too, and so is the root scope of an instance.
"""

from typing import Literal, TypeAlias

from unstuck.spec.lifecycle import Lifecycle

Phase: TypeAlias = Literal[
    "entering", "executing", "iterating", "leaving", "completed", "cancelled"
]

EXECUTION = Lifecycle(
    "execution",
    "One entry into a node. A failure leaves it in its phase, which is what a retry repeats.",
    states={
        "entering": "It arms its boundaries, maps its inputs and starts the node.",
        "executing": "It waits for work, an event, a child, a join or the tokens in its scope.",
        "iterating": "It starts iterations, collects their outputs and tests its conditions.",
        "leaving": "It maps its outputs and chooses its flows.",
        "completed": "Its token has gone on, or has ended.",
        "cancelled": "It was stopped, with all that it encloses.",
    },
    edges=[
        ("entering", "wait", "executing", "TOKEN-9"),
        ("entering", "open_root", "executing", "TOKEN-9"),
        ("entering", "iterate", "iterating", "ITER-5"),
        ("entering", "pass", "leaving", "TOKEN-9"),
        ("entering", "repeat", "entering", "RETRY-1"),
        ("entering", "resolve", "leaving", "ACT-3"),
        ("entering", "cancel", "cancelled", "BOUNDARY-2"),
        ("executing", "finish", "leaving", "TOKEN-9"),
        ("executing", "join", "leaving", "TOKEN-9"),
        ("executing", "merge", "completed", "TOKEN-9"),
        ("executing", "close_root", "completed", "CALL-1"),
        ("executing", "reenter", "entering", "RETRY-1"),
        ("executing", "resolve", "leaving", "ACT-3"),
        ("executing", "cancel", "cancelled", "BOUNDARY-5"),
        ("iterating", "finish", "leaving", "ITER-3"),
        ("iterating", "repeat", "iterating", "SECTION-3"),
        ("iterating", "resolve", "leaving", "ACT-3"),
        ("iterating", "cancel", "cancelled", "BOUNDARY-5"),
        ("leaving", "go_on", "completed", "TOKEN-9"),
        ("leaving", "complete", "completed", "TOKEN-9"),
        ("leaving", "reenter", "entering", "RAISE-19"),
        ("leaving", "repeat", "leaving", "RETRY-1"),
        ("leaving", "resolve", "leaving", "ACT-3"),
        ("leaving", "cancel", "cancelled", "BOUNDARY-2"),
    ],
)
