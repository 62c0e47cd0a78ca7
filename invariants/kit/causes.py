"""Grouping what went wrong in many runs by its cause.

Within a run, a difference in behaviour may explain whatever goes wrong after it, and a difference
in an optional field whatever goes wrong with that field. A symptom is a cause of its own if it
shows in some run with nothing to explain it. A less binding clause never explains a more binding
one, so a ruling cannot take the blame for a required clause. Causes are then merged if the engine
departs from the reference in the same way in each.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from attrs import evolve

from unstuck.invariants.kit.effects import departure
from unstuck.invariants.kit.findings import LOAD, EngineFinding, Symptom
from unstuck.spec.clauses import CLAUSES, LEVELS

_ORDER = {id: at for at, id in enumerate([LOAD, *CLAUSES])}


def by_cause(runs: Iterable[Sequence[EngineFinding]]) -> list[EngineFinding]:
    """One finding for each cause, the shortest that shows it alone. The most binding come first."""
    runs = list(runs)
    everywhere: dict[Symptom, list[EngineFinding]] = defaultdict(list)
    for finding in (each for run in runs for each in run):
        everywhere[finding.symptom].append(finding)
    failed = {
        symptom: tuple(id for each in findings for id in each.failed)
        for symptom, findings in everywhere.items()
    }
    # Of two symptoms that appear together, blame the one whose own scenarios fail more.
    rank = {
        each: (_binding(each), -len(failed[each]), -len(everywhere[each]), _ORDER[each.clause])
        for each in everywhere
    }

    def explains(first: EngineFinding, second: EngineFinding) -> bool:
        cause, effect = first.symptom, second.symptom
        if cause == effect or effect.is_breakdown or _binding(cause) > _binding(effect):
            return False
        if cause.field != effect.field:
            return cause.field is None and first.length <= second.length
        if first.length == second.length and second.failed and cause.level != "required":
            return False  # a step may meet several rulings, and each scenario is about its own
        return (first.length, rank[cause]) < (second.length, rank[effect])

    alone: dict[Symptom, list[EngineFinding]] = defaultdict(list)
    explained_by: dict[Symptom, list[Symptom]] = defaultdict(list)
    for run in runs:
        roots = [each for each in run if not any(explains(other, each) for other in run)]
        for each in roots:
            alone[each.symptom].append(each)
        for each in run:
            explained_by[each.symptom] += (root.symptom for root in roots if explains(root, each))

    also: dict[Symptom, set[str]] = defaultdict(set)
    for effect in everywhere.keys() - alone.keys():
        cause = min(explained_by[effect], key=lambda each: (rank[each], str(each)))
        also[cause] |= {effect.clause} - {cause.clause}
    causes = (
        evolve(
            min(findings, key=_size),
            repeats=all(each.repeats for each in findings),
            sources=tuple(dict.fromkeys(each.source for each in everywhere[symptom])),
            failed=failed[symptom],
            also=tuple(sorted(also[symptom], key=_ORDER.__getitem__)),
        )
        for symptom, findings in alone.items()
    )
    sure = {each.symptom for run in runs for each in run if each.is_sure}
    ranked = sorted(
        causes,
        key=lambda it: (_binding(it.symptom), it.symptom not in sure, rank[it.symptom], it.name),
    )
    alike: dict[Hashable, list[EngineFinding]] = defaultdict(list)
    for each in ranked:
        is_behaviour = each.symptom.field is None and not each.is_breakdown
        alike[(is_behaviour and departure(each.transcript)) or each.symptom].append(each)
    return [_merged(each) for each in alike.values()]


def _merged(alike: list[EngineFinding]) -> EngineFinding:
    clauses = {clause for each in alike for clause in (each.clause, *each.also)}
    return evolve(
        alike[0],
        repeats=all(each.repeats for each in alike),
        sources=tuple(dict.fromkeys(id for each in alike for id in each.sources)),
        failed=tuple(dict.fromkeys(id for each in alike for id in each.failed)),
        also=tuple(sorted(clauses - {alike[0].clause}, key=_ORDER.__getitem__)),
    )


def _binding(symptom: Symptom) -> int:
    return LEVELS.index(symptom.level)


def _size(finding: EngineFinding) -> tuple[bool, int, int]:
    """A clause's own scenario is about it. Any other only came across it on its way."""
    nodes = sum(len(each.nodes) for each in finding.scenario.processes)
    return not finding.failed, finding.length, nodes
