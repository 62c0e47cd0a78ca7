"""What a search runs on: a model, where it starts, and values for the variables that it reads."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Self, TypeAlias

import attrs
from attrs import frozen

from unstuck.invariants.generator.features import VARIABLES
from unstuck.invariants.generator.plan import TOP, Plan
from unstuck.models.commands import Load
from unstuck.models.elements import CallActivity, Node
from unstuck.models.expressions import Expression
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import Process
from unstuck.models.values import FrozenMap, Value, freeze

Place: TypeAlias = tuple[str, str]
"""The id of a process, and that of one of its nodes."""

_GENERATED = {name: tuple(map(freeze, values)) for name, values in VARIABLES.items()}


@frozen(slots=False, eq=False)
class Case:
    """`process` is the one to start; the others are its callees.

    `choices` holds the values that each variable may be given, by anyone at any time. `fixed`, if
    given, replaces them at the start, all but the `outcomes`: variables that stand in for what is
    outside the model. Only a generated case has a `plan`, and only its model is shrunk.
    """

    processes: tuple[Process, ...]
    process: str
    choices: Mapping[str, Sequence[Value]]
    fixed: FrozenMap | None = None
    outcomes: frozenset[str] = frozenset()
    incident_policy: RetryPolicy | None = None
    plan: Plan | None = None

    @classmethod
    def from_plan(cls, plan: Plan) -> Self:
        load = plan.load()
        read = {name for each in expressions_in(load.processes) for name in each.reads}
        # Something is always in scope, so that a snapshot has something to hold.
        choices = {name: values for name, values in _GENERATED.items() if name in read | {"order"}}
        return cls(load.processes, TOP, choices, incident_policy=load.incident_policy, plan=plan)

    @property
    def load(self) -> Load:
        return Load(self.processes, incident_policy=self.incident_policy)

    @cached_property
    def by_id(self) -> dict[str, Process]:
        return {process.id: process for process in self.processes}

    @cached_property
    def nodes(self) -> dict[Place, Node]:
        return {(each.id, node.id): node for each in self.processes for node in each.nodes}

    def callees(self, node: Node) -> list[Process]:
        """The process that a call names. Other nodes have none, nor has a computed callee."""
        named = isinstance(node, CallActivity) and node.callee.constant and node.callee.evaluate({})
        return [self.by_id[named]] if isinstance(named, str) and named in self.by_id else []

    def around(self, place: Place) -> list[Node]:
        """A node and the sub-processes around it, innermost first. An unknown place has none."""
        if place not in self.nodes:
            return []
        process = self.by_id[place[0]]
        return [process.by_id[id] for id in (place[1], *process.enclosing(place[1]))]


def expressions_in(record: object) -> Iterator[Expression]:
    """Every expression at any depth of a process or of one of its parts."""
    if isinstance(record, Expression):
        yield record
    elif isinstance(record, tuple | list):
        for each in record:
            yield from expressions_in(each)
    elif attrs.has(type(record)):
        yield from expressions_in(attrs.astuple(record, recurse=False))  # type: ignore[arg-type]
