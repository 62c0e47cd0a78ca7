"""Models and data of awkward shapes, each at two sizes. Cost should grow as the work does."""

import gc
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from benchmarks import report
from benchmarks.places import Places
from benchmarks.report import Effort
from benchmarks.workloads import expect
from unstuck.engine import Engine, Job, Policy
from unstuck.models.builder import (
    ProcessBuilder,
    after,
    condition,
    for_each,
    loop_while,
    message,
    repeat,
    retry_after,
)
from unstuck.models.elements import Compensate

# Each shape adds its nodes to a model, and may give what to do once the instance first rests.
Afterwards = Callable[[Engine], object] | None
Shape = Callable[[ProcessBuilder, int], Afterwards]
SHAPES: dict[Shape, int] = {}


def shape(size: int) -> Callable[[Shape], Shape]:
    def register(build: Shape) -> Shape:
        SHAPES[build] = size
        return build

    return register


@shape(2_000)
def tasks_in_a_line(model: ProcessBuilder, size: int) -> None:
    for number in range(size):
        model.task(f"t{number}", "work")


@shape(2_000)
def tasks_after_a_merge(model: ProcessBuilder, size: int) -> None:
    model.exclusive("split").when("=false").exclusive("merge").at("split").otherwise().to("merge")
    tasks_in_a_line(model, size)


@shape(2_000)
def tasks_with_a_variable_each(model: ProcessBuilder, size: int) -> None:
    for number in range(size):
        model.task(f"t{number}", "work", outputs={f"v{number}": "=1"})


@shape(2_000)
def tasks_with_a_timer_each(model: ProcessBuilder, size: int) -> None:
    for number in range(size):
        model.task(f"t{number}", "work")
        model.boundary(f"b{number}", after("P1D"), on=f"t{number}").end().at(f"t{number}")


@shape(2_000)
def compensated_tasks(model: ProcessBuilder, size: int) -> None:
    for number in range(size):
        model.task(f"t{number}", "work").task(f"u{number}", "work", compensates=f"t{number}")
    model.throw("undo", Compensate())


def _fork(model: ProcessBuilder, size: int, gateway: Callable[[str], Any], handler: str) -> None:
    gateway("fork").at(None)
    gateway("join")
    for number in range(size):
        model.at("fork").task(f"t{number}", handler.format(number)).to("join")


@shape(2_000)
def parallel_branches(model: ProcessBuilder, size: int) -> None:
    _fork(model, size, model.parallel, "work")


@shape(2_000)
def inclusive_branches(model: ProcessBuilder, size: int) -> None:
    _fork(model, size, model.inclusive, "work")


@shape(1_000)
def branches_with_a_handler_each(model: ProcessBuilder, size: int) -> Afterwards:
    _fork(model, size, model.parallel, "work{}")
    return lambda engine: [engine.task(f"work{number}")(_work) for number in range(size)]


@shape(1_000)
def inclusive_joins_in_a_line(model: ProcessBuilder, size: int) -> None:
    for number in range(size):
        model.inclusive(f"f{number}").task(f"t{number}", "work").inclusive(f"j{number}")
        model.at(f"f{number}").to(f"j{number}")


@shape(50)
def nested_sub_processes(model: ProcessBuilder, size: int) -> None:
    with ExitStack() as scopes:
        for number in range(size):
            scopes.enter_context(model.sub_process(f"s{number}")).task(f"t{number}", "work")


@shape(5_000)
def passes_of_a_loop(model: ProcessBuilder, size: int) -> None:
    model.task("work", loop=loop_while("=true", maximum=size))


@shape(500_000)
def items_in_one_variable(model: ProcessBuilder, size: int) -> Afterwards:
    model.receive("wait", message("go"))
    tasks_in_a_line(model, 20)
    return lambda engine: engine.message("go", {"items": [{"id": n} for n in range(size)]})


@shape(1_000)
def attempts_of_a_job(model: ProcessBuilder, size: int) -> Afterwards:
    model.job("flaky")
    policy = Policy(attempts=size + 1, backoff=0)
    return lambda engine: engine.task("flaky", policy)(_failing(size))


@shape(2_000)
def attempts_of_an_incident(model: ProcessBuilder, size: int) -> Afterwards:
    model.task("flaky", incident_policy=retry_after(*[0] * size))
    return lambda engine: engine.task("flaky")(_failing(size))


@shape(2_000)
def incidents_retried_by_hand(model: ProcessBuilder, size: int) -> Afterwards:
    model.task("once", loop=repeat(size))
    return lambda engine: [engine.retry(each.id) for each in engine.incidents(state="open")]


@shape(2_000)
def messages_awaited(model: ProcessBuilder, size: int) -> Afterwards:
    model.receive("wait", message("go", "=loopCounter"), loop=repeat(size))
    return lambda engine: [engine.message("go", key=number) for number in range(size)]


@shape(1_000)
def conditions_awaited(model: ProcessBuilder, size: int) -> None:
    with model.sub_process("each", loop=repeat(size)):
        model.task("work").end().boundary("stop", condition("=stop"), on="work").end()


@shape(2_000)
def sub_processes_in_parallel(model: ProcessBuilder, size: int) -> Afterwards:
    model.receive("wait", message("go"))
    with model.sub_process("each", loop=for_each("item", "=items")):
        _fork(model, 2, model.inclusive, "work")
    return lambda engine: engine.message("go", {"items": list(range(size))})


def _work(job: Job) -> None:
    pass


def _failing(times: int) -> Callable[[Job], None]:
    def fail(job: Job) -> None:
        if job.attempt <= times:
            raise ConnectionError("the service is down")

    return fail


def cost(build: Shape, size: int, location: str) -> float:
    """The CPU seconds to build and deploy the model, run it to its end, and read its story."""
    gc.collect()  # or one run would pay for collecting what the others left
    with Engine.open(location) as engine:
        engine.task("work")(_work)
        engine.task("once")(_failing(1))
        began, model = time.process_time(), ProcessBuilder("main").start()
        afterwards = build(model, size)
        engine.deploy(model.end().build())
        instance = engine.start("main")
        engine.run_until_idle()
        if afterwards is not None:
            afterwards(engine)
            engine.run_until_idle()
        expect(f"the status of {build.__name__}", engine.instance(instance).status, "completed")
        return time.process_time() - began


def at_two_sizes(places: Places, effort: Effort) -> None:
    report.heading("CPU time in memory and on SQLite, and how it compares with a tenth of the size")
    for build, full in SHAPES.items():
        small, cells = max(effort.size(full) // 10, 1), []
        for store in ("memory", "SQLite"):
            less, more = (
                min(cost(build, size, places.new(store)) for _ in range(min(effort.rounds, 2)))
                for size in (small, 10 * small)
            )
            cells.append(f"{report.number(more)} s, {report.number(more / less)}x")
        report.line(f"{10 * small:,} {build.__name__.replace('_', ' ')}", *cells)
