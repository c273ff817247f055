"""A stored release in its project, with all else that its derived tables depend on."""

from collections.abc import Container
from functools import partial
from typing import NamedTuple

from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.model.components import Layout, find_layout
from doxtrend.pipeline.model.limits import MOST_FILES_OF_A_PAIRING_COMMIT
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.history import Dates, dates_of
from doxtrend.pipeline.store.migrations import load_release
from doxtrend.pipeline.store.releases import Origin
from doxtrend.pipeline.store.roots import Rooted, align_roots
from doxtrend.pipeline.store.scope import Rebase, ScopedRelease, scoped
from doxtrend.pipeline.store.selection import SelectedProject
from doxtrend.pipeline.store.table_folder import TableFolder
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import InputError


class RecentCommit(NamedTuple):
    time: int  # Seconds since the epoch.
    paths: list[str]
    files: int  # This counts all files of the commit, whether or not the release has them.

    @property
    def is_pairing(self) -> bool:
        """Tells whether the commit is small enough to tell which files belong together."""
        return self.files <= MOST_FILES_OF_A_PAIRING_COMMIT


class Placed(NamedTuple):
    key: ReleaseKey
    stored: TableFolder
    rebase: Rebase
    settings: ProjectSettings
    profile: str | None
    model: str
    times: list[TableFolder]
    commits: TableFolder | None
    has_own_weights: bool
    activity: TableFolder | None
    is_advised: bool
    dates: Dates
    layout: Layout = Layout()  # The layout is that of the project's newest release.

    @property
    def period(self) -> str | None:
        return Origin.of(self.stored).every

    @property
    def cache_key(self) -> str:
        """The key of the release's own tables. Steps that read times or commits add those."""
        return digest(self.model, self.key, self.stored.content_hash, self.rebase)

    def load(self, *only: str) -> ScopedRelease:
        release = load_release(self.stored, *only)
        if not self.has_own_weights:
            release.tables["weights"] = release.tables["weights"].clear()
        return scoped(release, self.settings.scope, self.rebase)


def placed_releases(project: SelectedProject) -> list[Placed]:
    roots = [
        Rooted(stored.facts["root"], stored.facts["is_root_stripped"], partial(_paths, stored))
        for stored in project.releases.values()
    ]
    placed = [
        Placed(
            ReleaseKey(project.name, name),
            stored,
            rebase,
            project.settings,
            project.profile,
            project.model,
            project.times.get(name, []),
            project.commits.get(name),
            project.has_own_weights,
            project.activity.get(name),
            name in project.advised,
            dates_of(name, stored, project.settings),
        )
        for (name, stored), rebase in zip(project.releases.items(), align_roots(roots), strict=True)
    ]
    layout = _layout_of(placed[-1]) if placed else Layout()
    return [one._replace(layout=layout) for one in placed]


def _layout_of(newest: Placed) -> Layout:
    try:
        return find_layout(newest.load("files", "kept_figures").tables["files"]["path"].to_list())
    except InputError:  # The steps of that release meet the same error, and report it.
        return Layout()


def _paths(stored: TableFolder) -> list[str]:
    return stored.read("files", "path")["path"].to_list()


def recent_commits(placed: Placed, in_scope: Container[str]) -> list[RecentCommit]:
    """Returns a release's recent commits, the newest first, or none if they are unknown."""
    if not placed.activity or "recent_commits" not in placed.activity.rows:
        return []
    return [
        RecentCommit(time, [p for p in map(placed.rebase.apply, paths) if p in in_scope], files)
        for time, files, paths, *_ in placed.activity.read("recent_commits").rows()
    ]
