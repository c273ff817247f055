"""How each table is filled, what it is made from, and the order that follows from that."""

import json
import re
from collections.abc import Iterator
from functools import cache
from graphlib import TopologicalSorter

from doxtrend.pipeline.database.connection import has_sql, parsed_sql, sql_text
from doxtrend.pipeline.model.tables import text_of_comment
from doxtrend.pipeline.warehouse.schema import INTERNAL_MACROS, INTERNAL_TABLES, TABLES

STORED = "stored"  # Stands for the cached tables of a release, where a model reads them.

_MACRO_HEAD = re.compile(r"create macro .*? as table", re.DOTALL)
_MODELS = {*TABLES, *INTERNAL_TABLES, *(f"internal.{name}" for name in INTERNAL_MACROS)}


def model_sql(name: str) -> str | None:
    """Returns the query that fills a table, or None if it is loaded as it was computed."""
    table = (TABLES | INTERNAL_TABLES).get(name)
    if table and (own := table.folder / f"{table.stem}.sql").exists():
        return own.read_text(encoding="utf-8")
    folder, _, stem = name.rpartition(".")
    return sql_text(folder or "tables", stem) if has_sql(folder or "tables", stem) else None


@cache
def inputs_of(name: str) -> frozenset[str]:
    """The public tables that a model reads, directly or through what is internal, and STORED."""
    return frozenset[str]().union(
        *(inputs_of(read) if read.startswith("internal.") else [read] for read in _reads(name))
    )


@cache
def _reads(name: str) -> list[str]:
    text = model_sql(name)
    if text is None:
        return [STORED]
    names = set(_names_in(json.loads(parsed_sql(_MACRO_HEAD.sub("", text))))) - {name}
    is_from_store = any(read.startswith(f"{STORED}_") for read in names)
    return [*sorted(names & _MODELS), STORED] if is_from_store else sorted(names & _MODELS)


def _names_in(node: object) -> Iterator[str]:
    """The tables and macros in DuckDB's tree of a query. A macro takes a table by its name."""
    if isinstance(node, dict):
        if name := node.get("table_name") or node.get("function_name"):
            schema = node.get("schema_name") or node.get("schema")
            yield f"{schema}.{name}" if schema else name
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _names_in(child)
    elif isinstance(node, str) and node.startswith("internal."):
        yield node


_ORDER = TopologicalSorter({name: _reads(name) for name in sorted(_MODELS)}).static_order()
BUILD_ORDER = tuple(name for name in _ORDER if name in TABLES or name in INTERNAL_TABLES)


def description_of_macro(name: str) -> str:
    """Returns the first comment in a public macro's file."""
    return text_of_comment(sql_text("macros", name).partition("\n\n")[0])
