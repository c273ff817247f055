"""What the store knows of the releases that are periods."""

from collections.abc import Mapping
from typing import NamedTuple

from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.store.releases import Origin
from doxtrend.pipeline.store.table_folder import TableFolder


class StoredPeriod(NamedTuple):
    every: str
    commit: str | None
    is_closed: bool  # A run has seen it end, so it never moves.


def stored_periods(releases: Mapping[str, TableFolder]) -> dict[str, StoredPeriod]:
    """Those of a project's releases that are periods, the oldest first."""
    return {
        name: StoredPeriod(origin.every, stored.facts.get("commit"), bool(origin.is_closed))
        for name, stored in sorted(releases.items())
        if (origin := Origin.of(stored)).every
    }


def is_superseded(stored: TableFolder, project: ProjectSettings) -> bool:
    """A release such as `main` has no place among the periods that its source gives now."""
    origin = Origin.of(stored)
    return not origin.every and any(
        s.every and s.identity == origin.source for s in project.sources
    )
