"""Figures that are counted and not timed, and so hardly depend on the machine."""

import sys
import threading
from collections import Counter
from itertools import pairwise
from types import FrameType

from benchmarks import report
from benchmarks.engines.ours import Runner
from benchmarks.places import Places
from benchmarks.report import Effort
from benchmarks.workloads import MEMORY, WORKLOADS, Service, expect

_PARTS = ("engine/core", "engine/runtime", "engine/stores")
_ELSEWHERE = "records, handlers and the rest"


def python_calls(places: Places, effort: Effort) -> None:
    workload, instances, calls = WORKLOADS["W1"], effort.size(1_000), Counter[str]()

    def count(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            calls[frame.f_code.co_filename] += 1

    for in_flight, pace in (1, "one at a time"), (instances, "1,000 in flight"):
        report.heading(f"Python calls for one instance of W1 in memory, {pace}")
        threading.setprofile(count)
        runner = Runner(workload, Service(workload), MEMORY)
        runner.run([0])
        threading.setprofile(None)
        calls.clear()
        sys.setprofile(count)
        for first in range(0, instances, in_flight):
            runner.run(range(first, first + in_flight))
        sys.setprofile(None)
        parts = Counter[str]()
        for file, made in calls.items():
            parts[next((each for each in _PARTS if each in file), _ELSEWHERE)] += made
        expect("completed instances", runner.completed(), 1 + instances)
        runner.engine.close()
        total = parts.total() / instances
        report.line("in all", report.number(total), "", report.at_most(700, [total], ""))
        for part, made in parts.most_common():
            report.line(part, report.number(made / instances))


def round_trips(name: str, instances: int, places: Places) -> None:
    """All that a worker asks of PostgreSQL, its looking for work included, by its commits."""
    workload = WORKLOADS[name]
    runner = Runner(workload, Service(workload), places.new("distant PostgreSQL"))
    unit_of_work, trips = runner.engine._unit_of_work, list[int]()
    unit_of_work.on_commit = lambda _: trips.append(unit_of_work.store._session.round_trips)
    runner.run(range(instances))
    expect("completed instances", runner.completed(), instances)
    runner.engine.close()
    each = [after - before for before, after in pairwise(trips)]
    mean = f"{report.number(sum(each) / len(each))} on average"
    report.line("round trips for a commit", report.spread(each), mean, report.at_most(2, each, ""))
