"""What the core records for a runtime and its operators, and the protocol does not show."""

import pytest

from support.core import Run, begun
from unstuck.engine.core import (
    AmendedRetry,
    FailWithPolicy,
    Release,
    Tick,
    tree,
)
from unstuck.engine.core.step import Sent
from unstuck.models.builder import message, repeat, retry_after, signal
from unstuck.models.commands import Cancel, Complete, Expire, Fail, GiveUp, Resolve, Retry, Throw
from unstuck.models.policies import NO_RETRY
from unstuck.models.records import TOP, Origin, Report
from unstuck.models.values import freeze

WORKER = Origin(who="worker-1")
OPERATOR = Origin(who="ops", why="the service is back")


def only(table):
    [record] = table.rows.values()
    return record


def acts(run):
    return [(each.owner, each.action) for each in run.state.acts.rows.values()]


@pytest.mark.parametrize("in_a_child", [False, True])
@pytest.mark.parametrize(
    ("outcome", "said", "unknown"),
    [
        (lambda work: Fail(work, "down"), "down", False),
        (lambda work: Throw(work, "E1", "declined"), "declined", False),
        (Expire, "its lock ran out", True),
        (
            lambda work: FailWithPolicy(work, "timed out", NO_RETRY, outcome_unknown=True),
            "timed out",
            True,
        ),
    ],
)
def test_an_attempt_keeps_each_failed_execution(outcome, said, unknown, in_a_child):
    child = begun("child").job("a", policy=retry_after(5)).build()
    run = Run(begun().call("c", "child").build(), child) if in_a_child else Run(child)
    run.apply(Fail(run.work("a"), "first"))
    run.apply(Tick(), now=5)
    run.apply(outcome(run.work("a")), now=7, origin=WORKER)
    assert only(run.state.attempts).reports == (
        Report(0, "first"),
        Report(7, said, WORKER, unknown),
    )
    assert only(run.state.incidents).outcome_unknown is unknown


def test_later_failures_do_not_make_an_unknown_outcome_known():
    run = Run(begun().job("a", policy=retry_after(0)).build())
    run.apply(Expire(run.work("a")))
    run.apply(Fail(run.work("a"), "refused"))
    assert only(run.state.incidents).outcome_unknown is True
    run.apply(Retry(run.incidents[0].id))
    run.apply(Fail(run.work("a"), "refused", retryable=False))
    assert only(run.state.incidents).attempts == 2
    assert only(run.state.incidents).outcome_unknown is True


def test_a_failure_before_any_work_has_no_reports():
    run = Run(begun().call("c", "missing").build())
    assert only(run.state.attempts).reports == ()
    assert only(run.state.incidents).outcome_unknown is False


@pytest.mark.parametrize(("retryable", "incidents"), [(True, 0), (False, 1)])
def test_a_setback_counts_against_the_workers_policy(retryable, incidents):
    run = Run(begun().job("a", policy=NO_RETRY).build())
    run.apply(FailWithPolicy(run.work("a"), "down", retry_after(5), retryable))
    assert len(run.incidents) == incidents


@pytest.mark.parametrize("command", [Fail, Release])
def test_a_job_that_nobody_holds_keeps_no_data(command):
    run = Run(begun().job("a", "pay").build(), variables={"x": 1})
    run.apply(command(run.work("a")))
    job = only(run.state.jobs)
    assert (job.handler, job.work, job.seen) == ("pay", None, None)


@pytest.mark.parametrize(
    ("act", "action", "dead"), [(Resolve, "resolve", 0), (GiveUp, "give_up", 1)]
)
def test_closing_is_recorded_with_who_and_when(act, action, dead):
    run = Run(begun().task("a", loop=repeat(3)).build())
    for closed in (1, 2):
        run.apply(Fail(run.work("a")))
        run.apply(act(run.incidents[-1].id), now=9, origin=OPERATOR)
        assert run.state.summary.dead_letters == closed * dead
    assert {each.closed_at for each in run.state.incidents.rows.values()} == {9}
    assert {(each.action, each.at, each.origin) for each in run.state.acts.rows.values()} == {
        (action, 9, OPERATOR)
    }
    assert [(each.action, each.at) for each in run.incidents[0].acts] == [(action, 9)]


@pytest.mark.parametrize(
    ("compensate", "action"), [(False, "cancel"), (True, "cancel_and_compensate")]
)
def test_a_cancel_is_recorded_on_the_instance(compensate, action):
    run = Run(begun().task("a").build())
    run.apply(Cancel(compensate))
    assert acts(run) == [(TOP, action)]


def test_each_new_key_is_another_and_is_recorded():
    run = Run(begun().task("a").build())
    keys = []
    for new_key in (False, True, False, True):
        run.apply(Fail(run.work("a")))
        run.apply(AmendedRetry(Retry(run.incidents[0].id), new_key=new_key))
        keys.append(
            tree.structural_key(run.state, run.state.executions.rows[only(run.state.jobs).id])
        )
    assert keys == ["/a#0", "/a#0~1", "/a#0~1", "/a#0~2"]
    assert [each.action for each in run.incidents[0].acts].count("new_key") == 2


def test_what_the_model_throws_is_sent_with_its_inputs():
    model = begun().throw("a", message("=name", "=key"), inputs={"x": "=1"})
    model.throw("b", message("plain")).throw("c", signal("=name"), inputs={"y": "=2"})
    assert Run(model.build(), variables={"name": "paid", "key": 7}).step.sent == [
        Sent("message", "paid", "7", freeze({"x": 1})),
        Sent("message", "plain"),
        Sent("signal", "paid", None, freeze({"y": 2})),
    ]


def test_an_impossible_state_is_named_as_the_fault():
    run = Run(begun().task("a").build())
    work = run.work("a")
    assert run.step.fault is None
    only(run.state.jobs).state = "completed"
    fault = "the engine's state was impossible: no job can complete when completed"
    assert run.apply(Complete(work)).fault == run.state.summary.ending == fault


def test_a_mapping_builds_on_its_earlier_lines_and_on_what_is_there():
    outputs = {"order.ship.city": '="Oslo"', "order.ship.zip": "=order.id", "note.text": "=1"}
    variables = {"order": {"id": 7, "ship": {"by": "air"}}, "note": "plain"}
    run = Run(begun().pass_through("a", outputs=outputs).build(), variables=variables)
    ship = {"by": "air", "city": "Oslo", "zip": 7}
    assert run.state.root.variables == {"order": {"id": 7, "ship": ship}, "note": {"text": 1}}


@pytest.mark.parametrize("prefix", ["numberOf", "nrOf"])
def test_a_completion_condition_sees_the_counts_of_both_dialects(prefix):
    names = ("Instances", "ActiveInstances", "CompletedInstances", "TerminatedInstances")
    counts = ", ".join(prefix + name for name in names)
    run = Run(
        begun().task("a", loop=repeat(5, until=f"=[{counts}] = [5, 3, 2, 0]")).task("b").build()
    )
    run.apply(Complete(run.work("a")))
    assert run.busy == ["a"] * 4
    run.apply(Complete(run.work("a")))
    assert run.busy == ["b"]
