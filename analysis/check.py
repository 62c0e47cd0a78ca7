"""Checking users' own models: every process of every file, with no set-up."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from attrs import Factory, evolve, frozen

from unstuck.analysis.examination import Examination, Sampling, examine
from unstuck.analysis.files import read_models
from unstuck.analysis.findings import Finding, finding_at, named
from unstuck.analysis.inputs import Calls, StandIn, made_up_variables, stand_in
from unstuck.analysis.proof.search import Limits
from unstuck.analysis.rules import Accept, Rules
from unstuck.invariants.adapter import Explorable
from unstuck.invariants.search import Case, Counterexample, Report, search
from unstuck.models.elements import CallActivity, Node
from unstuck.models.process import ModelError, Process
from unstuck.models.values import FrozenMap

Conclusion: TypeAlias = Literal["holds", "violated", "refused", "inconclusive"]

_STEPS_PER_RUN = 25


@frozen(kw_only=True)
class CheckOptions:
    """`variables` replace the made-up ones at the start. A check that is `exhaustive` samples
    nothing. `contract_runs` more runs of each process test the engine against the contract."""

    variables: FrozenMap | None = None
    rules: Rules = Factory(Rules)
    limits: Limits = Factory(Limits)
    sampling: Sampling = Factory(Sampling)
    exhaustive: bool = False
    contract_runs: int = 0


@frozen
class ProcessCheck:
    """`sources` are the files of the process and of its callees, its own first."""

    process: Process
    sources: tuple[str, ...]
    stand_ins: tuple[StandIn, ...]
    examination: Examination
    contract: Report

    @property
    def is_proved(self) -> bool:
        return not (self.examination.coverage.cut_off_by or self.examination.impassable)

    @property
    def violation(self) -> Counterexample | None:
        """Of the contract, which is a fault of the engine's and not of the model's."""
        return next(iter(self.contract.failures + self.contract.breakdowns), None)


@frozen
class FileCheck:
    path: str
    verdict: Conclusion
    processes: tuple[ProcessCheck, ...] = ()
    refusal: ModelError | None = None

    @property
    def unreached(self) -> list[tuple[Process, Node]]:
        """An event sub-process counts as reached once its start event is."""
        reached = set().union(*(each.examination.entered for each in self.processes))
        return [
            (process, node)
            for process in (each.process for each in self.processes)
            for node in process.nodes
            if not any(
                (process.id, each.id) in reached
                for each in (node, *process.start_events.get(node.id, ()))
            )
        ]


@frozen(slots=False)
class Check:
    """`findings` has errors first, and leaves out those that are `accepted`."""

    options: CheckOptions
    files: tuple[FileCheck, ...]
    findings: tuple[Finding, ...]
    accepted: dict[Finding, Accept]

    @cached_property
    def processes(self) -> list[ProcessCheck]:
        return [each for file in self.files for each in file.processes]

    @property
    def problems(self) -> list[ModelError]:
        """Bad input: the files that were refused, and what is accepted but no longer found."""
        rules, used = self.options.rules, set(self.accepted.values())
        return [each.refusal for each in self.files if each.refusal] + [
            ModelError(f"there is no {it.finding} at {it.at!r} to accept", rules.source, it.line)
            for it in rules.accept
            if it not in used
        ]

    @property
    def verdicts(self) -> Counter[Conclusion]:
        return Counter(file.verdict for file in self.files)

    @property
    def verdict(self) -> Conclusion:
        """The worst of any file's."""
        verdicts = self.verdicts + Counter[Conclusion](refused=len(self.problems))
        order: tuple[Conclusion, ...] = ("violated", "refused", "inconclusive", "holds")
        return next(filter(verdicts.__contains__, order), "inconclusive")

    @cached_property
    def contract(self) -> Report:
        """The counts of all the contract's runs together."""
        total = Report(self.options.sampling.seed)
        for each in self.processes:
            total.add(each.contract)
        return total


