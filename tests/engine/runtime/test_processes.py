"""Forks, signals and `close`, as a handler or the program around the engine meets them."""

import asyncio
import multiprocessing
import os
import signal
import sys
import time

import pytest

from support.runtime import begun, engine_on, eventually, tasks
from unstuck.engine import AsyncEngine, Engine, StoreError
from unstuck.models.expressions import script


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def in_a_child(work):
    """Give the child's process id. It exits with 0 if `work` does not raise."""
    if pid := os.fork():
        return pid
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(30)
    try:
        work()
    except BaseException:
        os._exit(1)
    os._exit(0)


def test_an_engine_works_on_both_sides_of_a_fork(durable):
    with engine_on(durable, tasks("a")) as engine:
        facts = []
        subscriber = engine.subscribe(facts.append)
        engine.task("a")(lambda job: {"pid": os.getpid()})

        def work():
            facts.clear()
            for _ in range(20):
                engine.start("p")
                engine.run_until_idle()
            assert subscriber.flush()
            assert facts

        work()
        child = in_a_child(lambda: (work(), engine.close()))
        work()
        assert exit_code(child) == 0
        engine.run_until_idle()
        assert engine.status().instances == {"completed": 60}


@pytest.mark.parametrize("kind", ["handler", "async handler", "function"])
def test_a_child_that_comes_back_from_users_code_ends_there(durable, kind):
    def fork(*_):
        if (pid := os.fork()) == 0:
            sys.exit(7)
        return {"code": exit_code(pid)}

    async def fork_on_a_loop(job):
        return fork()

    outputs = {"code": script("fork") if kind == "function" else "=code"}
    with engine_on(durable, begun().task("a", outputs=outputs).end().build()) as engine:
        engine.task("a")({"handler": fork, "async handler": fork_on_a_loop}.get(kind, lambda _: {}))
        engine.function("fork")(lambda: fork()["code"])
        instance = engine.start("p")
        engine.run_until_idle()
        assert engine.instance(instance).variables == {"code": 7}


def test_a_handlers_child_can_be_terminated():
    with engine_on(":memory:", tasks("a")) as engine:

        @engine.task("a")
        def handler(job):
            engine.stop()
            child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[10])
            child.start()
            child.terminate()
            child.join()
            return {"code": child.exitcode}

        instance = engine.start("p")
        engine.run()
        assert engine.instance(instance).variables == {"code": -signal.SIGTERM}


def test_sigterm_stops_async_runs_gently_and_still_reaches_the_program():
    heard = []

    async def main():
        async with await AsyncEngine.open(":memory:") as engine:
            await engine.deploy(tasks("a", "b"))

            @engine.task("a")
            async def handler(job):
                os.kill(os.getpid(), signal.SIGTERM)
                await asyncio.sleep(0.1)

            await engine.start("p")
            await asyncio.wait_for(asyncio.gather(engine.run(), engine.run()), 20)
            return [(each.node, each.state) for each in await engine.work()]

    def theirs(*_):
        heard.append("SIGTERM")

    before = signal.signal(signal.SIGTERM, theirs)
    try:
        assert asyncio.run(main()) == [("b", "offered")]
        assert (heard, signal.getsignal(signal.SIGTERM)) == (["SIGTERM"], theirs)
    finally:
        signal.signal(signal.SIGTERM, before)


@pytest.mark.parametrize("is_async", [False, True])
def test_a_handler_that_closes_the_engine_keeps_its_outcome(durable, is_async):
    async def close_on_a_loop(job):
        await engine.aio.close()
        return {"done": True}

    engine = engine_on(durable, tasks("a", "b"))
    engine.task("a")(close_on_a_loop if is_async else lambda job: engine.close() or {"done": True})
    instance = engine.start("p")
    engine.run()
    with pytest.raises(StoreError, match="closed"):
        engine.instances()
    with Engine.open(durable) as again:
        assert again.instance(instance).variables == {"done": True}
        eventually(lambda: again.status().workers == ())
