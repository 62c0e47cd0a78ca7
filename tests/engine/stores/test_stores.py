import os
import shutil
import sqlite3
import stat
import traceback
from contextlib import closing
from pathlib import Path

import pytest

from support.runtime import begun, engine_on, eventually, failing, running, sql, tasks
from unstuck.engine import DamagedError, Engine, ManualClock, StoreError, UnavailableError
from unstuck.engine.core import phases
from unstuck.engine.stores.rows import LAYOUTS
from unstuck.models.builder import for_each


def test_rows_mirror_the_schema(tmp_path):
    Engine.open(tmp_path / "a.db").close()
    for kind, layout in LAYOUTS.items():
        columns = sql(str(tmp_path / "a.db"), f"PRAGMA table_info({layout.table})")
        assert tuple(column[1] for column in columns) == kind._fields
        assert sum(column[5] > 0 for column in columns) == layout.key_length


def test_a_new_file_is_private_and_synced(tmp_path):
    with engine_on(tmp_path / "a b?.db", tasks("a")) as engine:
        assert {stat.S_IMODE(each.stat().st_mode) for each in tmp_path.iterdir()} == {0o600}
        settings = [
            engine._unit_of_work.store._run(f"PRAGMA {each}")
            for each in ("journal_mode", "synchronous")
        ]
        assert settings == [[("wal",)], [(2,)]]


