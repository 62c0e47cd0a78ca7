"""A recorded run: the protocol's own lines, each request followed by its answer."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar

from attrs import Factory, define, evolve

from unstuck.invariants.fields import only_declared
from unstuck.invariants.judge import Judge
from unstuck.invariants.kit.declared import bad_greeting, missing_field
from unstuck.invariants.kit.scenario_runs import judged
from unstuck.invariants.scripted import Answered
from unstuck.invariants.story import Story, tell
from unstuck.invariants.transcript import Exchange
from unstuck.models import codecs
from unstuck.models.bpmn import parse_bpmn
from unstuck.models.commands import Hello, Load, Start
from unstuck.models.elements import CallActivity
from unstuck.models.observation import Greeting, Loaded, Observation
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import Process
from unstuck.models.validation import validate

LONGEST_STORY = 30  # steps. A recorded run cannot be shrunk, so only its end is told.
MAX_RUN_BYTES = 64 << 20

_LEAST_LINE_BYTES = 64  # so that endless blank lines get to the limit quickly too
_BOM = b"\xef\xbb\xbf"
T = TypeVar("T")


class TraceError(ValueError):
    """A trace that cannot be judged, because of this `line`."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


@define
class Verified:
    """`stories` tells each clause's first violation, with the line of the answer that shows it."""

    runs: int = 0
    commands: int = 0
    checks: Counter[str] = Factory(Counter)
    stories: dict[str, tuple[Story, int]] = Factory(dict)


def trace_of(greeting: Greeting, transcript: Iterable[Exchange]) -> bytes:
    records = [Hello(), greeting, *(each for pair in transcript if pair[1] for each in pair)]
    return b"".join(codecs.dumps(each) + b"\n" for each in records)


def verify(file: BinaryIO) -> Verified:
    """Hold each run in a trace to the invariants. One run at a time is kept in memory."""
    reader, verified = _Reader(file), Verified()
    greeting = reader.greeting()
    for run in reader.runs(greeting):
        verified.runs += 1
        verified.commands += sum(not isinstance(request, Load) for request, _ in run.transcript)
        for violation, length in judged(run.transcript, run.judge, verified.checks):
            if violation.clause not in verified.stories:
                story = tell((), run.transcript[:length], violation, last=LONGEST_STORY)
                verified.stories[violation.clause] = story, run.lines[length - 1]
    return verified


@define
class _Run:
    """`lines` holds the line of each answer in the `transcript`."""

    judge: Judge
    transcript: list[Exchange]
    lines: list[int]


class _Models:
    """All that has been loaded. A run costs no more for the models that it does not use."""

    def __init__(self, greeting: Greeting) -> None:
        self._greeting = greeting
        self._processes: dict[str, Process] = {}
        self._policy: RetryPolicy | None = None
        self._judges: dict[str, tuple[Load, Judge]] = {}

    def add(self, load: Load) -> None:
        self._processes |= {each.id: each for each in load.processes}
        self._policy, self._judges = load.incident_policy, {}

    def for_a_run_of(self, process: str) -> tuple[Load, Judge]:
        if process not in self._processes:
            raise ValueError(f"no `load` in the trace holds {process!r}")
        if process not in self._judges:
            load = Load(self.with_callees([process]), incident_policy=self._policy)
            self._judges[process] = load, Judge(load, self._greeting)
        return self._judges[process]

    def with_callees(self, ids: Iterable[str]) -> tuple[Process, ...]:
        """These processes, and all that they may call."""
        found, pending = {}, list(ids)
        for id in pending:
            if id in self._processes and id not in found:
                found[id] = self._processes[id]
                callees = [
                    each.callee for each in found[id].nodes if isinstance(each, CallActivity)
                ]
                if not all(each.constant for each in callees):
                    return tuple(self._processes.values())
                pending += (str(each.evaluate({})) for each in callees)
        return tuple(found.values())


class _Reader:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._line, self._room = file, 0, MAX_RUN_BYTES

    def greeting(self) -> Greeting:
        with self._placed():
            if not isinstance(self._request(), Hello):
                raise ValueError("a trace begins with `hello`, whose answer says what is shown")
            greeting = self._answer(Greeting)
            if problem := bad_greeting(greeting):
                raise ValueError(problem)
        return greeting

    def runs(self, greeting: Greeting) -> Iterator[_Run]:
        """Each begins with one `Load` of all that it may run."""
        models, run = _Models(greeting), None
        with self._placed():
            for request, answer in self._exchanges(greeting):
                if isinstance(request, Load):
                    models.add(request)
                    loaded = models.with_callees(each.id for each in request.processes)
                    request = evolve(request, processes=loaded)
                elif isinstance(request, Start) and answer.rejected is None:
                    load, judge = models.for_a_run_of(request.process)
                    self._room = MAX_RUN_BYTES
                    yield from [run] if run else ()
                    run = _Run(judge, [(load, Loaded())], [self._line])
                if run:
                    run.transcript.append((request, answer))
                    run.lines.append(self._line)
        yield from [run] if run else ()

    def _exchanges(self, greeting: Greeting) -> Iterator[Answered]:
        """A further `hello` and a refused `load` change nothing, and are left out."""
        while (request := self._request()) is not None:
            if isinstance(request, Hello):
                self._answer(Greeting)
            elif not isinstance(request, Load):
                seen = self._answer(Observation)
                if problem := missing_field(seen, greeting):
                    raise ValueError(problem)
                yield request, only_declared(seen, greeting.fields)
            elif (loaded := self._answer(Loaded)).rejected is None:
                yield _as_records(request), loaded

    def _request(self) -> Any:
        line = self._next()
        return line and codecs.request_from_data(codecs.loads(line))

    def _answer(self, kind: type[T]) -> T:
        line = self._next()
        data = line and codecs.loads(line)
        if line is None or (isinstance(data, dict) and "op" in data):
            raise ValueError("each request must be followed by its answer")
        return codecs.from_data(data, kind)

    def _next(self) -> bytes | None:
        while line := self._file.readline(self._room + 1):
            self._line += 1
            self._room -= max(len(line), _LEAST_LINE_BYTES)
            if self._room < 0:
                limit = f"{MAX_RUN_BYTES >> 20} MB"
                raise ValueError(
                    f"the lines from one `start` to the next are over the limit of {limit}"
                )
            if line := line.removeprefix(_BOM).strip():
                return line
        return None

    @contextmanager
    def _placed(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise TraceError(str(error), self._line or 1) from None


def _as_records(load: Load) -> Load:
    processes = load.processes or (parse_bpmn(load.bpmn.encode(), "bpmn") if load.bpmn else ())
    for process in processes:
        validate(process)
    return Load(tuple(processes), incident_policy=load.incident_policy)
