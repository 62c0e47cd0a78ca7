import psycopg
import pytest

from support.runtime import begun, engine_on, eventually, running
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


# Whose a message is

KEYLESS = begun("claim").receive("wait", message("documents")).end().build()


def statuses(engine):
    return [each.status for each in engine.instances()]


def test_a_subscription_with_no_correlation_key_goes_by_its_instance_key(location):
    with engine_on(location, KEYLESS) as engine:
        a, b, nameless = (engine.start("claim", key=key) for key in ("A", "B", None))
        with pytest.raises(RefusedError, match="nothing waits"):
            engine.message("documents", key="C")
        with pytest.raises(RefusedError, match=rf"{a} \(A\), {b} \(B\), {nameless}"):
            engine.message("documents", keep_for="1h")
        assert engine.message("documents", key="B") == [b]
        assert engine.message("documents", instance=nameless) == [nameless]
        assert engine.message("documents") == [a]


def test_an_instance_that_a_message_started_goes_by_that_messages_key(location):
    model = ProcessBuilder("p").start("s", message("open")).receive("r", message("close")).build()
    with engine_on(location, model) as engine:
        _, second = (engine.message("open", key=key) for key in "AB")
        assert engine.message("close", key="B") == second


def test_a_message_to_one_instance_is_kept_for_it_alone(location):
    model = begun().user_task("u").receive("r", message("paid", "=order")).end().build()
    with engine_on(location, model) as engine:
        other, ours = (engine.start("p", {"order": 1}) for _ in range(2))
        for n, key in enumerate((2, 1, None)):
            assert engine.message("paid", {"n": n}, key=key, instance=ours, keep_for="1h") == []
        engine.run_until_idle()
        for task in engine.user_tasks():
            engine.complete(task.id)
        engine.run_until_idle()
        assert (engine.instance(other).status, engine.instance(ours).variables["n"]) == (
            "active",
            1,
        )
        with pytest.raises(RefusedError, match="has ended"):
            engine.message("paid", instance=ours, keep_for="1h")


# Order and repeats


def collector(trigger):
    looping = begun().exclusive("again").receive("r", trigger)
    return looping.task("note").to("again").build()


@pytest.mark.parametrize("per_process", [False, True])
def test_kept_messages_are_first_in_first_out(location, per_process):
    with engine_on(location, collector(message("m", "=k", per_process=per_process))) as engine:
        got = []
        engine.task("note")(lambda job: got.append(job.variables["n"]))
        for n in range(12):
            if n == 3:
                engine.start("p", {"k": 1})
            engine.message("m", {"n": n}, key=1, keep_for="1h")
            if n == 7:
                engine.run_until_idle()
        engine.run_until_idle()
        assert got == list(range(12))


def test_order_holds_among_racing_workers(durable):
    got, engines = {key: [] for key in range(4)}, [Engine.open(durable) for _ in range(3)]
    sender, *workers = engines
    sender.deploy(collector(message("m", "=k")))
    sender.start_many("p", [{"k": key} for key in got])
    for each in workers:
        each.task("note")(lambda job: got[job.variables["k"]].append(job.variables["n"]))
    with running(workers[0]), running(workers[1]):
        for n in range(15):
            for key in got:
                sender.message("m", {"n": n}, key=key, keep_for="1h")
        eventually(lambda: sum(map(len, got.values())) == 60)
    for each in engines:
        each.close()
    assert list(got.values()) == [list(range(15))] * 4


def test_a_repeat_of_an_id_is_dropped(location):
    clock = ManualClock(0)
    with engine_on(location, WAITER, clock=clock) as engine:
        with pytest.raises(RefusedError):
            engine.message("paid", key=1, id="x")
        first, second = (engine.start("waiter", {"order": 1}) for _ in range(2))
        assert [engine.message("paid", key=1, id="x") for _ in range(2)] == [[first], [first]]
        for _ in range(2):
            engine.message("paid", key=2, id="x", keep_for="1h")
        assert engine.status().undelivered_messages == 1
        clock.advance(8 * 86_400)
        assert engine.message("paid", key=1, id="x") == [second]


# What a model throws


def payer(key="=order", name="paid"):
    return begun("payer").end("e", message(name, key)).build()


@pytest.mark.parametrize("key", ["=order", None])
def test_a_receiver_that_is_held_for_days_gets_a_thrown_message(location, key):
    held = begun().user_task("u").receive("r", message("paid", key)).end().build()
    with engine_on(location, held, payer(key)) as engine:
        engine.start("p", {"order": 1})
        engine.start("payer", {"order": 1})
        engine.run_until_idle(wait="20d")
        engine.complete(engine.user_tasks()[0].id)
        engine.run_until_idle()
        assert statuses(engine) == ["completed", "completed"]


def test_a_thrown_message_with_no_key_is_not_for_a_much_later_instance(location):
    clock = ManualClock(0)
    with engine_on(location, WAITER, payer(None), clock=clock) as engine:
        engine.start("payer")
        clock.advance(7_200)
        engine.start("waiter", {"order": 1})
        engine.run_until_idle(wait="1d")
        assert statuses(engine) == ["completed", "active"]


