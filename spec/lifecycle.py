"""How a lifecycle is declared, and the table that the engine runs it from.

Records are not attached to a `transitions` machine as its models: that would cost kilobytes for
each. The machine is compiled once into a table from state and trigger to edge.
"""

from attrs import frozen
from transitions import Machine

# The trigger that makes a new record, in its lifecycle's initial state.
BEGIN = "begin"


@frozen(eq=False)
class Edge:
    """There is one object for each edge."""

    lifecycle: str
    source: str
    trigger: str
    target: str
    clause: str

    def __str__(self) -> str:
        return f"{self.lifecycle}: {self.source} --{self.trigger}--> {self.target}"


class ImpossibleStateError(Exception):
    """The engine asked for an edge that its lifecycle does not have (RAISE-5)."""


class _Table(dict[tuple[str, str], Edge]):
    """Edges by source and trigger."""

    lifecycle: str

    def __missing__(self, key: tuple[str, str]) -> Edge:
        state, trigger = key
        raise ImpossibleStateError(f"no {self.lifecycle} can {trigger} when {state}")


class Lifecycle:
    """A state machine whose every edge names the clause that licenses it.

    `states` says what each state means, and the first is the initial one. An edge is a source, a
    trigger, a target and a clause.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        states: dict[str, str],
        edges: list[tuple[str, str, str, str]],
    ) -> None:
        self.name, self.summary, self.states = name, summary, states
        self.initial = next(iter(states))
        self.machine = Machine(states=list(states), initial=self.initial, auto_transitions=False)
        clauses = {}
        for source, trigger, target, clause in edges:
            # `transitions` would accept a misspelt state, and a second edge that never fires.
            if not {source, target} <= states.keys() or (source, trigger) in clauses:
                raise ValueError(f"{name}: bad edge {source} --{trigger}--> {target}")
            self.machine.add_transition(trigger, source, target)
            clauses[source, trigger] = clause
        self.table = _Table(
            ((source, trigger), Edge(name, source, trigger, str(transition.dest), clause))
            for (source, trigger), clause in clauses.items()
            for transition in self.machine.get_transitions(trigger, source)
        )
        self.table.lifecycle = name
        self.beginning = Edge(name, "", BEGIN, self.initial, "")
        self.edges = tuple(self.table.values())
        self.final = frozenset(states) - {edge.source for edge in self.edges}

    def __str__(self) -> str:
        return self.name

    def allows(self, state: str, trigger: str) -> bool:
        return (state, trigger) in self.table


def in_words(state: str) -> str:
    """A state's name as a sentence would have it."""
    return state.replace("dead_", "dead-").replace("_", " ")
