"""Bringing a stored release from an older format to the current one.

A new column or table needs no step here: release.py gives older releases NULL for it. A step is
for what changes its meaning or place. docs/architecture.md has the formats.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from doxtrend.pipeline.cpp.words import DIALECT_MACROS
from doxtrend.pipeline.store.table_folder import PackedTables, TableFolder
from doxtrend.pipeline.system.digests import digest

if TYPE_CHECKING:
    import polars as pl

    from doxtrend.pipeline.model.release import Release

FORMAT_VERSION = 3

Tables = dict[str, "pl.DataFrame"]
ReleaseFacts = dict[str, Any]

# Outside this module, what format 1 had computed is known as a release's kept figures.
_STORED_TABLES, _STORED_FACTS = {"kept_figures": "format_1_figures"}, {"kept_figures": "format_1"}
_NEW_NAMES = dict.fromkeys(("format_1_figures", "format_1"), "kept_figures")
_DERIVED_FINDINGS = ["no_include_evidence", "incomplete_includes", "missing_listings"]
_DERIVED_FACTS = ("cost_unit", "is_exact", "build_cost", "scope")


def load_release(stored: TableFolder, *only: str) -> "Release":
    """Loads a release in the current format. With `only`, the other tables are empty."""
    from doxtrend.pipeline.model.release import Release

    is_current = stored.format == FORMAT_VERSION
    is_whole = not only or not is_current
    names = [name for name in stored.rows if is_whole or _NEW_NAMES.get(name, name) in only]
    tables, facts = {name: stored.read(name) for name in names}, stored.facts
    for version in range(stored.format, FORMAT_VERSION):
        tables, facts = _STEPS[version](tables, facts)
    return Release(
        {_NEW_NAMES.get(name, name): table for name, table in tables.items()},
        {_NEW_NAMES.get(name, name): fact for name, fact in facts.items()},
    )


def pack_release(release: "Release") -> PackedTables:
    tables = {name: table for name, table in release.tables.items() if len(table)}
    files = release.tables["files"]
    # Enough to tell a poorer copy, and for `status`, without opening a table.
    counts = {"coverage": files["evidence"].count() / len(files), "listed": files["lines"].count()}
    facts = {_STORED_FACTS.get(name, name): fact for name, fact in release.facts.items()}
    return PackedTables.of({_STORED_TABLES.get(n, n): t for n, t in tables.items()}, facts | counts)


def _from_format_1(tables: Tables, facts: ReleaseFacts) -> tuple[Tables, ReleaseFacts]:
    """Converts format 1, which had cut each release to its scope and stored its metrics."""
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


def _from_format_2(tables: Tables, facts: ReleaseFacts) -> tuple[Tables, ReleaseFacts]:
    """Converts format 2, which had the feature macros only among the names."""
    from doxtrend.pipeline.model.release import table_of

    files = tables["names"]["path", "names"].rows() if "names" in tables else []
    rows = [(p, m) for p, names in files for m in DIALECT_MACROS if f'["{m}","macro"' in names]
    return tables | {"feature_macros": table_of("feature_macros", rows)}, facts


def scope_of_kept_figures(stored: TableFolder) -> str | None:
    """The digest of its scope, for a release that has not been read again since format 1."""
    facts = stored.facts if stored.format == 1 else stored.facts.get("format_1")
    return str(facts["scope"]) if facts else None


def is_made_from(stored: TableFolder, fingerprint: str) -> bool:
    """Whether the release was read from the input that has this fingerprint."""
    if scope := scope_of_kept_figures(stored):
        return stored.fingerprint == digest(fingerprint, scope, 1)
    return bool(stored.origin.get("input") == fingerprint)


_STEPS: dict[int, Callable[[Tables, ReleaseFacts], tuple[Tables, ReleaseFacts]]] = {
    1: _from_format_1,
    2: _from_format_2,
}
