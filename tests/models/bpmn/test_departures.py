"""Each departure is named at its element, and not at the nearest model that has none."""

from pathlib import Path

import pytest

from support.dialects import aside, boundary, event, flows, processes, tag, throw, undone_by
from unstuck.models.bpmn import parse_bpmn, write_bpmn
from unstuck.models.bpmn.departures import DATA_ASSOCIATIONS, RULES

IN = """<camunda:inputOutput><camunda:inputParameter name="x">${it}</camunda:inputParameter>\
</camunda:inputOutput>"""
OUT = IN.replace("inputParameter", "outputParameter")
RULE = '<camunda:errorEventDefinition id="r" errorRef="E" expression="${true}"/>'
EXTERNAL = 'camunda:type="external" camunda:topic="t"'
COUNTED = tag("multiInstanceLoopCharacteristics", "", "<loopCardinality>2</loopCardinality>")
EACH = '<multiInstanceLoopCharacteristics camunda:collection="all" camunda:elementVariable="it"/>'
IN_TURN = EACH.replace("/>", ' isSequential="true"/>')
FORK = tag("parallelGateway", "f") + flows("f b", "f c")
SENT = '<extensionElements><camunda:in source="x" target="y"/></extensionElements>'
RETURNS = tag(
    "callActivity", "a", extensions='<camunda:out variables="all"/>', attributes='calledElement="q"'
)
RECURSES = tag("callActivity", "r", attributes='calledElement="p"')
SIGNALS = tag(
    "intermediateThrowEvent",
    "a",
    event("signal S", SENT),
)
ERROR_END = throw("a", "error E", "endEvent")


def task(id, *inside, extensions="", attributes=""):
    kind = "serviceTask" if attributes else "userTask"
    return tag(kind, id, *inside, extensions=extensions, attributes=attributes)


def scope(id, *inside, extensions=""):
    return tag("subProcess", id, *inside, extensions=extensions)


def collecting(element):
    loop = f'inputCollection="=items" outputCollection="all" outputElement="{element}"'
    extensions = f"<zeebe:loopCharacteristics {loop}/>"
    return tag("multiInstanceLoopCharacteristics", "", extensions=extensions)


def undoable(id, *inside):
    return task(id, *inside) + undone_by(f"undo_{id}", id) + task(f"undo_{id}")


def conditional(kind):
    condition = "<conditionExpression>=x</conditionExpression>"
    return (
        tag(kind, "a")
        + task("b")
        + tag("sequenceFlow", "ab", condition, attributes='sourceRef="a" targetRef="b"')
    )


def joined(kind, *more):
    return FORK + task("b") + task("c") + tag(kind, "a") + flows("b a", "c a") + "".join(more)


def terminated(outputs):
    paths = task("b", extensions=OUT) + task("c", extensions=outputs)
    return FORK + paths + throw("a", "terminate", "endEvent") + flows("b a")


def associated(source):
    data = '<dataObject id="d" name="d"/><dataObject id="e" name="e"/>'
    return data + task(
        "a", f"<dataOutputAssociation>{source}<targetRef>e</targetRef></dataOutputAssociation>"
    )


