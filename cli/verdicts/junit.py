"""The verdicts as JUnit XML: a test case for each clause, and one for the run as a whole."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from unstuck.cli.console import safe
from unstuck.cli.verdicts.terminal import conclusion
from unstuck.invariants.kit import ClauseVerdict, EngineFinding, Verdicts


def as_junit(verdicts: Verdicts) -> bytes:
    """It has a failure or an error exactly when the run's exit status is not 0."""
    root = Element("testsuites")
    engine = verdicts.greeting.engine if verdicts.greeting else "an unknown engine"
    suite = SubElement(root, "testsuite", name=_text(f"unstuck conform: {engine}"))
    for verdict in verdicts.clauses.values():
        _clause(suite, verdict, verdicts)
    run = SubElement(suite, "testcase", classname="run", name="The protocol and the baseline")
    broken = [each for each in verdicts.breakdowns if verdicts.counts(each)]
    if broken or verdicts.departures or verdicts.unproved:
        lines = [*conclusion(verdicts).split("\n"), *verdicts.departures, *_stories(broken)]
        _note(run, "error", lines[0], lines)
    suite.set("tests", str(len(suite)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"*/{tag}"))))
    indent(root)
    xml: bytes = tostring(root, "utf-8", xml_declaration=True)
    return xml + b"\n"


def _clause(suite: Element, verdict: ClauseVerdict, verdicts: Verdicts) -> None:
    clause = verdict.clause
    case = SubElement(suite, "testcase", classname=clause.level, name=f"{clause.id} {clause.title}")
    if against := [each for each in verdict.findings if verdicts.counts(each)]:
        _note(case, "failure", against[0].summary, _stories(against))
    elif verdict in verdicts.unchecked:
        _note(case, "error", verdicts.excuse(verdict), [])
    elif verdict.outcome != "passed":
        _note(case, "skipped", verdicts.excuse(verdict), _stories(verdict.findings[:1]))


def _stories(findings: Iterable[EngineFinding]) -> list[str]:
    return [line for each in findings for line in ("", f"In {each.source}:", *each.lines())]


def _note(case: Element, tag: str, message: str, lines: Iterable[str]) -> None:
    SubElement(case, tag, message=_text(message)).text = "\n".join(map(_text, lines)).strip()


def _text(line: str) -> str:
    """XML has no way to write these two."""
    return safe(line).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
