"""The stored commits under the history's paths: which files change, and what that costs."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import combinations

import numpy as np
import polars as pl
from pyroaring import BitMap

from doxtrend.pipeline.commits.attribution import ADDED, REMOVED
from doxtrend.pipeline.commits.step import BETWEEN, TABLES
from doxtrend.pipeline.figures.compilations import uneven_charges
from doxtrend.pipeline.figures.sizes import SizedGraph, sized_release
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.graph import IncludeGraph, members
from doxtrend.pipeline.model.limits import MOST_RECENT_COMMITS
from doxtrend.pipeline.model.release import renamed
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.placed import Placed, RecentCommit, recent_commits
from doxtrend.pipeline.store.selection import commits_fingerprint
from doxtrend.pipeline.store.table_folder import TableFolder

# A pair of files needs this many common commits, and this share of either file's commits.
_OFTEN, _OFTEN_SHARE = 3, 0.2
_LONGEST_PERIOD = timedelta(days=31)

_NOT_READ = "they were not read. `doxtrend run` does that while the source is there"


def count_commits(job: Job) -> Made:
    placed, stored = job.placed, job.placed.activity
    assert stored
    tables, findings = _with_shown_paths(job, stored), list(_gaps(placed.key.release, stored))
    _, sized = sized_release(job)
    if not (commits := recent_commits(placed, sized.graph.index)):
        return Made(tables, findings)
    counts = Counter(path for commit in commits for path in commit.paths)
    tables |= TABLES.frames(
        co_changes=sorted(_pairs(commits, counts, sized.graph)),
        commit_days=_new_commits_by_day(job, commits),
    )
    if job.inputs["figures"].facts["build_bytes"] is not None:
        tables |= TABLES.frames(commit_bytes=[(_mean_bytes(job, sized, commits),)])
    return Made(tables, findings)


def _with_shown_paths(job: Job, stored: TableFolder) -> dict[str, pl.DataFrame]:
    """The stored tables, with each file under the path that the history shows."""

    def shown(paths: pl.Expr, placed: Placed | None) -> pl.Expr:
        old, new = placed.rebase if placed else ("", "")
        return paths.str.replace(f"^{pl.escape_regex(old)}", new.replace("$", "$$"))

    own = job.placed
    columns = {
        "log": [],
        "tracked": [shown(pl.col("path"), own)],
        "recent_commits": [pl.col("paths").list.eval(shown(pl.element(), own))],
        "log_files": [shown(pl.col("file"), own), shown(pl.col("earlier_file"), job.previous)],
    }
    return {name: stored_table(stored, name).with_columns(some) for name, some in columns.items()}


def _gaps(release: str, stored: TableFolder) -> Iterator[Diagnostic]:
    if obstacle := stored.facts.get("obstacle"):
        message = f"The recent commits of {release} are unknown: {obstacle}."
        yield Diagnostic("activity_unknown", None, message)
    if obstacle := stored.facts.get("lacks_lines"):
        yield Diagnostic("commits_unknown", None, f"{release} has no commit_files: {obstacle}.")
    if stored.facts.get("is_cut"):
        message = f"`commits` starts with the last {MOST_RECENT_COMMITS:,} commits of {release}."
        yield Diagnostic("older_commits", None, message)


def _new_commits_by_day(
    job: Job, commits: list[RecentCommit]
) -> list[tuple[str | None, date, int]]:
    """Counts by day the recent commits that the predecessor lacks, so that each counts once."""
    earlier = recent_commits(job.previous, ()) if job.previous else []
    known = Counter((commit.time, commit.files) for commit in earlier)
    # One commit from a clock that is years ahead would outweigh all others.
    last_day = datetime.fromtimestamp(commits[0].time, UTC).date()
    if job.placed.period:
        last_day = min(last_day, date.fromisoformat(job.placed.key.release) + _LONGEST_PERIOD)
    counts = Counter[tuple[str | None, date]]()
    for commit in reversed(commits):
        if known[commit.time, commit.files]:
            known[commit.time, commit.files] -= 1
        else:
            day = min(datetime.fromtimestamp(commit.time, UTC).date(), last_day)
            counts.update((path, day) for path in (None, *commit.paths))
    return [(path, day, count) for (path, day), count in counts.items()]


def _pairs(
    commits: list[RecentCommit], counts: Counter[str], graph: IncludeGraph
) -> Iterator[tuple[str, str, int, float, bool]]:
    busy = ([path for path in c.paths if counts[path] >= _OFTEN] for c in commits if c.is_pairing)
    together = Counter(pair for paths in busy for pair in combinations(sorted(paths), 2))
    for (one, other), both in together.items():
        if both >= _OFTEN and both >= _OFTEN_SHARE * min(counts[one], counts[other]):
            a, b = graph.index[one], graph.index[other]
            is_included = b in graph.reach[a] or a in graph.reach[b]
            yield one, other, both, both / counts[one], is_included
            yield other, one, both, both / counts[other], is_included


def _mean_bytes(job: Job, sized: SizedGraph, commits: list[RecentCommit]) -> int:
    """Returns the bytes that the mean commit rebuilds. A unit counts once for each commit."""
    index, uneven = sized.graph.index, set(sized.uneven_units)
    costs: list[tuple[BitMap, int]] = [
        (sized.reach[index[path]], size)
        for path, size in job.inputs["figures"].read("unit_sizes", "path", "bytes").rows()
        if index[path] not in uneven
    ]
    no_lines = np.zeros_like(sized.code_bytes)
    costs += [(charge.reach, charge.bytes) for charge in uneven_charges(sized, no_lines)]
    touched = BitMap(index[path] for commit in commits for path in commit.paths)
    is_due = np.zeros((len(touched), len(costs)), dtype=bool)  # Each touched file has a row.
    for column, (reach, _) in enumerate(costs):
        is_due[np.searchsorted(members(touched), members(reach & touched)), column] = True
    rows = {sized.graph.paths[file]: row for row, file in enumerate(touched)}
    times = sum(is_due[[rows[path] for path in commit.paths]].any(axis=0) for commit in commits)
    return round(int(times @ np.array([size for _, size in costs], np.int64)) / len(commits))


def place_commits(job: Job) -> Made:
    old, new, stored = job.previous, job.placed, job.placed.commits
    assert old
    if stored and stored.fingerprint != commits_fingerprint(old.stored, new.stored):
        stored = None  # A release in between is left out.
    tables = {stem: stored_table(stored, name, stem) for stem, name in BETWEEN.items()}
    finals = {
        change: {
            path: side.rebase.apply(path) for path in side.stored.read("files", "path")["path"]
        }
        for change, side in ((ADDED, new), (REMOVED, old))
    }
    for name in ("include_commits", "file_commits"):
        sides = (renamed(tables[name].filter(change=change), finals[change]) for change in finals)
        tables[name] = pl.concat(sides)
    obstacle = stored.facts.get("obstacle") if stored else _NOT_READ
    message = f"The commits of {new.key.release} since {old.key.release} are unknown: {obstacle}."
    findings = [Diagnostic("commits_unknown", None, message)] if obstacle else []
    return Made(tables, findings)


def stored_table(stored: TableFolder | None, name: str, stem: str | None = None) -> pl.DataFrame:
    """Reads a stored table. What an older doxtrend did not store is empty, or NULL."""
    rows = [stored.read(name)] if stored and name in stored.rows else []
    return pl.concat([TABLES[stem or name].frame(), *rows], how="diagonal")
