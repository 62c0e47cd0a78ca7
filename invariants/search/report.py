"""What a search did, and what it found."""

from collections import Counter
from typing import Literal, Self

from attrs import Factory, define, frozen

from unstuck.invariants.judge import Hold, Violation
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.run import Run, Transcript
from unstuck.invariants.story import tell
from unstuck.invariants.transcript import as_scenario
from unstuck.models.commands import OP_NAMES
from unstuck.models.observation import Loaded
from unstuck.models.scenario import Scenario
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.lifecycle import Edge

StoppedBy = Literal["budget", "time", "violation", "breakdowns", "no_model"]


@frozen
class Counterexample:
    """A violation, and the shortest way to it that was found, as a scenario and as it was played.

    One that does not `repeat` did not happen again when its commands were replayed.
    """

    violation: Violation
    scenario: Scenario
    transcript: Transcript
    repeats: bool = True

    @classmethod
    def of(cls, case: Case, transcript: Transcript, violation: Violation) -> Self:
        id = violation.clause.lower().replace(" ", "-")
        scenario = as_scenario(id, violation, [(case.load, Loaded()), *transcript])
        return cls(violation, scenario, transcript)

    def __str__(self) -> str:
        story = tell(self.scenario.processes, self.transcript, self.violation)
        clause = CLAUSES.get(self.violation.clause)
        title = f"the engine breaks {clause.id}, {clause.title}" if clause else self.scenario.title
        return f"{title}\n\n{story}"


@define
class Report:
    """`applied` counts how often each invariant's premise held, by invariant and clause.

    `incidents` counts them by their last state, and `endings` the runs by their last status. Only
    an `Explorable` engine tells its `edges`, and all the nodes that were `reached`.
    `breakdowns` are the times that the engine gave no answer. Replays count towards nothing.
    Of the `steps`, so many were `compared` with the reference engine's. If the search made fewer
    `runs` than were `planned`, `cut_short` says why.
    """

    seed: int
    planned: int = 0
    runs: int = 0
    steps: int = 0
    compared: int = 0
    models: int = 0
    refused: int = 0
    commands: Counter[str] = Factory(Counter)
    incidents: Counter[str] = Factory(Counter)
    endings: Counter[str] = Factory(Counter)
    holds: Counter[Hold] = Factory(Counter)
    applied: Counter[tuple[str, str]] = Factory(Counter)
    edges: Counter[Edge] = Factory(Counter)
    reached: set[Place] = Factory(set)
    failures: list[Counterexample] = Factory(list)
    breakdowns: list[Counterexample] = Factory(list)
    refused_models: Counter[str] = Factory(Counter)
    stopped_by: StoppedBy = "budget"
    cut_short: str | None = None

    def add(self, other: "Report") -> None:
        """Take in another search's counts, and what it found."""
        for name in (
            "planned",
            "runs",
            "steps",
            "compared",
            "models",
            "refused",
            "failures",
            "breakdowns",
        ):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name in ("commands", "incidents", "endings", "holds", "applied", "edges", "reached"):
            getattr(self, name).update(getattr(other, name))

    def count(self, run: Run) -> None:
        answers = [answer for _, answer in run.transcript if answer]
        self.runs += 1
        self.steps += len(run.transcript)
        self.compared += run.compared
        self.refused += sum(answer.rejected is not None for answer in answers)
        self.commands.update(OP_NAMES[type(command)] for command, _ in run.transcript)
        # A join that waits for a dead letter is no deadlock of the model's.
        given_up = any(hold.kind == "dead_letter" for hold in run.holds)
        holds = (hold for hold in run.holds if not (given_up and hold.kind == "deadlock"))
        self.holds.update(dict.fromkeys(holds, 1))
        self.edges.update(run.edges)
        self.reached |= run.reached
        for last in answers[-1:]:
            self.endings[last.status] += 1
            self.incidents.update(incident.state for incident in last.incidents)
