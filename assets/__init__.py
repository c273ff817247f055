"""The Dagster side of doxtrend. `build_definitions` is its one public function.

The assets do no work of their own. Each of their four steps runs one phase of a `Refresh`, and the
ledger then tells Dagster which tables and partitions that has materialised.
"""

import os
from collections.abc import Sequence

import dagster as dg

from doxtrend.assets.automation import build_schedule, build_sensor
from doxtrend.assets.jobs import build_assets, build_other_jobs, build_refresh_job
from doxtrend.assets.resource import build_resources
from doxtrend.assets.specs import Keys
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings, load_settings
from doxtrend.pipeline.system.errors import UsageError

__all__ = ["build_definitions"]


def build_definitions(
    home: str | os.PathLike[str] | None = None, key_prefix: str | Sequence[str] | None = None
) -> dg.Definitions:
    """The assets, checks, jobs, schedule and sensor for a home; by default, DOXTREND_HOME.

    `key_prefix` goes before every asset key, for a deployment that has a `files` of its own.
    """
    located = Home.locate(home)
    try:
        settings = load_settings(located)
    except UsageError:
        settings = Settings()  # Each tick and run says what is wrong, which a dead location cannot.
    keys = Keys((key_prefix,) if isinstance(key_prefix, str) else tuple(key_prefix or ()))
    assets = build_assets(keys)
    refresh_job = build_refresh_job(assets)
    return dg.Definitions(
        assets=assets,
        jobs=[refresh_job, *build_other_jobs(keys)],
        schedules=[build_schedule(located, settings, keys, refresh_job)],
        sensors=[build_sensor(located, settings, keys, refresh_job)],
        resources=build_resources(located),
    )