def test_a_path_through_a_link_names_one_private_file(tmp_path):
    (tmp_path / "data" / "inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "data" / "inner")
    Engine.open(tmp_path / "link" / ".." / "a.db").close()
    assert list(tmp_path.glob("a.db*")) == []
    assert stat.S_IMODE((tmp_path / "data" / "a.db").stat().st_mode) == 0o600


def test_no_writer_gets_in_between_a_commit_and_its_checkpoint(tmp_path, monkeypatch):
    path, process = tmp_path / "a.db", begun().end().build()
    with engine_on(path, process) as first, Engine.open(path, busy_timeout=0) as second:
        journal = first._unit_of_work.store._journal
        committed = journal.committed

        def once_sqlite_has_let_go():
            monkeypatch.undo()
            committed()
            with pytest.raises(UnavailableError, match="locked"):
                second.start("p", key="too soon")

        monkeypatch.setattr(journal, "committed", once_sqlite_has_let_go)
        first.start("p", key="first")
        assert journal.committed == committed
        second.start("p", key="second")
        assert {each.key for each in first.instances()} == {"first", "second"}


def test_what_is_purged_is_in_none_of_the_files(tmp_path):
    def is_on_disk():
        return any(b"s3cret" in each.read_bytes() for each in tmp_path.iterdir())

    with engine_on(tmp_path / "a.db", begun().end().build()) as engine:
        engine.start("p", {"card": "s3cret"})
        assert is_on_disk()
        assert engine.purge(0) == 1
        assert not is_on_disk()


def test_a_purge_that_met_a_reader_is_finished_later(tmp_path):
    path = tmp_path / "a.db"
    with closing(sqlite3.connect(path)) as reader:
        with engine_on(path, begun().end().build()) as engine:
            engine.start("p", {"card": "s3cret"})
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM unstuck_journal").fetchall()
            assert engine.purge(0) == 1
            reader.rollback()
        assert not any(b"s3cret" in each.read_bytes() for each in tmp_path.iterdir())


def test_nothing_is_written_to_a_file_that_has_lost_its_name(tmp_path):
    engine_on(tmp_path / "backup.db", tasks("a")).close()
    with engine_on(tmp_path / "a.db", tasks("a")) as engine:
        (tmp_path / "backup.db").replace(tmp_path / "a.db")
        with pytest.raises(StoreError, match="removed or replaced"):
            engine.start("p")


def backed_up(location):
    """A function that puts the database back as it is now."""
    if location.startswith("postgresql:"):
        tables = ["unstuck_format", *(layout.table for layout in LAYOUTS.values())]
        sql(location, ";".join(f"CREATE TABLE old_{it} AS TABLE {it}" for it in tables))
        refill = ";".join(f"TRUNCATE {it}; INSERT INTO {it} TABLE old_{it}" for it in tables)
        return lambda: sql(location, refill)

    def copy(source, target):
        with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
            one.backup(other)

    copy(location, f"{location}.old")
    return lambda: copy(f"{location}.old", location)


def test_no_instance_and_no_model_is_remembered_across_a_restore(durable):
    model = begun().user_task("first").user_task("second").end().build()
    with engine_on(durable, model) as engine, engine_on(durable) as other:
        instance = engine.start("p")
        (task,), restore = engine.user_tasks(), backed_up(durable)
        engine.complete(task.id, {"history": "lost"})
        engine.deploy(tasks("lost"))
        engine.start("p")

        restore()
        other.complete(task.id, {"history": "real"})
        other.deploy(tasks("real"))
        assert engine.instance(instance).variables == {"history": "real"}
        assert [each.node for each in engine.work(instance=engine.start("p"))] == ["real"]


def test_small_and_large_rows_share_a_commit(durable):
    given = [{"text": '"é😀\\' * size} for size in (1, 100_000, 2, 100_000)] + [{}] * 1_100
    keys = [f'{number} "é😀\\' for number in range(len(given))]
    with engine_on(durable, tasks("a"), clock=ManualClock(1_800_000_000.123454)) as engine:
        started = engine.start_many("p", given[:4], keys=keys[:4]) + engine.start_many("p", given)
    with Engine.open(durable) as engine:
        assert [engine.instance(each).variables for each in started[:9]] == given[:4] + given[:5]
        assert [each.key for each in engine.work(limit=4)] == keys[:4]
        assert {each.started_at for each in engine.instances()} == {1_800_000_000.123454}
        assert len(engine.work()) == len(started)


def test_foreign_and_missing_files_are_refused_untouched(tmp_path):
    (tmp_path / "notes").write_text("not a database, " * 100)
    sql(str(tmp_path / "theirs"), "CREATE TABLE customers (name)")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    for name, problem in [
        ("notes", "not a database"),
        ("theirs", "another program's"),
        ("no/a", "cannot be created"),
    ]:
        with pytest.raises(StoreError, match=problem):
            Engine.open(tmp_path / name)
    with pytest.raises(StoreError, match="there is no database"):
        Engine.open(tmp_path / "typo", create=False)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_a_newer_format_is_refused(durable):
    Engine.open(durable).close()
    sql(durable, "UPDATE unstuck_format SET version = 3")
    with pytest.raises(StoreError, match="newer release"):
        Engine.open(durable)


def test_a_locked_file_is_a_clear_error_and_can_still_be_read(tmp_path):
    with engine_on(tmp_path / "a.db", tasks("a"), busy_timeout=0.05) as engine:
        with closing(sqlite3.connect(tmp_path / "a.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(UnavailableError, match="locked by another process"):
                engine.start("p")
            assert engine.instances() == []
        assert engine.instance(engine.start("p")).status == "active"


def test_a_full_database_loses_nothing_and_leaves_no_half_applied_state(tmp_path):
    with engine_on(tmp_path / "a.db", tasks("a", "b")) as engine:
        calls, pragma = [], engine._unit_of_work.store._run
        engine.task("a")(lambda job: calls.append(1) or {"big": "x" * 1_000_000})
        instance = engine.start("p")
        pragma("PRAGMA max_page_count = 100")
        with pytest.raises(UnavailableError, match="disk is full"):
            engine.run_until_idle()
        assert engine.instance(instance).variables == {}
        pragma("PRAGMA max_page_count = 100000")
        engine.run_until_idle()
        assert [each.node for each in engine.work()] == ["b"]
        assert calls == [1]


def test_a_commit_whose_answer_was_lost_runs_nothing_twice(durable, monkeypatch):
    with engine_on(durable, tasks("a", "b")) as engine:
        calls, store = [], engine._unit_of_work.store

        def commit_unheard():
            monkeypatch.undo()
            store.commit()
            raise UnavailableError("the connection was lost")

        engine.task("a")(
            lambda job: calls.append("a") or monkeypatch.setattr(store, "commit", commit_unheard)
        )
        engine.task("b")(lambda job: calls.append(("b", job.attempt)))
        instance = engine.start("p")
        with running(engine):
            eventually(lambda: len(calls) == 2)
        assert engine.instance(instance).status == "completed"
        assert calls == ["a", ("b", 1)]


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE unstuck_journal SET checksum = 0 WHERE instance = ?",
        "DELETE FROM unstuck_journal WHERE instance = ?",
    ],
)
def test_one_corrupt_record_blocks_no_other(durable, harm):
    with engine_on(durable, tasks("a")) as engine:
        before, bad, behind = (engine.start("p") for _ in range(3))
    (backup,) = sql(durable, "SELECT * FROM unstuck_journal WHERE instance = ?", bad)
    sql(durable, harm, bad)
    with engine_on(durable) as engine:
        engine.task("a")(lambda job: None)
        engine.run_until_idle()
        assert [each.id for each in engine.instances(status="completed")] == [before, behind]
        assert [each.id for each in engine.status().damaged] == [bad]
        for call in (engine.instance, engine.recheck, engine.cancel):
            with pytest.raises(DamagedError, match=bad):
                call(bad)
        sql(durable, "DELETE FROM unstuck_journal WHERE instance = ?", bad)
        sql(durable, "INSERT INTO unstuck_journal VALUES (?, ?, ?, ?, ?, ?)", *backup)
        engine.recheck(bad)
        engine.run_until_idle()
        assert engine.instance(bad).status == "completed"
        assert engine.status().attention == ()


def test_a_step_that_breaks_off_harms_only_its_instance(location, monkeypatch):
    def leave(step, execution):
        phases.leave(step, execution)
        if "poison" in step.state.root.variables:
            raise KeyError

    with engine_on(location, tasks("a")) as engine:
        monkeypatch.setitem(phases.WORK, "leaving", leave)
        engine.task("a")(lambda job: {"poison": 1} if job.key == "2" else None)
        for key in range(5):
            engine.start("p", key=key)
        engine.run_until_idle()
        assert [each.key for each in engine.instances(status="completed")] == list("0134")
        if location != ":memory:":
            assert engine.instance("2").variables == {}
        engine.discard("2")
        assert engine.status().attention == ()


def test_a_large_state_is_stored_in_parts_that_its_next_reader_keeps(durable):
    def wholes():
        return [whole for (whole,) in sql(durable, "SELECT whole FROM unstuck_journal ORDER BY 1")]

    model = begun().user_task("u", loop=for_each("i", "=items")).end().build()
    with engine_on(durable, model) as one, engine_on(durable) as two:
        instance = one.start("p", {"items": list(range(1_000))})
        assert wholes() == [1, 2, 2, 2]
        for engine in (two, one, two):
            engine.complete(engine.user_tasks(limit=1)[0].id)
        assert wholes() == [0, 0, 0, 1, 2, 2, 2]
        assert one.instance(instance) == two.instance(instance)
        assert len(two.user_tasks()) == 997


@pytest.mark.parametrize("part", [5, 1_000])
def test_two_engines_take_turns_at_one_instance_through_rewrites(durable, monkeypatch, part):
    monkeypatch.setattr("unstuck.engine.stores.journal._RECORDS_IN_A_PART", part)
    loop = for_each("i", "=items", sequential=True, collect=("out", "=o"))
    items = [{"n": n, "pad": "x" * 2_000} for n in range(12)]
    model = begun().user_task("u", loop=loop).end().build()
    with engine_on(durable, model) as one, engine_on(durable) as two:
        instance = one.start("p", {"items": items})
        for number in range(12):
            engine = (one, two, two)[number % 3]
            (task,) = engine.user_tasks()
            engine.complete(task.id, {"o": number, "scratch": str(number) * 100_000})
        assert one.instance(instance) == two.instance(instance)
        assert one.instance(instance).variables["out"] == list(range(12))
        visits = [it for it in one.history(instance).entries if getattr(it, "outcome", None)]
        assert [it.ordinal for it in visits if it.ordinals] == list(range(12))
        assert sql(durable, "SELECT 1 FROM unstuck_history")
    ((stored,),) = sql(durable, "SELECT sum(length(records)) FROM unstuck_journal")
    assert stored < 1_000_000  # of the 1.4 MB written, the values no longer held are dropped
    with engine_on(durable) as engine:
        engine.purge(0)
    assert sql(durable, "SELECT 1 FROM unstuck_history") == []


def test_what_is_written_grows_no_faster_than_the_work(tmp_path):
    def written(count):
        model = begun().task("a", loop=for_each("i", "=items")).end().build()
        with engine_on(tmp_path / f"{count}.db", model) as engine:
            sizes, journal = [], engine._unit_of_work.store._journal
            entries = journal.entries
            journal.entries = lambda *args: sizes.append(entries(*args)) or sizes[-1]
            engine.task("a")(
                lambda job: None if job.variables["i"] % 10 or job.attempt > 1 else failing(job)
            )
            instance = engine.start("p", {"items": list(range(count))})
            engine.run_until_idle()
            engine.retry_many([each.id for each in engine.incidents()])
            engine.run_until_idle()
            assert engine.instance(instance).status == "completed"
        return sum(len(each.records) for commit in sizes for each in commit)

    assert written(2_000) < 15 * written(200)


def test_a_servers_own_settings_cost_no_durability_and_no_digits(postgres):
    address = postgres.new_database() + "%20-cextra_float_digits%3D0%20-csynchronous_commit%3Doff"
    with engine_on(address, tasks("a"), clock=ManualClock(1_800_000_000.123454)) as engine:
        engine.task("a")(failing)
        engine.start("p")
        engine.run_until_idle()
        (incident,) = engine.incidents()
        assert engine.incidents(after=incident.id) == []
        setting = engine._unit_of_work.store._run("SELECT current_setting('synchronous_commit')")
        assert setting == [("on",)]


def test_a_worker_outlives_a_restart_of_postgres(postgres):
    with Engine.open(postgres.new_database()) as engine:
        engine.deploy(tasks("a", "b"))
        calls = []
        engine.task("a")(lambda job: postgres.stop() or calls.append("a"))
        engine.task("b")(lambda job: calls.append("b"))
        instance = engine.start("p")
        with running(engine):
            try:
                eventually(lambda: calls)
                with pytest.raises(UnavailableError, match="cannot be reached"):
                    engine.instances()
            finally:
                postgres.start()
            eventually(lambda: engine.instance(instance).status == "completed")
    assert calls == ["a", "b"]


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://ann:s3cret@/db?host={folder}",
        "postgresql://ann:s3cret%zz@/db?host={folder}",
        "postgresql://ann:a@s3cret@/db?host={folder}",
        "postgresql://ann:a/s3cret@/db?host={folder}",
        "postgresql://ann:a?s3cret@/db?host={folder}",
        "postgresql://ann:a?b@c/s3cret@/db?host={folder}",
        "postgresql://?password=a@/s3cret?host={folder}",
        "host={folder} password=s3cret",
        "mysql://ann:s3cret@/db",
        "ann:s3cret@host/db",
        "ann:a/s3cret@host",
        "postgresql:/ann:s3cret@host/db",
        "Server=host/db;Password=s3cret",
    ],
)
def test_a_password_is_never_shown(address, tmp_path):
    with pytest.raises(StoreError) as caught:
        Engine.open(address.format(folder=tmp_path))
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_the_stored_fixture_of_format_1_still_runs(tmp_path):
    """Made once by `fixtures/make.py`, and never again: every later release must open it."""
    shutil.copy(Path(__file__).parent / "fixtures" / "format-1.db", tmp_path / "a.db")
    os.chmod(tmp_path / "a.db", 0o600)
    with Engine.open(tmp_path / "a.db", clock=ManualClock(1_800_000_100)) as engine:
        states = {each.key: each.state for each in engine.incidents()}
        assert states == {"failed": "open", "given-up": "dead_lettered"}
        (incident,) = engine.incidents(state="open")
        story = engine.incident(incident.id, data=True)
        assert (story.snapshot["item"], len(story.history[0].executions)) == ({"sku": "b"}, 3)
        keys = []
        engine.task("reserve")(lambda job: keys.append(job.idempotency_key) or {"slot": "again"})
        engine.task("pack")(lambda job: None)
        engine.retry(incident.id)
        engine.resume("pack")
        engine.run_until_idle()
        assert keys == [story.cause.rpartition(" ")[2]]
        assert engine.instance("failed").variables["slots"] == ["first", "again"]
        assert engine.message("paid", key="waiting") == [engine.instance("waiting").id]
        engine.run_until_idle()
        assert engine.instance("waiting").status == "completed"


@pytest.mark.parametrize(
    ("listing", "filters"),
    [
        ("user_tasks", {}),
        ("user_tasks", {"instance": "last"}),
        ("user_tasks", {"process": "rare"}),
        ("incidents", {"error_type": "TimeoutError"}),
    ],
)
def test_a_page_reads_no_more_among_many_instances(tmp_path, listing, filters):
    def instructions(instances):
        model = begun().parallel("fork").user_task("sign").end()
        model.at("fork").pass_through("divide", inputs={"x": "${1 % 0}"}).end()
        with Engine.open(tmp_path / f"{instances}.db") as engine:
            engine.deploy(model.build(), begun("rare").user_task("sign").end().build())
            engine.start_many("p", [{}] * instances)
            engine.start("rare", key="last")
            ticks = []
            engine._unit_of_work.store._connection.set_progress_handler(lambda: ticks.append(1), 1)
            getattr(engine, listing)(limit=5, **filters)
            return len(ticks)

    assert 0 < instructions(200) < 1.5 * instructions(10)
