"""The track: one token's path through the model.

A failure does not park a track: it ends it. The incident carries the token from then on, and a
retry or a resolve starts a fresh track that names the failed one as its predecessor. So the history
of attempts is ordinary lineage. Each iteration of an iterated activity has a track of its own.
"""

from unstuck.spec.lifecycle import Lifecycle

TRACK = Lifecycle(
    "track",
    "One token's path. A failure ends it, and a retry starts a fresh one.",
    states={
        "running": "The engine is moving it from node to node.",
        "waiting": "It waits for work, an event, a child, a scope, its iterations or a join.",
        "completed": "It reached an end, or a fork started new tracks in its place.",
        "merged": "A join took it, and a new track went on.",
        "cancelled": "A boundary, a terminate end, a cancel or a failure elsewhere stopped it.",
        "failed": "It ended in a BPMN error that the model dealt with, or it failed in a child.",
        "incident": "It failed at top level and nothing handled that. An incident has its token.",
    },
    edges=[
        ("running", "wait", "waiting", "TOKEN-9"),
        ("running", "complete", "completed", "TOKEN-9"),
        ("running", "halt", "incident", "TOKEN-1"),
        ("running", "fail", "failed", "RAISE-3"),
        ("running", "cancel", "cancelled", "TOKEN-10"),
        ("waiting", "wake", "running", "TOKEN-9"),
        ("waiting", "merge", "merged", "TOKEN-9"),
        ("waiting", "cancel", "cancelled", "BOUNDARY-5"),
    ],
)
