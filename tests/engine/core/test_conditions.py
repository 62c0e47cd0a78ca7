"""A condition is tested again when what it looked at changes, and only then."""

import pytest

from support.core import Run, begun
from unstuck.engine.core import AmendedRetry, Library, Tick, conditions, views
from unstuck.engine.core.checkpoint import Checkpoint
from unstuck.models.builder import condition, for_each, repeat
from unstuck.models.commands import Complete, Fail, Retry
from unstuck.models.elements import Condition
from unstuck.models.expressions import Expression, literal
from unstuck.models.values import freeze


def guarded(test, **options):
    """`a` gives way to `fired` once the test holds, and `b` works beside it."""
    model = begun().task("a", **options).boundary("stop", condition(test), on="a").task("fired")
    return model.at("start").task("b").build()


@pytest.fixture
def tested(monkeypatch):
    """The conditions evaluated so far."""
    found, evaluate = [], Expression.evaluate
    monkeypatch.setattr(
        Expression, "evaluate", lambda *given: found.append(given[0]) or evaluate(*given)
    )
    return found


def test_a_write_tests_only_the_conditions_that_asked_for_it(tested):
    model = begun()
    with model.sub_process("each", loop=for_each("stop", "=flags")):
        model.task("a").at(None).task("b").boundary("halt", condition("=stop"), on="b")
    run = Run(model.build(), variables={"flags": [False] * 20})
    tested.clear()
    run.apply(Complete(run.work("a"), freeze({"other": 1})))
    assert tested == []
    run.apply(Complete(run.work("a"), freeze({"stop": True})))
    assert len(tested) == 1
    assert run.busy.count("b") == 19


def test_one_write_reaches_every_condition_within_its_scope():
    model = begun().task("b").at("start")
    with model.sub_process("each", loop=repeat(3)):
        model.task("a").boundary("halt", condition("=stop"), on="a").task("fired")
    run = Run(model.build())
    run.apply(Complete(run.work("b"), freeze({"stop": True})))
    assert run.busy == ["fired"] * 3


def test_a_condition_may_ask_for_other_names_each_time():
    model = begun().task("a").boundary("halt", condition("${ready && stop}"), on="a").task("fired")
    run = Run(model.at("start").task("b").task("c").build(), variables={"ready": False})
    run.apply(Complete(run.work("b"), freeze({"ready": True})))
    assert run.busy == ["a", "c"]
    run.apply(Complete(run.work("c"), freeze({"stop": True})))
    assert run.busy == ["fired"]


def test_one_that_lists_the_variables_sees_any_new_one():
    run = Run(guarded("${!empty execution.getVariables()}"))
    run.apply(Complete(run.work("b"), freeze({"any": 1})))
    assert run.busy == ["fired"]


def test_one_that_reads_the_clock_is_tested_at_every_step():
    run = Run(guarded('=now() > date and time("1970-01-01T00:01:00Z")'))
    run.apply(Tick(), now=60)
    assert run.busy == ["a", "b"]
    run.apply(Tick(), now=61)
    assert run.busy == ["b", "fired"]


def test_one_that_calls_out_is_tested_at_every_step():
    class Switch(Library):
        on = False

        def call(self, name, arguments):
            return self.on and (name, arguments) == ("switch.isOn", (7,))

    run = Run(guarded("${switch.isOn(7)}"), library=Switch())
    run.library.on = True
    run.apply(Tick())
    assert run.busy == ["b", "fired"]


def test_inputs_that_a_retry_maps_are_seen():
    model = guarded("=stop", inputs={"stop": "=assert(flag, flag != null)"})
    run = Run(model)
    run.apply(Complete(run.work("b"), freeze({"flag": True})))
    run.apply(Retry(run.incidents[0].id))
    assert run.busy == ["fired"]


def test_inputs_that_a_retry_drops_no_longer_hide_a_variable():
    run = Run(guarded("=stop", inputs={"stop": "=assert(false, broken = null)"}))
    run.apply(Fail(run.work("a")))
    run.apply(Complete(run.work("b"), freeze({"stop": True, "broken": True})))
    assert run.busy == []
    run.apply(Retry(run.incidents[0].id))
    assert run.busy == ["fired"]


