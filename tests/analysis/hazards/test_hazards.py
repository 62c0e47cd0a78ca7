from collections import Counter

import pytest

from support.examining import examined
from support.small_models import begin
from unstuck.models.builder import after, every, loop_while, message, repeat, retry_after
from unstuck.models.elements import Error, Terminate
from unstuck.models.policies import RetryPolicy


def hazards(*builders, **options):
    return [each for each in examined(*builders, **options).findings if each.rule != "dead_node"]


def only(rule, node, *builders):
    [hazard] = hazards(*builders)
    assert (hazard.rule, hazard.node) == (rule, node)
    return hazard


def told(hazard):
    return Counter(step.done for step in hazard.story.steps)


def ending(hazard):
    return " ".join(hazard.story.steps[-1].changes)


def polling():
    return begin().exclusive("merge").task("poll").catch("pause", after("PT1M")).to("merge")


def test_a_cycle_with_no_exit_is_reported_once():
    assert 'work is offered at "poll"' in ending(only("never_ends", "merge", polling()))


def test_a_branch_that_ends_does_not_free_a_fork_that_loops():
    only("never_ends", "merge", polling().at("poll").end())
    only(
        "never_ends", "merge", polling().boundary("b", message("m"), on="poll", interrupting=False)
    )


def test_a_loop_whose_condition_is_always_true_never_ends():
    only("never_ends", "poll", begin().task("poll", loop=loop_while("=true")).end())
    assert not hazards(begin().task("poll", loop=loop_while("=true", maximum=3)).end())


def test_a_cycle_that_can_be_left_or_cancelled_is_fine():
    assert not hazards(polling().boundary("stop", message("stop"), on="poll").end())
    leaving = begin().exclusive("merge").when("=done").end().at("merge").otherwise()
    assert not hazards(leaving.task("poll").catch("pause", after("PT1M")).to("merge"))
    assert not hazards(polling().at("start").task("other").end("stop", Terminate()))
    main = polling()
    with main.event_sub_process("abort"):
        main.start("told", message("stop")).end()
    assert not hazards(main)


def test_a_choice_before_a_parallel_join_is_a_deadlock():
    main = begin().exclusive("split").when("=a").task("left").parallel("join").end()
    hazard = only("deadlock", "join", main.at("split").otherwise().task("right").to("join"))
    assert ending(hazard) == 'a token waits at "join"'


def test_a_boundary_that_goes_round_a_join_is_a_deadlock():
    main = begin().parallel("fork").task("left").parallel("join").end()
    main.at("fork").task("right").to("join")
    assert not hazards(main)
    hazard = only("deadlock", "join", main.boundary("late", after("PT1H"), on="left").end())
    assert told(hazard)["The clock moves on by 1 h."] == 1


def gateway(first, second, **options):
    main = begin().task("ask", **options).exclusive("which").when(first).end().at("which")
    return (main.when(second) if second else main.otherwise()).end()


def test_a_gap_between_conditions_is_no_way_out():
    hazard = only("no_way_out", "which", gateway("=total < 100", "=total > 100"))
    assert hazard.message == 'no flow leaves "which" when total is 100'
    assert 'raised at "which"' in ending(hazard)


@pytest.mark.parametrize(
    "conditions",
    [
        ("=total < 100", "=total >= 100"),
        ("${ok}", "${!ok}"),
        ("=ok = true", "=ok = false"),
        ("${ok == 'yes'}", "${ok == 'no'}"),
        ("=a", None),
    ],
)
def test_conditions_that_cover_every_value_are_fine(conditions):
    assert not hazards(gateway(*conditions))


def test_a_value_that_the_model_never_sets_is_no_hazard():
    either = {"way": '=if fast then "a" else "b"'}
    assert not hazards(gateway('=way = "a"', '=way = "b"', outputs=either))


def under_timer(timer, **options):
    main = begin()
    with main.sub_process("scope"):
        main.start("inner").task("charge", incident_policy=retry_after(600, 600)).end()
    return main.end().boundary("sla", timer, on="scope", **options).end()


def test_retries_that_outlast_a_timer():
    hazard = only("retries_outlast_timer", "charge", under_timer(after("PT15M")))
    assert "20 min in all" in hazard.message
    assert "overtaken" in ending(hazard)
    assert not hazards(under_timer(after("PT21M")))
    assert not hazards(under_timer(every("R2/PT1M"), interrupting=False))


