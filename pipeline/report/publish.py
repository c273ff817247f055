"""Keeping one report for each project in the home, and an index of them."""

from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path

from pydantic import RootModel

from doxtrend.pipeline.answers.selection import choose_release
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, open_database
from doxtrend.pipeline.database.published import BuiltProject, published_file, read_overview
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.data import Outline, Parts, PartsJob, Releases
from doxtrend.pipeline.report.page import render_index, render_page
from doxtrend.pipeline.report.published import (
    INDEX,
    MARK,
    Written,
    is_marked,
    outdated_reports,
    record_reports,
    report_cache_keys,
    report_path,
    written_reports,
)
from doxtrend.pipeline.system.code_versions import version_of_all
from doxtrend.pipeline.system.digests import Checksum, digest
from doxtrend.pipeline.system.disk import aside, write_atomically
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.records import read_record, write_record
from doxtrend.pipeline.system.workers import WORKER_DIED, Workers


class _Kept(RootModel[dict[str, Parts]]):
    pass


class PartCache:
    def __init__(self, home: Home, project: str, built: BuiltProject) -> None:
        self._path, self._built = parts_path(home, project), built

    def find(self, needs: list[Releases]) -> dict[Releases, Parts]:
        record = read_record(self._path, _Kept)
        kept = record.root if record else {}
        return {need: parts for need in needs if (parts := kept.get(self._key(need)))}

    def keep_only(self, made: dict[Releases, Parts]) -> None:
        write_record(self._path, _Kept({self._key(need): parts for need, parts in made.items()}))

    def _key(self, releases: Releases) -> str:
        advice = self._built.advice.get(releases[0]) if len(releases) == 1 else None
        return digest(version_of_all(), [self._built.releases[name] for name in releases], advice)


class PendingReports:
    """Workers that are running already begin on the reports at once. `write` waits for them."""

    def __init__(
        self, home: Home, connection: Connection, workers: Workers, *, every_one: bool = False
    ) -> None:
        self._home, self._connection, self._workers = home, connection, workers
        self._cache_keys, self._every_one = report_cache_keys(home), every_one
        due = sorted({*outdated_reports(home), *(self._cache_keys if every_one else ())})
        due.sort(key=lambda name: name == INDEX)  # The index links to the others, so it is last.
        self._pages = {
            name: self._start(name) if name in self._cache_keys else None for name in due
        }

    def write(self) -> list[str]:
        """Returns the projects whose reports were due."""
        home, written = self._home, written_reports(self._home)
        for project, finish in self._pages.items():
            if finish:
                path, cache_key = report_path(home, project), self._cache_keys[project]
                write_atomically(path, MARK + f"{cache_key} -->\n".encode() + finish())
                written[project] = Written(
                    file=path.name, cache_key=cache_key, checksum=Checksum.of(path)
                )
            else:
                remove_report(home, project)
                del written[project]
            record_reports(home, written)
        return [name for name in self._pages if name != INDEX]

    def _start(self, project: str) -> Callable[[], bytes]:
        if project == INDEX:
            return partial(render_index, self._connection, self._home)
        outline = Outline(self._connection, choose_release(self._connection, project, None))
        overview = read_overview(self._home)
        assert overview
        cache = PartCache(self._home, project, overview.projects[project])
        made = {} if self._every_one else cache.find(outline.needs)
        results = self._results(outline, made)

        def finish() -> bytes:
            for result in results:
                if result is None:
                    raise DoxtrendError(f"Cannot write the report of {project}: {WORKER_DIED}.")
                made.update(result)
            cache.keep_only(made)
            return render_page(outline, made)

        return finish

    def _results(
        self, outline: Outline, known: Container[Releases]
    ) -> Iterator[dict[Releases, Parts] | None]:
        if not self._workers.is_started:
            return (job(self._connection) for job in outline.jobs(known))
        work = partial(_in_a_worker, published_file(self._home))
        jobs = outline.jobs(known, cores := self._workers.cores)
        # Each worker gets a stretch of the list, so the long jobs at its start are dealt out first.
        started = self._workers.start(work, [job for n in range(cores) for job in jobs[n::cores]])
        return (result for _, result in started)


def render_report(home: Home, connection: Connection, key: ReleaseKey) -> bytes:
    """Makes a report up to a release. It uses the parts that the last run has kept."""
    outline, overview = Outline(connection, key), read_overview(home)
    built = overview.projects.get(key.project) if overview else None
    made = PartCache(home, key.project, built).find(outline.needs) if built else {}
    for job in outline.jobs(set(made)):
        made |= job(connection)
    return render_page(outline, made)


def _in_a_worker(warehouse: Path, job: PartsJob) -> dict[Releases, Parts]:
    with open_database(warehouse) as connection:
        connection.execute("set threads = 1")
        return job(connection)


def remove_report(home: Home, project: str) -> None:
    """Removes a project's report, unless the user has saved another file over it."""
    path = report_path(home, project)
    aside(path).unlink(missing_ok=True)
    parts_path(home, project).unlink(missing_ok=True)
    if is_marked(path):
        path.unlink()


def parts_path(home: Home, project: str) -> Path:
    return home.cache / "report_parts" / f"{digest(project)}.json"
