"""Holding a run to its baseline, in which every failure is put down to a confirmed difference."""

from collections.abc import Iterator

from attrs import evolve

from unstuck.adapters.peers.matrix import differences_in
from unstuck.invariants.kit import Baseline, Known, Verdicts


def problems(verdicts: Verdicts, differences: dict[str, str]) -> Iterator[str]:
    """Whatever keeps this run from being published."""
    ends = verdicts.cut_short, verdicts.table.cut_short, verdicts.search.cut_short
    yield from filter(None, [*ends, *verdicts.departures])
    yield from (
        f"{each.clause.id} is not checked in full: {each.why}" for each in verdicts.unchecked
    )
    for finding in verdicts.findings:
        known = verdicts.known(finding)
        if known is None or not _is_confirmed(known, differences):
            heading = (
                f"{finding.symptom} in {finding.source} is put down to no confirmed difference:"
            )
            yield "\n  ".join([heading, *finding.lines()])


def accepted(verdicts: Verdicts, differences: dict[str, str]) -> Baseline:
    """The baseline for this run alone. A reason that names differences gets their texts."""
    baseline, found = verdicts.as_baseline(), {each.symptom for each in verdicts.findings}
    entries = []
    for known in baseline.known_failures:
        if _is_confirmed(known, differences):
            names = differences_in(known.reason)
            texts = " ".join(differences[each] for each in names)
            known = evolve(known, reason=f"{', '.join(names)}: {texts}")
        entries += [known] if known.symptom in found else []
    return evolve(baseline, known_failures=tuple(entries))


def _is_confirmed(known: Known, differences: dict[str, str]) -> bool:
    return all(name in differences for name in differences_in(known.reason))
