"""What cannot be run is refused with its cause and place, and is never skipped."""

import pytest

from support.bpmn import document, extended, read
from unstuck.models.bpmn import parse_bpmn, read_bpmn
from unstuck.models.bpmn.document import MAX_FILE_BYTES, MAX_TAGS
from unstuck.models.process import ModelError

CANCEL_END = '<endEvent id="a"><cancelEventDefinition/></endEvent>'
CANCEL_BOUNDARY = '<boundaryEvent id="b" attachedToRef="t"><cancelEventDefinition/></boundaryEvent>'


def zeebe_input(source, target="x"):
    line = f'<zeebe:input source="{source}" target="{target}"/>'
    return extended("task", f"<zeebe:ioMapping>{line}</zeebe:ioMapping>")


REFUSED = {
    r"complexGateway 'a' \('Vote'\) is not supported": '<complexGateway id="a" name="Vote"/>',
    "adHocSubProcess 'a'": '<adHocSubProcess id="a"/>',
    "servicetask 'a' is not supported": '<task id="b"/><servicetask id="a"/>',
    "camunda:errorEventDefinition of": extended("serviceTask", "<camunda:errorEventDefinition/>"),
    "zeebe:calledElement of task": extended("task", "<zeebe:calledElement/>"),
    "unstuck:incidentRetries": '<task id="a" unstuck:incidentRetries="PT1M"/>',
    "cannot wait '5 min'": '<task id="a" unstuck:incidentRetry="5 min"/>',
    "not a whole number": extended("serviceTask", '<zeebe:taskDefinition type="t" retries="x"/>'),
    "camunda:skipExpression": '<userTask id="a" camunda:skipExpression="${skip}"/>',
    "startQuantity='2'": '<task id="a" startQuantity="2"/>',
    "neither true nor false": '<task id="a" isForCompensation="maybe"/>',
    "has no topic": '<serviceTask id="a" camunda:type="external"/>',
    "only one": '<endEvent id="a"><errorEventDefinition/><signalEventDefinition/></endEvent>',
    "what it waits for": '<intermediateCatchEvent id="a"/>',
    "error 'z', which does not": '<endEvent id="a"><errorEventDefinition errorRef="z"/></endEvent>',
    "ends at 'z'": '<task id="a"/><sequenceFlow id="f" sourceRef="a" targetRef="z"/>',
    "default flow 'z'": '<exclusiveGateway id="a" default="z"/>',
    "cannot be read": zeebe_input("=1 +"),
    "sets loopCounter": zeebe_input("=loopCounter", "loopCounter"),
    "needs an association": '<task id="t"/>' + CANCEL_BOUNDARY.replace("cancel", "compensate"),
    "variableMappingClass": '<callActivity id="a" camunda:variableMappingClass="X"/>',
    "triggerable": '<serviceTask id="a" camunda:class="X" camunda:triggerable="true"/>',
    "zeebe:publishMessage": extended("sendTask", '<zeebe:publishMessage correlationKey="=k"/>'),
    "name them": """<startEvent id="a" camunda:async="true"><timerEventDefinition><timeCycle>
        0 0 9 ? * 2</timeCycle></timerEventDefinition></startEvent>""",
    "only the whole of 'x'": '<dataObject id="d" name="x"/><task id="a"><dataOutputAssociation>'
    "<targetRef>d</targetRef><assignment><from>1</from><to>getDataObject('x')/part</to>"
    "</assignment></dataOutputAssociation></task>",
    "cancel event, which is not supported here": CANCEL_END,
    "no cancel boundary": f'<transaction id="t">{CANCEL_END}</transaction>',
    "parallel": f'<transaction id="t"><task id="c"/>{CANCEL_END}</transaction>{CANCEL_BOUNDARY}',
}


@pytest.mark.parametrize("problem", REFUSED)
def test_elements(problem):
    with pytest.raises(ModelError, match=f"^p.bpmn:3: .*{problem}"):
        read(REFUSED[problem])


