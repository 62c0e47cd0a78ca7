"""Checking users' own models: each process of each file is searched, with no set-up."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeAlias, cast

from attrs import frozen

from unstuck.analysis.hazards import Hazard, find_hazards
from unstuck.analysis.inputs import Calls, StandIn, made_up_variables, stand_in
from unstuck.invariants.adapter import Adapter, Explorable
from unstuck.invariants.exhaustive import Bounds, Outcome, explore
from unstuck.invariants.search import Case, Counterexample, Report, search
from unstuck.invariants.search.run import explorable
from unstuck.models.bpmn import read_bpmn
from unstuck.models.elements import Node
from unstuck.models.process import ModelError, Process
from unstuck.models.values import FrozenMap

Verdict: TypeAlias = Literal["holds", "violated", "refused", "inconclusive"]

SUFFIXES = (".bpmn", ".bpmn2", ".bpmn20.xml")

# A few processes get many runs each, and a large folder fewer.
_RUNS_IN_ALL, _MOST_RUNS, _FEWEST_RUNS = 1200, 300, 40
_STEPS_PER_RUN = 25
# For what counting commands cannot bound, such as an expression that takes seconds.
_MOST_SECONDS = 300


@frozen
class ProcessCheck:
    """`sources` are the files of the process and of its callees, its own first."""

    process: Process
    sources: tuple[str, ...]
    stand_ins: tuple[StandIn, ...]
    report: Report
    hazards: tuple[Hazard, ...] = ()
    exhaustive: Outcome | None = None

    @property
    def failure(self) -> Counterexample | None:
        return next(iter(self.report.failures + self.report.breakdowns), None)


@frozen
class FileCheck:
    path: str
    processes: tuple[ProcessCheck, ...] = ()
    refusal: ModelError | None = None

    @property
    def verdict(self) -> Verdict:
        if self.refusal:
            return "refused"
        if any(each.failure for each in self.processes):
            return "violated"
        proved = all(each.report.applied.total() for each in self.processes)
        whole = all(each.exhaustive.whole for each in self.processes if each.exhaustive)
        return "holds" if proved and whole else "inconclusive"

    @property
    def unreached(self) -> list[tuple[Process, Node]]:
        """An event sub-process counts as reached once its start event is."""
        reached = set().union(*(each.report.reached for each in self.processes))
        return [
            (process, node)
            for process in (each.process for each in self.processes)
            for node in process.nodes
            if not any(
                (process.id, each.id) in reached
                for each in (node, *process.start_events.get(node.id, ()))
            )
        ]


@frozen
class Check:
    """`runs` is the budget of each process."""

    seed: int
    runs: int
    files: tuple[FileCheck, ...]

    @property
    def processes(self) -> list[ProcessCheck]:
        return [each for file in self.files for each in file.processes]

    @property
    def hazards(self) -> list[Hazard]:
        """Each once, though a callee's are found from its callers too."""
        return list(dict.fromkeys(each for process in self.processes for each in process.hazards))

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(file.verdict for file in self.files)

    @property
    def verdict(self) -> Verdict:
        """The worst of any file's."""
        order: tuple[Verdict, ...] = ("violated", "refused", "inconclusive", "holds")
        return next(filter(self.verdicts.__contains__, order), "inconclusive")

    @property
    def total(self) -> Report:
        """The counts of all the searches together."""
        total = Report(self.seed)
        for each in self.processes:
            total.add(each.report)
        return total


def check(
    paths: Iterable[Path],
    new_adapter: Callable[[], Adapter],
    *,
    seed: int,
    variables: FrozenMap | None = None,
    runs: int | None = None,
    exhaustive: Bounds | None = None,
    on_progress: Callable[[Process, float], None] = lambda process, share: None,
) -> Check:
    """Check files and folders. A file that is refused does not stop the others.

    What happens in a process depends only on the seed, the runs, the variables and its callees.
    With `exhaustive`, every state within those bounds is visited instead.
    `on_progress` is told the process at hand, and the share of all the work that is done.
    """
    read = dict(_read(paths))
    given = [each for file in read.values() if isinstance(file, tuple) for each in file]
    budget = runs or min(max(_RUNS_IN_ALL // max(len(given), 1), _FEWEST_RUNS), _MOST_RUNS)

    calls = Calls(given)

    def check_process(process: Process, done: int) -> ProcessCheck:
        needed = calls.with_callees(process)
        processes, stand_ins = stand_in(needed)
        outcomes = frozenset(each.variable for each in stand_ins if each.variable)
        case = Case(processes, process.id, made_up_variables(processes), variables, outcomes)

        def progress(share: float) -> None:
            on_progress(process, (done + share) / len(given))

        outcome = None
        if exhaustive:
            engine = cast(Explorable, new_adapter())
            outcome = explore(engine, case, exhaustive, on_progress=progress)
            report = outcome.report
        else:
            report = search(
                new_adapter(),
                case,
                seed=seed,
                runs=budget,
                total_steps=budget * _STEPS_PER_RUN,
                seconds=math.inf if runs else _MOST_SECONDS,
                on_progress=lambda so_far: progress(so_far.runs / budget),
            )
        trusted = None if report.failures or report.breakdowns else explorable(new_adapter())
        hazards = tuple(find_hazards(trusted, case, called=calls.has_caller(process)))
        sources = tuple(dict.fromkeys(each.source or "" for each in needed))
        own = tuple(each for each in stand_ins if each.process == process.id)
        return ProcessCheck(process, sources, own, report, hazards, outcome)

    files, done = [], 0
    for path, file in read.items():
        if isinstance(file, ModelError):
            files.append(FileCheck(path, refusal=file))
        else:
            checks = (check_process(each, at) for at, each in enumerate(file, start=done))
            files.append(FileCheck(path, tuple(checks)))
            done += len(file)
    return Check(seed, budget, tuple(files))


def _read(paths: Iterable[Path]) -> Iterator[tuple[str, tuple[Process, ...] | ModelError]]:
    """Each file once, however often it is named."""
    seen: set[str] = set()
    for path in paths:
        files = _models_in(path) if os.path.isdir(path) else [path]
        if not files:
            endings = ", ".join(f"*{suffix}" for suffix in SUFFIXES)
            yield str(path), ModelError(f"the folder holds no model ({endings})", str(path))
        for file in files:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                try:
                    yield str(file), read_bpmn(file)
                except ModelError as error:
                    yield str(file), error


def _models_in(folder: Path) -> list[Path]:
    """At any depth, bar what is hidden. A folder that cannot be listed is kept, to be refused."""
    models: list[Path] = []
    walk = os.walk(folder, onerror=lambda error: models.append(Path(error.filename)))
    for parent, folders, names in walk:
        folders[:] = [name for name in folders if not name.startswith(".")]
        visible = (name for name in names if not name.startswith("."))
        models += [Path(parent, name) for name in visible if name.lower().endswith(SUFFIXES)]
    return sorted(models)
