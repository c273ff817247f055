"""What the report shows of one release. static/types.d.ts describes it."""

from collections.abc import Sequence
from typing import Any

from doxtrend.pipeline.answers.cuts import best_cuts, unjudged
from doxtrend.pipeline.answers.hotspots import hotspots
from doxtrend.pipeline.answers.selection import caveat, missing_bytes, unweighed_externals
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.directories import directory_matrix
from doxtrend.pipeline.warehouse.database import OF_RELEASE, Connection, Row, rows, sql_text

MOST_CUTS = 50
_MOST_HOTSPOTS = 20
_MOST_EDITS = 30
_HISTORY = (
    *("file_id", "path", "status", "is_changed", "is_code_changed", "lines_changed"),
    *("rebuild_cost", "rebuild_bytes", "expanded_lines", "expanded_bytes"),
)


def release_data(connection: Connection, facts: Row) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its part in the history of each file, and the rest. Tables are lists of columns."""
    key = ReleaseKey(facts["project"], facts["release"])

    def of_release(query: str) -> list[Row]:
        return rows(connection, query, **key._asdict())

    files = _columns(connection, sql_text("queries", "report_files"), key)
    externals = _columns(
        connection,
        f"select * exclude (project, release) from external_headers {OF_RELEASE} order by name",
        key,
    )
    edges = _columns(connection, sql_text("queries", "priced_includes"), key)
    own = {path: node for node, path in enumerate(files["path"])}
    outside = {name: node for node, name in enumerate(externals["name"], len(own))}
    edges["includer"] = [own[path] for path in edges["includer"]]
    ends = zip(edges["included"], edges.pop("is_external"), strict=True)
    edges["included"] = [(outside if is_external else own)[name] for name, is_external in ends]
    files["deepest_next"] = [own.get(path) for path in files["deepest_next"]]
    cuts = best_cuts(connection, key, MOST_CUTS)
    history = {
        "files": {name: files[name] for name in _HISTORY},
        "externals": {name: externals[name] for name in ("name", "units", "added_bytes")},
    }
    detail = {
        "files": {name: column for name, column in files.items() if name not in _HISTORY},
        "externals": externals,
        "edges": edges,
        "hotspots": hotspots(connection, facts, _MOST_HOTSPOTS if facts["build_cost"] else 0),
        "cuts": [
            c | {"edits": c["edits"][:_MOST_EDITS], "edit_count": len(c["edits"])} for c in cuts
        ],
        "cut_count": of_release(f"select count(rank) as cuts from include_advice {OF_RELEASE}")[0][
            "cuts"
        ],
        "directories": directory_matrix(
            of_release(f"from directory_dependencies {OF_RELEASE} order by all")
        ),
        "findings": of_release(
            "select severity, code, count(*) as count,"
            " min(concat_ws(': ', path, message)) as example"
            f" from diagnostics {OF_RELEASE}"
            " group by 1, 2 order by severity = 'info', count desc, code"
        ),
        "caveat": caveat(facts),
        "bytes_note": missing_bytes(facts) or unweighed_externals(connection, key),
        "cuts_note": unjudged(connection, key),
    }
    return history, detail


def _columns(connection: Connection, query: str, key: ReleaseKey) -> dict[str, Sequence[Any]]:
    result = connection.execute(query, key._asdict())
    names, found = [column[0] for column in result.description], result.fetchall()
    return dict(zip(names, zip(*found, strict=True) if found else [()] * len(names), strict=True))
