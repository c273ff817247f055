"""Building the warehouse again where it lacks what a query needs. No source is read."""

from collections.abc import Callable

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, open_warehouse, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.store.releases import Origin, Store
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.warehouse.schema import INTERNAL_TABLES, TABLES


def open_current_warehouse(home: Home, say: Callable[[str], None]) -> Connection:
    """Opens the warehouse, and first rebuilds it if another version of doxtrend made it."""
    connection = open_warehouse(home)
    if _has_current_tables(connection) or not home.store.is_dir():
        return connection
    connection.close()
    say("Another version of doxtrend built this warehouse, so it is built again from the store")
    _rebuild(home)
    return open_warehouse(home)


def make_advice(home: Home, key: ReleaseKey) -> None:
    """Gives a release its advice for good. Its source is read only if it lacks its names."""
    with home.lock():
        store = Store(home)
        stored = store.inventory(verifies=lambda _: False).stored.get(key)
        store.ask_for_advice(key)
        cause = _rebuild(home, key if stored and Origin.of(stored).lacks_names else None).get(key)
        if cause:
            store.withdraw_advice(key)
            raise DoxtrendError(
                f"{key} can get no advice. It was stored without its names, and {cause}."
                ' With the setting advice = "all", each release is stored with them.'
            )


def _has_current_tables(connection: Connection) -> bool:
    query = sql_text("queries", "table_names")
    return {*TABLES, *INTERNAL_TABLES} <= {name for (name,) in connection.execute(query).fetchall()}


def _rebuild(home: Home, unnamed: ReleaseKey | None = None) -> dict[ReleaseKey, str]:
    """Returns each release whose names could not be read, with the cause."""
    # Queries start faster without these imports.
    from doxtrend.pipeline.config.settings import load_settings
    from doxtrend.pipeline.runs.plan import Request
    from doxtrend.pipeline.runs.refresh import Progress, refreshing

    request = Request([unnamed.project], reads_only_names=True) if unnamed else Request(projects=())
    with home.lock(), refreshing(home, load_settings(home), request, Progress()) as run:
        run.start_reports().write()
    return run.without_names
