"""What changed between any two releases, and what it cost."""

from collections import defaultdict
from typing import Any

from doxtrend.pipeline.answers.cost_split import split_cost
from doxtrend.pipeline.answers.selection import caveat, release_facts
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text

PARTS = ("file_growth", "new_units", "removed_units", "include_changes")


def diff(connection: Connection, old: ReleaseKey, new: ReleaseKey, limit: int) -> dict[str, Any]:
    before, after = release_facts(connection, old), release_facts(connection, new)
    split = split_cost(connection, before, after)
    changes = include_changes(connection, old, new)
    deeper = rows(
        connection,
        "select path, old_depth, new_depth from release_diff($project, $old, $new)"
        " where new_depth > old_depth order by old_depth - new_depth, new_depth desc, path",
        project=new.project,
        old=old.release,
        new=new.release,
    )
    lists = {
        "added_includes": [_edge(row) for row in changes if row["change"] == "added"],
        "removed_includes": [_edge(row) for row in changes if row["change"] == "removed"],
        "new_cycles": new_cycles(connection, old, new, changes),
        "deeper_files": deeper,
    }
    return {
        "project": new.project,
        "old": old.release,
        "new": new.release,
        "cost_unit": split and split.cost_unit,
        "old_build_cost": split and split.old,
        "new_build_cost": split and split.new,
        "change": split and split.new - split.old,
        "parts": {name: split and getattr(split, name) for name in PARTS},
        **{name: found[:limit] for name, found in lists.items()},
        "counts": {name: len(found) for name, found in lists.items()},
        "notes": comparison_notes(connection, before, after),
    }


def include_changes(connection: Connection, old: ReleaseKey, new: ReleaseKey) -> list[Row]:
    """The costliest first. For neighbours, include_changes has already set tooling noise aside."""
    query = sql_text("queries", "changes")
    return rows(connection, query, project=new.project, old=old.release, new=new.release)


def new_cycles(
    connection: Connection, old: ReleaseKey, new: ReleaseKey, changes: list[Row]
) -> list[Row]:
    """Each with the added includes that close it."""
    earlier, cycles = _cycles(connection, old), _cycles(connection, new)
    found = []
    for cycle in cycles:
        paths = set(cycle.values())
        closing = [
            _edge(row)
            for row in changes
            if row["change"] == "added" and row["includer"] in paths and row["included"] in paths
        ]
        if closing and not any(cycle.keys() <= other.keys() for other in earlier):
            found.append({"files": sorted(paths), "added_includes": closing})
    return found


def comparison_notes(connection: Connection, before: Row, after: Row) -> list[str]:
    notes = list(dict.fromkeys(filter(None, map(caveat, (before, after)))))
    if before["evidence"] != after["evidence"]:
        notes.append(
            f"The evidence differs: {', '.join(before['evidence'])} in {before['release']},"
            f" {', '.join(after['evidence'])} in {after['release']}."
        )
    if before["cost_unit"] != after["cost_unit"]:
        notes.append("One release lacks listings, so the change in build cost counts files.")
    low, high = sorted((before["ordinal"], after["ordinal"]))
    scope_changes = connection.execute(
        "select release, message from diagnostics join releases using (project, release)"
        " where project = ? and code = 'scope_change' and ordinal > ? and ordinal <= ?"
        " order by ordinal, message",
        [after["project"], low, high],
    )
    return notes + [f"In {release}, {message}" for release, message in scope_changes.fetchall()]


def _edge(row: Row) -> Row:
    return {name: row[name] for name in ("includer", "included", "added_cost")}


def _cycles(connection: Connection, key: ReleaseKey) -> list[dict[str, str]]:
    """The paths of each cycle's files, by id."""
    members = connection.execute(
        "select cycle_id, file_id, path from include_cycles"
        " join files using (project, release, path) where project = ? and release = ? order by all",
        key,
    )
    cycles: dict[int, dict[str, str]] = defaultdict(dict)
    for cycle_id, file_id, path in members.fetchall():
        cycles[cycle_id][file_id] = path
    return list(cycles.values())
