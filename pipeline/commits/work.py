"""The stored commits of a step between releases, under the paths that the history uses."""

import polars as pl

from doxtrend.pipeline.commits.attribution import ADDED, REMOVED
from doxtrend.pipeline.commits.step import BETWEEN, TABLES
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release import renamed
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.selection import commits_fingerprint
from doxtrend.pipeline.store.table_folder import TableFolder

_NOT_READ = "they were not read. `doxtrend run` does that while the source is there"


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
    """A table or column that an older doxtrend did not store is empty, or NULL."""
    rows = [stored.read(name)] if stored and name in stored.rows else []
    return pl.concat([TABLES[stem or name].frame(), *rows], how="diagonal")
