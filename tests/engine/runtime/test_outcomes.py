"""What a handler may raise, when its work is tried again, and what becomes of a late result."""

import asyncio
import dataclasses
import enum
import gc
import logging
import threading
from collections import Counter
from datetime import UTC, datetime

import pytest

from support.runtime import begun, engine_on, eventually, failing, one_job, running, tasks
from unstuck.engine import (
    BpmnError,
    Breaker,
    Engine,
    ManualClock,
    Policies,
    Policy,
    PolicyError,
    RetryAfter,
    read_policies,
)
from unstuck.engine.runtime.hours import Hours
from unstuck.models.elements import Error


@dataclasses.dataclass
class Declined(BpmnError):
    code: object = "402"
    message: object = None
    variables: object = None


Text, Number = enum.Enum("Text", {"NO": "402"}, type=str), enum.Enum("Number", {"NO": 402})


def after_raising(error):
    model = begun().task("a").end()
    model.boundary("declined", Error("402"), on="a").end("caught")
    engine = engine_on(":memory:", model.build())

    @engine.task("a")
    def handler(job):
        raise error

    engine.start("p")
    engine.run_until_idle()
    return engine


@pytest.mark.parametrize("kind", [BpmnError, Declined])
@pytest.mark.parametrize("code", ["402", 402, Text.NO, Number.NO])
def test_an_errors_code_matches_whatever_its_type(kind, code):
    with after_raising(kind(code)) as engine:
        assert engine.status().instances == {"completed": 1}


@pytest.mark.parametrize("variables", [[1], {"a": object()}])
def test_an_error_that_cannot_be_stored_is_an_incident_and_no_damage(variables):
    with after_raising(Declined(variables=variables)) as engine:
        (incident,) = engine.incidents(state="open")
        assert "the Declined cannot be stored" in incident.cause
        assert engine.status().damaged == ()


def test_the_clean_up_of_a_timed_out_async_handler_leaks_no_text(caplog):
    over = threading.Event()
    with engine_on(":memory:", tasks("a")) as engine:

        @engine.task("a", Policy(timeout=0.05))
        async def handler(job):
            try:
                await asyncio.sleep(60)
            finally:
                asyncio.get_running_loop().call_later(0.05, over.set)
                raise ConnectionError("s3cret")

        engine.start("p")
        engine.run_until_idle()
        assert over.wait(20)
    gc.collect()
    assert "s3cret" not in caplog.text


def charging():
    model = begun().job("charge").user_task("approve").end()
    model.job("refund", compensates="charge")
    return model.build()


@pytest.mark.parametrize(("compensate", "notices"), [(True, 1), (False, 0)])
def test_a_handler_hears_of_a_cancel_and_its_late_success_is_reported(durable, compensate, notices):
    with (
        engine_on(durable, charging(), clock=None, lease=1) as engine,
        Engine.open(durable) as operator,
    ):

        @engine.task("charge")
        def charge(job):
            assert not job.cancelled
            operator.cancel(job.instance, compensate=compensate)
            heard.append(eventually(lambda: job.cancelled))

        instance, heard = engine.start("p"), []
        engine.run_until_idle()
        assert heard == [True]
        assert len(operator.status().attention) == notices
        texts = [each.text for each in operator.notices(instance=instance)]
        assert (
            texts == ["charge succeeded after it was withdrawn, and is not compensated"][:notices]
        )


def test_an_async_handler_is_cancelled_with_its_instance(location):
    began, interrupted = threading.Event(), threading.Event()
    with engine_on(location, charging()) as engine:

        @engine.task("charge")
        async def charge(job):
            began.set()
            try:
                await asyncio.sleep(25)
            finally:
                interrupted.set()

        instance = engine.start("p")
        with running(engine):
            assert began.wait(20)
            engine.cancel(instance, compensate=True)
            assert interrupted.wait(20)
        (notice,) = engine.notices(instance=instance)
        assert notice.text.startswith("charge may have taken effect")


def test_running_work_is_in_doubt_from_the_cancel_until_it_reports(location):
    with engine_on(location, charging()) as engine:
        noted = []

        @engine.task("charge")
        def charge(job):
            engine.cancel(job.instance, compensate=True)
            noted.extend(each.text for each in engine.notices())
            failing(job)

        engine.start("p")
        engine.run_until_idle()
        assert [each.startswith("charge may have taken effect") for each in noted] == [True]
        assert engine.notices() == []


def times_of_tries(model, error, policy=None, now=0):
    times = []
    with engine_on(":memory:", model, clock=ManualClock(now)) as engine:

        @engine.task("a", policy)
        def handler(job):
            times.append(engine.now() - now)
            raise error()

        engine.start("p")
        engine.run_until_idle(wait="30d")
        assert len(engine.incidents(state="open")) == 1
    return times


@pytest.mark.parametrize(
    ("when", "times"),
    [
        (90, [0, 90, 180]),
        ("120", [0, 120, 240]),
        ("2m", [0, 120, 240]),
        (datetime(1970, 1, 1, 1, tzinfo=UTC), [0, 3_600, 3_600]),
        ("Thu, 01 Jan 1970 00:10:00 GMT", [0, 600, 600]),
        (None, [0, 7, 14]),
        ("at: once", [0, 7, 14]),
    ],
)
@pytest.mark.parametrize("model", [one_job(), tasks("a")], ids=["job", "in-process"])
def test_a_handler_says_when_to_try_again(model, when, times):
    policy = Policy(attempts=3, backoff=7, jitter=False)
    assert times_of_tries(model, lambda: RetryAfter(when), policy) == times


