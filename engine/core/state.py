"""The state of one top-level instance and its called children: one unit of consistency."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from unstuck.engine.core.tables import (
    Arrivals,
    Deadlines,
    Executions,
    OwnedTable,
    Subscriptions,
    Table,
)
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
_ALL_TABLES = attrgetter(*TABLES)


class State(Struct, eq=False):
    """A new one is empty, until `Start` is applied to it or a checkpoint is loaded into it."""

    summaries: Table[records.Summary] = field(default_factory=Table)
    instances: Table[records.Instance] = field(default_factory=Table)
    executions: Executions = field(default_factory=Executions)
    jobs: Table[records.Job] = field(default_factory=Table)
    iteration_sets: Table[records.IterationSet] = field(default_factory=Table)
    iterations: OwnedTable[records.Iteration] = field(default_factory=OwnedTable)
    unassessed: OwnedTable[records.Unassessed] = field(default_factory=OwnedTable)
    arrivals: Arrivals = field(default_factory=Arrivals)
    deadlines: Deadlines = field(default_factory=Deadlines)
    subscriptions: Subscriptions = field(default_factory=Subscriptions)
    ledger: OwnedTable[records.LedgerEntry] = field(default_factory=OwnedTable)
    incidents: Table[records.Incident] = field(default_factory=Table)
    attempts: OwnedTable[records.Attempt] = field(default_factory=OwnedTable)
    acts: OwnedTable[records.Act] = field(default_factory=OwnedTable)
    # Each instance's process, which a checkpoint holds only as a name and a version.
    models: dict[int, Process] = {}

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
        state = self.instances.rows[TOP].state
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
        for table, its_twin in zip(self.tables, twin.tables, strict=True):
            if rows := table.rows:
                for identity in sorted(rows):  # oldest first, as a load adds them
                    its_twin.add(replace(rows[identity]))
        twin.models = self.models.copy()
        return twin
