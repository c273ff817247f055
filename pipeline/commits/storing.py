"""Storing the commits between each release of a git source of code and the release before."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from doxtrend.pipeline.commits.attribution import Attribution, Endpoint, Revision
from doxtrend.pipeline.commits.repository import Repository, endings_of
from doxtrend.pipeline.commits.span import Span
from doxtrend.pipeline.commits.step import BETWEEN, TABLES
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
from doxtrend.pipeline.system.urls import redacted
from doxtrend.pipeline.system.workers import WORKER_DIED, Workers

_READER = f"{__package__}.reading"

_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://|[\w.-]+@)([a-z0-9.-]+)(?::\d+(?=/))?[:/]+(.+)", re.I
)
_GITLAB = "/-/commit/"
_COMMIT_PAGES = {
    "github.com": "/commit/",
    "codeberg.org": "/commit/",
    "git.sr.ht": "/commit/",
    "bitbucket.org": "/commits/",
    "gitlab.com": _GITLAB,
    "gitlab.freedesktop.org": _GITLAB,
    "gitlab.gnome.org": _GITLAB,
    "gitlab.kitware.com": _GITLAB,
    "invent.kde.org": _GITLAB,
    "salsa.debian.org": _GITLAB,
}


class _Job(NamedTuple):
    key: ReleaseKey
    fingerprint: str
    stored: TableFolder | None
    mirror: Mirror
    old: tuple[TableFolder, str]  # Each is a stored release, with its folder in the repository.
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
    from doxtrend.pipeline.commits.repository import Repository

    try:
        return read_commits(Repository(job.mirror), Revision(*job.old), Revision(*job.new))
    except BaseException as error:  # Commits that cannot be read take nothing else away.
        return no_commits(Fault.of(error).recorded_in(job.faults), may_pass=True)


def read_commits(repository: Repository, old: Revision, new: Revision) -> PackedTables:
    """Reads the commits between two releases. If it cannot, the fact `obstacle` says why."""
    first, last = old.stored.facts["commit"], new.stored.facts["commit"]
    if not repository.has(first) or not repository.has(last):
        return no_commits("the repository lacks the commit of one of the two", may_pass=True)
    parents = repository.parents_between(first, last)
    if repository.is_shallow and not all(parents.values()):
        return no_commits("the repository is a shallow clone. Fetch its history", may_pass=True)
    starts_outside = any(p not in parents for own in parents.values() for p in own)
    if first != last and not starts_outside:
        reason = "the two share no history" if parents else "it is an ancestor of that release"
        return no_commits(reason, may_pass=False)
    before, after = Endpoint(old, repository), Endpoint(new, repository)
    endings = endings_of([*before.places.values(), *after.places.values()])
    attribution = Attribution(Span(parents, repository.changes(parents, endings)), before, after)
    includes, files = list(attribution.include_rows(repository)), list(attribution.file_rows())
    page = commit_page(repository.address)
    named = {row[-1] for row in includes} | {commit for _, _, commit, _, _ in files if commit}
    named.update(commit for *_, latest in files for commit in latest)
    subjects = sorted(repository.formatted(named, "%s").items())
    commits = [(commit, subject, page and page + commit) for commit, (subject,) in subjects]
    tables = TABLES.frames(include_commits=includes, file_commits=files, subjects=commits)
    return PackedTables.of({name: tables[stem] for stem, name in BETWEEN.items()}, {})


def no_commits(obstacle: str, *, may_pass: bool) -> PackedTables:
    """Records why there are no commits. With `may_pass`, the next run tries again."""
    return PackedTables.of({}, {"obstacle": obstacle, "may_pass": may_pass})


def commit_page(remote: str) -> str | None:
    """Returns the address that a commit's id completes. It never has the remote's credentials."""
    found = _REMOTE.fullmatch(redacted(remote))
    if not found or found[1].lower() not in _COMMIT_PAGES:
        return None
    host, path = found[1].lower(), found[2].rstrip("/").removesuffix(".git")
    return f"https://{host}/{quote(path, errors='replace')}{_COMMIT_PAGES[host]}"
