"""The command line: how soon it answers, how fast it searches, and what each command costs."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter, process_time
from typing import Any

from benchmarks import report, shapes
from benchmarks.command_inputs import INPUTS, Command, without_a_size
from benchmarks.peers import ROOT
from benchmarks.places import Places
from benchmarks.report import Effort
from benchmarks.workloads import WorkNotDoneError, expect
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.check import case_of
from unstuck.analysis.examination import examine
from unstuck.analysis.proof.search import Limits
from unstuck.engine import Engine
from unstuck.models.bpmn import read_bpmn
from unstuck.models.builder import ProcessBuilder, after, repeat, retry_after

_TINY = 8  # still enough for each command to have something to act on
_FORMS = re.compile("--(?:all|data|exhaustive|html|no-scenarios|runs 0|variables)")


def unstuck(*arguments: object, exits: tuple[int, ...] = (0,), **options: Any) -> tuple[float, str]:
    """The seconds from its launch to its exit, and what it printed."""
    command, began = [Path(sys.executable).with_name("unstuck"), *arguments], perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    seconds = perf_counter() - began
    if done.returncode not in exits:
        said = done.stderr or done.stdout[-500:]
        raise WorkNotDoneError(f"unstuck {arguments[0]} exited {done.returncode}: {said}")
    return seconds, done.stdout


def start_up(places: Places, effort: Effort) -> None:
    report.heading("From a command's launch to its exit")
    location, incidents = places.new("SQLite"), effort.size(1_000)
    with Engine.open(location) as engine:
        model = ProcessBuilder("main").start().pass_through("divide", inputs={"x": "${1 % 0}"})
        engine.deploy(model.end().build())
        engine.start_many("main", [{}] * incidents)
        expect("open incidents", engine.count_incidents(state="open"), incidents)
    for arguments, wanted in (["--help"], "Usage"), (["incidents", "--db", location], "divide"):
        times, outputs = zip(*(unstuck(*arguments) for _ in range(effort.rounds)), strict=True)
        expect(f"{wanted!r} is printed", all(wanted in each for each in outputs), True)
        verdict = report.at_most(0.3, times, " s")
        report.line(f"unstuck {arguments[0]}", report.spread(times, " s"), "", verdict)


def proofs(places: Places, effort: Effort) -> None:
    report.heading("The CPU time of a proof, past the program's start")
    parallel = ProcessBuilder("main").start()
    shapes.parallel_branches(parallel, 17)
    wide = [parallel.end().build()]
    policies: dict[str, Any] = {"policy": retry_after(2), "incident_policy": retry_after(5)}
    iterated = ProcessBuilder("main").start().job("each", loop=repeat(3), **policies).end()
    iterated.boundary("late", after("PT10S"), on="each").end()
    for label, processes, failures, target in (
        ("17 parallel tasks, no failure", wide, 0, 0.5),
        ("17 parallel tasks, 1 failure", wide, 1, 3),
        ("3 iterations, 3 failures", [iterated.build()], 3, 3),
        ("examples/order.bpmn, 1 failure", read_bpmn(ROOT / "examples/order.bpmn"), 1, 1.5),
    ):
        times = []
        for _ in range(effort.rounds):
            began, (case, _stand_ins) = process_time(), case_of(processes)
            coverage = examine(ReferenceAdapter(), case, (), Limits(failures=failures)).coverage
            times.append(process_time() - began)
            expect("failures that it is proved for", coverage.proved_failures, failures)
        states = f"{coverage.states:,} states"
        report.line(label, report.spread(times, " s"), states, report.at_most(target, times, " s"))


def at_two_sizes(places: Places, effort: Effort) -> None:
    report.heading("The CPU time of one launch of each command, on a small input and a large one")
    for name, full, make in INPUTS:
        sizes = full if effort.shrink == 1 else (_TINY,)
        report.heading(name.format(" and ".join(f"{size:,}" for size in sizes)))
        folders = [Path(mkdtemp(dir=places.folder)) for _ in sizes]
        for commands in zip(*map(make, folders, sizes), strict=True):
            costs = list(map(_cost, commands, folders))
            figures = " and ".join(f"{report.number(each)} s" for each in costs)
            report.line(_label(commands[0]), figures, f"{report.number(costs[-1] / costs[0])}x")
    report.heading("With no input")
    folder = Path(mkdtemp(dir=places.folder))
    for command in without_a_size(folder):
        report.line(_label(command), f"{report.number(_cost(command, folder))} s")


def _cost(command: Command, folder: Path) -> float:
    """The CPU seconds of the command, and of any adapter that it starts."""
    began, environment = _spent(), os.environ | {"UNSTUCK_DB": "store.db"}
    options = {"input": command.typed, "cwd": folder, "env": environment}
    _, printed = unstuck(*command.line.split(), exits=(command.exits,), **options)
    expect(f"{command.line} prints {command.wanted!r}", command.wanted in printed, True)
    return _spent() - began


def _spent() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


def _label(command: Command) -> str:
    """Its name, and the options that change what it does."""
    return " ".join([command.line.split()[0], *_FORMS.findall(command.line)])
