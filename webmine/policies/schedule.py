"""When a config runs next, and when an undelivered webhook is tried again. Times are epoch seconds.

The next run is counted from the last actual run, so any number of missed runs leads to one run.
"""

import calendar
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from cronsim import CronSim

from webmine.values.durations import parse_duration

_SPANS = {"hourly": 3_600.0, "daily": 86_400.0, "weekly": 604_800.0}
_MONTH_SECONDS = 30 * 86_400.0
# A longer span means "once": its end may lie beyond the last year that a date can have.
MAX_SPAN_SECONDS = 1_000 * 365 * 86_400.0

# Cron calls at whole minutes, and a run starts a moment later. Without some slack, an hourly call
# would find an hourly config a second short of due, and run it every other hour.
MAX_SLACK_SECONDS = 60.0
SLACK_SHARE = 0.1

WEBHOOK_WAITS = (2.0, 10.0, 60.0, 300.0, 1_800.0, 7_200.0, 21_600.0, 43_200.0)


class _MachineZone(tzinfo):
    """The machine's time zone with its changes. Python offers only its offset at one moment."""

    def utcoffset(self, moment: datetime | None) -> timedelta:
        assert moment is not None
        shown = moment.replace(tzinfo=None, microsecond=0)
        return timedelta(seconds=shown.replace(tzinfo=UTC).timestamp() - shown.timestamp())

    def fromutc(self, moment: datetime) -> datetime:
        seconds = moment.replace(tzinfo=UTC).timestamp()
        return datetime.fromtimestamp(seconds).replace(tzinfo=self)  # noqa: DTZ006 (local time)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> None:
        return None


def next_run(
    frequency: str | None, last_run: float | None, saved_at: float, timezone: str | None = None
) -> float | None:
    """Return when a config is due, which may be in the past, or None if it runs on demand.

    A config that has never run is due at once, unless a cron line names its times. That line is
    read in `timezone`, else in the machine's.
    """
    if not frequency:
        return None
    span = _span(frequency)
    if span is None:
        zone = ZoneInfo(timezone) if timezone else _MachineZone()
        after = saved_at if last_run is None else last_run
        ticks = (
            tick.timestamp() for tick in CronSim(frequency, datetime.fromtimestamp(after, zone))
        )
        # From within an hour that is repeated, the next 02:30 on the clock may be one that is past.
        return next((tick for tick in ticks if tick > after), None)
    if last_run is None:
        return saved_at
    if span > MAX_SPAN_SECONDS:
        return None
    return _a_month_after(last_run) if frequency == "monthly" else last_run + span


def slack(frequency: str | None) -> float:
    """Return how early `webmine run --due` may start a run."""
    return min(MAX_SLACK_SECONDS, SLACK_SHARE * (_span(frequency or "") or 0.0))


def next_delivery(failures: int, now: float) -> float | None:
    """Return when to try a webhook that has failed so many times, or None to give up."""
    return now + WEBHOOK_WAITS[failures - 1] if failures <= len(WEBHOOK_WAITS) else None


def _span(frequency: str) -> float | None:
    if frequency == "monthly":
        return _MONTH_SECONDS
    return _SPANS.get(frequency) or parse_duration(frequency)


def _a_month_after(seconds: float) -> float:
    then = datetime.fromtimestamp(seconds, UTC)
    year, month = then.year + then.month // 12, then.month % 12 + 1
    day = min(then.day, calendar.monthrange(year, month)[1])
    return then.replace(year=year, month=month, day=day).timestamp()
