import threading
import time
from collections import Counter
from itertools import pairwise

import pytest

from support.runtime import begun, engine_on, eventually, failing, one_job, running, tasks
from unstuck.engine import (
    Breaker,
    Engine,
    Exponential,
    Policies,
    Policy,
    PolicyError,
    RefusedError,
    read_policies,
)
from unstuck.models.policies import RetryPolicy


def waits_under(model, policies):
    times = []
    with engine_on(":memory:", model, policies=policies) as engine:
        engine.task("a")(lambda job: times.append(engine.now()) or failing(job))
        engine.start("p")
        engine.run_until_idle(wait="1d")
        assert len(engine.incidents(state="open")) == 1
    return [round(later - earlier, 2) for earlier, later in pairwise(times)]


WIDE = Policy(attempts=3, backoff=7, jitter=False)


@pytest.mark.parametrize(
    ("model", "policies", "waits"),
    [
        (one_job(), Policies(defaults=WIDE), [7, 7]),
        (one_job(retries=2), Policies(defaults=WIDE), [7]),
        (one_job(policy=RetryPolicy(1, (9,))), Policies(defaults=WIDE), [9]),
        (one_job(retries=2), Policies(defaults=WIDE, job_types={"a": Policy(attempts=4)}), [7] * 3),
        (
            one_job(),
            Policies(job_types={"a": WIDE}, activities={"p/a": Policy(backoff=["1m", "PT2M"])}),
            [60, 120],
        ),
        (
            one_job(),
            Policies(defaults=Policy(attempts=5, backoff=Exponential(1, 3, 10), jitter=False)),
            [1, 3, 9, 10],
        ),
        (tasks("a"), Policies(), []),
        (tasks("a"), Policies(job_types={"a": WIDE}), [7, 7]),
        (one_job(retries=1), Policies(defaults=Policy(incident_retries=[5, 50])), [5, 50]),
        (one_job(), Policies(defaults=Policy(never_retry_on=[OSError])), []),
        (one_job(), Policies(defaults=Policy(retry_on=["KeyError"])), []),
        (one_job(), Policies(defaults=WIDE, job_types={"a": Policy(retry_on="OSError")}), [7, 7]),
    ],
)
def test_which_setting_wins(model, policies, waits):
    assert waits_under(model, policies) == waits


def test_jitter_draws_from_the_upper_half():
    waits = waits_under(one_job(), Policies(defaults=Policy(attempts=30, backoff=100)))
    assert len(set(waits)) > 10
    assert all(50 <= wait <= 100 for wait in waits)


def test_the_workers_policy_applies_whoever_started_the_work(durable):
    calls = []
    with engine_on(durable, one_job()) as operator, engine_on(durable) as worker:
        worker.task("a", Policy(attempts=5))(lambda job: calls.append(1) or failing(job))
        operator.start("p")
        worker.run_until_idle(wait="1h")
    assert len(calls) == 5


def test_a_file_says_the_same_as_code_however_it_is_saved(tmp_path):
    text = """# ours
defaults: &usual
  timeout: 2m
job_types:
  charge:
    <<: *usual
    backoff: {first: 1s, max: PT1M}
    rate: 120/m
    breaker: {failures: 3}
activities:
  order/ship: {incident_retries: [5m, 1h]}
"""
    charge = Policy(timeout=120, backoff=Exponential(1, 2, 60), rate=2, breaker=Breaker(3))
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "p.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert read_policies(tmp_path / "p.yaml") == Policies(
            defaults=Policy(timeout=120),
            job_types={"charge": charge},
            activities={"order/ship": Policy(incident_retries=[300, 3_600])},
        )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("defaults:\n  atempts: 3", ":2: unknown key 'atempts'; try attempts"),
        ("job_types:\n  a:\n    breaker:\n      failures: 0", ":4: failures: 0 is not"),
        ("defaults:\n  jitter: true\n  jitter: false", ":3: 'jitter' is given twice"),
        ("activities:\n  a:\n    rate: 1/s", ":3: rate belongs to a job type"),
        ("defaults:\n  timeout: soon", ":2: timeout: 'soon' is not a duration"),
        ("defaults:\n  timeout:", ":2: timeout needs a value"),
        ("defaults: [", ":1: it is not YAML"),
        ("- a", ":1: expected lines"),
    ],
)
def test_a_fault_in_a_file_names_its_line(tmp_path, text, problem):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(PolicyError, match=problem):
        Engine.open(":memory:", policies=tmp_path / "p.yaml")


def test_a_paused_type_waits_and_is_visible(location):
    with engine_on(location, one_job()) as engine:
        engine.task("a")(lambda job: None)
        instance = engine.start("p")
        engine.pause("a", who="ann", why="maintenance")
        engine.run_until_idle()
        assert engine.status().attention == ("'a' is paused: 1 waiting",)
        engine.resume("a", who="bob")
        engine.run_until_idle()
        assert engine.instance(instance).status == "completed"
        assert [(act.action, act.who) for act in engine.audit("a")] == [
            ("pause", "ann"),
            ("resume", "bob"),
        ]
        with pytest.raises(RefusedError, match="not paused"):
            engine.resume("a")


def test_a_rate_limit_spaces_calls(location):
    times = []
    with engine_on(location, one_job()) as engine:
        engine.task("a", Policy(rate="2/s"))(lambda job: times.append(engine.now()))
        for _ in range(4):
            engine.start("p")
        engine.run_until_idle(wait=60)
    assert times == [1_000, 1_000.5, 1_001, 1_001.5]


def test_a_concurrency_limit_holds_across_workers(durable):
    inside, most, guard = [], [], threading.Lock()

    def handler(job):
        with guard:
            inside.append(job)
            most.append(len(inside))
        eventually(lambda: len(most) > 1)
        time.sleep(0.01)
        with guard:
            inside.remove(job)

    with Engine.open(durable) as one, Engine.open(durable) as two:
        one.deploy(begun().job("a", "a").end().build())
        for _ in range(20):
            one.start("p")
        for engine in (one, two):
            engine.task("a", Policy(concurrency=2))(handler)
        with running(one), running(two):
            eventually(lambda: len(one.instances(status="completed")) == 20)
    assert max(most) == 2


def test_a_breaker_spares_attempts_and_recovers_in_stages(location):
    calls = []
    with engine_on(location, one_job()) as engine:

        @engine.task("a", Policy(breaker=Breaker(failures=3, cooldown=30, stage=2)))
        def handler(job):
            calls.append(engine.now() - 1_000)
            if calls[-1] < 80:
                failing(job)

        for _ in range(20):
            engine.start("p")
        engine.run_until_idle(wait=70)
        assert engine.status().attention == ("the breaker of 'a' is open: 20 waiting",)
        engine.run_until_idle(wait=60)
        assert Counter(calls) == {0: 3, 30: 1, 60: 1, 90: 3, 92: 4, 94: 8, 96: 5}
        assert engine.incidents() == []
        engine._unit_of_work.clock.advance(2)
        assert engine.status().job_types[0].breaker == "closed"
