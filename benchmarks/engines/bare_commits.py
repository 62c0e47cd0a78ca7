"""No engine, but the limit for one on SQLite: a synced commit of one small row for each outcome."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from benchmarks.workloads import Service, Workload


class Runner:
    def __init__(self, workload: Workload, service: Service, store: str) -> None:
        self._workload, self._service, self._completed = workload, service, 0
        self._database = sqlite3.connect(store, isolation_level=None)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            "CREATE TABLE outcomes (number INTEGER, task TEXT)"
        )

    def run(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            for task, tries in self._workload.calls_for(1).items():
                for _ in range(tries):
                    with suppress(ConnectionError):
                        self._service.call(task, number)
                    self._database.execute("INSERT INTO outcomes VALUES (?, ?)", (number, task))
            self._completed += 1

    def completed(self) -> int:
        completed, self._completed = self._completed, 0
        return completed
