"""The two engines, behind the same few moves. Neither knows of the other."""

import json
from contextlib import ExitStack
from datetime import datetime
from typing import NamedTuple

import httpx

from unstuck.adapters.peers.engines import operaton_server
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.models import commands
from unstuck.models.bpmn import parse_bpmn
from unstuck.models.values import freeze_variables, thaw

BACK_OFF_SECONDS = 1
NO_ANSWER = "Operaton gave no answer"


class StoppedError(Exception):
    """The engine refused a move, or raised an incident."""


class Server(ExitStack):
    """Operaton at a URL, or else one of our own, which is replaced if a model makes it spin."""

    def __init__(self, url=None):
        super().__init__()
        self._url = url
        self._connect()

    def request(self, method, path, **request):
        try:
            return self._client.request(method, path, **request)
        except httpx.ReadTimeout:
            if self._url:
                raise
            self.close()
            self._connect()
            raise StoppedError(NO_ANSWER) from None

    def _connect(self):
        url = self._url or self.enter_context(operaton_server())
        self._client = self.enter_context(httpx.Client(base_url=url, timeout=30))


class Work(NamedTuple):
    """A task and what it sees. `since` is the move at which it appeared, for twins."""

    node: str
    sees: str
    since: int


class Engine:
    def __init__(self, name):
        self.name, self.moves, self.now, self.ids, self._since = name, 0, 0, {}, {}

    def work(self):
        """All the work that there is, each with the variables that it would see now."""
        found = [
            (
                Work(
                    node, json.dumps(sees, sort_keys=True), self._since.setdefault(job, self.moves)
                ),
                id,
            )
            for job, id, node, sees in self._work()
        ]
        self.ids = dict(found)
        return sorted(work for work, _ in found)


class Ours(Engine):
    """It restarts before each look, so all that the settings keep must be in the checkpoint."""

    def __init__(self, name, file):
        super().__init__(name)
        self.processes, self.adapter, self.entered = parse_bpmn(file), ReferenceAdapter(), set()
        self.adapter.load(commands.Load(self.processes))

    def start(self, variables):
        self._send(commands.Start(self.name, freeze_variables(variables)))

    def complete(self, work, variables):
        self._send(commands.Complete(self.ids[work], freeze_variables(variables)))

    def throw(self, work, code, variables):
        self._send(commands.Throw(self.ids[work], code, "", freeze_variables(variables)))

    def fail(self, work, message):
        self._send(commands.Fail(self.ids[work], message))
        self.wait(self.now + BACK_OFF_SECONDS)

    def message(self, name, variables):
        self._send(commands.SendMessage(name, freeze_variables(variables)))

    def signal(self, name, variables):
        self._send(commands.SendSignal(name, freeze_variables(variables)))

    def wait(self, until):
        self.now = until
        self._send(commands.Advance(until - self.adapter.now))

    def timers(self):
        return sorted((each.due, each.event) for each in self.adapter.state.deadlines.rows.values())

    def subscriptions(self):
        rows = self.adapter.state.subscriptions.rows.values()
        return sorted((each.kind, each.name) for each in rows if each.kind != "condition")

    def would_catch(self, work, code):
        return not self.adapter.fork().send(commands.Throw(self.ids[work], code)).has_incidents

    def _work(self):
        for work in self.adapter.send(commands.Restart()).work:
            yield work.id.partition(".")[0], work.id, work.node, thaw(work.variables)

    def _send(self, command):
        seen = self.adapter.send(command)
        self.entered.update(node for _, node in self.adapter.entered)
        if seen.rejected or seen.has_incidents:
            raise StoppedError(seen.rejected or seen.incidents[-1].causes[-1].message)


class Operaton(Engine):
    """Locks last a millisecond, so each fetch shows all the work again."""

    def __init__(self, name, file, server):
        super().__init__(name)
        self._server, self._file, self._due, self._deployment = server, file, {}, None

    def start(self, variables):
        deployed = self._call("POST", "/deployment/create", files={"m": ("m.bpmn", self._file)})
        self._deployment, self._definitions = deployed["id"], deployed["deployedProcessDefinitions"]
        self._post(f"/process-definition/key/{self.name}/start", variables)

    def close(self):
        if self._deployment:
            everything = {"cascade": True, "skipIoMappings": True}
            self._server.request("DELETE", f"/deployment/{self._deployment}", params=everything)

    def complete(self, work, variables):
        self._post(f"/external-task/{self.ids[work]}/complete", variables, workerId="w")

    def throw(self, work, code, variables):
        path = f"/external-task/{self.ids[work]}/bpmnError"
        self._post(path, variables, workerId="w", errorCode=code)

    def fail(self, work, message):
        failure = {"workerId": "w", "errorMessage": message, "retries": 1, "retryTimeout": 0}
        self._call("POST", f"/external-task/{self.ids[work]}/failure", json=failure)
        self._timers()  # Any that this has set count from now.
        self.wait(self.now + BACK_OFF_SECONDS)

    def message(self, name, variables):
        body = {"messageName": name, "processVariables": _typed(variables)}
        self._call("POST", "/message", json=body)

    def signal(self, name, variables):
        self._post("/signal", variables, name=name)

    def wait(self, until):
        self.now = until
        while due := [id for id, (at, _) in self._timers().items() if at <= until]:
            self._call("POST", f"/job/{due[0]}/execute")

    def timers(self):
        return sorted(self._timers().values())

    def subscriptions(self):
        found = (
            self._call("GET", "/event-subscription")
            if b"lRef" in self._file or b"eRef" in self._file
            else ()
        )
        names = ((each["eventType"], each["eventName"] or "") for each in found)
        return sorted((kind, name) for kind, name in names if name.startswith(f"{self.name}_"))

    def _timers(self):
        """The server's clock is not moved. A timer's number and length are read from its dates."""
        jobs = self._call("GET", "/job") if b"timerEventDefinition" in self._file else ()
        jobs = [job for job in jobs if job["processDefinitionId"] in self._definitions]
        for job in jobs:
            if job["id"] not in self._due:
                event = self._call("GET", f"/job-definition/{job['jobDefinitionId']}")["activityId"]
                due, made = (datetime.fromisoformat(job[key]) for key in ("dueDate", "createTime"))
                self._due[job["id"]] = self.now + round((due - made).total_seconds()), event
        return {job["id"]: self._due[job["id"]] for job in jobs}

    def _work(self):
        topic = {"topicName": self.name, "lockDuration": 1, "deserializeValues": True}
        fetch = {"workerId": "w", "maxTasks": 1000, "topics": [topic]}
        for task in self._call("POST", "/external-task/fetchAndLock", json=fetch):
            sees = {name: each["value"] for name, each in task["variables"].items()}
            yield task["id"], task["id"], task["activityId"], sees

    def _post(self, path, variables, **body):
        self._call("POST", path, json={"variables": _typed(variables), **body})

    def _call(self, method, path, **request):
        reply = self._server.request(method, path, **request)
        if not reply.is_success:
            raise StoppedError(reply.json().get("message"))
        return reply.json() if reply.content else None


def _typed(variables):
    return {name: {"value": value} for name, value in variables.items()}
