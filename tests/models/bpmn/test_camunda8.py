"""Camunda 8 files do what its public documentation says. Its engine was never run for these.

What its pages say of messages between instances is tested with the runtime's mail.
"""

from functools import partial

import pytest

from support.dialects import (
    SHARED,
    Play,
    aside,
    boundary,
    event,
    flows,
    processes,
    tag,
    throw,
    undone_by,
)

model = partial(processes, 8)
KEYED = """<message id="K" name="K"><extensionElements>
    <zeebe:subscription correlationKey="=key"/></extensionElements></message>"""


def mapped(inputs=None, outputs=None):
    lines = [
        f"<zeebe:{kind} source='{source}' target='{target}'/>"
        for kind, mapping in (("input", inputs), ("output", outputs))
        for target, source in (mapping or {}).items()
    ]
    return f"<zeebe:ioMapping>{''.join(lines)}</zeebe:ioMapping>" if lines else ""


def job(id, *inside, **mappings):
    extensions = f'<zeebe:taskDefinition type="{id}"/>{mapped(**mappings)}'
    return tag("serviceTask", id, *inside, extensions=extensions)


def scope(id, *inside, **mappings):
    return tag("subProcess", id, *inside, extensions=mapped(**mappings))


def call(id, *inside, options="", **mappings):
    called = f'<zeebe:calledElement processId="child" {options}/>'
    return tag("callActivity", id, *inside, extensions=called + mapped(**mappings))


def each(output=None, until=None, sequential=False):
    collects = f'outputCollection="results" outputElement="{output}"' if output else ""
    loop = f'<zeebe:loopCharacteristics inputCollection="=items" inputElement="it" {collects}/>'
    condition = f"<completionCondition>{until}</completionCondition>" if until else ""
    attributes = f'isSequential="{sequential}"'
    return tag(
        "multiInstanceLoopCharacteristics", "", condition, extensions=loop, attributes=attributes
    )


def catch(id, what, **mappings):
    return tag("intermediateCatchEvent", id, event(what), extensions=mapped(**mappings))


# Variables


def test_a_result_goes_to_the_nearest_scope_that_has_its_name_or_else_to_the_root():
    inner = job("a", inputs={"own": "=0"}) + job("b") + flows("a b")
    run = Play(model(scope("s", inner, inputs={"local": "=0"})), outer=0, own=0)
    run.complete("a", own=1, local=1, outer=1, new=1)
    assert run.sees("b") == {"own": 0, "local": 1, "outer": 1, "new": 1}
    assert run.complete("b").variables == {"own": 0, "outer": 1, "new": 1}


def test_inputs_are_evaluated_in_order_and_what_is_missing_is_null():
    inputs = {"a": "=n + 1", "b": "=a * 2", "c": "=no.such", "n": "", "text": "Peter"}
    seen = Play(model(job("a", inputs=inputs)), n=1).sees("a")
    assert seen == {"a": 2, "b": 4, "c": None, "n": None, "text": "Peter"}


def test_with_output_mappings_only_what_they_map_is_merged():
    run = Play(model(job("a", outputs={"status": "=result.status", "copy": "=status"})))
    run.complete("a", result={"status": "ok"}, other=1)
    assert run.variables == {"status": "ok", "copy": "ok"}


def test_an_input_to_a_path_replaces_the_object_and_an_output_amends_the_outer_one():
    paths = {"inputs": {"car.size": "=1"}, "outputs": {"car.colour": "=car.colour", "x.y.z": "=2"}}
    run = Play(model(job("a", **paths)), car={"make": "x"})
    assert run.sees("a") == {"car": {"size": 1}}
    run.complete("a", car={"colour": "red", "draft": True})
    assert run.variables == {"car": {"make": "x", "colour": "red"}, "x": {"y": {"z": 2}}}


def test_a_sub_process_gives_up_only_the_locals_that_it_maps():
    run = Play(model(scope("s", job("a"), inputs={"x": "=1", "y": "=2"}, outputs={"out": "=x"})))
    assert run.complete("a", x=5).variables == {"out": 5}


def test_an_event_sub_process_sees_its_scopes_locals_and_a_boundarys_path_does_not():
    inner = job("a") + aside("e", "signal S", job("in"), flows("e_start in"), interrupting=False)
    outer = boundary("b", "s", "signal S", interrupting=False) + job("out") + flows("b out")
    run = Play(model(scope("s", inner, inputs={"local": "=1"}), outer)).signal("S")
    assert (run.sees("in"), run.sees("out")) == ({"local": 1}, {})


# Multi-instance


