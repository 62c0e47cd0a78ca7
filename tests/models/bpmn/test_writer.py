import re

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from support.bpmn import read
from unstuck.models import elements as el
from unstuck.models.bpmn import parse_bpmn, write_bpmn
from unstuck.models.builder import ProcessBuilder, for_each, retry_after
from unstuck.models.expressions import feel, juel, literal, script, substitute, xpath
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import ModelError

text = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("\n\t<&"))
names = st.sampled_from(["a", "größe", "two words", "loopCounter"])
flags = st.booleans()
computed = st.sampled_from(
    [
        *map(feel, ["a", "items[loopCounter + 1]", "(loopCounter - 1 /* ordinal */)", " a "]),
        *map(juel, ["${a}", " #{a} b", "=${a}"]),
        xpath("getDataObject('a')"),
        script("=f"),
        substitute(juel("${bean.ready()}"), lambda call_out: juel("${ready}").tree),
    ]
)
awkward = st.sampled_from([None, True, 3, -1, 1.5, "3", "", "=a", "${a}", " a", [1], {"k": "\0"}])
expressions = (
    computed | st.builds(literal, awkward | text) | st.sampled_from([feel("3"), juel("a")])
)
optional = st.none() | expressions
mapping = st.dictionaries(names | st.just("a.b"), expressions, max_size=2)
waits = st.lists(st.floats(0, 1e12) | st.just(60.0), min_size=1, max_size=3).map(tuple)
policies = st.one_of(
    st.none(),
    st.builds(RetryPolicy, st.integers(0, 3), waits, flags),
    st.builds(RetryPolicy, st.integers(0, 3), jitter=flags),
)
messages = st.builds(el.Message, expressions, optional, flags)
signals = st.builds(el.Signal, expressions)
timers = st.builds(el.Timer, computed, st.sampled_from(["duration", "cycle", "date"]))
conditions = st.builds(el.Condition, expressions) | st.builds(
    el.Condition, expressions, st.just(("a", "b")), st.sampled_from(["any", "create", "update"])
)
awaited = st.one_of(messages, signals, conditions, timers, st.just(el.Timer(literal("PT1M"))))
errors = st.builds(el.Error, st.none() | text, st.none() | names, st.none() | names)
escalations = st.builds(el.Escalation, st.none() | text, st.none() | names)
thrown = st.one_of(st.none(), messages, signals, escalations, st.just(el.Compensate()))


def multi_instance(**over):
    common = {"sequential": flags, "completion_condition": optional, **over}
    collected = {"output_element": expressions, "output_collection": names}
    return st.builds(el.MultiInstance, **common) | st.builds(
        el.MultiInstance, **common, **collected
    )


loops = st.one_of(
    st.none(),
    multi_instance(count=expressions),
    multi_instance(collection=expressions, item=st.none() | names),
    st.builds(
        el.StandardLoop, condition=optional, test_before=flags, maximum=st.none() | st.just(2)
    ),
)
NODE = {"name": text, "inputs": mapping, "outputs": mapping, "merge_results": flags}
node_options = st.fixed_dictionaries({}, optional=NODE)
activity_options = st.fixed_dictionaries(
    {"loop": loops, "incident_policy": policies}, optional=NODE
)


def add_activity(draw, b, id, **options):
    options |= draw(activity_options)
    match draw(st.sampled_from(["task", "job", "user", "pass", "receive", "call", "scope"])):
        case "task":
            b.task(id, draw(optional), **options)
        case "job":
            b.job(id, draw(optional), retries=draw(optional), policy=draw(policies), **options)
        case "user":
            details = ("assignee", "candidate_groups", "due_date", "form_key")
            b.user_task(id, **{name: draw(optional) for name in details}, **options)
        case "pass":
            b.pass_through(id, **options)
        case "receive":
            b.receive(id, draw(messages), **options)
        case "call":
            options |= {"pass_all": draw(flags), "arguments": draw(mapping)}
            options |= {"return_all": draw(flags), "returns": draw(mapping)}
            options |= {"returns_on_error": draw(flags)}
            b.call(id, draw(expressions), **options)
        case "scope":
            with b.sub_process(id, **options):
                add_activity(draw, b.start(f"{id}_start"), f"{id}_inner")


def add_step(draw, b, id):
    other = f"{id}_other"
    match draw(st.sampled_from(["boundary", "undo", "events", "choice", "race", "link", "aside"])):
        case "boundary":
            add_activity(draw, b, id)
            trigger = draw(awaited | errors | escalations)
            interrupting = isinstance(trigger, el.Error) or draw(flags)
            b.boundary(other, trigger, on=id, interrupting=interrupting, **draw(node_options))
        case "undo":
            add_activity(draw, b, id)
            add_activity(draw, b, other, compensates=id)
            b.throw(f"{id}_throw", el.Compensate(id))
        case "events":
            b.catch(id, draw(awaited), **draw(node_options)).throw(other, draw(thrown))
        case "choice":
            draw(st.sampled_from([b.exclusive, b.inclusive]))(id).otherwise().end()
            b.at(id).when(draw(expressions)).parallel(other)
        case "race":
            b.event_gateway(id).catch(other, draw(awaited))
        case "link":
            b.throw(id, el.Link(id)).catch(other, el.Link(id))
        case "aside":
            with b.event_sub_process(id):
                b.start(other, draw(awaited | escalations), interrupting=draw(flags))


@st.composite
def processes(draw, id):
    b = ProcessBuilder(id, draw(text)).start(trigger=draw(st.none() | awaited))
    for number in range(draw(st.integers(1, 3))):
        add_step(draw, b, f"link_{number}")
    process = b.end(result=draw(thrown | errors | st.just(el.Terminate()))).build()
    nodes, flows = (tuple(draw(st.permutations(it))) for it in (process.nodes, process.flows))
    return evolve(process, nodes=nodes, flows=flows)


@given(processes("parent"), processes("child"))
def test_what_is_written_reads_back_equal(parent, child):
    assert parse_bpmn(write_bpmn([parent, child]).encode()) == (parent, child)


def test_it_speaks_camunda_8_where_it_can():
    b = ProcessBuilder("p").job(
        "a",
        "charge",
        retries=3,
        inputs={"n": "=loopCounter"},
        loop=for_each("item", "=items"),
        incident_policy=retry_after(60),
    )
    xml = write_bpmn([b.build()])
    assert '<zeebe:taskDefinition type="charge" retries="3"/>' in xml
    assert 'inputCollection="=items"' in xml
    assert 'source="=(loopCounter - 1 /* ordinal */)"' in xml
    assert 'unstuck:incidentRetry="PT60S"' in xml
    assert xml.count(" unstuck:") == 1


def test_a_name_that_xml_cannot_hold():
    with pytest.raises(ModelError, match="cannot be written as XML"):
        write_bpmn([ProcessBuilder("p").task("a", name="\0").build()])


def test_the_ids_that_a_reader_makes_up_are_written_as_the_schema_allows():
    process = read(
        """<transaction id="t">
          <task id="a"/><sequenceFlow sourceRef="a" targetRef="b"/>
          <endEvent id="b"><cancelEventDefinition/></endEvent>
        </transaction>
        <boundaryEvent id="c" attachedToRef="t"><cancelEventDefinition/></boundaryEvent>"""
    )
    written = write_bpmn([process])
    assert all(re.fullmatch(r"[a-z][\w-]*", id) for id in re.findall(' id="(.*?)"', written))
    assert parse_bpmn(written.encode()) == (process,)