def test_a_task_with_no_policy_is_retried_on_request_and_no_more_than_a_job():
    assert times_of_tries(tasks("a"), lambda: RetryAfter(5)) == [0, 5, 10]
    assert times_of_tries(tasks("a"), lambda: RetryAfter(5), Policy(attempts=1)) == [0]


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("hours", "time", "first"),
    [
        ("Mon-Fri 09:00-17:00 Europe/Berlin", "2027-01-06T12:00+01", "2027-01-06T12:00+01"),
        ("Mon-Fri 09:00-17:00 Europe/Berlin", "2027-01-08T17:00+01", "2027-01-11T09:00+01"),
        ("Mon-Fri 09:00-17:00 Europe/Berlin", "2027-03-27T12:00+01", "2027-03-29T09:00+02"),
        ("fri - mon 22:00 - 6:00 UTC", "2027-01-05T05:00Z", "2027-01-05T05:00Z"),
        ("Sat, Sun 9:00-12:00, 13:00-24:00 UTC", "2027-01-02T12:30Z", "2027-01-02T13:00Z"),
        ("Sat 09:00-10:00 UTC", "2027-01-02T11:00Z", "2027-01-09T09:00Z"),
        ("09:00-10:00 Asia/Tokyo", "2027-01-02T11:00Z", "2027-01-03T00:00Z"),
    ],
)
def test_hours_begin_by_their_own_zones_clock(hours, time, first):
    assert Hours.parse(hours).first_from(at(time)) == at(first)


@pytest.mark.parametrize(
    ("hours", "problem"),
    [
        ("Mon-Fri 09:00-17:00", "with a time zone"),
        ("09:00-17:00 Mars/Base", "not a time zone"),
        ("09:00-17:00 ../etc", "not a time zone"),
        ("Workdays 09:00-17:00 UTC", "not a day"),
        ("9-17 UTC", "not a span"),
    ],
)
def test_hours_that_make_no_sense_are_refused(hours, problem):
    with pytest.raises(PolicyError, match=problem):
        Policy(retry_hours=hours)


@pytest.mark.parametrize("error", [ConnectionError, lambda: RetryAfter("5h")])
@pytest.mark.parametrize("model", [one_job(), tasks("a")], ids=["job", "in-process"])
def test_retries_keep_to_their_hours(model, error):
    policy = Policy(attempts=4, backoff="5h", jitter=False, retry_hours="Mon-Fri 09:00-17:00 UTC")
    times = times_of_tries(model, error, policy, at("2027-01-02T12:00Z"))  # a Saturday
    assert [each / 3_600 for each in times] == [0, 45, 50, 69]


def two_types():
    return begun("p").job("a").end().build(), begun("q").job("b").end().build()


def test_job_types_share_their_dependencys_breaker(location):
    bank = Policies(dependencies={"bank": Policy(breaker=Breaker(failures=3, cooldown=30))})
    with engine_on(location, *two_types(), policies=bank) as engine:
        calls = Counter()
        engine.task("a", Policy(dependency="bank"))(lambda job: calls.update("a") or failing(job))
        engine.task("b", Policy(dependency="bank"))(lambda job: calls.update("b"))
        engine.start_many("p", [{}] * 5)
        engine.run_until_idle()
        engine.start("q")
        engine.run_until_idle()
        assert calls == {"a": 3}
        breakers = {each.handler: each.breaker for each in engine.status().job_types}
        assert breakers == {"a": "open", "b": "open"}
        engine.pause("a")
        engine.resume("b")
        engine.run_until_idle()
        assert calls == {"a": 3, "b": 1}


def test_workers_with_different_handlers_share_their_dependencys_limit(durable, tmp_path):
    file = tmp_path / "policies.yaml"
    file.write_text("defaults: {dependency: bank}\ndependencies: {bank: {concurrency: 1}}")
    with (
        engine_on(durable, *two_types(), policies=file) as one,
        engine_on(durable, policies=file) as two,
    ):
        ran = []
        one.task("a")(lambda job: (two.start("q") and two.run_until_idle()) or ran.append("a"))
        two.task("b")(lambda job: ran.append("b"))
        one.start("p")
        one.run_until_idle()
        two.run_until_idle()
        assert ran == ["a", "b"]


def test_a_dependency_must_be_declared_and_has_only_limits(tmp_path):
    with engine_on(":memory:", one_job()) as engine:
        engine.task("a", Policy(dependency="bnak"))(failing)
        with pytest.raises(PolicyError, match="no dependency 'bnak'"):
            engine.run_until_idle()
    (tmp_path / "p.yaml").write_text("dependencies:\n  bank:\n    attempts: 3")
    with pytest.raises(PolicyError, match=":3: attempts belongs to a job type"):
        read_policies(tmp_path / "p.yaml")


def test_each_failed_try_has_its_workers_version_and_a_log_record(location, caplog):
    with engine_on(location, one_job(), version="2.4@eu") as engine:
        engine.task("a")(failing)
        instance = engine.start("p")
        engine.run_until_idle(wait="1h")
        (attempt,) = engine.incident(engine.incidents()[0].id).history
    assert [each.version for each in attempt.executions] == ["2.4@eu"] * 3
    below_error = [each for each in caplog.records if each.levelno < logging.ERROR]
    assert [(each.instance, each.getMessage()) for each in below_error] == [
        (instance, f"try {number} of 'a' in {instance} failed: ConnectionError")
        for number in (1, 2, 3)
    ]
