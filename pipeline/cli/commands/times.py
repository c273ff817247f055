from pathlib import Path

import click

from doxtrend.pipeline.answers.selection import choose_release, release_facts
from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import OF_RELEASE, rows, sql_text
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import duration, say, say_notes, show
from doxtrend.pipeline.terminal.sections import Section, show_sections
from doxtrend.pipeline.text.wording import counted
from doxtrend.pipeline.times.storing import store_times

_TOP = 5


@options.command("times build", "times build --release 2.1")
@options.project
@options.release
@click.argument("folder", metavar="BUILD_DIR")
def times(home: Home, project: str | None, release: str | None, folder: str) -> None:
    """Store the times that a build has measured with a release."""
    with open_current_warehouse(home, say) as connection:
        key = choose_release(connection, project, release)
        found = connection.execute(sql_text("queries", "unit_bytes"), key._asdict())
        sizes = dict(found.fetchall())
    with exclusively(home):
        say_notes(store_times(home, key, local_path(folder, Path()), sizes))
        refresh_home(home, Request(projects=()))
    with open_current_warehouse(home, say) as connection:
        whole = release_facts(connection, key)["build_seconds"]
        slowest_first = f"{OF_RELEASE} order by seconds desc, path"
        units = rows(connection, f"from unit_times {slowest_first}", **key._asdict())
        headers = rows(connection, f"from header_times {slowest_first}", **key._asdict())
    show(f"Stored the times of {counted(len(units), 'compilation')} with {key}.")
    show(f"All compilations together: {duration(whole)}")
    clocks = " and ".join(sorted({row["measured_by"] for row in units if row["measured_by"]}))
    if clocks:
        show(
            f"These are wall times, as {clocks} measured them. With more jobs than free"
            " cores, they exceed the CPU time."
        )
    show_sections(
        Section(
            title, (kind, "time"), [(row["path"], duration(row["seconds"])) for row in found[:_TOP]]
        )
        for title, kind, found in (
            ("The slowest units", "unit", units),
            ("The headers that take longest, with all that they include", "header", headers),
        )
        if found
    )
