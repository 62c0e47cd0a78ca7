"""Each finding, on a model that has the mistake and on one that only looks as if it had."""

import pytest
from attrs import evolve

from support.examining import examined, found, only
from support.small_models import begin
from unstuck.models.builder import ProcessBuilder, after, every, for_each, message, repeat
from unstuck.models.elements import Compensate, Escalation


def forked(left, right, close="parallel"):
    """Two branches, and what closes them. Each branch is a function that adds its steps."""
    model = begin().parallel("fork")
    left(model).to("join").at("fork")
    return getattr(right(model), close)("join")


def step(id, **options):
    return lambda model: model.user_task(id, **options)


def test_a_fork_that_an_exclusive_merge_closes():
    twice = only(
        "runs_twice", "pay", forked(step("a"), step("b"), "exclusive").task("pay").task("on").end()
    )
    assert str(twice.story).count('offered at "pay"') == 2
    only("tokens_share_flow", "join", forked(step("a"), step("b"), "exclusive").end())
    script = forked(step("a"), step("b"), "exclusive").pass_through("add", outputs={"n": "=1"})
    only("runs_twice", "add", script.end())


def test_a_join_that_only_a_time_out_frees():
    model = begin()
    with model.sub_process("scope"):
        model.start("inner").exclusive("split").when("=a").user_task("left").parallel("join").end()
        model.at("split").otherwise().user_task("right").to("join")
    only("deadlock", "join", model.end())
    only("blocked_join", "join", model.boundary("late", after("P1D"), on="scope").end())


def test_a_loop_is_no_second_token_unless_it_holds_one():
    def looping(close):
        model = begin().exclusive("again").parallel("fork").user_task("a").to("join").at("fork")
        getattr(model.user_task("b"), close)("join").user_task("review").exclusive("ok")
        return model.when("=good").end().at("ok").otherwise().to("again")

    assert not found(looping("parallel"))
    assert "runs_twice" in {rule for rule, _ in found(looping("exclusive"), states=300)}


@pytest.mark.parametrize("timer", [after("P2D"), every("R/P1D")])
def test_a_reminder_must_not_rejoin(timer):
    def reminded():
        model = begin().user_task("review").task("pay").end()
        return model.boundary("late", timer, on="review", interrupting=False).task("remind")

    assert found(reminded().to("pay")) == [("runs_twice", "pay")]
    both = reminded().end().boundary("later", after("P9D"), on="review", interrupting=False)
    result = examined(both.to("remind"))
    assert (result.findings, result.coverage.cut_off_by) == ((), None)


def test_a_loop_in_which_nothing_changes_its_condition_never_ends():
    def polling(between, condition="=ready"):
        model = begin().exclusive("again").exclusive("is_ready").when(condition).end()
        return between(model.at("is_ready").otherwise()).catch("pause", after("PT1M")).to("again")

    only("never_ends", "pause", polling(lambda model: model))
    assert not found(polling(step("ask")))
    assert not found(polling(lambda model: model, "${service.isReady()}"))
    # Made-up values cannot meet this condition, and real ones can.
    assert not found(polling(step("ask"), "=modulo(ticket * 7919, 10007) = 5003"))


def test_a_counter_ends_its_loop():
    model = begin().pass_through("zero", outputs={"n": "=0"}).exclusive("again")
    model.task("try", outputs={"n": "=n + 1"}).exclusive("more").when("=n < 3").to("again")
    result = examined(model.at("more").otherwise().end())
    assert (result.findings, result.coverage.cut_off_by, result.expects) == ((), None, ())


def choice(*conditions, before=lambda model: model):
    model = before(begin()).exclusive("which").otherwise().end()
    for number, condition in enumerate(conditions):
        model.at("which").when(condition).task(f"t{number}").task(f"after{number}").end()
    return model


def test_dead_nodes_are_named_once_and_only_for_sure():
    only("dead_node", "t1", choice("=total > 100", "=total > 1000"))
    assert not found(choice("=total > 1000", "=total > 100"))
    assert not found(choice("=modulo(ticket * 7919, 10007) = 5003"))
    assert not found(choice("=total > 100"), fixed={"total": 1})
    only("dead_node", "stray", begin().end().at(None).catch("stray", message("m")).task("t").end())


def test_an_event_that_cannot_fire_is_dead():
    model = begin().task("a").end().boundary("soon", after("PT1H"), on="a").end()
    only("dead_node", "late", model.boundary("late", after("PT2H"), on="a").end())
    only("dead_node", "up", begin().task("a").end().boundary("up", Escalation(), on="a").end())
    assert not found(begin().call("a", "absent").end().boundary("up", Escalation(), on="a").end())