def test_a_corrected_condition_is_tested_at_once():
    run = Run(guarded("=old"), variables={"new": True})
    run.apply(Fail(run.work("b")))
    run.library.add(guarded("=new"))
    run.apply(AmendedRetry(Retry(run.incidents[0].id), latest=True))
    assert run.busy == ["b", "fired"]


def test_a_condition_that_another_worker_corrected_follows_its_new_variable():
    run = Run(guarded("=old"))
    run.apply(Fail(run.work("b")))
    ours, theirs = Checkpoint(), Checkpoint()
    mine, run.state = run.state, theirs.load(ours.changes(run.state).items(), run.library)
    run.library.add(guarded("=new"))
    run.apply(AmendedRetry(Retry(run.incidents[0].id), latest=True))
    ours.update(mine, theirs.changes(run.state).items(), run.library)
    run.state = mine
    run.apply(Complete(run.work("b"), freeze({"new": True})))
    assert run.busy == ["fired"]


def firings(trigger, *writes):
    """How often it has fired on being armed, and after each write."""
    model = begun().task("a").boundary("on", trigger, on="a", interrupting=False).task("fired")
    run = Run(model.at("start").task("b").to("b").build())
    counts = [run.busy.count("fired")]
    for variables in writes:
        run.apply(Complete(run.work("b"), freeze(variables)))
        counts.append(run.busy.count("fired"))
    return counts


@pytest.mark.parametrize(
    ("change", "counts"),
    [("any", [1, 2, 2, 3, 3]), ("create", [1, 2, 2, 2, 2]), ("update", [1, 1, 1, 2, 2])],
)
def test_a_watcher_may_ask_for_only_a_creation_or_only_updates(change, counts):
    """EVENT-9."""
    watcher = Condition(literal(True), ("x",), change)
    assert firings(watcher, {"x": 1}, {"x": 1}, {"x": 2}, {"y": 3}) == counts


@pytest.mark.parametrize(("old", "new"), [(1, True), (False, 0), ([0], [False])])
def test_to_a_watcher_a_boolean_is_not_a_number(old, new):
    assert firings(condition("=true", "x"), {"x": old}, {"x": new}) == [1, 2, 3]


def test_a_condition_that_is_true_only_on_the_way_to_rest_does_not_fire():
    """EVENT-8."""
    model = begun().task("a").boundary("on", condition("=stop"), on="a").task("fired")
    model.at("start").task("b").inclusive("join").pass_through("reset", outputs={"stop": "=false"})
    run = Run(model.at("start").to("join").build())
    run.apply(Complete(run.work("b"), freeze({"stop": True})))
    assert run.busy == ["a"]


def test_a_condition_is_not_listed_among_what_can_be_sent():
    assert list(views.subscriptions(Run(guarded("=stop")).state)) == []


def test_a_variable_that_kept_its_value_was_not_updated():
    watcher = Condition(literal(True), ("x", "y"), "update")
    assert firings(watcher, {"x": 1}, {"x": 1, "y": 1}, {"y": 2}) == [1, 1, 1, 2]


def test_a_watcher_that_has_no_news_is_not_written_again():
    model = begun().catch("a", condition("=false", "x")).at("start").task("b")
    run, writer = Run(model.build(), variables={"x": 1}), Checkpoint()
    writer.changes(run.state)
    run.apply(Complete(run.work("b"), freeze({"x": 1})))
    assert not any(key.startswith("subscriptions/") for key in writer.changes(run.state))


def test_a_name_that_is_no_longer_asked_for_tests_nothing(tested):
    model = begun().catch("a", condition("${ready && stop}")).at("start").task("b").to("b")
    run = Run(model.build(), variables={"ready": True, "stop": False})

    def tests_after(**variables):
        tested.clear()
        run.apply(Complete(run.work("b"), freeze(variables)))
        return len(tested)

    assert (tests_after(ready=False), tests_after(stop=True)) == (1, 0)
    assert (tests_after(ready=True), tests_after(stop=False)) == (1, 0)  # It has fired, and gone.


def test_to_count_the_variables_is_to_list_them():
    witness = conditions._Witness(None, freeze({"x": 1, "y": 2}))
    assert (len(witness), witness.only_names) == (2, False)
