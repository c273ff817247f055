"""Storing the commits between each release of a git source of code and the release before."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Source
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.plan import Plan, Request
from doxtrend.pipeline.sources.git import mirror_of
from doxtrend.pipeline.store.releases import Origin, Store
from doxtrend.pipeline.store.selection import SelectedProject, Selection, commits_fingerprint
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.faults import Fault

if TYPE_CHECKING:
    from doxtrend.pipeline.commits.repository import Repository


def store_commits(home: Home, selection: Selection, plan: Plan, request: Request) -> Iterator[str]:
    """Yields notes for the user. Only a source that this run has reached is asked."""
    for project in selection.projects.values():
        if request.projects is not None and project.name not in request.projects:
            continue
        for key, fingerprint, packed in _traced(home, project, plan, request):
            before = plan.inventory.commits.get(key)
            plan.inventory.commits[key] = Store(home).put_commits(key, packed, fingerprint)
            is_new = not before or before.content_hash != packed.content_hash
            if is_new and (obstacle := packed.facts.get("obstacle")):
                yield f"the commits of {key} since the release before are unknown: {obstacle}"


def _traced(
    home: Home, project: SelectedProject, plan: Plan, request: Request
) -> Iterator[tuple[ReleaseKey, str, PackedTables]]:
    troubled = {trouble.source for trouble in plan.troubles if trouble.project == project.name}
    sources = {source.identity: source for source in project.settings.sources}

    @cache
    def repository_of(source: Source) -> "Repository":
        from doxtrend.pipeline.commits.repository import Repository

        return Repository(mirror_of(source, home))

    for (_, old), (name, new) in pairwise(project.releases.items()):
        fingerprint, stored = commits_fingerprint(old, new), project.commits.get(name)
        source = sources.get(Origin.of(new).source or "")
        is_due = request.force or not stored or stored.facts.get("may_pass")
        is_reached = source and source.identity not in troubled and not request.is_local_only
        if fingerprint and is_due and source and is_reached:
            # Not at the top: a run with nothing new does without polars.
            from doxtrend.pipeline.commits.tracing import Revision, trace, untraced

            earlier = sources.get(Origin.of(old).source or "", source)
            revisions = Revision(old, earlier.git_folder), Revision(new, source.git_folder)
            try:
                packed = trace(repository_of(source), *revisions)
            except BaseException as error:  # Commits that cannot be read take nothing else away.
                packed = untraced(Fault.of(error).recorded_in(home.faults), may_pass=True)
            if not _is_poorer(packed, stored):
                yield ReleaseKey(project.name, name), fingerprint, packed


def _is_poorer(packed: PackedTables, stored: TableFolder | None) -> bool:
    return "obstacle" in packed.facts and stored is not None and "obstacle" not in stored.facts
