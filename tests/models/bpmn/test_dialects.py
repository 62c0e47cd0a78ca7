"""What each dialect's way of saying a thing is read as."""

import pytest
from attrs import evolve

from support.bpmn import CAMUNDA, extended, read
from unstuck.models import elements as el
from unstuck.models.expressions import feel, juel, literal, script, xpath
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import ModelError
from unstuck.models.values import freeze_variables

EXTERNAL = 'camunda:type="external" camunda:topic="pay"'


def node(*args, **kwargs):
    """Without what Camunda 7 sets on every activity, which `test_camunda7.py` runs."""
    return evolve(read(*args, **kwargs).by_id["a"], partial_results=False)


def lines(**sources):
    return tuple(el.Assignment(target, source) for target, source in sources.items())


def time_cycle(text):
    return f"<camunda:failedJobRetryTimeCycle>{text}</camunda:failedJobRetryTimeCycle>"


def io_mapping(kind, source, target="x"):
    line = f'<zeebe:{kind} source="{source}" target="{target}"/>'
    return f"<zeebe:ioMapping>{line}</zeebe:ioMapping>"


@pytest.mark.parametrize(
    ("xml", "mode", "handler"),
    [
        ('<serviceTask id="a"/>', "in_process", None),
        ('<sendTask id="a" camunda:class="x.Y"/>', "in_process", literal("x.Y")),
        ('<serviceTask id="a" camunda:expression="${b.c()}"/>', "in_process", literal("${b.c()}")),
        (f'<businessRuleTask id="a" {EXTERNAL}/>', "job", literal("pay")),
        (
            extended("endEvent", "", rest=f"<messageEventDefinition {EXTERNAL}/>"),
            "job",
            literal("pay"),
        ),
        (extended("scriptTask", '<zeebe:taskDefinition type="=kind"/>'), "job", feel("kind")),
        ('<userTask id="a"/>', "user", None),
        ('<manualTask id="a"/>', "pass", None),
        ('<subProcess id="a"/>', "pass", None),
    ],
)
def test_who_does_the_work(xml, mode, handler):
    assert node(xml) == el.Task("a", mode=mode, handler=handler)


@pytest.mark.parametrize(
    "namespace",
    ["http://operaton.org/schema/1.0/bpmn", "http://flowable.org/bpmn", "http://activiti.org/bpmn"],
)
def test_camunda_7s_relatives(namespace):
    task = node('<serviceTask id="a" x:class="Y"/>', namespaces=f'xmlns:x="{namespace}"')
    assert task.handler == literal("Y")


@pytest.mark.parametrize(
    ("retries", "policy", "executions"),
    [
        ("3", RetryPolicy(2, jitter=True), None),
        ("0", RetryPolicy(0, jitter=True), None),
        ("", None, None),
        ("=n", None, feel("n")),
    ],
)
def test_camunda_8_retries(retries, policy, executions):
    task = node(extended("serviceTask", f'<zeebe:taskDefinition type="t" retries="{retries}"/>'))
    assert (task.job_policy, task.executions) == (policy, executions)


@pytest.mark.parametrize(
    ("text", "policy"),
    [("R3/PT5M", RetryPolicy(2, (300,))), ("PT1S, PT1M", RetryPolicy(2, (1, 60)))],
)
def test_a_time_cycle_is_the_job_policy_or_else_the_incident_policy(text, policy):
    job = node(extended("serviceTask", time_cycle(text), EXTERNAL))
    other = node(extended("serviceTask", time_cycle(text)))
    assert (job.job_policy, job.incident_policy) == (policy, None)
    assert (other.job_policy, other.incident_policy) == (None, policy)


def test_incident_retry():
    task = node('<userTask id="a" unstuck:incidentRetry="PT1M,PT5M"/>')
    assert task.incident_policy == RetryPolicy(2, (60, 300))


def test_camunda_8_outputs_replace_the_results():
    task = node(extended("userTask", io_mapping("output", "=y")))
    assert (task.outputs, task.merge_results) == (lines(x=feel("y")), False)
    task = node(extended("userTask", io_mapping("input", "${text}")))
    assert (task.inputs, task.merge_results) == (lines(x=literal("${text}")), True)


