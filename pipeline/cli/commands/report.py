from pathlib import Path

import click

from doxtrend.pipeline.answers.selection import choose_release
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.report.publish import render_report
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, show


@options.command("report --output report.html")
@options.project
@click.option("--release", metavar="NAME", help="The last release to show. Default: the newest.")
@click.option("--output", metavar="FILE", required=True, help="Where to write it.")
def report(home: Home, project: str | None, release: str | None, output: str) -> None:
    """Write one self-contained HTML file."""
    with open_current_warehouse(home, say) as connection:
        page = render_report(home, connection, choose_release(connection, project, release))
    path = local_path(output, Path())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(page)
    show(f"Report: {path}")
