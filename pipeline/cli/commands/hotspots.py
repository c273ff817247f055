"""doxtrend hotspots"""

import click

from doxtrend.pipeline.answers import hotspots as ranking
from doxtrend.pipeline.answers.selection import (
    caveat,
    choose_release,
    missing_bytes,
    release_facts,
)
from doxtrend.pipeline.answers.weights import missing_weights, unweighed_externals
from doxtrend.pipeline.cli.hotspot_table import show_hotspots
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import (
    say,
    say_notes,
    show,
    show_head,
    show_json,
    show_records,
)


@options.command("hotspots --by expected --limit 10")
@options.project
@options.release
@click.option(
    "--by",
    type=click.Choice(["score", "commits", "expected", "seconds"]),
    help="score and commits look back. expected and seconds forecast what is rebuilt next."
    " Default: score, or commits where there are too few releases.",
)
@options.limit(20, "Rows.")
@options.output_format()
def hotspots(
    home: Home, project: str | None, release: str | None, by: str | None, limit: int, form: str
) -> None:
    """Rank headers by how often they change times what they rebuild."""
    with open_current_warehouse(home, say) as connection:
        key = choose_release(connection, project, release)
        facts = release_facts(connection, key)
        if by is None and ranking.usual_measure(facts) == "commits":
            say(f"Note: {key.project} has too few releases, so this is {ranking.BY_COMMITS}.")
        by = by or ranking.usual_measure(facts)
        rows = ranking.hotspots(connection, facts, limit, by)
        unweighed = facts["build_bytes"] and unweighed_externals(connection, facts)
        say_notes([caveat(facts), missing_bytes(facts), unweighed])
        show_head(missing_weights(connection, facts), form)
    if by == "seconds" and all(row["rebuild_seconds"] is None for row in rows):
        say(f"Note: {key} has no times, so this is by bytes. Add them with `doxtrend times`.")
    if by == "commits" and facts["commit_bytes"] is None:
        say(f"Note: {key} has no recent commits, so this is by expected bytes. They need git.")
    if form == "json":
        show_json(rows)
    elif form == "csv":
        show_records(ranking.COLUMNS, rows)
    else:
        meaning = f"Score: {facts['cost_unit']} rebuilt by a typical release."
        if by == "commits":
            meaning = f"They are {ranking.BY_COMMITS}."
        elif by != "score":
            unit = "seconds" if by == "seconds" else "bytes"
            meaning = f"Expected: its chance of a change times the {unit} that this rebuilds."
        show(f"Hotspots of {key.project} {key.release}. {meaning}")
        show()
        show_hotspots(rows, by)
