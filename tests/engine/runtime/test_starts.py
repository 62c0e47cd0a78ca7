from datetime import UTC, datetime

import pytest

from support.runtime import engine_on, sql
from unstuck.engine import ManualClock
from unstuck.models.builder import ProcessBuilder, every, message
from unstuck.models.process import ModelError

FRIDAY_NOON = datetime(2027, 1, 1, 12, tzinfo=UTC).timestamp()


def scheduled(text):
    return ProcessBuilder("report").start("s", every(text)).end().build()


def starts(engine, form="%a %d %H:%M"):
    times = (datetime.fromtimestamp(each.started_at, UTC) for each in engine.instances())
    return [format(each, form) for each in times]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 30 9 ? * MON-TUE", ["Mon 04 09:30", "Tue 05 09:30"]),
        ("0 0 12 1/3 * ? *", ["Mon 04 12:00", "Thu 07 12:00"]),
        ("0 0 0 * * sat#1", ["Sat 02 00:00"]),
        ("0 0 9 * * 1,7", ["Sun 03 09:00", "Mon 04 09:00"]),
        ("0 0 9 ? * SAT-SUN", ["Sat 02 09:00", "Sun 03 09:00"]),
        ("@weekly", ["Sun 03 00:00"]),
    ],
)
def test_a_cron_start_fires_at_each_time_that_matches(location, text, expected):
    with engine_on(location, scheduled(text), clock=ManualClock(FRIDAY_NOON)) as engine:
        engine.run_until_idle(wait="7d")
        assert starts(engine) == expected


def test_an_overdue_one_fires_once_and_a_new_version_takes_over(location):
    clock = ManualClock(FRIDAY_NOON)
    with engine_on(location, scheduled("0 0 * * * *"), clock=clock) as engine:
        clock.advance(5.5 * 3_600)
        engine.run_until_idle(wait="1h")
        engine.deploy(scheduled("0 15 20 * * *"))
        engine.run_until_idle(wait="5h")
        assert starts(engine) == ["Fri 01 17:30", "Fri 01 18:00", "Fri 01 20:15"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R/P1M", ["2027-02-01 12:00", "2027-03-01 12:00", "2027-04-01 12:00"]),
        ("R2/P1M", ["2027-02-01 12:00", "2027-03-01 12:00"]),
        ("R4/2026-11-15T08:00:00Z/P1M", ["2027-01-15 08:00", "2027-02-15 08:00"]),
        (
            "R2/2027-03-27T10:00:00+01:00[Europe/Berlin]/P1D",
            ["2027-03-27 09:00", "2027-03-28 08:00"],
        ),
        (
            "R/2026-12-31T08:00:00Z/P1M",
            ["2027-01-31 08:00", "2027-02-28 08:00", "2027-03-31 08:00"],
        ),
        (
            "R3/2027-03-27T02:30[Europe/Berlin]/P1D",  # That hour is skipped on the 28th.
            ["2027-03-27 01:30", "2027-03-28 01:30", "2027-03-29 00:30"],
        ),
        ("R/2026-01-01T06:00:00Z/P50D", ["2027-02-05 06:00", "2027-03-27 06:00"]),
        ('="R2/" + string(now() + @"PT1H") + "/P1Y"', ["2027-01-01 13:00"]),
    ],
)
def test_a_cycle_keeps_to_its_start_and_to_the_calendar(location, text, expected):
    with engine_on(location, scheduled(text), clock=ManualClock(FRIDAY_NOON)) as engine:
        engine.run_until_idle(wait="100d")
        assert starts(engine, "%Y-%m-%d %H:%M") == expected


def test_a_cycle_with_no_start_is_counted_from_its_deployment(location):
    clock = ManualClock(FRIDAY_NOON - 86_400)
    with engine_on(location, scheduled("R/P1M"), clock=clock) as engine:
        engine.run_until_idle(wait="100d")
        assert starts(engine, "%b %d") == ["Jan 31", "Feb 28", "Mar 31"]


def test_an_overdue_month_fires_once_and_counts_those_missed(location):
    clock = ManualClock(FRIDAY_NOON)
    with engine_on(location, scheduled("R3/P1M"), clock=clock) as engine:
        clock.advance(70 * 86_400)
        engine.run_until_idle(wait="400d")
        assert starts(engine, "%b %d") == ["Mar 12", "Apr 01"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("0 0 9 13 * FRI", "not both"),
        ("0 0 9 * * */2", "list them"),
        ("0 9 * * *", "six fields"),
        ("0 0 9 * * ? 2030", "six fields"),
        ("0 0 25 * * ?", "not understood"),
    ],
)
def test_one_whose_meaning_is_in_doubt_is_refused(text, why):
    with pytest.raises(ModelError, match=why):
        scheduled(text)


@pytest.mark.parametrize("trigger", [every("=x"), every("${plan.next()}"), message("=x")])
def test_a_start_that_could_never_fire_refuses_the_whole_deployment(location, trigger):
    doomed = ProcessBuilder("doomed").start("s", trigger).end().build()
    with engine_on(location) as engine:
        with pytest.raises(ModelError, match="start event 's' could never fire"):
            engine.deploy(scheduled("@daily"), doomed)
        assert not engine.processes()


def test_deploying_again_arms_a_start_that_is_not_armed(tmp_path):
    location, clock = str(tmp_path / "store.db"), ManualClock(FRIDAY_NOON)
    engine_on(location, scheduled("R1/P1M"), clock=clock).close()
    sql(location, "DELETE FROM unstuck_starts")
    with engine_on(location, scheduled("R1/P1M"), clock=clock) as engine:
        engine.run_until_idle(wait="40d")
        engine.deploy(scheduled("R1/P1M"))
        engine.run_until_idle(wait="40d")
        assert starts(engine, "%b %d") == ["Feb 01"]
