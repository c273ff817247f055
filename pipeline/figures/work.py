"""The figures of one release that need no other release."""

from collections.abc import Iterator

import polars as pl

from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.figures.metrics import analyse
from doxtrend.pipeline.figures.sizes import sized_release
from doxtrend.pipeline.ingest.doxygen.readers.registry import FORMATS, shows_every_file
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.steps.step import Job, Made
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.system.digests import number_of
from doxtrend.pipeline.text.wording import counted

_CARRIED_FACTS = ("doxygen_version", "evidence", "commit", "version", "generated_at")

_MANY_UNITS = 0.1


def measure(job: Job) -> Made:
    release, sized = sized_release(job)
    analysis = analyse(release, sized)
    read = release.tables
    findings = list(map(Diagnostic._make, read["diagnostics"].rows()))
    tables = {
        "files": _files(release),
        "includes": read["includes"],
        "inactive_includes": read["inactive_includes"],
        "possible_includes": read["possible_includes"],
        **analysis.tables,
    }
    facts = {name: release.facts.get(name) for name in _CARRIED_FACTS} | dict(analysis.facts)
    if release.facts.get("is_from_source"):
        findings += _generated_includes(release, tables["external_headers"].sort("name"))
    return Made(tables, findings, facts)


def _files(release: ScopedRelease) -> pl.DataFrame:
    """Returns the files, with the facts on their evidence that include_differences.sql needs."""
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


def _generated_includes(release: ScopedRelease, externals: pl.DataFrame) -> Iterator[Diagnostic]:
    """Finds missing headers that are spelled like the project's own, and so may be generated."""
    includes = release.tables["includes"].with_columns(
        folder=pl.col("spelled").str.extract("^([^/]+)/")
    )
    own_folders = includes.filter(~pl.col("is_external"))["folder"].drop_nulls().implode()
    is_like_own = pl.col("is_quoted") | pl.col("folder").is_in(own_folders)
    names = set(includes.filter("is_external", is_like_own)["included"])
    names -= STANDARD_HEADERS | release.left_out
    units = int(release.tables["files"]["is_unit"].sum())
    widespread = externals.filter(pl.col("units") >= max(_MANY_UNITS * units, min(units, 2)))
    remedy = "--compile-commands finds it in a build"
    if release.facts.get("compilers"):
        remedy = "Run the build, and then read the release again"
    for name, reached in widespread.filter(pl.col("bytes").is_null())["name", "units"].rows():
        if name in names:
            message = (
                f"{name} is in no folder of the release, and {reached:,} of"
                f" {counted(units, 'unit')} reach it. It is probably generated, and counts as an"
                f" external. {remedy}."
            )
            yield Diagnostic("generated_include", name, message)
