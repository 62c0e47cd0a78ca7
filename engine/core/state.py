"""The state of one top-level instance and its called children: one unit of consistency."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from attrs import fields_dict

from unstuck.engine.core.tables import Arrivals, Deadlines, OwnedTable, Subscriptions, Table
from unstuck.models import records
from unstuck.models.observation import Status
from unstuck.models.process import Process
from unstuck.models.records import TOP, Execution

# Each table's name, and the kind of record in it.
TABLES: dict[str, type[Any]] = {
    "summaries": records.Summary,
    "instances": records.Instance,
    "executions": records.Execution,
    "jobs": records.Job,
    "iteration_sets": records.IterationSet,
    "iterations": records.Iteration,
    "unassessed": records.Unassessed,
    "arrivals": records.Arrival,
    "deadlines": records.Deadline,
    "subscriptions": records.Subscription,
    "ledger": records.LedgerEntry,
    "incidents": records.Incident,
    "attempts": records.Attempt,
    "acts": records.Act,
}
_SHAPES = [(name, kind, attrgetter(*fields_dict(kind))) for name, kind in TABLES.items()]
_PARENT = attrgetter("parent")
_ALL_TABLES = attrgetter(*TABLES)


class State:
    """A new one is empty, until `Start` is applied to it or a checkpoint is loaded into it."""

    __slots__ = (*TABLES, "models")

    def __init__(self) -> None:
        self.summaries: Table[records.Summary] = Table()
        self.instances: Table[records.Instance] = Table()
        self.executions: OwnedTable[Execution] = OwnedTable(_PARENT)
        self.jobs: Table[records.Job] = Table()
        self.iteration_sets: Table[records.IterationSet] = Table()
        self.iterations: OwnedTable[records.Iteration] = OwnedTable()
        self.unassessed: OwnedTable[records.Unassessed] = OwnedTable()
        self.arrivals = Arrivals()
        self.deadlines = Deadlines()
        self.subscriptions = Subscriptions()
        self.ledger: OwnedTable[records.LedgerEntry] = OwnedTable()
        self.incidents: Table[records.Incident] = Table()
        self.attempts: OwnedTable[records.Attempt] = OwnedTable()
        self.acts: OwnedTable[records.Act] = OwnedTable()
        # Each instance's process, which a checkpoint holds only as a name and a version.
        self.models: dict[int, Process] = {}

    @property
    def tables(self) -> tuple[Table[Any], ...]:
        """In the order of `TABLES`."""
        return _ALL_TABLES(self)

    @property
    def summary(self) -> records.Summary:
        return self.summaries.rows[TOP]

    @property
    def top(self) -> records.Instance:
        return self.instances.rows[TOP]

    @property
    def root(self) -> Execution:
        return self.executions.rows[TOP]

    @property
    def status(self) -> Status:
        state = self.top.state
        return "active" if state == "compensating" else state  # type: ignore[return-value]

    def incident_of(self, execution: Execution) -> records.Incident | None:
        """Its unclosed incident, or its dead letter."""
        return None if execution.incident is None else self.incidents.rows[execution.incident]

    def lineage(self, execution: Execution) -> Iterator[Execution]:
        """An execution and all that enclose it, innermost first, across calls."""
        yield execution
        while execution.parent:
            execution = self.executions.rows[execution.parent]
            yield execution

    def within(self, execution: Execution) -> list[Execution]:
        """All that an execution encloses, each after its parent."""
        found = list(self.executions.of(execution.id).values())
        for each in found:
            found += self.executions.of(each.id).values()
        return found

    def fork(self) -> "State":
        """A copy in which every record counts as changed."""
        twin = State()
        for name, kind, fields_of in _SHAPES:
            if rows := getattr(self, name).rows:
                add = getattr(twin, name).add
                for identity in sorted(rows):  # oldest first, as a load adds them
                    add(kind(*fields_of(rows[identity])))
        twin.models = self.models.copy()
        return twin
