"""The figures of one release that need no other release."""

import polars as pl

from doxtrend.pipeline.figures.gaps import find_gaps
from doxtrend.pipeline.figures.metrics import analyse
from doxtrend.pipeline.figures.sizes import sized_release
from doxtrend.pipeline.ingest.doxygen.readers.registry import FORMATS, shows_every_file
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.system.digests import number_of

_CARRIED_FACTS = ("doxygen_version", "evidence", "commit", "version", "generated_at")


def measure(job: Job) -> Made:
    release, sized = sized_release(job)
    analysis = analyse(release, sized)
    read = release.tables
    findings = list(map(Diagnostic._make, read["diagnostics"].drop("severity").rows()))
    tables = {
        "files": _files(release),
        "includes": read["includes"],
        "inactive_includes": read["inactive_includes"],
        "possible_includes": read["possible_includes"],
        **analysis.tables,
    }
    facts = {name: release.facts.get(name) for name in _CARRIED_FACTS} | analysis.facts
    return Made(tables, [*findings, *find_gaps(release, analysis)], facts)


def _files(release: ScopedRelease) -> pl.DataFrame:
    """With what sql/internal/include_differences.sql must know of each file's evidence."""
    rows = release.tables["listings"].rows()
    wholes = {path: number_of(whole) for path, whole, _ in rows}
    contents = wholes | {path: number_of(bare) for path, _, bare in rows if bare is not None}
    wholes = {} if release.facts["strips_comments"] else wholes
    files = release.tables["files"]
    unnaming = [name for name, format in FORMATS.items() if not format.names_externals]
    return files.with_columns(
        content=pl.Series([contents.get(path) for path in files["path"]], dtype=pl.Int64),
        whole_content=pl.Series([wholes.get(path) for path in files["path"]], dtype=pl.Int64),
        is_from_boxes=pl.col("evidence").is_in(unnaming),
        shows_every_file=shows_every_file(release.facts["evidence"]),
    )
