"""`start` and `message` within the caller's own transaction, on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.rows import dict_row

from support.runtime import begun, engine_on, eventually, running, sql
from unstuck.engine import Engine, RefusedError, StoreError, UnavailableError
from unstuck.models.builder import ProcessBuilder, message

ORDER = begun().receive("wait", message("paid")).task("ship").end().build()


@pytest.fixture
def address(postgres):
    address = postgres.new_database()
    sql(address, "CREATE TABLE orders (number TEXT)")
    return address


def test_a_rollback_leaves_nothing_and_a_commit_leaves_both(address):
    with engine_on(address, ORDER) as engine, psycopg.connect(address, row_factory=dict_row) as own:
        waiting = engine.start("p", key="earlier")
        for end in (own.rollback, own.commit):
            own.execute("INSERT INTO orders VALUES ('A')")
            engine.start("p", key="A", exist_ok=False, connection=own)
            with pytest.raises(RefusedError):
                engine.message("paid", key="nobody", connection=own)
            assert engine.message("paid", key="earlier", id=1, connection=own) == [waiting]
            assert (len(engine.instances()), engine.work()) == (1, [])
            assert engine.history(waiting).path == ["start", "wait"]
            end()
        assert (len(engine.instances()), sql(address, "SELECT * FROM orders")) == (2, [("A",)])
        assert [each.node for each in engine.instance(waiting).tokens] == ["ship"]


def test_a_running_worker_takes_the_work_up_after_the_commit(address):
    with Engine.open(address) as engine, psycopg.connect(address) as own:
        engine.deploy(ORDER)
        engine.task("ship")(lambda job: None)
        with running(engine):
            engine.start_many("p", [{}, {}], keys=["A", "B"], connection=own)
            engine.message("paid", key="A", connection=own)
            own.commit()
            eventually(lambda: engine.instance("A").status == "completed")


def test_two_transactions_with_one_instance_key_start_one_instance(address):
    with engine_on(address, ORDER) as engine, ThreadPoolExecutor() as pool:
        with psycopg.connect(address) as one, psycopg.connect(address) as other:
            first = engine.start("p", key="A", connection=one)
            second = pool.submit(engine.start, "p", key="A", connection=other)
            eventually(lambda: sql(address, "SELECT 1 FROM pg_locks WHERE NOT granted"))
            one.commit()
            assert second.result() == first
        assert len(engine.instances()) == 1


def test_racing_messages_with_one_correlation_key_start_one_instance(address):
    model = ProcessBuilder("p").start("s", message("m", per_process=True)).user_task("u").build()
    with engine_on(address, model, busy_timeout=0.05) as engine:
        with psycopg.connect(address) as own:
            engine.message("m", key=1, connection=own)
            with pytest.raises(UnavailableError):
                engine.message("m", key=1, keep_for="1h")
        assert (engine.message("m", key=1, keep_for="1h"), len(engine.instances())) == ([], 1)


def test_a_connection_that_cannot_be_joined_is_refused(address, postgres):
    elsewhere = postgres.new_database()
    with engine_on(address, ORDER) as engine, engine_on(elsewhere, ORDER):
        with psycopg.connect(address) as strict:
            strict.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            with pytest.raises(StoreError, match="READ COMMITTED"):
                engine.start("p", connection=strict)
        for place, autocommit, problem in [
            (elsewhere, False, "does not lead to"),
            (address, True, "in no transaction"),
        ]:
            own = psycopg.connect(place, autocommit=autocommit)
            with own, pytest.raises(StoreError, match=problem):
                engine.start("p", connection=own)
        with pytest.raises(StoreError, match="not str"):
            engine.start("p", connection=address)
        assert engine.instances() == []
    with engine_on(":memory:", ORDER) as engine, pytest.raises(StoreError, match="PostgreSQL"):
        engine.start("p", connection=object())


def test_a_connection_that_is_lost_between_two_tries_commits_nothing(address, monkeypatch):
    with engine_on(address, ORDER) as engine, psycopg.connect(address) as other:
        instance, own = engine.start("p", key="A"), psycopg.connect(address)
        other.execute("SELECT FROM unstuck_instances FOR UPDATE")
        monkeypatch.setattr("time.sleep", lambda _: (own.close(), other.rollback()))
        with pytest.raises(UnavailableError):
            engine.message("paid", key="A", connection=own)
        assert engine.history(instance).path == ["start", "wait"]


def test_a_connection_in_pipeline_mode_is_refused(address):
    with engine_on(address, ORDER) as engine, psycopg.connect(address) as own:
        with own.pipeline(), pytest.raises(StoreError, match="pipeline mode"):
            engine.start("p", connection=own)
        assert engine.instances() == []
