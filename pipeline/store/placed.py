"""A stored release in its project, with all else that its derived tables depend on."""

from functools import partial
from typing import NamedTuple

from doxtrend.pipeline.config.settings import ProjectSettings
from doxtrend.pipeline.model.components import Layout, find_layout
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
    layout: Layout = Layout()  # It is that of the project's newest release.

    @property
    def period(self) -> str | None:
        return Origin.of(self.stored).every

    @property
    def cache_key(self) -> str:
        """It leaves out the times, the commits and activity, which only their own steps read."""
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
