"""What the commands are timed on. Each input is made at a size, and gives the commands for it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from benchmarks import shapes
from benchmarks.calls import fill
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine import DamagedError, Engine, Job
from unstuck.invariants.kit.trace import trace_of
from unstuck.models import codecs
from unstuck.models.bpmn import write_bpmn
from unstuck.models.builder import ProcessBuilder, repeat, retry_after
from unstuck.models.commands import Complete, Load, Start

HOLDS = "0 errors"


class Command(NamedTuple):
    """It runs in the input's folder, on the store `store.db`, and must print what is `wanted`."""

    line: str
    wanted: str
    exits: int = 0
    typed: str = ""


class Input(NamedTuple):
    """`name` has room for the two sizes."""

    name: str
    sizes: tuple[int, int]
    make: Callable[[Path, int], Iterator[Command]]


INPUTS: list[Input] = []


def at_sizes(small: int, large: int, name: str) -> Callable[[Callable], None]:
    return lambda make: INPUTS.append(Input(name, (small, large), make))


# Models


def _model(folder: Path, shape: shapes.Shape, size: int, *callees: ProcessBuilder) -> None:
    shape(model := ProcessBuilder("main").start(), size)
    (folder / "model.bpmn").write_text(write_bpmn(each.end().build() for each in (model, *callees)))


@at_sizes(100, 1_000, "A line of {} tasks")
def _line(folder: Path, size: int) -> Iterator[Command]:
    _model(folder, shapes.tasks_in_a_line, size)
    yield Command("deploy model.bpmn", "version 1, deployed")
    yield Command("check model.bpmn --seed 1", HOLDS)
    yield Command("check model.bpmn --exhaustive --max-failures 0", HOLDS)
    moves = "1\n" * size + "save run.yaml\nsave run.html\n"
    yield Command("play model.bpmn", "the instance is completed", typed=moves)
    yield Command("replay run.yaml", "Nothing is broken")
    yield Command("replay run.yaml --html page.html", "Nothing is broken")


@at_sizes(100, 1_000, "A fork of {} branches")
def _fork(folder: Path, size: int) -> Iterator[Command]:
    _model(folder, shapes.parallel_branches, size)
    yield Command("check model.bpmn --seed 1 --html page.html", HOLDS)
    yield Command("play model.bpmn", "6. The work", typed="1\n" * 5)


@at_sizes(5, 50, "Sub-processes {} deep")
def _nesting(folder: Path, size: int) -> Iterator[Command]:
    _model(folder, shapes.nested_sub_processes, size)
    yield Command("check model.bpmn --seed 1 --html page.html", HOLDS)


@at_sizes(100, 1_000, "A line of {} calls, each with a hazard")
def _hazards(folder: Path, size: int) -> Iterator[Command]:
    def calls(model: ProcessBuilder, size: int) -> None:
        for number in range(size):
            model.call(f"c{number}", "child")

    _model(folder, calls, size, ProcessBuilder("child").start().job("first").job("second"))
    yield Command("check model.bpmn --seed 1 --runs 10 --html page.html", "retry_repeats_work")


# The kit


@at_sizes(2_000, 20_000, "A run of {} commands")
def _trace(folder: Path, size: int) -> Iterator[Command]:
    model = ProcessBuilder("main").start().exclusive("again").task("work").to("again")
    engine, load = ReferenceAdapter(), Load((model.build(),))
    transcript = [(load, engine.load(load)), (Start("main"), engine.send(Start("main")))]
    while len(transcript) <= size:
        command = Complete(transcript[-1][1].work[0].id)
        transcript.append((command, engine.send(command)))
    (folder / "trace.jsonl").write_bytes(trace_of(engine.hello(), transcript))
    yield Command("verify trace.jsonl", "No clause is broken")
    requests = b"".join(codecs.dumps(request) + b"\n" for request, _ in transcript)
    yield Command("adapter", f'"{transcript[-1][1].work[0].id}"', typed=requests.decode())


@at_sizes(40, 400, "A search of {} runs")
def _search(folder: Path, size: int) -> Iterator[Command]:
    yield Command(f"conform --no-scenarios --html page.html --runs {size}", "random runs", exits=2)


