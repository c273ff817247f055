"""One release as it was read, before any scope or model applies. The store holds just this."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl

from doxtrend.pipeline.model.diagnostics import SEVERITIES, Diagnostic
from doxtrend.pipeline.model.release_key import ReleaseKey

_TEXT, _INTEGER, _FLAG = pl.String(), pl.Int64(), pl.Boolean()

PATH_COLUMNS = ("path", "includer")

# To store a further fact, add its column or table here. Older releases have it as NULL or empty.
SCHEMAS: dict[str, dict[str, pl.DataType]] = {
    "files": {
        "path": _TEXT,
        "lines": _INTEGER,
        "code_bytes": _INTEGER,
        "code_digest": _INTEGER,
        "is_unit": _FLAG,  # NULL unless the build's own list of units was given.
        "evidence": _TEXT,  # NULL where its includes are not fully known.
        "is_certain": _FLAG,
        "unnamed_externals": _INTEGER,  # Maps count externals without naming them.
        "are_externals_named": _FLAG,
        "is_path_guessed": _FLAG,
        "language": _TEXT,  # As in cpp/dialects.py. NULL unless it was walked as a unit.
        "cmake_path": _TEXT,  # As builds/cmake.py spells it. NULL for Doxygen's output.
        "weights": _TEXT,  # It names the row of `weights` for its externals, if it has one.
    },
    "includes": {
        "includer": _TEXT,
        "included": _TEXT,
        "is_external": _FLAG,
        "evidence": _TEXT,
        "is_inferred": _FLAG,
        "is_doubtful": _FLAG,
        "line": _INTEGER,
        "spelled": _TEXT,
        "is_quoted": _FLAG,
        "is_conditional": _FLAG,
        "pragma": _TEXT,
    },
    "inactive_includes": {
        "includer": _TEXT,
        "included": _TEXT,
        "line": _INTEGER,
        "is_external": _FLAG,
    },
    # The includes that a real build may have, besides those that were read.
    "possible_includes": {
        "includer": _TEXT,
        "included": _TEXT,
        "is_external": _FLAG,
        "line": _INTEGER,
        "spelled": _TEXT,
        "cause": _TEXT,
    },
    # No unit comes to the directives on these lines.
    "skipped_directives": {"path": _TEXT, "lines": pl.List(_INTEGER)},
    "generated_files": {"path": _TEXT},
    "listings": {"path": _TEXT, "digests": pl.Binary(), "undocumented_digests": pl.Binary()},
    "names": {"path": _TEXT, "names": _TEXT},  # As cpp/stored_names.py writes them.
    "feature_macros": {"path": _TEXT, "macro": _TEXT},  # The file defines it, in some branch.
    "iwyu_pragmas": {"path": _TEXT, "pragma": _TEXT, "argument": _TEXT},
    "scan_faults": {"path": _TEXT, "cause": _TEXT, "traceback": _TEXT},
    "unit_targets": {
        "path": _TEXT,
        "target": _TEXT,
        "times": _INTEGER,  # The target compiles it this often.
        "weights": _TEXT,
        "is_same_code": _FLAG,  # It is NULL unless the build compiles the unit several times.
    },
    # In this target, the unit loads this header precompiled.
    "precompiled_headers": {
        "path": _TEXT,
        "target": _TEXT,
        "included": _TEXT,
        "is_external": _FLAG,
    },
    # What the build's compiler has told of externals, as a language of weights/profile.py.
    "weights": {"name": _TEXT, "language": _TEXT},
    # The files of libraries. The number of each is that of its row.
    "library_files": {
        "name": _TEXT,
        "includes": pl.List(_INTEGER),
        "standard_headers": pl.List(_TEXT),  # It includes these itself.
        "names": _TEXT,
        "macros": _TEXT,  # These are names too, of the macros that the project may use.
    },
    # The externals, and the other headers of their libraries that a project may include.
    "library_headers": {"name": _TEXT, "file": _INTEGER, "leans_on": pl.List(_INTEGER)},
    # Every source of the build's targets. The path is NULL for one that was not read.
    "target_sources": {
        "target": _TEXT,
        "path": _TEXT,
        "cmake_path": _TEXT,
        "is_cpp": _FLAG,
        "has_own_flags": _FLAG,
        "flags": _TEXT,  # Sources with the same digest here have the same flags.
    },
    # The includes that only other units take, in the files that this unit reads. The target is
    # NULL for the unit as a whole, and set in further rows for a unit of several targets.
    "untaken_includes": {
        "path": _TEXT,
        "target": _TEXT,
        "includer": _TEXT,
        "included": _TEXT,
        "is_external": _FLAG,
    },
    # What a file's own include graph shows, for when the edges cannot tell it.
    "own_graphs": {"path": _TEXT, "reach": pl.List(_TEXT), "depth": _INTEGER, "is_whole": _FLAG},
    "diagnostics": dict.fromkeys(("severity", "code", "path", "message"), _TEXT),
    # Figures that an older store kept without all that they come from. See store/migrations.py.
    "kept_figures": {
        "path": _TEXT,
        "is_unit": _FLAG,
        "depth": _INTEGER,
        "transitive_includes": _INTEGER,
        "expanded_lines": _INTEGER,
        "transitive_includers": _INTEGER,
        "units": _INTEGER,
        "rebuild_cost": _INTEGER,
    },
}


@dataclass
class Release:
    tables: dict[str, pl.DataFrame]
    facts: dict[str, Any]

    def __post_init__(self) -> None:
        self.tables = {name: _conformed(self.tables.get(name), name) for name in SCHEMAS}


def _conformed(table: pl.DataFrame | None, name: str) -> pl.DataFrame:
    if table is None:
        return _empty(name)
    if table.columns == list(SCHEMAS[name]):
        return table
    lacking = {c: pl.lit(None, kind) for c, kind in SCHEMAS[name].items() if c not in table}
    return table.with_columns(**lacking).select(*SCHEMAS[name])


@cache
def _empty(name: str) -> pl.DataFrame:
    return pl.DataFrame(schema=SCHEMAS[name])


def table_of(name: str, rows: list[tuple[Any, ...]]) -> pl.DataFrame:
    return pl.DataFrame(rows, SCHEMAS[name], orient="row")


def renamed(table: pl.DataFrame, final: dict[str, str]) -> pl.DataFrame:
    """Returns the table with each path of a project file replaced by its final one."""
    columns = [pl.col(name).replace(final) for name in PATH_COLUMNS if name in table]
    if "included" in table:
        included = pl.col("included")
        columns.append(pl.when("is_external").then(included).otherwise(included.replace(final)))
    if "reach" in table:
        columns.append(pl.col("reach").list.eval(pl.element().replace(final)))
    return table.with_columns(columns)


def diagnostics_table(diagnostics: list[Diagnostic]) -> pl.DataFrame:
    rows = {
        (SEVERITIES[code], code, path and _valid(path), _valid(message))
        for code, path, message in diagnostics
    }
    return table_of("diagnostics", list(rows)).sort("code", "path", "message")


def _valid(text: str) -> str:
    """A file name on disk need not be UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def keyed(key: ReleaseKey, tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    columns = [pl.lit(value, pl.String).alias(name) for name, value in key._asdict().items()]
    return {name: table.select(*columns, pl.all()) for name, table in tables.items()}
