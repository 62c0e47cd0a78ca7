"""What a runtime relies on, and the protocol does not show."""

import pytest

from support.core import Run
from unstuck.engine.core import Library, Lock, RefusedError, Release, Tick, tree
from unstuck.models.builder import ProcessBuilder, for_each
from unstuck.models.commands import Cancel, Complete, Fail, Retry
from unstuck.models.policies import RetryPolicy


def keys(run):
    executions = run.state.executions.rows
    return [tree.structural_key(run.state, executions[job]) for job in run.state.jobs.rows]


def test_work_is_offered_first_and_locked_once():
    run = Run(ProcessBuilder("p").start().task("t").build())
    [job] = run.step.offered
    assert (job.state, job.work) == ("offered", None)
    first = run.lock(job)
    with pytest.raises(RefusedError, match="not on offer"):
        run.apply(Lock(job.id))
    assert run.apply(Release(first)).offered == [job]
    assert run.lock(job) != first
    with pytest.raises(RefusedError, match="awaits an outcome"):
        run.apply(Complete(first))


def test_keys_differ_by_ordinal_and_survive_a_retried_call():
    caller = ProcessBuilder("p").start().call("c", "child").build()
    child = ProcessBuilder("child").start().task("t", loop=for_each("item", "=[1, 2]")).build()
    run = Run(caller, child)
    assert keys(run) == ["/c#0/t#0[0]", "/c#0/t#0[1]"]
    run.apply(Fail(run.lock()))
    run.apply(Retry(run.incidents[0].id))
    assert keys(run) == ["/c#0/t#0[0]", "/c#0/t#0[1]"]


def test_keys_differ_by_token_and_by_turn():
    process = ProcessBuilder("p").start().parallel("fork").task("t").to("t").at("fork").to("t")
    run = Run(process.build())
    assert keys(run) == ["/t#0", "/t#1"]
    run.apply(Complete(run.lock()))
    assert keys(run) == ["/t#1", "/t#2"]


def test_a_compensation_handler_is_keyed_by_what_it_undoes():
    builder = ProcessBuilder("p").start().task("t").task("undo", compensates="t").task("wait")
    run = Run(builder.build())
    run.apply(Complete(run.lock()))
    run.apply(Cancel(compensate=True))
    assert keys(run) == ["/t#0/undo"]


class Halving(Library):
    def jitter(self, wait):
        return wait / 2

    def call(self, name, arguments):
        return f"{name}{list(arguments)}"


@pytest.mark.parametrize(("jitter", "due"), [(True, 5), (False, 10)])
def test_jitter_comes_from_the_resolver_where_the_policy_asks(jitter, due):
    process = ProcessBuilder("p").start().job("t", policy=RetryPolicy(1, (10,), jitter)).build()
    run = Run(process, library=Halving())
    run.apply(Fail(run.lock()))
    assert run.apply(Tick(), now=due - 0.001).offered == []
    assert len(run.apply(Tick(), now=due).offered) == 1


def test_a_call_out_goes_to_the_resolver_or_is_an_incident_that_names_it():
    process = ProcessBuilder("p").start().pass_through("t", outputs={"x": "${prices.of(3)}"})
    assert Run(process.build(), library=Halving()).state.root.variables == {"x": "prices.of[3]"}
    assert "no function is registered as 'prices.of'" in Run(process.build()).incidents[0].cause


def test_the_resolver_is_told_whose_policy_it_is_asked_for():
    asked = []

    class Noting(Library):
        def incident_policy(self, process, activity):
            asked.append((process.id, activity.id))
            return super().incident_policy(process, activity)

    caller = ProcessBuilder("p").start().call("c", "child").build()
    run = Run(caller, ProcessBuilder("child").start().task("t", "pay").build(), library=Noting())
    run.apply(Fail(run.lock()))
    assert asked == [("p", "c")]
