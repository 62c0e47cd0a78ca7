"""What `unstuck check --json` prints."""

import json
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

import attrs
from attrs import asdict

from unstuck.analysis.check import Check, FileCheck, ProcessCheck
from unstuck.analysis.findings import Finding
from unstuck.invariants.judge import INVARIANTS
from unstuck.invariants.search import Report
from unstuck.invariants.story import tell
from unstuck.models.codecs import to_data
from unstuck.spec import EDGES


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)


def as_data(check: Check, variables: Path | None) -> dict[str, Any]:
    contract = check.contract
    return {
        "verdict": check.verdict,
        "findings": (findings := [_finding(each) for each in check.findings]),
        "hazards": findings,
        "accepted": [_finding(it) | {"why": accept.why} for it, accept in check.accepted.items()],
        "files": [_file(check, file, variables) for file in check.files],
        "seed": check.options.sampling.seed,
        **_counts(contract),
        "invariants": applications(contract),
        "edges_never_taken": [attrs.asdict(edge) for edge in EDGES if not contract.edges[edge]],
    }


def applications(report: Report) -> dict[str, int]:
    """How often each invariant applied, whichever of its clauses was at stake."""
    counts = Counter({each.name: 0 for each in INVARIANTS})
    for (name, _), count in report.applied.items():
        counts[name] += count
    return dict(counts)


def repeating(check: Check, process: ProcessCheck, variables: Path | None) -> str:
    """The command that tests the engine on this process in just the same way."""
    files = [f"./{path}" if path.startswith("-") else path for path in process.sources]
    given = ["--variables", str(variables)] if variables else []
    options = [
        "--seed",
        str(check.options.sampling.seed),
        "--runs",
        str(check.options.contract_runs),
    ]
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
        "proved": checked.is_proved,
        "exhaustive": _search(checked),
        "expects": checked.examination.expects,
        "stood_in_for": [asdict(each) for each in checked.stand_ins],
        "not_executed": [asdict(each) for each in checked.process.not_executed],
        "departures": [asdict(each) for each in checked.process.departures],
        **_counts(checked.contract),
        "held_by": [asdict(it) | {"runs": runs} for it, runs in checked.contract.holds.items()],
        "violation": None,
    }
    if failure := checked.violation:
        story = tell(failure.scenario.processes, failure.transcript)
        data["violation"] = {
            **json.loads(json.dumps(asdict(failure.violation), default=repr)),
            "story": [asdict(step) for step in story.steps],
            "commands": [to_data(command) for command, _ in failure.transcript],
            "repeat": repeating(check, checked, variables),
        }
    return data


def _search(checked: ProcessCheck) -> dict[str, Any]:
    data = asdict(checked.examination.coverage)
    return {
        "bounds": data.pop("limits"),
        **data,
        "whole": data["cut_off_by"] is None,
        "not_passed": [
            {"process": it, "node": node} for it, node in checked.examination.impassable
        ],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    story = finding.story and [asdict(step) for step in finding.story.steps]
    return {"severity": finding.severity} | asdict(finding, recurse=False) | {"story": story}
