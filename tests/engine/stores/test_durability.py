"""Ordinary use that must cost no commit, no live worker's locks and no sound instance."""

import shutil
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from support.cli import unstuck
from support.runtime import begun, engine_on, tasks
from unstuck.engine import Engine, ManualClock, StoreError, UnavailableError
from unstuck.engine.core import checkpoint
from unstuck.engine.stores import journal, sql
from unstuck.models.builder import repeat, signal
from unstuck.models.expressions import script


def count_elsewhere(path):
    """By another process, which deletes the log if it thinks that it is the last to close."""
    code = (
        "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]);"
        " print(*c.execute('SELECT count(*) FROM unstuck_instances').fetchone()); c.close()"
    )
    return int(subprocess.check_output([sys.executable, "-S", "-c", code, path]))


def test_a_copy_of_the_files_by_this_process_loses_no_commit(tmp_path):
    path = tmp_path / "live" / "a #?.db"
    path.parent.mkdir()
    with engine_on(path, tasks("a")) as engine:
        for count in (1, 2, 3):
            shutil.copytree(path.parent, tmp_path / str(count))
            Engine.open(path).close()
            engine.start("p")
            assert count_elsewhere(path) == count
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("when", ["before", "during"])
def test_no_commit_to_a_deleted_log_is_acknowledged(tmp_path, when):
    model = begun().pass_through("a", outputs={"x": script("f")}).end().build()
    with engine_on(tmp_path / "a.db", model) as engine:
        engine.function("f")(lambda: (tmp_path / "a.db-wal").unlink())
        if when == "before":
            (tmp_path / "a.db-wal").unlink()
        with pytest.raises(StoreError, match="log was removed or replaced"):
            engine.start("p")


def test_a_backup_has_every_commit_and_waits_for_no_writer(tmp_path):
    live, copy = tmp_path / "a.db", tmp_path / "copy.db"
    with engine_on(live, tasks("a")) as engine, closing(sqlite3.connect(live)) as writer:
        started = engine.start_many("p", [{}] * 50)
        writer.execute("BEGIN IMMEDIATE")
        assert unstuck("backup", copy, "--db", live).returncode == 0
        for target, problem in (live, "exists already"), (tmp_path / "no/a", "cannot be created"):
            with pytest.raises(StoreError, match=problem):
                engine.backup(target)
    assert sorted(each.name for each in tmp_path.glob("copy*")) == ["copy.db"]
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    with Engine.open(copy) as restored:
        assert [each.id for each in restored.instances()] == started


def test_the_time_for_which_one_held_the_store_counts_against_no_lease(tmp_path):
    clock, tries = ManualClock(1_000), []
    slow = begun("slow").pass_through("a", outputs={"x": script("f")}).end().build()
    with (
        engine_on(tmp_path / "a.db", tasks("a"), slow, clock=clock) as worker,
        engine_on(tmp_path / "a.db", clock=clock) as other,
    ):
        other.function("f")(lambda: clock.advance(25))

        @worker.task("a")
        def handler(job):
            tries.append(job.attempt)
            if job.attempt == 1:
                with worker._unit_of_work._turn:  # as it would be, waiting for the store
                    other.start("slow")
                    other.run_until_idle()

        worker.start("p")
        worker.run_until_idle()
        assert tries == [1]


def test_a_worker_that_waits_for_a_lock_keeps_its_lease(postgres):
    import psycopg

    address, clock, is_renewed = postgres.new_database(), ManualClock(1_000), threading.Event()
    with engine_on(address, tasks("a"), clock=clock) as engine, psycopg.connect(address) as other:
        engine._unit_of_work.store._run("SET lock_timeout = '20ms'")

        def let_go_once_renewed():
            for _ in range(500):
                if other.execute("SELECT 1 FROM unstuck_workers WHERE seen_at > 1000").fetchall():
                    is_renewed.set()
                    break
                is_renewed.wait(0.01)
            other.rollback()

        @engine.task("a")
        def handler(job):
            with engine._unit_of_work._turn:
                other.execute("SELECT * FROM unstuck_instances FOR UPDATE")
                clock.advance(10)
            threading.Thread(target=let_go_once_renewed).start()

        engine.start("p")
        engine.run_until_idle()
        assert is_renewed.is_set()


def test_caches_and_commits_are_bounded_by_bytes(durable, monkeypatch):
    monkeypatch.setattr(journal, "CACHED_BYTES", 100_000)
    monkeypatch.setattr(sql, "BYTES_IN_A_COMMIT", 30_000)
    model = begun().task("a").catch("go", signal("go")).task("b").end().build()
    with engine_on(durable, model) as engine:
        engine.start_many("p", [{"text": "x" * 10_000}] * 60)
        in_memory, cache = [], engine._unit_of_work.store._journal
        load = cache.load
        cache.load = lambda *args: in_memory.append(len(cache._cache)) or load(*args)
        for name in "ab":
            engine.task(name)(lambda job: None)
        engine.run_until_idle()
        engine.signal("go")
        engine.run_until_idle()
        assert engine.status().instances == {"completed": 60}
        assert max(in_memory) <= 16


def test_a_large_instance_shares_commits_and_stays_cached(tmp_path, monkeypatch):
    for module, limit in (journal, "CACHED_BYTES"), (journal, "LARGE"), (sql, "BYTES_IN_A_COMMIT"):
        monkeypatch.setattr(module, limit, 30_000)
    wide = begun("wide").task("b", loop=repeat(500)).end().build()
    with engine_on(tmp_path / "a.db", tasks("a"), wide) as engine:
        large, commits, read = engine.start("wide"), [], []
        engine.start_many("p", [{"text": "x" * 5_000}] * 30)
        cache, engine._unit_of_work.on_commit = engine._unit_of_work.store._journal, commits.append
        entries = cache._read
        cache._read = lambda instance, after: read.append(instance) or entries(instance, after)
        for name in "ab":
            engine.task(name)(lambda job: None)
        engine.run_until_idle()
        assert engine.status().instances == {"completed": 31}
        assert (len(commits) < 150, large in read) == (True, False)


@pytest.mark.parametrize("part", ["_read", "changes"])
def test_running_out_of_memory_is_no_damage(durable, monkeypatch, part):
    def run_out(*_):
        raise MemoryError

    with engine_on(durable, tasks("a")) as starter, engine_on(durable) as engine:
        starter.start("p")
        engine.task("a")(lambda job: None)
        with monkeypatch.context() as short:
            short.setattr(checkpoint.Checkpoint, part, run_out)
            with pytest.raises(UnavailableError, match="memory ran out"):
                engine.run_until_idle()
        engine.run_until_idle()
        assert engine.status().instances == {"completed": 1}
