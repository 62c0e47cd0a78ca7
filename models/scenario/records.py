"""What a scenario is made of."""

from collections.abc import Iterator

from attrs import evolve, field, frozen

from unstuck.models.capabilities import needed_by_command
from unstuck.models.commands import Load
from unstuck.models.elements import Node, Task
from unstuck.models.policies import NO_RETRY, RetryPolicy
from unstuck.models.process import Process
from unstuck.models.scenario.selectors import Move
from unstuck.models.values import Value


@frozen
class Expectation:
    """What one `part` of an observation must look like, by one clause.

    With no `clause` it is set-up, and belongs to whichever clause governs the step's command.
    """

    clause: str | None
    part: str
    pattern: Value


@frozen
class ScenarioStep:
    action: Move | Load
    expectations: tuple[Expectation, ...] = ()
    note: str = ""


@frozen(kw_only=True)
class Scenario:
    """A scenario checks its `clauses`, of which the first is its subject.

    A saved failure has the name of the `invariant` that it broke, and needs no expectations.
    Or it is the first steps of the scenario that it was `cut_from`. Its blame may rest on some
    rulings and fields being `in_doubt`.
    `any_mode` holds the process and id of each in-process task that may as well be a job.
    """

    id: str = field(default="", eq=False)
    title: str
    clauses: tuple[str, ...]
    processes: tuple[Process, ...]
    steps: tuple[ScenarioStep, ...]
    faults: tuple[str, ...] = ()
    invariant: str | None = None
    cut_from: str | None = None
    in_doubt: tuple[str, ...] = ()
    incident_policy: RetryPolicy | None = None
    any_mode: frozenset[tuple[str, str]] = frozenset()

    @property
    def load(self) -> Load:
        """What is loaded before the first step."""
        return Load(self.processes, incident_policy=self.incident_policy)

    @property
    def needs(self) -> frozenset[str]:
        """The capabilities that an engine needs to play it."""
        return frozenset(self._needs())

    def with_jobs(self) -> "Scenario":
        """The same scenario with a job of one try for each task that may be either."""
        steps = tuple(
            evolve(step, action=evolve(step.action, processes=self._jobs(step.action.processes)))
            if isinstance(step.action, Load)
            else step
            for step in self.steps
        )
        return evolve(self, processes=self._jobs(self.processes), steps=steps, any_mode=frozenset())

    def _jobs(self, processes: tuple[Process, ...]) -> tuple[Process, ...]:
        def as_job(process: Process, node: Node) -> Node:
            if isinstance(node, Task) and (process.id, node.id) in self.any_mode:
                return evolve(node, mode="job", job_policy=NO_RETRY)
            return node

        return tuple(
            evolve(process, nodes=tuple(as_job(process, node) for node in process.nodes))
            for process in processes
        )

    def _needs(self) -> Iterator[str]:
        yield from needed_by_command(self.load)
        for step in self.steps:
            if isinstance(step.action, Load):
                yield from needed_by_command(step.action) | {"reload"}
            else:
                yield from needed_by_command(step.action.command)
