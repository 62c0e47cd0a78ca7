"""Each difference of SpiffWorkflow, shown through its own API alone.

    python confirm.py [NAME ...]

It needs SpiffWorkflow. It prints each one that it confirms.
"""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import Any

from SpiffWorkflow import TaskState
from SpiffWorkflow.bpmn import BpmnEvent, BpmnWorkflow
from SpiffWorkflow.bpmn.parser import BpmnParser
from SpiffWorkflow.bpmn.specs.event_definitions import MessageEventDefinition
from SpiffWorkflow.exceptions import SpiffWorkflowException, TaskNotFoundException

DIFFERENCES: list[Callable[[], None]] = []
difference = DIFFERENCES.append


def start(elements: str, *paths: str, **data: object) -> Any:
    """Each path is ids joined by sequence flows. `start` and `end` are there already."""
    flows = "".join(
        f'<sequenceFlow id="f{at}_{a}" sourceRef="{a}" targetRef="{b}"/>'
        for at, path in enumerate(paths)
        for a, b in pairwise(path.split())
    )
    parser = BpmnParser()
    parser.add_bpmn_str(f"""<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
      <error id="E" name="E" errorCode="E"/><message id="M" name="M"/>
      <process id="main" isExecutable="true">
        <startEvent id="start"/><endEvent id="end"/>{flows}{elements}</process>
      <process id="child" isExecutable="true">
        <startEvent id="in"/><scriptTask id="inner"><script>1 / 0</script></scriptTask>
        <sequenceFlow id="on" sourceRef="in" targetRef="inner"/></process></definitions>""")
    workflow = BpmnWorkflow(parser.get_spec("main"), parser.get_subprocess_specs("main"))
    workflow.get_next_task(state=TaskState.READY).set_data(**data)
    step(workflow)
    return workflow


def step(workflow: Any) -> None:
    while workflow.get_next_task(state=TaskState.READY, manual=False):
        with suppress(SpiffWorkflowException):
            workflow.do_engine_steps()


def tasks(workflow: Any, state: int) -> list[Any]:
    return [task for task in workflow.get_tasks() if task.state == state]


def ids(workflow: Any, state: int) -> list[str]:
    return sorted(task.task_spec.bpmn_id for task in tasks(workflow, state))


def finish(workflow: Any, id: str, **data: object) -> None:
    task = next(each for each in tasks(workflow, READY) if each.task_spec.bpmn_id == id)
    task.set_data(**data)
    task.run()
    step(workflow)


def users(names: str) -> str:
    return "".join(f'<userTask id="{id}"/>' for id in names.split())


def each_of(inner: str, sequential: str = "false") -> str:
    loop = f'multiInstanceLoopCharacteristics isSequential="{sequential}"'
    return f'<userTask id="a"><{loop}>{inner}</multiInstanceLoopCharacteristics></userTask>'


READY, ERROR = TaskState.READY, TaskState.ERROR
FAILS = '<scriptTask id="a"><script>mended</script></scriptTask>'
FORK = '<parallelGateway id="fork"/>'
ITEMS = '<loopDataInputRef>items</loopDataInputRef><inputDataItem id="item"/>'
OUTPUT = '<loopDataOutputRef>results</loopDataOutputRef><outputDataItem id="result"/>'
BOUNDARY = """<boundaryEvent id="stop" attachedToRef="a">
  <messageEventDefinition messageRef="M"/></boundaryEvent>"""
CHOICE = """<exclusiveGateway id="choice"/><sequenceFlow id="yes" sourceRef="choice" targetRef="b">
  <conditionExpression>flag</conditionExpression></sequenceFlow>"""


@difference
def no_incident_record() -> None:
    """A failure is only a task's state, ERROR. Running the task again or completing it leaves no
    trace of the failure."""
    workflow = start(FAILS, "start a end")
    (task,) = tasks(workflow, ERROR)
    task.set_data(mended=True)
    task.run()
    assert ids(workflow, ERROR) == []


