"""One release as it was read, before any scope or model applies. The store holds just this."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl

from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.model.tables import Tables

PATH_COLUMNS = ("path", "includer")
SCHEMAS = {name: table.schema for name, table in Tables(__file__).items()}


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
    rows = {(code, path and _valid(path), _valid(message)) for code, path, message in diagnostics}
    return table_of("diagnostics", list(rows)).sort("code", "path", "message")


def _valid(text: str) -> str:
    """Escapes what is not UTF-8, as a file name on disk may be."""
    return text.encode(errors="backslashreplace").decode()


def keyed(key: ReleaseKey, tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    columns = [pl.lit(value, pl.String).alias(name) for name, value in key._asdict().items()]
    return {name: table.select(*columns, pl.all()) for name, table in tables.items()}
