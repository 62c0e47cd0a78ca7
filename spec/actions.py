"""The next-state relation: every command that can change a started instance.

An action's guard and effect are not written twice. It is enabled where its lifecycle has an edge
for its trigger, and its effect is that edge with all the couplings that follow from it.
"""

from collections.abc import Iterator

from attrs import frozen

from unstuck.spec.couplings import COUPLINGS, Coupling
from unstuck.spec.incident import INCIDENT
from unstuck.spec.instance import INSTANCE
from unstuck.spec.job import JOB
from unstuck.spec.lifecycle import Edge, Lifecycle


@frozen
class Action:
    """The protocol's command `op` takes one of the `triggers` of a `lifecycle`, if it has any.

    `provided` is what else its guard asks, and `also` is what it does beyond its lifecycles.
    """

    op: str
    lifecycle: Lifecycle | None = None
    triggers: tuple[str, ...] = ()
    provided: str = ""
    also: str = ""

    @property
    def edges(self) -> list[Edge]:
        edges = self.lifecycle.edges if self.lifecycle else ()
        return [edge for trigger in self.triggers for edge in edges if edge.trigger == trigger]

    @property
    def enabled_in(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(edge.source for edge in self.edges))


_SPENT = "It backs off while its policy lasts. After that the failure goes to Fail."

ACTIONS = (
    Action("complete", JOB, ("complete",), also="Its results are written as the node is left."),
    Action("fail", JOB, ("back_off", "exhaust"), also=_SPENT),
    Action("expire", JOB, ("back_off", "exhaust"), "its task is a job", _SPENT),
    Action("throw", JOB, ("throw",), also="The error goes to Fail."),
    Action("retry", INCIDENT, ("retry",), also="The operator's variables are written."),
    Action(
        "resolve",
        INCIDENT,
        ("resolve",),
        "its node can go on (ACT-8, ITER-6)",
        "The operator's variables are written, and the node's flows are taken.",
    ),
    Action("give_up", INCIDENT, ("give_up",), also="The node's boundaries are disarmed."),
    Action(
        "cancel",
        INSTANCE,
        ("terminate", "compensate"),
        "compensation is not asked for a second time",
        "With compensation, the ledger is undone, newest first.",
    ),
    Action(
        "message",
        provided="a subscription awaits it",
        also="The oldest such subscription fires.",
    ),
    Action("signal", also="Every subscription that awaits it fires."),
    Action(
        "advance",
        also="The clock moves. Each deadline on the way fires: a timer, a back-off or a retry.",
    ),
    Action("restart", also="The state is read back from its checkpoint. Locked jobs are released."),
)


def consequences(
    lifecycle: Lifecycle, trigger: str, depth: int = 0
) -> Iterator[tuple[int, Coupling]]:
    """The couplings that a trigger sets off in its own execution, each with its depth."""
    for row in COUPLINGS:
        if row.on == (lifecycle, trigger):
            yield depth, row
            if not row.within:
                yield from consequences(*row.then, depth + 1)