@difference
def failed_task_is_finished() -> None:
    """ERROR counts as finished, so a boundary, a terminate end or a cancel leaves a failed task as
    it is, and it can still be run or completed afterwards."""
    workflow = start(FAILS + BOUNDARY + users("b after"), "start a b end", "stop after end")
    workflow.send_event(BpmnEvent(MessageEventDefinition("M"), {}))
    step(workflow)
    assert (ids(workflow, READY), ids(workflow, ERROR)) == (["after"], ["a"])
    workflow.cancel()
    (task,) = tasks(workflow, ERROR)
    task.complete()
    assert task.state == TaskState.COMPLETED


@difference
def child_keeps_its_failure() -> None:
    """A task that fails in a called process stays there. The call goes on waiting."""
    workflow = start('<callActivity id="call" calledElement="child"/>', "start call end")
    assert (ids(workflow, ERROR), ids(workflow, TaskState.STARTED)) == (["inner"], ["call"])


@difference
def data_belongs_to_a_branch() -> None:
    """Each task has its own copy of the data, so a failed task does not see what a parallel branch
    writes later."""
    workflow = start(FORK + FAILS + users("b"), "start fork a end", "fork b end")
    finish(workflow, "b", mended=True)
    assert "mended" not in tasks(workflow, ERROR)[0].data


@difference
def failure_between_tasks_is_raised() -> None:
    """An expression that fails as a node is entered, or between iterations, is raised to the
    caller. No task goes to ERROR."""
    workflow = start(each_of("<loopCardinality>1 / 0</loopCardinality>"), "start a end")
    assert (ids(workflow, READY), ids(workflow, ERROR), workflow.completed) == ([], [], False)
    loop = "<loopCardinality>1</loopCardinality><completionCondition>1 / 0</completionCondition>"
    workflow = start(each_of(loop) + users("b"), "start a b end")
    with suppress(SpiffWorkflowException):
        finish(workflow, "a")
    assert (ids(workflow, READY), ids(workflow, ERROR), workflow.completed) == ([], [], False)


@difference
def conditions_are_python() -> None:
    """A condition is true or false as Python has it, so None is false and no failure."""
    choice = CHOICE.replace('id="choice"', 'id="choice" default="f1_choice"', 1)
    workflow = start(choice + users("b c"), "start choice", "choice c end", "b end", flag=None)
    assert (ids(workflow, READY), ids(workflow, ERROR)) == (["c"], [])


@difference
def acts_are_not_checked() -> None:
    """The engine does as its host says: it completes a gateway that could not choose or an
    iteration that has no output, and cancels a workflow that has completed."""
    workflow = start(CHOICE + users("b"), "start choice", "b end", flag=False)
    (gateway,) = tasks(workflow, ERROR)
    gateway.complete()
    assert gateway.state == TaskState.COMPLETED
    workflow = start(each_of(ITEMS + OUTPUT), "start a end", items=["x"])
    (iteration,) = tasks(workflow, READY)
    with suppress(SpiffWorkflowException):  # it says so, but only afterwards
        iteration.complete()
    assert iteration.state == TaskState.COMPLETED
    workflow = start("", "start end")
    assert (workflow.completed, workflow.success) == (True, True)
    workflow.cancel()
    assert not workflow.success


@difference
def uncaught_error_end_is_plain() -> None:
    """An error end event that nothing catches acts as a plain end event. The error is queued for
    the host."""
    workflow = start('<endEvent id="e"><errorEventDefinition errorRef="E"/></endEvent>', "start e")
    assert (workflow.completed, workflow.success, len(workflow.get_events())) == (True, True, 1)


@difference
def terminate_is_completion() -> None:
    """A workflow that reaches a terminate end event is completed, with success."""
    workflow = start('<endEvent id="t"><terminateEventDefinition/></endEvent>', "start t")
    assert (workflow.completed, workflow.success) == (True, True)


@difference
def terminate_misses_a_new_branch() -> None:
    """A branch that begins in the same step as a terminate end still has its first task run."""
    nodes = '<endEvent id="t"><terminateEventDefinition/></endEvent>'
    nodes += '<scriptTask id="b"><script>ran = True</script></scriptTask>'
    workflow = start(FORK + nodes, "start fork t", "fork b end")
    (b,) = workflow.get_tasks(spec_name="b")
    assert b.data == {"ran": True}


