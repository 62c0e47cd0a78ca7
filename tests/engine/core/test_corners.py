"""Corners of the rulings that are too particular for a scenario that every engine must play."""

import pytest

from support.core import Run, begun
from unstuck.engine.core import Library, RefusedError, Tick, step, views
from unstuck.engine.core.step import instant
from unstuck.models.builder import (
    after,
    condition,
    every,
    for_each,
    loop_while,
    message,
    repeat,
    retry_after,
    signal,
)
from unstuck.models.commands import Complete, Fail, Resolve, Retry, SendMessage, SendSignal, Throw
from unstuck.models.elements import Compensate, Error, Escalation, StandardLoop, Terminate
from unstuck.models.observation import SubscriptionView
from unstuck.models.values import freeze

FAILS = "=assert(null, false)"
TEXT, YES, TWO, PAIR = ("${bean." + name + "()}" for name in ("text", "yes", "two", "pair"))


class Beans(Library):
    def __init__(self):
        super().__init__()
        self.asked = []

    def call(self, name, arguments):
        self.asked.append(name)
        return freeze({"text": "PT1M", "yes": True, "two": 2, "pair": [1, 2]}[name[5:]])


@pytest.mark.parametrize(
    "model",
    [
        begun().task("a", inputs={"x": TEXT}),
        begun().pass_through("a", outputs={"x": TEXT}),
        begun().job("a", TEXT),
        begun().job("a", retries=TWO),
        begun().call("a", TEXT),
        begun().call("a", "PT1M", arguments={"x": TEXT}),
        begun().call("a", "PT1M", returns={"x": TEXT}),
        begun().catch("a", after(TEXT)),
        begun().catch("a", message(TEXT)),
        begun().catch("a", message("m", TEXT)),
        begun().catch("a", signal(TEXT)),
        begun().catch("a", condition(YES)),
        begun().throw("a", message(TEXT)),
        begun().throw("a", message("m", TEXT)),
        begun().throw("a", signal(TEXT)),
        begun().exclusive("a").when(YES).end(),
        begun().task("a", loop=repeat(TWO)),
        begun().task("a", loop=for_each("item", PAIR)),
        begun().task("a", loop=loop_while(YES, test_before=True)),
        begun().pass_through("a", loop=repeat(1, until=YES)),
        begun().pass_through("a", loop=repeat(1, collect=("x", TEXT))),
    ],
)
def test_every_expression_can_call_out(model):
    run = Run(model.build(), begun("PT1M").end().build(), library=Beans())
    assert run.library.asked
    assert run.incidents == []


@pytest.mark.parametrize(
    ("sent", "heard"), [(None, ["first"]), ("k1", ["first"]), ("k2", ["keyless"])]
)
def test_a_message_or_a_subscription_with_no_key_matches_any(sent, heard):
    model = begun().catch("a", message("m", '="k1"')).task("first")
    run = Run(model.at("start").catch("b", message("m")).task("keyless").build())
    assert list(views.subscriptions(run.state)) == [
        SubscriptionView("message", "m", "p", "a", "k1"),
        SubscriptionView("message", "m", "p", "b"),
    ]
    run.apply(SendMessage("m", key=sent))
    assert run.busy == heard


def catching(trigger):
    return begun().catch("a", trigger).task("b")


def bounded(trigger):
    return begun().task("a").boundary("on", trigger, on="a").task("b")


def listening(trigger):
    model = begun().task("a")
    with model.event_sub_process("scope"):
        model.start("on", trigger).task("b")
    return model


@pytest.mark.parametrize("model", [catching, bounded, listening])
@pytest.mark.parametrize(("trigger", "send"), [(message, SendMessage), (signal, SendSignal)])
def test_an_event_writes_what_came_with_it(model, trigger, send):
    run = Run(model(trigger("m")).build())
    run.apply(send("m", freeze({"x": 1})))
    assert (run.busy, run.state.root.variables) == (["b"], {"x": 1})


def test_a_thrown_signal_brings_its_inputs_to_its_own_instance():
    model = catching(signal("s")).at("start").task("c").throw("t", signal("s"), inputs={"x": "=1"})
    run = Run(model.build())
    run.apply(Complete(run.work("c")))
    assert (run.busy, run.state.root.variables) == (["b"], {"x": 1})


