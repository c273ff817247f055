"""Putting a candidate beside its baseline, through the same phases, in a scratch home."""

import posixpath
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.advice.builds.cmake import groups_in
from doxtrend.pipeline.advice.cuts.step import FOR_A_GATE
from doxtrend.pipeline.answers.selection import choose_among, choose_project
from doxtrend.pipeline.architecture.step import ARCHITECTURE
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.path_patterns import alignment
from doxtrend.pipeline.config.settings import ANY_PROJECT, ProjectSettings, Settings, Source
from doxtrend.pipeline.database.connection import Connection, create_database
from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.history.step import COMPARISON
from doxtrend.pipeline.ingest.discovery import discover_named
from doxtrend.pipeline.ingest.fetching.lookup import Lookup
from doxtrend.pipeline.ingest.fetching.work_tree import (
    place_in_repository,
    repository_files,
    revision_of,
    why_no_revision,
)
from doxtrend.pipeline.ingest.source.compiler.calibration import Weigher, calibrate
from doxtrend.pipeline.ingest.source.source_code import NamesWanted, SourceCode, as_source_code
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.model.tree import Tree
from doxtrend.pipeline.runs.adding import given_source
from doxtrend.pipeline.runs.plan import Task
from doxtrend.pipeline.runs.pool import read_locally
from doxtrend.pipeline.steps.runner import Runner
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.history import Dates
from doxtrend.pipeline.store.migrations import FORMAT_VERSION, load_release
from doxtrend.pipeline.store.placed import Placed, placed_releases
from doxtrend.pipeline.store.releases import Failure, Origin, Store
from doxtrend.pipeline.store.selection import SelectedProject, read_profiles, select
from doxtrend.pipeline.store.table_folder import TableFolder, write_table_folder
from doxtrend.pipeline.system.disk import write_without_syncing
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.system.faults import Fault, temporary_folder
from doxtrend.pipeline.system.urls import is_url
from doxtrend.pipeline.system.workers import Workers
from doxtrend.pipeline.text.wording import abridged
from doxtrend.pipeline.warehouse.build import add_releases, create_schema

CANDIDATE, BASELINE = "the candidate", "the baseline"


class SideBySide(NamedTuple):
    connection: Connection
    old: ReleaseKey
    new: ReleaseKey
    settings: ProjectSettings
    sides: list[Placed]  # These are the baseline and the candidate, as they are stored.
    groups: list[list[str]]  # The build compiles these sources together, by a plan of `speedup`.


@contextmanager
def beside_baseline(
    home: Home,
    settings: Settings,
    source: Source,
    project: str | None,
    release: str | None,
    baseline: str | None,
    weigher: Weigher | None = None,
) -> Iterator[SideBySide]:
    """Builds a temporary warehouse of the candidate and its baseline. The home is only read.

    Unless one compiler has been asked for both sides, the weigher replaces the project's profile.
    """
    stored: dict[str, TableFolder] = {}
    if baseline is None:
        projects = select(Store(home).inventory(), settings, {}).projects
        project = choose_project(list(projects), project)
        names = list(projects[project].releases)
        last = names.index(choose_among(project, names, release).release)
        stored = {name: projects[project].releases[name] for name in names[: last + 1]}
    elif settings.projects.keys() - {ANY_PROJECT}:
        project = choose_project(list(settings.projects), project)
    name = project or ANY_PROJECT
    rules = settings.projects.get(name) or settings.project(ANY_PROJECT)
    with (
        tempfile.TemporaryDirectory(prefix="doxtrend-") as folder,
        Workers(settings.jobs) as workers,
    ):
        scratch = Home(Path(folder))
        search = Lookup(source, rules.model_copy(update={"releases": []}), scratch)
        trees = {BASELINE: _baseline(search, baseline)} if baseline is not None else {}
        trees[CANDIDATE] = _only_release(search)
        stored |= _read(name, trees, rules, workers, scratch, stored)
        selected = SelectedProject(name, stored, rules, read_profiles(home).get(name))
        compilers = {tuple(side.facts.get("compilers", ())) for side in [*stored.values()][-2:]}
        if len(compilers) > 1:  # Weights from two compilers would look like a change.
            selected = replace(selected, has_own_weights=False)
        if weigher and not (len(compilers) == 1 and all(compilers)):
            selected = replace(selected, profile=_profile_of(selected, weigher))
        cache = Cache(scratch.cache, also_in=home.cache / "projects" / name)
        runner = Runner(cache, workers, temporary_folder())
        # The candidate follows its baseline, whichever has the later date.
        sides = [side._replace(dates=Dates()) for side in placed_releases(selected)[-2:]]
        # A gate that cannot test the rules must not pass.
        steps = FIGURES, COMPARISON, ARCHITECTURE._replace(may_fail=None), FOR_A_GATE
        timeline = runner.derive(sides, steps)
        for key, error in timeline.errors:
            raise DoxtrendError(f"Cannot measure {key.release}. {error.message}")
        with create_database(scratch.warehouse, settings.jobs) as connection:
            create_schema(connection)
            add_releases(connection, timeline.releases, 0, scratch.root)
            yield SideBySide(
                connection, sides[0].key, sides[1].key, rules, sides, _groups_of(trees[CANDIDATE])
            )


