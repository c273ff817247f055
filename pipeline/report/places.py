"""What each directory, target and unit of a release costs, for the report's treemap."""

from typing import Any

from doxtrend.pipeline.answers.selection import release_facts
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.columns import columns


def places(connection: Connection, facts: Row, nodes: dict[str, int]) -> dict[str, Any]:
    """`nodes` has the number by which the page knows each file."""
    key, measure = ReleaseKey(facts["project"], facts["release"]), _measure(facts)
    previous = facts["previous_release"]
    if previous and _measure(release_facts(connection, key._replace(release=previous))) != measure:
        previous = None
    if facts["is_change_unknown"]:
        previous = None
    query = sql_text("queries", "report_places")
    found = columns(connection, query, **key._asdict(), previous=previous, measure=measure or "")
    query = f"select target, list(path order by path) as paths from unit_targets {OF_RELEASE}"
    targets = rows(connection, f"{query} group by 1 order by 1", **key._asdict())
    return {
        "places": found,
        "place_measure": measure,
        "target_units": [(one["target"], [nodes[p] for p in one["paths"]]) for one in targets],
    }


def _measure(facts: Row) -> str | None:
    if facts["build_bytes"] is not None:
        return "bytes"
    return None if facts["build_cost"] is None else str(facts["cost_unit"])
