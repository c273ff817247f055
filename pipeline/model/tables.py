"""Reading the declarations of tables. The DDL, checks, assets and docs all follow from those.

The file tables.sql beside a step declares its tables. A comment above a table or a column is its
description, and one that starts with `Dagster:` tells how its asset appears. A table in the schema
`internal` is private. One in `staged` only carries a step's rows to the models, and is not kept.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import polars as pl

_TABLE = re.compile(r"((?:--.*\n)*)create table ([\w.]+) \(\n((?:.+\n)*?)\);")
_COLUMN = re.compile(r"((?: +--.*\n)*) +(\w+) ([\w\[\]]+),?\n")
_KEY = re.compile(r"primary key \((.*)\)")
_ASSET = re.compile(r"-- Dagster: group (\w+)(; partitioned)?(?:; preview by (.*))?\n")
_RELEASE = {
    "project": "The project's name in doxtrend.toml.",
    "release": "The release's name, as text.",
}

Rows = Iterable[Sequence[object]]


class Column(NamedTuple):
    name: str
    type: str
    description: str

    @property
    def polars_type(self) -> "pl.DataType":
        import polars as pl  # Queries start faster without it.

        types = {"VARCHAR": pl.String(), "BIGINT": pl.Int64(), "DOUBLE": pl.Float64()}
        types |= {"BOOLEAN": pl.Boolean(), "TIMESTAMP": pl.Datetime(), "DATE": pl.Date()}
        plain = (types | {"BLOB": pl.Binary()})[self.type.removesuffix("[]")]
        return pl.List(plain) if self.type.endswith("[]") else plain


class Table(NamedTuple):
    name: str
    columns: tuple[Column, ...]
    description: str
    key: tuple[str, ...]
    group: str
    is_per_release: bool  # The table's asset is partitioned by release.
    preview_order: str  # This is an SQL clause.
    folder: Path  # The folder has the table's declaration, and its model unless that is in sql/.

    @property
    def stem(self) -> str:
        """A step gives its rows under this name, and the models read them as stored_<stem>."""
        return self.name.rpartition(".")[2]

    @property
    def full_schema(self) -> "dict[str, pl.DataType]":
        return {one.name: one.polars_type for one in self.columns}

    @property
    def schema(self) -> "dict[str, pl.DataType]":
        """The columns that a step gives, which are all but the project and the release."""
        return {one.name: one.polars_type for one in self.columns if one.name not in _RELEASE}

    def frame(self, rows: Rows = ()) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(list(rows), self.schema, orient="row")


class Tables(dict[str, Table]):
    """The tables in the tables.sql beside a module, by their stems."""

    def __init__(self, module: str) -> None:
        path = Path(module).with_name("tables.sql")
        for comment, name, body in _TABLE.findall(path.read_text(encoding="utf-8")):
            columns = (
                Column(column, kind.upper(), _RELEASE.get(column) or text_of_comment(about))
                for about, column, kind in _COLUMN.findall(body)
            )
            key = tuple(", ".join(_KEY.findall(body)).replace(",", " ").split())
            group, partitioned, order = next(iter(_ASSET.findall(comment)), ("", "", ""))
            asset, description = (
                (group, bool(partitioned), order),
                text_of_comment(_ASSET.sub("", comment)),
            )
            table = Table(name, tuple(columns), description, key, *asset, path.parent)
            self[table.stem] = table

    def frames(self, **rows: Rows) -> "dict[str, pl.DataFrame]":
        return {stem: self[stem].frame(some) for stem, some in rows.items()}


def text_of_comment(comment: str) -> str:
    return " ".join(line.strip().removeprefix("-- ") for line in comment.splitlines())
