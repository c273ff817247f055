"""What the UI shows of a materialisation: counts, figures to plot, and previews."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import dagster as dg
import polars as pl

from doxtrend.pipeline.store.bundle import Bundle
from doxtrend.pipeline.text import markdown_code
from doxtrend.pipeline.warehouse.checks import CHECKS
from doxtrend.pipeline.warehouse.overview import PREVIEW_ROWS
from doxtrend.pipeline.warehouse.schema import Table

_MOST_RELEASES = 200


def release_metadata(table: Table, bundle: Bundle) -> dict[str, Any]:
    names = {column.name for column in table.columns[2:] if not column.type.endswith("[]")}
    frame = bundle.read(table.name, *(name for name in bundle.columns(table.name) if name in names))
    figures: dict[str, Any] = {}
    if table.name == "include_depth":
        figures = frame.select(max_depth=pl.max("depth"), mean_depth=pl.mean("depth")).row(
            0, named=True
        )
    if table.name in ("include_depth", "header_impact"):
        figures["build_cost"] = bundle.facts["build_cost"]
    if table.name == "files":
        figures["coverage"] = bundle.facts["coverage"]
    if table.preview_order:
        frame = frame.sort(
            table.preview_order, descending=True, nulls_last=True, maintain_order=True
        )
    return {
        "dagster/partition_row_count": len(frame),
        **{name: value for name, value in figures.items() if value is not None},
        "preview": _markdown(frame.head(PREVIEW_ROWS).to_dicts()),
    }


def table_metadata(table: Table, overview: Mapping[str, Any]) -> dict[str, Any]:
    described = overview["tables"][table.name]
    return {
        "dagster/row_count": sum(release["rows"] for release in described["counts"]),
        "rows_per_release": _markdown(described["counts"][-_MOST_RELEASES:]),
        "preview": _markdown(described["preview"]),
    }


def check_results(
    broken: Mapping[str, Sequence[Mapping[str, Any]]],
) -> Iterator[dg.AssetCheckResult]:
    """The blocking checks come last, since Dagster stops at one that fails."""
    for check in sorted(CHECKS, key=lambda check: (check.is_blocking, bool(broken[check.name]))):
        yield dg.AssetCheckResult(
            check_name=check.name,
            passed=not broken[check.name],
            severity=dg.AssetCheckSeverity.ERROR if check.is_error else dg.AssetCheckSeverity.WARN,
            metadata={"examples": _markdown(broken[check.name])} if broken[check.name] else {},
        )


def _markdown(rows: Sequence[Mapping[str, Any]]) -> dg.MarkdownMetadataValue:
    if not rows:
        return dg.MetadataValue.md("No rows.")
    lines = [
        list(rows[0]),
        ["---"] * len(rows[0]),
        *([_cell(v) for v in row.values()] for row in rows),
    ]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return (
        markdown_code(value) if isinstance(value, str) else "NULL" if value is None else str(value)
    )
