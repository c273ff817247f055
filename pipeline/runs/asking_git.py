"""Starting to read what git knows of the stored releases."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.commits.storing import start_commits
from doxtrend.pipeline.commits.storing_recent import start_recent_commits
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.ingest.fetching.local import LocalFolder
from doxtrend.pipeline.ingest.source.source_code import SourceCode
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.offers import is_pinned
from doxtrend.pipeline.runs.plan import Plan, Request
from doxtrend.pipeline.store.releases import Origin
from doxtrend.pipeline.store.selection import SelectedProject, Selection
from doxtrend.pipeline.system.workers import Workers


class Asked(NamedTuple):
    """The pending readings of git. Iterating one stores its results, and yields notes."""

    recent_commits: Iterator[str]
    commits_between: Iterator[str]


def ask_git(
    home: Home, request: Request, plan: Plan, selection: Selection, workers: Workers
) -> Asked:
    projects = [
        _with_reached_sources(project, plan)
        for name, project in selection.projects.items()
        if request.projects is None or name in request.projects
    ]
    inventory, force = plan.inventory, request.force
    checkouts = dict(_folders_as_stored(plan, selection))
    return Asked(
        start_recent_commits(home, projects, checkouts, inventory, workers, force=force),
        start_commits(home, projects, inventory, workers, force=force),
    )


def _with_reached_sources(project: SelectedProject, plan: Plan) -> SelectedProject:
    sources = [s for s in project.settings.sources if (project.name, s.identity) in plan.reached]
    return replace(project, settings=project.settings.model_copy(update={"sources": sources}))


def _folders_as_stored(plan: Plan, selection: Selection) -> Iterator[tuple[ReleaseKey, Path]]:
    """Yields the folders that still hold a stored release, so that their HEAD is its commit."""
    for key, offer in plan.offers.items():
        stored, tree = plan.inventory.stored.get(key), offer.tree
        if not stored or not isinstance(tree, SourceCode) or not isinstance(tree.code, LocalFolder):
            continue
        project = selection.projects.get(key.project)
        is_settled = is_pinned(offer.source) and project and key.release in project.activity
        if Origin.of(stored).input == plan.inputs.get(key) and not is_settled:
            yield key, tree.code.path
