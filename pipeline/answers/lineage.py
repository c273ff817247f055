"""Each include of a candidate, with what it was in the baseline."""

from typing import NamedTuple

from doxtrend.pipeline.answers.comparison import Comparison
from doxtrend.pipeline.database.connection import Connection, Row, rows

_SKIPPED = """
select includer, included, null as added_cost, null as added_bytes, null as units,
    min(line) as line, is_external, true as is_inactive
from inactive_includes
anti join includes using (project, release, includer, included, is_external)
where project = $project and release = $release
group by all
order by includer, line
"""
_EVERY = """
select includer, included, is_external
from (from includes union all by name from inactive_includes)
where project = $project and release = $release
"""


class Lineage(NamedTuple):
    now: Row
    before: Row | None  # The same include under the baseline's paths. A new one has None.


def lineages(connection: Connection, comparison: Comparison, taken: list[Row]) -> list[Lineage]:
    """`taken` are the includes that this configuration takes. Those that it skips follow them."""
    old, new = comparison.before["release"], comparison.after["release"]
    project = comparison.after["project"]
    files = rows(
        connection,
        "from release_diff($project, $old, $new) where status in ('kept', 'renamed')",
        project=project,
        old=old,
        new=new,
    )
    old_paths = {file["path"]: file["old_path"] for file in files}
    # Only a listing shows a skipped include, so without one the baseline may have had any.
    unlisted = {file["path"] for file in files if file["old_lines"] is None}
    had = {identity_of(edge) for edge in rows(connection, _EVERY, project=project, release=old)}
    added = {identity_of(edge) for edge in comparison.added if edge["is_written"]}

    def as_it_was(edge: Row) -> Row:
        included = edge["included"]
        return edge | {
            "includer": old_paths.get(edge["includer"], edge["includer"]),
            "included": included if edge["is_external"] else old_paths.get(included, included),
        }

    def is_new_and_skipped(edge: Row) -> bool:
        is_in_old_file = edge["includer"] in old_paths and identity_of(as_it_was(edge)) in had
        return not is_in_old_file and edge["includer"] not in unlisted

    skipped = rows(connection, _SKIPPED, project=project, release=new)
    return [
        *(Lineage(e, None if identity_of(e) in added else as_it_was(e)) for e in taken),
        *(Lineage(e, None if is_new_and_skipped(e) else as_it_was(e)) for e in skipped),
    ]


def identity_of(edge: Row) -> tuple[str, str, bool]:
    return edge["includer"], edge["included"], edge["is_external"]
