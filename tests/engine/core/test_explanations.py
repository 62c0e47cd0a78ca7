"""What an operator is told: each cause, refusal and reason names its place and what was wrong."""

import pytest

from support.core import Run, begun
from unstuck.engine import core
from unstuck.engine.core import Lock, RefusedError, Tick
from unstuck.models.builder import after, condition, for_each, loop_while, message, repeat, signal
from unstuck.models.commands import (
    Cancel,
    Complete,
    Expire,
    Fail,
    GiveUp,
    Resolve,
    Retry,
    SendMessage,
    Start,
    Throw,
)
from unstuck.models.elements import Error, Terminate
from unstuck.models.observation import Cause

NO_FLOW = "no outgoing flow's condition is true, and none is the default"
FAILS = "=assert(null, false)"
NOT_TEXT = "(=x) gave a list, not text"
NOT_BOOLEAN = "(=x) gave a list, not a boolean"
NOT_A_COUNT = "gave a list, not a whole number of 0 or more"


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (begun().call("a", "=x"), f"the callee {NOT_TEXT}"),
        (begun().job("a", "=x"), f"the job type {NOT_TEXT}"),
        (begun().job("a", retries="=x"), f"the number of executions (=x) {NOT_A_COUNT}"),
        (begun().catch("a", after("=x")), f"the timer a {NOT_TEXT}"),
        (begun().catch("a", message("=x")), f"the message name of a {NOT_TEXT}"),
        (begun().catch("a", message("m", "=x")), f"the correlation key of a {NOT_TEXT}"),
        (begun().catch("a", signal("=x")), f"the signal name of a {NOT_TEXT}"),
        (
            begun().catch("a", signal("=true")),
            "the signal name of a (=true) gave a boolean, not text",
        ),
        (begun().catch("a", condition("=x")), f"the condition {NOT_BOOLEAN}"),
        (begun().throw("a", message("=x")), f"the message name {NOT_TEXT}"),
        (begun().throw("a", message("m", "=x")), f"the correlation key {NOT_TEXT}"),
        (begun().throw("a", signal("=x")), f"the signal name {NOT_TEXT}"),
        (begun().task("a", loop=repeat("=x")), f"the count (=x) {NOT_A_COUNT}"),
        (
            begun().task("a", loop=for_each("i", "=3")),
            "the collection (=3) gave a number, not a list",
        ),
        (begun().pass_through("a", loop=loop_while("=x")), f"the loop condition {NOT_BOOLEAN}"),
        (
            begun().pass_through("a", loop=repeat(1, until="=x")),
            f"the completion condition {NOT_BOOLEAN}",
        ),
        (begun().exclusive("a").when("=x").end(), f"the condition of flow_2 {NOT_BOOLEAN}"),
        (begun().exclusive("a").when("=false").end(), NO_FLOW),
    ],
)
def test_a_value_of_the_wrong_type_is_named_with_its_expression(model, cause):
    [incident] = Run(model.build(), variables={"x": []}).incidents
    assert incident.causes == (Cause("p", "a", "expression", cause),)


@pytest.mark.parametrize(
    ("model", "cause_class", "what"),
    [
        (begun().task("a", inputs={"y": FAILS}), "data_flow", "the mapping to y"),
        (
            begun().pass_through("a", loop=repeat(1, collect=("y", FAILS))),
            "data_flow",
            "the output element",
        ),
        (begun().task("a", loop=for_each("i", FAILS)), "expression", "the collection"),
        (begun().task("a", loop=repeat(FAILS)), "expression", "the count"),
        (begun().job("a", FAILS), "expression", "the job type"),
        (begun().catch("a", condition(FAILS)), "expression", "the condition"),
        (begun().catch("a", after("=x")), "expression", "the timer a"),
    ],
)
def test_an_expression_that_fails_is_named_by_its_purpose(model, cause_class, what):
    [incident] = Run(model.build(), variables={"x": "soon"}).incidents
    assert incident.cause_class == cause_class
    assert incident.cause.startswith(f"{what} failed: ")


