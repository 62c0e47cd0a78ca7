"""One engine's column of the matrix, from the kit's verdicts."""

from typing import Any

from attrs import asdict, evolve, frozen

from unstuck.invariants.kit import ClauseVerdict, Verdicts
from unstuck.models.codecs import to_data
from unstuck.models.commands import Load
from unstuck.models.scenario import write_scenario


@frozen
class MatrixCell:
    """`outcome` is the kit's. `why` explains one that is neither `passed` nor `failed`.

    A failed one has the names of the `differences` behind it, its shortest `story`, and the
    `scenario` file that plays the story again. The first of the differences is the story's.
    `violation` and `transcript` are the story as protocol data, beginning with its `load`.
    """

    outcome: str
    why: str = ""
    differences: tuple[str, ...] = ()
    story: str = ""
    scenario: str = ""
    violation: Any = None
    transcript: Any = None


@frozen
class MatrixColumn:
    """`differences` holds each one's text by its name, and `cells` each clause's by its id.

    Lock step `compared` that share of the steps of the coverage table and the search.
    """

    key: str
    engine: str
    version: str
    scenarios_played: int
    table_runs: int
    runs: int
    compared: float
    differences: dict[str, str]
    cells: dict[str, MatrixCell]


def differences_in(reason: str) -> list[str]:
    """A baseline's reason begins with the names of the differences that it is put down to."""
    return reason.partition(":")[0].split(", ")


def column(key: str, verdicts: Verdicts, differences: dict[str, str]) -> MatrixColumn:
    """Every finding must be a known one."""
    assert verdicts.greeting is not None
    return MatrixColumn(
        key=key,
        engine=verdicts.greeting.engine,
        version=verdicts.greeting.version,
        scenarios_played=sum(len(played.transcript) > 1 for played in verdicts.scenario_runs),
        table_runs=verdicts.table.runs,
        runs=verdicts.runs,
        compared=round(verdicts.compared, 2),
        differences=differences,
        cells={id: _cell(verdict, verdicts) for id, verdict in verdicts.clauses.items()},
    )


def _cell(verdict: ClauseVerdict, verdicts: Verdicts) -> MatrixCell:
    findings = verdict.findings
    if not findings:
        return MatrixCell(verdict.outcome, verdict.why)
    reasons = filter(None, map(verdicts.known, findings))
    return MatrixCell(
        verdict.outcome,
        differences=tuple(
            dict.fromkeys(n for each in reasons for n in differences_in(each.reason))
        ),
        story="\n".join(findings[0].lines()),
        scenario=write_scenario(findings[0].scenario),
        violation=asdict(findings[0].violation),
        transcript=[
            [to_data(evolve(sent, bpmn=None) if isinstance(sent, Load) else sent), to_data(answer)]
            for sent, answer in findings[0].transcript
        ],
    )
