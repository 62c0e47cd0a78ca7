"""Camunda 7 files do what that engine does. `tests/differential` compares many more with it."""

from functools import partial

import pytest

from support.dialects import Play, aside, boundary, flows, processes, tag, throw, undone_by
from unstuck.models.commands import Cancel
from unstuck.models.process import ModelError

model = partial(processes, 7)
EACH = '<multiInstanceLoopCharacteristics camunda:collection="items" camunda:elementVariable="it"/>'


def mapped(inputs=None, outputs=None):
    lines = [
        f'<camunda:{kind}Parameter name="{name}">{source}</camunda:{kind}Parameter>'
        for kind, mapping in (("input", inputs), ("output", outputs))
        for name, source in (mapping or {}).items()
    ]
    return f"<camunda:inputOutput>{''.join(lines)}</camunda:inputOutput>" if lines else ""


def job(id, *inside, rules="", **mappings):
    external = f'camunda:type="external" camunda:topic="{id}"'
    return tag(
        "serviceTask", id, *inside, extensions=mapped(**mappings) + rules, attributes=external
    )


def scope(id, *inside, **mappings):
    return tag("subProcess", id, *inside, extensions=mapped(**mappings))


def call(*lines, inside=""):
    """Each line is `in source target`, `out source target`, `in all` or `out all`."""
    tags = [
        f'<camunda:{way} source="{names[0]}" target="{names[1]}"/>'
        if names[1:]
        else f'<camunda:{way} variables="all"/>'
        for way, *names in map(str.split, lines)
    ]
    return tag(
        "callActivity", "c", inside, extensions="".join(tags), attributes='calledElement="child"'
    )


def rule(expression, error="E"):
    return f'<camunda:errorEventDefinition id="r" errorRef="{error}" expression="{expression}"/>'


HIT = job("hit") + flows("b hit")
UNDO = throw("t", "compensate") + job("after") + flows("t after")


def test_the_lines_of_a_call_do_not_see_each_other():
    lines = "in order id", "in id parent", "out order id", "out id copy"
    run = Play(model(call(*lines), child=job("a")), id="P-1", order="O-7")
    assert run.sees("a") == {"id": "O-7", "parent": "P-1"}
    assert run.complete("a", order="O-8").variables == {"id": "O-8", "copy": "O-7", "order": "O-7"}


@pytest.mark.parametrize(
    ("lines", "seen"),
    [(("in a b", "in a c", "in all"), [2, 1]), (("in all", "in a b", "in a c"), [1, 1])],
)
def test_all_variables_overwrite_the_lines_before_them(lines, seen):
    sees = Play(model(call(*lines), child=job("a")), a=1, b=2).sees("a")
    assert [sees["b"], sees["c"]] == seen


@pytest.mark.parametrize("catcher", ["escalation X", "signal S"])
def test_a_child_returns_its_variables_with_an_escalation_whether_or_not_it_is_caught(catcher):
    child = job("a") + throw("t", "escalation X") + job("rest") + flows("a t rest")
    models = model(call("out found found"), boundary("b", "c", catcher), child=child)
    assert Play(models, found="old").complete("a", found="new").variables == {"found": "new"}


def test_the_variables_of_an_error_stay_in_a_child_that_does_not_return_them():
    run = Play(model(call("out x x"), boundary("b", "c", "error E"), child=job("a")))
    assert run.throw("a", "E", x=1, y=2).variables == {"x": 1}


def test_local_results_that_come_with_an_error_are_for_the_calls_outputs():
    lines = '<camunda:out source="x" target="x" local="true"/>' + mapped(outputs={"y": "${x}"})
    caller = tag("callActivity", "c", extensions=lines, attributes='calledElement="child"')
    run = Play(model(caller, boundary("b", "c", "error E"), child=job("a")), x=0)
    assert run.throw("a", "E", x=1).variables == {"x": 0, "y": 1}


def test_local_results_trigger_the_calls_conditional_boundary():
    line = '<camunda:out variables="all" local="true"/>'
    caller = tag("callActivity", "c", extensions=line, attributes='calledElement="child"')
    models = model(caller, boundary("b", "c", "condition ${x == 1}"), HIT, child=job("a"))
    assert Play(models, x=0).complete("a", x=1).sees("hit") == {"x": 0}


def test_an_escalation_that_does_not_interrupt_writes_its_code_outside_the_activity():
    inner = scope("s", throw("t", "escalation X"), job("a"), flows("t a"), inputs={"code": "own"})
    catcher = boundary("b", "s", "escalation X", interrupting=False).replace(
        "<escalationEventDefinition",
        '<escalationEventDefinition camunda:escalationCodeVariable="code"',
    )
    run = Play(model(inner, catcher, HIT))
    assert (run.sees("a"), run.sees("hit")) == ({"code": "own"}, {"code": "X"})


def test_a_boundary_timer_sees_its_activitys_inputs():
    timed = job("a", inputs={"sla": "PT1M"}) + boundary("b", "a", "timeDuration ${sla}")
    run = Play(model(timed, HIT), sla="PT10H")
    assert run.wait(59).busy == ["a"]
    assert run.wait(1).busy == ["hit"]


def test_other_boundaries_still_tick_while_an_input_fails():
    timed = job("a", inputs={"sla": "${missing}"}) + boundary("b", "a", "timeDuration PT1M")
    run = Play(model(timed, HIT))
    assert run.seen.has_incidents
    assert run.wait(60).busy == ["hit"]


def test_a_boundarys_message_is_written_from_inside_and_then_the_outputs_run():
    task = job("a", inputs={"x": "own"}, outputs={"y": "${x}"}) + boundary("b", "a", "message M")
    assert Play(model(task), x=0).message("M", x=1, z=2).variables == {"x": 0, "y": 1, "z": 2}


