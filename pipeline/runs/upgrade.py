"""Building the warehouse again where it lacks what a query needs. No source is read."""

from collections.abc import Callable

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, open_warehouse
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.warehouse.schema import INTERNAL_TABLES, TABLES


def open_current_warehouse(home: Home, say: Callable[[str], None]) -> Connection:
    """One with other tables is built again first, from the store and without reading a source."""
    connection = open_warehouse(home)
    if _has_current_tables(connection) or not home.store.is_dir():
        return connection
    connection.close()
    say("Another version of doxtrend built this warehouse, so it is built again from the store")
    _rebuild(home)
    return open_warehouse(home)


def make_advice(home: Home, key: ReleaseKey) -> None:
    """Gives an older period its advice, for good."""
    with home.lock():
        Store(home).ask_for_advice(key)
        _rebuild(home)


def _has_current_tables(connection: Connection) -> bool:
    query = (
        "select if(schema_name = 'main', '', schema_name || '.') || table_name from duckdb_tables()"
    )
    return {*TABLES, *INTERNAL_TABLES} <= {name for (name,) in connection.execute(query).fetchall()}


def _rebuild(home: Home) -> None:
    from doxtrend.pipeline.config.settings import load_settings
    from doxtrend.pipeline.runs.plan import (
        Request,
    )  # Not at the top: queries start faster without these.
    from doxtrend.pipeline.runs.refresh import Progress, refreshing

    with (
        home.lock(),
        refreshing(home, load_settings(home), Request(projects=()), Progress()) as run,
    ):
        run.start_reports().write()