def check(
    paths: Sequence[Path],
    new_engine: Callable[[], Explorable],
    options: CheckOptions | None = None,
    on_progress: Callable[[Process, float], None] = lambda process, share: None,
) -> Check:
    """Check files and folders. A file that is refused does not stop the others.

    `on_progress` is told the process at hand, and the share of all the work that is done.
    Rules that name a node which no model has are a `ModelError`.
    """
    options, read = options or CheckOptions(), dict(read_models(paths))
    given = [each for file in read.values() if isinstance(file, tuple) for each in file]
    calls = Calls(given)
    if not any(isinstance(file, ModelError) for file in read.values()):
        options.rules.check_names([calls.with_callees(each) for each in given])
    is_a_folder = any(map(os.path.isdir, paths))

    checks: dict[str | None, list[ProcessCheck]] = {path: [] for path in read}
    found: dict[Finding, Process] = {}
    for done, process in enumerate(given):

        def progress(share: float, process: Process = process, done: int = done) -> None:
            on_progress(process, (done + share) / len(given))

        progress(0)
        checked = _check_process(process, calls, new_engine, options, progress)
        checks[process.source].append(checked)
        homes = {each.id: each for each in calls.with_callees(process)}
        missing = _missing_callees(checked) if is_a_folder else ()
        for finding in (*checked.examination.findings, *missing):
            if finding.process in homes:  # and not in a stand-in
                found.setdefault(finding, homes[finding.process])

    accepted = {
        finding: accept
        for finding, process in found.items()
        for accept in options.rules.accept
        if accept.covers(finding.rule, process.by_id[finding.node])
    }
    findings = sorted(found.keys() - accepted, key=_order)
    faulty = {each.source for each in findings if each.severity == "error"}
    files = (
        FileCheck(path, "refused", refusal=file)
        if isinstance(file, ModelError)
        else FileCheck(path, _verdict(checks[path], path in faulty, options), tuple(checks[path]))
        for path, file in read.items()
    )
    return Check(options, tuple(files), tuple(findings), accepted)


def case_of(processes: Sequence[Process]) -> tuple[Case, tuple[StandIn, ...]]:
    """The first of the processes, ready to run with stand-ins and made-up variables."""
    runnable, stand_ins = stand_in(processes)
    outcomes = {each.variable: each.values for each in stand_ins if each.variable}
    choices = {**made_up_variables(runnable), **{name: it for name, it in outcomes.items() if it}}
    return Case(runnable, processes[0].id, choices, outcomes=frozenset(outcomes)), stand_ins


def _check_process(
    process: Process,
    calls: Calls,
    new_engine: Callable[[], Explorable],
    options: CheckOptions,
    on_progress: Callable[[float], None],
) -> ProcessCheck:
    needed = calls.with_callees(process)
    case, stand_ins = case_of(needed)
    case = evolve(case, fixed=options.variables)
    examination = examine(
        new_engine(),
        case,
        options.rules.rules,
        options.limits,
        None if options.exhaustive else options.sampling,
        called=calls.has_caller(process),
        stood_in={(each.process, each.element) for each in stand_ins if each.kind != "choice"},
        on_progress=on_progress,
    )
    contract = Report(seed := options.sampling.seed)
    if runs := options.contract_runs:
        contract = search(
            new_engine(), case, seed=seed, runs=runs, total_steps=runs * _STEPS_PER_RUN
        )
    sources = tuple(dict.fromkeys(each.source or "" for each in needed))
    own = tuple(each for each in stand_ins if each.process == process.id)
    return ProcessCheck(process, sources, own, examination, contract)


def _missing_callees(checked: ProcessCheck) -> Iterator[Finding]:
    for each in checked.stand_ins:
        call = checked.process.by_id.get(each.element)
        if each.kind == "callee" and isinstance(call, CallActivity) and call.callee.constant:
            message = f'{named(call)} calls "{each.what}", which none of the files holds'
            advice = "Correct the id, or add the callee's file. A single task stood in for it."
            yield finding_at("missing_callee", checked.process, call, message, advice)


def _verdict(checks: list[ProcessCheck], has_errors: bool, options: CheckOptions) -> Conclusion:
    if has_errors or any(each.violation for each in checks):
        return "violated"
    is_cut_off = any(each.examination.coverage.cut_off_by for each in checks)
    return "inconclusive" if options.exhaustive and is_cut_off else "holds"


def _order(finding: Finding) -> tuple[object, ...]:
    place = finding.source or "", finding.line or 0
    return finding.severity != "error", *place, finding.rule, finding.message
