"""Recorded runs for the judge's tests, and the ways in which an engine may show less."""

from functools import cache

from attrs import evolve

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.judge import Judge
from unstuck.invariants.scripted import play
from unstuck.models.capabilities import FIELDS
from unstuck.models.commands import Load
from unstuck.models.scenario import all_scenarios

GREETING = ReferenceAdapter().hello()
ALL = frozenset(FIELDS)
DECLARED = {
    "all": ALL,
    "none": frozenset(),
    "work": frozenset({"work.ordinal", "work.variables"}),
    "tokens": frozenset(
        {"work.ordinal", "work.variables", "tokens", "variables", "incident.closed"}
    ),
    "no activations": ALL - {"activation", "ordinals", "via"},
    "no tokens": ALL - {"tokens", "token.iteration", "token.live"},
}


@cache
def scenario_runs():
    """Each quick scenario's transcript on the reference engine, by name."""
    return {
        scenario.id: play(scenario, ReferenceAdapter(), GREETING).transcript
        for scenario in all_scenarios()
        if "RAISE-16" not in scenario.clauses
    }


def judged(transcript, declared=ALL, reference=None, known=None):
    """The judge after a whole transcript, and each violation with the number of its exchange."""
    judge = Judge(transcript[0][0], evolve(GREETING, fields=declared), reference, known)
    violations = []
    for number, (command, answer) in enumerate(transcript[1:], start=1):
        if not isinstance(command, Load):
            violations += [(number, violation) for violation in judge.observe(command, answer)]
        elif answer.rejected is None:
            judge.load(command)
    return judge, violations
