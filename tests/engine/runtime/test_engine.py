import asyncio
import json
import logging
import subprocess
import sys
import threading

import pytest

import unstuck.engine
from support.runtime import begun, engine_on, failing, one_job, tasks
from unstuck.engine import (
    AsyncEngine,
    BpmnError,
    DoNotRetry,
    Engine,
    MissingFunctionError,
    NotFoundError,
    RefusedError,
    StoreError,
    UnstorableError,
)
from unstuck.models.builder import after, for_each
from unstuck.models.elements import Error
from unstuck.models.expressions import script


def test_a_failed_payment_is_retried_with_corrected_data(location):
    with engine_on(location, tasks("reserve", "charge")) as engine:
        calls = []
        engine.task("reserve")(lambda job: calls.append("reserve"))

        @engine.task("charge")
        def charge(job):
            calls.append((job.attempt, job.idempotency_key))
            return {"receipt": 84 // job.variables["amount"]}

        order = engine.start("p", {"amount": 0})
        engine.run_until_idle()
        (incident,) = engine.incidents(state="open")
        assert (incident.node, incident.error_type) == ("charge", "ZeroDivisionError")
        assert engine.instance(order).has_incidents

        engine.retry(incident.id, {"amount": 42}, who="ann", why="a typo")
        assert engine.incident(incident.id).changed == ("amount",)
        engine.run_until_idle()

        assert engine.instance(order).status == "completed"
        assert engine.instance(order).variables == {"amount": 42, "receipt": 2}
        assert calls == ["reserve", (1, calls[1][1]), (2, calls[1][1])]
        story = engine.incident(incident.id)
        assert (story.state, story.closed_by, story.snapshot) == ("resolved", "retry", None)
        assert engine.incident(incident.id, data=True).snapshot == {"amount": 0}
        assert "84 //" in story.history[0].executions[0].traceback
        assert [(act.who, act.why, act.variables) for act in story.acts] == [
            ("ann", "a typo", ("amount",))
        ]


def test_a_bpmn_error_with_an_init_of_its_own_is_caught():
    class Declined(BpmnError):
        code = "no"

        def __init__(self):
            pass

    model = begun().job("a", "a").end().boundary("b", Error("no"), on="a").end("declined").build()
    with engine_on(":memory:", model) as engine:

        @engine.task("a")
        def handler(job):
            raise Declined

        instance = engine.start("p")
        engine.run_until_idle()
        assert engine.instance(instance).status == "completed"


def test_what_a_handler_raises_decides_where_the_failure_goes(location):
    model = begun().job("a", "a").end().boundary("b", Error("no"), on="a").end("declined").build()
    raised = {
        "no": BpmnError("no", variables={"x": 1}),
        "bad": DoNotRetry("x"),
        "exit": SystemExit(),
    }
    with engine_on(location, model) as engine:

        @engine.task("a")
        def handler(job):
            raise raised[job.key]

        for key in raised:
            engine.start("p", key=key)
        engine.run_until_idle(wait=60)
        assert engine.instance("no").variables == {"x": 1}
        executions = {
            each.key: len(engine.incident(each.id).history[0].executions)
            for each in engine.incidents()
        }
        assert executions == {"bad": 1, "exit": 3}


@pytest.mark.parametrize(
    ("result", "named"),
    [({"order": {"when": {1}}}, "order.when cannot be stored"), ([1], "variables are a dict")],
)
def test_a_result_that_cannot_be_stored_is_a_failure_that_names_it(result, named):
    with engine_on(":memory:", tasks("a")) as engine:
        engine.task("a")(lambda job: result)
        engine.start("p")
        engine.run_until_idle()
        assert named in engine.incidents()[0].cause


def test_variables_past_the_limits_are_refused():
    endless, doubled = [], ["x" * 1_000]
    endless.append(endless)
    for _ in range(60):
        doubled = [doubled, doubled]
    with engine_on(":memory:", tasks("a")) as engine:
        with pytest.raises(UnstorableError, match=r"^loop .* 100 deep"):
            engine.start("p", {"loop": endless})
        with pytest.raises(UnstorableError, match=r"^big .* 32 MB"):
            engine.start("p", {"big": doubled})
        assert engine.instances() == []


@pytest.mark.parametrize(("grown", "limit"), [("=[x, x]", "128 MB"), ("=[x]", "150 deep")])
def test_a_model_cannot_grow_a_value_without_bound(tmp_path, grown, limit):
    model = begun().pass_through("a", outputs={"x": grown}).to("a").build()
    with engine_on(tmp_path / "a.db", model) as engine:
        engine.start("p", {"x": "x" * (1_000_000 if "," in grown else 1)})
    with Engine.open(tmp_path / "a.db") as engine:
        story = engine.incident(engine.incidents()[0].id)
        assert (story.cause_class, limit in story.cause) == ("data_flow", True)


def test_odd_values_and_text_survive(durable):
    odd = {"n": 2**200, "f": 1.0, "t": True, "s": "\0é😀" * 200, "\0": [{"a": None}], "e": []}
    with engine_on(durable, tasks("a")) as engine:

        @engine.task("a")
        def handler(job):
            raise ValueError("\0\ud800" + "x" * 100_000)

        instance = engine.start("p", odd)
        engine.run_until_idle()
        assert engine.incidents(node="\0") == []
    with Engine.open(durable) as engine:
        assert json.dumps(engine.instance(instance).variables) == json.dumps(odd)
        assert len(engine.incidents()[0].cause) == 2_000


def test_a_handler_has_its_own_ordinary_copy_of_the_variables():
    with engine_on(":memory:", tasks("a")) as engine:

        @engine.task("a")
        def handler(job):
            assert job.variables == json.loads(json.dumps(job.variables))
            assert type({**job.variables}["other"]) is dict
            job.variables["items"].append(2)
            return {"seen": job.variables.get("items")}

        instance = engine.start("p", {"items": [1], "other": {}})
        engine.run_until_idle()
        assert engine.instance(instance).variables == {"items": [1], "other": {}, "seen": [1, 2]}


def test_a_key_starts_one_instance_and_finds_it(location):
    with engine_on(location, tasks("a"), begun("q").task("a").end().build()) as engine:
        first = engine.start("p", key=42)
        assert engine.start("p", {"late": True}, key="42") == first
        assert [each.instance for each in engine.work(instance="42")] == [first]
        engine.cancel("42")
        assert engine.start("p", key=42) == first
        other = engine.start("q", key=42)
        assert [each.id for each in engine.instances(key="42")] == [first, other]
        with pytest.raises(RefusedError, match="several instances"):
            engine.instance("42")
        with pytest.raises(NotFoundError):
            engine.instance("43")


def test_deployments_are_versioned_and_instances_keep_theirs(location):
    with engine_on(location, tasks("a")) as engine:
        old = engine.start("p")
        assert [(each.version, each.new) for each in engine.deploy(tasks("a"))] == [(1, False)]
        assert [(each.version, each.new) for each in engine.deploy(tasks("b"))] == [(2, True)]
        new = engine.start("p")
        assert {each.instance: each.node for each in engine.work()} == {old: "a", new: "b"}
        assert [each.version for each in engine.deploy("examples/order.bpmn")] == [1, 1]
        assert not any(each.new for each in engine.deploy("examples/order.bpmn"))


def test_user_tasks_are_listed_and_completed_once(location):
    with engine_on(location, begun().user_task("approve").end().build()) as engine:
        engine.task("approve")(failing)
        instance = engine.start("p", {"amount": 1})
        engine.run_until_idle()
        (task,) = engine.user_tasks()
        assert engine.variables_of(task.id) == {"amount": 1}
        engine.complete(task.id, {"ok": True}, who="ann")
        assert engine.instance(instance).status == "completed"
        assert [(act.who, act.variables) for act in engine.audit(task.id)] == [("ann", ("ok",))]
        with pytest.raises(NotFoundError):
            engine.complete(task.id)


def test_a_user_task_whose_error_cannot_be_stored_still_waits(location):
    with engine_on(location, begun().user_task("approve").end().build()) as engine:
        engine.start("p")
        (task,), half = engine.user_tasks(), "x" * 20_000_000
        with pytest.raises(UnstorableError, match="32 MB"):
            engine.complete(task.id, {"a": half}, error=BpmnError("no", variables={"b": half}))
        assert engine.user_tasks() == [task]


def test_a_traceback_names_its_own_file_when_another_has_the_same_code():
    with engine_on(":memory:", tasks("a")) as engine:
        for name in ("one.py", "two.py"):
            engine.task("a")(eval(compile("lambda job: 1 / 0", name, "eval")))
            instance = engine.start("p")
            engine.run_until_idle()
            story = engine.incident(engine.incidents(instance=instance)[0].id)
            assert name in story.history[0].executions[0].traceback


def test_a_subscriber_that_loses_facts_is_logged(monkeypatch, caplog):
    monkeypatch.setattr("unstuck.engine.runtime.facts.MAX_BACKLOG", 10)
    gate = threading.Event()
    with engine_on(":memory:", tasks("a")) as engine:
        slow = engine.subscribe(lambda fact: gate.wait())
        engine.start_many("p", [{}] * 15)
        gate.set()
    assert slow.dropped in (4, 5)
    assert caplog.text.count("has lost facts") == 1


def test_an_overdue_deadline_beats_a_late_outcome(location):
    model = begun().task("a").end().boundary("b", after("PT1M"), on="a").user_task("late").build()
    with engine_on(location, model) as engine:

        @engine.task("a")
        def slow(job):
            engine._unit_of_work.clock.advance(61)
            return {"done": True}

        instance = engine.start("p")
        engine.run_until_idle()
        assert [each.node for each in engine.work()] == ["late"]
        assert engine.instance(instance).variables == {}


def test_idempotency_keys_follow_the_work(location):
    child = begun("child").task("a", loop=for_each("i", "=[1, 2]")).task("b").end().build()
    with engine_on(location, begun().call("c", "child").end().build(), child) as engine:
        keys = []
        engine.task("a")(lambda job: keys.append(job.idempotency_key))
        engine.task("b")(failing)
        engine.start("p")
        engine.run_until_idle()
        for new_key in (False, True, False):
            engine.retry(engine.incidents()[0].id, new_key=new_key)
            engine.run_until_idle()
        engine.start("p")
        engine.run_until_idle()
        first, again, renewed, kept, other = (set(keys[at : at + 2]) for at in range(0, 10, 2))
        assert first == again == renewed == kept  # A new key is only for `b`, which failed.
        assert len(first | other) == 4


def test_a_call_out_is_an_incident_until_its_function_is_registered():
    model = begun().pass_through("a", outputs={"x": script("rate")}).end().build()
    with engine_on(":memory:", model) as engine:
        instance = engine.start("p")
        (incident,) = engine.incidents()
        assert "no function is registered as 'rate'" in incident.cause
        engine.function("rate")(engine.instances)
        engine.retry(incident.id)
        assert "raised StoreError" in engine.incidents()[0].cause
        engine.function("rate")(lambda: [3])
        engine.retry(incident.id)
        assert engine.instance(instance).variables == {"x": [3]}


def test_a_client_without_the_workers_functions_takes_no_step_that_needs_one(durable):
    model = begun().user_task("form").pass_through("a", outputs={"x": script("rate")}).end().build()
    with engine_on(durable, model) as client, engine_on(durable) as worker:
        instance = client.start("p")
        (task,) = client.user_tasks()
        with pytest.raises(MissingFunctionError, match="'rate'"):
            client.complete(task.id, {"typed": 1})
        assert (client.user_tasks(), client.instance(instance).variables) == ([task], {})
        worker.run_until_idle()
        worker.complete(task.id)
        (incident,) = client.incidents()
        client.function("rate")(lambda: 3)
        client.retry(incident.id)
        assert client.instance(instance).variables == {"x": 3}


def test_logs_and_facts_hold_no_data_and_bad_subscribers_harm_nothing(location, caplog):
    caplog.set_level(logging.DEBUG, "unstuck")
    facts, gate = [], threading.Event()
    with engine_on(location, one_job(retries=2)) as engine:
        listener = engine.subscribe(facts.append)
        engine.subscribe(lambda fact: gate.wait())
        engine.subscribe(lambda fact: 1 / 0)

        @engine.task("a")
        def handler(job):
            raise ValueError(job.variables["card"])

        engine.start("p", {"card": "s3cret"})
        engine.run_until_idle(wait=60)
        (incident,) = engine.incidents()
        engine.resolve(incident.id)
        assert listener.flush()
        gate.set()
    actions = ["started", "failed", "failed", "raised", "resolved", "completed"]
    assert [fact.action for fact in facts] == actions
    assert [(fact.attempt, fact.retries_left) for fact in facts[1:3]] == [(1, 1), (2, 0)]
    assert [fact.by_operator for fact in facts[3:5]] == [False, True]
    assert "s3cret" in incident.cause
    assert "s3cret" not in repr(facts) + caplog.text
    errors = [each.getMessage() for each in caplog.records if each.levelno == logging.ERROR]
    assert errors == [f"incident {incident.id} raised at 'a': ValueError"]


def test_the_async_engine_has_every_call():
    with Engine.open(":memory:") as engine:
        public = {name for name in dir(engine) if not name.startswith("_")}
        assert public - set(dir(engine.aio)) == {"aio"}


def test_async_handlers_run_together_on_the_callers_loop(location):
    async def main():
        async with await AsyncEngine.open(location) as engine:
            await engine.deploy(begun().task("a", loop=for_each("i", "=[1, 2, 3]")).end().build())
            barrier, loop = asyncio.Barrier(3), asyncio.get_running_loop()

            @engine.task("a")
            async def handler(job):
                assert asyncio.get_running_loop() is loop
                await asyncio.wait_for(barrier.wait(), 10)

            instance = await engine.start("p")
            worker = asyncio.create_task(engine.run())
            while not (await engine.instances())[0].ended_at and not await engine.incidents():
                await asyncio.sleep(0.01)
            worker.cancel()
            with pytest.raises(asyncio.CancelledError):
                await worker
            return (await engine.instance(instance)).status

    assert asyncio.run(main()) == "completed"


def test_a_closed_engine_says_so():
    engine = engine_on(":memory:", tasks("a"))
    engine.close()
    with pytest.raises(StoreError, match="closed"):
        engine.start("p")


def test_every_public_name_is_its_own():
    homes = {name: getattr(unstuck.engine, name) for name in unstuck.engine.__all__}
    assert homes["Job"].__module__.endswith("handlers")
    assert {homes[name].__module__ for name in ("Act", "Incident", "Instance", "Status")} == {
        "unstuck.engine.runtime.records"
    }


def test_reading_imports_nothing_heavy(tmp_path):
    engine_on(tmp_path / "a.db", tasks("a")).close()
    program = (
        "import sys; from unstuck.engine import Engine; engine = Engine.open(sys.argv[1]);"
        "engine.incidents(); engine.status(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.db"], text=True)
    assert not {"hypothesis", "lxml", "lark", "yaml", "psycopg"} & set(loaded.split())


def test_many_start_in_order_and_once_for_each_key(location):
    with engine_on(location, tasks("a")) as engine:
        earlier = engine.start("p", {"n": -1}, key="x")
        started = engine.start_many("p", [{"n": n} for n in range(4)], keys=["x", 7, None, 7])
        assert (started[0], started[3]) == (earlier, started[1])
        assert [engine.instance(each).variables["n"] for each in started] == [-1, 1, 2, 1]
        assert [each.id for each in engine.instances()] == started[:3]
        assert engine.start_many("p", []) == []


@pytest.mark.parametrize(
    ("variables", "keys", "error"),
    [
        ([{}, {"x": object()}], None, UnstorableError),
        ([{}, {}], ["a", ""], RefusedError),
        ([{}, {}], ["a"], RefusedError),
        ([{}, {}], "ab", RefusedError),
    ],
)
def test_if_one_of_many_cannot_start_none_does(location, variables, keys, error):
    with engine_on(location, tasks("a")) as engine:
        with pytest.raises(error):
            engine.start_many("p", variables, keys=keys)
        assert engine.instances() == []