@difference
def message_goes_to_all() -> None:
    """A message goes to every task that waits for it."""
    waits = '<receiveTask id="a" messageRef="M"/><receiveTask id="b" messageRef="M"/>'
    workflow = start(FORK + waits + users("c d"), "start fork a c end", "fork b d end")
    workflow.send_event(BpmnEvent(MessageEventDefinition("M"), {}))
    step(workflow)
    assert ids(workflow, READY) == ["c", "d"]


@difference
def inclusive_join_passes_a_failure() -> None:
    """An inclusive join does not wait for a task in ERROR."""
    nodes = FORK + FAILS + '<inclusiveGateway id="join"/>' + users("b after")
    workflow = start(nodes, "start fork a join after end", "fork b join")
    finish(workflow, "b")
    assert (ids(workflow, READY), ids(workflow, ERROR)) == (["after"], ["a"])


@difference
def sequence_needs_an_output() -> None:
    """With no output collection, a sequence merges the first iteration's item into the activity's
    data, and then raises that the item already exists."""
    workflow = start(each_of(ITEMS, sequential="true"), "start a end", items=["x", "y"])
    raised = ""
    try:
        finish(workflow, "a")
    except SpiffWorkflowException as error:
        raised = str(error)
    assert "item already exists" in raised


@difference
def output_item_must_be_new() -> None:
    """A multi-instance activity does not start if a variable has its output item's name. That is
    raised to the caller."""
    workflow = start(each_of(ITEMS + OUTPUT), "start a end", items=["x"], result="old")
    assert (ids(workflow, READY), ids(workflow, ERROR), workflow.completed) == ([], [], False)


@difference
def no_iteration_after_a_boundary() -> None:
    """A multi-instance activity straight after a boundary event does not start. The engine raises
    "Attempt to add non-predicted child to predicted task"."""
    nodes = each_of("<loopCardinality>1</loopCardinality>") + BOUNDARY.replace('"a"', '"b"')
    workflow = start(nodes + users("b"), "start b end", "stop a end")
    workflow.send_event(BpmnEvent(MessageEventDefinition("M"), {}))
    raised = ""
    try:
        workflow.do_engine_steps()
    except SpiffWorkflowException as error:
        raised = str(error)
    assert "non-predicted child" in raised


@difference
def join_drops_a_started_scope() -> None:
    """A parallel gateway that two flows from one node reach can drop a sub-process that it has
    started. Every later step then raises that its task is not found, until a restart."""
    sub = """<subProcess id="sub"><startEvent id="s"/><userTask id="a"/><endEvent id="e"/>
      <sequenceFlow id="s1" sourceRef="s" targetRef="a"/>
      <sequenceFlow id="s2" sourceRef="a" targetRef="e"/></subProcess>"""
    nodes = users("first") + '<parallelGateway id="twice"/>' + FORK + sub
    workflow = start(nodes, "start first twice fork sub end", "twice fork end")
    tasks(workflow, READY)[0].run()
    raised = []
    for _ in range(3):
        try:
            workflow.do_engine_steps()
        except TaskNotFoundException as error:
            raised.append(error)
    assert len(raised) == 3


@difference
def completion_condition_passes_a_failure() -> None:
    """A true completion condition completes the activity although an iteration is in ERROR."""
    loop = "<loopCardinality>2</loopCardinality><completionCondition>True</completionCondition>"
    workflow = start(each_of(loop) + users("b"), "start a b end")
    tasks(workflow, READY)[0].error()
    finish(workflow, "a")
    assert ids(workflow, READY) == ["b"]


@difference
def outputs_in_order_of_finishing() -> None:
    """Outputs are appended to a list as iterations finish, so a retried one comes last."""
    workflow = start(each_of(ITEMS + OUTPUT), "start a end", items=["x", "y"])
    for task in reversed(tasks(workflow, READY)):
        task.set_data(result=task.data["item"])
        task.run()
    step(workflow)
    assert workflow.data["results"] == ["y", "x"]


if __name__ == "__main__":
    for show in DIFFERENCES:
        if show.__name__ in (sys.argv[1:] or [show.__name__]):
            show()
            print(f"{show.__name__}:", *str(inspect.getdoc(show)).split())
