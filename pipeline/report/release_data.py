"""What the report shows of one release. static/types.d.ts describes it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from doxtrend.pipeline.advice.question import best_advice, unjudged
from doxtrend.pipeline.answers.comparison import COMMIT, include_origins
from doxtrend.pipeline.answers.hotspots import hotspots
from doxtrend.pipeline.answers.selection import key_of, release_facts
from doxtrend.pipeline.answers.weights import missing_weights, unweighed_externals
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.terminal.sections import spelled

Columns = dict[str, Sequence[Any]]  # Lists of columns pack smaller than rows.

_MOST_HOTSPOTS, _MOST_ADVICE = 20, 50
_HISTORY = (
    *("file_id", "path", "status", "is_changed", "is_code_changed", "lines_changed", "commits"),
    *("rebuild_cost", "rebuild_bytes", "expanded_lines", "expanded_bytes"),
)


def release_data(connection: Connection, facts: Row) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns a release's part in the history of each file, and the rest of its data."""
    key = ReleaseKey(facts["project"], facts["release"])

    def of_release(query: str) -> list[Row]:
        return rows(connection, query, **key._asdict())

    query = sql_text("queries", "report_files")
    files = columns(connection, query, **key._asdict())
    query = f"select * exclude (project, release) from external_headers {OF_RELEASE} order by name"
    externals = columns(connection, query, **key._asdict())
    own = {path: node for node, path in enumerate(files["path"])}
    outside = {name: node for node, name in enumerate(externals["name"], len(own))}
    files["deepest_next"] = [own.get(path) for path in files["deepest_next"]]
    history = {
        "files": {name: files[name] for name in _HISTORY},
        "externals": {name: externals[name] for name in ("name", "units", "added_bytes")},
    }
    advice = best_advice(connection, facts, _MOST_ADVICE)
    most_hotspots = _MOST_HOTSPOTS if facts["build_cost"] else 0
    detail = {
        "files": {name: column for name, column in files.items() if name not in _HISTORY},
        "externals": externals,
        **_graph(connection, facts, own, outside),
        "hotspots": hotspots(connection, facts, most_hotspots),
        "companions": columns(
            connection, sql_text("queries", "report_companions"), **key._asdict()
        ),
        "remedies": [remedy._asdict() for remedy in advice.remedies],
        **advice.for_the_report,
        **_places(connection, facts),
        "components": of_release(f"from components {OF_RELEASE} order by position"),
        "component_dependencies": of_release(
            f"from component_dependencies {OF_RELEASE} order by all"
        ),
        "component_notes": [
            row["note"] for row in of_release(sql_text("queries", "architecture_notes"))
        ],
        "violations": [
            (row["includer"], spelled(row))
            for row in of_release(f"from violations {OF_RELEASE} order by all")
        ],
        "findings": of_release(sql_text("queries", "report_findings")),
        "caveat": facts["caveat"],
        "bytes_note": facts["missing_bytes"] or unweighed_externals(connection, facts),
        "missing_weights": missing_weights(connection, facts),
        "advice_note": unjudged(connection, facts),
    }
    return history, detail


def _graph(
    connection: Connection, facts: Row, own: dict[str, int], outside: dict[str, int]
) -> dict[str, Any]:
    """Returns the edges. `own` and `outside` have the node of each file and each external."""
    release = {name: facts[name] for name in ("project", "release")}
    edges: Columns = columns(connection, sql_text("queries", "priced_includes"), **release)
    ends = list(zip(edges["includer"], edges["included"], edges.pop("is_external"), strict=True))
    edges["includer"] = [own[includer] for includer, _, _ in ends]
    edges["included"] = [(outside if is_external else own)[name] for _, name, is_external in ends]
    # Many includes came together, so each names its origin by a number.
    numbers: dict[tuple[object, ...], int] = defaultdict(lambda: len(numbers))
    fields, origins = ("since", "is_real", *COMMIT), include_origins(connection, facts)
    edges["origin"] = [
        numbers[tuple(origins[edge][name] for name in fields)] if edge in origins else None
        for edge in ends
    ]
    edge_numbers, untaken = {edge: n for n, edge in enumerate(ends)}, defaultdict(list)
    query = f"select * exclude (project, release) from internal.untaken_includes {OF_RELEASE}"
    for row in rows(connection, f"{query} order by all", **release):
        edge = row["includer"], row["included"], row["is_external"]
        untaken[own[row["path"]]].append(edge_numbers.get(edge))
    return {
        "edges": edges,
        "origins": [dict(zip(fields, origin, strict=True)) for origin in numbers],
        "untaken": untaken,
    }


def _places(connection: Connection, facts: Row) -> dict[str, Any]:
    """What each directory, target, component, owner and unit costs, for the treemap."""
    key, measure, previous = key_of(facts), _measure(facts), facts["previous_release"]
    before = previous and release_facts(connection, key._replace(release=previous))
    if not before or _measure(before) != measure or facts["is_change_unknown"]:
        previous = None
    query = sql_text("queries", "report_places")
    found = columns(connection, query, **key._asdict(), previous=previous, measure=measure or "")
    return {"places": found, "place_measure": measure}


def _measure(facts: Row) -> str | None:
    if facts["build_bytes"] is not None:
        return "bytes"
    return None if facts["build_cost"] is None else str(facts["cost_unit"])


def columns(connection: Connection, query: str, **parameters: object) -> Columns:
    result = connection.execute(query, parameters)
    names, found = [column[0] for column in result.description], result.fetchall()
    return dict(zip(names, zip(*found, strict=True) if found else [()] * len(names), strict=True))
