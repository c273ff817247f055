"""How each table is filled, in order, and what it is made from. The lineage comes from the SQL."""

import re
from functools import cache

from doxtrend.pipeline.warehouse.database import has_sql, sql_text
from doxtrend.pipeline.warehouse.schema import INTERNAL_TABLES, TABLES

STORED = "stored"  # Stands for the cached tables of a release, where a model reads them.

# Each comes after all that it reads. One without a file in sql/ is loaded as it was computed.
_FIRST = ("releases", "files", "includes", "include_depth", "header_impact")
_LAST = (
    "include_changes",
    "external_changes",
    "churn",
    "lost_includes",
    "include_cycles",
    "directory_dependencies",
    "hotspot_headers",
    "release_summary",
)
BUILD_ORDER = (
    *_FIRST,
    *(name for name in TABLES if name not in _FIRST + _LAST),
    *INTERNAL_TABLES,
    *_LAST,
)

_READ = re.compile(r"\b(?:from|join)\s+([\w.]+)|'(internal\.\w+)'")


def model_sql(name: str) -> str | None:
    folder, _, stem = name.rpartition(".")
    return sql_text(folder or "tables", stem) if has_sql(folder or "tables", stem) else None


@cache
def inputs_of(name: str) -> frozenset[str]:
    """The public tables that a model reads, directly or through what is internal, and STORED."""
    text = model_sql(name)
    found = set() if text else {STORED}
    for match in _READ.finditer(re.sub("--.*", "", text or "")):
        read = match[1] or match[2]
        if read.startswith("internal."):
            found |= inputs_of(read)
        elif read in TABLES or read.startswith(f"{STORED}_"):
            found.add(read if read in TABLES else STORED)
    return frozenset(found)
