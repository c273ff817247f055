"""The job that every run goes through."""

import dagster as dg
from dagster._core.definitions.unresolved_asset_job_definition import (
    UnresolvedAssetJobDefinition,
)

Job = UnresolvedAssetJobDefinition  # What define_asset_job returns has no public name.

JOB_NAME = "doxtrend_refresh"


def build_job(assets: dg.AssetsDefinition) -> Job:
    return dg.define_asset_job(
        JOB_NAME,
        selection=[assets],
        description="Reads the chosen releases if they changed, and publishes the warehouse.",
        executor_def=dg.in_process_executor,
    )
