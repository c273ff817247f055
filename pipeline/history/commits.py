"""The stored commits of a step between releases, under the paths that the history uses."""

from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.commits.attribution import ADDED, REMOVED
from doxtrend.pipeline.commits.tracing import SCHEMAS
from doxtrend.pipeline.history.measure import Placed, keyed
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release import diagnostics_table, renamed
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder

PLACED_SCHEMAS = SCHEMAS | {"commit_diagnostics": dict(diagnostics_table([]).schema)}

_NOT_READ = "they were not read. `doxtrend run` does that while the source is there"


class CommitsJob(NamedTuple):
    old: Placed
    new: Placed
    stored: TableFolder | None


def place_commits(job: CommitsJob) -> PackedTables:
    old, new, stored = job
    tables = {
        name: stored.read(name) if stored else pl.DataFrame(schema=schema)
        for name, schema in SCHEMAS.items()
    }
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
    tables["commit_diagnostics"] = diagnostics_table(findings)
    return PackedTables.of(keyed(new.key, tables), {})
