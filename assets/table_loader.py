"""The I/O manager that gives doxtrend's tables to a user's own assets, as polars frames."""

from typing import TYPE_CHECKING

import dagster as dg

from doxtrend.assets.private_dagster import loading_partitions
from doxtrend.assets.specs import Keys
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import open_warehouse, read_frame
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.warehouse.schema import TABLES

if TYPE_CHECKING:
    import polars as pl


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
