"""doxtrend calibrate"""

import os
from collections import Counter
from pathlib import Path

import click

from doxtrend.pipeline.answers.selection import choose_project
from doxtrend.pipeline.cli import options
from doxtrend.pipeline.cli.output import say, show
from doxtrend.pipeline.cli.progress import progress_bar
from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.compile_commands import read_compile_commands
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.settings import load_settings
from doxtrend.pipeline.store.profiles import write_profile
from doxtrend.pipeline.urls import local_path
from doxtrend.pipeline.warehouse.database import rows
from doxtrend.pipeline.weights import compiler as weighing
from doxtrend.pipeline.wording import counted
from doxtrend.pipeline.workers import cores_for


@options.command("calibrate --compiler clang++ -- -std=c++20 -I/opt/boost/include")
@options.project
@click.option("--compiler", metavar="CXX", help="g++ or clang++. Default: $CXX, else c++.")
@options.compile_commands
@click.argument("flags", metavar="[-- FLAG...]", nargs=-1)
def calibrate(
    home: Home,
    project: str | None,
    compiler: str | None,
    compile_commands: str | None,
    flags: tuple[str, ...],
) -> None:
    """Weigh a project's externals with your own compiler."""
    with open_current_warehouse(home, say) as connection:
        projects = rows(connection, "select distinct project from releases order by all")
        project = choose_project([row["project"] for row in projects], project)
        query = "select distinct name from external_headers where project = $project"
        externals = [row["name"] for row in rows(connection, query, project=project)]
    of_build = _flags_of(local_path(compile_commands, Path.cwd())) if compile_commands else []
    chosen = weighing.Compiler.of(compiler or os.environ.get("CXX") or "c++", [*of_build, *flags])
    say(f"Weighing {counted(len(externals), 'external')} of {project}, and the standard headers")
    with progress_bar("Headers") as advance:
        cores = cores_for(load_settings(home).jobs)
        profile, failures = weighing.calibrate(
            chosen, externals, cores, lambda done, total: advance(done, total, "")
        )
    for name, reason in sorted(failures.items()):
        say(f"Warning: {name} stays unknown: {reason}.")
    with exclusively(home):
        write_profile(home, project, profile.model_dump_json())
        refresh_home(home, Request(projects=()))
    weighed = len(externals) - len(failures)
    show(f"Weighed {weighed:,} of {counted(len(externals), 'external')} with {profile.compiler}.")


def _flags_of(path: Path) -> list[str]:
    """Every folder that some unit searches, and the macros and standard that most units have."""
    commands = read_compile_commands(path)
    votes = Counter(flag for command in commands for flag in dict.fromkeys(command.flags))
    standards = {"++" in v: f + v for (f, v), _ in reversed(votes.most_common()) if f == "-std="}
    return list(standards.values()) + [
        flag + value
        for (flag, value), units in votes.items()
        if flag.startswith(("-I", "-i")) or (flag != "-std=" and 2 * units >= len(commands))
    ]
