"""What the report shows, from the warehouse."""

from collections import Counter
from typing import Any

from doxtrend.pipeline.answers.hotspots import hotspots
from doxtrend.pipeline.answers.selection import caveat, release_facts
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text

_HISTORY_RELEASES = 30
_MOST_DIRECTORIES = 20


def report_data(connection: Connection, key: ReleaseKey) -> dict[str, Any]:
    facts = release_facts(connection, key)
    place = {"project": key.project, "ordinal": facts["ordinal"]}
    query = sql_text("queries", "report_headers")
    details = {
        row["path"]: row for row in rows(connection, query, **place, releases=_HISTORY_RELEASES)
    }
    this_release = "where project = $project and release = $release"

    def of_release(columns: str, table: str, rest: str) -> list[Row]:
        return rows(
            connection, f"select {columns} from {table} {this_release} {rest}", **key._asdict()
        )

    paths = [row["path"] for row in of_release("path", "files", "order by path")]
    number = {path: position for position, path in enumerate(paths)}
    edges = of_release(
        "*", "include_costs", "order by added_cost desc nulls last, includer, included"
    )
    return {
        "project": key.project,
        "caveat": caveat(facts),
        "releases": rows(connection, sql_text("queries", "report_releases"), **place),
        "history_releases": _HISTORY_RELEASES,
        "headers": [row | details[row["path"]] for row in hotspots(connection, facts, len(paths))],
        "paths": paths,
        "edges": [(number[e["includer"]], number[e["included"]], e["added_cost"]) for e in edges],
        "directories": _directory_matrix(of_release("*", "directory_dependencies", "order by all")),
        "findings": of_release(
            "severity, code, count(*) as count, min(concat_ws(': ', path, message)) as example",
            "diagnostics",
            "group by severity, code order by severity = 'info', count desc, code",
        ),
    }


def _directory_matrix(dependencies: list[Row]) -> dict[str, Any]:
    """The least connected directories merge into their parents, until the rest can be read."""
    weights: Counter[str] = Counter()
    for row in dependencies:
        weights.update({row["from_directory"]: row["includes"]})
        weights.update({row["to_directory"]: row["includes"]})
    merged: dict[str, str] = {}
    while len(weights) > _MOST_DIRECTORIES:
        parents = {name.rpartition("/")[0] for name in weights} | {"."}
        leaves = sorted(weights.keys() - parents, key=lambda name: (weights[name], name))
        for name in leaves[: max((len(weights) - _MOST_DIRECTORIES) // 2, 1)]:
            merged[name] = name.rpartition("/")[0] or "."
            weights[merged[name]] += weights.pop(name)

    def shown(directory: str) -> str:
        while directory not in weights:
            directory = merged[directory]
        return directory

    names = sorted(weights)
    cells: Counter[tuple[str, str]] = Counter()
    for row in dependencies:
        cells[shown(row["from_directory"]), shown(row["to_directory"])] += row["includes"]
    return {
        "names": names,
        "merged": sorted(set(map(shown, merged))),
        "includes": [[cells[a, b] for b in names] for a in names],
    }
