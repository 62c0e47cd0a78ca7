import threading
import time

import psycopg
import pytest

from support.runtime import begun, engine_on, eventually, running, tasks
from unstuck.engine import Engine, Policy, UnavailableError
from unstuck.engine.stores import session
from unstuck.engine.stores.rows import ThrottleRow
from unstuck.models.expressions import script


@pytest.fixture
def impatient(postgres, monkeypatch):
    """A database that ends a transaction after a second of silence."""
    monkeypatch.setattr(session, "SILENCE", 1)
    return postgres.new_database()


def test_a_frozen_worker_soon_lets_go_of_a_limited_type(impatient):
    with engine_on(impatient, tasks("a")) as frozen, engine_on(impatient) as other:
        other.task("a", Policy(concurrency=1))(lambda job: None)
        instance = other.start("p")

        def freeze(transaction):
            transaction.store.put(ThrottleRow, [ThrottleRow("a"), ThrottleRow("b")])
            with transaction.store._session._beating:
                other.run_until_idle()

        with pytest.raises(UnavailableError, match="lost"):
            frozen._unit_of_work.write(freeze)
        assert frozen.instance(instance).status == "completed"


def test_a_step_may_take_longer_than_a_frozen_worker_is_given(impatient):
    model = begun().pass_through("a", outputs={"x": script("slow")}).end().build()
    with engine_on(impatient, model) as engine:
        engine.function("slow")(lambda: time.sleep(2) or 1)
        assert engine.instance(engine.start("p")).variables == {"x": 1}


def test_a_transaction_that_failed_unseen_is_not_taken_for_committed(postgres):
    with engine_on(postgres.new_database(), tasks("a")) as engine:

        def fail_unseen(transaction):
            with pytest.raises(psycopg.Error):
                transaction.store._session._connection.execute("SELECT 1 / 0")

        with pytest.raises(UnavailableError, match="rolled the last change back"):
            engine._unit_of_work.write(fail_unseen)


def test_one_types_throttle_holds_up_no_other_type(postgres):
    address = postgres.new_database()
    with engine_on(address, tasks("a"), busy_timeout=0) as engine:
        for name in "ab":
            engine.task(name, Policy(concurrency=1))(lambda job: None)
        engine.pause("b")
        instance = engine.start("p")
        with psycopg.connect(address) as busy:
            busy.execute("SELECT * FROM unstuck_throttles WHERE handler = 'b' FOR UPDATE")
            engine.run_until_idle()
        assert engine.instance(instance).status == "completed"


def test_a_worker_that_holds_one_throttle_waits_for_no_other(postgres):
    address, ran = postgres.new_database(), []
    model = begun().parallel("fork").task("a").end().at("fork").task("b").end().build()
    with engine_on(address, model, busy_timeout=0, clock=None) as engine:
        first_began = threading.Event()
        for name in "ab":
            engine.task(name, Policy(concurrency=1))(lambda job: ran.append(job.node))
        engine.task("a")(lambda job: first_began.set())
        engine.pause("b")
        engine.resume("b")
        engine.start("p")
        with psycopg.connect(address) as busy:
            busy.execute("SELECT * FROM unstuck_throttles WHERE handler = 'b' FOR UPDATE")
            with running(engine):
                assert first_began.wait(20)
                assert ran == []
                busy.rollback()
                eventually(lambda: ran == ["b"])


def test_a_machine_whose_clock_is_ahead_takes_no_live_workers_work(postgres, monkeypatch):
    address, real_time, attempts = postgres.new_database(), time.time, []
    with engine_on(address, tasks("a"), clock=None) as engine:

        @engine.task("a")
        def handler(job):
            attempts.append(job.attempt)
            with monkeypatch.context() as elsewhere:
                elsewhere.setattr(time, "time", lambda: real_time() + 3_600)
                with Engine.open(address) as ahead:
                    ahead.run_until_idle()
                    return {"error": abs(ahead.now() - real_time())}

        instance = engine.start("p")
        engine.run_until_idle()
        assert attempts == [1]
        assert engine.instance(instance).variables["error"] < 60


def test_two_stores_never_have_one_name(postgres):
    with Engine.open(postgres.new_database()) as one, Engine.open(postgres.new_database()) as two:
        assert one.store_name != two.store_name
        assert one.store_name.endswith(":5432")
