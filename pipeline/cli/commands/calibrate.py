import os
from itertools import groupby
from pathlib import Path

import click

from doxtrend.pipeline.answers.selection import choose_project
from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import rows
from doxtrend.pipeline.ingest.source.compiler import calibration
from doxtrend.pipeline.ingest.source.compiler.running import Compiler
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.store.selection import forget_profile, write_profile
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import local_path
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, show
from doxtrend.pipeline.text.wording import abridged, counted

_MOST_NAMED = 8


@options.command("calibrate --compiler clang++ -- -std=c++20 -I/opt/boost/include")
@options.project
@click.option("--compiler", metavar="CXX", help="g++ or clang++. Default: $CXX, else c++.")
@options.compile_commands
@click.option("--reset", is_flag=True, help="Go back to the shipped profile.")
@click.argument("flags", metavar="[-- FLAG...]", nargs=-1)
def calibrate(
    home: Home,
    project: str | None,
    compiler: str | None,
    compile_commands: str | None,
    reset: bool,
    flags: tuple[str, ...],
) -> None:
    """Weigh a project's externals with your own compiler."""
    if reset and (compiler or compile_commands or flags):
        raise UsageError("--reset runs no compiler, so it takes none, and no flags for one.")
    with open_current_warehouse(home, say) as connection:
        projects = rows(connection, "select distinct project from releases order by all")
        project = choose_project([row["project"] for row in projects], project)
        query = "select distinct name from external_headers where project = $project"
        externals = [row["name"] for row in rows(connection, query, project=project)]
    if reset:
        with exclusively(home):
            forget_profile(home, project)
            refresh_home(home, Request(projects=()))
        show(f"{project} has the shipped profile.")
        return
    build = local_path(compile_commands, Path.cwd()) if compile_commands else None
    chosen = Compiler.of(compiler or os.environ.get("CXX") or "c++", flags)
    say(f"Weighing {counted(len(externals), 'external')} of {project}, and the standard headers")
    profile, failures = calibration.calibrate(calibration.Weigher(chosen, build), externals)
    for reason, names in groupby(sorted(failures, key=lambda n: (failures[n], n)), failures.get):
        alike = list(names)
        verb = "stays" if len(alike) == 1 else "stay"
        say(f"Warning: {abridged(alike, _MOST_NAMED)} {verb} unknown: {reason}.")
    with exclusively(home):
        write_profile(home, project, profile.model_dump_json())
        refresh_home(home, Request(projects=()))
    weighed = len(externals) - len(failures)
    show(f"Weighed {weighed:,} of {counted(len(externals), 'external')} with {profile.compiler}.")