def test_camunda_7_parameters():
    process = read(
        extended(
            "userTask",
            """<camunda:inputOutput>
            <camunda:inputParameter name="text">=1</camunda:inputParameter>
            <camunda:inputParameter name="empty"/>
            <camunda:inputParameter name="list">
              <camunda:list><camunda:value>v</camunda:value></camunda:list></camunda:inputParameter>
            <camunda:inputParameter name="map"><camunda:map>
              <camunda:entry key="k">${v}</camunda:entry></camunda:map></camunda:inputParameter>
            <camunda:outputParameter name="out">
              <camunda:script scriptFormat="groovy">1</camunda:script></camunda:outputParameter>
            </camunda:inputOutput>""",
        )
    )
    task = process.by_id["a"]
    assert task.inputs == lines(
        text=literal("=1"),
        empty=literal(None),
        list=literal(["v"]),
        map=literal({}),
        **{"map.k": juel("${v}")},
    )
    assert (task.outputs, task.merge_results) == (lines(out=script("a.out")), True)
    assert [it.what for it in process.not_executed] == ["camunda:script"]


def test_a_feel_script_is_a_mapping():
    task = node(extended("scriptTask", '<zeebe:script expression="=n + 1" resultVariable="m"/>'))
    assert (task.mode, task.outputs) == ("pass", lines(m=feel("n + 1")))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("items[loopCounter]", "first"),
        ("2 * loopCounter", 2),
        ("for n in 1..loopCounter return n", (1,)),
        ("abs(loopCounter - 1)", 0),
        ("`loopCounter`", 1),
        ("&quot;loopCounter&quot;", "loopCounter"),
        ("{loopCounter: 7}.loopCounter", 7),
        ("myloopCounter", 9),
    ],
)
def test_camunda_8_expressions_count_iterations_from_1(text, value):
    (line,) = node(extended("userTask", io_mapping("input", f"={text}"))).inputs
    first_iteration = {"items": ["first", "second"], "loopCounter": 0, "myloopCounter": 9}
    assert line.source.evaluate(freeze_variables(first_iteration)) == value


def test_which_variables_cross_a_call():
    plain = '<callActivity id="a" calledElement="child"/>'
    child = el.CallActivity("a", callee=literal("child"))
    assert node(plain) == child
    closed = node(plain, namespaces=CAMUNDA)
    assert (closed.pass_all, closed.return_all) == (False, False)

    listed = '<camunda:in variables="all"/><camunda:out source="s" target="t"/>'
    call = node(extended("callActivity", listed, 'calledElement="child"'))
    assert (call.pass_all, call.return_all, call.returns) == (True, False, lines(t=feel("s")))

    assert node(extended("callActivity", '<zeebe:calledElement processId="child"/>')) == child
    called = """<zeebe:calledElement processId="child"
        propagateAllParentVariables="false" propagateAllChildVariables="false"/>"""
    call = node(extended("callActivity", called + io_mapping("input", "=x + 1")))
    assert (call.pass_all, call.merge_results, call.arguments) == (False, False, lines(x=feel("x")))


def multi_instance(inner, attributes=""):
    kind = "multiInstanceLoopCharacteristics"
    return f"<{kind} {attributes}>{inner}</{kind}>"


def test_multi_instance():
    def loop(*args):
        read = node(f'<userTask id="a">{multi_instance(*args)}</userTask>').loop
        return evolve(read, exposes=(), keeps_locals=False)

    each = el.MultiInstance(collection=feel("items"), item="item")
    zeebe = '<zeebe:loopCharacteristics inputCollection="=items" inputElement="item"/>'
    assert loop(f"<extensionElements>{zeebe}</extensionElements>") == each
    assert loop("", 'camunda:collection="items" camunda:elementVariable="item"') == each
    assert loop('<loopDataInputRef>items</loopDataInputRef><inputDataItem name="item"/>') == each
    assert loop("<loopCardinality> 5 </loopCardinality>", 'isSequential="true"') == (
        el.MultiInstance(count=literal(5), sequential=True)
    )
    assert loop("").count == script("a.count")


