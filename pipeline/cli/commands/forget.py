import click

from doxtrend.pipeline.cli.running import exclusively, refresh_home
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.forgetting import forget_stored
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import show


@options.command("forget --release 2.0-rc1", "forget --project engine")
@click.option("--project", metavar="NAME", help="Without --release: all of it.")
@click.option("--release", metavar="NAME", help="Only this release.")
def forget(home: Home, project: str | None, release: str | None) -> None:
    """Delete a stored release, or a whole project."""
    if project is None and release is None:
        raise UsageError("Say what to forget: --release NAME, or --project NAME for all of it.")
    with exclusively(home):
        message = forget_stored(home, project, release)
        refresh_home(home, Request(projects=()))
    show(message)
