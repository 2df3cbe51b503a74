import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from webmine.policies.schedule import WEBHOOK_WAITS, next_delivery, next_run, slack


def at(*parts, zone=UTC):
    return datetime(*parts, tzinfo=zone).timestamp()


@pytest.mark.parametrize(
    ("frequency", "expected"),
    [
        ("hourly", at(2026, 1, 31, 11, 5)),
        ("daily", at(2026, 2, 1, 10, 5)),
        ("weekly", at(2026, 2, 7, 10, 5)),
        ("monthly", at(2026, 2, 28, 10, 5)),
        ("30m", at(2026, 1, 31, 10, 35)),
        ("0 7 * * 1-5", at(2026, 2, 2, 7)),
        ("999999999w", None),
        (None, None),
    ],
)
def test_the_next_run_follows_the_last(frequency, expected):
    assert next_run(frequency, at(2026, 1, 31, 10, 5), 0, "UTC") == expected


def test_a_month_after_december_is_january():
    assert next_run("monthly", at(2026, 12, 15), 0) == at(2027, 1, 15)


def test_a_new_config_is_due_at_once_unless_cron_names_its_times():
    saved = at(2026, 5, 1, 12)
    assert next_run("weekly", None, saved) == saved
    assert next_run("0 3 * * *", None, saved, "UTC") == at(2026, 5, 2, 3)


def test_cron_keeps_the_configs_wall_clock_when_summer_time_begins():
    berlin = ZoneInfo("Europe/Berlin")
    last = at(2026, 3, 28, 7, zone=berlin)
    assert next_run("0 7 * * *", last, 0, "Europe/Berlin") == last + 23 * 3600


def test_slack_is_a_small_share_of_the_span_and_cron_has_none():
    assert [slack(f) for f in ("hourly", "1m", "* * * * *", None)] == [60, 6, 0, 0]


def test_a_webhook_waits_longer_each_time_and_is_given_up():
    times = [next_delivery(failures, 0) for failures in range(1, len(WEBHOOK_WAITS) + 2)]
    assert times.pop() is None
    assert times == sorted(set(times))


@pytest.fixture(params=["named by the config", "the machine's"])
def runs_between(request, monkeypatch):
    """List the times, on the zone's clock, at which a scheduler would start runs."""

    def follow(frequency, zone_name, start, hours):
        monkeypatch.setenv("TZ", zone_name if request.param == "the machine's" else "UTC")
        time.tzset()
        named = None if request.param == "the machine's" else zone_name
        last, shown = start - 1, []
        while (due := next_run(frequency, last, 0, named)) < start + hours * 3_600:
            assert due > last
            shown.append(f"{datetime.fromtimestamp(due, ZoneInfo(zone_name)):%H:%M}")
            last = due + 0.7
        return shown

    yield follow
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("Europe/Berlin", at(2026, 10, 25, 1)),
        ("Europe/Berlin", at(2026, 3, 29, 1)),
        ("Europe/Dublin", at(2026, 10, 25, 1)),
        ("America/New_York", at(2026, 11, 1, 6)),
        ("America/Santiago", at(2026, 4, 5, 3)),
        ("America/Santiago", at(2026, 9, 6, 4)),
        ("Australia/Lord_Howe", at(2026, 4, 4, 15)),
    ],
)
def test_when_clocks_change_intervals_hold_and_a_fixed_time_runs_once(runs_between, zone, change):
    assert len(runs_between("*/15 * * * *", zone, change - 7_200, hours=4)) == 16
    for hour in (23, 0, 1, 2, 3):
        assert len(runs_between(f"30 {hour} * * *", zone, change - 12 * 3_600, hours=24)) == 1


def test_a_time_that_is_skipped_runs_as_the_clocks_jump(runs_between):
    assert runs_between("30 2 * * *", "Europe/Berlin", at(2026, 3, 29), 30) == ["03:00", "02:30"]


def test_a_run_in_the_repeated_hour_makes_no_past_time_due(runs_between):
    assert runs_between("30 2 * * *", "Europe/Berlin", at(2026, 10, 25, 1, 10), 12) == []
