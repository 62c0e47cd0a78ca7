"""What `unstuck check` prints for a person: the findings first, and what was proved last."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from unstuck.analysis.check import Check, FileCheck, ProcessCheck
from unstuck.cli.check.data import applications, repeating
from unstuck.cli.console import counted, safe
from unstuck.invariants.search import Report
from unstuck.invariants.story import Story, tell
from unstuck.models.validation import describe
from unstuck.spec import EDGES

_MARGIN = 14
_WIDEST = 120
_MOST_ENTRIES = 3
_MOST_STORIES = 3

_COLOURS = {"error": "bold red", "warning": "bold yellow"}
_LABELS = (
    *("Draft", "Expects", "Stood in for", "Not executed", "Differs here"),
    *("Not reached", "Not passed", "Searched", "Not proved"),
)
_CUT_OFF = {
    "states": "it reached --max-states",
    "seconds": "it reached --max-seconds",
    "megabytes": "it reached --max-megabytes",
    "values": "a decision has too many combinations of values",
    "tokens": "tokens or calls pile up",
    None: "no made-up value gets past an expression",
}


def report(check: Check, variables: Path | None, width: int, verbose: bool) -> Iterator[Text]:
    page = _Page(check, min(max(width, 60), _WIDEST), verbose)
    yield from page.findings()
    yield from page.violations(variables)
    yield from page.notes()
    colour = {"holds": "yellow" if check.findings else "green", "violated": "red"}
    yield Text(conclusion(check), f"bold {colour.get(check.verdict, 'yellow')}")


def notes(check: Check) -> list[str]:
    """All that stands between the findings and the conclusion, as plain text."""
    return [line.plain for line in _Page(check, _WIDEST, verbose=True).notes()]


def conclusion(check: Check) -> str:
    """One line: what was found, and whether that is all that there is to find."""
    if not (processes := check.processes):
        return "No file could be checked."
    levels = Counter(each.severity for each in check.findings)
    found = f"{counted(levels['error'], 'error')}, {counted(levels['warning'], 'warning')}"
    found += f", {len(check.accepted):,} accepted" if check.accepted else ""
    refused = check.verdicts["refused"]
    found += f", {counted(refused, 'file')} refused" if refused else ""
    if any(each.violation for each in processes):
        return f"{found}. The engine broke the contract, so nothing is proved."
    proved = sum(each.is_proved for each in processes)
    bound = f"for up to {counted(check.options.limits.failures, 'failure')}"
    rest = "sampled" if any(it.examination.coverage.sampled_runs for it in processes) else "cut off"
    if proved == len(processes):
        states = counted(sum(each.examination.coverage.states for each in processes), "state")
        return f"{found}. Proved, {bound} ({states})."
    if not proved:
        return f"{found}. {rest.capitalize()}, and not proved."
    share = f"{proved:,} of {len(processes):,} processes"
    return f"{found}. Proved, {bound}, in {share}; the rest {rest}."


class _Page:
    def __init__(self, check: Check, width: int, verbose: bool) -> None:
        self._check, self._width, self._verbose = check, width, verbose

    def findings(self) -> Iterator[Text]:
        """Only the first few have their stories, so that the page stays short."""
        told = 0
        for each in self._check.findings:
            place = f"{each.source}:{each.line}" if each.line else each.source
            heading = f"{place}: {each.severity}: {each.rule}"
            if each.rule_line:
                heading += f" ({self._check.options.rules.source}:{each.rule_line})"
            yield Text(safe(heading), _COLOURS[each.severity])
            yield from map(Text, self._wrapped(each.text, "  ", "  "))
            told += each.story is not None
            if each.story and (self._verbose or told <= _MOST_STORIES):
                yield from (Text("  ") + line for line in self._story(each.story))
            yield Text()
        if told > _MOST_STORIES and not self._verbose:
            yield from self._row("Stories", f"{told - _MOST_STORIES:,} more; --verbose tells all")

    def violations(self, variables: Path | None) -> Iterator[Text]:
        failed = [(each, each.violation) for each in self._check.processes if each.violation]
        for number, (checked, failure) in enumerate(failed):
            yield Text(safe(f"{checked.process.source}: {failure.violation.clause}"), "bold")
            if self._verbose or number < _MOST_STORIES:
                story = tell(failure.scenario.processes, failure.transcript, failure.violation)
                yield from self._story(story)
            yield Text(f"To repeat it: {safe(repeating(self._check, checked, variables))}")
            yield Text()

    def notes(self) -> Iterator[Text]:
        rows: dict[str, list[str]] = defaultdict(list)
        for file in self._check.files:
            for _, node in file.unreached:
                rows["Not reached"].append(f"{self._place(file, node.line)}{describe(node)}")
            for checked in file.processes:
                for label, line, text in self._notes_on(checked):
                    rows[label].append(f"{self._place(file, line)}{text}")
        for label in _LABELS:
            yield from self._list(label, rows[label])
        if self._verbose and self._check.contract.runs:
            yield from self._contract(self._check.contract)

    def _notes_on(self, checked: ProcessCheck) -> Iterator[tuple[str, int | None, str]]:
        process, examination = checked.process, checked.examination
        if process.draft:
            yield "Draft", None, f"{process.id} is not executable, so its blank tasks wait"
        if examination.expects:
            yield "Expects", None, f"{process.id}: {', '.join(examination.expects)}"
        for node in (process.by_id[at] for id, at in examination.impassable if id == process.id):
            yield "Not passed", node.line, f"{describe(node)}; try --variables"
        for each in checked.stand_ins:
            yield "Stood in for", each.line, f"the {each.kind} {each.what}"
        for part in process.not_executed:
            yield "Not executed", part.line, f"{part.what} of {part.element!r}"
        departures = defaultdict(list)
        for departure in process.departures:
            departures[departure.what].append(departure)
        for what, places in departures.items():
            elements = ", ".join(repr(each.element) for each in places)
            yield "Differs here", places[0].line, f"{what} (at {elements})"
        if self._verbose or not checked.is_proved:
            yield "Searched" if checked.is_proved else "Not proved", None, _searched(checked)

    def _contract(self, contract: Report) -> Iterator[Text]:
        sizes = f"{counted(contract.runs, 'random run')}, {counted(contract.steps, 'step')}"
        yield from self._row("Engine", f"{sizes}, with seed {contract.seed}. Invariants applied:")
        counts = Counter(applications(contract)).most_common()
        for line in _packed((f"{name} {count:,}" for name, count in counts), self._width):
            yield Text(line, "dim")
        if untaken := _untaken_edges(contract):
            yield from self._row("Never taken", untaken)

    def _story(self, story: Story) -> Iterator[Text]:
        for line in story.lines():
            indent = " " * (len(line) - len(line.lstrip()) + 3 * (not line.startswith("  ")))
            yield from map(Text, self._wrapped(line, "", indent) or [""])

    def _place(self, file: FileCheck, line: int | None) -> str:
        if len(self._check.files) > 1:
            return f"{file.path}:{line}: " if line else f"{file.path}: "
        return f"line {line}: " if line else ""

    def _list(self, label: str, entries: Sequence[str]) -> Iterator[Text]:
        whole = self._verbose or len(entries) <= _MOST_ENTRIES + 1
        for number, entry in enumerate(entries if whole else entries[:_MOST_ENTRIES]):
            yield _labelled("" if number else label, safe(entry))
        if not whole:
            yield _labelled("", f"and {len(entries) - _MOST_ENTRIES:,} more; --verbose lists all")

    def _row(self, label: str, text: str) -> Iterator[Text]:
        for number, line in enumerate(self._wrapped(text, " " * _MARGIN, " " * _MARGIN)):
            yield _labelled("" if number else label, line.lstrip())

    def _wrapped(self, text: str, first: str, rest: str) -> list[str]:
        return textwrap.wrap(
            safe(text),
            self._width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )


def _labelled(label: str, text: str) -> Text:
    return Text.assemble((f"{label:<{_MARGIN}}", "bold"), text)


def _searched(checked: ProcessCheck) -> str:
    coverage = checked.examination.coverage
    words = [f"{checked.process.id}: {coverage.states:,} states, {coverage.edges:,} edges"]
    if not checked.is_proved:
        words.append(_CUT_OFF[coverage.cut_off_by])
    if coverage.cut_off_by and coverage.proved_failures is not None:
        words.append(f"proved for {counted(coverage.proved_failures, 'failure')}")
    if coverage.sampled_runs:
        words.append(f"then {counted(coverage.sampled_runs, 'random run')}")
    return "; ".join(words)


def _untaken_edges(report: Report) -> str:
    """A lifecycle that the model never uses is named once, in place of all its edges."""
    untaken = defaultdict(list)
    for edge in EDGES:
        if not report.edges[edge]:
            untaken[edge.lifecycle].append(f"{edge.source}/{edge.trigger}")
    used = {edge.lifecycle for edge in report.edges}
    parts = (
        f"{lifecycle} {', '.join(edges)}" if lifecycle in used else f"any {lifecycle}'s"
        for lifecycle, edges in untaken.items()
    )
    return "; ".join(parts)


def _packed(entries: Iterable[str], width: int) -> list[str]:
    """As many to a line as fit, with none split."""
    text = ", ".join(entry.replace(" ", "\N{NO-BREAK SPACE}") for entry in entries)
    lines = textwrap.wrap(text, width - 2, break_long_words=False)
    return ["  " + line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]
