"""What the reference engine did with one command, in the terms that the rulings use."""

from collections.abc import Sequence
from functools import cached_property
from types import UnionType

from unstuck.invariants.adapter import TakenEdge
from unstuck.invariants.model_index import ModelIndex, parts_of
from unstuck.models import elements as el
from unstuck.models.commands import Command
from unstuck.models.observation import IncidentView, Observation, WorkView
from unstuck.spec import EXECUTION, TRACK
from unstuck.spec.lifecycle import BEGIN, Lifecycle

_ROOT = el.Node("")


class ReferenceStep:
    """`command` has the reference's own ids."""

    def __init__(
        self,
        before: Observation,
        command: Command,
        after: Observation,
        trace: Sequence[TakenEdge],
        model: ModelIndex,
    ) -> None:
        self.before, self.command, self.after = before, command, after
        self.trace, self.model = trace, model
        self.refused = after.rejected is not None

    def node(self, at: TakenEdge) -> el.Node:
        is_top = at.process == self.model.top.id
        process = self.model.top if is_top else self.model.processes[at.process]
        return process.by_id.get(at.node, _ROOT)

    def edges(self, lifecycle: Lifecycle, *triggers: str) -> list[TakenEdge]:
        name = lifecycle.name
        return [t for t in self.trace if t.edge.lifecycle == name and t.edge.trigger in triggers]

    def took(self, lifecycle: Lifecycle, *triggers: str) -> list[el.Node]:
        """The nodes at which the reference took one of these triggers."""
        return [self.node(each) for each in self.edges(lifecycle, *triggers)]

    def enters(self, kind: type) -> bool:
        """Whether it entered a node of this kind, or an event with such a trigger or result."""
        return any(is_a(node, kind) for node in self.entered)

    @cached_property
    def entered(self) -> list[el.Node]:
        return self.took(EXECUTION, BEGIN)

    @cached_property
    def halted(self) -> list[el.Node]:
        """The nodes at which it raised an incident, or raised one again."""
        return self.took(TRACK, "halt")

    @cached_property
    def failed(self) -> list[tuple[el.Node, str]]:
        """Each node that failed, at top level or in a child, and the phase that it was in."""
        phases, failed = {}, []
        for each in self.trace:
            if each.edge.lifecycle == EXECUTION.name:
                phases[each.execution] = each.edge.target
            elif each.edge.lifecycle == TRACK.name and each.edge.trigger in ("halt", "fail"):
                node = self.node(each)
                is_own = getattr(node, "loop", None) and each.ordinal is None
                phase = "iterating" if is_own else phases.get(each.execution, "executing")
                if not is_a(node, el.Error) or node.inputs or node.outputs:  # not an error end
                    failed.append((node, phase))
        return failed

    def failed_while(self, phase: str) -> list[el.Node]:
        return [node for node, when in self.failed if when == phase]

    def sends(self, kind: type) -> bool:
        return isinstance(self.command, kind) and not self.refused

    @property
    def receivers(self) -> int:
        """How many subscriptions had the name of the command's message or signal."""
        name = getattr(self.command, "name", None)
        return sum(each.name == name for each in self.before.subscriptions or ())

    @cached_property
    def work(self) -> WorkView | None:
        """The live work that the command names."""
        name = getattr(self.command, "work", None)
        return next((each for each in self.before.work if each.id == name), None)

    @cached_property
    def incident(self) -> IncidentView | None:
        """The unclosed incident that the command names."""
        name = getattr(self.command, "incident", None)
        return next((each for each in self.before.unclosed_incidents if each.id == name), None)

    def had(self, *states: str) -> list[IncidentView]:
        return [each for each in self.before.incidents if each.state in states]


def is_a(node: el.Node, kind: type | UnionType) -> bool:
    return any(isinstance(part, kind) for part in parts_of(node))
