"""What runs show of a build. It is kept beside the database, which a user may have locked."""

from typing import Any

from doxtrend.pipeline.answers.hotspots import hotspots
from doxtrend.pipeline.warehouse.database import Connection, rows
from doxtrend.pipeline.warehouse.schema import TABLES, Table

PREVIEW_ROWS = 10


def make_overview(connection: Connection) -> dict[str, Any]:
    tables = [table for table in TABLES.values() if not table.is_per_release]
    releases = rows(
        connection,
        "select * from releases join release_summary using (project, release)"
        " order by project, ordinal",
    )
    newest = {facts["project"]: facts for facts in releases}
    warnings = rows(
        connection,
        "select project, release, code, count(*) as findings,"
        " unnest(min({path: path, message: message}))"
        " from diagnostics join releases using (project, release) where severity = 'warning'"
        " group by project, ordinal, release, code order by project, ordinal, code",
    )
    return {
        "tables": {table.name: _describe(connection, table) for table in tables},
        "releases": releases,
        "hotspots": {
            name: hotspots(connection, facts, PREVIEW_ROWS) for name, facts in newest.items()
        },
        "warnings": warnings,
    }


def _describe(connection: Connection, table: Table) -> dict[str, Any]:
    placed = f"{table.name} as t left join releases as r using (project, release)"
    top = f't."{table.preview_order}" desc nulls last, ' if table.preview_order else ""
    key = ", ".join(f't."{name}"' for name in table.key)
    return {
        "counts": rows(
            connection,
            f"select project, release, count(*) as rows from {placed}"
            " group by project, release, r.ordinal order by project, r.ordinal, release",
        ),
        "preview": rows(
            connection,
            f"select t.* from {placed} order by r.ordinal desc, {top}{key} limit {PREVIEW_ROWS}",
        ),
    }
