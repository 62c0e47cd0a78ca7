"""Which flows a token takes, and when a join or a scope lets it on (TOKEN-9, TOKEN-12)."""

import pytest

from support.core import Run, begun
from unstuck.engine.core import step
from unstuck.models.builder import signal
from unstuck.models.commands import Complete, Retry


@pytest.mark.parametrize(("kind", "taken"), [("exclusive", ["b"]), ("inclusive", ["b", "d"])])
def test_a_default_or_a_false_flow_does_not_hide_those_after_it(kind, taken):
    model = getattr(begun(), kind)("g").otherwise().task("default")
    for node, test in (("a", "=false"), ("b", "=true"), ("c", "=false"), ("d", "=true")):
        model.at("g").when(test).task(node)
    assert Run(model.build()).busy == taken


@pytest.mark.parametrize("kind", ["parallel", "inclusive"])
def test_a_join_takes_one_token_from_each_flow_and_keeps_the_rest(kind):
    model = getattr(begun().exclusive("left"), kind)("join").task("after")
    model.at("start").to("left").at("start").task("right").to("join").at("start").to("right")
    run = Run(model.build())
    run.apply(Complete(run.work("right")))
    assert run.busy == ["after", "right"]
    run.apply(Complete(run.work("right")))
    assert run.busy == ["after", "after"]


def test_an_inclusive_join_opens_within_a_sub_process():
    model = begun()
    with model.sub_process("sub"):
        model.start("inner").task("a").inclusive("join").task("after").at("inner").to("join")
    run = Run(model.build())
    run.apply(Complete(run.work("a")))
    assert run.busy == ["after"]


@pytest.mark.parametrize("order", ["xy", "yx"])
def test_inclusive_joins_that_can_open_together_do_so_in_the_models_order(order):
    model = begun()
    for name in order:
        model.at(None).inclusive(name).pass_through(f"after_{name}", outputs={"last": name})
    for name in "xxyy":
        model.at("start").to(name)
    assert Run(model.build()).state.root.variables == {"last": order[-1]}


@pytest.mark.parametrize("kind", ["parallel", "inclusive"])
def test_a_retry_that_arrives_at_a_join_has_resolve_if_retried(monkeypatch, kind):
    """RETRY-8. Only RAISE-16 can stop a token on its way into a join."""
    monkeypatch.setattr(step, "MAX_TURNS", 2)
    model = getattr(begun().exclusive("merge"), kind)("join").task("after")
    model.at("start").to("merge").at("start").to("join")
    run = Run(model.build())
    [incident] = run.incidents
    run.apply(Retry(incident.id))
    assert [(each.node, each.state) for each in run.incidents] == [("join", "resolved")]


def test_a_scope_does_not_complete_over_an_event_sub_process_that_has_just_started():
    """EVENT-2. The signal comes at each moment in turn, as the scope's last token leaves."""
    outcomes = set()
    for delay in range(5):
        model = begun()
        with model.sub_process("sub"):
            model.start().catch("a", signal("go"))
            for number in range(delay):
                model.throw(f"delay_{number}")
            with model.event_sub_process("listener"):
                model.start("heard", signal("s"), interrupting=False).task("inside")
        model.task("after").at("start").task("first").throw("go", signal("go"))
        with model.sub_process("out_of_step"):  # It takes an odd number of phases.
            model.start()
        run = Run(model.throw("shout", signal("s")).build())
        run.apply(Complete(run.work("first")))
        outcomes.add(tuple(run.busy))
    assert outcomes == {("inside",), ("after",)}
