"""unstuck, with its default settings. A failure is a full incident, which a policy retries."""

from collections.abc import Sequence

from benchmarks.workloads import Service, Workload, expect
from unstuck.engine import Engine, Job
from unstuck.models.builder import ProcessBuilder, retry_after


class Runner:
    def __init__(self, workload: Workload, service: Service, store: str) -> None:
        self.engine, self._workload, self._started = Engine.open(store), workload, list[str]()

        def handle(job: Job) -> None:
            service.call(job.node, job.variables["number"])

        model = ProcessBuilder("main").start()
        for task in workload.tasks:
            model.task(task, incident_policy=retry_after(0))
            self.engine.task(task)(handle)
        self.engine.deploy(model.end().build())

    def run(self, numbers: Sequence[int]) -> None:
        self._started += self.engine.start_many("main", [{"number": each} for each in numbers])
        self.engine.run_until_idle(concurrency=self._workload.threads)

    def completed(self) -> int:
        started, self._started = set(self._started), []
        if self._workload.failing:
            recorded = {each.instance for each in self.engine.incidents(state="resolved")}
            expect("instances with no resolved incident", started - recorded, set())
        return sum(each.id in started for each in self.engine.instances(status="completed"))