@pytest.mark.parametrize(
    ("value", "total"),
    [
        (2, 2),
        (2.0, 2),
        (" 2 ", 2),
        ("0" * 17 + "2", 2),
        ("0" * 18 + "2", None),
        (2.5, None),
        (-1, None),
        (True, None),
    ],
)
def test_a_count_is_a_whole_number_or_its_digits(value, total):
    run = Run(begun().task("a", loop=repeat("=x")).build(), variables={"x": value})
    assert (run.busy, len(run.incidents)) == (["a"] * (total or 0), total is None)


@pytest.mark.parametrize(("value", "key"), [(7, "7"), (7.0, "7"), (7.5, "7.5"), ("7.0", "7.0")])
def test_a_number_as_a_key_is_its_digits(value, key):
    run = Run(begun().catch("a", message("m", "=x")).build())
    run.apply(Retry(run.incidents[0].id, {"x": value}))
    assert [each.key for each in run.state.subscriptions.rows.values()] == [key]


@pytest.mark.parametrize(("executions", "times"), [(1, "once"), (2, "2 times")])
def test_an_exhausted_job_says_how_often_it_failed(executions, times):
    run = Run(begun().job("a", "pay", retries=executions).build())
    for turn in range(executions):
        run.apply(Tick(), now=turn)
        run.apply(Expire(run.work("a")))
    assert run.incidents[0].cause == f"the job pay failed {times}: its lock ran out"


@pytest.mark.parametrize(("said", "cause"), [("", "BPMN error E1"), ("no funds", "no funds")])
def test_an_uncaught_error_keeps_its_code_and_message(said, cause):
    run = Run(begun().task("a").build())
    run.apply(Throw(run.work("a"), "E1", said))
    assert run.incidents[0].causes == (Cause("p", "a", "uncaught_error", cause, "E1"),)


def test_a_chain_of_causes_runs_from_the_call_to_the_origin():
    top, middle = begun().call("a", "middle"), begun("middle").call("b", "last")
    last = begun("last").end("c", Error("E1"))
    [incident] = Run(top.build(), middle.build(), last.build()).incidents
    assert incident.causes == (
        Cause("p", "a", "child_failed", "the called process middle failed"),
        Cause("middle", "b", "child_failed", "the called process last failed"),
        Cause("last", "c", "uncaught_error", "the error end c threw E1", "E1"),
    )
    assert incident.cause == "the called process last failed at c: the error end c threw E1"
    [attempt] = incident.history
    assert (attempt.cause_class, attempt.cause) == ("child_failed", incident.cause)


def test_an_unknown_callee_is_named():
    assert Run(begun().call("a", "q").build()).incidents[0].cause == "no process q is deployed"


def refusal(run, command):
    with pytest.raises(RefusedError) as refused:
        run.apply(command)
    return str(refused.value)


def failed(model, node="a"):
    run = Run(model.build())
    run.apply(Fail(run.work(node)))
    return run, run.incidents[0].id


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        (Start("q"), "no process 'q' is deployed"),
        (Start("p", event="e"), "p has no start event 'e'"),
    ],
)
def test_a_start_is_refused_by_name(start, reason):
    with pytest.raises(RefusedError, match=f"^{reason}$"):
        core.start(start, Run(begun().end().build()).library, 0)


@pytest.mark.parametrize("name", ["", "i", "ix", "i0", "i" + "9" * 5000, "w" + "9" * 5000])
def test_an_unknown_name_of_any_shape_is_refused(name):
    run, _ = failed(begun().task("a"))
    assert refusal(run, Retry(name)) == f"there is no incident {name!r}"
    assert refusal(run, Complete(name)) == f"no work {name!r} awaits an outcome"


