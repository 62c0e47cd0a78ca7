"""Stores that the release of format 1 wrote, on both databases."""

import shutil
import threading
from pathlib import Path

import psycopg
import pytest
from attrs import evolve

from support import bpmn
from support.cli import unstuck
from support.runtime import eventually, sql
from unstuck.engine import Engine, ManualClock, RefusedError, StoreError
from unstuck.engine.runtime import upgrade

FIXTURES = Path(__file__).parent / "fixtures"
MADE = 1_800_000_000
LATER = MADE + 7_200


@pytest.fixture
def old(durable):
    if durable.startswith("postgresql:"):
        with psycopg.connect(durable) as connection:
            connection.execute((FIXTURES / "format-1-busy.sql").read_text())
    else:
        shutil.copy(FIXTURES / "format-1-busy.db", durable)
    return durable


def opened(location):
    return Engine.open(location, clock=ManualClock(LATER))


def schema_of(location):
    if location.startswith("postgresql:"):
        columns = (
            "SELECT table_name, column_name, data_type, is_nullable, collation_name"
            " FROM information_schema.columns WHERE table_schema = current_schema()"
        )
        indexes = (
            "SELECT tablename, split_part(indexdef, ' USING ', 2) FROM pg_indexes"
            " WHERE schemaname = current_schema()"
        )
    else:
        columns = (
            "SELECT m.name, c.name, c.type, c.'notnull', c.pk"
            " FROM sqlite_master m, pragma_table_info(m.name) c"
        )
        indexes = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
    return {*sql(location, columns), *sql(location, indexes)}


def test_an_upgraded_store_has_the_schema_of_a_new_one(old, tmp_path, request):
    is_postgres = old.startswith("postgresql:")
    new = request.getfixturevalue("postgres").new_database() if is_postgres else f"{tmp_path}/new"
    for location in (old, new):
        opened(location).close()
    assert schema_of(old) == schema_of(new)


def test_messages_go_where_they_belong(old):
    with opened(old) as engine:
        assert engine.message("documents", key="claim-b") == [engine.instance("claim-b").id]
        for order in ("thrown", "kept"):
            engine.start("shipping", {"order": order}, key=order)
        engine.run_until_idle()
        assert {each.status for each in engine.instances(process="shipping")} == {"completed"}
        assert len(engine.message("placed")) == 1


def test_work_goes_on(old):
    with opened(old) as engine:
        assert [each.key for each in engine.instances() if each.stalled] == ["dead_join"]
        engine.task("transfer")(lambda job: None)
        engine.complete(engine.user_tasks()[0].id)
        engine.retry(engine.incidents(state="open")[0].id)
        engine.resume("transfer")
        engine.run_until_idle()
        assert {engine.instance(key).status for key in ("review", "settle")} == {"completed"}


