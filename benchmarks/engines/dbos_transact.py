"""DBOS. Workflows are called directly, which spares it a queue and that queue's polling."""

import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from dbos import DBOS

from benchmarks.workloads import Service, Workload

# On PostgreSQL threads overlap the waits for the server. On SQLite they would only contend.
_THREADS = 4


class Runner:
    def __init__(self, workload: Workload, service: Service, store: str) -> None:
        self._map = (
            ThreadPoolExecutor(max(_THREADS, workload.threads)).map if "://" in store else map
        )
        if "://" not in store:
            with closing(sqlite3.connect(store)) as database:
                database.execute("PRAGMA journal_mode = WAL")  # it stays with the file
            store = f"sqlite:///{store}"
        identity = {"executor_id": str(os.getpid()), "application_version": "1"}
        DBOS(config={"name": "benchmark", "system_database_url": store, **identity})

        @DBOS.step(retries_allowed=workload.failing is not None, interval_seconds=0)
        def step(task: str, number: int) -> None:
            service.call(task, number)

        @DBOS.workflow()
        def main(number: int) -> str:
            for task in workload.tasks:
                step(task, number)
            return DBOS.workflow_id

        DBOS.launch()
        self._main, self._started = main, list[str]()

    def run(self, numbers: Sequence[int]) -> None:
        self._started += self._map(self._main, numbers)

    def completed(self) -> int:
        started, self._started = self._started, []
        return len(DBOS.list_workflows(workflow_ids=started, status="SUCCESS"))
