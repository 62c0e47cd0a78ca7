"""What the kit and the judge make of a variant.

A wrong engine is judged at its clause's level: only `--level chosen` holds an engine to a ruling.
"""

from functools import cache
from itertools import cycle, product

from support.judging import ALL, DECLARED, judged
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.judge import KnownDifferences
from unstuck.invariants.kit import Options, conform
from unstuck.invariants.scripted import play
from unstuck.invariants.search import search
from unstuck.models.scenario import all_scenarios
from wrong_engines.catalogue import LEGAL
from wrong_engines.cosmetic import COSMETIC
from wrong_engines.legal.presentation import declaring
from wrong_engines.patching import Engine


def causes(variant, **options):
    """The causes that the kit holds against a wrong engine, in its report's order."""
    verdicts = conform(variant.engine, Options(level=variant.level, **options))
    return [each for each in verdicts.findings if verdicts.counts(each) and not each.is_breakdown]


def causes_in_scenarios(variant, clauses=()):
    """With no table and no search. Shrinking would change no cause, so it gets no reference."""
    return causes(variant, clauses=clauses, runs=0, reference=None)


def names_its_clause(variant, findings):
    return any(variant.clause in (each.clause, *each.also) for each in findings)


def caught_by_search(variant):
    """The search's first failure that binds the engine, shrunk. A crash is no catch.

    No scenario is played, so no ruling is in doubt.
    """
    default = Options(level=variant.level)
    report = search(
        variant.engine(),
        seed=default.seed,
        runs=default.runs,
        known=KnownDifferences(),
        wanted=default.binds,
        ends_run=lambda _: False,
    )
    return next(iter(report.failures), None)


def failed_clauses(variant, **options):
    """All that a run holds against a legal variant at `--level chosen`."""
    verdicts = conform(variant.engine, Options(level="chosen", **options))
    assert verdicts.unproved is None, verdicts.unproved
    return {finding.clause for finding in verdicts.findings}


def blamed_for_a_gap(patch, **options):
    """The clauses of the causes, with their levels. Rulings are left out."""
    findings = conform(lambda: Engine(patch), Options(**options)).findings
    return {each.clause: each.symptom.level for each in findings if each.symptom.level != "chosen"}


def is_judged_fairly(variant, failed):
    """It fails its own ruling, if it has one, and no other clause."""
    return failed == {variant.clause} - {None}


def false_alarms(seeds, runs):
    """For each seed, a search of one legal variant as it is, and one with fields hidden.

    Only the variant's own ruling is in doubt, so nothing else can excuse a difference.
    """
    hidings = [fields for fields in DECLARED.values() if fields != ALL]
    for seed, (hiding, variant) in zip(seeds, cycle(product(hidings, LEGAL.values()))):
        for declared in (ALL, hiding):
            shown = declaring(variant.engine().hello().fields & declared)
            report = search(
                Engine(*variant.patches, shown),
                seed=seed,
                runs=runs,
                known=KnownDifferences({variant.clause} - {None}),
                wanted=lambda clause, own=variant.clause: clause != own,
                ends_run=lambda _: False,
            )
            yield report, report.failures + report.breakdowns


def hidden_by_declaring_more(variant, scenarios=None):
    """With every cosmetic fault added, the scenarios in which the judge sees the engine's own fault
    while the faulty fields are undeclared, and those of them in which it then loses sight of it.
    """
    engine = Engine(*variant.patches, *COSMETIC.values())
    greeting, seen, lost = engine.hello(), [], []

    def sees_more_than_cosmetics(transcript, declared):
        _, violations = judged(transcript, declared, ReferenceAdapter())
        return any(each.field not in COSMETIC for _, each in violations)

    for scenario in scenarios or all_scenarios():
        if "RAISE-16" not in scenario.clauses:
            transcript = play(scenario, engine, greeting).transcript
            differs = transcript != _with_only_cosmetic_faults(scenario.id)
            if differs and sees_more_than_cosmetics(transcript, ALL.difference(COSMETIC)):
                seen.append(scenario.id)
                lost += [] if sees_more_than_cosmetics(transcript, ALL) else [scenario.id]
    return seen, lost


@cache
def _with_only_cosmetic_faults(name):
    (scenario,) = (each for each in all_scenarios() if each.id == name)
    engine = Engine(*COSMETIC.values())
    return play(scenario, engine, engine.hello()).transcript
