"""The verdicts as JSON."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from attrs import asdict

from unstuck.invariants.kit import ClauseVerdict, EngineFinding, Verdicts
from unstuck.models.codecs import to_data

FORMAT = 1


def as_json(verdicts: Verdicts, files: Mapping[str, Path]) -> str:
    """It holds no times, so that two runs can be compared byte for byte."""
    report = {
        "format": FORMAT,
        "kit": version("unstuck"),
        "engine": to_data(verdicts.greeting),
        "level": verdicts.options.level,
        "seed": verdicts.options.seed,
        "conclusion": verdicts.conclusion,
        "unproved": verdicts.unproved,
        "judged": sum(each.judged for each in verdicts.clauses.values()),
        "runs": verdicts.runs,
        "commands": verdicts.commands,
        "table": asdict(verdicts.table),
        "search": asdict(verdicts.search),
        "in_doubt": sorted(verdicts.in_doubt),
        "unchecked": [each.clause.id for each in verdicts.unchecked],
        "clauses": [_clause(each) for each in verdicts.clauses.values()],
        "failures": [_failure(each, verdicts, files) for each in verdicts.findings],
        "baseline": verdicts.departures,
    }
    return json.dumps(report, indent=2, default=str)


def _clause(verdict: ClauseVerdict) -> dict[str, Any]:
    return {
        "id": verdict.clause.id,
        "level": verdict.clause.level,
        "title": verdict.clause.title,
        "verdict": verdict.outcome,
        "why": verdict.why or None,
        "scenarios": verdict.scenarios,
        "scenarios_passed": verdict.scenarios_passed,
        "checks": verdict.checks,
        "lacking": verdict.lacking,
    }


def _failure(
    finding: EngineFinding, verdicts: Verdicts, files: Mapping[str, Path]
) -> dict[str, Any]:
    known, violation = verdicts.known(finding), finding.violation
    expected, seen = finding.story.contrast
    return {
        "clause": finding.clause,
        "field": finding.symptom.field,
        "also": finding.also,
        "flaky": not finding.repeats,
        "scenario": finding.source,
        "found_in": finding.sources,
        "invariant": violation.invariant,
        "message": violation.message,
        "expected": expected,
        "seen": seen,
        "counts": verdicts.counts(finding),
        "known": known and known.reason,
        "commands": finding.length,
        "story": list(finding.lines()),
        "file": files.get(finding.name),
    }
