"""The protocol's commands as calls of the REST API, and the engine's records as an observation."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, Self

from unstuck.adapters.camunda7 import activities
from unstuck.adapters.camunda7.deployments import Deployments
from unstuck.adapters.camunda7.rest import CamundaRefusedError, Rest
from unstuck.adapters.camunda7.worker import Worker, from_engine, to_engine
from unstuck.adapters.dialect import UntranslatableError
from unstuck.invariants.adapter import AdapterError
from unstuck.models import commands
from unstuck.models.elements import Task
from unstuck.models.observation import (
    Greeting,
    IncidentState,
    IncidentView,
    Loaded,
    Observation,
    Status,
)

CAPABILITIES = """
    clock retry retry.variables cancel expire throw fail.not_retryable message signal reload
    policy.job policy.job.waits task.job task.user task.pass task.receive
    sub_process event_sub_process call call.mapping compensation non_interrupting
    gateway.exclusive gateway.parallel gateway.inclusive gateway.event flow.conditional flow.fork
    mapping.input mapping.output
    start.timer start.message start.signal start.error start.escalation
    catch.timer catch.message catch.signal catch.link
    boundary.timer boundary.message boundary.signal boundary.error boundary.escalation
    throw.none throw.signal throw.escalation throw.link throw.compensate
    end.signal end.error end.escalation end.compensate end.terminate
    iteration.parallel iteration.sequential iteration.collection iteration.count
    iteration.on_task iteration.on_sub_process iteration.on_call iteration.completion_condition
    expression.literal expression.name expression.equals expression.less expression.at_least
    expression.fail
