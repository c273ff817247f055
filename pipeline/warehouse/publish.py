"""Building the warehouse aside, checking it, and swapping the symlink to it.

A build starts as a copy of the last one. Only the releases from the first that differs are made.
"""

import shutil
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, create_database, open_database
from doxtrend.pipeline.database.published import (
    OVERVIEW,
    BuiltProject,
    Overview,
    published_file,
    read_overview,
    refuse_foreign_file,
    usable_build,
)
from doxtrend.pipeline.findings.recording import update_findings
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.steps.runner import Timeline
from doxtrend.pipeline.store.selection import Selection
from doxtrend.pipeline.system.code_versions import version_of_all
from doxtrend.pipeline.system.digests import Checksum
from doxtrend.pipeline.system.disk import make_folder, remove, rename_durably
from doxtrend.pipeline.system.errors import BlockedError, DoxtrendError
from doxtrend.pipeline.system.records import write_record
from doxtrend.pipeline.warehouse.build import (
    add_releases,
    create_schema,
    delete_releases,
    replace_advice,
    set_errors,
    summarise_projects,
)
from doxtrend.pipeline.warehouse.checks import CHECKS, run_checks

_RELEASES_AT_ONCE = 20  # This bounds the memory of the models.


def publish(
    home: Home,
    selection: Selection,
    timeline_of: Callable[[str], Timeline],
    jobs: int | None,
    from_nothing: bool = False,
) -> tuple[Connection, list[ReleaseKey]]:
    """Needs the home's lock.

    Returns the new build, opened before any user can lock it, and the releases that were added.
    """
    refuse_foreign_file(home)
    folder = home.builds / f"{time.time_ns():020}"
    make_folder(folder)
    path = folder / home.warehouse.name
    try:
        built = None if from_nothing else _copy_last_build(home, path, selection)
        with create_database(path, jobs) as connection:
            projects, added = _update(connection, built, selection, timeline_of, folder)
            connection.execute("checkpoint")  # Closing would do it too, but hides a failed write.
        overview = Overview(
            model=version_of_all(),
            cache_key=selection.cache_key,
            checksum=Checksum.of(path),
            projects=projects,
            damaged=[key for key, error in selection.errors if error.code == "store_damaged"],
        )
        write_record(folder / OVERVIEW, overview)
        opened = open_database(path)
        _swap(home, folder)
    except duckdb.Error as error:
        raise DoxtrendError(f"Cannot build the warehouse: {error}") from error
    finally:
        if published_file(home).parent != folder.resolve():
            remove(folder)
    return opened, added


def _copy_last_build(
    home: Home, path: Path, selection: Selection
) -> dict[str, BuiltProject] | None:
    overview = read_overview(home)
    if not overview or usable_build(home) is None:
        return None
    # Deleted rows would stay in the free blocks of the file.
    if overview.with_authors - {n for n, one in selection.projects.items() if one.has_authors}:
        return None
    shutil.copyfile(home.warehouse, path)
    if overview.checksum.holds(path):
        return overview.projects
    path.unlink()
    return None


def _update(
    connection: Connection,
    built: dict[str, BuiltProject] | None,
    selection: Selection,
    timeline_of: Callable[[str], Timeline],
    scratch: Path,
) -> tuple[dict[str, BuiltProject], list[ReleaseKey]]:
    connection.begin()
    if built is None:
        create_schema(connection)
    built = built or {}
    for name in built.keys() - selection.projects.keys():
        delete_releases(connection, name, built[name].releases)
    projects, added, touched = {}, [], []
    for name, project in selection.projects.items():
        if name in built and built[name].shows(project):
            projects[name] = built[name]
            continue
        timeline = timeline_of(name)
        before = built[name].releases if name in built else {}
        now = {one.key.release: one.cache_key for one in timeline.releases}
        delete_releases(
            connection, name, [r for r, cache_key in before.items() if now.get(r) != cache_key]
        )
        new = [release for release, cache_key in now.items() if before.get(release) != cache_key]
        kept = len(now) - len(new)
        for first in range(kept, len(now), _RELEASES_AT_ONCE):
            some = timeline.releases[: first + _RELEASES_AT_ONCE]
            add_releases(connection, some, first, scratch)
            connection.commit()  # Rows stay in memory until then.
            connection.begin()
        advised = built[name].advice if name in built else {}
        older = timeline.releases[:kept]
        if readvised := [one for one in older if one.advice_key != advised.get(one.key.release)]:
            replace_advice(connection, readvised, scratch)
        update_findings(connection, project, kept)
        added += [ReleaseKey(name, release) for release in new]
        touched += [*new, *(one.key.release for one in readvised)]
        projects[name] = BuiltProject(
            cache_key=project.cache_key,
            code_key=project.code_key,
            releases=now,
            advice={one.key.release: one.advice_key for one in timeline.releases if one.advice_key},
            has_authors=project.has_authors,
            errors=timeline.errors,
            may_mend=timeline.may_mend,
        )
    set_errors(connection, [*selection.errors, *(e for p in projects.values() for e in p.errors)])
    summarise_projects(connection)
    connection.commit()
    broken = run_checks(connection, touched if built else None)
    for check in CHECKS:
        if check.is_blocking and broken[check.name]:
            raise BlockedError(check.name, broken)
    return projects, added


def _swap(home: Home, folder: Path) -> None:
    link = folder / "link"
    link.symlink_to(folder.relative_to(home.root) / home.warehouse.name)
    # A log that a client left beside the link belongs to the old file, and must not be replayed.
    home.warehouse.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    rename_durably(link, home.warehouse)
