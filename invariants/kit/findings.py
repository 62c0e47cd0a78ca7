"""One thing that an engine got wrong: what, where it was found, and how to see it again."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve, frozen

from unstuck.invariants.judge import INVARIANTS, Violation
from unstuck.invariants.lockstep import AGREES
from unstuck.invariants.scripted import governing
from unstuck.invariants.story import Story, tell
from unstuck.invariants.transcript import Exchange, as_scenario, headline
from unstuck.models.capabilities import FIELDS
from unstuck.models.commands import Load, Start
from unstuck.models.observation import Observation
from unstuck.models.process import Process
from unstuck.models.scenario import Scenario, write_scenario
from unstuck.spec.clauses import CLAUSES, Level

# These stand in a scenario's place, as where something was found.
SEARCH, TABLE = "search", "table"
# This stands in a clause's place, for a model that the engine refused or crashed on.
LOAD = "load"
# This stands in a field's place: the adapter crashed, hung, or gave something that is no answer.
BREAKDOWN = "breakdown"

ANSWERS, LOADS = "keeps_to_the_protocol", "loads_what_it_declared"
_SURE = {ANSWERS, LOADS, *(each.name for each in INVARIANTS)}


class Symptom(NamedTuple):
    """A broken clause, and the optional field that shows it. With none, it is the behaviour."""

    clause: str
    field: str | None = None

    def __str__(self) -> str:
        return f"{self.clause} ({self.field})" if self.field else self.clause

    @classmethod
    def of(cls, violation: Violation) -> "Symptom":
        if violation.invariant == ANSWERS:
            return cls(violation.clause, BREAKDOWN)
        # How an incident closed is what the engine did, and not only what it shows.
        is_shown = violation.field in FIELDS and violation.field != "incident.closed"
        return cls(violation.clause, violation.field if is_shown else None)

    @property
    def is_breakdown(self) -> bool:
        return self.field == BREAKDOWN or self.clause == LOAD

    @property
    def level(self) -> Level:
        """The protocol is required of every engine, whatever the command that broke it."""
        return "required" if self.is_breakdown else CLAUSES[self.clause].level


@frozen
class EngineFinding:
    """`source` is the id of the scenario that found it, `table` or `search`. `scenario` shows it.

    One that is flaky does not `repeat` each time that its commands are replayed. Once findings are
    grouped by cause, `sources` is everywhere that it showed, `failed` is those of its clause's own
    scenarios that did not get what they expect, and `also` is the clauses that break only with it.
    """

    source: str
    violation: Violation
    scenario: Scenario
    transcript: tuple[Exchange, ...]
    repeats: bool = True
    sources: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    also: tuple[str, ...] = ()

    @property
    def clause(self) -> str:
        return self.violation.clause

    @property
    def symptom(self) -> Symptom:
        return Symptom.of(self.violation)

    @property
    def is_breakdown(self) -> bool:
        return self.symptom.is_breakdown

    @property
    def is_sure(self) -> bool:
        """An invariant is sure of its clause. A scenario may fail for a fault on its way."""
        return self.violation.invariant in _SURE

    @property
    def name(self) -> str:
        """Unique within a run, and fit for a file: nothing that the adapter said is in it."""
        return "--".join(filter(None, self.symptom))

    @property
    def summary(self) -> str:
        return headline(self.violation)

    @property
    def length(self) -> int:
        """The number of commands that it takes, the start included."""
        return sum(not isinstance(request, Load) for request, _ in self.transcript)

    @property
    def story(self) -> Story:
        return tell(self.scenario.processes, self.transcript, self.violation)

    def doubting(self, doubts: tuple[str, ...]) -> "EngineFinding":
        """Only what lock step blames depends on what is in doubt."""
        if self.violation.invariant != AGREES:
            return self
        return evolve(self, scenario=evolve(self.scenario, in_doubt=doubts))

    def lines(self) -> Iterator[str]:
        """The story as plain text. It quotes the adapter, so it may hold control characters."""
        yield from self.story.lines()
        if self.violation.invariant == AGREES:
            yield "Lock step found this difference, and named the likeliest clause."
        if self.also:
            yield f"The same cause breaks {', '.join(self.also)}."
        if not self.repeats:
            yield "It is flaky: it did not happen each time that these commands were replayed."

    def save(self, folder: Path) -> Path:
        path = folder / f"{self.name}.yaml"
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(write_scenario(self.scenario), "utf-8")
        return path


def recorded(source: str, violation: Violation, transcript: Sequence[Exchange]) -> EngineFinding:
    """The finding whose scenario sends what this transcript sent. It begins with a `Load`."""
    return EngineFinding(
        source, violation, as_scenario(source, violation, transcript), tuple(transcript)
    )


def breakdown(source: str, problem: str, transcript: Sequence[Exchange]) -> EngineFinding:
    """The last request got no proper answer. That breaks the clause that governs it."""
    processes: dict[str, Process] = {}
    top = before = None
    for request, answer in transcript:
        if isinstance(request, Load):
            clause = LOAD
            processes |= {each.id: each for each in request.processes}
        else:
            top = processes.get(request.process) if isinstance(request, Start) else top
            clause = governing(request, before, top)
        before = answer if isinstance(answer, Observation) else before
    violation = Violation(ANSWERS, clause, problem, "an answer", problem.partition("\n")[0])
    return recorded(source, violation, transcript)


def refusal(source: str, reason: str, transcript: Sequence[Exchange]) -> EngineFinding:
    message = "the engine refused a model that needs only what it declared, and did not decline it"
    violation = Violation(LOADS, LOAD, message, "accepted", f"refused: {reason[:2000]}")
    return recorded(source, violation, transcript)
