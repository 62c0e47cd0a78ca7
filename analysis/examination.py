"""The check of one process: a proof or a sample, and the findings with their stories."""

import math
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve, frozen

from unstuck.analysis.diagnosis import Diagnosed, Diagnosis
from unstuck.analysis.findings import Finding
from unstuck.analysis.hazards import Suspicion, suspicions
from unstuck.analysis.play import Play
from unstuck.analysis.proof.control_flow import ControlFlow
from unstuck.analysis.proof.data_flow import DataFlow
from unstuck.analysis.proof.evidence import Fact, Run
from unstuck.analysis.proof.schedule import timed
from unstuck.analysis.proof.search import Coverage, Limits, Reductions, Search
from unstuck.analysis.rules import Monitor, Rule
from unstuck.invariants.adapter import Explorable
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.story import tell
from unstuck.models.commands import Command
from unstuck.models.process import ModelError

SAMPLED_RUNS = 300
# A long model may have a warning at each node, each with a story as long as the model.
_MOST_STEPS_OF_WARNINGS = 5000


@frozen
class Sampling:
    """With no number of `runs`, sampling also stops after as many seconds as the search had."""

    seed: int = 0
    runs: int | None = None


@frozen
class Examination:
    """`expects` are the variables that come from outside. No made-up value gets past the
    `impassable` nodes."""

    findings: tuple[Finding, ...]
    coverage: Coverage
    entered: frozenset[Place]
    impassable: tuple[Place, ...]
    expects: tuple[str, ...]


def examine(
    engine: Explorable,
    case: Case,
    rules: Sequence[Rule] = (),
    limits: Limits | None = None,
    sampling: Sampling | None = None,
    *,
    called: bool = False,
    stood_in: set[Place] | None = None,
    reductions: Reductions | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Examination:
    """The `engine` plays the stories. With no `sampling`, a search that is cut off is all."""
    if (refusal := engine.load(case.load).rejected) is not None:
        raise ModelError(refusal)
    limits, reductions = limits or Limits(), reductions or Reductions()
    flow = ControlFlow(case)
    data, monitor = DataFlow(flow), Monitor(rules, case.processes)
    suspected = suspicions(flow, called=called)
    while True:
        search = Search(flow, data, monitor, reductions)
        coverage = search.explore(limits, on_progress)
        if coverage.cut_off_by and sampling:
            seconds = math.inf if sampling.runs else limits.seconds / 2
            search.sample(coverage, sampling.seed, sampling.runs or SAMPLED_RUNS, seconds)
        whole = coverage.proved_failures is not None
        diagnosis = Diagnosis(
            flow, data, monitor, search.evidence, whole=whole, stood_in=stood_in or set()
        )
        diagnosed = [it for it in diagnosis.findings() if not _is_told(it.finding, suspected, case)]
        if all(_commands(search, it.run) for it in diagnosed if it.run and it.rests):
            break
        # Timers fired in an order that no real clock allows.
        reductions = evolve(reductions, own_clocks=False)

    findings = dict.fromkeys(_with_stories(engine, search, case, diagnosed, suspected))
    return Examination(
        tuple(sorted(findings, key=lambda each: (each.source or "", each.line or 0))),
        coverage,
        frozenset(diagnosis.entered),
        tuple(diagnosis.impassable),
        tuple(data.expected()),
    )


def _is_told(finding: Finding, suspected: list[Suspicion], case: Case) -> bool:
    """A loop with no exit at all is both read from the model and met in the search."""
    loops = (it.finding for it in suspected if it.finding.rule == finding.rule == "never_ends")
    process = case.by_id[finding.process]
    heads = (each.node for each in loops if each.process == process.id)
    return finding.node in process.walk_from(heads)


def _with_stories(
    engine: Explorable,
    search: Search,
    case: Case,
    diagnosed: list[Diagnosed],
    suspected: list[Suspicion],
) -> Iterator[Finding]:
    runs, budget = search.evidence.runs, _MOST_STEPS_OF_WARNINGS
    cases: list[tuple[Finding, Run | None, Callable[[Play], Play | None]]]
    cases = [(each.finding, each.run, lambda play: play) for each in diagnosed]
    for finding, location, show in suspected:
        under = location.blamed.node.id if location.call else None
        entry = Fact("entered", location.place)
        cases.append((finding, runs.get(entry._replace(detail=under)) or runs.get(entry), show))
    for finding, run, show in cases:
        if (
            run
            and (budget > 0 or finding.severity == "error")
            and (script := _commands(search, run))
        ):
            play = Play.of(engine, script)
            transcript = (show(play) or play).transcript
            budget -= sum(1 + len(seen.work) // 10 for _, seen in transcript)
            finding = evolve(finding, story=tell(case.processes, transcript))
        yield finding


def _commands(search: Search, run: Run) -> list[Command] | None:
    if search.reductions.own_clocks:
        return timed(search.simulation, run)
    return [move.command for move in run.moves if isinstance(move.command, Command)]
