"""Every public call on a small store and a large one."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import report
from benchmarks.places import STORES, Places
from benchmarks.report import Effort
from benchmarks.workloads import expect
from unstuck.engine import Engine
from unstuck.models.builder import ProcessBuilder, after, message, signal

_MANY = 100_000
_SPARE = 12  # instances, for the calls that use one up


def fill(engine: Engine, instances: int) -> None:
    """Each instance has a key, an open incident, a user task, a timer and a subscription."""
    model = ProcessBuilder("main").start().parallel("fork").user_task("sign").end()
    model.boundary("late", after("P30D"), on="sign").end()
    model.at("fork").receive("wait", message("paid", "=number")).end()
    model.at("fork").pass_through("divide", inputs={"share": "${1 % divisor}"}).end()
    rare = ProcessBuilder("rare").start().catch("hear", signal("go")).task("work").end()
    engine.deploy(model.build(), rare.build())
    for first in range(0, instances, 1_000):
        keys = range(first, min(first + 1_000, instances))
        engine.start_many("main", [{"number": key, "divisor": 0} for key in keys], keys=keys)
    engine.start("rare")
    expect("open incidents", engine.count_incidents(state="open"), instances)


def _calls(engine: Engine) -> Iterator[tuple[str, Callable[[], object]]]:
    incidents = [each.id for each in engine.incidents(state="open", limit=_SPARE)]
    task = engine.user_tasks(instance="0")[0].id
    page = {"limit": 50}
    reads = [
        ("processes", (), {}),
        ("model", ("main", 1), {}),
        ("instance", ("0",), {}),
        ("instances", (), page),
        ("instances", (), page | {"status": "completed"}),
        ("instances", (), page | {"process": "rare"}),
        ("instances", (), page | {"has_incidents": False}),
        ("incident", (incidents[0],), {"data": True}),
        ("incidents", (), page),
        ("incidents", (), page | {"process": "rare"}),
        ("incidents", (), page | {"error_type": "TimeoutError"}),
        ("incidents", (), page | {"node": "divide", "older_than": "1d"}),
        ("incidents", (), page | {"instance": "0"}),
        ("count_incidents", (), {}),
        ("work", (), page),
        ("work", (), page | {"handler": "work"}),
        ("user_tasks", (), page),
        ("user_tasks", (), page | {"process": "rare"}),
        ("user_tasks", (), page | {"instance": "0"}),
        ("variables_of", (task,), {}),
        ("user_tasks", (), page | {"assignee": "nobody"}),
        ("instances", (), page | {"at": "wait"}),
        ("instances", (), page | {"at": "sign", "waiting_for": "7d"}),
        ("incidents", (), page | {"text": "no such words"}),
        ("history", ("0",), {}),
        ("node_counts", ("main",), {}),
        ("long_waits", (0,), {}),
        ("status", (), {}),
    ]
    changes = [
        ("start", ("rare",), {}),
        ("message", ("paid",), {"key": 0}),
        ("signal", ("go",), {}),
        ("complete", (task,), {}),
        ("retry", (incidents[0], {"divisor": 1}), {}),
        ("retry_many", (incidents[1:2],), {}),
        ("resolve", (incidents[2],), {}),
        ("give_up", (incidents[3],), {}),
        ("cancel", ("4",), {}),
        ("pause", ("work",), {}),
        ("resume", ("work",), {}),
        ("run_until_idle", (), {}),
        ("recheck", ("5",), {}),
        ("audit", ("4",), {}),
        ("count_acts", (), {}),
        ("purge", (0,), {}),
    ]
    for name, arguments, options in reads + changes:
        filters = ", ".join(each for each in options if each != "limit")
        yield f"{name}({filters})", partial(getattr(engine, name), *arguments, **options)


def _milliseconds(location: str, instances: int) -> dict[str, float]:
    times = {}
    with Engine.open(location) as engine:
        fill(engine, instances)
        for label, call in _calls(engine):
            began = time.perf_counter()
            call()
            times[label] = 1_000 * (time.perf_counter() - began)
    return times


def of_the_engine(places: Places, effort: Effort) -> None:
    few, many = max(effort.size(100), _SPARE), effort.size(_MANY)
    report.heading(f"Milliseconds for one call, among {few:,} instances and among {many:,}")
    report.line("", *STORES)
    columns = [[_milliseconds(places.new(store), size) for size in (few, many)] for store in STORES]
    for label in columns[0][0]:
        cells = (f"{small[label]:.1f} and {large[label]:.1f}" for small, large in columns)
        report.line(label, *cells)