def test_the_standards_data_references():
    def association(kind, source, target):
        ends = f"<sourceRef>{source}</sourceRef><targetRef>{target}</targetRef>"
        return f"<data{kind}Association>{ends}</data{kind}Association>"

    loop = multi_instance(
        """<loopDataInputRef>in</loopDataInputRef><loopDataOutputRef>out</loopDataOutputRef>
        <inputDataItem id="i" name="item"/><outputDataItem id="o" name="price"/>"""
    )
    task = node(f"""<dataObject id="d1" name="items"/><dataObject id="d2" name="prices"/>
        <dataObject id="d3" name="Tax rate"/><dataObjectReference id="r3" dataObjectRef="d3"/>
        <userTask id="a"><ioSpecification>
          <dataInput id="in"/><dataInput id="in2" name="tax"/><dataOutput id="out"/>
        </ioSpecification>{association("Input", "d1", "in")}{association("Input", "r3", "in2")}
        {association("Output", "out", "d2")}{loop}</userTask>""")
    assert (task.inputs, task.outputs) == (lines(tax=feel("`Tax rate`")), ())
    assert task.loop == el.MultiInstance(
        collection=feel("items"),
        item="item",
        output_element=feel("price"),
        output_collection="prices",
    )


@pytest.mark.parametrize(
    ("attributes", "text", "condition"),
    [
        ("", "\n = a >\n 1 ", feel("a > 1")),
        ("", "<![CDATA[ ${a < 1} ]]>", juel("${a < 1}")),
        ("", "#{a<!-- why -->b}", juel("#{ab}")),
        ("", "getDataObject('a')", xpath("getDataObject('a')")),
        ('language="https://www.omg.org/spec/DMN/20191111/FEEL/"', "a", feel("a")),
        ('language="groovy"', "a.b()", script("f.conditionExpression")),
        ("", " ", None),
    ],
)
def test_conditions(attributes, text, condition):
    process = read(f"""<task id="a"/><task id="b"/><sequenceFlow id="f" sourceRef="a" targetRef="b">
        <conditionExpression {attributes}>{text}</conditionExpression></sequenceFlow>""")
    assert process.flows[0].condition == condition


@pytest.mark.parametrize(
    ("definition", "trigger"),
    [
        (
            '<messageEventDefinition messageRef="tns:m"/>',
            el.Message(literal("paid"), feel("id"), per_process=True),
        ),
        ('<signalEventDefinition signalRef="s"/>', el.Signal(literal("stop"))),
        ('<errorEventDefinition errorRef="e" camunda:errorCodeVariable="c"/>', el.Error("E1", "c")),
        (
            "<conditionalEventDefinition><condition>${a}</condition></conditionalEventDefinition>",
            el.Condition(juel("${a}"), ("a",), eager=True),
        ),
        ("<escalationEventDefinition/>", el.Escalation()),
        ("<eventDefinitionRef>t</eventDefinitionRef>", el.Timer(literal("R2/PT1M"), "cycle")),
        ("<timerEventDefinition/>", el.Timer(script("a.duration"))),
    ],
)
def test_triggers(definition, trigger):
    shared = """<signal id="s" name="stop"/><error id="e" errorCode="E1"/>
        <message id="m" name="paid"><extensionElements>
          <zeebe:subscription correlationKey="=id"/></extensionElements></message>
        <timerEventDefinition id="t"><timeCycle>R2/PT1M</timeCycle></timerEventDefinition>"""
    event = f'<boundaryEvent id="a" attachedToRef="host">{definition}</boundaryEvent>'
    assert node(f'{event}<userTask id="host"/>', shared).trigger == trigger


def test_camunda_7_takes_an_undeclared_error_as_its_code():
    end = '<endEvent id="a"><errorEventDefinition errorRef="E2"/></endEvent>'
    assert node(end, namespaces=CAMUNDA).result == el.Error("E2")


def test_compensation():
    process = read("""<userTask id="a"/><userTask id="undo"/>
        <boundaryEvent id="b" attachedToRef="a"><compensateEventDefinition/></boundaryEvent>
        <association sourceRef="b" targetRef="undo"/>""")
    assert process.nodes == (
        el.Task("a", mode="user", compensated_by="undo"),
        el.Task("undo", mode="user", for_compensation=True),
    )


