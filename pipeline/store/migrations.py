"""Bringing a stored release from an older format to the current one.

A new column or table needs no step here: release.py gives older releases NULL for it. A step is
for what changes its meaning or place. docs/architecture.md has the formats.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder

if TYPE_CHECKING:
    import polars as pl

    from doxtrend.pipeline.model.release import Release

FORMAT_VERSION = 2

Tables = dict[str, "pl.DataFrame"]
Facts = dict[str, Any]

_DERIVED_FINDINGS = ["no_include_evidence", "incomplete_includes", "missing_listings"]
_DERIVED_FACTS = ("cost_unit", "is_exact", "build_cost", "scope")


def load_release(stored: TableFolder, *only: str) -> "Release":
    """In the current format, whichever it is stored in. With `only`, the other tables are empty."""
    from doxtrend.pipeline.model.release import Release

    is_current = stored.format == FORMAT_VERSION
    names = [name for name in stored.rows if name in only or not only or not is_current]
    tables, facts = {name: stored.read(name) for name in names}, stored.facts
    for version in range(stored.format, FORMAT_VERSION):
        tables, facts = _STEPS[version](tables, facts)
    return Release(tables, facts)


def pack_release(release: "Release") -> PackedTables:
    tables = {name: table for name, table in release.tables.items() if len(table)}
    files = release.tables["files"]
    # Enough to tell a poorer copy, and for `status`, without opening a table.
    counts = {"coverage": files["evidence"].count() / len(files), "listed": files["lines"].count()}
    return PackedTables.of(tables, release.facts | counts)


def _from_format_1(tables: Tables, facts: Facts) -> tuple[Tables, Facts]:
    """Format 1 held a release within the scope of the time, with its metrics."""
    import polars as pl

    tables = {name: table.drop("project", "release") for name, table in tables.items()}
    files, includes = tables["files"], tables["includes"]
    named = includes.filter("is_external").group_by(path="includer").len()
    counted = files.join(named, on="path", how="left", maintain_order="left")
    unnamed = pl.col("direct_external") - pl.col("len").fill_null(0)
    figures = files.select("path", "is_unit")
    for name in ("include_depth", "header_impact"):
        figures = figures.join(tables[name].drop("is_exact"), on="path", how="left")
    kept = {
        "files": counted.with_columns(unnamed_externals=unnamed).drop("is_unit"),
        "includes": includes.drop("line", strict=False),
        "inactive_includes": tables["inactive_includes"],
        "listings": tables["listings"],
        "diagnostics": tables["diagnostics"].filter(~pl.col("code").is_in(_DERIVED_FINDINGS)),
        "format_1_figures": figures.sort("path"),
    }
    carried = {name: value for name, value in facts.items() if name not in _DERIVED_FACTS}
    return kept, carried | {"format_1": {name: facts[name] for name in _DERIVED_FACTS}}


def format_1_facts(stored: TableFolder) -> Facts | None:
    """What format 1 said of a release that has not been read again since."""
    return stored.facts if stored.format == 1 else stored.facts.get("format_1")


_STEPS: dict[int, Callable[[Tables, Facts], tuple[Tables, Facts]]] = {1: _from_format_1}
