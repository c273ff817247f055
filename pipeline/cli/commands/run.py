from typing import Any, get_args

import click

from doxtrend.pipeline.cli.running import (
    exclusively,
    refresh_home,
    summarise,
    warn_of_open_findings,
)
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.periods import Every
from doxtrend.pipeline.runs.adding import add_source, given_source, recorded_request
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.text.wording import abridged


@options.command(
    "run https://example.org/engine.git --from-source --tags 'v*'",
    "run https://example.org/engine.git --from-source --every week --last 52",
    "run build/html --project engine --release 2.1",
    "run",
)
@click.argument("source", required=False)
@click.option("--project", metavar="NAME", help="Default: named after SOURCE.")
@click.option("--release", metavar="NAME", help="Names a single release.")
@options.from_source
@options.ref
@click.option("--tags", metavar="GLOB", help="Take a release for each git tag that matches.")
@click.option(
    "--every",
    type=click.Choice(get_args(Every)),
    help="Take a release for each period in which SOURCE has changed.",
)
@click.option(
    "--last", metavar="N", type=options.POSITIVE, help="Take only the N newest tags or periods."
)
@options.subfolder
@options.compile_commands
@click.option("--force", is_flag=True, help="Read again, and accept a poorer copy.")
@click.option("--jobs", metavar="N", type=options.POSITIVE, help="Cores to use. Default: all.")
@click.option("--scheduler", metavar="ADDRESS", help="Read releases on this Dask cluster.")
def run(
    home: Home,
    source: str | None,
    project: str | None,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    **of_source: Any,
) -> int:
    """Record a source, and materialise what is new.

    SOURCE is a folder, an archive, a git repository or a URL, with one release or many. Without
    it, every recorded source is looked at.
    """
    if source is None:
        request = _recorded(home, project, force, of_source)
    else:
        given = given_source(source, **of_source)
        request = add_source(home, given, project, force=force)
    with exclusively(home):
        try:
            refresh = refresh_home(home, request, jobs=jobs, scheduler=scheduler)
        except Exception:
            warn_of_open_findings(home, request.projects)  # A run may fail after it has published.
            raise
        if request.only and not refresh.plan.tasks and not refresh.plan.troubles:
            raise UsageError(f"No source has {abridged([str(key) for key in request.only])}.")
        return summarise(refresh)


def _recorded(home: Home, project: str | None, force: bool, of_source: dict[str, Any]) -> Request:
    Store(home)
    release = of_source.pop("release") if force else None
    if given := [f"--{name.replace('_', '-')}" for name, value in of_source.items() if value]:
        raise UsageError(f"{given[0]} describes a SOURCE, and none is given.")
    return recorded_request(home, project, release, force=force)