"""
FIELDS = "has_incidents variables tokens work.ordinal work.variables incident.cause incident.closed"
MAX_JOBS = 1000
UUID = re.compile(r"\b\w{8}(-\w{4}){3}-\w{12}\b")
STATUSES: dict[str, Status] = {"ACTIVE": "active", "COMPLETED": "completed"}


class Camunda7Adapter:
    """A context manager. Leaving it removes what it deployed, with its instances and history."""

    times_itself = True  # each request has its limit, and cleaning up must not be cut short

    def __init__(self, url: str) -> None:
        self._rest = Rest(url)
        self._deployments = Deployments(self._rest)
        self._begin()

    def _begin(self) -> None:
        self._instance: str | None = None
        self._now = 0.0
        self._worker = Worker(self._rest, self._deployments)
        self._deadlines: dict[str, float] = {}  # of the engine's jobs, on the tester's clock
        self._incidents: dict[str, str] = {}  # our short name for each of the engine's ids

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._deployments.remove_all()
        finally:
            self._rest.close()

    def hello(self) -> Greeting:
        version = self._rest.get("/version")["version"]
        engine = "Camunda 7" if version.startswith("7.") else "Operaton"
        abilities = frozenset(CAPABILITIES.split()), frozenset(FIELDS.split())
        return Greeting(commands.PROTOCOL_VERSION, engine, version, *abilities)

    def load(self, command: commands.Load) -> Loaded:
        nodes = (node for process in command.processes for node in process.nodes)
        if any(isinstance(node, Task) and node.executions for node in nodes):
            return Loaded("a model cannot compute an external task's retries", declined=True)
        try:
            self._deployments.deploy(command.processes)
        except (UntranslatableError, CamundaRefusedError) as error:
            return Loaded(self._plain(error), declined=True)
        return Loaded()

    def send(self, command: commands.Command) -> Observation:
        try:
            self._apply(command)
        except CamundaRefusedError as error:
            return self.refuse(self._plain(error))
        self._run_until(self._now + getattr(command, "seconds", 0))
        return self._observe(None)

    def refuse(self, reason: str) -> Observation:
        return self._observe(reason)

    def _plain(self, text: object) -> str:
        """The engine's words without what differs from run to run."""
        return UUID.sub("<id>", str(text).replace(self._deployments.prefix, ""))

    def _apply(self, command: commands.Command) -> None:
        rest, prefix = self._rest, self._deployments.prefix
        match command:
            case commands.Start(process, variables) if process in self._deployments.latest:
                if self._instance:
                    self._cancel(failIfNotExists=False)
                self._deployments.remove_superseded()
                self._begin()
                path = f"/process-definition/{self._deployments.latest[process]}/start"
                self._instance = rest.post(path, variables=to_engine(variables))["id"]
            case _ if self._instance is None:
                raise CamundaRefusedError("no instance has been started")
            case commands.Complete() | commands.Fail() | commands.Throw() | commands.Expire():
                self._worker.answer(command, self._now)
            case commands.SendMessage(name, variables):
                rest.post(
                    "/message", messageName=prefix + name, processVariables=to_engine(variables)
                )
            case commands.SendSignal(name, variables):
                rest.post("/signal", name=prefix + name, variables=to_engine(variables))
            case commands.Retry():
                self._retry(command)
            case commands.Cancel(compensate=False):
                self._cancel()
            case commands.Advance():
                pass
            case _:
                raise CamundaRefusedError("the engine has no such command")

    def _cancel(self, **options: bool) -> None:
        self._rest.delete(f"/process-instance/{self._instance}", skipIoMappings=True, **options)

    def _retry(self, command: commands.Retry) -> None:
        """An incident at a call only points to its child's, and it is that one that is retried."""
        ids = {name: id for id, name in self._incidents.items()}
        if command.incident not in ids:
            raise CamundaRefusedError("there is no such incident")
        incident = self._rest.get(f"/incident/{ids[command.incident]}")
        cause = self._rest.get(f"/incident/{incident['rootCauseIncidentId']}")
        for name, value in to_engine(command.variables).items():
            holder = self._holder(name, incident["executionId"])
            self._rest.post(f"/execution/{holder}/localVariables", modifications={name: value})
        if cause["incidentType"] == "failedExternalTask":
            self._worker.retry(cause["configuration"])
        else:
            self._rest.put(f"/job/{cause['configuration']}/retries", retries=1)

    def _holder(self, name: str, execution: str) -> str:
        """The API writes a variable only to a named execution: the nearest that has it."""
        query = {"variableName": name, "processInstanceIdIn": self._instance}
        held = self._rest.all("/variable-instance", "variableName", **query)
        scopes = {each["activityInstanceId"]: each["executionId"] for each in held}
        path = activities.around(
            self._rest.get(f"/process-instance/{self._instance}/activity-instances"), execution
        )
        return str(next((scopes[id] for id in path if id in scopes), self._instance))

    def _run_until(self, end: float) -> None:
        """Stand in for the job executor, and for the passing of time."""
        for _ in range(MAX_JOBS):
            due = min(self._pending(), key=lambda each: each[0], default=None)
            if due is None or due[0] > end:
                self._now = end
                return
            self._now = max(self._now, due[0])
            # A job that fails answers with an error. What that means is in the engine's records.
            with suppress(CamundaRefusedError):
                due[1]()
        raise AdapterError(f"the engine has not come to rest after {MAX_JOBS} jobs")

    def _pending(self) -> Iterator[tuple[float, Callable[[], object]]]:
        """Each deadline, and what to do then. Of those due together the first goes first."""
        for job in self._deployments.jobs():
            wait = _seconds(job["createTime"], job["dueDate"] or job["createTime"])
            deadline = self._deadlines.setdefault(job["id"], self._now + wait)
            yield deadline, partial(self._rest.post, f"/job/{job['id']}/execute")
        for id, deadline in self._worker.back_offs.items():
            yield deadline, partial(self._worker.end_back_off, id)

    def _observe(self, rejected: str | None) -> Observation:
        if self._instance is None:
            return Observation(
                rejected, self._now, "terminated", (), (), False, from_engine({}), ()
            )
        rest, instance = self._rest, self._instance
        status = STATUSES.get(
            rest.get(f"/history/process-instance/{instance}")["state"], "terminated"
        )
        variables = rest.all("/history/variable-instance", "variableName", executionIdIn=instance)
        tokens = []
        if status == "active":
            tree = rest.get(f"/process-instance/{instance}/activity-instances")
            process = self._deployments.processes[tree["processDefinitionId"]]
            tokens = list(activities.tokens_in(tree, process))
        incidents = rest.all("/history/incident", "incidentId", processInstanceId=instance)
        incidents.sort(key=lambda each: each["activityId"] or "")
        views = sorted(map(self._incident, incidents), key=lambda each: int(each.id[1:]))
        with_incidents = rest.get(
            "/process-instance/count", processInstanceIds=instance, withIncident=True
        )
        return Observation(
            rejected=rejected,
            now=self._now,
            status=status,
            work=tuple(self._worker.work()),
            incidents=tuple(views),
            has_incidents=with_incidents["count"] > 0,
            variables=from_engine({each["name"]: each for each in variables}),
            tokens=tuple(sorted(tokens, key=lambda token: (token.node, token.state))),
        )

    def _incident(self, record: dict[str, Any]) -> IncidentView:
        name = self._incidents.setdefault(record["id"], f"i{len(self._incidents) + 1}")
        state: IncidentState = "open"
        if not record["open"]:
            state = "resolved" if record["resolved"] else "overtaken"
        cause = record
        if record["rootCauseIncidentId"] != record["id"]:
            (cause,) = self._rest.get(
                "/history/incident", incidentId=record["rootCauseIncidentId"], maxResults=1
            )
        return IncidentView(
            name, activities.node_of(record), state, cause=self._plain(cause["incidentMessage"])
        )


def _seconds(start: str, end: str) -> int:
    """Rounded, since the engine reads its clock once for each of the two."""
    return round((datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds())
