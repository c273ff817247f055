"""Carrying out a plan, in four phases: ingest, history, warehouse and report.

No other table waits for advice. If a release lacks its advice, the warehouse is first published
without it. Then its names are scanned, its advice is made, and the warehouse is published again.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from doxtrend.pipeline.commits.storing_recent import forget_authors
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings
from doxtrend.pipeline.cpp.scan_cache import SCAN_CACHE_PATTERN, scan_cache_name
from doxtrend.pipeline.database.published import (
    is_build_due,
    prune_builds,
    read_overview,
    refuse_foreign_file,
    usable_build,
    warehouse_state,
)
from doxtrend.pipeline.history.step import COMPARISON
from doxtrend.pipeline.ingest.fetching.git import prune_mirrors
from doxtrend.pipeline.ingest.source.source_code import SourceCode
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.published import outdated_reports
from doxtrend.pipeline.runs.asking_git import Asked, ask_git
from doxtrend.pipeline.runs.plan import Plan, Request, Task, make_plan
from doxtrend.pipeline.runs.pool import Extracted, Outcome, read_locally, scan_names_on_spare_cores
from doxtrend.pipeline.runs.replacement import (
    failure_of_copy,
    for_names,
    has_same_content,
    is_of_another_input,
    keep_names,
    lacking_names,
    with_first_date,
)
from doxtrend.pipeline.runs.state import record_troubles, recorded_run, recorded_troubles
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.releases import Failure, Origin, Store
from doxtrend.pipeline.store.selection import (
    Errors,
    SelectedProject,
    Selection,
    note_rules,
    read_profiles,
    select,
)
from doxtrend.pipeline.store.table_folder import PackedTables
from doxtrend.pipeline.system.digests import DIGEST_PATTERN
from doxtrend.pipeline.system.disk import children, prune, remove_if_empty
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.system.workers import Workers
from doxtrend.pipeline.text.wording import counted
from doxtrend.pipeline.warehouse.schema import STEPS

if TYPE_CHECKING:
    from doxtrend.pipeline.database.connection import Connection
    from doxtrend.pipeline.report.publish import PendingReports
    from doxtrend.pipeline.steps.runner import Runner, Timeline
    from doxtrend.pipeline.store.placed import Placed

_WORTH_A_RESTART = 20  # After reading more releases, a restart of the workers takes a small share.


class Progress(NamedTuple):
    say: Callable[[str], None] = lambda _: None
    # It takes the count of what is done, the total, and a text.
    advance: Callable[[int, int, str], None] = lambda *_: None


def project_cache(home: Home, project: str) -> Cache:
    return Cache(home.cache / "projects" / project)


def has_work(home: Home, plan: Plan, selection: Selection) -> bool:
    if plan.tasks or plan.ended or plan.must_fetch or plan.troubles != recorded_troubles(home):
        return True
    if not plan.inventory.keys and not home.warehouse.is_symlink():
        return False
    if any(isinstance(task, Task) for _, task in lacking_names(plan, selection)):
        return True
    return is_build_due(home, selection) or bool(outdated_reports(home))


class Refresh:
    """Each phase first does what is left of those before it, and nothing twice."""

    def __init__(
        self, home: Home, settings: Settings, request: Request, progress: Progress, stack: ExitStack
    ) -> None:
        refuse_foreign_file(home)
        self.home, self.settings, self.request, self.progress = home, settings, request, progress
        self.new: list[ReleaseKey] = []
        self.replaced: list[ReleaseKey] = []
        self.failed: list[ReleaseKey] = []
        # These releases got new rows. It is None until the tables are published.
        self.rebuilt: list[ReleaseKey] | None = None
        self._stack = stack
        self._workers = stack.enter_context(Workers(settings.jobs))
        self._store = Store(home)
        self._profiles = read_profiles(home)
        self._runners: dict[str, Runner] = {}
        self._timelines: dict[str, Timeline] = {}
        self._connection: Connection | None = None
        self._reports: PendingReports | None = None
        # For each project, the releases whose advice the first build leaves out.
        self._unadvised: dict[str, set[str]] = {}
        self._are_names_scanning = self._are_names_stored = False
        # For each release, this says why its names cannot be read.
        self.without_names: dict[ReleaseKey, str] = {}
        self.plan = make_plan(home, settings, request)
        forget_authors(home, settings, self.plan.inventory)
        note_rules(home, settings, self.selection, self.plan.inventory)
        self._commit_notes: Asked | None = None
        if not self.plan.tasks:  # New commits alone make a run needed.
            self.store_commits()
        self.was_needed = request.force or has_work(home, self.plan, self.selection)
        for note in self.plan.notes:
            progress.say(f"Note: {note}.")
        if self.plan.tasks:
            progress.say(f"Reading {counted(len(self.plan.tasks), 'release')}")
        self._outcomes = self._start_reading()

    @property
    def selection(self) -> Selection:
        return select(self.plan.inventory, self.settings, self._profiles)

    @property
    def errors(self) -> Errors:
        overview, selection = read_overview(self.home), self.selection
        if overview and overview.cache_key == selection.cache_key:
            return selection.errors + overview.errors
        return selection.errors + [e for one in self._timelines.values() for e in one.errors]

    @property
    def summary(self) -> str:
        return f"{len(self.new)} new, {len(self.replaced)} replaced, {len(self.failed)} failed"

    @property
    def derived(self) -> str:
        """Says which steps were done, and not taken from the cache."""
        done = sum((runner.done for runner in self._runners.values()), Counter[str]())
        parts = [f"{step} for {counted(count, 'release')}" for step, count in done.items()]
        return ", ".join(parts) or "nothing that was not there"

    def ingest(self) -> None:
        self._store.migrate(self.plan.inventory)
        while self.plan.settled_failures:
            self._store.clear_failure(self.plan.settled_failures.pop())
        while self.plan.ended:
            self._store.close_period(self.plan.ended.pop(), self.plan.inventory)
        for done, (task, outcome) in enumerate(self._outcomes, start=1):
            result = self._keep(task, outcome)
            self.progress.advance(done, len(self.plan.tasks), f"{task.key}: {result}")
            if done == len(self.plan.tasks) > _WORTH_A_RESTART:
                self._free_memory()
        self._start_commits()

    def history(self) -> dict[ReleaseKey, str]:
        """For each release in order, the cache key of its rows."""
        self._fill_store()
        overview = read_overview(self.home)
        cache_keys: dict[ReleaseKey, str] = {}
        for name, project in self.selection.projects.items():
            built = overview.projects.get(name) if overview else None
            if built and built.shows(project) and not self.request.force:
                cache_keys |= {
                    ReleaseKey(name, r): cache_key for r, cache_key in built.releases.items()
                }
            else:
                cache_keys |= {one.key: one.cache_key for one in self._timeline(name).releases}
        return cache_keys

    def tables(self) -> "Connection":
        """The published file, perhaps without some advice. Workers begin on that at once."""
        if self._connection:
            return self._connection
        self._fill_store()
        has_walks = any(isinstance(task.tree, SourceCode) for task in self.plan.tasks)
        if has_walks and not self._are_names_scanning:
            self.history()
            self._free_memory()
        self._connection = self._publish(self.request.force)
        if due := [name for name, held in self._unadvised.items() if held]:
            self.progress.say("The tables are published. Making the advice")
            self.store_names()
            for name in due:
                self._runner(name).start(placed_releases(self.selection.projects[name]), STEPS)
            if self._workers.is_started:
                self._reports = self._pending_reports(self._connection)
        return self._connection

    def warehouse(self) -> "Connection":
        """The published file with all of its advice."""
        connection = self.tables()
        if due := [name for name, held in self._unadvised.items() if held]:
            early_reports, self._reports = self._reports, None
            for name in due:
                self._unadvised[name] = set()
                self._timelines.pop(name, None)
            if early_reports:
                early_reports.write()  # The later ones keep all parts but those with advice.
            # The build copies the last one while the workers finish the advice.
            self._connection = connection = self._publish(from_nothing=False)
            if early_reports:
                self._workers.stop()
        return connection

    def store_names(self) -> None:
        """Scans the names of the releases that lack them, and that are to get advice."""
        if self._are_names_stored:
            return
        self._are_names_stored, tasks = True, []
        for key, task in lacking_names(self.plan, self.selection):
            if isinstance(task, Task):
                tasks.append(for_names(task, self.plan))
            elif self.request.projects is None or key.project in self.request.projects:
                self.without_names[key] = task
        if len(tasks) == 1 and not self._are_names_scanning:
            scan_names_on_spare_cores(tasks[0], self._workers)
        read = read_locally(tasks, self._workers, scans_ahead=len(tasks) > 1)
        for done, (task, outcome) in enumerate(read, start=1):
            if cause := keep_names(self.home, self.plan, task, outcome):
                self.without_names[task.key] = cause
            self.progress.advance(done, len(tasks), f"{task.key}: scanned its names")
        if tasks:
            self._free_memory()
        self._tell(
            f"{key} has no advice, since {cause}" for key, cause in self.without_names.items()
        )

    def _free_memory(self) -> None:
        """Restarts the workers, whose scans and walks the next phase has no use for."""
        if self._workers.is_started:
            self._workers.stop()
            self._workers.start(_import_steps, range(self._workers.cores))

    def _publish(self, from_nothing: bool) -> "Connection":
        """Opens the published file, which is built first unless it is current and opens."""
        import duckdb  # These are slow to import, and a run with nothing new does without them.

        from doxtrend.pipeline.database.connection import open_database
        from doxtrend.pipeline.warehouse.publish import publish

        selection, connection = self.selection, None
        projects = {name: self._as_published(one) for name, one in selection.projects.items()}
        selection = replace(selection, projects=projects)
        if warehouse_state(self.home, selection) == "damaged":
            self.progress.say("Note: the warehouse is not as it was built, so it is built again.")
        # If a user has it open for writing, a new build is free of that.
        with suppress(duckdb.Error):
            if not from_nothing and not is_build_due(self.home, selection):
                connection = open_database(self.home.warehouse)
        if connection is None:
            if self.rebuilt is None:
                self.progress.say("Publishing the warehouse")
            jobs = self.settings.jobs
            connection, added = publish(self.home, selection, self._timeline, jobs, from_nothing)
            self.rebuilt = [*(self.rebuilt or ()), *added]
        record_troubles(self.home, self.plan.troubles)
        return self._stack.enter_context(connection)

    def _as_published(self, project: SelectedProject) -> SelectedProject:
        """Leaves out the advice that the cache lacks, until the other tables are published."""
        if project.name not in self._unadvised:
            overview = read_overview(self.home)
            built = overview.projects.get(project.name) if overview else None
            lacking = set(project.lacking_names)
            if not (built and built.shows(project)):
                advised = [one for one in placed_releases(project) if one.is_advised]
                lacking |= self._runner(project.name).lacking(advised, STEPS)
            self._unadvised[project.name] = lacking
        return replace(project, advised=project.advised - self._unadvised[project.name])

    def start_reports(self) -> "PendingReports":
        connection = self.warehouse()
        self._reports = self._reports or self._pending_reports(connection)
        return self._reports

    def _pending_reports(self, connection: "Connection") -> "PendingReports":
        from doxtrend.pipeline.report.publish import PendingReports

        return PendingReports(self.home, connection, self._workers, every_one=self.request.force)

    def tidy(self) -> None:
        """Removes what doxtrend made and needs no longer."""
        home, projects = self.home, self.settings.projects
        self._store.prune(self.plan.inventory)
        prune_builds(home)
        prune_mirrors(home, self.settings)
        prune(home.cache, DIGEST_PATTERN)  # Store format 1 had its cache right there.
        sources = {source.identity for project in projects.values() for source in project.sources}
        prune(home.cache / "sources", DIGEST_PATTERN, sources)
        for name in self._timelines:
            self._runners[name].prune_cache()
        kept = {key.project for key in self.plan.inventory.keys}
        for folder in children(home.cache / "projects"):
            if folder.name not in kept:
                Cache(folder).keep_only(())
        for folder in children(home.scans):
            prune(folder, SCAN_CACHE_PATTERN, [scan_cache_name()] if folder.name in kept else [])
            remove_if_empty(folder)

    def _start_commits(self) -> Asked:
        if self._commit_notes is None:
            self._commit_notes = ask_git(
                self.home, self.request, self.plan, self.selection, self._workers
            )
        return self._commit_notes

    def store_commits(self) -> None:
        self._tell(chain(*self._start_commits()))

    def _tell(self, notes: Iterator[str]) -> None:
        for note in notes:
            self.progress.say(f"Note: {note}.")

    def _fill_store(self) -> None:
        """Reads the releases and their commits. They are compared while git takes one core."""
        self.ingest()
        for project in sorted({key.project for key in self.new} & self.selection.projects.keys()):
            if project not in self._runners:
                placed = placed_releases(self.selection.projects[project])
                self._runner(project).make(placed, [COMPARISON])
        self.store_commits()

    def _timeline(self, project: str) -> "Timeline":
        if project not in self._timelines:
            built = None if self.request.force else (usable_build(self.home) or {}).get(project)
            published = {*built.releases.values(), *built.advice.values()} if built else ()
            timeline = self._runner(project).derive(self._placed(project), STEPS, published)
            self._timelines[project] = timeline
        return self._timelines[project]

    def _placed(self, project: str) -> list["Placed"]:
        return placed_releases(self._as_published(self.selection.projects[project]))

    def _runner(self, project: str) -> "Runner":
        from doxtrend.pipeline.steps.runner import Runner

        if project not in self._runners:
            cache, faults = project_cache(self.home, project), self.home.faults
            self._runners[project] = Runner(cache, self._workers, faults, self._advance)
        return self._runners[project]

    def _advance(self, done: int, total: int, text: str) -> None:
        self.progress.advance(done, total, text)  # A Dagster run replaces `progress` as it starts.

    def _start_reading(self) -> Iterator[Outcome]:
        for scans in {task.scans for task in self.plan.tasks if self.request.force}:
            if scans:
                prune(scans, SCAN_CACHE_PATTERN, ())
        if not self.settings.scheduler or not self.plan.tasks:
            read = read_locally(self.plan.tasks, self._workers)
            # The first worker that has nothing left to read imports the steps.
            if self._workers.is_started:
                self._workers.start(_import_steps, range(1))
            if len(self.plan.tasks) == 1:
                self._scan_names_meanwhile(self.plan.tasks[0])
            return read
        from doxtrend.pipeline.runs.cluster import run_on_cluster

        outcomes = run_on_cluster(self.plan.tasks, self.settings.scheduler)
        return self._stack.enter_context(closing(outcomes))

    def _scan_names_meanwhile(self, task: Task) -> None:
        """Scans a single release's names on the other cores, while one core reads it."""
        if not task.names.of_all and task.wants_advice:
            scan_names_on_spare_cores(task, self._workers)
            self._are_names_scanning = True

    def _keep(self, task: Task, outcome: Extracted) -> str:
        """Returns the result in words."""
        key, inventory = task.key, self.plan.inventory
        old = inventory.stored.get(key)
        if isinstance(outcome, Fault):
            outcome = Failure(outcome.recorded_in(self.home.faults))
        before = inventory.stored.get(task.follows) if task.follows else None
        if isinstance(outcome, PackedTables) and not self.request.force:
            outcome = failure_of_copy(task, old or before, outcome) or outcome
        if isinstance(outcome, Failure):
            self._store.record_failure(key, outcome)
            inventory.failures[key] = outcome
            self.failed.append(key)
            return "failed"
        origin = Origin(
            task.source,
            task.glance.fingerprint,
            validators=task.glance.validators,
            reader=task.reader,
            every=task.every,
            is_closed=task.is_closed,
            settings=task.settings,
            lacks_names=not task.names.of_all,
        )
        if task.follows and before and has_same_content(before, outcome):
            # The closed period stays as it is, and only the record of its input is renewed.
            self._store.clear_failure(key)
            inventory.failures.pop(key, None)
            key, old = task.follows, before
            outcome, origin = outcome._replace(facts=before.facts), origin._replace(is_closed=True)
        elif old:
            outcome = with_first_date(old, outcome)
        is_same = bool(old and old.packed().content_hash == outcome.content_hash)
        if old and is_of_another_input(task, old) and not has_same_content(old, outcome):
            self._store.keep_for_restore(key, old)
        is_unchanged = is_same and not self.request.force
        if not is_unchanged:
            (self.replaced if old or key in inventory.damaged else self.new).append(key)
        same_as = old if is_same else None
        self._store.put(key, outcome, task.fingerprint, origin, inventory, same_as=same_as)
        self._store.clear_failure(key)
        inventory.failures.pop(key, None)
        return "unchanged" if is_unchanged else counted(outcome.rows["files"], "file")


def placed_releases(project: SelectedProject) -> list["Placed"]:
    from doxtrend.pipeline.store import placed  # A run with nothing new does without polars.

    return placed.placed_releases(project)


def _import_steps(_: int) -> None:
    for step in STEPS:
        resolve_name(step.work)


@contextmanager
def refreshing(
    home: Home, settings: Settings, request: Request, progress: Progress
) -> Iterator[Refresh]:
    """Starts a refresh, and ends its unfinished work at the exit. It needs the home's lock."""
    with recorded_run(home) as run, ExitStack() as stack:
        refresh = Refresh(home, settings, request, progress, stack)
        yield refresh
        refresh.store_commits()  # A run that only reads has not stored these two yet.
        refresh.store_names()
        refresh.tidy()
        run.outcome = refresh.summary
