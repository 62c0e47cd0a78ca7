import pytest

from unstuck.models.times import Schedule, next_on_calendar, parse_date, parse_duration, schedule

DAY = 86_400
FEBRUARY_2024 = 1_706_745_600


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("PT5M", 300), (" PT0.5S\n", 0.5), ("P1W", 7 * DAY), ("P1DT1H", DAY + 3600), ("PT30s", 30)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "P", "PT", "5", "PT5", "5 minutes", "P0.5M", f"P{10**20}D"])
def test_bad_durations(text):
    with pytest.raises(ValueError, match="not an ISO 8601 duration"):
        parse_duration(text)


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-01",
        "2024-02-01T00:00:00Z",
        "2024-02-01T01:00:00+01:00",
        "2024-02-01T01:00:00+01:00[Europe/Berlin]",
        "2024-02-01T01:00:00@Europe/Berlin",
    ],
)
def test_dates(text):
    assert parse_date(text) == FEBRUARY_2024


@pytest.mark.parametrize("text", ["", "tomorrow", "2024-02-30", "2024-02-01T00:00@No/Where"])
def test_bad_dates(text):
    with pytest.raises(ValueError, match="not an ISO 8601 date"):
        parse_date(text)


@pytest.mark.parametrize(
    ("form", "text", "first", "interval", "repeats"),
    [
        ("duration", "P1M", 29 * DAY, None, 1),
        ("duration", "-PT1M", 0, None, 1),
        ("date", "2024-02-02T00:00:00Z", DAY, None, 1),
        ("date", "2020-01-01T00:00:00Z", 0, None, 1),
        ("cycle", "R3/PT5M", 300, 300, 3),
        ("cycle", "R/PT5M", 300, 300, None),
        ("cycle", "PT5M", 300, 300, 1),
        ("cycle", "R1/P1M", 29 * DAY, 29 * DAY, 1),
        ("cycle", "R/P0Y0M1DT1M", DAY + 60, DAY + 60, None),
        ("cycle", "R2/2024-02-03T01:00:00+01:00[Europe/Berlin]/PT24H", 2 * DAY, DAY, 2),
        ("cycle", "R2/2024-02-03T01:00:00+01:00/P1D", 2 * DAY, DAY, 2),
        ("cycle", "R5/2024-01-30T06:00:00Z/P1D", DAY / 4, DAY, 3),
        ("cycle", "R/2024-01-30T00:00:00Z/P1D", 0, DAY, None),
        ("cycle", "R2/2024-01-30T06:00:00Z/P1D", 0, None, 1),
    ],
)
def test_schedules(form, text, first, interval, repeats):
    assert schedule(form, text, FEBRUARY_2024) == Schedule(FEBRUARY_2024 + first, interval, repeats)


@pytest.mark.parametrize(
    ("text", "why"),
    [("R/PT0S", "for ever"), ("R0/PT1S", "never fire"), ("0 0/5 * * * ?", "cron"), ("R3", "cycle")],
)
def test_bad_cycles(text, why):
    with pytest.raises(ValueError, match=why):
        schedule("cycle", text, 0)


@pytest.mark.parametrize(
    "text",
    [
        "R/P1M",
        "R2/P1Y",
        "R/P10MT1H",
        "R/2030-01-31T12:00Z/P1M",
        "R/2030-01-31T12:00@Europe/Rome/P1D",
    ],
)
def test_a_cycle_that_would_drift_off_the_calendar_is_refused(text):
    with pytest.raises(ValueError, match="months or years"):
        schedule("cycle", text, FEBRUARY_2024)


def test_a_turn_that_was_stored_early_does_not_fire_twice():
    early = parse_date("2027-03-28T00:00Z")
    rest = next_on_calendar("R/2027-01-31T00:00Z/P1M", 0, early, early)
    assert rest.first == parse_date("2027-04-30T00:00Z")


def test_turns_with_no_time_between_them_fire_once():
    assert schedule("cycle", "R999999999/PT0S", 0).after(0) is None
