"""Storing what recent.py reads of each release whose code is in git, or in a checkout."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings
from doxtrend.pipeline.ingest.fetching.git import mirror_of
from doxtrend.pipeline.ingest.fetching.mirror import Mirror
from doxtrend.pipeline.ingest.fetching.work_tree import head_of
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.releases import Inventory, Origin, Store
from doxtrend.pipeline.store.selection import SelectedProject, previous_releases
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.system.workers import Workers

_READER = f"{__package__}.recent"


class _Wanted(NamedTuple):
    key: ReleaseKey
    release: TableFolder
    folder: str  # The release is this folder of the repository.
    commit: str
    previous: "_Wanted | None" = None
    stored: TableFolder | None = None
    has_authors: bool = True
    is_due: bool = True  # If not, it is read only if the .mailmap has changed.

    @property
    def facts(self) -> dict[str, object]:
        since = self.previous and self.previous.commit
        return {"commit": self.commit, "since": since, "has_authors": self.has_authors}


class _Job(NamedTuple):
    origin: Mirror | Path  # A path is that of a checkout.
    releases: list[_Wanted]  # The newest comes last.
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
    """Starts storing recent commits. `checkouts` has the folders that match the store."""
    groups = defaultdict(list)
    for project in projects:
        found = {one.key.release: (origin, one) for origin, one in _tips(home, project, checkouts)}
        predecessors = previous_releases(project.releases, project.settings)
        for name, (origin, one) in found.items():
            previous = found[predecessors[name]][1] if predecessors.get(name) in found else None
            one = one._replace(
                previous=previous,
                stored=inventory.activity.get(one.key),
                has_authors=project.settings.authors,
            )
            groups[project.name, origin].append(one._replace(is_due=force or not _is_current(one)))
    due = (one for one in groups.items() if any(wanted.is_due for wanted in one[1]))
    jobs = [_Job(origin, releases, home.faults) for (_, origin), releases in due]
    outcomes = workers.start_if_running(_read, jobs)
    return (note for job, read in outcomes if read for note in _keep(job, read, home, inventory))


def forget_authors(home: Home, settings: Settings, inventory: Inventory) -> None:
    """Takes the authors out of the store where they are unwanted, even if the source is gone."""
    for key, stored in inventory.activity.items():
        if stored.facts.get("has_authors") and not settings.project(key.project).authors:
            import polars as pl  # A run with nothing new does without it.

            blanks = {"author": pl.lit(None, pl.String), "has_authors": pl.lit(False)}
            tables = {
                name: table.with_columns(**{c: blanks[c] for c in table.columns if c in blanks})
                for name in stored.rows
                for table in [stored.read(name)]
            }
            packed = PackedTables.of(tables, stored.facts | {"has_authors": False})
            fingerprint, origin = stored.fingerprint, Origin.of(stored)
            inventory.activity[key] = Store(home).put_commits(
                "activity", key, packed, fingerprint, origin
            )


def _tips(
    home: Home, project: SelectedProject, checkouts: Mapping[ReleaseKey, Path]
) -> Iterator[tuple[Mirror | Path, _Wanted]]:
    sources = {source.identity: source for source in project.settings.sources}
    for name, release in project.releases.items():
        key, source = ReleaseKey(project.name, name), sources.get(Origin.of(release).source or "")
        if not source or not release.facts.get("is_from_source"):
            continue
        if commit := release.facts.get("commit"):
            yield mirror_of(source, home), _Wanted(key, release, source.git_folder, commit)
        elif key in checkouts and (head := head_of(checkouts[key])):
            yield checkouts[key], _Wanted(key, release, head.folder, head.commit)


def _is_current(wanted: _Wanted) -> bool:
    stored = wanted.stored
    if (
        not stored
        or "obstacle" in stored.facts
        or stored.fingerprint != wanted.release.content_hash
    ):
        return False
    is_same_reader = Origin.of(stored).reader == version_of(_READER)
    return is_same_reader and wanted.facts.items() <= stored.facts.items()


def _keep(
    job: _Job, read: dict[ReleaseKey, PackedTables], home: Home, inventory: Inventory
) -> list[str]:
    """Stores the results, unless a failure would replace good ones. Returns notes on failures."""
    store, origin, notes = Store(home), Origin(reader=version_of(_READER)), {}
    for wanted in (one for one in job.releases if one.key in read):
        key, stored, fingerprint = wanted.key, wanted.stored, wanted.release.content_hash
        obstacle = read[key].facts.get("obstacle")
        is_stored = stored and stored.fingerprint == fingerprint
        if obstacle and stored and is_stored and stored.facts.get("obstacle") in (None, obstacle):
            continue
        packed = read[key]._replace(facts=read[key].facts | wanted.facts)
        inventory.activity[key] = store.put_commits("activity", key, packed, fingerprint, origin)
        if obstacle:
            notes[obstacle] = f"the recent commits of {key} are unknown: {obstacle}"
    return list(notes.values())


def _read(job: _Job) -> dict[ReleaseKey, PackedTables]:
    # A run with nothing new does without polars, which these import.
    from doxtrend.pipeline.commits.attribution import Revision
    from doxtrend.pipeline.commits.recent import Tip, read_recent
    from doxtrend.pipeline.commits.repository import Repository

    def tip(one: _Wanted) -> Tip:
        previous = one.previous and tip(one.previous)
        return Tip(Revision(one.release, one.folder), one.commit, previous, one.stored)

    mirror, newest = job.origin, job.releases[-1]
    try:
        with tempfile.TemporaryDirectory(prefix="doxtrend-") as scratch:
            if isinstance(mirror, Path):
                mirror = Mirror.of_checkout(mirror, newest.commit, Path(scratch, "mirror"))
            repository = Repository(mirror)
            # As in `git log`, the newest .mailmap names the authors of all commits.
            mailmap = repository.blobs_at(newest.commit, [".mailmap"]).get(".mailmap")
            due = [
                one
                for one in job.releases
                if one.is_due or (one.stored and one.stored.facts.get("mailmap") != mailmap)
            ]
            tips, with_authors = list(map(tip, due)), newest.has_authors
            read = read_recent(repository, tips, mailmap, with_authors=with_authors)
            return {one.key: packed for one, packed in zip(due, read, strict=True)}
    except BaseException as error:  # Commits that cannot be read take nothing else away.
        facts = {"obstacle": Fault.of(error).recorded_in(job.faults)}
        return {one.key: PackedTables({}, {}, facts) for one in job.releases if one.is_due}
