import asyncio
import contextvars
import gc
import os
import signal
import threading
import time
import weakref
from collections import Counter

import pytest

from support.runtime import begun, engine_on, eventually, failing, one_job, running, tasks
from unstuck.engine import Breaker, Engine, ManualClock, Policy, core
from unstuck.engine.runtime.policies import EffectivePolicy
from unstuck.models.builder import after, for_each


class Stuck:
    """A worker that takes one piece of work, and is as good as dead to a clock that is ahead."""

    def __init__(self, location, now, policy=None):
        self.engine = Engine.open(location, clock=ManualClock(now))
        self.began, self.go_on = threading.Event(), threading.Event()
        self.engine.task("a", policy)(self._handle)
        self._thread = threading.Thread(target=self.engine.run_until_idle, daemon=True)
        self._thread.start()
        assert self.began.wait(20)

    def _handle(self, job):
        self.engine.stop()
        self.began.set()
        self.go_on.wait(20)
        return {"by": "the stale owner"}

    def wake(self):
        self.go_on.set()
        self._thread.join()
        self.engine.close()


def test_a_dead_workers_task_is_taken_up_and_its_late_save_fails(durable):
    clock = ManualClock(1_000)
    with engine_on(durable, tasks("a", "b"), clock=clock) as engine:
        instance = engine.start("p")
        stuck = Stuck(durable, clock.now())
        clock.advance(19)
        engine.run_until_idle()
        assert [each.state for each in engine.work()] == ["locked"]
        clock.advance(2)
        assert engine.status().attention == ("work of 'a' held by a dead worker: 1",)
        engine.task("a")(lambda job: {"by": "the heir"})
        engine.run_until_idle()
        stuck.wake()
        assert engine.instance(instance).variables == {"by": "the heir"}
        assert engine.incidents() == []


@pytest.mark.parametrize(
    ("model", "policy", "deaths"),
    [
        (tasks("a"), None, 3),
        (one_job(retries=2), None, 2),
        (one_job(), Policy(unknown_outcome="operator", incident_retries=[1]), 1),
    ],
    ids=["in-process", "job", "straight to an operator"],
)
def test_work_that_keeps_losing_its_worker_is_an_incident(durable, model, policy, deaths):
    clock = ManualClock(1_000)
    with engine_on(durable, model, clock=clock) as engine:
        engine.start("p")
        for _ in range(deaths):
            assert engine.incidents() == []
            stuck = Stuck(durable, clock.now(), policy)
            clock.advance(30)
            engine.run_until_idle(wait=5)
            stuck.wake()
        (incident,) = engine.incidents(state="open")
        assert (incident.outcome_unknown, incident.error_type) == (True, "WorkerLost")


def test_work_locked_ahead_is_not_begun_once_the_lease_has_run_out(durable):
    clock, ran = ManualClock(1_000), []
    with (
        engine_on(durable, tasks("a"), clock=clock) as engine,
        engine_on(durable, clock=clock) as heir,
    ):
        heir.task("a")(lambda job: ran.append(job.key))

        @engine.task("a")
        def freeze(job):
            ran.append(job.key)
            if job.key == "x":
                with engine._unit_of_work._turn:
                    clock.advance(30)
                    heir.run_until_idle()

        for key in "wxy":
            engine.start("p", key=key)
        engine.run_until_idle()
    assert ran.count("y") == 1


def test_a_lock_is_renewed_while_its_handler_runs(durable):
    with Engine.open(durable, lease=1) as engine, Engine.open(durable, lease=1) as rival:
        engine.deploy(tasks("a"))
        engine.task("a")(lambda job: time.sleep(1.6) or {"attempt": job.attempt})
        instance = engine.start("p")
        with running(rival):
            engine.run_until_idle()
        assert engine.instance(instance).variables == {"attempt": 1}


def test_a_hung_handler_is_an_incident_and_blocks_nothing(location):
    over = threading.Event()
    with engine_on(location, tasks("a")) as engine:
        engine.task("a", Policy(timeout=0.3))(lambda job: job.key and over.wait())
        engine.start("p")
        engine.run_until_idle()
        hung, others = engine.start("p", key="hung"), [engine.start("p") for _ in range(5)]
        engine.run_until_idle()
        over.set()
        (incident,) = engine.incidents()
        assert (incident.instance, incident.outcome_unknown) == (hung, True)
        assert {engine.instance(each).status for each in others} == {"completed"}


def test_an_async_handler_is_cancelled_at_its_time_out():
    cancelled = threading.Event()
    with engine_on(":memory:", tasks("a")) as engine:

        @engine.task("a", Policy(timeout=0.1))
        async def handler(job):
            try:
                await asyncio.sleep(60)
            finally:
                cancelled.set()

        engine.start("p")
        engine.run_until_idle()
        assert cancelled.wait(10)
        assert engine.incidents()[0].error_type == "HandlerTimedOut"


