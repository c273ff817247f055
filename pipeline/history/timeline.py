"""A project's releases in order, each measured, compared and advised, or taken from the cache."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from doxtrend.pipeline.history.advise import AdviceJob, advise, failed_advice
from doxtrend.pipeline.history.commits import CommitsJob, place_commits
from doxtrend.pipeline.history.compare import Neighbours, compare
from doxtrend.pipeline.history.measure import Placed, measure
from doxtrend.pipeline.history.roots import Rooted, align_roots
from doxtrend.pipeline.history.timing import TimesJob, sum_times
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.selection import Errors, SelectedProject, commits_fingerprint
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.faults import Fault
from doxtrend.pipeline.system.workers import WORKER_DIED, Workers

Job = TypeVar("Job")

_WORTH_A_POOL = 6_000  # Files. Fewer are measured in the time that workers take to start.


class Step(NamedTuple):
    key: ReleaseKey
    ordinal: int
    previous: str | None
    measured: TableFolder
    advice: TableFolder
    comparison: TableFolder
    times: TableFolder | None
    commits: TableFolder | None
    cache_key: str  # It covers all that the rows depend on: every release up to this one.


@dataclass
class Timeline:
    steps: list[Step] = field(default_factory=list)
    errors: Errors = field(default_factory=list)
    cache_keys: set[str] = field(default_factory=set)


def build_timeline(
    project: SelectedProject,
    cache: Cache,
    workers: Workers,
    faults: Path,
    adviser: Callable[[AdviceJob], PackedTables] = advise,
    *,
    newest: int = 0,
    commits: Callable[[], dict[str, TableFolder]] = dict,
) -> Timeline:
    """Tracebacks go to the folder `faults`.

    With `newest`, only that many releases are kept, though all of them align the paths.
    `commits` gives the stored commits by release. It may wait for them, so it is called last.
    """
    placed, timeline = placed_releases(project)[-newest:], Timeline()
    files = sum(one.stored.rows["files"] for one in placed) / len(placed)
    maker = _Maker(cache, workers, faults, files, timeline.cache_keys)
    outcomes = maker.make(measure, {one.cache_key: one for one in placed})
    measured: dict[str, AdviceJob] = {}
    for one in placed:
        tables = outcomes[one.cache_key]
        if isinstance(tables, str) or "problem" in tables.facts:
            message = f"Left out: {tables if isinstance(tables, str) else tables.facts['problem']}."
            timeline.errors.append((one.key, Diagnostic("release_failed", None, message)))
        else:
            measured[digest("advice", one.cache_key)] = AdviceJob(one, tables, faults)
    placed = [job.placed for job in measured.values()]
    neighbours: dict[str, Neighbours] = {
        digest(old and old.cache_key, new.cache_key): (old, new)
        for old, new in zip([None, *placed], placed, strict=False)
    }
    comparisons, advised, rows_key = (
        maker.make(compare, neighbours),
        maker.make(adviser, measured),
        "",
    )
    stored_commits = commits()
    for (key, (old, new)), (advice_key, job) in zip(
        neighbours.items(), measured.items(), strict=True
    ):
        comparison, advice = comparisons[key], advised[advice_key]
        if isinstance(comparison, str):
            raise DoxtrendError(f"Cannot compare {new.key} with the release before: {comparison}.")
        if isinstance(advice, str):  # Its stand-in has another key, so the next build tries again.
            advice_key = digest(advice_key, advice)
            advice = maker.keep(advice_key, failed_advice(new, advice))
        times, times_key = _times_of(
            job, project.times.get(new.key.release), maker, timeline.errors
        )
        stored = stored_commits.get(new.key.release)
        traced, commits_key = _commits_of(old, new, stored, maker, timeline.errors)
        rows_key = digest(rows_key, key, advice_key, times_key, commits_key)
        ordinal, previous = len(timeline.steps) + 1, old.key.release if old else None
        made = job.measured, advice, comparison, times, traced
        timeline.steps.append(Step(new.key, ordinal, previous, *made, rows_key))
    return timeline


def _times_of(
    job: AdviceJob, stored: list[TableFolder] | None, maker: "_Maker", errors: Errors
) -> tuple[TableFolder | None, str | None]:
    """Returns the summed times of a release with their cache key."""
    if stored is None:
        return None, None
    key = digest(
        "times", job.placed.cache_key, job.placed.stored.origin, [t.content_hash for t in stored]
    )
    times = maker.make(sum_times, {key: TimesJob(job.placed, job.measured, stored)})[key]
    return _unless_failed("times", times, key, job.placed.key, errors)


def _commits_of(
    old: Placed | None, new: Placed, stored: TableFolder | None, maker: "_Maker", errors: Errors
) -> tuple[TableFolder | None, str | None]:
    """Does the same for the commits that lead to a release."""
    if old is None or not (fingerprint := commits_fingerprint(old.stored, new.stored)):
        return None, None
    if stored and stored.fingerprint != fingerprint:  # A release in between is left out.
        stored = None
    key = digest("commits", old.cache_key, new.cache_key, stored and stored.content_hash)
    commits = maker.make(place_commits, {key: CommitsJob(old, new, stored)})[key]
    return _unless_failed("commits", commits, key, new.key, errors)


def _unless_failed(
    what: str, made: TableFolder | str, cache_key: str, release: ReleaseKey, errors: Errors
) -> tuple[TableFolder | None, str | None]:
    """Tables that a release can do without are left out with an error, and all else stays."""
    if isinstance(made, str):
        message = f"Its {what} are left out: {made}."
        errors.append((release, Diagnostic("release_failed", None, message)))
        return None, None
    return made, cache_key


def origins(steps: Sequence[Step]) -> Iterator[tuple[str, int, str]]:
    """From which ordinal on a path holds a file that began under another name.

    A file that comes back to the path it vanished from is the same file. One that takes the
    path of a renamed file is not.
    """
    known: dict[str, str] = {}
    vacated: set[str] = set()
    for step in steps:
        arrivals = step.comparison.facts["arrivals"]
        moved = {path: known.get(before, before) for path, before in arrivals if before}
        vacated.update(before for _, before in arrivals if before)
        taken = (path for path, before in arrivals if not before and path in vacated)
        changes = moved | {path: f"{path}\n{step.key.release}" for path in taken}
        known |= changes
        vacated -= changes.keys()
        yield from ((path, step.ordinal, origin) for path, origin in changes.items())


def placed_releases(project: SelectedProject) -> list[Placed]:
    roots = [
        Rooted(stored.facts["root"], stored.facts["is_root_stripped"], partial(_paths, stored))
        for stored in project.releases.values()
    ]
    return [
        Placed(
            ReleaseKey(project.name, name),
            stored,
            rebase,
            project.settings,
            project.profile,
            project.model,
        )
        for (name, stored), rebase in zip(project.releases.items(), align_roots(roots), strict=True)
    ]


def _paths(stored: TableFolder) -> list[str]:
    return stored.read("files", "path")["path"].to_list()


@dataclass
class _Maker:
    """Takes tables from the cache, and makes the missing ones, on every core if that pays."""

    cache: Cache
    workers: Workers
    faults: Path
    files_a_job: float
    used_keys: set[str]

    def make(
        self, work: Callable[[Job], PackedTables], jobs: dict[str, Job]
    ) -> dict[str, TableFolder | str]:
        """Returns the tables of each cache key, or in words why its work failed."""
        self.used_keys.update(jobs)
        found: dict[str, TableFolder | str] = {k: t for k in jobs if (t := self.cache.find(k))}
        missing = [(key, job) for key, job in jobs.items() if key not in found]
        attempt, workers = partial(_attempt, work), self.workers
        is_worth_it = workers.is_started or len(missing) * self.files_a_job >= _WORTH_A_POOL
        outcomes: Iterator[tuple[tuple[str, Job], PackedTables | Fault | None]]
        if workers.cores > 1 and len(missing) > 1 and is_worth_it:
            outcomes = workers.start(attempt, missing)
        else:
            outcomes = ((one, attempt(one)) for one in missing)
        for (key, _), outcome in outcomes:
            if isinstance(outcome, PackedTables):
                found[key] = self.keep(key, outcome)
            else:
                found[key] = outcome.recorded_in(self.faults) if outcome else WORKER_DIED
        return found

    def keep(self, key: str, tables: PackedTables) -> TableFolder:
        self.used_keys.add(key)
        return self.cache.put(key, tables)


def _attempt(
    work: Callable[[Job], PackedTables], keyed_job: tuple[str, Job]
) -> PackedTables | Fault:
    try:
        return work(keyed_job[1])
    except BaseException as error:  # A release that fails stops no other.
        return Fault.of(error)
