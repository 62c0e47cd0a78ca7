import pytest

from support.runtime import begun, engine_on
from unstuck.engine import Engine, ManualClock, RefusedError
from unstuck.models.builder import ProcessBuilder, condition, every, message, signal

WAITER = begun("waiter").catch("paid", message("paid", "=order")).end().build()


def started_by(trigger):
    return ProcessBuilder("started").start("s", trigger).user_task("u").end().build()


def test_a_message_goes_to_the_oldest_subscription_with_its_key(location):
    with engine_on(location, WAITER) as engine:
        first, second, third = (engine.start("waiter", {"order": order}) for order in (1, 2, 2))
        assert engine.message("paid", {"sum": 5}, key=2) == [second]
        assert engine.instance(second).variables["sum"] == 5
        assert engine.message("paid", key=1) == [first]
        with pytest.raises(RefusedError, match="nothing waits"):
            engine.message("paid", key=1)
        assert engine.instance(third).status == "active"


def test_a_kept_message_waits_for_its_receiver_and_then_expires(location):
    with engine_on(location, WAITER) as engine:
        for order in (1, 2):
            assert engine.message("paid", key=order, keep_for="5m") == []
        engine.run_until_idle()
        instance = engine.start("waiter", {"order": 1})
        engine.run_until_idle()
        assert engine.instance(instance).status == "completed"
        assert engine.status().undelivered_messages == 1
        engine.run_until_idle(wait="6m")
        assert engine.status().undelivered_messages == 0


@pytest.mark.parametrize(("later", "status"), [(299, "completed"), (301, "active")])
def test_a_kept_message_expires_although_no_worker_runs(location, later, status):
    clock = ManualClock(1_000)
    with engine_on(location, WAITER, clock=clock) as engine:
        engine.message("paid", key=1, keep_for="5m")
        clock.advance(later)
        instance = engine.start("waiter", {"order": 1})
        clock.advance(3_600)
        engine.run_until_idle()
        assert engine.instance(instance).status == status
        assert engine.status().undelivered_messages == 0


def test_each_new_subscription_wakes_another_kept_message(location):
    with engine_on(location, WAITER) as engine:
        for _ in range(3):
            engine.message("paid", keep_for="5m")
        engine.run_until_idle()
        for order in range(3):
            engine.start("waiter", {"order": order})
        engine.run_until_idle()
        assert len(engine.instances(status="completed")) == 3


def test_a_thrown_message_survives_until_it_is_delivered_once(durable):
    payer = begun("payer").end("e", message("paid", "=order"), inputs={"sum": "=5"}).build()
    with engine_on(durable, WAITER, payer) as engine:
        engine.start("payer", {"order": 7})
    with engine_on(durable) as engine:
        first, second = (engine.start("waiter", {"order": 7}) for _ in range(2))
        engine.run_until_idle()
        assert engine.instance(first).variables == {"order": 7, "sum": 5}
        assert engine.instance(second).status == "active"


def test_a_thrown_signal_reaches_each_listener_once(location):
    def listener(name):
        builder = begun(name).user_task("stay").end()
        return builder.boundary("b", signal("go"), on="stay", interrupting=False).user_task("heard")

    thrower = listener("thrower").at("start").throw("t", signal("go")).end("e").build()
    with engine_on(
        location, listener("other").build(), thrower, started_by(signal("go"))
    ) as engine:
        engine.start("other")
        engine.start("thrower")
        engine.run_until_idle()
        assert sorted(each.process for each in engine.user_tasks(node="heard")) == [
            "other",
            "thrower",
        ]
        assert len(engine.instances(process="started")) == 1
        assert len(engine.signal("go")) == 3


def test_a_signal_to_one_instance_reaches_it_only_if_it_listens(location):
    with engine_on(location, begun().catch("c", signal("go")).end().build()) as engine:
        instance = engine.start("p")
        assert engine.signal("stop", instance=instance) == []
        assert engine.signal("go", instance=instance) == [instance]


def test_only_the_latest_version_starts_on_a_message(location):
    with engine_on(location, started_by(message("old"))) as engine:
        engine.deploy(started_by(message("new")))
        (instance,) = engine.message("new", {"x": 1})
        assert engine.instance(instance).variables == {"x": 1}
        with pytest.raises(RefusedError):
            engine.message("old")


def test_a_timer_start_keeps_its_cycle_and_fires_once_when_overdue(location):
    clock, model = ManualClock(1_000), started_by(every("R5/PT1M"))
    with engine_on(location, model, clock=clock) as engine:
        clock.advance(150)
        engine.deploy(model)
        engine.run_until_idle(wait="1h")
        assert [each.started_at - 1_000 for each in engine.instances()] == [150, 180, 240, 300]


def test_a_conditional_start_event_is_named_on_deploy(caplog):
    with Engine.open(":memory:") as engine:
        (deployment,) = engine.deploy(started_by(condition("=x")))
    assert [each.element for each in deployment.not_executed] == ["s"]
    assert "will not execute" in caplog.text
