import os
import shutil
import subprocess
import threading
import time
from itertools import pairwise
from pathlib import Path

import psycopg
import pytest

from support.runtime import begun, engine_on, eventually, running, tasks
from unstuck.engine import Engine, Policy, StoreError, UnavailableError
from unstuck.engine.runtime import dispatch, worker
from unstuck.engine.stores import session
from unstuck.engine.stores.rows import ThrottleRow
from unstuck.models.builder import ProcessBuilder, signal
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
            transaction.store.select(ThrottleRow)
            with transaction.store._session._in_use:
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
            transaction.store.select(ThrottleRow)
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


def test_a_database_that_cannot_hold_all_text_is_refused(postgres):
    address = postgres.new_database()
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    with pytest.raises(StoreError, match="has the encoding LATIN1"):
        Engine.open(address.replace("/postgres?", "/latin?"))


@pytest.fixture
def pooled(postgres):
    """The address of a PgBouncer in transaction mode, which has one connection to the server."""
    with psycopg.connect(postgres.new_database(), autocommit=True) as connection:
        connection.execute("CREATE DATABASE pooled")
        folder = Path(connection.info.host)
    (folder / "pooler.ini").write_text(
        f"[databases]\npooled = host={folder} port=5432 user=test\n[pgbouncer]\nauth_type = any\n"
        f"unix_socket_dir = {folder}\npool_mode = transaction\ndefault_pool_size = 1\n"
    )
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    with subprocess.Popen([program, "-q", folder / "pooler.ini"], user=folder.owner()) as pooler:
        try:
            eventually((folder / ".s.PGSQL.6432").exists)
            yield f"host={folder} port=6432 user=test dbname=pooled"
        finally:
            pooler.kill()


def test_behind_a_pooler_nothing_outlasts_a_transaction(pooled):
    for count in (10, 20):
        with engine_on(pooled, tasks("a")) as engine:
            engine.task("a")(lambda job: None)
            for _ in range(10):
                engine.start("p")
                engine.run_until_idle()
            assert engine.status().instances == {"completed": count}
            ours = engine._unit_of_work.read(lambda it: it.store._run("SHOW lock_timeout"))
    with psycopg.connect(pooled) as other:
        assert (ours, other.execute("SHOW lock_timeout").fetchall()) == ([("2s",)], [("0",)])
        assert other.execute("SELECT * FROM pg_prepared_statements").fetchall() == []


def test_an_idle_worker_is_told_of_new_work(postgres, monkeypatch):
    monkeypatch.setattr(worker, "_POLL_IF_TOLD", 60)
    address = postgres.new_database()
    with engine_on(address, tasks("a"), lease=480) as engine, engine_on(address) as client:
        engine.task("a")(lambda job: None)
        with running(engine):
            for count in (1, 2, 3):
                client.start("p")
                eventually(lambda: client.status().instances == {"completed": count})  # noqa: B023
                time.sleep(0.1)


def test_a_commit_takes_two_round_trips(postgres, monkeypatch):
    monkeypatch.setattr(dispatch, "_UPKEEP", 60)
    monkeypatch.setattr(dispatch, "_FAIR", 60)
    monkeypatch.setattr(worker, "_POLL", 60)
    with engine_on(postgres.new_database(), tasks(*"abcd"), lease=480) as engine:
        trips = []
        for name in "abcd":
            engine.task(name, Policy(unknown_outcome="operator"))(
                lambda job: trips.append(engine._unit_of_work.store._session.round_trips)
            )
        engine.start("p")
        engine.run_until_idle()
        assert [after - before for before, after in pairwise(trips)] == [2, 2, 2]


def round_trips(engine, action):
    session = engine._unit_of_work.store._session
    before = session.round_trips
    action()
    return session.round_trips - before


@pytest.mark.parametrize("keys", [None, range(300)])
def test_many_starts_take_no_round_trip_each(postgres, keys):
    with engine_on(postgres.new_database(), tasks("a")) as engine:
        assert round_trips(engine, lambda: engine.start_many("p", [{}] * 300, keys=keys)) < 6


def test_instances_that_another_process_stored_are_read_together(postgres):
    model = ProcessBuilder("p").start().task("a").catch("c", signal("go")).end().build()
    with engine_on(address := postgres.new_database(), model) as first, engine_on(address) as other:
        first.task("a")(lambda job: {"large": "x" * 20_000} if job.key == "7" else None)
        first.start_many("p", [{}] * 300, keys=range(300))
        first.run_until_idle()
        assert round_trips(other, lambda: other.signal("go")) < 15
        assert other.status().instances == {"completed": 300}


def test_threads_that_run_out_of_work_together_do_not_each_look_for_more(postgres):
    together = threading.Barrier(40, timeout=60)
    with engine_on(postgres.new_database(), tasks("a")) as engine:
        engine.task("a")(lambda job: {"turn": together.wait()})
        engine.start_many("p", [{}] * 40)
        assert round_trips(engine, lambda: engine.run_until_idle(concurrency=40)) < 80
