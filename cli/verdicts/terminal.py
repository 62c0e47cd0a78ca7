"""The verdicts, for a person: the stories of what is new, and then a summary of one screen."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from rich.text import Text

from unstuck.cli.console import console, counted, safe
from unstuck.invariants.kit import ClauseVerdict, EngineFinding, Verdicts
from unstuck.invariants.kit.findings import LOAD, SEARCH, TABLE
from unstuck.spec.clauses import LEVELS

_STYLES = {
    "passed": "green",
    "failed": "red",
    "partly_checked": "yellow",
    "inconclusive": "yellow",
    "not_supported": "dim",
}
_PLACES = {SEARCH: "the random search", TABLE: "the coverage table"}
_MOST_STORIES, _MOST_CAUSES, _MOST_REASONS, _MOST_IDS = 5, 8, 3, 8
_WIDTH = 100


def print_verdicts(
    verdicts: Verdicts, files: Mapping[str, Path], aim: list[str], verbose: bool = False
) -> None:
    """`files` holds the saved failures by their names, and `aim` the arguments that replay one."""
    new = [each for each in verdicts.findings if not verdicts.known(each)]
    for finding in new if verbose else list(filter(verdicts.counts, new))[:_MOST_STORIES]:
        _tell(finding, files, aim)
    if greeting := verdicts.greeting:
        console.print(safe(f"{greeting.engine[:80]} {greeting.version[:80]}".strip()), style="bold")
        for verdict in verdicts.clauses.values() if verbose else ():
            console.print(_row(verdict, verdicts))
        print_lines([*_causes(verdicts), *_gaps(verdicts, verbose), *_totals(verdicts)])
    for folder in {path.parent for path in files.values()}:
        console.print(safe(f"Saved {counted(len(files), 'failure')} in {folder}."))
    first, *rest = conclusion(verdicts).split("\n")
    console.print(safe(first), style="bold red" if verdicts.exit_code else "bold green")
    print_lines(rest)


def print_lines(lines: Iterable[str], indent: int = 0) -> None:
    console.out("".join(f"{'':{indent}}{safe(line)}".rstrip() + "\n" for line in lines), end="")


def conclusion(verdicts: Verdicts) -> str:
    if verdicts.conclusion == "nothing_proved":
        return f"Nothing was proved: {verdicts.unproved}"
    if verdicts.conclusion == "incomplete":
        ids = _ids([each.clause.id for each in verdicts.unchecked])
        return f"It is not shown to conform: {ids} could not be checked in full."
    if verdicts.conclusion == "conforms":
        known = sum(bool(verdicts.known(each)) for each in verdicts.findings)
        level = "required clauses" if verdicts.options.level == "required" else "clauses"
        but = f", but for {counted(known, 'known failure')}" if known else ""
        return f"It conforms on the {level} that were judged{but}."
    against = list(filter(verdicts.counts, verdicts.findings))
    broken = list(dict.fromkeys(each.clause for each in against if not each.is_breakdown))
    broken += ["the protocol"] if any(each.is_breakdown for each in against) else []
    reasons = [f"it breaks {_ids(broken)}"] if broken else []
    reasons += ["the baseline is out of date"] if verdicts.departures else []
    ending = f"\nThe run was cut short: {verdicts.cut_short}" if verdicts.cut_short else ""
    return f"It does not conform: {', and '.join(reasons)}.{ending}"


def evidence(verdict: ClauseVerdict) -> str:
    if verdict.findings:
        causes = (each.clause for each in verdict.findings if each.clause != verdict.clause.id)
        if verdict.findings[0].clause != verdict.clause.id:
            return f"by the same cause as {', '.join(dict.fromkeys(causes))}"
        return counted(len(verdict.findings), "cause")
    scenarios = f"{verdict.scenarios_passed} of {counted(verdict.scenarios, 'scenario')}"
    checked = f"{scenarios}, {counted(verdict.checks, 'check')}"
    if verdict.outcome == "partly_checked":
        return f"{checked}: {verdict.why}"
    return verdict.why or checked


def _tell(finding: EngineFinding, files: Mapping[str, Path], aim: list[str]) -> None:
    where = _PLACES.get(finding.source, finding.source)
    more = f", and {len(finding.sources) - 1} more" if len(finding.sources) > 1 else ""
    what = "A model that did not load" if finding.clause == LOAD else finding.symptom
    console.print(safe(f"{what}, in {where}{more}"), style="bold")
    print_lines(finding.lines(), indent=2)
    if finding.name in files:
        print_lines([shlex.join(["unstuck", "replay", str(files[finding.name]), *aim])], indent=2)
    console.print()


def _row(verdict: ClauseVerdict, verdicts: Verdicts) -> Text:
    clause, style, note = verdict.clause, _STYLES[verdict.outcome], evidence(verdict)
    if verdict.findings and not any(map(verdicts.counts, verdict.findings)):
        style = "yellow"
        note += ", known" if all(map(verdicts.known, verdict.findings)) else ", allowed"
    return Text.assemble(
        (f"{verdict.outcome.replace('_', ' '):<15}", style),
        f"{clause.id:<11}{clause.level:<9}{clause.title}",
        (f" ({safe(note)})", "dim"),
    )


def _causes(verdicts: Verdicts) -> Iterator[str]:
    against = list(filter(verdicts.counts, verdicts.findings))
    if against:
        yield f"It fails for {counted(len(against), 'cause')}:"
    for each in against[:_MOST_CAUSES]:
        flaky = "flaky: " * (not each.repeats)
        also = f" (with {_ids(each.also, 3)})" if each.also else ""
        yield _cut(f"  {each.symptom.level:<9}{each.symptom}{also}: {flaky}{each.summary}")
    if more := against[_MOST_CAUSES:]:
        yield _cut(f"  and {_ids([each.name for each in more])}")
    allowed = (e for e in verdicts.findings if not (verdicts.counts(e) or verdicts.known(e)))
    if ids := list(dict.fromkeys(each.clause for each in allowed)):
        yield _cut(f"It also differs where it may: {_ids(ids, 6)}.")


def _gaps(verdicts: Verdicts, verbose: bool) -> Iterator[str]:
    """What was not checked, and what the baseline no longer matches."""
    most = None if verbose else _MOST_REASONS
    by_reason: dict[str, list[str]] = defaultdict(list)
    for each in verdicts.unchecked:
        by_reason[each.why].append(each.clause.id)
    reasons = sorted(by_reason.items(), key=lambda each: -len(each[1]))
    unchecked = [f"{_ids(ids, 3)}: {why}" for why, ids in reasons]
    for heading, lines in (
        ("Not checked in full:", unchecked),
        ("The baseline is out of date:", verdicts.departures),
    ):
        yield from [heading] if lines else []
        yield from (f"  {line}" for line in lines[:most])
        if most and lines[most:]:
            yield f"  and {len(lines) - most} more, which --verbose lists"


def _totals(verdicts: Verdicts) -> Iterator[str]:
    for level in LEVELS:
        selected = [each for each in verdicts.clauses.values() if each.clause.level == level]
        outcomes = Counter[str](each.outcome for each in selected)
        tally = (f"{n} {name.replace('_', ' ')}" for name in _STYLES if (n := outcomes[name]))
        if selected:
            yield f"{counted(len(selected), f'{level} clause')}: {', '.join(tally)}."
    played = sum(len(each.transcript) > 1 for each in verdicts.scenario_runs)
    declined = f" (it declined {verdicts.declined})" if verdicts.declined else ""
    yield (
        f"Played {played} of {counted(len(verdicts.scenario_runs), 'scenario')}{declined}, "
        f"{counted(verdicts.table.runs, 'run')} of the coverage table, and "
        f"{counted(verdicts.runs, 'random run')} with seed {verdicts.options.seed}."
    )
    if steps := verdicts.table.steps + verdicts.search.steps:
        doubts = counted(len(verdicts.in_doubt), "ruling")
        compared = f"{verdicts.compared:.0%} of their {steps:,} steps, with {doubts} in doubt"
        yield from [f"Lock step compared {compared}."] if verdicts.in_lock_step else []
    for name, searched in (("table", verdicts.table), ("search", verdicts.search)):
        if searched.cut_short:
            yield f"The {name} was cut short. It {searched.cut_short}."


def _ids(ids: Sequence[str], most: int = _MOST_IDS) -> str:
    return ", ".join(ids[:most]) + (f" and {len(ids) - most} more" if len(ids) > most else "")


def _cut(line: str) -> str:
    return line if len(line) <= _WIDTH else f"{line[: _WIDTH - 3]}..."
