"""Opening DuckDB so that it fetches nothing, and running the files in sql/."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.model.diagnostics import Diagnostic
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import DoxtrendError

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection
Row = dict[str, Any]

OF_RELEASE = "where project = $project and release = $release"

_SQL = Path(__file__).absolute().parents[2] / "sql"
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def sql_text(folder: str, name: str) -> str:
    return (_SQL / folder / f"{name}.sql").read_text(encoding="utf-8")


def has_sql(folder: str, name: str) -> bool:
    return (_SQL / folder / f"{name}.sql").exists()


def parsed_sql(query: str) -> str:
    """DuckDB's own tree of a query, as JSON."""
    ((tree,),) = _parser().execute("select json_serialize_sql(?)", [query]).fetchall()
    if tree.startswith('{"error":true'):
        raise ValueError(tree)
    return str(tree)


@cache
def _parser() -> Connection:
    return duckdb.connect(config=_OFFLINE | {"threads": 1})


def create_database(path: Path, threads: int | None) -> Connection:
    # DuckDB 1.x clients cannot open the default format of 2.0.
    config = {**_OFFLINE, "storage_compatibility_version": "v1.4.0"}
    # Joins run as written. Reordered, two tables may meet on project and release alone, which
    # pairs every file with every other.
    config["disabled_optimizers"] = "join_order"
    return _quiet(duckdb.connect(path, config=config | ({"threads": threads} if threads else {})))


def open_database(path: Path) -> Connection:
    """Opens a database read-only, and with no access to any other file."""
    config = {**_OFFLINE, "enable_external_access": False}
    return _quiet(duckdb.connect(path.resolve(), read_only=True, config=config))


def open_warehouse(home: Home) -> Connection:
    if not home.warehouse.exists():
        raise DoxtrendError(
            f"There is no warehouse in {home.root} yet."
            " Make one with `doxtrend run SOURCE` or `doxtrend demo`, or name another --home."
        )
    try:
        return open_database(home.warehouse)
    except duckdb.Error as error:
        if "lock" in str(error):
            remedy = "Another process has it open for writing: open it read-only there."
        else:
            remedy = "`doxtrend run` builds it again from the store."
        raise DoxtrendError(f"Cannot open {home.warehouse}. {remedy}\n{error}") from error


def rows(connection: Connection, query: str, **parameters: object) -> list[Row]:
    result = connection.execute(query, parameters or None)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def add_diagnostic(connection: Connection, key: tuple[str, str], found: Diagnostic) -> None:
    statement = "insert into diagnostics select $1, $2, internal.severity($3), $3, $4, $5"
    connection.execute(statement, [*key, *found])


def read_frame(
    connection: Connection, table: str, releases: Sequence[ReleaseKey] | None = None
) -> "pl.DataFrame":
    """Reads a table whole, or only the rows of some releases."""
    import polars as pl  # Queries start faster without it.

    found = connection.table(table)
    if releases is None:
        return pl.DataFrame(found)
    names = [duckdb.ConstantExpression(key.release) for key in releases]
    # DuckDB skips most of the table by the names alone, but two projects may share a name.
    is_named = duckdb.ColumnExpression("release").isin(*names) if names else "false"
    named = pl.DataFrame(found.filter(is_named))
    return named.filter(pl.format("{}@{}", "project", "release").is_in(list(map(str, releases))))


def _quiet(connection: Connection) -> Connection:
    connection.execute("set enable_progress_bar = false")
    return connection
