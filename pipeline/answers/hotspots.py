"""The ranking of headers, each with its reason and trend."""

from datetime import date
from typing import NamedTuple

from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text

_STORED = ("rank", "path", "score", "change_rate", "rebuild_cost", "previous_rank")
_BYTES = ("rebuild_bytes", "change_chance", "expected_bytes")
_SECONDS = ("rebuild_seconds", "expected_seconds")
_COMMITS = ("commits", "commit_share", "bytes_of_commits")
COLUMNS = (*_STORED, "trend", "reason", *_BYTES, *_SECONDS, *_COMMITS, "rate_of", "owner")

# With a first day, the ranking is made anew, and takes the place of the table in the query.
_RANKED_ANEW = """
with hotspot_headers as (
    from internal.ranked_headers($project, [$release, $previous]::varchar[], $since::date)
)
"""


def hotspots(
    connection: Connection, facts: Row, limit: int, by: str = "score", since: date | None = None
) -> list[Row]:
    """Ranks a release's headers. `by` is score, commits, expected or seconds."""
    query = sql_text("queries", "hotspots")
    found = rows(
        connection,
        f"{_RANKED_ANEW} from ({query})" if since else query,
        project=facts["project"],
        release=facts["release"],
        previous=facts["previous_release"],
        since=since,
        most=limit,
        measure=by,
    )
    return [{name: row[name] for name in COLUMNS} for row in found]


class HeaderCosts(NamedTuple):
    """What can be said of the headers of a release that has no history."""

    costliest: list[Row]
    deepest: list[Row]
    cost_unit: str


def costs_without_history(
    connection: Connection, facts: Row, ranking: list[Row], limit: int
) -> HeaderCosts | None:
    """Returns None if the release has a history, and so its hotspots have scores."""
    if facts["previous_release"] or any(row["change_rate"] is not None for row in ranking):
        return None
    query = sql_text("queries", "header_costs")
    given = {"project": facts["project"], "release": facts["release"], "most": limit}
    costliest, deepest = (rows(connection, query, by=by, **given) for by in ("cost", "depth"))
    return HeaderCosts(costliest, deepest, facts["cost_unit"]) if costliest else None


def meaning_of_score(ranking: list[Row], facts: Row) -> str:
    is_of_commits = any(row["rate_of"] == "commits" for row in ranking)
    return f"{facts['cost_unit']} rebuilt by a typical {'commit' if is_of_commits else 'release'}"


def undated_releases(connection: Connection, facts: Row) -> list[str]:
    """Returns the releases in this one's history that have no date, the newest first."""
    query = sql_text("queries", "undated_releases")
    return [row["release"] for row in rows(connection, query, **key_of(facts)._asdict())]
