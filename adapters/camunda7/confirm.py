"""Each difference of Camunda 7 and Operaton, shown through the REST API alone.

    python confirm.py http://localhost:8080/engine-rest [NAME ...]

It needs httpx, and a test server whose job executor is off. It prints each one that it confirms.
"""

import inspect
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from secrets import token_hex
from typing import Any

import httpx

DIFFERENCES: list[Callable[[], None]] = []
difference = DIFFERENCES.append
OWN = f"confirm{token_hex(6)}"
api = httpx.Client(timeout=20)


def call(method: str, path: str, **request: Any) -> Any:
    reply = api.request(method, path, **request).raise_for_status()
    return reply.json() if reply.content else None


def get(path: str, **query: str) -> Any:
    return call("GET", path, params=query)


def deploy(key: str, elements: str, *paths: str) -> None:
    """Each path is ids joined by sequence flows. `start` and `end` are there already."""
    flows = "".join(
        f'<sequenceFlow id="f{at}_{a}" sourceRef="{a}" targetRef="{b}"/>'
        for at, path in enumerate(paths)
        for a, b in pairwise(path.split())
    )
    xml = f"""<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="x"
        xmlns:c="http://camunda.org/schema/1.0/bpmn">
      <error id="E" errorCode="E"/><message id="M" name="{OWN}"/>
      <signal id="S" name="${{execution.getVariable('unset')}}"/>
      <process id="{OWN}{key}" isExecutable="true" c:historyTimeToLive="1">
        <startEvent id="start"/><endEvent id="end"/>{flows}{elements}</process></definitions>"""
    call(
        "POST", "/deployment/create", data={"deployment-source": OWN}, files={"m": ("m.bpmn", xml)}
    )


def start(elements: str, *paths: str) -> str:
    deploy("main", elements, *paths)
    return str(call("POST", f"/process-definition/key/{OWN}main/start", json={})["id"])


def task(id: str, inner: str = "", attributes: str = "") -> str:
    external = f'c:type="external" c:topic="{OWN}"'
    return f'<serviceTask id="{id}" {external} {attributes}>{inner}</serviceTask>'


def tasks() -> list[str]:
    return sorted(each["activityId"] for each in get("/external-task", topicName=OWN))


def lock(node: str, ms: int = 60_000) -> str:
    id = get("/external-task", topicName=OWN, activityId=node)[0]["id"]
    call("POST", f"/external-task/{id}/lock", json={"workerId": "w", "lockDuration": ms})
    return f"/external-task/{id}"


def report(path: str, outcome: str, **body: object) -> bool:
    """Whether the engine accepted it."""
    return api.post(f"{path}/{outcome}", json={"workerId": "w", **body}).is_success


def state(instance: str) -> str:
    return str(get(f"/history/process-instance/{instance}")["state"])


def incidents(instance: str) -> list[str]:
    found = get("/history/incident", processInstanceId=instance)
    return sorted(word for each in found for word in ("open", "resolved", "deleted") if each[word])


def undoable(id: str, inner: str = "") -> str:
    return f"""{task(id, inner)}{task(f"undo_{id}", attributes='isForCompensation="true"')}
      <boundaryEvent id="on_{id}" attachedToRef="{id}">
        <compensateEventDefinition/></boundaryEvent>"""


def associations(*ids: str) -> str:
    return "".join(f'<association sourceRef="on_{id}" targetRef="undo_{id}"/>' for id in ids)


FORK = '<parallelGateway id="fork"/>'
UNDO = '<intermediateThrowEvent id="undo"><compensateEventDefinition/></intermediateThrowEvent>'
TIMER = """<boundaryEvent id="late" attachedToRef="a">
  <timerEventDefinition><timeDuration>PT1H</timeDuration></timerEventDefinition></boundaryEvent>"""


@difference
def new_incident_each_time() -> None:
    """Setting retries resolves the incident at once, and failing again creates another."""
    instance = start(task("a"), "start a end")
    path = lock("a")
    report(path, "failure", retries=0)
    call("PUT", f"{path}/retries", json={"retries": 1})
    assert incidents(instance) == ["resolved"]
    report(lock("a"), "failure", retries=0)
    assert incidents(instance) == ["open", "resolved"]


@difference
def late_outcome_accepted() -> None:
    """Until another worker locks the task, the last one can still complete it, also after it has
    reported a failure or its lock has run out."""
    instance = start(task("a") + task("b"), "start a b end")
    path = lock("a")
    report(path, "failure", retries=0)
    assert incidents(instance) == ["open"]
    assert report(path, "complete")
    path = lock("b", ms=1)
    time.sleep(0.01)
    assert report(path, "complete")
    assert state(instance) == "COMPLETED"


@difference
def worker_owns_retries() -> None:
    """An external task has no retries or waits but those that its worker sets, and a lock that
    runs out costs none."""
    start(task("a"), "start a end")
    path = lock("a", ms=1)
    time.sleep(0.01)
    assert get(path)["retries"] is None
    assert len(get("/external-task", topicName=OWN, notLocked="true")) == 1