def test_outputs_keep_the_collections_order_and_the_output_variable_stays_local():
    run = Play(
        model(job("a", each("=result"), inputs={"n": "=loopCounter"})), items=["x", "y", "z"]
    )
    assert [run.sees("a", ordinal)["n"] for ordinal in range(3)] == [1, 2, 3]
    run.complete("a", 2, result="Z").complete("a", 1).complete("a", 0, result="X", shared=1)
    assert run.variables == {"items": ["x", "y", "z"], "results": ["X", None, "Z"], "shared": 1}


def test_an_empty_collection_skips_the_activity_and_gives_an_empty_list():
    assert Play(model(job("a", each("=result"))), items=[]).variables["results"] == []


@pytest.mark.parametrize(
    "activity",
    [
        scope("s", each("=result"), job("a"), inputs={"result": "=null"}),
        job("a", each("=result + 0"), inputs={"result": "=null"}),
        job("a", each("=out"), inputs={"out": "=null"}, outputs={"out": "=result"}),
        job("a", each("=result"), outputs={"other": "=1"}),
        call("c", each("=out"), outputs={"out": "=result"}),
    ],
)
def test_the_output_element_sees_the_iterations_own_variables(activity):
    run = Play(model(activity, child=job("a")), items=[1, 2, 3])
    while run.busy:
        run.complete("a", result=run.sees("a")["it"])
    assert run.variables["results"] == [1, 2, 3]
    assert "result" not in run.variables


def test_the_output_collection_is_a_local_variable_while_the_loop_runs():
    loop = each("=result", until="=list contains(results, 2)", sequential=True)
    run = Play(model(job("a", loop)), items=[1, 2, 3], results="outer")
    run.complete("a", result=1)
    assert (run.sees("a")["results"], run.variables["results"]) == ([1, None, None], "outer")
    assert run.complete("a", result=2).variables["results"] == [1, 2, None]


def test_a_completion_condition_sees_the_counts_and_ends_the_other_iterations():
    until = "=numberOfCompletedInstances = 1 and numberOfActiveInstances = numberOfInstances - 1"
    run = Play(model(job("a", each(until=until))), items=[1, 2, 3])
    assert run.complete("a").seen.status == "completed"


def test_an_interrupted_loop_gives_no_partial_output():
    loop = job("a", each("=result", until="=count(results) = 0"))
    run = Play(model(loop, boundary("b", "a", "signal S")), items=[1, 2])
    assert run.complete("a", result=1).signal("S").variables == {"items": [1, 2]}


# Calls


@pytest.mark.parametrize(
    ("options", "passed"),
    [("", {"outer": 1, "local": 2}), ('propagateAllParentVariables="false"', {"local": 2})],
)
def test_what_a_child_starts_with(options, passed):
    run = Play(model(call("c", options=options, inputs={"local": "=2"}), child=job("a")), outer=1)
    assert run.sees("a") == passed


@pytest.mark.parametrize(
    ("propagates", "outputs", "returned"),
    [
        (True, None, {"x": 1, "y": 2}),
        (False, None, {}),
        (True, {"z": "=x"}, {"z": 1}),
        (False, {"z": "=x"}, {"z": 1}),
    ],
)
def test_what_a_child_returns(propagates, outputs, returned):
    caller = call("c", options=f'propagateAllChildVariables="{propagates}"', outputs=outputs)
    assert Play(model(caller, child=job("a"))).complete("a", x=1, y=2).variables == returned


def test_a_child_starts_at_its_plain_start_event_and_returns_nothing_if_interrupted():
    starts = tag("startEvent", "m", event("message M")) + tag("startEvent", "s")
    child = starts + job("a") + job("b") + job("other") + flows("s a b", "m other")
    run = Play(model(call("c", outputs={"z": "=1"}), boundary("e", "c", "signal S"), child=child))
    assert run.complete("a", x=1).signal("S").variables == {}


# Errors and escalations


def test_an_error_goes_to_the_nearest_scope_and_there_to_the_catcher_of_its_code():
    catchers = boundary("any", "s", "error") + boundary("exact", "s", "error E")
    outer = aside("e", "error E", job("far"), flows("e_start far"))
    paths = job("by_any") + job("by_code") + flows("any by_any", "exact by_code")
    models = model(scope("s", job("a")), catchers, outer, paths)
    assert Play(models).throw("a", "E").busy == ["by_code"]
    assert Play(models).throw("a", "F").busy == ["by_any"]


def test_an_errors_variables_cross_a_call_to_its_catcher_which_may_map_them():
    catcher = boundary("b", "c", "error E", extensions=mapped(outputs={"why": "=reason"}))
    run = Play(model(call("c"), catcher, child=job("a")))
    assert run.throw("a", "E", reason="late", other=1).variables == {"why": "late"}


def test_an_uncaught_error_is_an_incident_at_its_task():
    (incident,) = Play(model(job("a"))).throw("a", "E").seen.incidents
    assert (incident.node, incident.cause_class) == ("a", "uncaught_error")


