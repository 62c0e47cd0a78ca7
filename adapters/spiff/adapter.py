"""The protocol's commands as calls on a workflow's tasks. An incident is a task in state ERROR."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta, tzinfo
from importlib.metadata import version
from itertools import count
from typing import Any
from unittest.mock import patch

from SpiffWorkflow import TaskState
from SpiffWorkflow.bpmn import BpmnEvent, BpmnWorkflow
from SpiffWorkflow.bpmn.parser import BpmnParser
from SpiffWorkflow.bpmn.script_engine import PythonScriptEngine
from SpiffWorkflow.bpmn.serializer import BpmnWorkflowSerializer
from SpiffWorkflow.bpmn.specs import defaults as specs
from SpiffWorkflow.bpmn.specs import event_definitions as events
from SpiffWorkflow.exceptions import SpiffWorkflowException
from SpiffWorkflow.task import Task

from unstuck.adapters.dialect import UntranslatableError
from unstuck.adapters.spiff.model import spiff_bpmn
from unstuck.invariants.adapter import AdapterError
from unstuck.models import commands
from unstuck.models.observation import Greeting, IncidentView, Loaded, Observation, Status, WorkView
from unstuck.models.values import freeze_variables, thaw

CAPABILITIES = """
    clock restart retry retry.variables resolve resolve.variables cancel message signal
    task.in_process task.user task.pass task.receive sub_process call non_interrupting
    gateway.exclusive gateway.parallel gateway.inclusive
    catch.timer catch.message catch.signal
    boundary.timer boundary.message boundary.signal boundary.error boundary.escalation
    throw.none throw.signal throw.escalation end.error end.escalation end.terminate
    iteration.parallel iteration.sequential iteration.loop iteration.test_before
    iteration.on_task iteration.on_sub_process iteration.on_call
    iteration.collection iteration.count iteration.output iteration.completion_condition
    expression.literal expression.name expression.equals expression.less expression.at_least
    expression.fail
"""
FIELDS = "work.ordinal work.variables"
MAX_STEPS = 2000
EPOCH = datetime(2030, 1, 1, tzinfo=UTC)
# A timer fires only once its deadline is past, so the engine's clock runs this much ahead.
TICK = timedelta(microseconds=1)


class SpiffRefusedError(Exception):
    pass


def _raised_to_the_host() -> AbstractContextManager[None]:
    """The engine raises a model's failures, of any type. Its tasks show what came of them."""
    return suppress(Exception)


class _HandsOutWork(PythonScriptEngine):  # type: ignore[misc]
    def execute(self, task: Task, script: str, external_context: Any = None) -> bool | None:
        """None leaves the task STARTED, for its outcome to be reported later."""
        return True if script == "pass" else None


