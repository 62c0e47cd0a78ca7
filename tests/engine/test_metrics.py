import re

import pytest
from prometheus_client import generate_latest

from support.cli import ROOT
from unstuck.engine import Breaker, Engine, ManualClock, Policy, metrics
from unstuck.engine.metrics import Metrics
from unstuck.models.builder import ProcessBuilder


@pytest.fixture
def engine(tmp_path):
    with Engine.open(tmp_path / "engine.db", clock=ManualClock(1_000)) as engine:
        engine.deploy(ProcessBuilder("order").start().job("charge", "=kind").end().build())
        yield engine


@pytest.fixture
def meter(engine):
    return Metrics(engine, max_age=0)


def value(meter, name, **labels):
    assert meter.subscriber.flush()
    return meter.registry.get_sample_value(f"unstuck_{name}", labels)


def test_a_failure_is_counted_from_its_first_execution_to_its_cure(engine, meter, tmp_path):
    @engine.task("charge", Policy(attempts=2, backoff=10, jitter=False))
    def charge(job):
        if job.attempt < 5:
            raise TimeoutError

    where, kind = {"process": "order", "node": "charge"}, {"job_type": "charge"}
    waiting = where | {"cause_class": "job_exhausted", "state": "open"}
    engine.start("order", {"kind": "charge"})
    engine.run_until_idle(wait=60)
    (incident,) = engine.incidents()
    assert value(meter, "incidents", **waiting) == 1
    assert value(meter, "needs_attention") == 1
    for _ in range(2):
        with Engine.open(tmp_path / "engine.db", clock=ManualClock(engine.now())) as elsewhere:
            assert value(meter, "oldest_incident_seconds", **waiting) == pytest.approx(
                engine.now() - incident.first_failed_at
            )
            elsewhere.retry(incident.id)
        engine.run_until_idle(wait=60)

    assert value(meter, "executions_total", **where, **kind, outcome="failed") == 4
    assert value(meter, "failures_total", **kind, error_type="TimeoutError") == 4
    assert value(meter, "repeated_executions_total", **kind) == 4
    assert value(meter, "retries_left_bucket", **kind, le="0.0") == 2
    assert value(meter, "backoff_seconds_sum", **kind) == 20
    assert value(meter, "executions_to_success_sum", **kind) == 5
    assert value(meter, "reraised_incidents_total", **where) == 1
    assert value(meter, "operator_acts_total", action="retry") == 2
    assert value(meter, "instance_facts_total", process="order", version="1", action="completed")
    assert value(meter, "incidents", **waiting) is None
    assert value(meter, "needs_attention") == 0


def test_an_outage_behind_a_breaker_shows(engine, meter):
    engine.task("charge", Policy(breaker=Breaker(failures=1)))(lambda job: 1 / 0)
    for _ in range(3):
        engine.start("order", {"kind": "charge"})
    engine.run_until_idle()
    assert value(meter, "held_back", job_type="charge", by="breaker_open") == 1
    assert value(meter, "work", job_type="charge", state="offered") == 2


def test_no_variable_key_id_or_message_is_in_a_label(engine, meter):
    @engine.task("charge", Policy(attempts=1))
    def charge(job):
        raise ValueError("secret message")

    instance = engine.start("order", {"kind": "charge", "card": "secret"}, key="secret key")
    for number in range(3):
        engine.start("order", {"kind": f"secret type {number}"})
    engine.run_until_idle()
    assert value(meter, "work", job_type="(unhandled)", state="offered") == 3
    assert not re.search(f"secret|{instance}", generate_latest(meter.registry).decode())


def test_label_sets_are_bounded_and_nothing_goes_uncounted(engine, meter, monkeypatch):
    monkeypatch.setattr(metrics, "MAX_SERIES", 3)

    @engine.task("charge", Policy(attempts=1))
    def charge(job):
        raise type(f"Error{job.key}", (Exception,), {})

    for number in range(10):
        engine.start("order", {"kind": "charge"}, key=number)
    engine.run_until_idle()
    assert value(meter, "failures_total", job_type="(other)", error_type="(other)") == 7


def test_a_store_that_cannot_be_read_shows_as_down_and_not_as_healthy(engine, meter):
    assert value(meter, "store_up") == 1
    engine.close()
    assert meter.registry.get_sample_value("unstuck_store_up") == 0
    assert meter.registry.get_sample_value("unstuck_needs_attention") is None


def test_every_metric_is_documented(meter):
    page = (ROOT / "docs/reference/metrics.md").read_text()
    for family in meter.registry.collect():
        assert re.search(f"`{family.name.removeprefix('unstuck_')}(_total)?`", page), family.name
