"""The ranking of headers, each with its reason and trend."""

from datetime import date
from typing import NamedTuple

from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.text.wording import counted, percentage

_STORED = ("rank", "path", "score", "change_rate", "rebuild_cost", "previous_rank")
_BYTES = ("rebuild_bytes", "change_chance", "expected_bytes")
_SECONDS = ("rebuild_seconds", "expected_seconds")
_COMMITS = ("commits", "commit_share", "bytes_of_commits")
COLUMNS = (*_STORED, "trend", "reason", *_BYTES, *_SECONDS, *_COMMITS, "rate_of", "owner")

_STEADY = 0.1  # A score that moves by less than this share counts as steady.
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
    worded = (
        row | {"trend": _trend(row, facts), "reason": _reason(row, facts, by, since)}
        for row in found
    )
    return [{name: row[name] for name in COLUMNS} for row in worded]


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
    query = (
        "select r.release from internal.lineage(?, [?]::varchar[]) as l join releases as r"
        " on r.project = ? and r.release = l.ancestor"
        " where r.released_at is null and r.previous_release is not null order by l.steps"
    )
    found = connection.execute(query, [facts["project"], facts["release"], facts["project"]])
    return [name for (name,) in found.fetchall()]


def _trend(row: Row, facts: Row) -> str | None:
    if row["previous_rank"] is None:
        return "new" if facts["previous_release"] else None
    now, before = row["score"], row["previous_score"]
    if now is None or before is None or row["previous_cost_unit"] != facts["cost_unit"]:
        return None
    if abs(now - before) <= _STEADY * before:
        return "steady"
    return "rising" if now > before else "falling"


def _reason(row: Row, facts: Row, by: str, since: date | None) -> str:
    is_of_commits = by == "commits" or row["rate_of"] == "commits" or not row["steps"]
    if row["commits"] is not None and is_of_commits:
        commits = counted(row["commits"], "commit" if since else "recent commit")
        churn = f"changed in {commits} ({percentage(row['commit_share'])})"
    else:
        churn = _in_releases(row) if row["steps"] or not since else "no release"
    if since:
        churn += f" since {since}"
    if row["units"] is None:
        return f"{churn}; its includers are unknown"
    least = "" if facts["coverage"] == 1 else "at least "
    return f"{churn}; rebuilds {least}{row['units']:,} of {counted(facts['units'], 'unit')}"


def _in_releases(row: Row) -> str:
    if row["steps"] > 1:
        churn = f"changed in {row['changes']} of the last {row['steps']} releases"
    elif row["steps"]:
        churn = "changed in this release" if row["changes"] else "unchanged in this release"
    else:
        churn = "no history yet"
    if comments := row["comment_changes"]:
        churn += f" ({'' if comments == row['changes'] else f'{comments} '}only in comments)"
    return churn