def test_what_a_process_refers_to_is_accounted_for_too():
    throw = '<endEvent id="a"><signalEventDefinition signalRef="s"/></endEvent>'
    signal = '<signal id="s" camunda:scope="processInstance"/>'
    with pytest.raises(ModelError, match="signal 's' has camunda:scope='processInstance'"):
        read(throw, signal)
    read(throw, signal.replace("processInstance", "global"))
    read('<task id="a"/>', signal)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "p.bpmn:1: not well-formed XML"),
        (document("<task>"), "p.bpmn:4: not well-formed XML"),
        ("<html/>", "p.bpmn:1: not BPMN 2.0"),
        (document("").replace("true", "false"), 'p.bpmn:2: .* set isExecutable="true"'),
        (document(""), "p.bpmn:2: process 'p' is empty"),
        (document("", '<process id="p" isExecutable="true"/>'), "same id as another process"),
        (" " * (MAX_FILE_BYTES + 1), "over the limit of 10 MB"),
        (document("<task/>" * MAX_TAGS), "over the limit of 300,000 XML tags"),
        (document("<subProcess>" * 5000 + "</subProcess>" * 5000), "p.bpmn:3: .*depth"),
    ],
    ids=lambda text: text[-30:],
)
def test_files(text, problem):
    with pytest.raises(ModelError, match=problem):
        parse_bpmn(text.encode(), "p.bpmn")


def test_a_missing_file(tmp_path):
    with pytest.raises(ModelError, match=r"absent\.bpmn: cannot be read: No such file"):
        read_bpmn(tmp_path / "absent.bpmn")


def test_entities_are_never_read(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("hidden")
    doctype = f'<!DOCTYPE definitions [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    text = doctype + document('<task id="a"><documentation>&e;</documentation></task>')
    with pytest.raises(ModelError, match="entities and external DTDs are never read"):
        parse_bpmn(text.encode())


def test_a_task_stands_in_for_an_ad_hoc_sub_process_only_on_request():
    tools = '<serviceTask id="tool"/><completionCondition>=done</completionCondition>'
    agent = '<zeebe:taskDefinition type="agent"/><zeebe:adHoc outputCollection="r"/>'
    late = "<timerEventDefinition><timeDuration>PT1M</timeDuration></timerEventDefinition>"
    body = extended("adHocSubProcess", agent, 'ordering="Parallel"', tools)
    file = document(f'{body}<boundaryEvent id="b" attachedToRef="a">{late}</boundaryEvent>')
    with pytest.raises(ModelError, match="3: adHocSubProcess 'a' is not supported"):
        parse_bpmn(file.encode())
    (process,) = parse_bpmn(file.encode(), stand_ins=True)
    assert list(process.by_id) == ["a", "b"]
    assert (process.by_id["a"].mode, process.by_id["a"].handler.text) == ("job", "agent")
    (note,) = process.not_executed
    assert (note.element, note.line) == ("a", 3)
    assert "a task stands in" in note.what


def test_a_draft_is_read_leniently_and_only_on_request():
    file = document(
        '<complexGateway id="g"/><intermediateCatchEvent id="c" name="Reply"/>'
        '<intermediateCatchEvent id="t"><timerEventDefinition><timeDuration>two weeks'
        '</timeDuration></timerEventDefinition></intermediateCatchEvent><sendTask id="s"/>'
        '<sequenceFlow sourceRef="g" targetRef="c">'
        "<conditionExpression>is it urgent?</conditionExpression></sequenceFlow>"
    )
    with pytest.raises(ModelError, match="complexGateway 'g' is not supported"):
        parse_bpmn(file.encode(), stand_ins=True)
    draft = file.replace(' isExecutable="true"', "").encode()
    with pytest.raises(ModelError, match="is not executable"):
        parse_bpmn(draft)
    (process,) = parse_bpmn(draft, stand_ins=True)
    assert process.draft
    assert process.flows[0].condition is None
    assert process.by_id["c"].trigger.name.text == "Reply"
    assert process.by_id["t"].trigger.when.text == "t.duration"
    assert process.by_id["s"].sends
