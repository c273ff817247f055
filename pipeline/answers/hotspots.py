"""The ranking of headers, each with its reason and trend."""

from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.text.wording import counted, percentage

_STORED = ("rank", "path", "score", "change_rate", "rebuild_cost", "previous_rank")
_BYTES = ("rebuild_bytes", "change_chance", "expected_bytes")
_SECONDS = ("rebuild_seconds", "expected_seconds")
_COMMITS = ("commits", "commit_share", "bytes_of_commits")
COLUMNS = (*_STORED, "trend", "reason", *_BYTES, *_SECONDS, *_COMMITS)
BY_COMMITS = "ranked by recent commits times rebuild bytes"

_STEADY = 0.1  # A score that moved by less than this share.
_ENOUGH_RELEASES = 3


def usual_measure(facts: Row) -> str:
    """Where too few releases show what changes, the commits do."""
    has_commits = facts["commit_bytes"] is not None
    return "commits" if has_commits and facts["ordinal"] < _ENOUGH_RELEASES else "score"


def hotspots(connection: Connection, facts: Row, limit: int, by: str = "score") -> list[Row]:
    """`facts` are the release's. `by` is score, commits, expected or seconds."""
    found = rows(
        connection,
        sql_text("queries", "hotspots"),
        project=facts["project"],
        ordinal=facts["ordinal"],
        most=limit,
        measure=by,
    )
    worded = (
        row | {"trend": _trend(row, facts), "reason": _reason(row, facts, by)} for row in found
    )
    return [{name: row[name] for name in COLUMNS} for row in worded]


def _trend(row: Row, facts: Row) -> str | None:
    if row["previous_rank"] is None:
        return "new" if facts["previous_release"] else None
    now, before = row["score"], row["previous_score"]
    if now is None or before is None or row["previous_cost_unit"] != facts["cost_unit"]:
        return None
    if abs(now - before) <= _STEADY * before:
        return "steady"
    return "rising" if now > before else "falling"


def _reason(row: Row, facts: Row, by: str) -> str:
    if row["commits"] is not None and (by == "commits" or not row["steps"]):
        churn = f"changed in {counted(row['commits'], 'recent commit')}"
        churn += f" ({percentage(row['commit_share'])})"
    else:
        churn = _in_releases(row)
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