@pytest.mark.parametrize(
    ("catcher", "busy"),
    [
        (boundary("b", "s", "escalation X", interrupting=False), ["after", "caught"]),
        (boundary("b", "s", "escalation"), ["caught"]),
        (boundary("b", "s", "signal S"), ["after"]),
    ],
)
def test_an_escalation_lets_its_token_go_on_unless_its_catcher_interrupts(catcher, busy):
    inner = throw("t", "escalation X") + job("after") + flows("t after")
    assert Play(model(scope("s", inner), catcher, job("caught"), flows("b caught"))).busy == busy


# Compensation

UNDO = throw("t", "compensate") + job("after") + flows("t after")


def undone(run):
    """Complete the handlers, and say which they were."""
    nodes = []
    while handlers := [node for node in run.busy if node.startswith("undo")]:
        nodes.append(handlers[0])
        run.complete(handlers[0])
    return nodes


@pytest.mark.parametrize(("handler", "times"), [(job("undo"), 1), (job("undo", each()), 3)])
def test_a_multi_instance_activitys_handler_is_invoked_once(handler, times):
    run = Play(
        model(job("a", each()), undone_by("undo", "a"), handler, UNDO, flows("a t")),
        items=[1, 2, 3],
    )
    assert undone(run.complete("a").complete("a").complete("a")) == ["undo"] * times
    assert run.busy == ["after"]


def test_a_loop_that_did_not_complete_is_not_compensated():
    loop = job("a", each()) + undone_by("undo", "a") + job("undo") + boundary("b", "a", "signal S")
    run = Play(model(loop, UNDO, flows("b t")), items=[1, 2])
    assert run.complete("a").signal("S").busy == ["after"]


def test_compensation_reaches_into_completed_sub_processes_and_not_into_children():
    inner = job("a") + undone_by("undo_a", "a") + job("undo_a")
    child = job("k") + undone_by("undo_k", "k") + job("undo_k")
    run = Play(model(scope("s", inner), call("c"), UNDO, flows("s c t"), child=child))
    assert undone(run.complete("a").complete("k")) == ["undo_a"]


def test_compensation_stays_within_its_sub_process_and_skips_one_that_is_active():
    outer = job("a") + undone_by("undo_a", "a") + job("undo_a")
    assert Play(model(outer, scope("s", UNDO), flows("a s"))).complete("a").busy == ["after"]
    active = scope("s", outer, job("rest"), flows("a rest"))
    beside = boundary("b", "s", "signal S", interrupting=False) + UNDO + flows("b t")
    assert Play(model(active, beside)).complete("a").signal("S").busy == ["after", "rest"]


def test_an_event_sub_process_compensates_one_activity_of_its_scope_once_for_each_completion():
    work = [job(id) + undone_by(f"undo_{id}", id) + job(f"undo_{id}") for id in "ab"]
    handling = aside("e", "error E", throw("t", "compensate a"), flows("e_start t"))
    run = Play(model(tag("startEvent", "s"), *work, handling, flows("s a b a")))
    assert undone(run.complete("a").complete("b").complete("a").throw("b", "E")) == ["undo_a"] * 2


def test_a_handlers_mappings_apply_as_it_is_invoked_and_completed():
    handler = job("undo", inputs={"refund": "=amount"}, outputs={"done": "=receipt"})
    work = job("a") + undone_by("undo", "a") + handler + job("amend")
    run = Play(model(work, UNDO, flows("a amend t")), amount=100)
    assert run.complete("a").complete("amend", amount=60).sees("undo")["refund"] == 60
    assert run.complete("undo", receipt=7).variables == {"amount": 60, "done": 7}


# Messages and signals


def test_a_subscription_keeps_the_correlation_key_that_it_opened_with():
    waits = catch("c", "message K", outputs={"paid": "=amount"})
    run = Play(model(waits, job("a"), shared=KEYED), key=7).complete("a", key=8)
    assert run.message("K", "7", amount=5, other=1).variables == {"key": 8, "paid": 5}


def test_a_message_start_event_lets_in_only_what_it_maps_and_its_scope_then_subscribes():
    start = tag("startEvent", "s", event("message M"), extensions=mapped(outputs={"key": "=id"}))
    listener = aside("e", "message K", job("heard"), flows("e_start heard"))
    run = Play(model(start, job("a"), flows("s a"), listener, shared=SHARED + KEYED), id="1", x=2)
    assert run.variables == {"key": "1"}
    assert run.message("K", "1").busy == ["heard"]


def test_a_boundary_that_does_not_interrupt_takes_each_message():
    hears = boundary("b", "a", "message M", interrupting=False) + job("heard") + flows("b heard")
    assert Play(model(job("a"), hears)).message("M").message("M").busy == ["a", "heard", "heard"]