@pytest.mark.parametrize(("name", "needs_person"), [("paid", True), ("for outsiders", False)])
def test_a_dropped_message_is_shown(location, name, needs_person):
    with engine_on(location, WAITER, payer(name=name)) as engine:
        thrower = engine.start("payer", {"order": "a secret"})
        engine.run_until_idle(wait="31d")
        (notice,) = engine.status().notices
        assert (
            notice.text == f"the message {name!r} found no receiver in time (thrown by {thrower})"
        )
        assert bool(engine.status().attention) == notice.needs_person == needs_person
        engine.purge(0)
        assert len(engine.notices()) == needs_person


# Messages that are awaited per process, as in Camunda 8

EACH = message("m", "=k", per_process=True)


def awaiting(name, trigger=EACH):
    return begun(name).receive("r", trigger).end().build()


def aggregator(version=""):
    builder = ProcessBuilder("sum", version_tag=version).start("s", message("m", per_process=True))
    return builder.user_task("u").receive("r", EACH).end().build()


def test_a_message_reaches_each_process_once(location):
    plain = [awaiting(name, message("m", "=k")) for name in "cd"]
    with engine_on(location, awaiting("a"), awaiting("b"), aggregator(), *plain) as engine:
        a, _, b, c, _ = (engine.start(process, {"k": 1}) for process in "aabcd")
        *waited, started = engine.message("m", {"k": 1}, key=1)
        assert (waited, engine.instance(started).process) == ([a, b, c], "sum")


def test_a_caller_and_its_child_each_get_it_once(location):
    caller = begun().call("c", "a").boundary("b", EACH, on="c", interrupting=False).end().build()
    with engine_on(location, caller, awaiting("a")) as engine:
        instance = engine.start("p", {"k": 1})
        engine.message("m", key=1)
        assert engine.instance(instance).status == "completed"
        assert engine.history(instance).path.count("b") == 1


def test_a_kept_message_stays_for_the_processes_that_have_not_had_it(location):
    with engine_on(location, awaiting("a"), awaiting("b")) as engine:
        engine.start("a", {"k": 1})
        engine.message("m", key=1, keep_for="1h")
        engine.run_until_idle()
        for process in "ab":
            engine.start(process, {"k": 1})
        engine.run_until_idle(wait="2h")
        assert statuses(engine) == ["completed", "active", "completed"]
        assert (engine.notices(), engine.status().undelivered_messages) == ([], 0)


def test_a_start_makes_one_active_instance_for_each_correlation_key(location):
    with engine_on(location, aggregator()) as engine:
        for n in range(3):
            engine.message("m", {"k": 1, "n": n}, key=1, keep_for="1h")
        with pytest.raises(RefusedError):
            engine.message("m", key=1)
        engine.run_until_idle()
        (first,) = engine.instances()
        engine.deploy(aggregator("second"))
        engine.complete(engine.user_tasks()[0].id)
        engine.run_until_idle()
        stories = [engine.instance(each.id) for each in engine.instances()]
        assert [(it.status, it.version, it.variables["n"]) for it in stories] == [
            ("completed", 1, 1),
            ("active", 2, 2),
        ]
        assert stories[0].id == first.id


def test_another_key_or_none_always_starts(location):
    with engine_on(location, aggregator()) as engine:
        engine.message("m", {"k": 1}, key=1)
        engine.complete(engine.user_tasks()[0].id)
        for key in (2, None, None, "", ""):
            engine.message("m", {"k": 1}, key=key)
        assert statuses(engine) == ["active"] * 6


def test_a_message_from_before_a_deployment_does_not_start_it(location):
    clock = ManualClock(0)
    with engine_on(location, clock=clock) as engine:
        engine.message("m", {"k": 1}, key=1, keep_for="1h")
        clock.advance(1)
        engine.deploy(aggregator())
        engine.run_until_idle(wait="2h")
        assert engine.instances() == []


# Locks, on PostgreSQL


def test_a_step_does_not_wait_for_locked_mail_and_still_wakes_it(postgres):
    address, clock = postgres.new_database(), ManualClock(0)
    with engine_on(address, WAITER, clock=clock, busy_timeout=0) as engine:
        engine.message("paid", key=1, keep_for="9d")
        engine.run_until_idle(wait="1d")
        with psycopg.connect(address) as other:
            other.execute("SELECT 1 FROM unstuck_mail FOR UPDATE")
            engine.start("waiter", {"order": 1})
            engine.run_until_idle()
            assert engine.status().undelivered_messages == 1
        engine.run_until_idle(wait=1)
        assert statuses(engine) == ["completed"]


def test_mail_for_a_locked_instance_holds_up_no_other(postgres):
    address = postgres.new_database()
    with engine_on(address, WAITER) as engine:
        for order in (1, 2):
            engine.message("paid", key=order, keep_for="1h")
            engine.start("waiter", {"order": order}, key=order)
        with psycopg.connect(address) as other:
            other.execute("SELECT 1 FROM unstuck_instances WHERE business_key = '1' FOR UPDATE")
            engine.run_until_idle()
            assert statuses(engine) == ["active", "completed"]
        engine.run_until_idle(wait=1)
        assert statuses(engine) == ["completed", "completed"]