def test_a_childs_retries_outlast_the_timer_on_its_call():
    main = begin().call("ship", "child").end().boundary("sla", after("PT1M"), on="ship").end()
    child = begin("child").job("book", policy=retry_after(40, 40)).end()
    assert only("retries_outlast_timer", "book", main, child).process == "child"


def test_layers_multiply_and_the_story_has_that_many_executions():
    main = begin().job("charge", retries=3, incident_policy=retry_after(60)).end()
    hazard = only("retries_multiply", "charge", main)
    assert "tried 6 times" in hazard.message
    assert told(hazard)['The work at "charge" fails.'] == 6


def test_a_calls_policy_multiplies_but_an_incident_policy_in_a_child_does_not():
    child = begin("child").job("book", retries=2, incident_policy=retry_after(1, 1, 1)).end()
    assert not hazards(begin().call("ship", "child").end(), child)
    main = begin().call("ship", "child", incident_policy=retry_after(60, 60)).end()
    assert "tried 6 times" in only("retries_multiply", "book", main, child).message


def test_retries_with_no_back_off():
    hazard = only("no_back_off", "charge", begin().job("charge", policy=RetryPolicy(2, (0,))).end())
    assert told(hazard) == {'Start "main".': 1, 'The work at "charge" fails.': 3}
    assert not hazards(begin().job("charge", policy=retry_after(0, 5)).end())
    assert not hazards(begin().job("charge", policy=RetryPolicy(0, (0,))).end())


@pytest.mark.parametrize(("code", "caught"), [("lost", True), (None, True), ("Lost", False)])
def test_an_error_needs_a_catcher_with_its_code(code, caught):
    main = begin().call("ship", "child").end().boundary("catch", Error(code), on="ship").end()
    found = hazards(main, begin("child").end("throw", Error("lost")))
    assert [each.rule for each in found] == ([] if caught else ["uncaught_error"])
    assert all('raised at "ship"' in ending(each) for each in found)


def test_an_error_end_of_the_process_itself_is_the_modellers_choice():
    assert not hazards(begin().end("throw", Error("lost")))


def test_a_callees_error_is_left_to_its_caller():
    main = begin()
    with main.sub_process("inner"):
        main.start("first").end("throw", Error("lost"))
    assert ending(only("uncaught_error", "throw", main)) == "the instance is failed"
    assert not hazards(main, called=True)


def test_a_retried_call_repeats_completed_work():
    main = begin().call("ship", "child").end()
    hazard = only("retry_repeats_work", "ship", main, begin("child").task("pay").task("book").end())
    assert 'work is offered at "pay"' in ending(hazard)
    only("retry_repeats_work", "ship", main, begin("child").task("pay", loop=repeat(2)).end())


def test_a_call_repeats_nothing_if_no_work_comes_before_what_can_fail():
    main = begin().call("ship", "child").end()
    assert not hazards(main, begin("child").task("book").user_task("sign").end())
    child = begin("child").exclusive("how").when("=air").task("fly").end()
    assert not hazards(main, child.at("how").otherwise().task("drive").end())


def test_work_behind_another_start_event_is_not_the_childs():
    child = begin("child").task("book").end().start("by_post", message("letter")).task("scan")
    assert not hazards(begin().call("ship", "child").end(), child.to("book"))


def test_with_a_hazard_at_each_node_of_a_long_line_all_are_reported_and_the_first_are_told():
    model = begin()
    for number in range(400):
        model.job(f"t{number}", policy=retry_after(0))
    found = hazards(model.end())
    assert len(found) == 400
    told = {each.node for each in found if each.story}
    assert 50 < len(told) < 200
    assert told == {f"t{number}" for number in range(len(told))}


def test_each_call_of_one_callee_has_the_story_of_its_own_incident():
    top = begin().call("first", "child").call("second", "child").end()
    found = hazards(top, begin("child").task("a").task("b").end())
    assert [(each.node, ending(each).count('"a"')) for each in found] == [
        ("first", 1),
        ("second", 1),
    ]
    assert all(f'incident at "{each.node}"' in each.story.steps[-1].done for each in found)
