"""The Dagster side of doxtrend. `build_definitions` is its one public function."""

import os

import dagster as dg

from doxtrend.assets.automation import build_schedule, build_sensor
from doxtrend.assets.job import build_job
from doxtrend.assets.tables import build_assets
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.settings import load_settings

__all__ = ["build_definitions"]


def build_definitions(home: str | os.PathLike[str] | None = None) -> dg.Definitions:
    """The assets, checks, job, schedule and sensor for a home; by default, DOXTREND_HOME."""
    located = Home.locate(home)
    settings = load_settings(located)
    assets = build_assets(located)
    job = build_job(assets)
    return dg.Definitions(
        assets=[assets],
        jobs=[job],
        schedules=[build_schedule(located, settings, job)],
        sensors=[build_sensor(located, settings, job)],
    )
