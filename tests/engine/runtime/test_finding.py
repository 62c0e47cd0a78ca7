"""Finding what waits or has failed, and acting on it."""

import pytest

from support.runtime import begun, engine_on, failing, tasks
from unstuck.engine import (
    AlreadyStartedError,
    DoNotRetry,
    ManualClock,
    NotFoundError,
    PolicyError,
    RefusedError,
)
from unstuck.engine.runtime import notices
from unstuck.models.builder import for_each, message, retry_after

DAY = 86_400
CLAIM = begun("claim").receive("wait", message("m")).user_task("sign", name="Sign").end().build()


def keys(found):
    return [each.key for each in found]


def test_instances_by_node_and_by_how_long_they_have_waited(location):
    clock = ManualClock(0)
    with engine_on(location, CLAIM, begun().call("c", "claim").build(), clock=clock) as engine:
        for key in "abcde":
            engine.start("claim", key=key)
        engine.start("p", key="caller")
        for key in "bd":
            engine.message("m", key=key)
        clock.advance(8 * DAY)
        engine.start("claim", key="new")
        engine.message("m", key="a")
        assert keys(engine.instances(at="wait")) == ["c", "e", "caller", "new"]
        assert keys(engine.instances(at="wait", process="p")) == ["caller"]
        assert keys(engine.instances(at="sign", waiting_for="7d")) == ["b", "d"]
        first = engine.instances(waiting_for="7d", limit=3)
        rest = engine.instances(waiting_for="7d", after=first[-1].id)
        assert (keys(first), keys(rest)) == (["b", "c", "d"], ["e", "caller"])
        counts = {it.node: (it.name, it.tokens) for it in engine.node_counts("claim")}
        assert counts == {"wait": ("", 4), "sign": ("Sign", 3)}
        assert {it.node: it.tokens for it in engine.long_waits("7d")} == {
            "wait": 3,
            "sign": 2,
            "c": 1,
        }
        with pytest.raises(NotFoundError, match="no deployed process has"):
            engine.instances(at="Sign")


def test_work_that_keeps_failing_has_waited_since_it_first_did(location):
    with engine_on(location, begun().job("a", policy=retry_after(*[DAY] * 20)).build()) as engine:
        engine.task("a")(failing)
        engine.start("p", key="slow")
        engine.run_until_idle(wait="8d")
        assert keys(engine.instances(at="a", waiting_for="7d")) == ["slow"]


def test_a_cancel_checks_the_filters_again(location):
    with engine_on(location, CLAIM) as engine:
        stale, answered = (engine.start("claim", key=key) for key in "ab")
        engine.message("m", key="b")
        result = engine.cancel_many([stale, answered], matching={"at": "wait"})
        assert (result.done, list(result.refused)) == ((stale,), [answered])


def test_an_instance_at_a_dead_join_needs_a_person_until_it_is_cancelled(location):
    model = begun().exclusive("either").user_task("u").parallel("join").end()
    with engine_on(location, model.at("either").to("join").build()) as engine:
        instance = engine.start("p")
        assert engine.status().attention == ()
        engine.complete(engine.user_tasks()[0].id)
        assert engine.status().attention == ("instances that nothing can ever move: 1",)
        assert [each.id for each in engine.instances(stalled=True)] == [instance]
        engine.cancel(instance)
        assert engine.status().attention == ()


def payouts(location):
    child = begun("payout").task("pay", loop=for_each("n", "=[0, 1]", sequential=True))
    child.task("book", name="Book it").end()
    engine = engine_on(location, begun("claim").call("call", "payout").end().build(), child.build())
    engine.seen = []

    def work(job):
        engine.seen.append(job.idempotency_key)
        if job.variables["fails"] == [job.node, job.variables.get("n")]:
            raise DoNotRetry(f"The Bank refuses {job.node}")

    engine.task("pay")(work), engine.task("book")(work)
    return engine


def test_a_failure_in_a_child_is_found_and_grouped_by_its_origin(location):
    with payouts(location) as engine:
        for key, fails in {"a": ["book", None], "b": ["book", None], "c": ["pay", 1]}.items():
            engine.start("claim", {"fails": fails}, key=key)
        engine.run_until_idle()
        for filters, expected in [
            ({"node": "book"}, "ab"),
            ({"node": "call"}, "abc"),
            ({"process": "payout", "node": "pay"}, "c"),
            ({"process": "claim", "node": "pay", "cause_class": "task_error"}, "c"),
            ({"text": "bank PAY"}, "abc"),
            ({"text": "refuses book"}, "ab"),
            ({"text": "%"}, ""),
        ]:
            assert sorted(keys(engine.incidents(**filters))) == list(expected), filters
            assert engine.count_incidents(**filters) == len(expected)
        groups = [
            (it.count, it.node, it.origin_node, it.origin_name) for it in engine.status().incidents
        ]
        assert groups == [(2, "call", "book", "Book it"), (1, "call", "pay", "")]
        assert {it.node: it.incidents for it in engine.node_counts("payout")} == {
            "book": 2,
            "pay": 1,
        }


@pytest.mark.parametrize(("fails", "before"), [(["book", None], 3), (["pay", 1], 2)])
def test_a_new_key_is_only_for_the_childs_step_that_failed(location, fails, before):
    with payouts(location) as engine:
        engine.start("claim", {"fails": fails})
        runs = []
        for new_key in (True, False, True, False):
            engine.run_until_idle()
            runs.append(engine.seen[-before:])
            engine.retry(engine.incidents()[0].id, new_key=new_key)
    assert len({tuple(each[:-1]) for each in runs}) == 1
    first, second, same, third = (each[-1] for each in runs)
    assert (second == same, len({first, second, third})) == (True, 3)


