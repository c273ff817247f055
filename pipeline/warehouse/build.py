"""Filling a DuckDB file with releases, through the models in sql/."""

import glob
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import polars as pl

from doxtrend.pipeline.database.connection import Connection, add_diagnostic, sql_text
from doxtrend.pipeline.figures.step import FIGURES
from doxtrend.pipeline.history.lost_includes import find_lost_includes
from doxtrend.pipeline.history.step import COMPARISON
from doxtrend.pipeline.model.tables import Table
from doxtrend.pipeline.steps.runner import Derived
from doxtrend.pipeline.store.selection import Errors
from doxtrend.pipeline.warehouse.models import BUILD_ORDER, description_of_macro, model_sql
from doxtrend.pipeline.warehouse.portable_macros import create_marker, portable_macro
from doxtrend.pipeline.warehouse.schema import (
    ADDED_RELEASES,
    ADVICE_TABLES,
    DECLARED,
    INTERNAL_MACROS,
    INTERNAL_TABLES,
    MACROS,
    TABLES,
)

_ALL_TABLES = TABLES | INTERNAL_TABLES
_ORIGINS = {"path": pl.String, "ordinal": pl.Int64, "origin": pl.String}


def create_schema(connection: Connection) -> None:
    connection.execute("create schema internal")
    connection.execute(";".join(map(_definition, _ALL_TABLES.values())))
    for name in ("scalars", "release_facts", *INTERNAL_MACROS):
        connection.execute(sql_text("internal", name))
    marker = create_marker(connection)
    for name in MACROS:
        connection.execute(portable_macro(name, marker))
        description = _literal(description_of_macro(name))
        connection.execute(f"comment on macro table {name} is {description}")


def delete_releases(connection: Connection, project: str, releases: Collection[str]) -> None:
    for name in _ALL_TABLES if releases else ():
        statement = f"delete from {name} where project = ? and list_contains(?, release)"
        connection.execute(statement, [project, list(releases)])


def add_releases(
    connection: Connection, releases: Sequence[Derived], first: int, scratch: Path
) -> None:
    """Adds the releases from the position `first` on. `releases` are all of a project's."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        _stage(connection, releases[first:], folder)
        moves = pl.DataFrame(list(origins(releases)), _ORIGINS, orient="row")
        _stage_frame(connection, "origins", moves, folder)
        for table in BUILD_ORDER:
            if table == "lost_includes":
                _stage_frame(connection, table, find_lost_includes(connection), folder)
                connection.execute(f"insert into {table} from stored_{table}")
            elif table != "project_summary":
                query = model_sql(table) or _loading(_ALL_TABLES[table])
                connection.execute(f"insert into {table} by name {query}")


def replace_advice(connection: Connection, releases: Sequence[Derived], scratch: Path) -> None:
    """Renews only the advice of releases that are there already. No other table depends on it."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        _stage(connection, releases, Path(name))
        for table in ADVICE_TABLES:
            connection.execute(f"delete from {table} where is_pending(project, release)")
            connection.execute(f"insert into {table} by name {_loading(_ALL_TABLES[table])}")
        of_advice = "where is_pending(project, release) and starts_with(code, 'advice_')"
        connection.execute(f"delete from diagnostics {of_advice}")
        query = f"from ({model_sql('diagnostics')}) {of_advice}"
        connection.execute(f"insert into diagnostics by name {query}")


def summarise_projects(connection: Connection) -> None:
    connection.execute("delete from project_summary")
    connection.execute(f"insert into project_summary by name {model_sql('project_summary')}")


def set_errors(connection: Connection, errors: Errors) -> None:
    connection.execute("delete from diagnostics where severity = 'error'")
    for key, error in errors:
        add_diagnostic(connection, key, error)


def _loading(table: Table) -> str:
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    return f"select {columns} from stored_{table.stem}"


