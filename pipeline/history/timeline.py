"""A project's releases in order, each measured and compared: from the cache, or on every core."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from doxtrend.pipeline.diagnostics import Diagnostic
from doxtrend.pipeline.digests import digest
from doxtrend.pipeline.errors import DoxtrendError, describe_fault, is_fault
from doxtrend.pipeline.history.compare import Neighbours, compare
from doxtrend.pipeline.history.measure import Placed, measure
from doxtrend.pipeline.history.roots import Rooted, align_roots
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.selection import Errors, SelectedProject
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.workers import WORKER_DIED, Workers

Job = TypeVar("Job")

_WORTH_A_POOL = 6_000  # Files. Fewer are measured in the time that workers take to start.


class Step(NamedTuple):
    key: ReleaseKey
    ordinal: int
    previous: str | None
    measured: TableFolder
    comparison: TableFolder
    stamp: str  # Of all that its rows depend on, which is all the releases up to it.


@dataclass
class Timeline:
    steps: list[Step] = field(default_factory=list)
    errors: Errors = field(default_factory=list)
    cache_keys: set[str] = field(default_factory=set)


def build_timeline(
    project: SelectedProject, cache: Cache, workers: Workers, *, newest: int = 0
) -> Timeline:
    """With `newest`, only that many releases are kept, though all of them align the paths."""
    placed = placed_releases(project)[-newest:]
    timeline = Timeline(cache_keys={one.cache_key for one in placed})
    files = sum(one.stored.rows["files"] for one in placed) / len(placed)
    make = partial(_cached, cache, workers, files)
    measured = make(measure, {one.cache_key: one for one in placed})
    for one in placed:
        if problem := _problem(measured[one.cache_key]):
            message = f"Left out: {problem}."
            timeline.errors.append((one.key, Diagnostic("release_failed", None, message)))
    placed = [one for one in placed if not _problem(measured[one.cache_key])]
    neighbours: dict[str, Neighbours] = {
        digest(old and old.cache_key, new.cache_key): (old, new)
        for old, new in zip([None, *placed], placed, strict=False)
    }
    timeline.cache_keys |= neighbours.keys()
    comparisons, stamp = make(compare, neighbours), ""
    for ordinal, (key, (old, new)) in enumerate(neighbours.items(), start=1):
        tables, comparison = measured[new.cache_key], comparisons[key]
        if isinstance(tables, str) or isinstance(comparison, str):
            raise DoxtrendError(f"Cannot compare {new.key} with the release before: {comparison}.")
        stamp = digest(stamp, key)
        previous = old.key.release if old else None
        timeline.steps.append(Step(new.key, ordinal, previous, tables, comparison, stamp))
    return timeline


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


def _problem(outcome: TableFolder | str) -> str | None:
    return outcome if isinstance(outcome, str) else outcome.facts.get("problem")


def _cached(
    cache: Cache,
    workers: Workers,
    files_each: float,
    work: Callable[[Job], PackedTables],
    jobs: dict[str, Job],
) -> dict[str, TableFolder | str]:
    """By cache key: the tables, or in words why the work failed."""
    found: dict[str, TableFolder | str] = {k: t for k in jobs if (t := cache.find(k))}
    missing = [(key, job) for key, job in jobs.items() if key not in found]
    attempt = partial(_attempt, work)
    is_worth_it = workers.is_started or len(missing) * files_each >= _WORTH_A_POOL
    outcomes: Iterator[tuple[tuple[str, Job], PackedTables | str | None]]
    if workers.cores > 1 and len(missing) > 1 and is_worth_it:
        outcomes = workers.start(attempt, missing)
    else:
        outcomes = ((one, attempt(one)) for one in missing)
    for (key, _), outcome in outcomes:
        if isinstance(outcome, PackedTables):
            found[key] = cache.put(key, outcome)
        else:
            found[key] = outcome or WORKER_DIED
    return found


def _attempt(work: Callable[[Job], PackedTables], keyed_job: tuple[str, Job]) -> PackedTables | str:
    try:
        return work(keyed_job[1])
    except BaseException as error:  # A release that fails stops no other.
        if not is_fault(error):
            raise
        return describe_fault(error)