def _groups_of(tree: Tree) -> list[list[str]]:
    """Returns the unity groups of the plan that the build uses now, as CMake's paths."""
    if not isinstance(tree, SourceCode) or not (folders := tree.cmake_folders) or not folders.build:
        return []
    has_a_plan = any(".doxtrend.dir/" in (command.output or "") for command in tree.commands)
    groups = groups_in(Path(folders.build)).values() if has_a_plan else ()
    return [list(map(folders.path_of, group.members)) for group in groups]


def _profile_of(project: SelectedProject, weigher: Weigher) -> str:
    sides = (placed.load("files", "includes") for placed in placed_releases(project)[-2:])
    externals = {
        name for side in sides for name in side.tables["includes"].filter("is_external")["included"]
    }
    return calibrate(weigher, externals).profile.model_dump_json()


def _only_release(search: Lookup) -> Tree:
    source = search.source
    if source.from_source and source.is_url and not source.ref:
        source = source.model_copy(update={"release": "head"})  # This reads HEAD, and not each tag.
    trees = discover_named(Lookup(source, search.project, search.home)).releases
    if len(trees) > 1:
        raise UsageError(f"The source holds several releases ({abridged(list(trees))}). Name one.")
    return next(iter(trees.values()))


def _baseline(search: Lookup, baseline: str) -> Tree:
    """Finds the baseline. For code, a git revision comes before a folder of the same name."""
    source = search.source
    if source.from_source and not source.is_url and (tree := revision_of(search, baseline)):
        return as_source_code({BASELINE: tree}, search)[BASELINE]
    if is_url(baseline) or Path(baseline).exists() or not source.from_source:
        other = given_source(baseline, **source.model_dump(exclude={"location", "ref"}))
    elif source.is_url:
        other = source.model_copy(update={"ref": baseline})
    else:
        raise UsageError(
            f"The baseline {baseline} is no folder, no archive, and no git revision of"
            f" {source.location}. {why_no_revision(search.path)}"
        )
    return _only_release(Lookup(other, search.project, search.home))


def _read(
    project: str,
    trees: dict[str, Tree],
    rules: ProjectSettings,
    workers: Workers,
    scratch: Home,
    stored: dict[str, TableFolder],
) -> dict[str, TableFolder]:
    tasks = [
        Task(
            ReleaseKey(project, name), tree, rules.strip_prefix, tree.glance(), scans=scratch.scans
        )
        for name, tree in trees.items()
    ]
    code = trees[CANDIDATE]
    if not isinstance(code, SourceCode) or _groups_of(code):
        return _outcomes(tasks, workers, scratch)
    no_names = NamesWanted(of_all=False, below=frozenset())
    read = _outcomes([replace(task, names=no_names) for task in tasks], workers, scratch)
    # Names take longest to scan, so a gate has only those behind the includes that are new.
    before, after = map(_spelled_includes, [*(stored | read).values()][-2:])
    if includers := frozenset(includer for includer, _ in after - before):
        candidate = replace(tasks[-1], names=no_names._replace(below=includers))
        read |= _outcomes([candidate], workers, scratch)
    return read


def _spelled_includes(stored: TableFolder) -> set[tuple[str, str]]:
    return set(load_release(stored, "includes").tables["includes"]["includer", "spelled"].rows())


def _outcomes(tasks: list[Task], workers: Workers, scratch: Home) -> dict[str, TableFolder]:
    read = {}
    for task, outcome in read_locally(tasks, workers):
        name = task.key.release
        if isinstance(outcome, Fault):
            outcome = Failure(outcome.recorded_in(temporary_folder()))
        if isinstance(outcome, Failure):
            raise DoxtrendError(f"Cannot read {name}: {outcome.message}.")
        origin = Origin(settings=task.settings)._asdict()
        read[name] = write_table_folder(
            scratch.store / name, outcome, "", origin, FORMAT_VERSION, write=write_without_syncing
        )
    return {task.key.release: read[task.key.release] for task in tasks}


def repository_paths(source: Source, paths: Collection[str]) -> Callable[[str], str]:
    """Returns a function that gives a candidate's file its path from the repository's top."""
    location = Path() if source.is_url else Path(source.location)
    if source.from_source:
        dropped, added = "", posixpath.join(_place_of_code(source), source.subfolder or "", "")
    else:  # Doxygen's output may lie anywhere, and the job then runs in the checkout.
        tracked = repository_files(location) or repository_files(Path())
        dropped, added = alignment(paths, tracked) or ("", "")
    return lambda path: posixpath.normpath(added + path.removeprefix(dropped))


def _place_of_code(source: Source) -> str:
    folder = Path(source.location)
    if source.is_url or source.ref or not folder.is_dir():
        return ""
    if (place := place_in_repository(folder)) is not None:
        return place
    return folder.relative_to(Path.cwd()).as_posix() if folder.is_relative_to(Path.cwd()) else ""