def _definition(table: Table) -> str:
    """Returns a table's DDL. A primary key would double the build time, so checks.py has it."""
    columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
    creation = f"create table {table.name} ({columns})"
    if table.name not in TABLES:
        return creation
    comments = [f"comment on table {table.name} is {_literal(table.description)}"] + [
        f'comment on column {table.name}."{column.name}" is {_literal(column.description)}'
        for column in table.columns
    ]
    return ";".join([creation, *comments])


def _literal(text: str) -> str:
    """Quotes the schema's own text for COMMENT, which takes no parameters."""
    return "'" + text.replace("'", "''") + "'"


def _stage(connection: Connection, pending: Sequence[Derived], folder: Path) -> None:
    """The models read each kind of cached table through a view named stored_<kind>.

    The variables `project`, `releases` and `previous_releases` say which rows they are to make.
    """
    files: dict[str, list[Path]] = {}
    for tables in (tables for release in pending for tables in release.made.values()):
        for name in tables.rows:
            files.setdefault(name, []).append(tables.path(name))
    for name, paths in files.items():
        _stage_files(connection, name, paths)
    for table in (table for table in DECLARED if table.stem not in files):
        nulls = ", ".join(f'null::{column.type} as "{column.name}"' for column in table.columns)
        _stage_query(connection, table.stem, f"select {nulls} where false")
    schema = ADDED_RELEASES.full_schema
    facts = [
        {**one.made[FIGURES.name].facts, **one._asdict(), **one.key._asdict()}
        | {"previous_release": one.previous, "is_advised": one.advice_key is not None}
        for one in pending
    ]
    rows = [[one[name] for name in schema] for one in facts]
    _stage_frame(connection, "releases", pl.DataFrame(rows, schema, orient="row"), folder)
    connection.execute("set variable project = ?", [pending[0].key.project])
    connection.execute("set variable releases = ?", [[release.key.release for release in pending]])
    previous = [release.previous for release in pending]
    connection.execute("set variable previous_releases = ?::varchar[]", [previous])
    connection.execute(sql_text("internal", "is_pending"))


def _stage_frame(connection: Connection, name: str, frame: pl.DataFrame, folder: Path) -> None:
    with (folder / f"{name}.parquet").open("wb") as file:
        frame.write_parquet(file)
    _stage_files(connection, name, [folder / f"{name}.parquet"])


def _stage_files(connection: Connection, name: str, paths: list[Path]) -> None:
    connection.execute(f"set variable {name}_paths = ?", [[glob.escape(str(p)) for p in paths]])
    source = f"read_parquet(getvariable('{name}_paths'), hive_partitioning = false)"
    _stage_query(connection, name, f"from {source}")


def _stage_query(connection: Connection, name: str, query: str) -> None:
    connection.execute(f"create or replace temporary view stored_{name} as {query}")


def origins(releases: Sequence[Derived]) -> Iterator[tuple[str, int, str]]:
    """Yields a path, the ordinal from which it holds a renamed file, and that file's first path.

    A file that returns to its old path is the same file. One that takes the path of a renamed file
    is a new one.
    """
    # For each release: the origin of each path that has one, and the paths that renames have freed.
    states: dict[str | None, tuple[dict[str, str], set[str]]] = {None: ({}, set())}
    told: dict[str, str] = {}
    for release in releases:
        known, vacated = states[release.previous]
        if arrivals := release.made[COMPARISON.name].facts["arrivals"]:
            moved = {path: known.get(before, before) for path, before in arrivals if before}
            vacated = vacated | {before for _, before in arrivals if before}
            taken = (path for path, before in arrivals if not before and path in vacated)
            changes = moved | {path: f"{path}\n{release.key.release}" for path in taken}
            known, vacated = known | changes, vacated - changes.keys()
        states[release.key.release] = known, vacated
        # What a maintenance release has renamed does not hold for the next version in the order.
        for path in sorted({path for path, _ in known.items() ^ told.items()}):
            yield path, release.ordinal, known.get(path, path)
        told = known
