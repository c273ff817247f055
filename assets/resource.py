"""The resources of a run: the home with its run config, and the loader of tables."""

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import dagster as dg

from doxtrend.assets.private_dagster import loading_partitions
from doxtrend.assets.session import Session
from doxtrend.assets.specs import LOADER, Keys
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import open_warehouse, read_frame
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.warehouse.schema import TABLES

if TYPE_CHECKING:
    import polars as pl

RESOURCE = "doxtrend_home"

_FLAGS = {
    "force": "Read the chosen releases again, accept a poorer copy, and build all from nothing.",
    "from_source": "The source is code, and not Doxygen's output.",
}
_TEXTS = {
    "source": "A folder, archive, git repository or URL to record and read. No credentials."
    " A relative path starts at the home.",
    "project": "The project to add the source to, or without a source the one to read again.",
    "release": "Names a single release.",
    "ref": "The git branch, tag or other revision to read.",
    "tags": "A glob: a release for each git tag that matches.",
    "every": "day, week or month: a release for each period in which the source has changed.",
    "subfolder": "Where in the source to look.",
    "compile_commands": "With from_source: the path of the build's compile_commands.json.",
}
_NUMBERS = {"last": "Takes only so many of those tags or periods, the newest."}


class TableLoader(dg.IOManager):
    """Loads a table whole, or only the run's releases for an asset with doxtrend's partitions."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        """Stores nothing, since doxtrend's steps write the warehouse themselves."""

    def load_input(self, context: dg.InputContext) -> "pl.DataFrame":
        *prefix, table = context.asset_key.path
        if table not in TABLES:
            message = f"The asset {table} is no table. Name it in `deps`, and not as an input."
            raise dg.Failure(message, allow_retries=False)
        partitions = loading_partitions(context, Keys(tuple(prefix)).partitions)
        releases = None if partitions is None else list(map(ReleaseKey.parse, partitions))
        with open_warehouse(self._home) as connection:
            return read_frame(connection, table, releases)


def build_resources(home: Home, started: Refresh | None = None) -> dict[str, object]:
    """Makes the resources. `started` is the command line's refresh, and other runs have none."""
    flags = {n: dg.Field(bool, default_value=False, description=d) for n, d in _FLAGS.items()}
    texts = {n: dg.Field(str, is_required=False, description=d) for n, d in _TEXTS.items()}

    numbers = {n: dg.Field(int, is_required=False, description=d) for n, d in _NUMBERS.items()}

    @dg.resource(
        flags | texts | numbers, f"The home in {home.root}: settings, store and warehouse."
    )
    def doxtrend_home(context: dg.InitResourceContext) -> Iterator[Session]:
        with closing(Session(home, dict(context.resource_config), started)) as session:
            yield session

    return {RESOURCE: doxtrend_home, LOADER: TableLoader(home)}
