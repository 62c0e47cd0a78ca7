"""The work that every engine is given. Peers import this, so it needs only the standard library."""

import time
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

MEMORY = ":memory:"


class Workload(NamedTuple):
    """Tasks in a row. The `failing` one fails once in each instance, and is retried at once.

    If a task takes `seconds`, every engine has so many `threads` to wait on.
    """

    tasks: tuple[str, ...]
    failing: str | None = None
    seconds: float = 0
    threads: int = 1

    def calls_for(self, instances: int) -> dict[str, int]:
        return {task: instances * (2 if task == self.failing else 1) for task in self.tasks}

    def bpmn(self, task_element: str) -> str:
        """The process `main`, with each task's id filled into an engine's own kind of element."""
        tasks = "".join(task_element.format(id=task) for task in self.tasks)
        flows = "".join(
            f'<sequenceFlow id="to_{target}" sourceRef="{source}" targetRef="{target}"/>'
            for source, target in pairwise(("start", *self.tasks, "end"))
        )
        return (
            '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"'
            ' xmlns:camunda="http://camunda.org/schema/1.0/bpmn" targetNamespace="benchmark">'
            '<process id="main" isExecutable="true">'
            f'<startEvent id="start"/>{tasks}<endEvent id="end"/>{flows}</process></definitions>'
        )


WORKLOADS = {
    "W1": Workload(tuple(f"task{number}" for number in range(10))),
    "W2": Workload(("first", "second", "third"), failing="second"),
}
SLOW = {f"W1 at 20 ms a task on {threads} threads": threads for threads in (8, 64, 256)}
WORKLOADS |= {name: WORKLOADS["W1"]._replace(seconds=0.02, threads=it) for name, it in SLOW.items()}


class Service:
    """What every engine's tasks call, with their instance's variable `number`."""

    def __init__(self, workload: Workload) -> None:
        self.calls: list[str] = []
        self._failing, self._failed = workload.failing, set[int]()
        self._seconds = workload.seconds

    def call(self, task: str, number: int) -> None:
        self.calls.append(task)
        if self._seconds:
            time.sleep(self._seconds)
        if task == self._failing and number not in self._failed:
            self._failed.add(number)
            raise ConnectionError("the service is down")


class Contender(Protocol):
    """One engine, set up for one workload on one store."""

    def __init__(self, workload: Workload, service: Service, store: str) -> None: ...

    def run(self, numbers: Sequence[int]) -> None:
        """Start an instance for each number, and work until nothing is left to do."""

    def completed(self) -> int:
        """How many of those started since the last call have completed, by the engine's word."""


class WorkNotDoneError(Exception):
    pass


def expect(what: str, found: object, wanted: object) -> None:
    """Unlike `assert`, this survives `python -O`."""
    if found != wanted:
        raise WorkNotDoneError(f"{what}: {found!r:.200}, and not {wanted!r:.200}")
