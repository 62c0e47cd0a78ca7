"""What `unstuck check --json` prints."""

import json
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

from attrs import asdict

from unstuck.analysis.check import Check, FileCheck, ProcessCheck
from unstuck.analysis.hazards import Hazard
from unstuck.cli.check.exhaustive import bounds_as_options
from unstuck.invariants.exhaustive import Outcome
from unstuck.invariants.judge import INVARIANTS
from unstuck.invariants.search import Report
from unstuck.invariants.story import tell
from unstuck.models.codecs import to_data
from unstuck.spec import EDGES


def as_data(check: Check, variables: Path | None) -> dict[str, Any]:
    total = check.total
    return {
        "verdict": check.verdict,
        "seed": check.seed,
        **_counts(total),
        "invariants": applications(total),
        "edges_never_taken": [edge._asdict() for edge in EDGES if not total.edges[edge]],
        "hazards": [_hazard(each) for each in check.hazards],
        "files": [_file(check, file, variables) for file in check.files],
    }


def applications(report: Report) -> dict[str, int]:
    """How often each invariant applied, whichever of its clauses was at stake."""
    counts = Counter({each.name: 0 for each in INVARIANTS})
    for (name, _), count in report.applied.items():
        counts[name] += count
    return dict(counts)


def repeating(check: Check, process: ProcessCheck, variables: Path | None) -> str:
    """The command that searches this process in just the same way."""
    files = [f"./{path}" if path.startswith("-") else path for path in process.sources]
    given = ["--variables", str(variables)] if variables else []
    options = ["--seed", str(check.seed), "--runs", str(check.runs)]
    if process.exhaustive:
        options = list(bounds_as_options(process.exhaustive.bounds))
    return shlex.join(["unstuck", "check", *files, *given, *options])


def _counts(report: Report) -> dict[str, Any]:
    return {
        "runs": report.runs,
        "steps": report.steps,
        "endings": dict(sorted(report.endings.items())),
        "incidents": dict(sorted(report.incidents.items())),
    }


def _file(check: Check, file: FileCheck, variables: Path | None) -> dict[str, Any]:
    refusal = file.refusal
    return {
        "path": file.path,
        "verdict": file.verdict,
        "refusal": refusal and {"problem": refusal.problem, "line": refusal.line},
        "nodes_never_reached": [
            {"process": process.id, "node": node.id, "name": node.name, "line": node.line}
            for process, node in file.unreached
        ],
        "processes": [_process(check, each, variables) for each in file.processes],
    }


def _process(check: Check, checked: ProcessCheck, variables: Path | None) -> dict[str, Any]:
    data = {
        "id": checked.process.id,
        **_counts(checked.report),
        "held_by": [asdict(hold) | {"runs": runs} for hold, runs in checked.report.holds.items()],
        "stood_in_for": [asdict(each) for each in checked.stand_ins],
        "not_executed": [asdict(each) for each in checked.process.not_executed],
        "exhaustive": checked.exhaustive and _search(checked.exhaustive),
        "violation": None,
    }
    if failure := checked.failure:
        story = tell(failure.scenario.processes, failure.transcript)
        data["violation"] = {
            **json.loads(json.dumps(asdict(failure.violation), default=repr)),
            "story": [asdict(step) for step in story.steps],
            "commands": [to_data(command) for command, _ in failure.transcript],
            "repeat": repeating(check, checked, variables),
        }
    return data


def _search(outcome: Outcome) -> dict[str, Any]:
    return {
        "bounds": asdict(outcome.bounds),
        "states": outcome.states,
        "edges": outcome.edges,
        "depth": outcome.depth,
        "whole": outcome.whole,
        "cut_off_by": outcome.cut_off_by,
        "ended_states": outcome.ended,
        "held_states": outcome.held,
        "held_by": [
            asdict(hold) | {"story": [asdict(step) for step in story.steps]}
            for hold, story in outcome.holds.items()
        ],
    }


def _hazard(hazard: Hazard) -> dict[str, Any]:
    story = hazard.story and [asdict(step) for step in hazard.story.steps]
    return asdict(hazard, recurse=False) | {"story": story}
