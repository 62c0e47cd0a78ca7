import pytest

from unstuck.analysis.inputs import StandIn, made_up_variables, stand_in
from unstuck.models.elements import CallActivity, CatchEvent, Flow, StartEvent, Task, Timer
from unstuck.models.expressions import ExpressionError, feel, literal, parse, script
from unstuck.models.process import Process


def deciding(*conditions, id="p"):
    flows = tuple(
        Flow(id=f"f{at}", source="s", target="t", condition=condition, line=7)
        for at, condition in enumerate(conditions)
    )
    return Process(id, (StartEvent("s"), Task("t")), flows)


def calling(callee, **fields):
    return Process("p", (CallActivity("call", callee=callee, line=3, **fields),))


@pytest.mark.parametrize(
    ("condition", "kind", "what", "variable"),
    [
        (parse("${stock.has(order)}"), "function", "stock.has()", "stock_has()"),
        (parse("${clock().isLate()}"), "function", "clock().isLate()", "clock_isLate()"),
        (feel("in stock(order)"), "function", "in stock()", "in_stock()"),
        (script("f0.condition"), "script", "f0.condition", "f0_condition()"),
    ],
)
def test_a_call_out_becomes_a_variable_and_fails_without_it(condition, kind, what, variable):
    [process], stand_ins = stand_in([deciding(condition)])
    assert stand_ins == (StandIn(kind, what, "p", "f0", 7, variable),)
    assert made_up_variables([process])[variable][:2] == (True, False)
    rewritten = process.flows[0].condition
    assert rewritten.evaluate({variable: False}) is False
    with pytest.raises(ExpressionError):
        rewritten.evaluate({})


def test_calls_share_an_outcome_only_if_their_arguments_are_the_same():
    sources = ["${stock.has(a)}", "${!stock.has(a)}", "${stock.has(b)}"]
    _, stand_ins = stand_in([deciding(*map(parse, sources))])
    assert [each.variable for each in stand_ins] == ["stock_has()", "stock_has()", "stock_has(2)"]


def test_an_outcome_has_the_type_of_its_place():
    wait = CatchEvent("wait", trigger=Timer(script("wait.duration")))
    processes, _ = stand_in([Process("p", (wait,))])
    assert made_up_variables(processes) == {"wait_duration()": ("PT5M", "PT1H")}


def test_a_model_that_needs_nothing_is_unchanged():
    given = (calling(literal("child")), deciding(feel("{f: function(x) x, r: f(a)}.r"), id="child"))
    assert stand_in(given) == (given, ())


def test_a_callee_that_was_not_given_is_one_task():
    [_, stub], stand_ins = stand_in([calling(literal("billing"))])
    assert stand_ins == (StandIn("callee", "billing", "p", "call", 3),)
    assert (stub.id, sum(isinstance(node, Task) for node in stub.nodes)) == ("billing", 1)


@pytest.mark.parametrize("source", ["=name", "${name}"])
def test_a_computed_callee_is_a_given_model_or_else_the_stub(source):
    [caller, _, stub], _ = stand_in([calling(parse(source)), deciding(id="child")])
    callee = caller.nodes[0].callee
    named = [callee.evaluate({"name": name}) for name in ("child", "unheard of", None)]
    assert named == ["child", stub.id, None]
    assert None not in made_up_variables([caller])["name"][:1]


def test_outcomes_reach_a_child_that_is_passed_nothing():
    child = deciding(parse("${stock.has(a)}"), id="child")
    [caller, _], _ = stand_in([calling(literal("child"), pass_all=False), child])
    [passed] = caller.nodes[0].arguments
    assert (passed.target, passed.source.evaluate({"stock_has()": True})) == ("stock_has()", True)