class SpiffAdapter:
    def __init__(self) -> None:
        self._specs: dict[str, Any] = {}
        self._begin(None)

    def _begin(self, workflow: BpmnWorkflow | None) -> None:
        self._workflow: Any = workflow
        self._now, self._clock = 0.0, EPOCH
        self._numbers = count(1)
        self._work: dict[object, str] = {}  # by the task's id
        self._incidents: dict[object, str] = {}  # likewise

    def hello(self) -> Greeting:
        abilities = frozenset(CAPABILITIES.split()), frozenset(FIELDS.split())
        engine = "SpiffWorkflow"
        return Greeting(commands.PROTOCOL_VERSION, engine, version(engine), *abilities)

    def load(self, command: commands.Load) -> Loaded:
        loaded: dict[str, Any] = {}
        try:
            for process in command.processes:
                parser = BpmnParser()
                parser.add_bpmn_xml(spiff_bpmn(process).getroottree())
                found = parser.find_all_specs()
                if found.keys() & loaded.keys():
                    raise UntranslatableError("sub-processes of two processes share an id")
                loaded |= found
        except (UntranslatableError, SpiffWorkflowException) as error:
            return Loaded(str(error), declined=True)
        self._specs = loaded
        return Loaded()

    def send(self, command: commands.Command) -> Observation:
        with patch.object(events.timer, "datetime", self._datetime()):
            try:
                self._apply(command)
            except SpiffRefusedError as error:
                return self.refuse(str(error))
            self._run_until(self._now + getattr(command, "seconds", 0))
        return self._observe(None)

    def refuse(self, reason: str) -> Observation:
        return self._observe(reason)

    def _datetime(self) -> type[datetime]:
        class Virtual(datetime):
            @classmethod
            def now(cls, tz: tzinfo | None = None) -> Any:
                return self._clock

        return Virtual

    def _apply(self, command: commands.Command) -> None:
        workflow, variables = self._workflow, thaw(getattr(command, "variables", None)) or {}
        match command:
            case commands.Start(process) if process in self._specs:
                self._begin(BpmnWorkflow(self._specs[process], dict(self._specs), _HandsOutWork()))
                self._workflow.get_next_task(state=TaskState.READY).set_data(**variables)
            case _ if workflow is None:
                raise SpiffRefusedError("no instance has been started")
            case commands.Complete(name) | commands.Fail(name):
                task = self._task(name, self._work, TaskState.STARTED | TaskState.READY)
                del self._work[task.id]
                task.data.update(variables)
                with _raised_to_the_host():
                    task.error() if isinstance(command, commands.Fail) else task.complete()
            case commands.Retry(name) | commands.Resolve(name):
                task = self._task(name, self._incidents, TaskState.ERROR)
                task.data.update(variables)
                with _raised_to_the_host():
                    task.run() if isinstance(command, commands.Retry) else task.complete()
            case commands.SendMessage(name):
                message = BpmnEvent(events.MessageEventDefinition(name), variables)
                try:
                    workflow.send_event(message)
                except SpiffWorkflowException as error:
                    raise SpiffRefusedError(error) from None
            case commands.SendSignal(name):
                workflow.catch(BpmnEvent(events.SignalEventDefinition(name), variables))
            case commands.Cancel(compensate=False):
                workflow.cancel()
            case commands.Restart():
                serializer = BpmnWorkflowSerializer()
                self._workflow = serializer.deserialize_json(serializer.serialize_json(workflow))
                self._workflow.script_engine = _HandsOutWork()
            case commands.Advance():
                pass
            case _:
                raise SpiffRefusedError("the engine has no such command")

    def _task(self, name: str, names: dict[object, str], states: int) -> Task:
        for task in self._tasks(states):
            if names.get(task.id) == name:
                return task
        raise SpiffRefusedError("no task is in the state for that")

    def _tasks(self, states: int) -> list[Task]:
        """The engine's own filter would pass over the failed iterations of a running activity."""
        return [task for task in self._workflow.get_tasks() if task.has_state(states)]

    def _run_until(self, end: float) -> None:
        self._step()
        last = EPOCH + timedelta(seconds=end)
        while due := [
            each for each in self._deadlines() if self._clock <= each < last + 1000 * TICK
        ]:
            self._clock = min(due) + TICK
            self._step()
        self._now, self._clock = end, max(self._clock, last)

    def _deadlines(self) -> Iterator[datetime]:
        for event in self._workflow.waiting_events():
            if event.event_type == "DurationTimerEventDefinition" and event.value:
                yield datetime.fromisoformat(event.value)

    def _step(self) -> None:
        """An exception cuts the engine's steps short, so it is asked until it takes no more."""
        steps, before = 0, -1

        def count_step(_: Task) -> None:
            nonlocal steps
            if (steps := steps + 1) > MAX_STEPS:
                raise AdapterError  # this only makes the engine stop

        while before < steps <= MAX_STEPS:
            before = steps
            with _raised_to_the_host():
                self._workflow.refresh_timers()
            with _raised_to_the_host():
                self._workflow.do_engine_steps(will_complete_task=count_step)
        if steps > MAX_STEPS:
            raise AdapterError(f"the engine has not come to rest after {MAX_STEPS} steps")

    def _observe(self, rejected: str | None) -> Observation:
        workflow = self._workflow
        if workflow is None:
            return Observation(rejected, self._now, "terminated", (), ())
        status: Status = "completed" if workflow.success else "terminated"
        offered = [
            task
            for task in self._tasks(TaskState.STARTED | TaskState.READY)
            if isinstance(task.task_spec, specs.ScriptTask | specs.UserTask)
        ]
        incidents = [
            IncidentView(self._name(task, self._incidents, "i"), task.task_spec.bpmn_id, "open")
            for task in self._tasks(TaskState.ERROR)
        ]
        work = tuple(map(self._work_view, offered))
        status = status if workflow.completed else "active"
        return Observation(rejected, self._now, status, work, tuple(incidents))

    def _name(self, task: Task, names: dict[object, str], kind: str) -> str:
        if task.id not in names:
            names[task.id] = f"{kind}{next(self._numbers)}"
        return names[task.id]

    def _work_view(self, task: Task) -> WorkView:
        around = [task]
        while (parent := around[-1].workflow.parent_task_id) is not None:
            around.append(self._workflow.get_task_from_id(parent))
        calls = (
            each.task_spec for each in around if isinstance(each.task_spec, specs.CallActivity)
        )
        process = next((call.spec for call in calls), self._workflow.spec.name)
        places = (each.task_spec.task_info(each) for each in around)
        ordinals = (place.get("instance", place.get("iteration")) for place in places)
        ordinal = next((each for each in ordinals if each is not None), None)
        counter = {} if ordinal is None else {"loopCounter": ordinal}
        name, seen = self._name(task, self._work, "w"), freeze_variables(counter | task.data)
        return WorkView(name, process, task.task_spec.bpmn_id, ordinal, seen)
