import json

import pytest
from hypothesis import given

from support.corpus import corpus_files, needs_corpus
from support.expressions import sources
from unstuck.analysis.inputs import made_up_variables, satisfying, stand_in
from unstuck.models.bpmn import read_bpmn
from unstuck.models.builder import ProcessBuilder, repeat
from unstuck.models.elements import (
    Assignment,
    CallActivity,
    CatchEvent,
    EndEvent,
    Flow,
    Message,
    MultiInstance,
    StartEvent,
    Task,
    Timer,
)
from unstuck.models.expressions import feel, literal, parse
from unstuck.models.process import ModelError, Process
from unstuck.models.values import thaw


def model(*nodes, conditions=(), id="p"):
    flows = tuple(
        Flow(id=f"f{at}", source="start", target="end", condition=parse(condition))
        for at, condition in enumerate(conditions)
    )
    return Process(id, (StartEvent("start"), *nodes, EndEvent("end")), flows)


def made_up(*processes):
    found = made_up_variables(processes)
    return {name: [thaw(value) for value in values] for name, values in found.items()}


def goes_both_ways(condition, candidates):
    return None not in (
        satisfying(condition, candidates),
        satisfying(condition, candidates, lambda value: value is False),
    )


@pytest.mark.parametrize(
    "condition",
    [
        "=approved",
        '=status = "open" and not(urgent)',
        "=total > 100 and total <= 500",
        "=risk > 0.5 and risk < 0.7",
        "=order.customer.age >= 18 and order.paid",
        "=a > b",
        "=a = b",
        "=a + b > 100",
        "=price * 3 - 10 > 1000",
        "=100 - used < 5",
        "=price * quantity > 1000",
        "=modulo(n, 2) = 0",
        "=x != null and x.y = 1",
        "=is defined(x)",
        '=get or else(tier, "basic") = "gold"',
        "=score in [50..70)",
        '=country in ("NO", "SE")',
        "=x in allowed",
        "=n between 3 and 5",
        "=count(items) > 3",
        "=count(items[price > 10]) > 0",
        "=is empty(items[item > 10])",
        '=items[1].kind = "book"',
        "=items[3] = 7",
        "=sum(items.price) > 100",
        "=some line in order.lines satisfies line.quantity > 5",
        '=every r in results satisfies r.status = "ok"',
        '=list contains(roles, "admin")',
        '=list contains(["a", "b"], role)',
        '=starts with(lower case(name), "vip")',
        "=string length(code) = 4",
        '=matches(code, "^[A-Z]{2}[0-9]+$")',
        '="id-" + string(n) = "id-7"',
        r'=matches(mail, "^(?:\w+|-)@(a|b)\.com$")',
        "=number(text) > 5",
        "=date(due) < today()",
        '=date and time(due) + duration("PT1H") > now()',
        '=duration(wait) > duration("P3D")',
        "=(if vip then limit else 10) > 50",
        "={big: amount > 10}.big",
        "=x instance of number",
        "${!empty comment}",
        "${amount ge 1000 && kind ne 'gift'}",
        "${items.size() > 1 && items[0].ok}",
        "${items.isEmpty()}",
        "${!items.isEmpty() && items.size() < 3}",
        "${roles.contains('admin')}",
        "${'yes'.equals(answer)}",
        "${answer.equalsIgnoreCase('yes')}",
        "${order.prop('total').numberValue() > 5}",
        "${order.containsKey('id')}",
        "${order['kind'] == 'a'}",
        "${execution.getVariable('retries') < 3}",
    ],
)
def test_a_condition_can_go_both_ways(condition):
    assert goes_both_ways(parse(condition), made_up_variables([model(conditions=[condition])]))


def test_constants_come_with_their_neighbours_and_null_last():
    found = made_up(model(conditions=["=n = null or n > 10", '=s = "a"', '=s = "b"']))
    assert found == {"n": [10, 11, 9, None], "s": ["a", "other", "b"]}


def test_items_are_shaped_as_the_iteration_uses_them_and_not_offered():
    loop = MultiInstance(
        collection=feel("lines"), item="line", completion_condition=feel("line.last")
    )
    task = Task("t", loop=loop, inputs=(Assignment("n", feel("loopCounter")),))
    found = made_up(model(task))
    assert list(found) == ["lines"]
    assert found["lines"][:2] == [[{"last": True}, {"last": False}], []]