def test_a_call_whose_child_did_not_fail_has_no_step_for_a_new_key():
    caller = begun().call("c", "q", outputs={"x": "${1 % 0}"}).build()
    with engine_on(":memory:", caller, begun("q").end().build()) as engine:
        engine.start("p")
        with pytest.raises(RefusedError, match="retry without one"):
            engine.retry(engine.incidents()[0].id, new_key=True)


@pytest.mark.parametrize(("compensate", "left"), [(True, ("payout/pay",)), (False, ())])
def test_what_a_failed_child_completed_is_named(location, compensate, left):
    with payouts(location) as engine:
        claim = engine.start("claim", {"fails": ["book", None]})
        engine.run_until_idle()
        assert engine.incident(engine.incidents()[0].id).completed_in_child == ("payout/pay",)
        engine.cancel(claim, compensate=compensate)
        assert engine.instance(claim).uncompensated == left


@pytest.mark.parametrize(("act", "left"), [("resolve", ("q/pay",)), ("retry", ())])
def test_what_a_skipped_child_completed_is_named_too(act, left):
    caller, child = begun().call("c", "q").user_task("u"), begun("q").task("pay").task("book")
    with engine_on(":memory:", caller.build(), child.build()) as engine:
        engine.task("pay")(lambda job: None)
        engine.task("book")(failing)
        instance = engine.start("p")
        engine.run_until_idle()
        engine.task("book")(lambda job: None)
        getattr(engine, act)(engine.incidents()[0].id)
        engine.run_until_idle()
        engine.cancel(instance, compensate=True)
        assert engine.instance(instance).uncompensated == left


@pytest.mark.parametrize("act", ["retry", "resolve", "give_up"])
def test_an_act_on_an_incident_that_has_failed_again_is_refused(act):
    with engine_on(":memory:", tasks("a")) as engine:
        engine.task("a")(failing)
        engine.start("p")
        engine.run_until_idle()
        (shown,) = engine.incidents()
        engine.retry(shown.id, attempts=shown.attempts)
        engine.run_until_idle()
        with pytest.raises(RefusedError, match="failed again"):
            getattr(engine, act)(shown.id, attempts=shown.attempts)
        assert list(engine.give_up_many({shown.id: 1}).refused) == [shown.id]
        assert engine.give_up_many({shown.id: 2}).done == (shown.id,)


def test_healthy_instances_migrate_or_say_why_not(location):
    with engine_on(location, CLAIM) as engine:
        waiting, signing = (engine.start("claim", key=key) for key in "ab")
        engine.message("m", key="b")
        engine.deploy(begun("claim").receive("wait", message("m")).user_task("check").build())
        for dry_run, versions in ((True, [1, 1]), (False, [2, 1])):
            result = engine.migrate_many([waiting, signing], dry_run=dry_run, who="ana")
            assert result.done == (waiting,)
            assert result.refused == {signing: "it cannot move to version 2: sign is gone"}
            assert [each.version for each in engine.instances()] == versions
        with pytest.raises(RefusedError, match="latest version already"):
            engine.migrate("a")
        engine.message("m", key="a")
        assert engine.history("a").path == ["start", "wait", "check"]
        assert [(each.action, each.who) for each in engine.audit("a")] == [("migrate", "ana")]


def test_many_cancels_are_paced_and_a_rate_too_low_is_refused():
    with engine_on(":memory:", CLAIM) as engine:
        instances = engine.start_many("claim", [{}] * 3)
        with pytest.raises(PolicyError, match="too low"):
            engine.cancel_many(instances, rate=1e-300)
        assert engine.cancel_many(instances, rate="2/m").done == tuple(instances)
        assert [each.ended_at for each in engine.instances()] == [1_000, 1_030, 1_060]


def test_user_tasks_show_whom_they_are_for(location):
    given = {"assignee": "=who", "candidate_groups": "=groups", "due_date": "=due"}
    model = begun().user_task("sign", name="Sign", form_key="form:sign", **given).build()
    with engine_on(location, model) as engine:
        engine.start("p", {"who": "ana", "groups": "sales, it", "due": "PT1H"}, key="a")
        engine.start(
            "p", {"who": "an", "groups": ["sales"], "due": "1970-01-02T00:00:00Z"}, key="b"
        )
        engine.start(
            "p", {"who": ["x"], "groups": "x\ncandidate_groups=it", "due": "soon"}, key="c"
        )
        a, b, c = engine.user_tasks()
        assert (a.node_name, a.assignee, a.form_key) == ("Sign", "ana", "form:sign")
        assert (a.candidate_groups, a.due_date, b.due_date) == (("sales", "it"), 4_600, DAY)
        assert (c.assignee, c.unknown_details) == (None, ("assignee", "due_date"))
        assert keys(engine.user_tasks(assignee="an")) == ["b"]
        assert keys(engine.user_tasks(group="sales")) == ["a", "b"]
        assert keys(engine.user_tasks(group="it")) == ["a"]


def test_a_start_can_tell_that_its_instance_key_was_used(location):
    with engine_on(location, CLAIM) as engine:
        first = engine.start("claim", key="k", exist_ok=False)
        with pytest.raises(AlreadyStartedError) as raised:
            engine.start("claim", key="k", exist_ok=False)
        assert raised.value.instance == first == engine.start("claim", key="k")


def test_a_purge_keeps_an_instance_until_its_notice_is_dismissed(location):
    with engine_on(location, begun().end().build()) as engine:
        noticed, _ = engine.start_many("p", [{}, {}])
        engine._unit_of_work.write(lambda it: notices.add(it, "late_result", noticed, "late"))
        assert engine.purge(0) == 1
        engine.dismiss(engine.notices(instance=noticed)[0].id)
        assert engine.purge(0) == 1