def without_a_size(folder: Path) -> Iterator[Command]:
    yield Command("diagram", "stateDiagram")
    yield Command("export contract", "scenarios.json")
    yield Command("site site", "index.html")
    yield Command("conform --runs 0", "conforms")


# Stores


def _store(folder: Path) -> Engine:
    return Engine.open(str(folder / "store.db"))


def _fail(job: Job) -> None:
    raise ConnectionError("the service is down")


def _fail_in(folder: Path, model: ProcessBuilder, variables: dict[str, object]) -> None:
    """The instance has the key `big`, and its task `work` always fails."""
    with _store(folder) as engine:
        engine.deploy(model.end().build())
        engine.task("work")(_fail)
        engine.start("main", variables, key="big")
        engine.run_until_idle()


def _damage(engine: Engine, folder: Path, key: str) -> None:
    spoil = "UPDATE unstuck_journal SET records = x'00' WHERE instance = ?"
    with closing(sqlite3.connect(folder / "store.db")) as store, store:
        store.execute(spoil, [engine.instance(key).id])
    with suppress(DamagedError):
        engine.recheck(key)  # which sets it aside


@at_sizes(100, 50_000, "A store of {} instances")
def _instances(folder: Path, size: int) -> Iterator[Command]:
    with _store(folder) as engine:
        fill(engine, size)
        _damage(engine, folder, "6")
        engine.deploy(evolve(engine.model("main", 1), name="Corrected"))
    yield Command("status", f"open incidents: {size:,}", exits=1)
    yield Command("incidents", "divide")
    yield Command("instances", "active")
    yield Command("tasks", "sign")
    yield Command("show 0", "is open")
    yield Command("history 0", "divide")
    yield Command("backup copy.db", "is copied")
    yield Command("start rare", "")
    yield Command("signal go", "")
    yield Command("message paid --key 1", "")
    yield Command("complete 1", "is completed")
    yield Command("retry 1", "is retried")
    yield Command("resolve 2", "is resolved")
    yield Command("give-up 3", "is a dead letter")
    yield Command("cancel 4", "is cancelled")
    yield Command("pause work", "is paused")
    yield Command("resume work", "is resumed")
    yield Command("recheck 5", "is sound")
    yield Command("discard 6 --yes", "is deleted")
    yield Command("migrate 7", "version 2")
    yield Command("dismiss --all --yes", "")
    yield Command("audit", "give_up")
    yield Command("purge --older-than 0s --yes", "Deleted 1 instance")


@at_sizes(200, 2_000, "An instance with {} incidents")
def _incidents(folder: Path, size: int) -> Iterator[Command]:
    _fail_in(folder, ProcessBuilder("main").start().task("work", loop=repeat(size)), {})
    (folder / "handlers.py").write_text("def register(engine): engine.task('work')(lambda job: {})")
    yield Command("incidents --limit 1000000", f"work[{size - 1}]")
    yield Command("show big --html page.html", "is active")
    yield Command("retry --all --yes --rate 1000000/s", f"Retried {size:,} of")
    yield Command("worker handlers.py --until-idle", "")
    yield Command("show big", "is completed")


@at_sizes(200, 2_000, "An incident with {} attempts")
def _attempts(folder: Path, size: int) -> Iterator[Command]:
    policy = retry_after(*[0] * (size - 1))
    _fail_in(folder, ProcessBuilder("main").start().task("work", incident_policy=policy), {})
    yield Command("show big --html page.html", f"Attempt {size}, failed")


@at_sizes(30_000, 300_000, "A variable of {} items")
def _variable(folder: Path, size: int) -> Iterator[Command]:
    items = [{"id": number} for number in range(size)]
    _fail_in(folder, ProcessBuilder("main").start().task("work"), {"items": items})
    (folder / "items.json").write_bytes(codecs.dumps({"items": items[::-1]}))
    yield Command("start main --variables items.json", "")
    yield Command("retry big --variables items.json", "is retried")
    yield Command("show big --data --html page.html", f'{{"id": {size - 1}}}')
    _model(folder, lambda model, _: model.job("work", policy=retry_after(0)), size)
    yield Command("check model.bpmn --seed 1 --runs 3 --variables items.json --html p.html", HOLDS)
