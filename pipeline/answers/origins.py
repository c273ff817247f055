"""Since which release, and by which commit, a release has each of its includes."""

from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text

COMMIT = ("commit", "commit_subject", "commit_url")

Ends = tuple[str, str, bool]  # These are its includer, its included, and whether it is external.


def include_origins(connection: Connection, facts: Row) -> dict[Ends, Row]:
    """An include is left out if it has been there since the project's oldest release."""
    release = {name: facts[name] for name in ("project", "release")}
    return {
        (row.pop("includer"), row.pop("included"), row.pop("is_external")): row
        for row in rows(connection, sql_text("queries", "include_origins"), **release)
    }
