"""The check of one process: a proof or a sample, and the findings with their stories."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from attrs import evolve, frozen

from unstuck.analysis.diagnosis import Diagnosed, Diagnosis
from unstuck.analysis.findings import Finding
from unstuck.analysis.hazards import Suspicion, suspicions
from unstuck.analysis.play import Play
from unstuck.analysis.proof.control_flow import ControlFlow
from unstuck.analysis.proof.data_flow import DataFlow
from unstuck.analysis.proof.evidence import Situation, Trail
from unstuck.analysis.proof.schedule import timed
from unstuck.analysis.proof.search import Coverage, Limits, ProofSearch, Reductions
from unstuck.analysis.rules import Monitor, Rule
from unstuck.invariants.adapter import Explorable
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.story import tell
from unstuck.models.commands import Command
from unstuck.models.process import ModelError

SAMPLED_RUNS = 300
# A long model may have a warning at each node, each with a story as long as the model.
_MOST_STEPS_OF_WARNINGS = 5000
_LIMITS_FOR_STORIES = Limits(failures=0, states=2000, seconds=2)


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
    search = ProofSearch(flow, data, monitor, reductions)
    while True:
        coverage = search.explore(limits, on_progress)
        if coverage.cut_off_by and sampling:
            seconds = math.inf if sampling.runs else limits.seconds / 2
            search.sample(coverage, sampling.seed, sampling.runs or SAMPLED_RUNS, seconds)
        whole = coverage.proved_failures is not None
        diagnosis = Diagnosis(
            flow, data, monitor, search.evidence, whole=whole, stood_in=stood_in or set()
        )
        diagnosed = [it for it in diagnosis.findings() if not _is_told(it.finding, suspected, case)]
        runs = search.evidence.runs
        if all(
            _commands(search, runs[it.situation]) for it in diagnosed if it.situation and it.rests
        ):
            break
        # A finding rests on timers that fire in an order which no real clock allows.
        search = search.with_a_shared_clock()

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
    search: ProofSearch,
    case: Case,
    diagnosed: list[Diagnosed],
    suspected: list[Suspicion],
) -> Iterator[Finding]:
    cases: list[tuple[Finding, Situation | None, Callable[[Play], Play | None]]]
    cases = [(each.finding, each.situation, lambda play: play) for each in diagnosed]
    for finding, location, show in suspected:
        entry = Situation("entered", location.place, location.call and location.blamed.node.id)
        known = entry in search.evidence.runs
        cases.append((finding, entry if known else Situation("entered", location.place), show))

    @cache
    def in_real_time() -> ProofSearch:
        """For a run that leaves out a timer which would have fired on the way."""
        second = search.with_a_shared_clock()
        second.explore(_LIMITS_FOR_STORIES)
        return second

    def script(search: ProofSearch, situation: Situation) -> list[Command] | None:
        run = search.evidence.runs.get(situation)
        return _commands(search, run) if run else None

    budget = _MOST_STEPS_OF_WARNINGS
    for finding, situation, show in cases:
        is_told = situation in search.evidence.runs and (budget > 0 or finding.severity == "error")
        if (
            situation
            and is_told
            and (moves := script(search, situation) or script(in_real_time(), situation))
        ):
            play = Play.of(engine, moves)
            transcript = (show(play) or play).transcript
            budget -= sum(1 + len(seen.work) // 10 for _, seen in transcript)
            finding = evolve(finding, story=tell(case.processes, transcript))
        yield finding


def _commands(search: ProofSearch, run: Trail) -> list[Command] | None:
    if search.reductions.own_clocks:
        return timed(search.simulation, run)
    return [move.command for move in run.moves if isinstance(move.command, Command)]
