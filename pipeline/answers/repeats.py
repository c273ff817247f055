"""The sources that several targets compile, where that is much of the build."""

from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.text.wording import abridged, counted, percentage

_WORTH_NAMING = 0.05  # It is a share of the build.


def repeated_compilations(connection: Connection, facts: Row) -> str | None:
    query = f"from repeated_compilations {OF_RELEASE} order by wasted_bytes desc, path"
    found = rows(connection, query, project=facts["project"], release=facts["release"])
    wasted = sum(row["wasted_bytes"] for row in found)
    if not wasted or wasted < _WORTH_NAMING * (facts["build_bytes"] or 0):
        return None
    whole = whole_bytes(facts)
    amount = f"{percentage(wasted / whole)} of the build" if whole else f"{wasted:,} bytes"
    targets = sorted({target for row in found for target in row["targets"]})
    same = sum(bool(row["is_same_code"]) for row in found)
    return (
        f"Several targets ({abridged(targets)}) compile the same {counted(len(found), 'source')}"
        f" ({abridged([row['path'] for row in found], 2)}), which wastes {amount}. Of these,"
        f" {same:,} could be compiled once as they are, as in a CMake OBJECT library. The table"
        " `repeated_compilations` lists them."
    )
