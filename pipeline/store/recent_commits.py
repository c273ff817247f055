"""The stored recent commits of a release, under the paths that the history uses."""

from collections.abc import Container
from typing import NamedTuple

from doxtrend.pipeline.model.limits import MOST_FILES_OF_A_PAIRING_COMMIT
from doxtrend.pipeline.store.placed import Placed


class RecentCommit(NamedTuple):
    time: int  # Seconds since the epoch.
    paths: list[str]
    files: int  # It touches so many, whether or not the release has them.

    @property
    def is_pairing(self) -> bool:
        """Whether it is small enough to tell which files belong together."""
        return self.files <= MOST_FILES_OF_A_PAIRING_COMMIT


def recent_commits(placed: Placed, in_scope: Container[str]) -> list[RecentCommit]:
    """The newest first. There are none where they are unknown."""
    if not placed.activity or "recent_commits" not in placed.activity.rows:
        return []
    return [
        RecentCommit(
            time,
            [path for path in map(placed.rebase.apply, paths) if path in in_scope],
            files,
        )
        for time, files, paths in placed.activity.read(
            "recent_commits", "time", "files", "paths"
        ).iter_rows()
    ]