def test_a_refusal_says_what_stands_in_the_way():
    run, incident = failed(begun().task("b").task("undo", compensates="b").at("start").task("a"))
    assert refusal(run, Retry(f"x{incident[1:]}")).startswith("there is no incident")
    assert refusal(run, Lock(0)) == "that job is not on offer"
    assert refusal(run, SendMessage("m")) == "nothing waits for the message 'm'"
    work = run.work("b")
    assert refusal(run, Expire(work)) == "only a job's lock can run out"
    run.apply(Complete(work))
    run.apply(GiveUp(incident))
    assert refusal(run, Retry(incident)) == "the incident is dead-lettered"
    run.apply(Cancel(compensate=True))
    assert refusal(run, Cancel(compensate=True)) == "the instance is already being compensated"
    run.apply(Cancel())
    assert refusal(run, Tick()) == "the instance has ended: it is terminated"


def test_a_refused_resolve_says_what_to_do():
    run = Run(begun().exclusive("a").when("=false").end().build())
    advice = "a gateway cannot be resolved: correct its data, and retry"
    assert refusal(run, Resolve(run.incidents[0].id)) == advice

    run, incident = failed(begun().task("a").when("=false").end())
    assert refusal(run, Resolve(incident)) == f"a could not go on: {NO_FLOW}"

    run, incident = failed(begun().task("a", loop=repeat(2, collect=("y", "=1"), until=FAILS)))
    assert (
        refusal(run, Resolve(incident))
        == "a collects outputs: give one for this iteration, or null"
    )
    run.apply(GiveUp(incident))
    run.apply(Complete(run.work("a")))
    assert refusal(run, Resolve(run.incidents[1].id)) == "iteration 0 was given up, and blocks a"


def beside():
    return begun().task("a").at("start").task("b")


def interrupted():
    model = begun().task("a")
    with model.event_sub_process("alarm"):
        model.start("heard", message("m")).task("b")
    return model


def finish_b(run):
    return Complete(run.work("b"))


@pytest.mark.parametrize(
    ("model", "command", "reason"),
    [
        (beside(), lambda run: Cancel(), "an operator cancelled the instance"),
        (beside(), lambda run: Cancel(compensate=True), "an operator cancelled the instance"),
        (beside().end("e", Terminate()), finish_b, "the terminate end e was reached"),
        (beside().end("e", Error("E1")), finish_b, "the error end e threw E1"),
        (beside().end("e", Error()), finish_b, "the error end e threw an error"),
    ],
)
def test_an_instance_and_its_incidents_say_what_ended_them(model, command, reason):
    run, _ = failed(model)
    run.apply(command(run))
    assert run.incidents[0].reason == run.state.summary.ending == reason


@pytest.mark.parametrize(
    ("model", "command", "reason"),
    [
        (
            begun().task("a").boundary("b", message("m"), on="a").end(),
            lambda run: SendMessage("m"),
            "the boundary b fired",
        ),
        (interrupted(), lambda run: SendMessage("m"), "the event sub-process alarm started"),
    ],
)
def test_an_overtaken_incident_says_what_overtook_it(model, command, reason):
    run, _ = failed(model)
    run.apply(command(run))
    assert (run.incidents[0].reason, run.state.summary.ending) == (reason, None)


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (Resolve, "an operator resolved its activity"),
        (GiveUp, "an operator gave up on its activity"),
    ],
)
def test_closing_an_activitys_own_incident_is_the_reason_for_its_iterations(act, reason):
    run, _ = failed(begun().task("a", loop=repeat(2, until=FAILS)))
    run.apply(Complete(run.work("a")))
    run.apply(act(run.incidents[1].id))
    assert run.incidents[0].reason == reason


def test_a_gateways_incident_names_the_event_that_came_first():
    race = begun().event_gateway("g").catch("a", message("m")).at("g").catch("b", after(FAILS))
    run = Run(race.build())
    run.apply(SendMessage("m"))
    assert run.incidents[0].reason == "the event a came first"
