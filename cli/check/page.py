"""The check's report as one page, with each finding on its diagram."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from unstuck.analysis.check import Check, FileCheck
from unstuck.analysis.findings import Finding
from unstuck.cli.check import terminal
from unstuck.cli.check.data import repeating
from unstuck.cli.pictures.drawing.diagrams import Diagram
from unstuck.cli.pictures.drawing.models import diagrams_from_files
from unstuck.cli.pictures.marks import Mark
from unstuck.cli.pictures.overlays import Marks
from unstuck.cli.pictures.pages import page
from unstuck.cli.pictures.playback import Playback, playback_of
from unstuck.invariants.search.case import Place
from unstuck.invariants.story import tell

MOST_STORIES = 120
# Each story holds its own drawing of the model, and a record of each step.
MOST_NODES_AND_STEPS = 6_000


class CheckedFile(NamedTuple):
    """`findings` are numbered from 1, as on the diagram. Each violation has its command."""

    check: FileCheck
    diagrams: list[Diagram]
    marks: Marks
    findings: list[tuple[Finding, Playback | None]]
    violations: list[tuple[Playback, str]]


def check_report(check: Check, variables: Path | None) -> bytes:
    told = set(_worth_watching(check.findings))
    by_file: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in check.findings:
        by_file[finding.source].append(finding)
    files = []
    for number, file in enumerate(check.files, start=1):
        own, draw = by_file[file.path], cache(diagrams_from_files)
        playbacks = (
            playback_of(it.story, on_reference=True, draw=draw) if it.story and it in told else None
            for it in own
        )
        files.append(
            CheckedFile(
                file,
                draw(tuple(each.process for each in file.processes)),
                _marks(number, file, own),
                list(zip(own, playbacks, strict=True)),
                list(_violations(check, file, variables)),
            )
        )
    summary, verdict = terminal.notes(check), terminal.conclusion(check)
    return page("check", root=None, check=check, files=files, summary=summary, verdict=verdict)


def _worth_watching(findings: Iterable[Finding]) -> Iterator[Finding]:
    """The first that have a story, while there is room on the page."""
    stories, size = 0, 0
    for finding in findings:
        if finding.story and stories < MOST_STORIES and size < MOST_NODES_AND_STEPS:
            stories += 1
            size += len(finding.story.steps) + sum(len(it.nodes) for it in finding.story.processes)
            yield finding


def _marks(number: int, file: FileCheck, findings: list[Finding]) -> Marks:
    """A node's badge is named after its worst finding, and leads to its first."""
    found: dict[Place, dict[int, Finding]] = defaultdict(dict)
    for at, finding in enumerate(findings, start=1):
        found[finding.process, finding.node][at] = finding
    marks: dict[Place, list[tuple[Mark, None]]] = defaultdict(list)
    for process, node in file.unreached:
        marks[process.id, node.id].append((Mark("unreached"), None))
    for place, own in found.items():
        worst = "error" if any(each.severity == "error" for each in own.values()) else "warning"
        words = f"{worst} {', '.join(map(str, own))}"
        marks[place].append((Mark(worst, words, link=f"#finding-{number}-{min(own)}"), None))
    return marks


def _violations(
    check: Check, file: FileCheck, variables: Path | None
) -> Iterator[tuple[Playback, str]]:
    for each in file.processes:
        if failure := each.violation:
            story = tell(failure.scenario.processes, failure.transcript, failure.violation)
            yield playback_of(story, on_reference=True), repeating(check, each, variables)
