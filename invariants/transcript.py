"""What was sent to an engine with what it answered, and the scenario that sends it again."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from attrs import evolve

from unstuck.invariants.judge import Violation
from unstuck.models.commands import Command, Load, Start
from unstuck.models.observation import Loaded, Observation
from unstuck.models.scenario import Move, Names, Scenario, ScenarioStep
from unstuck.spec.clauses import CLAUSES

Exchange: TypeAlias = tuple[Load | Command, Loaded | Observation | None]
"""A request with its answer, or with None if none came."""

_LONGEST_TITLE = 200


def as_scenario(id: str, violation: Violation, transcript: Sequence[Exchange]) -> Scenario:
    """The saved failure that sends what this transcript sent. It begins with a `Load`."""
    load = transcript[0][0]
    assert isinstance(load, Load)
    steps = tuple(map(ScenarioStep, actions(transcript[1:])))
    return Scenario(
        id=id,
        title=headline(violation),
        # A scenario needs a clause, and an engine that gives no answer moves no token.
        clauses=(violation.clause if violation.clause in CLAUSES else "TOKEN-9",),
        invariant=violation.invariant,
        processes=load.processes,
        incident_policy=load.incident_policy,
        steps=steps or (ScenarioStep(Move(Start(load.processes[0].id))),),
    )


def headline(violation: Violation) -> str:
    return violation.message.partition("\n")[0][:_LONGEST_TITLE].replace("`", "")


def actions(transcript: Iterable[Exchange]) -> Iterator[Move | Load]:
    """Each request, with a selector in place of the engine's id."""
    names = Names()
    for request, answer in transcript:
        if isinstance(request, Load):
            yield evolve(request, bpmn=None)
            continue
        names = Names() if isinstance(request, Start) else names
        yield names.symbolic(request)
        if isinstance(answer, Observation):
            names.see(answer)
