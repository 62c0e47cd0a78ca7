"""What the core asks of the world. It is passed in, so that the core itself stays pure."""

from typing import Protocol

from unstuck.models.elements import Activity
from unstuck.models.expressions import NOTHING_OUTSIDE
from unstuck.models.policies import NO_RETRY, RetryPolicy
from unstuck.models.process import Process
from unstuck.models.values import Value


class Resolver(Protocol):
    def latest_version(self, process: str) -> int | None: ...

    def process(self, process: str, version: int) -> Process: ...

    def incident_policy(self, process: Process, activity: Activity) -> RetryPolicy: ...

    def jitter(self, wait: float) -> float:
        """Between half and all of the wait."""

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        """What an expression cannot work out itself. It raises `ExpressionError` if it can't."""


class Library:
    """The plainest resolver: processes in memory, the models' own policies, and no jitter."""

    def __init__(self) -> None:
        self.versions: dict[str, tuple[Process, ...]] = {}
        self.default_incident_policy = NO_RETRY

    def add(self, process: Process) -> None:
        self.versions[process.id] = (*self.versions.get(process.id, ()), process)

    def latest_version(self, process: str) -> int | None:
        return len(self.versions.get(process, ())) or None

    def process(self, process: str, version: int) -> Process:
        return self.versions[process][version - 1]

    def incident_policy(self, process: Process, activity: Activity) -> RetryPolicy:
        return activity.incident_policy or self.default_incident_policy

    def jitter(self, wait: float) -> float:
        return wait

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        return NOTHING_OUTSIDE.call(name, arguments)