def test_outputs_that_fail_do_not_stop_a_cancellation():
    task = job("a", outputs={"y": "${missing}"}) + boundary("b", "a", "signal S")
    assert Play(model(task, HIT)).signal("S").busy == ["hit"]


def test_a_tasks_own_result_triggers_its_conditional_boundary():
    run = Play(model(job("a"), boundary("b", "a", "condition ${x > 1}"), HIT), x=0)
    assert run.complete("a", x=5).busy == ["hit"]


def test_a_message_throw_with_no_implementation_does_nothing_and_is_named():
    (process,) = model(throw("t", "message M"))
    assert process.by_id["t"].result is None
    assert [each.element for each in process.not_executed] == ["t"]


def test_a_child_that_returns_all_its_variables_does_not_put_the_counts_back():
    loop = scope("s", EACH, call("in all", "out all"), job("b"), flows("c b"))
    run = Play(model(loop, child=job("a")), items=[1, 2]).complete("a").complete("b")
    assert run.complete("a").sees("b")["nrOfCompletedInstances"] == 1


def test_a_calls_outputs_see_the_counts_as_they_are_and_not_as_its_child_had_them():
    outputs = mapped(outputs={"done": "${nrOfCompletedInstances}"})
    caller = call("in all", "out all").replace("</extensionE", f"{outputs}</extensionE")
    run = Play(model(scope("s", EACH, caller), child=job("a")), items=[1, 2])
    assert run.complete("a").complete("a").variables["done"] == 1


def test_iterations_see_the_counts():
    run = Play(model(job("a", EACH)), items=[1, 2, 3]).complete("a")
    counts = {"nrOfInstances": 3, "nrOfActiveInstances": 2, "nrOfCompletedInstances": 1}
    assert run.sees("a").items() >= counts.items()
    assert run.complete("a").complete("a").variables == {"items": [1, 2, 3]}


@pytest.mark.parametrize("by_an_operator", [False, True])
def test_a_handler_sees_outer_variables_as_they_are_and_ended_scopes_as_they_were(by_an_operator):
    inner = job("a") + undone_by("undo", "a") + job("undo") + job("amend") + job("rest")
    work = scope("s", inner, flows("a amend rest"), inputs={"local": "first"})
    run = Play(model(work, UNDO, flows("s t")), amount=100, local="outer")
    run.complete("a").complete("amend", amount=60, local="last")
    run.send(Cancel(compensate=True)) if by_an_operator else run.complete("rest")
    assert run.sees("undo") == {"amount": 60, "local": "last"}
    assert run.complete("undo", amount=0, local="x").variables == {"amount": 0, "local": "outer"}


@pytest.mark.parametrize(
    ("then", "handlers"),
    [("", ["whole"]), ("compensate", ["whole", "undo"]), ("compensate a", ["whole", "undo"])],
)
def test_a_compensation_event_sub_process_runs_in_place_of_the_handlers_within(then, handlers):
    onward = throw("on", then) + flows("whole on") if then else ""
    handler = aside("e", "compensate", job("whole"), flows("e_start whole"), onward)
    work = scope("s", job("a"), undone_by("undo", "a"), job("undo"), handler, inputs={"n": "1"})
    again = throw("again", "compensate") + flows("s again t")
    run = Play(model(work, again, UNDO)).complete("a")
    for each in handlers:
        assert (run.busy, run.sees(each)) == ([each], {"n": "1"})
        run.complete(each)
    assert run.busy == ["after"]


def test_an_error_definition_turns_a_completion_into_an_error():
    task = job("a", rules=rule("${x > 1}"), outputs={"y": "${x}"}) + boundary("b", "a", "error E")
    assert Play(model(task, HIT)).complete("a", x=1).seen.status == "completed"
    run = Play(model(task, HIT)).complete("a", x=2)
    assert (run.busy, run.variables) == (["hit"], {"x": 2, "y": 2})


@pytest.mark.parametrize(
    "expression",
    [
        "${externalTask.getErrorMessage().contains('declined')}",
        "${externalTask.errorMessage == 'card declined'}",
        "${externalTask.getRetries() == 1}",
    ],
)
def test_an_error_definition_turns_a_failure_into_an_error(expression):
    models = model(job("a", rules=rule(expression)), boundary("b", "a", "error E"), HIT)
    assert Play(models).complete("a").seen.status == "completed"
    run = Play(models).fail("a", "timed out").wait(60)
    assert run.busy == ["a"]
    assert run.fail("a", "card declined").busy == ["hit"]


def test_an_error_definitions_uncaught_error_is_an_incident_with_its_message():
    shared = '<error id="E" errorCode="E" camunda:errorMessage="No: ${externalTask.errorMessage}"/>'
    run = Play(model(job("a", rules=rule("${true}")), shared=shared)).fail("a", "declined")
    (incident,) = run.seen.incidents
    assert (incident.cause_class, incident.cause) == ("uncaught_error", "No: declined")


@pytest.mark.parametrize(
    ("part", "problem"),
    [
        (job("a", rules=rule("${externalTask.getWorkerId() == 'w'}")), "externalTask.getWorkerId"),
        (aside("e", "compensate"), "only compensation event sub-process of a sub-process"),
        (call("out a b", inside=EACH).replace("target", 'local="true" target'), "local variables"),
    ],
)
def test_what_we_do_not_match_is_refused_by_line(part, problem):
    with pytest.raises(ModelError, match=f"<bpmn>:3: .*{problem}"):
        model(part)
