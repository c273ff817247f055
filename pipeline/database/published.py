"""The build that warehouse.duckdb points to, and whether it is whole and still shows the store."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.selection import Errors, SelectedProject, Selection
from doxtrend.pipeline.system.code_versions import version_of_all
from doxtrend.pipeline.system.digests import Checksum
from doxtrend.pipeline.system.disk import children, prune
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.records import read_record

OVERVIEW = "overview.json"
BUILD_NAME = r"\d{20}"

_BUILDS_KEPT = 3

State = Literal["current", "outdated", "damaged", "missing"]


class BuiltProject(BaseModel):
    cache_key: str
    code_key: str
    releases: dict[str, str]  # The cache key of each one's rows, the oldest first.
    advice: dict[str, str] = {}  # The same for the rows of advice, of the releases that have any.
    has_authors: bool = False
    errors: Errors  # These releases are stored, and could not be measured.
    may_mend: bool = False  # A step has failed, and the next run tries it again.

    def shows(self, project: SelectedProject) -> bool:
        return self.cache_key == project.cache_key and not self.may_mend


class Overview(BaseModel):
    """Kept beside the database, which a user may have locked."""

    model: str
    cache_key: str
    checksum: Checksum
    projects: dict[str, BuiltProject]
    damaged: list[ReleaseKey]  # These are damaged in the store, and so left out.

    @property
    def with_authors(self) -> set[str]:
        return {name for name, project in self.projects.items() if project.has_authors}

    @property
    def errors(self) -> Errors:
        return [error for project in self.projects.values() for error in project.errors]


def published_file(home: Home) -> Path:
    return home.warehouse.resolve()


def read_overview(home: Home) -> Overview | None:
    return read_record(published_file(home).with_name(OVERVIEW), Overview)


def usable_build(home: Home) -> dict[str, BuiltProject] | None:
    """The projects of the published build, if the next one can start from a copy of it."""
    overview = read_overview(home)
    if overview and overview.model == version_of_all() and overview.checksum.holds(home.warehouse):
        return overview.projects
    return None


def warehouse_state(home: Home, selection: Selection) -> State:
    overview = read_overview(home)
    if not home.warehouse.exists():
        return "missing"
    if overview and not overview.checksum.holds(home.warehouse):
        return "damaged"
    return "current" if overview and overview.cache_key == selection.cache_key else "outdated"


def is_build_due(home: Home, selection: Selection) -> bool:
    overview = read_overview(home)
    may_mend = overview and any(project.may_mend for project in overview.projects.values())
    return bool(may_mend) or warehouse_state(home, selection) != "current"


def refuse_foreign_file(home: Home) -> None:
    """Raises an error if warehouse.duckdb is neither doxtrend's link nor a copy of a build."""
    is_own_link = home.warehouse.is_symlink() and re.fullmatch(
        rf"builds/{BUILD_NAME}/[^/]+", home.warehouse.readlink().as_posix()
    )
    is_there = home.warehouse.is_symlink() or home.warehouse.exists()
    if is_there and not is_own_link and not _finished_builds(home):
        raise DoxtrendError(
            f"{home.warehouse} was not made by doxtrend, which would replace it."
            " Move it away, or name another --home."
        )


def prune_builds(home: Home) -> None:
    """Removes old builds. A few stay for running queries, unless they have unwanted authors."""
    kept, published = {published_file(home).parent.name}, read_overview(home)
    for name in _finished_builds(home)[-_BUILDS_KEPT:]:
        old = read_record(home.builds / name / OVERVIEW, Overview)
        if not (old and published and old.with_authors - published.with_authors):
            kept.add(name)
    prune(home.builds, BUILD_NAME, kept)


def _finished_builds(home: Home) -> list[str]:
    builds = (path for path in children(home.builds) if re.fullmatch(BUILD_NAME, path.name))
    return [path.name for path in builds if (path / OVERVIEW).exists()]