@pytest.mark.parametrize("model", [bounded, listening])
def test_a_catcher_keeps_an_errors_variables_code_and_message(model):
    run = Run(model(Error(None, "code", "said")).build())
    run.apply(Throw(run.work("a"), "E1", "declined", freeze({"x": 1})))
    assert run.state.root.variables == {"x": 1, "code": "E1", "said": "declined"}


@pytest.mark.parametrize("kind", [Error, Escalation])
@pytest.mark.parametrize("code", ["C1", None])
def test_a_catcher_keeps_the_code_of_an_end_or_empty_text(kind, code):
    model = begun()
    with model.sub_process("a"):
        model.start().end("e", kind(code))
    run = Run(model.boundary("on", kind(None, "code"), on="a").task("b").build())
    assert (run.busy, run.state.root.variables) == (["b"], {"code": code or ""})


def test_a_retried_task_with_no_work_keeps_its_inputs_and_repeats_only_its_way_out():
    model = begun().pass_through("a", inputs={"x": "=y"}, outputs={"z": "=assert(x, ok)"})
    run = Run(model.build(), variables={"y": 1})
    run.apply(Retry(run.incidents[0].id, freeze({"y": 2, "ok": True})))
    assert run.state.root.variables["z"] == 1


@pytest.mark.parametrize(("merges", "written"), [(True, {"x": 1}), (False, {})])
def test_resolving_an_event_on_its_way_out_keeps_its_message_if_it_merges(merges, written):
    model = begun().catch("a", message("m"), outputs={"y": FAILS}, merge_results=merges)
    run = Run(model.task("b").build())
    run.apply(SendMessage("m", freeze({"x": 1})))
    run.apply(Resolve(run.incidents[0].id))
    assert (run.busy, run.state.root.variables) == (["b"], written)


def test_resolving_a_task_on_its_way_out_writes_none_of_its_results():
    run = Run(begun().task("a", outputs={"y": FAILS}).task("b").build())
    run.apply(Complete(run.work("a"), freeze({"x": 1})))
    run.apply(Resolve(run.incidents[0].id))
    assert (run.busy, run.state.root.variables) == (["b"], {})


def test_a_refused_resolve_takes_back_its_variables():
    run = Run(begun().task("a").when("=false").end().build())
    run.apply(Fail(run.work("a")))
    with pytest.raises(RefusedError):
        run.apply(Resolve(run.incidents[0].id, freeze({"x": 1})))
    assert run.state.root.variables == {}


def test_an_activity_that_cannot_begin_has_no_section_even_within_an_iteration():
    model = begun()
    with model.sub_process("outer", loop=repeat(1)):
        model.start().task("a", loop=repeat(FAILS))
    [incident] = Run(model.build()).incidents
    assert (incident.iteration, incident.ordinals) == (None, (0,))


@pytest.mark.parametrize(
    ("loop", "passes"),
    [
        (StandardLoop(), 1),
        (StandardLoop(maximum=3), 3),
        (loop_while("=false"), 1),
        (loop_while("=loopCounter < 2"), 2),
    ],
)
def test_a_loop_has_its_maximum_or_one_pass_where_no_condition_says_more(loop, passes):
    model = begun().pass_through("a", loop=loop, outputs={"n": "=n + 1"})
    assert Run(model.build(), variables={"n": 0}).state.root.variables == {"n": passes}


def test_the_limit_on_turns_is_exact_and_no_policy_retries_past_it(monkeypatch):
    def model(passes):
        loop = StandardLoop(maximum=passes)
        return begun().pass_through("a", loop=loop, incident_policy=retry_after(1)).build()

    monkeypatch.setattr(step, "MAX_TURNS", 3)
    assert Run(model(3)).incidents == []
    [incident] = Run(model(4)).incidents
    assert (incident.state, incident.cause_class) == ("open", "expression")
    assert incident.cause == "the model came here more than 3 times without waiting"


def test_calls_that_nest_too_deep_are_not_retried(monkeypatch):
    monkeypatch.setattr("unstuck.engine.core.elements.calls.MAX_CALL_DEPTH", 2)
    [incident] = Run(begun().call("a", "p", incident_policy=retry_after(1)).build()).incidents
    assert (incident.state, len(incident.causes)) == ("open", 3)
    assert incident.causes[-1].cause_class == "child_failed"
    assert incident.causes[-1].message == "calls nest more than 2 deep"


def test_the_most_iterations_are_allowed_and_one_more_is_not(monkeypatch):
    monkeypatch.setattr("unstuck.engine.core.iterations.MAX_ITERATIONS", 2)
    assert Run(begun().task("a", loop=repeat(2)).build()).incidents == []
    [incident] = Run(begun().task("a", loop=repeat(3)).build()).incidents
    assert (incident.cause_class, incident.cause) == ("expression", "3 iterations are more than 2")


