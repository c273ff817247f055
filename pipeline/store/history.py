"""The date of each release, and the predecessor that it is compared with.

Releases are in version order. A maintenance release, such as 1.0.1, may be made after 2.0, and
then is no part of 2.0's history. So the predecessor of a release is the highest lower version that
is not dated later. Ancestry in git would not serve, since many projects tag on release branches.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, time
from typing import NamedTuple

from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.store.releases import Origin
from doxtrend.pipeline.store.table_folder import TableFolder


class StoredPeriod(NamedTuple):
    every: str
    commit: str | None
    is_closed: bool  # A run has seen it end, so it never moves.


class Dates(NamedTuple):
    """A release's dates, in ISO 8601 and UTC, so that they compare as texts."""

    released_at: str | None = None
    # This chooses its predecessor. It is None where the order alone does, as for periods.
    ordered_at: str | None = None


def dates_of(name: str, stored: TableFolder, project: ProjectSettings) -> Dates:
    released = stored.facts.get("released_at")
    if Origin.of(stored).every:
        return Dates(released or f"{name}T00:00:00+00:00")
    # A tag may be made years after its commit.
    committed = stored.facts.get("committed_at", released)
    if name in project.dates:
        released = committed = datetime.combine(project.dates[name], time(), UTC).isoformat()
    return Dates(released, committed if project.order == "version" else None)


def predecessors(releases: Sequence[Dates]) -> list[int | None]:
    """For each release in order, the position of its predecessor."""

    def is_later(lower: int, position: int) -> bool:
        then, now = releases[lower].ordered_at, releases[position].ordered_at
        return bool(then and now and then > now)

    return [
        next((lower for lower in reversed(range(position)) if not is_later(lower, position)), None)
        for position in range(len(releases))
    ]


def changed_settings(old: TableFolder, new: TableFolder) -> list[str]:
    """Returns the settings that differed between the readings of two releases."""
    before, after = Origin.of(old).settings or {}, Origin.of(new).settings or {}
    return sorted(key for key in before.keys() & after.keys() if before[key] != after[key])


def stored_periods(releases: Mapping[str, TableFolder]) -> dict[str, StoredPeriod]:
    """Returns the stored releases that are periods, the oldest first."""
    return {
        name: StoredPeriod(origin.every, stored.facts.get("commit"), bool(origin.is_closed))
        for name, stored in sorted(releases.items())
        if (origin := Origin.of(stored)).every
    }


def is_superseded(stored: TableFolder, project: ProjectSettings) -> bool:
    """Tells whether a release such as `main` is replaced by the periods of its source."""
    origin = Origin.of(stored)
    return not origin.every and any(
        s.every and s.identity == origin.source for s in project.sources
    )