def test_a_cancelled_transaction_compensates_and_leaves_by_its_boundary():
    process = read("""<transaction id="t"><endEvent id="a"><cancelEventDefinition/></endEvent>
        </transaction>
        <boundaryEvent id="b" attachedToRef="t"><cancelEventDefinition/></boundaryEvent>""")
    (flow,) = process.outgoing["a"]
    assert process.by_id["a"].result == el.Compensate()
    assert process.by_id[flow.target].result == process.by_id["b"].trigger


def test_decoration_is_accepted_and_code_is_named():
    process = read(
        '<laneSet><lane id="l"/></laneSet><textAnnotation id="n"/>\n'
        + extended(
            "userTask",
            '<camunda:formData/><t:colour/><camunda:taskListener class="X"/><t:onEntry-script/>',
            'camunda:assignee="demo" xmlns:t="urn:tool" t:size="2"',
        )
    )
    assert [(it.what, it.element, it.line) for it in process.not_executed] == [
        ("camunda:taskListener", "a", 4),
        ("other:onEntry-script", "a", 4),
    ]


@pytest.mark.parametrize("attribute", ["type", "modelerTemplate", "retries"])
def test_an_attribute_of_a_mapping_block_is_named_and_changes_nothing(attribute):
    mapping = io_mapping("input", "=1").replace(">", f' {attribute}="7">', 1)
    process = read(extended("serviceTask", mapping))
    assert process.nodes == read(extended("serviceTask", io_mapping("input", "=1"))).nodes
    assert [(it.what, it.element) for it in process.not_executed] == [(attribute, "a")]


@pytest.mark.parametrize("attribute", ["class", "delegateExpression", "expression"])
def test_a_delegate_on_a_user_task_is_named_and_a_person_still_does_the_work(attribute):
    process = read(f'<userTask id="a" camunda:{attribute}="${{x}}"/>')
    assert process.nodes == read('<userTask id="a"/>', namespaces=CAMUNDA).nodes
    assert [it.what for it in process.not_executed] == [f"camunda:{attribute}"]


@pytest.mark.parametrize(
    "xml",
    [
        '<userTask id="a" camunda:skipExpression="${x}"/>',
        '<callActivity id="a" calledElement="c" camunda:expression="${x}"/>',
        '<serviceTask id="a" type="http"/>',
    ],
)
def test_an_attribute_is_ignored_only_where_its_engine_is_known_to_ignore_it(xml):
    with pytest.raises(ModelError, match="which is not supported"):
        read(xml)


def test_flows_with_no_id_may_join_the_same_two_nodes():
    flows = '<sequenceFlow sourceRef="a" targetRef="b"/>' * 3
    process = read(f'<parallelGateway id="a"/><task id="b"/>{flows}')
    assert [flow.id for flow in process.flows] == ["a->b", "a->b#2", "a->b#3"]


def test_camunda_7_returns_variables_with_an_error_too():
    out = '<camunda:out source="s" target="t"/>'
    assert node(extended("callActivity", out, 'calledElement="child"')).returns_on_error
    assert not node(
        extended("callActivity", '<zeebe:calledElement processId="c"/>')
    ).returns_on_error


def signal_throw(payload, own=""):
    definition = f"<extensionElements>{payload}</extensionElements>"
    return extended(
        "endEvent", own, rest=f"<signalEventDefinition>{definition}</signalEventDefinition>"
    )


def test_a_signal_sends_the_payload_that_camunda_7_lists():
    assert node(signal_throw('<camunda:in source="s" target="t"/>')).inputs == lines(t=feel("s"))
    parameter = '<camunda:inputParameter name="n">1</camunda:inputParameter>'
    own = f"<camunda:inputOutput>{parameter}</camunda:inputOutput>"
    local = signal_throw('<camunda:in variables="all" local="true"/>', own)
    assert node(local).inputs == lines(n=literal("1"))
    with pytest.raises(ModelError, match="input parameters that it does not send"):
        node(signal_throw("", own))
    with pytest.raises(ModelError, match="sends all variables"):
        node(signal_throw('<camunda:in variables="all"/>'))


def conditional(attributes="", extension=""):
    inner = f"<extensionElements>{extension}</extensionElements><condition>=n > 1</condition>"
    definition = f"<conditionalEventDefinition {attributes}>{inner}</conditionalEventDefinition>"
    return node(f'<intermediateCatchEvent id="a">{definition}</intermediateCatchEvent>').trigger


