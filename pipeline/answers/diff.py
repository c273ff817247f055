"""What changed between any two releases, and what it cost."""

from collections.abc import Sequence
from typing import Any

from doxtrend.pipeline.answers.comparison import Comparison, compare, culprits
from doxtrend.pipeline.answers.cost_split import PARTS
from doxtrend.pipeline.answers.selection import release_facts
from doxtrend.pipeline.answers.weights import (
    lacks_many_weights,
    missing_weights_of_either,
    unweighed_externals,
)
from doxtrend.pipeline.config.path_patterns import matching
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.text.wording import abridged, counted

_MOST_COMMIT_NOTES = 2  # A shallow clone has the same one for each step.


def diff(
    connection: Connection,
    old: ReleaseKey,
    new: ReleaseKey,
    limit: int,
    patterns: Sequence[str] = (),
    is_public: bool = False,
) -> dict[str, Any]:
    """Compares two releases. `patterns` and `is_public` narrow the lists to such files."""
    comparison = compare(connection, release_facts(connection, old), release_facts(connection, new))
    query = sql_text("queries", "deeper_files")
    deeper = rows(connection, query, project=new.project, old=old.release, new=new.release)
    only = None
    if patterns or is_public:
        query = (
            "select path from files where project = ? and release in (?, ?) and (is_public or ?)"
        )
        found = connection.execute(query, [*old, new.release, not is_public]).fetchall()
        only = matching(list(patterns) or ["*"], [path for (path,) in found])
        if not only:
            kind = "public header" if is_public else "file"
            raise UsageError(f"No {kind} of either release matches {abridged(patterns) or '*'}.")
        narrowed = counted(len(only), "file")
        comparison.notes.append(f"The lists are narrowed to {narrowed}. The totals are not.")
    answer = explained(comparison, limit, only, deeper_files=deeper)
    if comparison.bytes and (note := unweighed_externals(connection, comparison.after)):
        answer["notes"].append(note)
    return answer | {"missing_weights": missing_weights_of_either(connection, comparison)}


def explained(
    comparison: Comparison, limit: int, only: set[str] | None = None, **more_lists: list[Row]
) -> dict[str, Any]:
    cost, size = comparison.cost, comparison.bytes
    added, removed = culprits(comparison.added), culprits(comparison.removed)
    leading = None if comparison.has_uneven_evidence else size or cost
    written = {
        change: [edge for edge in edges if edge["is_written"]]
        for change, edges in (("added", added), ("removed", removed))
    }
    lists = {
        "added_includes": [edge for edge in written["added"] if not edge["is_external"]],
        "removed_includes": [edge for edge in written["removed"] if not edge["is_external"]],
        "added_externals": [edge for edge in written["added"] if edge["is_external"]],
        "removed_externals": [edge for edge in written["removed"] if edge["is_external"]],
        "newly_taken_includes": [edge for edge in added if not edge["is_written"]],
        "newly_skipped_includes": [edge for edge in removed if not edge["is_written"]],
        "grown_files": [growth._asdict() for growth in leading.grown_files] if leading else [],
        "added_units": [unit._asdict() for unit in leading.added_units] if leading else [],
        "new_cycles": comparison.new_cycles,
        **more_lists,
    }
    if only is not None:
        lists = {name: [r for r in found if only & _files_of(r)] for name, found in lists.items()}
    shown = {name: found[:limit] for name, found in lists.items()}
    file_ids = {file["path"]: file["file_id"] for file in comparison.sides[1].files.values()}
    for file in shown["grown_files"]:
        file["commits"] = comparison.steps.commits_of_file(file_ids[file["path"]])
    for unit in shown["added_units"]:
        unit |= comparison.steps.commit_of_unit(unit["path"])
    cost_change, size_change = (cost, size) if leading else (None, None)
    return {
        "project": comparison.after["project"],
        "old": comparison.before["release"],
        "new": comparison.after["release"],
        "cost_unit": cost and cost.unit,
        "old_build_cost": cost and cost.old,
        "new_build_cost": cost and cost.new,
        "change": cost_change and cost_change.new - cost_change.old,
        "parts": cost_change.parts if cost_change else dict.fromkeys(PARTS),
        "old_build_bytes": size and size.old,
        "new_build_bytes": size and size.new,
        "bytes_change": size_change and size_change.new - size_change.old,
        "bytes_parts": size_change.parts if size_change else dict.fromkeys(PARTS),
        "is_lower_bound": comparison.is_lower_bound,
        "lacks_many_weights": any(map(lacks_many_weights, (comparison.before, comparison.after))),
        "old_build_seconds": comparison.before["build_seconds"],
        "new_build_seconds": comparison.after["build_seconds"],
        **shown,
        "counts": {name: len(found) for name, found in lists.items()},
        "notes": [*comparison.notes, *comparison.commit_notes[-_MOST_COMMIT_NOTES:]],
    }


def _files_of(row: Row) -> set[str]:
    return set(row.get("files") or [row.get("includer") or row["path"]])
