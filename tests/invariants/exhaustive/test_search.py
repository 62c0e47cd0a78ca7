import pytest

from support.forkable import Forkable
from support.small_models import SMALL, begin, case_of, long_haul
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import jobs
from unstuck.invariants.exhaustive import Bounds, explore, tree, values
from unstuck.invariants.exhaustive.actions import PROGRESS
from unstuck.invariants.exhaustive.progress import ProgressGraph
from unstuck.models.builder import after, for_each
from unstuck.models.commands import Complete, Fail, Start
from wrong_engines.catalogue import WRONG
from wrong_engines.patching import Engine, instead_of


def searched(*builders, choices=(), **bounds):
    return explore(ReferenceAdapter(), case_of(*builders, **dict(choices)), Bounds(**bounds))


def held_by(outcome):
    return {(hold.kind, hold.node): story for hold, story in outcome.holds.items()}


def counts(outcome):
    return outcome.states, outcome.edges, outcome.depth, outcome.held


def test_counts_that_can_be_worked_out_on_paper():
    """Three lanes of one task have 2^3 states. Each task is completed from half of them."""
    main = begin().parallel("fork")
    for name in "abc":
        main.at("fork").task(name).end()
    assert counts(searched(main, kinds=("complete",))) == (8, 1 + 3 * 4, 4, 0)


def test_failures_are_bounded():
    main = begin().task("a").end()
    assert "fail" not in searched(main, failures=0).actions
    sizes = [searched(main, failures=most).states for most in range(4)]
    assert sizes == sorted(set(sizes))


def test_a_cycle_closes():
    main = begin().exclusive("merge").catch("pause", after("PT1M")).task("poll").exclusive("more")
    outcome = searched(main.when("=done").end().at("more").otherwise().to("merge"), failures=2)
    assert outcome.whole
    assert held_by(outcome).keys() == {("dead_letter", "poll")}


def test_a_deadlock_is_the_models_doing_and_has_a_shortest_story():
    main = begin().exclusive("split").when("=a").task("left").parallel("join").end()
    outcome = searched(main.at("split").otherwise().to("join"), failures=0)
    assert outcome.whole
    assert outcome.held == 3
    assert len(held_by(outcome)["deadlock", "join"].steps) == 1


def test_a_cycle_with_no_exit_holds_the_instance_though_something_can_always_move():
    main = begin().task("first").exclusive("merge").task("ping").task("pong").to("merge")
    outcome = searched(main, failures=0)
    assert (outcome.whole, outcome.held) == (True, 3)
    assert {kind for kind, _ in held_by(outcome)} == {"endless_loop"}


def test_an_expression_that_always_fails_is_not_retried_for_ever():
    outcome = searched(begin().exclusive("which").when("=false").end(), kinds=PROGRESS)
    assert outcome.whole
    assert held_by(outcome).keys() == {("failing_expression", "which")}


def test_corrected_data_gets_past_a_gateway_even_after_the_last_vain_retry():
    main = begin().exclusive("which").when("=n < 5").end().at("which").when("=n > 5").end()
    outcome = searched(main, failures=0, kinds=PROGRESS)
    assert outcome.actions["retry"]
    assert (outcome.whole, outcome.held) == (True, 0)


def test_values_decide_branches_through_scopes_calls_and_mappings():
    main = begin().task("ask").call("decide", "child", arguments={"amount": "=total"}).end()
    child = (
        begin("child")
        .exclusive("size")
        .when("=amount > 100")
        .task("each", loop=for_each("x", "=xs"))
    )
    child.end().at("size").when("=vip").end("waved").at("size").otherwise().end("small")
    outcome = searched(main, child, failures=0)
    assert {node for process, node in outcome.report.reached if process == "child"} == {
        node.id for node in child.build().nodes
    }


def test_a_timer_that_is_armed_later_may_fire_before_or_after_another():
    main = begin().parallel("fork").catch("long", after("PT10S")).task("b").end()
    main.at("fork").task("a").catch("short", after("PT5S")).task("c").end()
    offered = set()

    def note(judged):
        waiting = {token.node for token in judged.seen.tokens}
        offered.add((*sorted(waiting), judged.engine.next_deadline()))
        return judged.key()

    explore(ReferenceAdapter(), case_of(main), Bounds(failures=0), key=note)
    assert {("long", "short", 5), ("long", "short", 10)} <= offered


@pytest.mark.parametrize("bound", ["states", "seconds", "megabytes"])
def test_a_search_that_is_cut_off_says_so(bound):
    limit = 50 if bound == "states" else 0
    outcome = explore(ReferenceAdapter(), long_haul(), Bounds(**{bound: limit}))
    assert (outcome.whole, outcome.cut_off_by, outcome.states) == (False, bound, limit)


def test_a_search_that_just_fits_is_whole():
    main = begin().task("a").end()
    assert searched(main, states=searched(main).states).whole


def test_a_search_that_had_to_sample_values_is_not_whole(monkeypatch):
    monkeypatch.setattr(values, "MOST_WAYS", 3)
    main = begin().inclusive("split").when("=a").end().at("split").when("=b").end()
    assert searched(main).cut_off_by == "values"


def test_a_counterexample_is_a_shortest_one():
    engine = Forkable(WRONG["second-failure-is-swallowed"].engine())
    outcome = explore(engine, *SMALL["fork_and_join"])
    assert not outcome.whole
    assert [type(command) for command, _ in outcome.failure.transcript] == [Start, Fail, Fail]


def test_an_engine_that_raises_has_failed():
    @instead_of(jobs.complete)
    def crash(original, *arguments):
        raise KeyError("lost")

    outcome = explore(Forkable(Engine(crash)), case_of(begin().task("a").end()))
    assert "KeyError" in outcome.failure.violation.message
    assert isinstance(outcome.failure.transcript[-1][0], Complete)


def test_playing_the_frontier_again_changes_nothing(monkeypatch):
    alive = explore(ReferenceAdapter(), *SMALL["saga"])
    monkeypatch.setattr(tree, "_ALIVE_AT_LEAST", 0)
    replayed = explore(ReferenceAdapter(), *SMALL["saga"])
    assert counts(replayed) == counts(alive)
    assert replayed.report.applied == alive.report.applied


def test_traps_are_the_cycles_that_nothing_leaves():
    progress = ProgressGraph()
    for source, target in [(0, 1), (1, 0), (1, 2), (2, 3), (3, 2), (0, 4), (4, 5), (5, 4), (6, 3)]:
        progress.add(source, target)
    assert progress.traps(bytearray(7)) == [2, 4]
