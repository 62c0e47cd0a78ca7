"""One step has one budget of work, whatever spends it (RAISE-16)."""

import pytest

from support.core import Run, begun
from unstuck.engine.core import conditions, step
from unstuck.models.builder import condition, for_each, repeat
from unstuck.models.commands import Complete, Retry
from unstuck.models.policies import RetryPolicy
from unstuck.models.values import freeze

HEAVY = "=count(rows[item > 5]) > 0"
ROWS = {"rows": list(range(100))}
SPENT = "one step would take more than 2,000 units of work without waiting"


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(step, "MAX_WORK", 2_000)
    monkeypatch.setattr(conditions, "MAX_WORK", 2_000)


def a_loop():
    model = begun().exclusive("again").exclusive("x").when(HEAVY).to("again")
    return model.at("x").otherwise().end()


def a_line():
    model = begun()
    for number in range(300):
        model.pass_through(f"t{number}")
    return model


def retries_with_no_wait():
    policy = RetryPolicy(10**9, (0,))
    return begun().task("a", inputs={"x": "${missing}"}, incident_policy=policy)


def iterations():
    loop = for_each("row", "=rows", sequential=True)
    return begun().pass_through("a", loop=loop, inputs={"x": HEAVY})


@pytest.mark.parametrize("model", [a_loop, a_line, retries_with_no_wait, iterations])
def test_past_the_budget_there_is_an_incident_that_waits_for_an_operator(model):
    [incident] = Run(model().build(), variables=ROWS).incidents
    assert (incident.state, incident.cause_class, incident.cause) == ("open", "expression", SPENT)


def test_retries_with_no_wait_stop_as_a_loop_does_and_keep_their_cause(monkeypatch):
    monkeypatch.setattr(step, "MAX_TURNS", 3)
    [incident] = Run(retries_with_no_wait().build()).incidents
    assert (incident.state, incident.attempts, incident.cause_class) == ("open", 4, "data_flow")


def test_many_variables_make_each_write_cost_more():
    model = begun().pass_through("a", loop=repeat(20), outputs={"n": "=1"}).build()
    assert Run(model).incidents == []
    assert Run(model, variables={f"v{n}": 0 for n in range(3_200)}).incidents


def test_a_retry_has_a_new_budget():
    run = Run(a_line().build())
    run.apply(Retry(run.incidents[0].id))
    assert run.state.status == "completed"


def test_the_budget_is_exact():
    # The start event and the activity are entered, the count is evaluated, and iterations start.
    assert Run(begun().task("a", loop=repeat(197)).build()).incidents == []
    run = Run(begun().task("a", loop=repeat(198)).build())
    assert ([each.cause for each in run.incidents], run.busy) == ([SPENT], [])


def test_conditions_that_the_budget_did_not_reach_are_tested_by_the_next_step():
    model = begun().task("a").task("b")
    for number in range(2):
        model.at("start").catch(f"c{number}", condition(HEAVY)).task(f"fired{number}")
    run = Run(model.build(), variables={"rows": []})
    run.apply(Complete(run.work("a"), freeze({"rows": list(range(3_000))})))
    assert [each.node for each in run.incidents] == ["fired0"]
    run.lock()
    assert [each.node for each in run.incidents] == ["fired0", "fired1"]
