"""The verdicts, for a person."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from rich.text import Text

from unstuck.cli.console import console, counted, safe
from unstuck.invariants.kit import Finding, Verdict, Verdicts
from unstuck.invariants.kit.baseline import BREAKDOWNS, LOAD, PROTOCOL, SEARCH
from unstuck.spec.clauses import LEVELS

_STYLES = {"passed": "green", "failed": "red", "not_supported": "dim", "inconclusive": "yellow"}
_BREAKDOWNS_TOLD = 3


def print_verdicts(verdicts: Verdicts, files: Mapping[str, Path], aim: list[str]) -> None:
    """`files` holds the saved failures by their names, and `aim` the arguments that replay one."""
    if greeting := verdicts.greeting:
        console.print(safe(f"{greeting.engine[:80]} {greeting.version[:80]}".strip()), style="bold")
        for verdict in verdicts.clauses.values():
            console.print(_row(verdict, verdicts))
    for findings in _to_tell(verdicts):
        _tell(findings, files, aim)
    if verdicts.departures:
        console.print("\nThe baseline is out of date:", style="bold red")
        print_lines(verdicts.departures, indent=2)
    console.print()
    if verdicts.greeting:
        print_lines(_summary(verdicts))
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
    if verdicts.conclusion == "conforms":
        known = sum(bool(verdicts.known(each)) for each in verdicts.findings)
        level = "required clauses" if verdicts.options.level == "required" else "clauses"
        but = f", but for {counted(known, 'known failure')}" if known else ""
        return f"It conforms on the {level} that were judged{but}."
    against = {each.clause for each in verdicts.findings if verdicts.counts(each)}
    broken = [id for id in verdicts.clauses if id in against]
    broken += ["the protocol"] if against.intersection(BREAKDOWNS) else []
    reasons = [f"it breaks {', '.join(broken)}"] if broken else []
    reasons += ["the baseline is out of date"] if verdicts.departures else []
    ending = f"\nThe run was cut short: {verdicts.cut_short}" if verdicts.cut_short else ""
    return f"It does not conform: {', and '.join(reasons)}.{ending}"


def evidence(verdict: Verdict) -> str:
    if verdict.findings:
        return counted(len(verdict.findings), "failure")
    scenarios = f"{verdict.scenarios_passed} of {counted(verdict.scenarios, 'scenario')}"
    return verdict.why or f"{scenarios}, {counted(verdict.checks, 'check')}"


def _row(verdict: Verdict, verdicts: Verdicts) -> Text:
    clause, style, note = verdict.clause, _STYLES[verdict.outcome], evidence(verdict)
    if verdict.findings and not any(map(verdicts.counts, verdict.findings)):
        style = "yellow"
        note += ", known" if all(map(verdicts.known, verdict.findings)) else ", allowed"
    return Text.assemble(
        (f"{verdict.outcome.replace('_', ' '):<14}", style),
        f"{clause.id:<11}{clause.level:<9}{clause.title}",
        (f" ({safe(note)})", "dim"),
    )


def _to_tell(verdicts: Verdicts) -> list[list[Finding]]:
    """What is new, by clause. What counts against the engine comes last, nearest to the eye."""
    groups = [list(each.findings) for each in verdicts.clauses.values()]
    alike: dict[str, list[Finding]] = {}
    for finding in verdicts.breakdowns:
        if not verdicts.known(finding):
            alike.setdefault(finding.summary, []).append(finding)
    groups += list(alike.values())[:_BREAKDOWNS_TOLD]
    new = ([each for each in group if not verdicts.known(each)] for group in groups)
    return sorted(filter(None, new), key=lambda group: verdicts.counts(group[0]))


def _tell(findings: list[Finding], files: Mapping[str, Path], aim: list[str]) -> None:
    first = findings[0]
    where = "the random search" if first.source == SEARCH else first.source
    more = f", and {len(findings) - 1} more" if len(findings) > 1 else ""
    what = {PROTOCOL: "A breakdown", LOAD: "A refused model"}.get(first.clause, first.clause)
    console.print(f"\n{what}, in {where}{more}", style="bold")
    print_lines(first.lines(), indent=2)
    if first.name in files:
        print_lines([shlex.join(["unstuck", "replay", str(files[first.name]), *aim])], indent=2)


def _summary(verdicts: Verdicts) -> Iterable[str]:
    for level in LEVELS:
        selected = [each for each in verdicts.clauses.values() if each.clause.level == level]
        outcomes = Counter(each.outcome for each in selected)
        tally = (f"{n} {name.replace('_', ' ')}" for name in _STYLES if (n := outcomes[name]))  # type: ignore[index]
        judged = sum(each.judged for each in selected)
        if selected:
            clauses = counted(len(selected), f"{level} clause")
            yield f"Judged {judged} of {clauses}: {', '.join(tally)}."
    played = sum(bool(each.transcript) for each in verdicts.trials)
    yield (
        f"Played {played} of {counted(len(verdicts.trials), 'scenario')}, and "
        f"{counted(verdicts.runs, 'random run')} with seed {verdicts.options.seed}: "
        f"{counted(verdicts.commands, 'command')}."
    )
    times = Counter(each.clause for each in verdicts.breakdowns)
    if times[LOAD]:
        yield f"The engine refused {counted(times[LOAD], 'model')} within what it declared."
    if times[PROTOCOL]:
        yield f"The adapter broke down {counted(times[PROTOCOL], 'time')}."
