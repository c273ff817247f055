"""The tables of a stored release."""

import polars as pl

from doxtrend.pipeline.analysis.metrics import Analysis
from doxtrend.pipeline.diagnostics import SEVERITIES, Diagnostic
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.normalise.release import Release
from doxtrend.pipeline.store.bundle import Payload

_LISTINGS = pl.Schema(
    {
        "path": pl.String,
        "digests": pl.Binary,
        "undocumented_digests": pl.Binary,
    }
)


def pack(key: ReleaseKey, release: Release, analysis: Analysis, scope_digest: str) -> Payload:
    listings = sorted(release.listings.items())
    tables = {
        "files": release.files,
        "includes": release.includes,
        "inactive_includes": release.inactive,
        **analysis.tables,
        "listings": pl.DataFrame(
            [(path, one.digests, one.undocumented_digests) for path, one in listings],
            _LISTINGS,
            orient="row",
        ),
        "diagnostics": diagnostics_table([*release.diagnostics, *analysis.diagnostics]),
    }
    facts = {
        "doxygen_version": release.doxygen_version,
        "evidence": release.evidence,
        "cost_unit": analysis.cost_unit,
        "coverage": analysis.coverage,
        "is_exact": analysis.is_exact,
        "build_cost": analysis.build_cost,
        "root": release.root,
        "is_root_stripped": release.is_root_stripped,
        "strips_comments": any(one.has_gaps for _, one in listings),
        "scope": scope_digest,
    }
    return Payload.of(keyed(key, tables), facts)


def keyed(key: ReleaseKey, tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    columns = [pl.lit(value, pl.String).alias(name) for name, value in key._asdict().items()]
    return {name: table.select(*columns, pl.all()) for name, table in tables.items()}


def diagnostics_table(diagnostics: list[Diagnostic]) -> pl.DataFrame:
    rows = {
        (SEVERITIES[code], code, path and _valid(path), _valid(message))
        for code, path, message in diagnostics
    }
    schema = dict.fromkeys(("severity", "code", "path", "message"), pl.String)
    return pl.DataFrame(list(rows), schema, orient="row").sort("code", "path", "message")


def _valid(text: str) -> str:
    """A file name on disk need not be UTF-8."""
    return text.encode(errors="backslashreplace").decode()