def test_sigterm_finishes_what_is_running_and_takes_no_more(location):
    before = signal.getsignal(signal.SIGTERM)
    with engine_on(location, tasks("a", "b")) as engine:

        @engine.task("a")
        def handler(job):
            os.kill(os.getpid(), signal.SIGTERM)
            eventually(lambda: signal.getsignal(signal.SIGTERM) is before)

        engine.task("b")(lambda job: None)
        engine.start("p")
        engine.run()
        assert [(each.node, each.state) for each in engine.work()] == [("b", "offered")]
        assert engine.status().workers == ()


def test_a_stop_that_comes_before_the_run_is_not_lost():
    with engine_on(":memory:", tasks("a")) as engine:
        engine.task("a")(lambda job: None)
        engine.stop()
        instance = engine.start("p")
        engine.run()
        assert engine.instance(instance).status == "active"


def test_workers_that_share_a_store_run_each_step_once(durable):
    model = begun().task("a").task("b", loop=for_each("i", "=[1, 2, 3, 4]")).task("c").end().build()
    calls = []
    with Engine.open(durable) as one, Engine.open(durable) as two:
        one.deploy(model)
        for engine in (one, two):
            for name in "abc":
                engine.task(name)(lambda job: calls.append(job.idempotency_key))
        with running(one), running(two):
            for number in range(60):
                (one, two)[number % 2].start("p")
            eventually(lambda: len(one.instances(status="completed")) == 60)
    assert Counter(Counter(calls).values()) == {1: 360}


def test_commits_are_grouped(location):
    with engine_on(location, tasks("a", "b", "c")) as engine:
        for name in "abc":
            engine.task(name)(lambda job: None)
        for _ in range(200):
            engine.start("p")
        commits = []
        engine._unit_of_work.on_commit = commits.append
        engine.run_until_idle()
        assert len(engine.instances(status="completed")) == 200
        assert max(len(each.opened) for each in commits) > 20


def test_work_with_no_attempt_to_spare_is_never_locked_ahead():
    with engine_on(":memory:", one_job(retries=1)) as engine:
        most = []
        engine.task("a")(lambda job: most.append(len(engine.work(state="locked"))))
        for _ in range(20):
            engine.start("p")
        engine.run_until_idle()
        assert most == [1] * 20


def test_work_that_was_cancelled_while_it_waited_its_turn_is_not_begun():
    with engine_on(":memory:", tasks("a")) as engine:
        ran = []
        engine.task("a")(
            lambda job: ran.append(job.key) or (job.key == "x" and engine.cancel("y")) or None
        )
        for key in "wxy":
            engine.start("p", key=key)
        engine.run_until_idle()
        assert ran == ["w", "x"]


def test_a_handler_that_ends_as_it_is_timed_out_costs_the_next_work_nothing(monkeypatch):
    late, next_began, watch_is_past = (threading.Event() for _ in range(3))

    def overdue_once_the_thread_has_moved_on(rules):
        if rules.node.id == "a":
            late.set()
            assert next_began.wait(20)
            return 0
        watch_is_past.set()
        return 300

    monkeypatch.setattr(EffectivePolicy, "timeout", property(overdue_once_the_thread_has_moved_on))
    with engine_on(":memory:", tasks("a", "b")) as engine:
        engine.task("a")(lambda job: {"a": late.wait(20)})
        engine.task("b")(lambda job: next_began.set() or {"b": watch_is_past.wait(5)})
        instance = engine.start("p")
        engine.run_until_idle()
        assert engine.instance(instance).variables == {"a": True, "b": True}


def test_a_run_that_waits_out_a_back_off_takes_new_work_and_can_be_stopped():
    engine = Engine.open(":memory:")
    engine.deploy(one_job())
    engine.task("a", Policy(backoff="30m"))(lambda job: job.key and failing(job))
    engine.start("p", key="fails")
    thread = threading.Thread(target=lambda: engine.run_until_idle(wait="1h"), daemon=True)
    thread.start()
    eventually(lambda: engine.work(state="backing_off"))
    time.sleep(0.1)
    later = engine.start("p")
    eventually(lambda: engine.instance(later).status == "completed")
    engine.stop()
    eventually(lambda: not thread.is_alive())
    engine.close()


def test_an_instance_that_a_frozen_worker_has_locked_holds_up_no_other(postgres):
    import psycopg

    address, clock = postgres.new_database(), ManualClock(1_000)
    with engine_on(address, tasks("a"), clock=clock, busy_timeout=0) as engine:
        held = engine.start("p")
        stuck = Stuck(address, clock.now())
        engine.task("a")(lambda job: None)
        clock.advance(30)
        with psycopg.connect(address) as frozen:
            frozen.execute("SELECT * FROM unstuck_instances FOR UPDATE")
            other = engine.start("p")
            engine.run_until_idle()
            assert [each.id for each in engine.instances(status="completed")] == [other]
        clock.advance(1)
        engine.run_until_idle()
        assert engine.instance(held).status == "completed"
        stuck.wake()


