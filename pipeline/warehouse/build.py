"""Filling a new DuckDB file from the store, through the models in sql/."""

import glob
import tempfile
from pathlib import Path

import polars as pl

from doxtrend.pipeline.diagnostics import SEVERITIES, Diagnostic
from doxtrend.pipeline.history.timeline import Step, origins
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.warehouse.database import Connection, sql_text
from doxtrend.pipeline.warehouse.schema import MACROS, TABLES, Table

_ORIGINS = {"project": pl.String, "path": pl.String, "ordinal": pl.Int64, "origin": pl.String}
_FACTS = {
    "doxygen_version": pl.String(),
    "evidence": pl.List(pl.String),
    "cost_unit": pl.String(),
    "coverage": pl.Float64(),
    "is_exact": pl.Boolean(),
    "build_cost": pl.Int64(),
}


def fill(
    connection: Connection,
    timelines: list[list[Step]],
    errors: list[tuple[ReleaseKey, Diagnostic]],
    scratch: Path,
) -> None:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        if timelines:
            _stage(connection, timelines, Path(folder))
        connection.begin()
        for table in TABLES.values():
            connection.execute(_definition(table))
            if timelines:
                connection.execute(
                    f"insert into {table.name} by name {sql_text('tables', table.name)}"
                )
        for key, (code, path, message) in errors:
            values = [*key, SEVERITIES[code], code, path, message]
            connection.execute("insert into diagnostics values (?, ?, ?, ?, ?, ?)", values)
        for name, description in MACROS.items():
            connection.execute(sql_text("macros", name))
            connection.execute(f"comment on macro table {name} is {_literal(description)}")
        connection.commit()


def _definition(table: Table) -> str:
    """Without a primary key, which would double the build time: checks.py covers keys."""
    columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
    return ";".join(
        [
            f"create table {table.name} ({columns})",
            f"comment on table {table.name} is {_literal(table.description)}",
            *(
                f'comment on column {table.name}."{column.name}" is {_literal(column.description)}'
                for column in table.columns
            ),
        ]
    )


def _literal(text: str) -> str:
    """COMMENT takes no parameters. Only the schema's own text comes here."""
    return "'" + text.replace("'", "''") + "'"


def _stage(connection: Connection, timelines: list[list[Step]], folder: Path) -> None:
    """The models read each kind of Parquet file through a view named stored_<kind>."""
    steps = [step for timeline in timelines for step in timeline]
    files: dict[str, list[Path]] = {}
    for step in steps:
        for bundle in (step.release, step.comparison):
            for name in bundle.rows:
                files.setdefault(name, []).append(bundle.path(name))
    releases = pl.DataFrame(
        [
            (*s.key, s.ordinal, s.previous, *(s.release.facts[name] for name in _FACTS))
            for s in steps
        ],
        pl.Schema(
            {
                "project": pl.String(),
                "release": pl.String(),
                "ordinal": pl.Int64(),
                "previous_release": pl.String(),
                **_FACTS,
            }
        ),
        orient="row",
    )
    moves = [origin for timeline in timelines for origin in origins(timeline)]
    frames = {"releases": releases, "origins": pl.DataFrame(moves, _ORIGINS, orient="row")}
    for name, frame in frames.items():
        files[name] = [folder / f"{name}.parquet"]
        with files[name][0].open("wb") as file:
            frame.write_parquet(file)
    for name, paths in files.items():
        connection.execute(f"set variable {name}_paths = ?", [[glob.escape(str(p)) for p in paths]])
        connection.execute(
            f"create temporary view stored_{name} as"
            f" from read_parquet(getvariable('{name}_paths'), hive_partitioning = false)"
        )
