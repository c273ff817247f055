"""How a table is declared. The DDL, comments, checks, assets and docs all follow from that."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import polars as pl

TEXT, TEXTS, INTEGER, REAL, FLAG = "VARCHAR", "VARCHAR[]", "BIGINT", "DOUBLE", "BOOLEAN"
INTEGERS = "BIGINT[]"


class Column(NamedTuple):
    name: str
    type: str
    description: str = ""


_RELEASE = (
    Column("project", TEXT, "The project's name in doxtrend.toml."),
    Column("release", TEXT, "The release's name, as text."),
)


class Table(NamedTuple):
    name: str
    columns: tuple[Column, ...]  # The project and the release come first.
    sql: Path | None = None  # Its model is in this file, and not in sql/.
    group: str = ""
    description: str = ""
    key: tuple[str, ...] = ()
    preview_order: str = ""  # This is an SQL clause.
    is_per_release: bool = False  # Its asset is partitioned.

    @property
    def stem(self) -> str:
        """A step gives its rows under this name, and the models read them as stored_<stem>."""
        return self.name.rpartition(".")[2]

    def frame(self, rows: Iterable[Sequence[object]] = ()) -> "pl.DataFrame":
        """The rows have neither the project nor the release."""
        import polars as pl  # Not at the top: queries start faster without it.

        types: dict[str, pl.DataType] = {TEXT: pl.String(), INTEGER: pl.Int64()}
        types |= {
            REAL: pl.Float64(),
            FLAG: pl.Boolean(),
            "TIMESTAMP": pl.Datetime(),
            "DATE": pl.Date(),
        }
        types |= {TEXTS: pl.List(pl.String), INTEGERS: pl.List(pl.Int64)}
        schema = {column.name: types[column.type] for column in self.columns[len(_RELEASE) :]}
        return pl.DataFrame(list(rows), schema, orient="row")


def public(
    name: str,
    group: str,
    purpose: str,
    grain: str,
    *columns: tuple[str, str, str],
    key: str = "",
    top: str = "",
    per_release: bool = False,
    sql: Path | None = None,
) -> Table:
    """`grain` completes "One row per ...", and `top` orders the preview in Dagster."""
    return Table(
        name,
        (*_RELEASE, *map(Column._make, columns)),
        sql,
        group,
        f"{purpose} One row per {grain}.",
        ("project", "release", *key.split()),
        top,
        per_release,
    )


def internal(name: str, /, **types: str) -> Table:
    """A private table of the warehouse, which its models and answers need."""
    return staged(name, **types)._replace(name=f"internal.{name}")


def staged(name: str, /, **types: str) -> Table:
    """A table that a step gives to the models, and that the warehouse does not keep."""
    return Table(f"staged.{name}", (*_RELEASE, *(Column(*one) for one in types.items())))


# Several tables have each of these columns.
PATH = ("path", TEXT, "The file's path, relative and with forward slashes.")
INCLUDER = ("includer", TEXT, "The path of the file that has the include.")
INCLUDED = ("included", TEXT, "The path of the project file that it includes.")
NAMED = ("included", TEXT, "A project file's path, or an external's name as spelled.")
IS_EXTERNAL = ("is_external", FLAG, "The included name is no project file.")
REBUILD_COST = (
    "rebuild_cost",
    INTEGER,
    "The expanded size of the units that are or reach it: what a change to it compiles again.",
)
EXTERNAL_NAME = ("included", TEXT, "The external's name as spelled.")
TARGET = ("target", TEXT, "Its name in the build. Else its units share their flags or language.")
CHANGE = ("change", TEXT, "added or removed. A renamed file goes by its new path.")
COMMIT = (
    (
        "commit",
        TEXT,
        "The commit in which it came or went. Only code from git has one.",
    ),
    ("commit_subject", TEXT, "The first line of that commit's message."),
)
ALL_KNOWN = ("is_exact", FLAG, "The includes of every file of the release are known for certain.")
ENDS = {"includer": TEXT, "included": TEXT, "is_external": FLAG}
