"""The baseline: which clauses were judged, and which failures are known, each with its reason."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml
from attrs import field, frozen

from unstuck.invariants.kit.findings import BREAKDOWN, LOAD, EngineFinding, Symptom
from unstuck.models.capabilities import FIELDS
from unstuck.models.codecs import CodecError, from_data, to_data
from unstuck.models.scenario.files import check_keys, read_limited
from unstuck.spec.clauses import CLAUSES

_HEADER = """\
# The baseline for `unstuck conform --baseline`. The run fails on a failure that is not listed
# here, on a listed one that no longer happens, and on a clause that is no longer judged.
"""


class BaselineError(ValueError):
    """A baseline that cannot be used. The message names the file and the place."""


def _several(names: str | tuple[str, ...]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


@frozen
class Known:
    """One cause of failure. `scenario` is where it shows: ids, or patterns such as `iter/*`.

    It may `also` break other clauses. One that is `flaky` may show anywhere, or not at all.
    """

    scenario: tuple[str, ...] = field(converter=_several)
    clause: str
    reason: str
    field: str | None = None
    also: tuple[str, ...] = ()
    flaky: bool = False

    @property
    def symptom(self) -> Symptom:
        return Symptom(self.clause, self.field)

    @property
    def clauses(self) -> set[str]:
        return {self.clause, *self.also}

    def names(self, scenario: str) -> bool:
        return self.flaky or any(fnmatchcase(scenario, each) for each in self.scenario)


@frozen
class Baseline:
    """`partly_checked` holds the clauses that are known not to be checked in full."""

    judged: tuple[str, ...] = ()
    known_failures: tuple[Known, ...] = ()
    partly_checked: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: str | Path) -> "Baseline":
        try:
            content = read_limited(path)
            check_keys(yaml.compose(content, yaml.SafeLoader))
            baseline = from_data(_in_full(yaml.safe_load(content)), cls)
            baseline._check()
        except yaml.MarkedYAMLError as error:
            line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
            raise BaselineError(f"{path}{line}: bad YAML: {error.problem}") from None
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise BaselineError(f"{path}: {str(error).splitlines()[0]}") from None
        return baseline

    def text(self) -> str:
        clauses = {"judged": list(self.judged), "partly_checked": list(self.partly_checked)}
        known = {"known_failures": [_in_short(each) for each in self.known_failures]}
        return (
            _HEADER
            + yaml.safe_dump(clauses, default_flow_style=None, width=96)
            + yaml.safe_dump(known, sort_keys=False, allow_unicode=True, width=96)
        )

    def entries_for(self, finding: EngineFinding) -> list[Known]:
        """Which of a cause's clauses comes first depends on the scenarios that were played."""
        return [
            each
            for each in self.known_failures
            if each.field == finding.symptom.field
            if each.clause == finding.clause
            or (
                (each.clause in finding.also or finding.clause in each.also)
                and any(map(each.names, finding.failed))
            )
        ]

    def find(self, finding: EngineFinding) -> Known | None:
        """The entry for this cause, unless it now fails more scenarios or breaks more clauses."""
        entries = self.entries_for(finding)
        named = all(any(each.names(id) for each in entries) for id in finding.failed)
        clauses = {clause for each in entries for clause in each.clauses}
        return entries[0] if named and clauses >= {finding.clause, *finding.also} else None

    def _check(self) -> None:
        for key in ("judged", "partly_checked"):
            _check_clauses(getattr(self, key), f"$.{key}")
        for at, known in enumerate(self.known_failures):
            place = f"$.known_failures[{at}]"
            _check_clauses(known.also, f"{place}.also")
            if known.clause not in (LOAD, *CLAUSES):
                raise CodecError(f"{known.clause!r} is no clause @ {place}")
            if known.field not in (None, BREAKDOWN, *FIELDS):
                raise CodecError(f"{known.field!r} is no field @ {place}")
            if not known.reason.strip():
                raise CodecError(f"a known failure needs its reason @ {place}")


def _check_clauses(ids: tuple[str, ...], place: str) -> None:
    for at, clause in enumerate(ids):
        if clause not in CLAUSES:
            raise CodecError(f"{clause!r} is no clause @ {place}[{at}]")


def _in_full(data: Any) -> Any:
    """A list whose last entry was deleted reads as null, and a lone scenario needs no list."""
    if isinstance(data, list):
        return [_in_full(each) if isinstance(each, dict) else each for each in data]
    if not isinstance(data, dict):
        return data
    return {
        key: [value] if key == "scenario" and isinstance(value, str) else _in_full(value)
        for key, value in data.items()
        if value is not None
    }


def _in_short(known: Known) -> dict[str, Any]:
    data = to_data(known)
    if len(known.scenario) == 1:
        data["scenario"] = known.scenario[0]
    order = ("clause", "field", "also", "flaky", "scenario", "reason")
    return {key: data[key] for key in order if key in data}