def test_a_lock_that_lands_after_its_worker_gave_up_on_it_is_let_go(durable):
    clock = ManualClock(1_000)
    with engine_on(durable, tasks("a"), clock=clock) as engine:
        engine.task("a")(lambda job: {"attempt": job.attempt})
        engine.start("p")
        engine.run_until_idle()
        (worker,) = engine.status().workers
        instance = engine.start("p")

        def land_late(transaction):
            opened = transaction.open(instance)
            (number,) = opened.state.jobs.rows
            transaction.apply(opened, core.Lock(number))
            opened.locks[number] = worker.id, "retry"

        engine._unit_of_work.write(land_late)
        clock.advance(1)
        engine.run_until_idle()
        assert engine.instance(instance).variables == {"attempt": 1}


def test_an_engine_that_is_dropped_unclosed_leaves_no_thread_and_no_instances():
    engine, threads = engine_on(":memory:", tasks("a")), []
    engine.task("a")(lambda job: threads.append(threading.current_thread()))
    engine.start("p")
    engine.run_until_idle()
    store = weakref.ref(engine._unit_of_work.store)
    del engine
    eventually(lambda: gc.collect() >= 0 and store() is None and not threads[0].is_alive())


def test_one_handlers_context_does_not_reach_the_next():
    tenant, seen = contextvars.ContextVar("tenant"), []
    tenant.set("the caller's")
    with engine_on(":memory:", tasks("a", "b")) as engine:
        engine.task("a")(lambda job: tenant.set("a's") and None)
        engine.task("b")(lambda job: seen.append(tenant.get()))
        engine.start("p")
        engine.run_until_idle()
    assert seen == ["the caller's"]


@pytest.mark.parametrize("policy", [None, Policy(concurrency=5)], ids=["free", "limited"])
def test_looking_for_work_costs_no_more_with_many_handlers(tmp_path, policy):
    def instructions(branches):
        model = begun().parallel("fork")
        for number in range(branches):
            model.at("fork").task(f"t{number}").end()
        with engine_on(tmp_path / f"{branches}.db", model.build()) as engine:
            for number in range(branches):
                engine.task(f"t{number}", policy)(lambda job: None)
            instance, ticks = engine.start("p"), []
            engine._unit_of_work.store._run("PRAGMA synchronous = OFF")
            engine._unit_of_work.store._connection.set_progress_handler(lambda: ticks.append(1), 1)
            engine.run_until_idle()
            assert engine.instance(instance).status == "completed"
            return len(ticks)

    assert instructions(200) < 12 * instructions(20)


def test_a_backlog_of_one_type_does_not_hold_up_another(location):
    with engine_on(location, one_job(retries=1), begun("q").task("b").end().build()) as engine:
        ran = []
        for name in "ab":
            engine.task(name)(lambda job: ran.append(job.node))
        engine.start_many("p", [{}] * 10)
        engine._unit_of_work.clock.advance(1)
        engine.start("q")
        engine.run_until_idle()
        assert (ran[:2], len(ran)) == (["a", "b"], 11)


@pytest.mark.parametrize("policy", [Policy(attempts=1), Policy(breaker=Breaker())])
def test_quick_work_that_goes_one_at_a_time_is_not_fetched_in_bulk(policy, monkeypatch):
    with engine_on(":memory:", one_job()) as engine:
        engine.task("a", policy)(lambda job: None)
        engine.start_many("p", [{}] * 100)
        limits, offered = [], engine._unit_of_work.store.offered
        monkeypatch.setattr(
            engine._unit_of_work.store,
            "offered",
            lambda *args: limits.append(args[1]) or offered(*args),
        )
        engine.run_until_idle()
        assert (len(engine.instances(status="completed")), set(limits)) == (100, {1})


def test_rows_and_history_that_were_left_for_later_have_their_own_times(location):
    model = begun().task("a").task("b").parallel("fork").catch("wait", after("P1D")).end()
    clock = ManualClock(1_000)
    with engine_on(
        location, model.at("fork").task("c").task("d").end().build(), clock=clock
    ) as engine:
        for name in "abc":
            engine.task(name)(lambda job: clock.advance(1))

        @engine.task("d")
        def look(job):
            clock.advance(1)
            waits = [len(engine.instances(at="wait", waiting_for=each)) for each in (2, 2.5)]
            return {"since": [each.since for each in engine.work(state="locked")], "waits": waits}

        instance = engine.start("p")
        engine.run_until_idle()
        assert engine.instance(instance).variables == {"since": [1_003], "waits": [1, 0]}
        visits = {each.node: each.at for each in engine.history(instance).entries}
        assert [visits[name] for name in "abcd"] == [1_000, 1_001, 1_002, 1_003]


def test_a_job_shows_no_variable():
    with engine_on(":memory:", tasks("a")) as engine:
        engine.task("a")(lambda job: {"shown": repr(job), "card": job.variables["card"]})
        instance = engine.start("p", {"card": "s3cret"})
        engine.run_until_idle()
        shown = engine.instance(instance).variables["shown"]
        assert ("node='a'" in shown, "s3cret" in shown) == (True, False)