# Words of the departure, the dialect, a model that has it at `a`, and a near one that has not.
CASES = [
    (
        "fails the instance",
        8,
        scope("s", ERROR_END) + boundary("b", "s", "error F"),
        scope("s", ERROR_END) + boundary("b", "s", "error E"),
    ),
    (
        "is an incident",
        7,
        task("a", extensions=RULE, attributes=EXTERNAL),
        task("a", extensions=RULE, attributes=EXTERNAL) + boundary("b", "a", "error"),
    ),
    (
        "start here",
        7,
        task("a") + task("b") + tag("task", "c", extensions=OUT) + flows("a b", "a c"),
        task("a") + task("b") + task("c", extensions=OUT) + flows("a b", "a c"),
    ),
    ("that it cancels", 7, terminated(OUT), terminated(OUT.replace('"x"', '"y"'))),
    (
        "one token from each",
        7,
        joined("parallelGateway", boundary("n", "b", "signal S", interrupting=False), flows("n c")),
        joined("parallelGateway"),
    ),
    (
        "still reach it",
        7,
        joined("inclusiveGateway", boundary("n", "b", "signal S")),
        joined("inclusiveGateway"),
    ),
    ("no gateway", 8, conditional("userTask"), conditional("exclusiveGateway")),
    (
        "turns true",
        7,
        task("b") + boundary("a", "b", "condition ${x}", interrupting=False),
        task("b") + boundary("a", "b", "condition ${x}"),
    ),
    (
        "whole activity",
        8,
        task("b", COUNTED) + boundary("a", "b", "condition =x"),
        task("b") + boundary("a", "b", "condition =x"),
    ),
    (
        "stay armed",
        7,
        scope("s", task("b"), aside("e", "signal S")) + boundary("n", "s", "message M"),
        scope("s", task("b"), aside("e", "signal S")) + boundary("n", "s", "error"),
    ),
    (
        "beside it",
        7,
        task("b") + aside("e", "signal S") + aside("f", "error"),
        task("b") + aside("e", "signal S") + aside("f", "message M"),
    ),
    (
        "as it starts",
        7,
        RECURSES + task("b") + task("c") + FORK + aside("e", "error"),
        RECURSES + aside("e", "error"),
    ),
    ("token goes on", 7, SIGNALS + task("b") + boundary("n", "b", "condition ${x}"), SIGNALS),
    ("with an escalation", 7, RETURNS + boundary("n", "a", "condition ${x}"), RETURNS),
    (
        "are hidden",
        7,
        task("a", IN_TURN, extensions=IN) + boundary("n", "a", "signal S"),
        task("a", IN_TURN, extensions=IN),
    ),
    (
        "own signal",
        7,
        throw("a", "signal S") + aside("e", "signal S"),
        throw("a", "signal S") + aside("e", "signal S", interrupting=False),
    ),
    (
        "ends at once",
        7,
        task("b", extensions=OUT) + aside("e", "condition ${x}"),
        task("b", extensions=OUT) + aside("e", "condition ${y}"),
    ),
    ("loop marker", 7, task("a", "<standardLoopCharacteristics/>"), task("a", COUNTED)),
    ("from 0", 8, task("a", COUNTED), task("a")),
    ("so far", 8, task("a", collecting("=it")), task("a", collecting("=count(all)"))),
    ("read once", 7, task("a", IN_TURN), task("a", EACH)),
    (
        "inputs can read",
        7,
        task("a", EACH, extensions=IN),
        task("a", EACH, extensions=IN, attributes=EXTERNAL),
    ),
    (
        "one at a time",
        8,
        undoable("b") + undoable("c") + throw("a", "compensate"),
        undoable("b") + undoable("c") + throw("a", "compensate b"),
    ),
    ("that it undoes", 7, undoable("a", EACH), undoable("a")),
    (
        "does not complete",
        7,
        undoable("a", EACH) + boundary("n", "a", "error"),
        undoable("a", EACH),
    ),
    (
        "that it names",
        7,
        scope("s", undoable("b")) + undone_by("c", "s") + task("c") + throw("a", "compensate s"),
        scope("s", undoable("b")) + throw("a", "compensate s"),
    ),
    (
        "do not run again",
        7,
        scope("a", undoable("b"), extensions=OUT),
        scope("a", undoable("b"), extensions=IN),
    ),
    ("data associations", 8, associated("<sourceRef>d</sourceRef>"), associated("")),
]
EVERY = [DATA_ASSOCIATIONS, *(rule.what for rule in RULES)]


def named(words, dialect, body):
    (process,) = processes(dialect, body)
    return [(each.element, each.line) for each in process.departures if words in each.what]


@pytest.mark.parametrize(
    ("words", "dialect", "departs", "agrees"), CASES, ids=[it[0] for it in CASES]
)
def test_a_departure_is_named_by_element_and_line(words, dialect, departs, agrees):
    assert named(words, dialect, departs) in ([("a", 3)], [("e_start", 3)])
    assert named(words, dialect, agrees) == []


def test_a_signal_whose_variables_can_interrupt_another_listener_is_a_race():
    listener = task("b") + boundary("a", "b", "signal S") + task("c") + flows("a c")
    watcher = boundary("n", "b", "condition ${x}")
    assert named("start here", 7, scope("s", EACH, listener, watcher)) == [("a", 3)]
    assert named("start here", 7, scope("s", EACH, listener)) == []


def test_an_error_that_the_files_own_caller_catches_is_no_departure():
    call = tag("callActivity", "c", attributes='calledElement="child"')
    for catcher, departs in (("error E", False), ("error F", True)):
        _, child = processes(7, call, boundary("b", "c", catcher), child=ERROR_END)
        assert bool(child.departures) == departs


def test_a_file_that_we_wrote_has_no_other_engine_to_depart_from():
    (written,) = parse_bpmn(write_bpmn(processes(8, task("a", COUNTED))).encode())
    assert written.departures == ()


def test_each_departure_has_its_case_and_its_row_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/reference/departures.md").read_text("utf-8")
    assert [what for what in EVERY if sum(case[0] in what for case in CASES) != 1] == []
    assert [what for what in EVERY if f"| {what[0].upper()}{what[1:]}" not in manual] == []