@difference
def uncaught_error_ends_execution() -> None:
    """By default a BPMN error that nothing catches ends its execution, with no incident."""
    instance = start(task("a") + task("b"), "start a b end")
    report(lock("a"), "bpmnError", errorCode="E")
    assert (tasks(), incidents(instance), state(instance)) == ([], [], "COMPLETED")


@difference
def uncaught_error_end_is_plain() -> None:
    """By default an error end event that nothing catches acts as a plain end event."""
    instance = start('<endEvent id="e"><errorEventDefinition errorRef="E"/></endEvent>', "start e")
    assert state(instance) == "COMPLETED"


@difference
def child_keeps_its_incident() -> None:
    """A failed child stays alive and holds the incident. The call has one that points to it, and a
    retry resumes the same child."""
    deploy("child", task("a") + task("b"), "start a b end")
    instance = start(f'<callActivity id="call" calledElement="{OWN}child"/>', "start call end")
    report(lock("a"), "complete")
    path = lock("b")
    report(path, "failure", retries=0)
    assert incidents(instance) == incidents(get(path)["processInstanceId"]) == ["open"]
    call("PUT", f"{path}/retries", json={"retries": 1})
    assert tasks() == ["b"]


@difference
def call_mirrors_each_incident() -> None:
    """A call has one incident for each that its child has."""
    deploy("child", FORK + task("a") + task("b"), "start fork a end", "fork b end")
    instance = start(f'<callActivity id="call" calledElement="{OWN}child"/>', "start call end")
    for node in "ab":
        report(lock(node), "failure", retries=0)
    assert incidents(instance) == ["open", "open"]


@difference
def collection_is_read_again() -> None:
    """A sequence evaluates its collection anew for each iteration."""
    loop = """<multiInstanceLoopCharacteristics isSequential="true"
      c:collection="${items}" c:elementVariable="item"/>"""
    instance = start(task("first") + task("a", loop), "start first a end")
    report(lock("first"), "complete", variables={"items": {"value": ["x", "y"]}})
    report(lock("a"), "complete", variables={"items": {"value": ["p", "q"]}})
    (item,) = get("/variable-instance", processInstanceIdIn=instance, variableName="item")
    assert item["value"] == "q"


@difference
def failure_rolls_back() -> None:
    """An expression that fails on the way out of a node rolls the transaction back. The caller gets
    the error, the task stays as it was, and there is no incident."""
    output = (
        '<c:inputOutput><c:outputParameter name="x">${unset}</c:outputParameter></c:inputOutput>'
    )
    instance = start(task("a", f"<extensionElements>{output}</extensionElements>"), "start a end")
    assert not report(lock("a"), "complete")
    assert (tasks(), incidents(instance)) == (["a"], [])


@difference
def entry_is_one_transaction() -> None:
    """A node is entered in one transaction, so while that fails none of its boundaries is armed."""
    inputs = '<c:inputOutput><c:inputParameter name="x">${unset}</c:inputParameter></c:inputOutput>'
    a = task("a", f"<extensionElements>{inputs}</extensionElements>", 'c:asyncBefore="true"')
    instance = start(a + TIMER, "start a end", "late end")
    (job,) = get("/job", processInstanceId=instance)
    for _ in range(job["retries"]):
        api.post(f"/job/{job['id']}/execute")
    assert incidents(instance) == ["open"]
    assert get("/job", processInstanceId=instance, timers="true") == []


@difference
def join_counts_tokens() -> None:
    """A parallel join counts the tokens that have arrived, by whichever flows they came."""
    nodes = FORK + '<parallelGateway id="join"/>' + task("a") + task("b") + task("after")
    start(nodes, "start fork a join after end", "fork a", "fork b join")
    report(lock("a"), "complete")
    report(lock("a"), "complete")
    assert tasks() == ["after", "b"]


@difference
def inclusive_join_not_woken() -> None:
    """An inclusive join is tested only when a token arrives, so it goes on waiting for one that a
    boundary has taken elsewhere."""
    nodes = FORK + '<inclusiveGateway id="join"/>' + task("a") + task("b") + task("after") + TIMER
    instance = start(nodes, "start fork a join after end", "fork b join", "late end")
    report(lock("b"), "complete")
    call("POST", f"/job/{get('/job', processInstanceId=instance)[0]['id']}/execute")
    assert (tasks(), state(instance)) == ([], "ACTIVE")


@difference
def terminate_is_completion() -> None:
    """An instance that reaches a terminate end event is recorded as completed."""
    instance = start('<endEvent id="t"><terminateEventDefinition/></endEvent>', "start t")
    assert state(instance) == "COMPLETED"