def test_a_thrown_signal_carries_its_inputs_to_every_catcher():
    catchers = catch("c", "signal S") + catch("d", "signal S", outputs={"copy": "=sent"})
    thrower = job("a") + throw("t", "signal S", extensions=mapped({"sent": "=1"})) + flows("a t")
    assert Play(model(catchers, thrower)).complete("a").variables == {"sent": 1, "copy": 1}


def test_an_interrupting_event_sub_process_ends_the_other_event_sub_processes():
    gentle = aside("e", "message M", job("beside"), flows("e_start beside"), interrupting=False)
    run = Play(
        model(job("a"), gentle, aside("f", "signal S", job("instead"), flows("f_start instead")))
    )
    assert run.message("M").signal("S").busy == ["instead"]


# Timers


@pytest.mark.parametrize(
    ("timer", "seconds"),
    [
        ("timeDuration P1W", 7 * 86_400),
        ("timeDuration P1DT1H30M", 91_800),
        ("timeDuration =wait", 15),
        ('timeDuration =@"2020-01-01T01:00:00Z" - @"2020-01-01T00:00:00Z"', 3600),
        ("timeDate 1970-01-01T03:00:00+01:00[Europe/Berlin]", 7200),
        ('timeDate =date and time("1970-01-01T00:01:00Z")', 60),
    ],
)
def test_when_a_timer_fires(timer, seconds):
    run = Play(model(catch("c", timer), job("a"), flows("c a")), wait="PT15S")
    assert run.wait(seconds - 1).busy == []
    assert run.wait(1).busy == ["a"]


@pytest.mark.parametrize("duration", ["PT0S", "-PT5S", '=@"PT1S" - @"PT1H"'])
def test_a_duration_of_zero_or_less_fires_at_once(duration):
    assert Play(model(catch("c", f"timeDuration {duration}"), job("a"), flows("c a"))).busy == ["a"]


@pytest.mark.parametrize("cycle", ["R3/PT10S", '=cycle(3, duration("PT10S"))'])
def test_a_cycle_fires_as_often_as_it_says(cycle):
    ticks = boundary("b", "a", f"timeCycle {cycle}", interrupting=False) + job("tick")
    assert Play(model(job("a"), ticks, flows("b tick"))).wait(100).busy == ["a"] + ["tick"] * 3


# Conditional events

HIT = job("hit") + flows("b hit")


@pytest.mark.parametrize(
    ("activity", "x"), [(job("a"), 11), (tag("task", "a"), 11), (job("a", inputs={"x": "=11"}), 0)]
)
def test_a_conditional_boundary_is_tested_as_its_activity_starts(activity, x):
    assert Play(model(activity, boundary("b", "a", "condition =x > 10"), HIT), x=x).busy == ["hit"]


def test_a_tasks_result_triggers_its_scopes_boundary_and_not_its_own():
    own = Play(model(job("a"), boundary("b", "a", "condition =x > 10"), HIT), x=0)
    assert own.complete("a", x=11).seen.status == "completed"
    around = Play(model(scope("s", job("a")), boundary("b", "s", "condition =x > 10"), HIT), x=0)
    assert around.complete("a", x=11).busy == ["hit"]


def test_a_condition_is_tested_once_for_each_command_that_changes_what_it_reads():
    guard = boundary("b", "s", "condition =x > 10 or y > 5", interrupting=False) + HIT
    run = Play(model(scope("s", *map(job, "acde"), flows("a c d e")), guard), x=0, y=0)
    assert run.complete("a", x=11, y=6).busy.count("hit") == 1
    assert run.complete("c", other=1).busy.count("hit") == 1
    assert run.complete("d", x=12).busy.count("hit") == 2


def test_conditions_are_tested_from_the_outermost_scope_inward():
    inner = (
        job("a")
        + job("w")
        + boundary("i", "a", "condition =x > 1")
        + job("inner")
        + flows("i inner")
    )
    run = Play(model(scope("s", inner), boundary("b", "s", "condition =x > 1"), HIT), x=0)
    assert run.complete("w", x=2).busy == ["hit"]


def test_a_local_variable_triggers_nothing_outside_its_scope():
    local = scope("s", job("a"), job("rest"), flows("a rest"), inputs={"x": "=0"})
    run = Play(model(local, job("c"), boundary("b", "c", "condition =x > 1"), HIT), x=0)
    assert run.complete("a", x=2).busy == ["c", "rest"]


def test_a_filter_can_ask_for_updates_only():
    only = (
        '<extensionElements><zeebe:conditionalFilter variableEvents="update"/></extensionElements>'
    )
    waits = tag("intermediateCatchEvent", "b", event("condition =x > 1", only)) + HIT
    run = Play(model(waits, job("a"), job("c")))
    assert run.complete("a", x=2).busy == ["c"]
    assert run.complete("c", x=3).busy == ["hit"]
