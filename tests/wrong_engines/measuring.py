"""What the kit makes of a variant, at the default run's seed and budget.

A wrong engine is judged at its clause's level: only `--level chosen` holds an engine to a ruling.
A run is deterministic, so a failure in a part of the default run is a failure of the whole, and
measuring stops at the first.
"""

from unstuck.invariants.kit import Options, conform
from unstuck.invariants.search import search

LEAST_SHARE_CAUGHT_BY_SEARCH = 0.9
LONGEST_MEDIAN_STORY = 6


def named_by(variant):
    """The part of the default run that fails a wrong engine on its own clause, or None."""
    for clauses in ([variant.clause], []):  # The clause's own scenarios are the likeliest.
        verdicts = conform(variant.engine, Options(level=variant.level, clauses=clauses, runs=0))
        if any(verdicts.counts(each) for each in verdicts.clauses[variant.clause].findings):
            return "scenarios"
    return "search" if _first_failure(variant, variant.clause.__eq__) else None


def caught_by_search(variant):
    """The search's first failure that binds the engine, shrunk. A crash is no catch."""
    return _first_failure(variant, Options(level=variant.level).binds)


def failed_clauses(variant, **options):
    """All that a whole run holds against a legal variant at `--level chosen`."""
    verdicts = conform(variant.engine, Options(level="chosen", **options))
    assert verdicts.unproved is None, verdicts.unproved
    return {finding.clause for finding in verdicts.findings}


def is_judged_fairly(variant, failed):
    """It fails its own ruling, if it has one, and no other clause."""
    return failed == {variant.clause} - {None}


def _first_failure(variant, wanted):
    default = Options()
    report = search(
        variant.engine(),
        seed=default.seed,
        runs=default.runs,
        wanted=wanted,
        ends_run=lambda _: False,
    )
    return next(iter(report.failures), None)
