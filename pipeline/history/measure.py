"""The figures of one release that need no other release."""

from typing import NamedTuple

import polars as pl

from doxtrend.pipeline.analysis.gaps import find_gaps
from doxtrend.pipeline.analysis.metrics import analyse
from doxtrend.pipeline.analysis.scope import Rebase, ScopedRelease, scoped
from doxtrend.pipeline.config.settings import Project
from doxtrend.pipeline.model.release import diagnostics_table
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.readers.registry import FORMATS, shows_every_file
from doxtrend.pipeline.store.migrations import load_release
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.digests import digest, number_of
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.weights.profile import load_profile

_CARRIED_FACTS = ("doxygen_version", "evidence", "released_at", "commit")


class Placed(NamedTuple):
    """A stored release, with all else that its tables depend on."""

    key: ReleaseKey
    stored: TableFolder
    rebase: Rebase
    settings: Project
    profile: str | None
    model: str

    @property
    def cache_key(self) -> str:
        return digest(self.model, self.key, self.stored.content_hash, self.rebase)

    def load(self, *only: str) -> ScopedRelease:
        return scoped(load_release(self.stored, *only), self.settings.scope, self.rebase)


def measure(placed: Placed) -> PackedTables:
    """Where the settings leave nothing to measure, the fact `problem` says so."""
    try:
        release = placed.load()
    except InputError as error:
        return PackedTables.of({}, {"problem": str(error)})
    analysis = analyse(release, load_profile(placed.profile))
    read = release.tables
    findings = [read["diagnostics"], diagnostics_table(list(find_gaps(release, analysis)))]
    tables = {
        "files": _files(release),
        "includes": read["includes"],
        "inactive_includes": read["inactive_includes"],
        "possible_includes": read["possible_includes"],
        **analysis.tables,
        "diagnostics": pl.concat(findings).sort("code", "path", "message"),
    }
    facts = {name: release.facts.get(name) for name in _CARRIED_FACTS} | analysis.facts
    return PackedTables.of(keyed(placed.key, tables), facts)


def keyed(key: ReleaseKey, tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    columns = [pl.lit(value, pl.String).alias(name) for name, value in key._asdict().items()]
    return {name: table.select(*columns, pl.all()) for name, table in tables.items()}


def _files(release: ScopedRelease) -> pl.DataFrame:
    """With what sql/internal/include_differences.sql must know of each file's evidence."""
    rows = release.tables["listings"].iter_rows()
    contents = {path: number_of(whole if bare is None else bare) for path, whole, bare in rows}
    files = release.tables["files"]
    unnaming = [name for name, format in FORMATS.items() if not format.names_externals]
    return files.with_columns(
        content=pl.Series([contents.get(path) for path in files["path"]], dtype=pl.Int64),
        is_from_boxes=pl.col("evidence").is_in(unnaming),
        shows_every_file=shows_every_file(release.facts["evidence"]),
    )
