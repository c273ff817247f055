"""Reading a candidate beside a stored release, in a warehouse that is thrown away."""

import tempfile
from pathlib import Path
from typing import Any

from doxtrend.pipeline.answers.budgets import judge
from doxtrend.pipeline.answers.selection import choose_among, choose_project
from doxtrend.pipeline.errors import DoxtrendError, UsageError
from doxtrend.pipeline.history.timeline import build_timelines
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.runs.pool import run_locally
from doxtrend.pipeline.settings import Project, Source, load_settings
from doxtrend.pipeline.sources.discover import discover_named
from doxtrend.pipeline.store.bundle import write_bundle
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.contents import select_contents
from doxtrend.pipeline.store.releases import Failure, Store
from doxtrend.pipeline.text import some
from doxtrend.pipeline.warehouse.build import fill
from doxtrend.pipeline.warehouse.database import create_database


def check(home: Home, source: Source, project: str | None, baseline: str | None) -> dict[str, Any]:
    settings = load_settings(home)
    projects = select_contents(Store(home).inventory(), settings).projects
    project = choose_project(list(projects), project)
    names = list(projects[project])
    old = choose_among(project, names, baseline)
    stored = {name: projects[project][name] for name in names[: names.index(old.release) + 1]}
    new = ReleaseKey(project, "the candidate")
    rules = settings.project(project)
    with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
        scratch = Home(Path(folder))
        trees = discover_named(source, Project(), scratch).releases
        if len(trees) > 1:
            raise UsageError(f"The source holds several releases ({some(list(trees))}). Name one.")
        (tree,) = trees.values()
        task = Task(new, tree, rules.scope, "", tree.stamp().size)
        with run_locally([task], settings.jobs) as outcomes:
            ((_, outcome),) = outcomes
        if isinstance(outcome, Failure):
            raise DoxtrendError(f"Cannot read the candidate: {outcome.message}.")
        stored[new.release] = write_bundle(scratch.root / "candidate", outcome)
        timelines = build_timelines({project: stored}, Cache(scratch.cache), 1, newest=2)
        with create_database(scratch.warehouse, settings.jobs) as connection:
            fill(connection, timelines, [], scratch.root)
            return judge(connection, old, new, rules.budgets)