@pytest.mark.parametrize(("cycle", "fired"), [("R3/PT10S", 3), ("R1/PT10S", 1), ("R/PT10S", 5)])
def test_a_cycle_fires_as_often_as_it_says(cycle, fired):
    model = begun().task("a").boundary("on", every(cycle), on="a", interrupting=False).task("b")
    run = Run(model.build())
    for now in range(5, 55, 5):
        run.apply(Tick(), now)
        assert run.busy.count("b") == min(now // 10, fired)


def test_times_are_whole_microseconds():
    assert (instant(0.1 + 0.2), instant(0.0000014)) == (0.3, 0.000001)


def test_a_fork_of_the_state_shares_no_record():
    run = Run(bounded(after("PT1M")).build())
    twin = run.state.fork()
    assert [each.rows for each in twin.tables] == [each.rows for each in run.state.tables]
    assert twin.models == run.state.models
    run.apply(Complete(run.work("a")))
    assert [each.state for each in twin.jobs.rows.values()] == ["offered"]
    assert twin.deadlines.first().due == 60


def test_a_boundary_goes_before_a_retry_that_was_scheduled_before_it_was_armed():
    model = begun().task("a", incident_policy=retry_after(60)).at("start").task("first")
    model.task("b").boundary("late", after("PT1M"), on="b").end("stop", Terminate())
    run = Run(model.build())
    run.apply(Fail(run.work("a")))
    run.apply(Complete(run.work("first")))
    assert [action for action, *_ in run.apply(Tick(), 60).facts] == ["overtaken"]


def test_an_output_is_taken_once_when_its_iteration_completes():
    loop = repeat(3, collect=("out", "=n + 0"), until="=assert(false, mended)")
    run = Run(begun().task("a", loop=loop).build(), variables={"n": 0})
    for n in (1, 2, 3):
        run.apply(Complete(run.work("a"), freeze({"n": n})))
    run.apply(Retry(run.incidents[0].id, freeze({"n": 9, "mended": True})))
    assert run.state.root.variables["out"] == freeze([1, 2, 3])


def test_what_an_interrupted_sweep_had_not_undone_goes_back_to_its_scope():
    model = begun().task("a").task("undo", compensates="a").task("wait")
    with model.event_sub_process("sweeping"):
        model.start("heard", message("sweep"), interrupting=False).throw("sweep", Compensate())
        model.at("heard").task("stop").end("stopped", Terminate())
    run = Run(model.build())
    run.apply(Complete(run.work("a")))
    for _ in range(2):
        run.apply(SendMessage("sweep"))
        assert run.busy == ["stop", "undo", "wait"]
        run.apply(Complete(run.work("stop")))
        assert run.busy == ["wait"]


def test_an_inclusive_join_does_not_wait_for_a_token_that_could_come_only_through_it():
    model = begun().exclusive("merge").inclusive("join").task("again").to("join")
    assert Run(model.at("start").task("later").to("merge").build()).busy == ["again", "later"]


def test_an_interrupting_event_sub_process_stops_the_timers_of_the_others():
    model = listening(message("m"))
    with model.event_sub_process("reminder"):
        model.start("due", after("PT1M")).task("remind")
    run = Run(model.build())
    run.apply(SendMessage("m"))
    assert (run.busy, run.state.deadlines.first()) == (["b"], None)


def test_a_conditional_event_maps_its_outputs_though_nothing_came_with_it():
    run = Run(begun().catch("a", condition("=true"), outputs={"x": "=1"}).build())
    assert run.state.root.variables == {"x": 1}


@pytest.mark.parametrize("executions", ["=0", "=1"])
def test_a_job_that_is_allowed_one_execution_or_none_has_one(executions):
    run = Run(begun().job("a", retries=executions).build())
    run.apply(Fail(run.work("a")))
    assert [each.cause_class for each in run.incidents] == ["job_exhausted"]


def test_a_duration_may_follow_the_calendar():
    """The clock starts on 1 January."""
    assert Run(catching(after("P1M")).build()).state.deadlines.first().due == 31 * 86_400


def test_a_duration_is_not_read_as_a_cycle():
    run = Run(catching(after("=text")).build(), variables={"text": "R3/PT1M"})
    assert [each.cause_class for each in run.incidents] == ["expression"]