@difference
def message_must_be_unambiguous() -> None:
    """A message that two executions wait for is refused."""
    nodes = FORK + '<receiveTask id="a" messageRef="M"/><receiveTask id="b" messageRef="M"/>'
    start(nodes, "start fork a end", "fork b end")
    assert api.post("/message", json={"messageName": OWN}).status_code == 400


@difference
def null_name_subscribes() -> None:
    """A signal whose name evaluates to null is waited for like any other, with no incident."""
    wait = """<intermediateCatchEvent id="a">
      <signalEventDefinition signalRef="S"/></intermediateCatchEvent>"""
    instance = start(wait, "start a end")
    assert [
        each["eventName"] for each in get("/event-subscription", processInstanceId=instance)
    ] == [None]


@difference
def handlers_run_together() -> None:
    """Compensation starts every handler at once, without waiting for the one before."""
    start(undoable("a") + undoable("b") + UNDO + associations("a", "b"), "start a b undo end")
    report(lock("a"), "complete")
    report(lock("b"), "complete")
    assert tasks() == ["undo_a", "undo_b"]


@difference
def unfinished_set_not_compensated() -> None:
    """Completed iterations are compensated only once their whole activity has completed."""
    loop = """<multiInstanceLoopCharacteristics isSequential="true">
      <loopCardinality>2</loopCardinality></multiInstanceLoopCharacteristics>"""
    nodes = FORK + undoable("a", loop) + task("b") + task("after") + UNDO + associations("a")
    start(nodes, "start fork a end", "fork b undo after end")
    report(lock("a"), "complete")
    report(lock("b"), "complete")
    assert tasks() == ["a", "after"]


@difference
def default_flow_not_found() -> None:
    """A multi-instance activity with a default flow cannot complete: the engine says that it cannot
    find that flow."""
    loop = """<multiInstanceLoopCharacteristics>
      <loopCardinality>1</loopCardinality></multiInstanceLoopCharacteristics>"""
    start(task("a", loop, 'default="f0_a"'), "start a end")
    assert "ENGINE-02005" in api.post(f"{lock('a')}/complete", json={"workerId": "w"}).text


@difference
def cause_is_the_last_error() -> None:
    """An incident's message is the worker's last error alone. The topic is on the external task,
    and the number of tries is in its history."""
    instance = start(task("a"), "start a end")
    report(lock("a"), "failure", retries=0, errorMessage="down")
    (incident,) = get("/incident", processInstanceId=instance)
    assert incident["incidentMessage"] == "down"


@difference
def completion_condition_drops_a_failure() -> None:
    """A true completion condition cancels a failed iteration too, and deletes its incident."""
    loop = """<multiInstanceLoopCharacteristics><loopCardinality>2</loopCardinality>
      <completionCondition>${true}</completionCondition></multiInstanceLoopCharacteristics>"""
    instance = start(task("a", loop), "start a end")
    report(lock("a"), "failure", retries=0)
    (other,) = get("/external-task", topicName=OWN, withRetriesLeft="true")
    path = f"/external-task/{other['id']}"
    call("POST", f"{path}/lock", json={"workerId": "w", "lockDuration": 60_000})
    report(path, "complete")
    assert (state(instance), incidents(instance)) == ("COMPLETED", ["deleted"])


@difference
def outputs_are_mapped_on_cancel() -> None:
    """An activity's output mapping runs when a boundary cancels it too. If the mapping fails, so
    does the boundary's timer job, and the activity goes on."""
    output = '<c:outputParameter name="x">${unset}</c:outputParameter>'
    mapping = f"<extensionElements><c:inputOutput>{output}</c:inputOutput></extensionElements>"
    instance = start(task("a", mapping) + TIMER, "start a end", "late end")
    (timer,) = get("/job", processInstanceId=instance)
    assert api.post(f"/job/{timer['id']}/execute").is_error
    assert tasks() == ["a"]


@difference
def compensable_scope_cannot_map() -> None:
    """A sub-process with an output mapping and compensable work within it cannot complete: the
    engine meets a null pointer."""
    output = '<c:inputOutput><c:outputParameter name="x">1</c:outputParameter></c:inputOutput>'
    sub = f"""<subProcess id="sub"><extensionElements>{output}</extensionElements>
      <startEvent id="in"/><sequenceFlow id="on" sourceRef="in" targetRef="a"/>
      {undoable("a")}{associations("a")}</subProcess>"""
    start(sub, "start sub end")
    assert "NullPointer" in api.post(f"{lock('a')}/complete", json={"workerId": "w"}).text


if __name__ == "__main__":
    api.base_url = httpx.URL(sys.argv[1])
    for show in DIFFERENCES:
        if show.__name__ in (sys.argv[2:] or [show.__name__]):
            try:
                show()
            finally:
                for deployment in get("/deployment", source=OWN):
                    options = {"cascade": True, "skipIoMappings": True}
                    call("DELETE", f"/deployment/{deployment['id']}", params=options)
            print(f"{show.__name__}:", *str(inspect.getdoc(show)).split())
