"""The stored commits of a step between releases, under the paths that the history uses."""

import polars as pl

from doxtrend.pipeline.commits.attribution import ADDED, REMOVED
from doxtrend.pipeline.commits.step import COMMITS
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release import renamed
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.selection import commits_fingerprint

_NOT_READ = "they were not read. `doxtrend run` does that while the source is there"


def place_commits(job: Job) -> Made:
    old, new, stored = job.previous, job.placed, job.placed.commits
    assert old
    if stored and stored.fingerprint != commits_fingerprint(old.stored, new.stored):
        stored = None  # A release in between is left out.
    tables = {table.stem: table.frame() for table in COMMITS.tables}
    if stored:  # A column that was not stored then is NULL.
        tables = {n: pl.concat([t, stored.read(n)], how="diagonal") for n, t in tables.items()}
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
