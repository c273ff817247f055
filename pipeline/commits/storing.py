"""Storing the commits between each release of a git source of code and the release before."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.ingest.fetching.git import mirror_of
from doxtrend.pipeline.ingest.fetching.mirror import Mirror
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.releases import Inventory, Origin, Store
from doxtrend.pipeline.store.selection import (
    SelectedProject,
    commits_fingerprint,
    previous_releases,
)
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.system.workers import WORKER_DIED, Workers

_READER = f"{__package__}.reading"


class _Job(NamedTuple):
    key: ReleaseKey
    fingerprint: str
    stored: TableFolder | None
    mirror: Mirror
    old: tuple[TableFolder, str]  # Each side is a stored release and its repository folder.
    new: tuple[TableFolder, str]
    faults: Path


def start_commits(
    home: Home,
    projects: Iterable[SelectedProject],
    inventory: Inventory,
    workers: Workers,
    *,
    force: bool,
) -> Iterator[str]:
    """Starts reading commits in the workers. Iterating stores the results, and yields notes."""
    jobs = [job for project in projects for job in _jobs(home, project, force)]
    outcomes = workers.start_if_running(_read, jobs)
    return (note for job, packed in outcomes if (note := _keep(job, packed, home, inventory)))


def _keep(job: _Job, packed: PackedTables | None, home: Home, inventory: Inventory) -> str | None:
    """Stores the commits, unless a failure would replace good ones. Returns a note on a failure."""
    obstacle = packed.facts.get("obstacle") if packed else WORKER_DIED
    if obstacle and job.stored and job.stored.facts.get("obstacle") in (None, obstacle):
        return None
    if packed:
        origin = Origin(reader=version_of(_READER))
        stored = Store(home).put_commits("commits", job.key, packed, job.fingerprint, origin)
        inventory.commits[job.key] = stored
    return obstacle and f"the commits of {job.key} since the release before are unknown: {obstacle}"


def _jobs(home: Home, project: SelectedProject, force: bool) -> Iterator[_Job]:
    sources = {source.identity: source for source in project.settings.sources}
    for name, previous in previous_releases(project.releases, project.settings).items():
        old, new = project.releases[previous], project.releases[name]
        fingerprint, stored = commits_fingerprint(old, new), project.commits.get(name)
        source = sources.get(Origin.of(new).source or "")
        is_due = force or not stored or _is_worth_reading_again(stored)
        if fingerprint and is_due and source:
            earlier = sources.get(Origin.of(old).source or "", source)
            sides = (old, earlier.git_folder), (new, source.git_folder)
            key = ReleaseKey(project.name, name)
            yield _Job(key, fingerprint, stored, mirror_of(source, home), *sides, home.faults)


def _is_worth_reading_again(stored: TableFolder) -> bool:
    return bool(stored.facts.get("may_pass")) or Origin.of(stored).reader != version_of(_READER)


def _read(job: _Job) -> PackedTables:
    # Not at the top: a run with nothing new does without polars.
    from doxtrend.pipeline.commits.attribution import Revision
    from doxtrend.pipeline.commits.reading import no_commits, read_commits
    from doxtrend.pipeline.commits.repository import Repository

    try:
        return read_commits(Repository(job.mirror), Revision(*job.old), Revision(*job.new))
    except BaseException as error:  # Commits that cannot be read take nothing else away.
        return no_commits(Fault.of(error).recorded_in(job.faults), may_pass=True)
