import click

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.urls import redacted
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, show
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.warehouse.export import export_tables


@options.command("export lake", "export s3://bucket/doxtrend --format csv")
@click.argument("location", metavar="DIR")
@click.option(
    "--format", "form", type=click.Choice(["parquet", "csv"]), default="parquet", show_default=True
)
def export(home: Home, location: str, form: str) -> None:
    """Write every table as Parquet or CSV files.

    DIR is a folder, or a URL that fsspec knows. The files are DIR/TABLE/PROJECT/RELEASE.parquet. A
    later call writes only those that have changed, and removes those of forgotten releases.
    """
    with open_current_warehouse(home, say) as connection, home.lock("export"):
        done = export_tables(connection, home, location, form)
    if done.kept:
        say(f"Note: these files stay, since something else has changed them: {abridged(done.kept)}")
    show(
        f"Exported to {redacted(location)}: {counted(done.written, 'file')} written,"
        f" {done.unchanged:,} unchanged, {done.removed:,} removed."
    )
