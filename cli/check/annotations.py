"""Findings in the forms that put them on a pull request's lines: GitHub's commands, and SARIF."""

import os
import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from unstuck.analysis.check import Check
from unstuck.analysis.findings import KINDS, Finding
from unstuck.cli.console import safe

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MOST_LINES_OF_A_STORY = 60


def github(check: Check) -> Iterator[str]:
    """Workflow commands, one line each."""
    for each in check.findings:
        yield _command(each.severity, each.source, each.line, each.rule, _with_story(each))
    for problem in check.problems:
        yield _command("error", problem.source, problem.line, "bad input", safe(problem.problem))


def sarif(check: Check) -> dict[str, Any]:
    """A SARIF 2.1.0 log. A finding that the user accepts is in it, and marked as suppressed."""
    rules = [
        {
            "id": name,
            "shortDescription": {"text": kind.summary},
            "defaultConfiguration": {"level": kind.severity},
        }
        for name, kind in KINDS.items()
    ]
    accepted = [
        _result(finding) | {"suppressions": [{"kind": "external", "justification": accept.why}]}
        for finding, accept in check.accepted.items()
    ]
    problems = [
        {"level": "error", "message": _message(it.problem), "locations": [_at(it.source, it.line)]}
        for it in check.problems
    ]
    run = {
        "tool": {"driver": {"name": "unstuck", "version": version("unstuck"), "rules": rules}},
        "invocations": [
            {"executionSuccessful": not problems, "toolExecutionNotifications": problems}
        ],
        "results": [*map(_result, check.findings), *accepted],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _command(level: str, source: str | None, line: int | None, title: str, message: str) -> str:
    fields = {"file": _relative(source), "line": line, "title": title}
    listed = (f"{name}={_escaped(str(it), '%:,')}" for name, it in fields.items() if it)
    return f"::{level} {','.join(listed)}::{_escaped(message, '%')}"


def _escaped(text: str, special: str) -> str:
    return re.sub(f"[\r\n{special}]", lambda found: quote(found[0]), text)


def _result(finding: Finding) -> dict[str, Any]:
    node = {"name": finding.node, "fullyQualifiedName": f"{finding.process}/{finding.node}"}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(_with_story(finding)),
        "locations": [_at(finding.source, finding.line) | {"logicalLocations": [node]}],
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, square brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]\\]", r"\\\g<0>", text))}


def _at(source: str | None, line: int | None) -> dict[str, Any]:
    path = Path(_relative(source))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {"region": {"startLine": line}} if line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _relative(source: str | None) -> str:
    """A pull request knows its files by their paths within the repository."""
    path = Path(os.path.abspath(source or ""))
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _with_story(finding: Finding) -> str:
    story = list(finding.story.lines()) if finding.story else []
    return "\n".join(map(safe, [finding.text, *story[-_MOST_LINES_OF_A_STORY:]]))