def test_a_condition_watches_the_variables_of_its_filter():
    test = feel("n > 1")
    assert conditional('camunda:variableEvents="create, update"') == el.Condition(test, eager=True)
    named = 'camunda:variableName="n" camunda:variableEvents="update, delete"'
    assert conditional(named) == el.Condition(test, ("n",), "update", eager=True)
    zeebe = '<zeebe:conditionalFilter variableNames="n, m" variableEvents="create"/>'
    assert conditional(extension=zeebe) == el.Condition(test, ("n", "m"), "create", eager=True)
    with pytest.raises(ModelError, match="can only be created or updated"):
        conditional('camunda:variableName="n" camunda:variableEvents="delete"')
    with pytest.raises(ModelError, match="does not say which"):
        conditional('camunda:variableEvents="create"')


JBPM = 'xmlns:tns="http://www.jboss.org/drools" expressionLanguage="http://www.mvel.org/2.0"'


def test_a_condition_in_the_files_own_script_language_is_a_call_out():
    flow = '<sequenceFlow id="f" sourceRef="a" targetRef="b"><conditionExpression>ready'
    body = f'<task id="a"/><task id="b"/>{flow}</conditionExpression></sequenceFlow>'
    process = read(body, namespaces='expressionLanguage="http://groovy.codehaus.org/"')
    assert process.flows[0].condition == script("f.conditionExpression")
    assert [each.element for each in process.not_executed] == ["f"]


def test_a_jbpm_work_item_is_work_and_is_assigned_text():
    body = """<task id="a" tns:taskName="Email">
        <ioSpecification><dataInput id="in" name="subject"/></ioSpecification>
        <dataInputAssociation><targetRef>in</targetRef>
        <assignment><from>Urgent</from><to>in</to></assignment></dataInputAssociation></task>"""
    task = node(body, namespaces=JBPM)
    assert (task.mode, task.handler) == ("in_process", literal("Email"))
    assert task.inputs == lines(subject=literal("Urgent"))


def test_jbpm_names_a_signal_in_its_reference():
    end = '<endEvent id="a"><signalEventDefinition signalRef="Yes"/></endEvent>'
    assert node(end, namespaces=JBPM).result == el.Signal(literal("Yes"))


def jbpm_timer(kind, text):
    definition = f"<timerEventDefinition><{kind}>{text}</{kind}></timerEventDefinition>"
    event = f'<intermediateCatchEvent id="a">{definition}</intermediateCatchEvent>'
    return node(event, namespaces=JBPM).trigger.when


@pytest.mark.parametrize(
    ("kind", "text", "meaning"),
    [
        ("timeDuration", "500ms", "PT0.5S"),
        ("timeDuration", "10000", "PT10S"),
        ("timeDuration", "1d 2h 3m 4s 5ms", "PT93784.005S"),
        ("timeDuration", "PT5M", "PT5M"),
        ("timeCycle", "1m", "R/PT60S"),
        ("timeCycle", "1m###60s", "R/PT60S"),
    ],
)
def test_jbpm_times(kind, text, meaning):
    assert jbpm_timer(kind, text) == literal(meaning)


def test_a_jbpm_cycle_whose_delay_is_not_its_period_is_refused():
    with pytest.raises(ModelError, match="cannot use the timer '1s###1m'"):
        jbpm_timer("timeCycle", "1s###1m")


def test_a_user_tasks_details_are_read_in_both_dialects():
    attributes = 'camunda:assignee="${boss}" camunda:candidateGroups="a,b" camunda:dueDate="${(}"'
    process = read(f'<userTask id="a" {attributes} camunda:formKey="f"/>')
    task = process.by_id["a"]
    assert (task.assignee, task.candidate_groups) == (juel("${boss}"), literal("a,b"))
    assert (task.due_date, task.form_key) == (None, literal("f"))
    assert [each.what for each in process.not_executed] == ["unreadable dueDate"]
    task = node(
        extended(
            "userTask",
            '<zeebe:assignmentDefinition assignee="=boss" candidateUsers="x"/>'
            '<zeebe:taskSchedule dueDate="=due"/><zeebe:formDefinition formId="f"/>',
        )
    )
    assert (task.assignee, task.due_date, task.form_key) == (
        feel("boss"),
        feel("due"),
        literal("f"),
    )