def test_a_handler_that_never_runs():
    def saga():
        return begin().task("book").task("unbook", compensates="book").at("book")

    only("dead_handler", "unbook", saga().end())
    assert not found(saga().end("undo", Compensate()))
    early = begin().throw("undo", Compensate()).task("book").task("unbook", compensates="book")
    only("dead_handler", "unbook", early.at("book").end())


def test_parallel_branches_that_share_a_variable():
    def race(left, right):
        return found(forked(step("a", **left), step("b", **right)).end())

    assert race({"outputs": {"ok": "=answer"}}, {"outputs": {"ok": "=answer"}})
    assert race({"outputs": {"price": "=quote"}}, {"inputs": {"amount": "=price"}})
    assert race({"outputs": {"price": "=quote"}}, {"inputs": {"price": "=price"}})
    assert not race({"outputs": {"a_ok": "=answer"}}, {"outputs": {"b_ok": "=answer"}})
    assert not race({"outputs": {"seen": "=true"}}, {"outputs": {"seen": "=true"}})
    assert not race({"outputs": {"price": "=quote"}}, {"outputs": {"cost": "=price"}})


def test_parallel_iterations_that_map_one_variable():
    def iterated(loop):
        model = begin().task("rate", loop=loop, outputs={"best": "=score"})
        return found(model.task("use", inputs={"x": "=best"}).end())

    assert iterated(repeat(2)) == [("data_race", "rate")]
    assert not iterated(repeat(2, sequential=True))


@pytest.mark.parametrize(
    ("read", "is_a_slip"),
    [
        *(("risklevel", True), ("risk_level", True), ("riskLevl", True), ("rsikLevel", True)),
        *(("riskLevel2", False), ("riskLevels", False), ("riskLabel", False)),
    ],
)
def test_a_name_that_differs_by_a_slip(read, is_a_slip):
    model = choice(f"={read} > 1", before=step("score", outputs={"riskLevel": "=points"}))
    assert found(model) == [("misspelt_variable", "which")] * is_a_slip


def test_a_variable_that_nothing_can_have_set():
    def child(before=lambda model: model, source="=customer"):
        return before(begin("child")).user_task("greet", inputs={"who": source}).end()

    def call(**arguments):
        return begin().call("call", "child", pass_all=False, arguments=arguments).end()

    assert '"call" does not pass it' in only("unset_variable", "greet", call(), child()).message
    assert not found(call(customer="=buyer"), child())
    assert not found(call(), child(step("look_up")))
    assert not found(call(), child(source='=if customer = null then "you" else customer'))
    only("unset_variable", "greet", child(), fixed={"costumer": 1})
    nightly = ProcessBuilder("p").start("nightly", every("R/P1D"))
    only("unset_variable", "each", nightly.task("each", loop=for_each("it", "=orders")).end())


def test_a_mapping_that_defeats_a_condition():
    level = step("score", outputs={"level": '=if total > 9 then "high" else "low"'})
    finding = only("mapping_defeats_condition", "score", choice('=level = "High"', before=level))
    assert 'maps level to "high" or "low"' in finding.message
    assert not found(choice('=level = "high"', before=level))

    def first_value(model):
        return model.pass_through("init", outputs={"ok": "=false"}).user_task("approve")

    assert not found(choice("=ok", before=first_value))


def test_a_mapping_that_leaves_no_instance_a_way_to_end_is_an_error():
    model = begin().task("look", outputs={"fine": "=null"}).exclusive("x").when("=fine = true")
    model.end().at("x").when("=fine = false").end()
    assert set(found(model)) == {("never_ends", "x"), ("mapping_defeats_condition", "look")}


def test_a_reply_that_can_come_before_its_subscription():
    def asking(model):
        process = model.build()
        nodes = (evolve(it, sends=True) if it.id == "ask" else it for it in process.nodes)
        return evolve(process, nodes=tuple(nodes))

    def model():
        return begin().task("ask").receive("wait", message("reply")).end()

    only("reply_before_subscription", "wait", asking(model()))
    assert not found(asking(model().boundary("late", after("P1D"), on="wait").end()))
    assert not found(model())


def test_the_variables_that_come_from_outside_are_listed():
    model = begin().task("each", loop=for_each("item", "=items"), inputs={"x": "=item.id + base"})
    model.task("score", outputs={"big": "=points > 3"}, merge_results=False).exclusive("which")
    model.when("=big and urgent").end().at("which").otherwise().end()
    assert examined(model).expects == ("base", "items", "points", "urgent")


def test_what_no_made_up_value_gets_past_is_said():
    model = begin().pass_through(
        "parse", inputs={"n": "=assert(x, x = modulo(y * 7919, 10007) + 0.5)"}
    )
    assert examined(model.end()).impassable == (("main", "parse"),)
