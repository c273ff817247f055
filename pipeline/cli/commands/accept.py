import click

from doxtrend.pipeline.answers.selection import choose_release, release_facts
from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Accepted
from doxtrend.pipeline.config.settings_editor import record_accepted
from doxtrend.pipeline.database.connection import rows, sql_text
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, show
from doxtrend.pipeline.text.wording import counted


@options.command("accept", "accept --release 2024-03-04")
@options.project
@click.option("--release", metavar="NAME", help="Accept no later finding. Default: the newest.")
def accept(home: Home, project: str | None, release: str | None) -> None:
    """Accept the open findings, so that the check `budgets` passes."""
    with exclusively(home):
        with open_current_warehouse(home, say) as connection:
            key = choose_release(connection, project, release)
            found = rows(
                connection,
                f"from ({sql_text('checks', 'budgets')}) join releases using (project, release)"
                " where project = $project and ordinal <= $last order by ordinal, text",
                project=key.project,
                last=release_facts(connection, key)["ordinal"],
            )
        if not found:
            show(f"{key.project} has no open finding up to {key.release}.")
            return
        entries = [
            Accepted(finding=one["finding_id"], release=one["release"], rule=one["rule"])
            for one in found
        ]
        record_accepted(home, key.project, entries)
        refresh_home(home, Request(projects=()))
    for finding in found:
        show(f"Accepted: {finding['text']}")
    show(f"Recorded {counted(len(found), 'finding')} under `accepted` in {home.settings}.")
