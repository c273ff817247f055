"""The days, weeks and months that name the releases of a source with `every`."""

from datetime import UTC, datetime, timedelta
from typing import Literal

Every = Literal["day", "week", "month"]


def period_of(moment: datetime, every: Every) -> str:
    """Names a moment's period after its first day in UTC. A week starts on Monday."""
    day = moment.astimezone(UTC).date()
    if every == "week":
        day -= timedelta(days=day.weekday())
    elif every == "month":
        day = day.replace(day=1)
    return day.isoformat()


def open_period(every: Every) -> str:
    return period_of(now(), every)


def now() -> datetime:
    return datetime.now(UTC)
