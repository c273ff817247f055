"""Storing the recent commits of each release whose code is in git, or in a checkout."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.ingest.fetching.git import mirror_of
from doxtrend.pipeline.ingest.fetching.mirror import Mirror
from doxtrend.pipeline.ingest.fetching.work_tree import head_of
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.releases import Inventory, Origin, Store
from doxtrend.pipeline.store.selection import SelectedProject
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.system.workers import Workers

_READER = f"{__package__}.recent"


class _Tip(NamedTuple):
    key: ReleaseKey
    release: TableFolder
    folder: str  # The release is this folder of the repository.
    commit: str
    stored: TableFolder | None


class _Job(NamedTuple):
    mirror: Mirror
    tips: list[_Tip]
    faults: Path


def start_recent_commits(
    home: Home,
    projects: Iterable[SelectedProject],
    checkouts: Mapping[ReleaseKey, Path],
    inventory: Inventory,
    workers: Workers,
    *,
    force: bool,
) -> Iterator[str]:
    """It works as `start_commits` does. `checkouts` has the folders that are now as stored."""
    due = defaultdict(list)
    for project in projects:
        for mirror, tip in _tips(home, project, checkouts):
            if force or not _is_current(tip):
                due[mirror].append(tip)
    jobs = [_Job(mirror, tips, home.faults) for mirror, tips in due.items()]
    outcomes = workers.start_if_running(_read, jobs)
    return (note for job, read in outcomes if read for note in _keep(job, read, home, inventory))


def _tips(
    home: Home, project: SelectedProject, checkouts: Mapping[ReleaseKey, Path]
) -> Iterator[tuple[Mirror, _Tip]]:
    sources = {source.identity: source for source in project.settings.sources}
    for name, release in project.releases.items():
        key, stored = ReleaseKey(project.name, name), project.activity.get(name)
        source = sources.get(Origin.of(release).source or "")
        if not source or not release.facts.get("is_from_source"):
            continue
        if commit := release.facts.get("commit"):
            yield mirror_of(source, home), _Tip(key, release, source.git_folder, commit, stored)
        elif key in checkouts and (head := head_of(checkouts[key])):
            mirror = Mirror(Path(), str(checkouts[key]), is_borrowed=True)
            yield mirror, _Tip(key, release, head.folder, head.commit, stored)


def _is_current(tip: _Tip) -> bool:
    stored = tip.stored
    if not stored or "obstacle" in stored.facts:
        return False
    return (stored.facts["commit"], Origin.of(stored).reader) == (tip.commit, version_of(_READER))


def _keep(job: _Job, read: list[PackedTables], home: Home, inventory: Inventory) -> list[str]:
    """Returns a note on each new obstacle. Commits that are known do not give way to one."""
    store, notes = Store(home), {}
    for tip, packed in zip(job.tips, read, strict=True):
        obstacle = packed.facts.get("obstacle")
        if obstacle and tip.stored and tip.stored.facts.get("obstacle") in (None, obstacle):
            continue
        origin = Origin(reader=version_of(_READER))
        fingerprint = tip.release.content_hash
        inventory.activity[tip.key] = store.put_activity(tip.key, packed, fingerprint, origin)
        if obstacle:
            notes[obstacle] = f"the recent commits of {tip.key} are unknown: {obstacle}"
    return list(notes.values())


def _read(job: _Job) -> list[PackedTables]:
    # Not at the top: a run with nothing new does without polars.
    from doxtrend.pipeline.commits.attribution import Revision
    from doxtrend.pipeline.commits.recent import no_recent_commits, read_recent
    from doxtrend.pipeline.commits.repository import Repository

    tips = [(Revision(tip.release, tip.folder), tip.commit) for tip in job.tips]
    try:
        with tempfile.TemporaryDirectory(prefix="doxtrend-") as scratch:
            mirror = job.mirror
            # An empty mirror reads a checkout's objects, so that none of its git settings apply.
            if mirror.is_borrowed:
                mirror = replace(mirror, path=Path(scratch, "mirror"))
                mirror.create_for(job.tips[0].commit)
            return read_recent(Repository(mirror), tips)
    except BaseException as error:  # Commits that cannot be read take nothing else away.
        cause = Fault.of(error).recorded_in(job.faults)
        return [no_recent_commits(tip.commit, cause) for tip in job.tips]
