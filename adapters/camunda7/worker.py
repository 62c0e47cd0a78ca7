"""The external task worker. In Camunda 7 it is the worker that counts retries and sets waits."""

import time
from itertools import count
from typing import Any

from attrs import frozen

from unstuck.adapters.camunda7.deployments import Deployments
from unstuck.adapters.camunda7.model import COUNTERS
from unstuck.adapters.camunda7.rest import PAGE_SIZE, CamundaRefusedError, Rest
from unstuck.models import commands
from unstuck.models.elements import Task
from unstuck.models.observation import WorkView
from unstuck.models.policies import RetryPolicy
from unstuck.models.values import FrozenMap, Variables, freeze_variables, thaw

# Locks and back-offs outlast any run. They end when the tester's clock says so.
A_DAY_MS = 86_400_000
# External tasks have no default. This is the one that the engine gives its own jobs.
DEFAULT_POLICY = RetryPolicy(2, waits=(0,))


def to_engine(variables: Variables) -> dict[str, Any]:
    return {name: {"value": thaw(value)} for name, value in variables.items()}


def from_engine(variables: dict[str, Any]) -> FrozenMap:
    ours = variables.keys() - COUNTERS.values()
    return freeze_variables({name: variables[name]["value"] for name in sorted(ours)})


@frozen
class Handout:
    """Each has a worker id of its own, so it is the engine that tells a stale outcome."""

    view: WorkView
    task: dict[str, Any]


class Worker:
    def __init__(self, rest: Rest, deployments: Deployments) -> None:
        self._rest, self._deployments = rest, deployments
        self._fetches = count()
        self._handouts: dict[str, Handout] = {}
        self._unanswered: dict[str, Handout] = {}  # by the task's id
        self.back_offs: dict[str, float] = {}  # when each failed task's wait is over

    def work(self) -> list[WorkView]:
        """Fetch whatever the engine offers, and list all that awaits an outcome."""
        tasks = {task["id"]: task for task in self._ours("/external-task")}
        self._unanswered = {id: each for id, each in self._unanswered.items() if id in tasks}
        self.back_offs = {id: due for id, due in self.back_offs.items() if id in tasks}
        free = [tasks[id] for id in tasks.keys() - self._unanswered.keys() - self.back_offs.keys()]
        topics = {task["topicName"] for task in free if task["retries"] != 0}
        topics.discard(None)  # the engine makes such a task, and no worker can ask for it
        for task in sorted(self._fetch(topics), key=_place):
            self._unanswered[task["id"]] = self._hand_out(task)
        return [each.view for each in self._unanswered.values()] + self._user_tasks()

    def answer(self, outcome: commands.WorkOutcome, now: float) -> None:
        if outcome.work not in self._handouts:
            raise CamundaRefusedError("there is no such work")
        task = self._handouts[outcome.work].task
        worker = {"workerId": task["workerId"]} if "workerId" in task else {}
        path = f"/external-task/{task['id']}" if worker else f"/task/{task['id']}"
        match outcome:
            case commands.Complete(variables=variables):
                self._rest.post(f"{path}/complete", variables=to_engine(variables), **worker)
            case commands.Throw(code=code, message=message, variables=variables):
                error = {"errorCode": code, "errorMessage": message or None}
                self._rest.post(
                    f"{path}/bpmnError", variables=to_engine(variables), **error, **worker
                )
            case _ if not worker:
                raise CamundaRefusedError("a user task can neither fail nor expire")
            case commands.Fail():
                policy = self._policy(task)
                left = policy.retries if task["retries"] is None else task["retries"] - 1
                left = left if outcome.retryable else 0
                failure = {"errorMessage": outcome.message or None, "retries": left}
                self._rest.post(f"{path}/failure", retryTimeout=A_DAY_MS, **failure, **worker)
                self.back_offs.pop(task["id"], None)
                if left:
                    wait = policy.wait_after(policy.retries + 1 - left)
                    self.back_offs[task["id"]] = now + (wait or 0)
            case commands.Expire():
                self._rest.post(f"{path}/extendLock", newDuration=1, **worker)
                time.sleep(0.005)
        self._unanswered.pop(task["id"], None)

    def end_back_off(self, id: str) -> None:
        del self.back_offs[id]
        self._rest.post(f"/external-task/{id}/unlock")

    def retry(self, id: str) -> None:
        policy = self._policy(self._rest.get(f"/external-task/{id}"))
        self._rest.put(f"/external-task/{id}/retries", retries=policy.retries + 1)
        self._rest.post(f"/external-task/{id}/unlock")

    def _ours(self, path: str) -> list[Any]:
        """Before 7.24 the server ignores this filter on external tasks, and lists everybody's."""
        tasks = self._rest.all(path, "id", processDefinitionKeyIn=self._deployments.keys)
        return [t for t in tasks if t["processDefinitionId"] in self._deployments.processes]

    def _fetch(self, topics: set[str]) -> list[Any]:
        wanted = [
            {"topicName": topic, "lockDuration": A_DAY_MS, "deserializeValues": True}
            for topic in topics
        ]
        tasks: list[Any] = []
        while wanted:
            worker = f"{self._deployments.prefix}{next(self._fetches)}"
            page = self._rest.post(
                "/external-task/fetchAndLock", workerId=worker, maxTasks=PAGE_SIZE, topics=wanted
            )
            tasks += page
            if len(page) < PAGE_SIZE:
                break
        return tasks

    def _user_tasks(self) -> list[WorkView]:
        nodes = (node for each in self._deployments.processes.values() for node in each.nodes)
        if not any(isinstance(node, Task) and node.mode == "user" for node in nodes):
            return []
        tasks = self._ours("/task")
        known = {each.task["id"]: each for each in self._handouts.values()}
        fresh = [task for task in tasks if task["id"] not in known]
        for task in fresh:
            task["activityId"] = task["taskDefinitionKey"]
            task["variables"] = self._rest.get(f"/task/{task['id']}/variables")
        known |= {task["id"]: self._hand_out(task) for task in sorted(fresh, key=_place)}
        live = {task["id"] for task in tasks}
        return [each.view for id, each in known.items() if id in live]

    def _hand_out(self, task: dict[str, Any]) -> Handout:
        process = self._deployments.processes[task["processDefinitionId"]]
        ordinal = task["variables"].get("loopCounter", {}).get("value")
        id = f"w{len(self._handouts) + 1}"
        view = WorkView(id, process.id, task["activityId"], ordinal, from_engine(task["variables"]))
        self._handouts[id] = Handout(view, task)
        return self._handouts[id]

    def _policy(self, task: dict[str, Any]) -> RetryPolicy:
        node = self._deployments.processes[task["processDefinitionId"]].by_id[task["activityId"]]
        assert isinstance(node, Task)
        return node.job_policy or DEFAULT_POLICY


def _place(task: dict[str, Any]) -> tuple[str, str]:
    """An order that does not depend on the engine's random ids."""
    return task["activityId"], repr(from_engine(task["variables"]))