def test_a_count_stays_small():
    task = Task("t", loop=MultiInstance(count=feel("n")))
    assert made_up(model(task, conditions=["=n > 10000"])) == {"n": [2, 0, 1, 3]}


@pytest.mark.parametrize(
    ("when", "form", "text"),
    [
        ("=wait", "duration", "PT5M"),
        ("=duration(wait)", "duration", "PT5M"),
        ("PT${minutes}M", "duration", "PT5M"),
        ('="P" + string(days) + "D"', "duration", "P2D"),
        ("R${times}/${wait}", "cycle", "R2/PT5M"),
        ("${due}", "date", "1970-01-01T01:00:00Z"),
        ('=date and time(due) - @"PT1M"', "date", "1970-01-01T00:59:00Z"),
        ('=@"PT1M" * minutes', "duration", "PT2M"),
    ],
)
def test_the_first_candidates_set_a_timer(when, form, text):
    found = made_up_variables([model(CatchEvent("wait", trigger=Timer(parse(when), form)))])
    assert parse(when).evaluate({name: values[0] for name, values in found.items()}) == text


def test_a_correlation_key_is_text():
    wait = CatchEvent("wait", trigger=Message(literal("paid"), feel("order.id")))
    assert made_up(model(wait)) == {"order": [{"id": "id-1"}]}


def test_mappings_and_arguments_lead_back_to_their_source():
    task = Task("t", outputs=(Assignment("risk.score", feel("response.body.score")),))
    call = CallActivity("c", callee=literal("child"), arguments=(Assignment("r", feel("risk")),))
    found = made_up(model(task, call), model(conditions=["=r.score > 7"], id="child"))
    assert found["response"] == [{"body": {"score": score}} for score in (7, 8, 6)]


def test_mappings_that_feed_each_other_settle():
    lines = [("n", "n + 1"), *((a, f"{b}.{key}") for a, b in ("xy", "yx") for key in "abcdef")]
    task = Task("t", outputs=tuple(Assignment(target, feel(source)) for target, source in lines))
    found = made_up(model(task, conditions=["=n < 3", "=x.done"]))
    assert found["n"] == [3, 4, 2, 1]
    assert len(json.dumps(found)) < 1_000_000


def test_satisfying_mends_a_failing_expression_and_leaves_what_is_given():
    expression = parse("${total / item}")
    candidates = {"total": ["x", 4], "item": [0]}
    assert satisfying(expression, candidates, lambda _: True, given={"item": 2}) == {"total": 4}
    assert satisfying(expression, candidates, lambda _: True) is None


@given(sources)
def test_every_variable_of_any_expression_gets_storable_candidates(source):
    processes, _ = stand_in([model(conditions=[source])])
    found = made_up(*processes)
    assert set(found) == processes[0].flows[0].condition.reads
    assert all(json.dumps(values[0], allow_nan=False) != "null" for values in found.values())


@needs_corpus
def test_every_condition_in_the_corpus_can_go_both_ways():
    tried, stuck = 0, []
    for path in corpus_files():
        try:
            processes, _ = stand_in(read_bpmn(path))
        except ModelError:
            continue
        for process in processes:
            candidates = dict(made_up_variables(processes))
            for node in process.nodes:
                if isinstance(loop := getattr(node, "loop", None), MultiInstance) and loop.item:
                    rows = [candidates[name] for name in loop.collection.reads]
                    lists = [row for values in rows for row in values if isinstance(row, tuple)]
                    candidates[loop.item] = [item for items in lists for item in items]
            for flow in process.flows:
                if flow.condition and not flow.condition.constant:
                    tried += 1
                    if not goes_both_ways(flow.condition, candidates):
                        stuck.append(f"{path.name}: {flow.condition}")
    assert tried > 50
    assert stuck == []


def test_a_count_that_is_named_like_a_counter_is_made_up():
    process = ProcessBuilder("p").start().task("each", loop=repeat("${numberOfInstances}")).build()
    assert made_up_variables([process])["numberOfInstances"][0] == 2
