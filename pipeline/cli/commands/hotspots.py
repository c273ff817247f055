from datetime import datetime

import click

from doxtrend.pipeline.answers import hotspots as ranking
from doxtrend.pipeline.answers.selection import choose_release, release_facts
from doxtrend.pipeline.answers.weights import missing_weights, unweighed_externals
from doxtrend.pipeline.cli.summary_text import show_header_costs, show_hotspots
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, Row
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import (
    say,
    say_notes,
    show,
    show_head,
    show_json,
    show_records,
)
from doxtrend.pipeline.text.wording import abridged


@options.command("hotspots --since 2024-01-01", "hotspots --by expected --limit 10")
@options.project
@options.release
@click.option(
    "--by",
    type=click.Choice(["score", "commits", "expected", "seconds"]),
    default="score",
    show_default=True,
    help="score and commits look back. expected and seconds forecast what is rebuilt next.",
)
@click.option(
    "--since",
    metavar="DATE",
    type=click.DateTime(["%Y-%m-%d"]),
    help="Count only the changes from this day on, as in 2024-03-01.",
)
@options.limit(20, "Rows.")
@options.output_format()
def hotspots(
    home: Home,
    project: str | None,
    release: str | None,
    by: str,
    since: datetime | None,
    limit: int,
    form: str,
) -> None:
    """Rank headers by how often they change times what they rebuild."""
    with open_current_warehouse(home, say) as connection:
        key = choose_release(connection, project, release)
        facts = release_facts(connection, key)
        rows = ranking.hotspots(connection, facts, limit, by, since.date() if since else None)
        if since and by != "commits" and all(row["rate_of"] == "releases" for row in rows):
            _require_dates(connection, facts)
        unweighed = facts["build_bytes"] and unweighed_externals(connection, facts)
        say_notes([facts["caveat"], facts["missing_bytes"], unweighed])
        costs = ranking.costs_without_history(connection, facts, rows, limit)
        show_head(missing_weights(connection, facts), form)
    if by == "seconds" and all(row["rebuild_seconds"] is None for row in rows):
        say(f"Note: {key} has no times, so this is by bytes. Add them with `doxtrend times`.")
    if by == "commits" and facts["commit_bytes"] is None:
        say(f"Note: {key} has no recent commits, so this is by expected bytes. They need git.")
    if form == "json":
        show_json(rows)
    elif form == "csv":
        show_records(ranking.COLUMNS, rows)
    elif costs and by == "score":
        show_header_costs(f"{key.project} {key.release}", costs)
    else:
        meaning = f"Score: {ranking.meaning_of_score(rows, facts)}."
        if by == "commits":
            meaning = "They are ranked by commits times rebuild bytes."
        elif by != "score":
            unit = "seconds" if by == "seconds" else "bytes"
            meaning = f"Expected: its chance of a change times the {unit} that this rebuilds."
        show(f"Hotspots of {key.project} {key.release}. {meaning}")
        show()
        show_hotspots(rows, by)


def _require_dates(connection: Connection, facts: Row) -> None:
    undated = ranking.undated_releases(connection, facts)
    remedy = 'The setting `dates` gives one, as in dates = { "2.1" = 2024-03-01 }.'
    if facts["released_at"] is None:
        raise UsageError(f"--since needs dates, and {facts['release']} has none. {remedy}")
    if undated:
        say(f"Note: the changes of {abridged(undated)} have no date, and are left out. {remedy}")
