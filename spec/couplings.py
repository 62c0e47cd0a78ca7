"""How the lifecycles drive each other. The engine runs these rows.

Each lifecycle knows only itself. A coupling says that when one takes a trigger, another takes one
in the same step, so that nobody ever sees the one without the other. The rows of one trigger run
in the order of the table.

The rows say what follows from a move. Which move comes first is the model's business: the flow
that a token takes, and whether a failure is caught (`fail`) or becomes an incident (`halt`).
"""

from collections.abc import Callable
from typing import NamedTuple

from attrs import frozen

from unstuck.spec.execution import EXECUTION
from unstuck.spec.incident import INCIDENT, UNCLOSED
from unstuck.spec.instance import INSTANCE
from unstuck.spec.iteration import ITERATION
from unstuck.spec.job import JOB
from unstuck.spec.lifecycle import BEGIN, Lifecycle
from unstuck.spec.track import TRACK


class Configuration(NamedTuple):
    """What a guard sees: the states of one execution's machines, or None where it has none.

    Only a root scope has an `instance`. `failed_phase` is where its incident was last raised.
    """

    track: str
    job: str | None
    incident: str | None
    iteration: str | None
    instance: str | None
    failed_phase: str | None


def has_no_incident(it: Configuration) -> bool:
    return it.incident is None


def is_a_retry(it: Configuration) -> bool:
    return it.incident == "retrying"


def has_unclosed_incident(it: Configuration) -> bool:
    return it.incident in UNCLOSED


def work_failed(it: Configuration) -> bool:
    return it.failed_phase == "executing"


def other_phase_failed(it: Configuration) -> bool:
    return it.failed_phase != "executing"


def is_an_iteration(it: Configuration) -> bool:
    return it.iteration is not None


def is_a_running_iteration(it: Configuration) -> bool:
    return it.iteration == "running"


def has_live_track(it: Configuration) -> bool:
    return it.track not in TRACK.final


def has_live_job(it: Configuration) -> bool:
    return it.job is not None and it.job not in JOB.final


def is_an_active_child(it: Configuration) -> bool:
    return it.instance == "active"


@frozen
class Coupling:
    """When a machine takes the trigger `on`, and the guard `when` holds, one takes `then`.

    That is a machine of the same execution, or of each execution `within` it, innermost first.
    """

    name: str
    on: tuple[Lifecycle, str]
    when: Callable[[Configuration], bool] | None
    then: tuple[Lifecycle, str]
    clause: str
    within: bool = False

    @property
    def guard(self) -> str:
        return self.when.__name__ if self.when else ""


# fmt: off
COUPLINGS = (
    # A token's way through a node
    Coupling("token waits",           (EXECUTION, "wait"),      None,                   (TRACK, "wait"),          "TOKEN-9"),
    Coupling("work done",             (JOB, "complete"),        None,                   (EXECUTION, "finish"),    "TOKEN-9"),
    Coupling("token wakes",           (EXECUTION, "finish"),    None,                   (TRACK, "wake"),          "TOKEN-9"),
    Coupling("token ends",            (EXECUTION, "complete"),  None,                   (TRACK, "complete"),      "TOKEN-9"),
    Coupling("ordinal done",          (EXECUTION, "complete"),  is_a_running_iteration, (ITERATION, "complete"),  "ITER-3"),
    Coupling("token merges",          (EXECUTION, "merge"),     None,                   (TRACK, "merge"),         "TOKEN-9"),
    Coupling("last token merges",     (EXECUTION, "join"),      None,                   (TRACK, "merge"),         "TOKEN-9"),
    Coupling("join goes on",          (EXECUTION, "join"),      None,                   (TRACK, BEGIN),           "TOKEN-9"),
    # A failure
    Coupling("policy spent",          (JOB, "exhaust"),         None,                   (TRACK, "wake"),          "RAISE-2"),
    Coupling("error thrown",          (JOB, "throw"),           None,                   (TRACK, "wake"),          "RAISE-3"),
    Coupling("first failure",         (TRACK, "halt"),          has_no_incident,        (INCIDENT, BEGIN),        "RAISE-1"),
    Coupling("failure again",         (TRACK, "halt"),          is_a_retry,             (INCIDENT, "fail"),       "RAISE-7"),
    Coupling("ordinal fails",         (TRACK, "halt"),          is_an_iteration,        (ITERATION, "fail"),      "ITER-1"),
    # A retry
    Coupling("fresh attempt",         (INCIDENT, "retry"),      None,                   (TRACK, BEGIN),           "TOKEN-1"),
    Coupling("ordinal retried",       (INCIDENT, "retry"),      is_an_iteration,        (ITERATION, "retry"),     "ITER-2"),
    Coupling("work runs again",       (INCIDENT, "retry"),      work_failed,            (EXECUTION, "reenter"),   "RETRY-1"),
    Coupling("phase runs again",      (INCIDENT, "retry"),      other_phase_failed,     (EXECUTION, "repeat"),    "RETRY-1"),
    # A resolve
    Coupling("resolve ends the rest", (INCIDENT, "resolve"),    None,                   (EXECUTION, "cancel"),    "ACT-3", within=True),
    Coupling("token goes on",         (INCIDENT, "resolve"),    None,                   (TRACK, BEGIN),           "ACT-3"),
    Coupling("ordinal resolved",      (INCIDENT, "resolve"),    is_an_iteration,        (ITERATION, "resolve"),   "ITER-6"),
    Coupling("node skipped",          (INCIDENT, "resolve"),    None,                   (EXECUTION, "resolve"),   "ACT-3"),
    # Giving up
    Coupling("give-up ends the rest", (INCIDENT, "give_up"),    None,                   (EXECUTION, "cancel"),    "ACT-4", within=True),
    Coupling("ordinal given up",      (INCIDENT, "give_up"),    is_an_iteration,        (ITERATION, "give_up"),   "ITER-7"),
    # A cancellation
    Coupling("scope emptied",         (EXECUTION, "cancel"),    None,                   (EXECUTION, "cancel"),    "TOKEN-8", within=True),
    Coupling("incident overtaken",    (EXECUTION, "cancel"),    has_unclosed_incident,  (INCIDENT, "overtake"),   "BOUNDARY-2"),
    Coupling("token withdrawn",       (EXECUTION, "cancel"),    has_live_track,         (TRACK, "cancel"),        "BOUNDARY-5"),
    Coupling("work withdrawn",        (EXECUTION, "cancel"),    has_live_job,           (JOB, "cancel"),          "BOUNDARY-5"),
    Coupling("ordinal withdrawn",     (EXECUTION, "cancel"),    is_an_iteration,        (ITERATION, "cancel"),    "ITER-10"),
    Coupling("child withdrawn",       (EXECUTION, "cancel"),    is_an_active_child,     (INSTANCE, "terminate"),  "CALL-4"),
    # An instance's end
    Coupling("termination ends all",  (INSTANCE, "terminate"),  None,                   (EXECUTION, "cancel"),    "TOKEN-8", within=True),
    Coupling("failure ends all",      (INSTANCE, "fail"),       None,                   (EXECUTION, "cancel"),    "TOKEN-8", within=True),
    Coupling("compensation ends all", (INSTANCE, "compensate"), None,                   (EXECUTION, "cancel"),    "ACT-12", within=True),
)
# fmt: on