def test_an_upgrade_that_breaks_off_changes_nothing(old, monkeypatch):
    before = schema_of(old)
    with monkeypatch.context() as patch:
        patch.setattr(upgrade, "new_id", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            opened(old)
    assert (schema_of(old), sql(old, "SELECT * FROM unstuck_format")) == (before, [(1,)])
    opened(old).close()


def test_a_damaged_instance_does_not_hold_an_upgrade_up(old):
    claim = "SELECT id FROM unstuck_instances WHERE business_key = 'claim-a'"
    sql(old, f"UPDATE unstuck_journal SET checksum = 0 WHERE instance = ({claim})")
    with opened(old) as engine:
        assert len(engine.message("documents", key="claim-b")) == 1


def test_of_several_that_open_it_at_once_one_upgrades(old):
    threads = [threading.Thread(target=lambda: opened(old).close()) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sql(old, "SELECT count(*) FROM unstuck_audit WHERE action = 'upgrade'") == [(1,)]


@pytest.mark.parametrize("durable", ["postgres"], indirect=True)
def test_an_upgrade_waits_for_an_old_workers_transaction_and_changes_its_era(old):
    """These are the statements with which a worker of format 1 begins and checks the format."""
    thread = threading.Thread(target=lambda: opened(old).close())
    with psycopg.connect(old) as worker:
        era = worker.execute("SELECT xmin FROM unstuck_format").fetchall()
        thread.start()
        eventually(lambda: sql(old, "SELECT 1 FROM pg_locks WHERE NOT granted"))
        assert worker.execute("SELECT max(version) FROM unstuck_format").fetchall() == [(1,)]
    thread.join()
    assert sql(old, "SELECT xmin FROM unstuck_format") != era


def test_an_open_engine_refuses_a_restored_older_format(durable):
    with opened(durable) as engine:
        sql(durable, "UPDATE unstuck_format SET version = 1")
        sql(durable, "CREATE TABLE restored (x INTEGER)")
        with pytest.raises(StoreError, match="older format 1"):
            engine.instances()


def test_what_waits_and_what_failed_is_indexed(old):
    with opened(old) as engine:
        waits = {each.node: (each.tokens, each.oldest_at) for each in engine.long_waits(0)}
        assert waits == {
            "documents": (2, MADE),
            "sign": (1, MADE + 200),
            "pay": (1, MADE + 200),
            "join": (1, LATER),
        }
        assert {each.key for each in engine.incidents(node="transfer")} == {"settle", "cancelled"}
        with pytest.raises(RefusedError, match="retry without one"):
            engine.retry(engine.incidents(state="open")[0].id, new_key=True)
        engine.cancel("settle", compensate=True)
        assert engine.instance("settle").uncompensated == ("pay",)


def test_a_history_says_from_when_it_runs(old):
    with opened(old) as engine:
        engine.message("documents", key="claim-a")
        engine.start("claim", key="new")
        history = engine.history("claim-a")
        assert [(each.node, each.outcome) for each in history.visits] == [
            ("documents", "completed"),
            ("end", "completed"),
        ]
        others = [engine.history(key).since for key in ("billing", "new")]
        assert [history.since, *others] == [LATER, LATER, None]


@pytest.mark.parametrize("durable", ["sqlite"], indirect=True)
def test_a_backup_comes_before_the_upgrade(old, tmp_path):
    copy = str(tmp_path / "copy.db")
    assert unstuck("backup", copy, "--db", old).returncode == 0
    assert [sql(each, "SELECT * FROM unstuck_format") for each in (old, copy)] == [[(1,)]] * 2


def review(task, assignee="ana"):
    """From a file. It starts once, an hour before the upgrade."""
    return bpmn.read(
        '<startEvent id="s"><timerEventDefinition><timeDate>2027-01-15T09:00:00Z</timeDate>'
        f'</timerEventDefinition></startEvent><userTask id="{task}" camunda:assignee="{assignee}"/>'
        f'<sequenceFlow id="f" sourceRef="s" targetRef="{task}"/>'
    )


@pytest.fixture
def upgraded(old):
    """Its two versions of `review` are as format 1 read them, with no assignee."""
    opened(old).close()
    with Engine.open(old, clock=ManualClock(MADE)) as engine:
        for process in map(review, ("first", "second")):
            start, task = process.nodes
            engine.deploy(evolve(process, nodes=(start, evolve(task, assignee=None))))
        engine.run_until_idle(wait=3_600)
    with opened(old) as engine:
        yield engine


def test_a_file_that_was_replaced_before_the_upgrade_does_not_become_the_latest(upgraded):
    files = [review("first"), review("second"), review("first"), review("second", "bob")]
    deployed = [each for file in files for each in upgraded.deploy(file)]
    assert [(it.version, it.latest) for it in deployed] == [(1, 2), (3, 3), (1, 3), (4, 4)]
    assert upgraded.deploy(review("first"), rollback=True)[0].version == 5


def test_an_unchanged_file_does_not_fire_its_timer_again_after_the_upgrade(upgraded):
    assert upgraded.deploy(review("second"))[0].new
    upgraded.run_until_idle()
    assert [each.version for each in upgraded.instances(process="p")] == [2]
