"""Storing the commits between each release of a git source of code and the release before."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.plan import Plan, Request
from doxtrend.pipeline.sources.git import mirror_of
from doxtrend.pipeline.sources.mirror import Mirror
from doxtrend.pipeline.store.releases import Origin, Store
from doxtrend.pipeline.store.selection import SelectedProject, Selection, commits_fingerprint
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.system.workers import WORKER_DIED, Workers


class _Job(NamedTuple):
    key: ReleaseKey
    fingerprint: str
    stored: TableFolder | None
    mirror: Mirror
    old: tuple[TableFolder, str]  # Each is a stored release, with its folder in the repository.
    new: tuple[TableFolder, str]
    faults: Path


def start_commits(
    home: Home, selection: Selection, plan: Plan, request: Request, workers: Workers
) -> Iterator[str]:
    """Workers that are running begin at once. Taking the notes for the user stores the results."""
    names = selection.projects if request.projects is None else request.projects
    jobs = [
        job
        for name, project in selection.projects.items()
        if name in names and not request.is_local_only
        for job in _jobs(home, project, plan, request.force)
    ]
    is_shared = workers.is_started
    outcomes = workers.start(_trace, jobs) if is_shared else ((job, _trace(job)) for job in jobs)
    return (note for job, packed in outcomes if (note := _keep(job, packed, home, plan)))


def _keep(job: _Job, packed: PackedTables | None, home: Home, plan: Plan) -> str | None:
    """Returns a note on a new obstacle. Commits that are known do not give way to one."""
    obstacle = packed.facts.get("obstacle") if packed else WORKER_DIED
    if obstacle and job.stored and job.stored.facts.get("obstacle") in (None, obstacle):
        return None
    if packed:
        plan.inventory.commits[job.key] = Store(home).put_commits(job.key, packed, job.fingerprint)
    return obstacle and f"the commits of {job.key} since the release before are unknown: {obstacle}"


def _jobs(home: Home, project: SelectedProject, plan: Plan, force: bool) -> Iterator[_Job]:
    """Only a source that this run has reached is asked."""
    troubled = {trouble.source for trouble in plan.troubles if trouble.project == project.name}
    sources = {source.identity: source for source in project.settings.sources}
    for (_, old), (name, new) in pairwise(project.releases.items()):
        fingerprint, stored = commits_fingerprint(old, new), project.commits.get(name)
        source = sources.get(Origin.of(new).source or "")
        is_due = force or not stored or stored.facts.get("may_pass")
        if fingerprint and is_due and source and source.identity not in troubled:
            earlier = sources.get(Origin.of(old).source or "", source)
            sides = (old, earlier.git_folder), (new, source.git_folder)
            key = ReleaseKey(project.name, name)
            yield _Job(key, fingerprint, stored, mirror_of(source, home), *sides, home.faults)


def _trace(job: _Job) -> PackedTables:
    # Not at the top: a run with nothing new does without polars.
    from doxtrend.pipeline.commits.attribution import Revision
    from doxtrend.pipeline.commits.repository import Repository
    from doxtrend.pipeline.commits.tracing import trace, untraced

    try:
        return trace(Repository(job.mirror), Revision(*job.old), Revision(*job.new))
    except BaseException as error:  # Commits that cannot be read take nothing else away.
        return untraced(Fault.of(error).recorded_in(job.faults), may_pass=True)
