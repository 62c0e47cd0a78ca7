"""What `unstuck check` prints for a person: a summary of one screen, with any violation last."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from unstuck.analysis.check import Check, FileCheck
from unstuck.cli.check.data import applications, repeating
from unstuck.cli.check.exhaustive import bounds_in_words, ends_in_words, search_in_words
from unstuck.cli.console import counted, safe
from unstuck.invariants.search import Report
from unstuck.invariants.story import Story, tell
from unstuck.models.validation import describe
from unstuck.spec import EDGES, INCIDENT
from unstuck.spec.lifecycle import in_words

_MARGIN = 14
_WIDEST = 120
_MOST_ENTRIES = 3
_MOST_STORIES = 2
_FEW_FILES = 3


def summary(check: Check, variables: Path | None, width: int, verbose: bool) -> Iterator[Text]:
    page = _Page(check, min(max(width, 60), _WIDEST), verbose)
    if verbose or (check.verdict != "violated" and len(check.files) <= _FEW_FILES):
        yield from page.coverage()
    yield from page.findings()
    if check.verdict != "violated" or verbose:
        yield from page.hazards()
    yield from page.violations(variables)
    yield Text()
    yield page.verdict()


def findings(check: Check) -> tuple[list[str], str]:
    """The summary with no list cut short, and the verdict, as plain text."""
    if not check.processes:
        return [], "No file could be checked."
    page = _Page(check, _WIDEST, verbose=True)
    return [line.plain for line in (*page.findings(), *page.untaken_edges())], page.verdict().plain


class _Page:
    def __init__(self, check: Check, width: int, verbose: bool) -> None:
        self._check, self._total = check, check.total
        self._width, self._verbose = width, verbose
        self._exhaustive = [(it.process, it.exhaustive) for it in check.processes if it.exhaustive]

    def findings(self) -> Iterator[Text]:
        check, total = self._check, self._total
        yield from self._states() if self._exhaustive else self._runs()
        nodes = sum(len(each.process.nodes) for each in check.processes)
        unreached = [
            f"{self._place(file, node.line)}{describe(node)}"
            for file in check.files
            for _, node in file.unreached
        ]
        yield from self._row("Nodes", f"{_share(nodes - len(unreached), nodes)} reached")
        yield from self._list("Not reached", unreached)
        yield from self._row(
            "Edges", f"{_share(len(total.edges), len(EDGES))} lifecycle edges taken"
        )
        counts = applications(total).values()
        yield from self._row("Invariants", f"{_share(sum(map(bool, counts)), len(counts))} applied")
        yield from self._list("Stood in for", list(self._stand_ins()))
        yield from self._list("Not executed", list(self._not_executed()))

    def _runs(self) -> Iterator[Text]:
        check, total = self._check, self._total
        sizes = (len(check.processes), "process"), (total.runs, "run"), (total.steps, "step")
        checked = ", ".join(counted(*each) for each in sizes)
        yield from self._row("Checked", f"{checked}, with seed {check.seed}")
        yield from self._list("Cut short", list(self._cut_short()))
        yield from self._row("Runs ended", _endings(total))
        yield from self._row("Incidents", _incidents(total))
        yield from self._list("Held by", self._holds())

    def _states(self) -> Iterator[Text]:
        searches = sorted(self._exhaustive, key=lambda each: each[1].whole)
        outcomes = [outcome for _, outcome in searches]
        yield from self._row("Bounds", bounds_in_words(outcomes[0].bounds))
        yield from self._list("Searched", [f"{p.id}: {search_in_words(it)}" for p, it in searches])
        if self._check.verdict == "violated":
            return
        yield from self._row("An end is", ends_in_words(outcomes))
        stories = {hold: story for each in outcomes for hold, story in each.holds.items()}
        holds = [hold for hold in stories if hold.kind != "dead_letter"]
        yield from self._list("Held by", [hold.message for hold in holds])
        for hold in holds if self._verbose else ():
            yield Text(safe(f"Where {hold.message}:"), "bold")
            yield from self._story(stories[hold])

    def hazards(self) -> Iterator[Text]:
        """A story is told if the hazard is the only one, so that the page stays short."""
        hazards = self._check.hazards
        if not hazards:
            yield from self._row("Hazards", "none")
        for hazard in hazards if self._verbose else hazards[:_MOST_ENTRIES]:
            yield Text()
            yield Text(safe(f"{hazard.source}:{hazard.line}: hazard: {hazard.rule}"), "bold yellow")
            words = f"{hazard.message[0].upper()}{hazard.message[1:]}. {hazard.advice}"
            yield from map(Text, self._wrapped(words, "  ", "  "))
            if hazard.story and (self._verbose or len(hazards) == 1):
                yield from self._story(hazard.story)
        if len(hazards) > 1 and not self._verbose:
            yield Text()
            yield from self._row("Hazards", f"{len(hazards):,}; --verbose lists all, with stories")

    def coverage(self) -> Iterator[Text]:
        """This is long, so it goes above the summary, which then stays on the screen."""
        counts = Counter(applications(self._total)).most_common()
        yield Text("How often each invariant applied", "bold")
        for line in _packed((f"{name} {count:,}" for name, count in counts), self._width):
            yield Text(line, "dim")
        yield from self.untaken_edges()
        yield Text()

    def untaken_edges(self) -> Iterator[Text]:
        if untaken := _untaken_edges(self._total):
            yield from self._row("Never taken", untaken)

    def violations(self, variables: Path | None) -> Iterator[Text]:
        failed = [(each, each.failure) for each in self._check.processes if each.failure]
        for number, (checked, failure) in enumerate(failed):
            told = self._verbose or number < _MOST_STORIES
            yield Text()
            yield Text(safe(f"{checked.process.source}: {failure.violation.clause}"), "bold")
            story = tell(failure.scenario.processes, failure.transcript, failure.violation)
            yield from self._story(story) if told else ()
            yield Text(f"To repeat it: {safe(repeating(self._check, checked, variables))}")

    def verdict(self) -> Text:
        check, verdicts = self._check, self._check.verdicts
        colour = {"holds": "green", "violated": "red"}.get(check.verdict, "yellow")
        if len(check.files) == 1:
            within = ", within the bounds" if self._exhaustive else ""
            words = {
                "holds": f"The contract holds for {{}}{within}.",
                "violated": "The contract is violated in {}.",
                "inconclusive": "The search of {} was cut off, so it is inconclusive."
                if self._exhaustive
                else "Nothing was proved of {}: no invariant applied.",
            }[check.verdict].format(safe(check.files[0].path))
            return Text(words, f"bold {colour}")
        words = f"The contract holds for {_share(verdicts['holds'], len(check.files))} files."
        unproved = [file.path for file in check.files if file.verdict == "inconclusive"]
        words += f" It is violated in {verdicts['violated']}." if verdicts["violated"] else ""
        words += f" {counted(verdicts['refused'], 'file')} refused." if verdicts["refused"] else ""
        words += f" Nothing was proved of {', '.join(unproved)}." if unproved else ""
        return Text(safe(words), f"bold {colour}")

    def _story(self, story: Story) -> Iterator[Text]:
        for line in story.lines():
            indent = " " * (len(line) - len(line.lstrip()) + 3 * (not line.startswith("  ")))
            yield from map(Text, self._wrapped(line, "", indent) or [""])

    def _cut_short(self) -> Iterator[str]:
        """The processes that ran out of time, or had under half of their runs."""
        for each in self._check.processes:
            had = f"{each.process.id}: {each.report.runs:,} of {self._check.runs:,} runs"
            if each.report.stopped_by == "time":
                yield f"{had}, and out of time; --runs lifts the limit"
            elif each.report.stopped_by == "budget" and 2 * each.report.runs < self._check.runs:
                yield f"{had}, since it is too much work to play them all"

    def _holds(self) -> list[str]:
        """Dead letters are the check's own doing, and so are only counted."""
        return [
            f"{self._place(file, None)}{hold.message} ({counted(runs, 'run')})"
            for file in self._check.files
            for each in file.processes
            for hold, runs in each.report.holds.most_common()
            if hold.kind != "dead_letter"
        ]

    def _stand_ins(self) -> Iterator[str]:
        for file in self._check.files:
            for each in (each for process in file.processes for each in process.stand_ins):
                yield f"{self._place(file, each.line)}the {each.kind} {each.what}"

    def _not_executed(self) -> Iterator[str]:
        for file in self._check.files:
            for each in (each for it in file.processes for each in it.process.not_executed):
                yield f"{self._place(file, each.line)}{each.what} of {each.element!r}"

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


def _share(part: int, whole: int) -> str:
    return f"all {whole:,}" if part == whole else f"{part:,} of {whole:,}"


def _tally(counts: Counter[str], words: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{counts[key]:,} {word}" for key, word in words if counts[key])


def _endings(report: Report) -> str:
    words = [(status, status) for status in ("completed", "terminated", "failed")]
    given_up = all(hold.kind == "dead_letter" for hold in report.holds)
    held = "held by a dead letter" if given_up and report.holds else "held"
    return _tally(report.endings, [*words, ("active", held)]) or "none"


def _incidents(report: Report) -> str:
    if not report.incidents:
        return (
            "none: no run found a way to raise one, so only the other clauses were put to the test"
        )
    states = sorted(INCIDENT.states, key=lambda state: state not in INCIDENT.final)
    words = ((state, in_words(state)) for state in states)
    return f"{report.incidents.total():,} raised: {_tally(report.incidents, words)}"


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
