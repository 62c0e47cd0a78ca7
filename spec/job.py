"""The job: a piece of work that a worker locks, and the first layer of retry.

While a job backs off and is offered again, its track goes on waiting and there is no incident.
In-process and user tasks follow the same lifecycle, with a policy of one try.
"""

from unstuck.spec.lifecycle import Lifecycle

JOB = Lifecycle(
    "job",
    "A piece of work that a worker locks, and the first layer of retry.",
    states={
        "offered": "It waits for a worker.",
        "locked": "One worker holds it, and only that one may report on it.",
        "backing_off": "It failed, and will be offered again when its policy's wait is over.",
        "completed": "Its worker reported success.",
        "thrown": "Its worker reported a BPMN error, which is never retried.",
        "exhausted": "It failed, and its policy allows no more. Here an incident begins.",
        "cancelled": "Its node was cancelled. A late outcome is refused.",
    },
    edges=[
        ("offered", "lock", "locked", "JOB-3"),
        ("offered", "cancel", "cancelled", "BOUNDARY-5"),
        ("locked", "complete", "completed", "TOKEN-9"),
        ("locked", "throw", "thrown", "RAISE-3"),
        ("locked", "back_off", "backing_off", "JOB-1"),
        ("locked", "exhaust", "exhausted", "RAISE-2"),
        ("locked", "release", "offered", "STORE-4"),
        ("locked", "cancel", "cancelled", "BOUNDARY-5"),
        ("backing_off", "offer", "offered", "JOB-2"),
        ("backing_off", "cancel", "cancelled", "BOUNDARY-5"),
    ],
)
