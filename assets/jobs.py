"""The job that every run goes through, and the one that starts an empty home from the UI."""

import logging
from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster._core.definitions.unresolved_asset_job_definition import UnresolvedAssetJobDefinition

from doxtrend.assets.resource import RESOURCE
from doxtrend.assets.specs import Keys

Job = UnresolvedAssetJobDefinition  # What define_asset_job returns has no public name.

REFRESH_JOB, ADD_SOURCE_JOB = "doxtrend_refresh", "doxtrend_add_source"


@dg.logger({}, "The UI has every event, so the terminal gets only what went wrong.")
def quiet_console(_: dg.InitLoggerContext) -> logging.Logger:
    logger = logging.Logger("doxtrend", logging.WARNING)
    logger.addHandler(logging.StreamHandler())
    return logger


def build_refresh_job(steps: list[dg.AssetsDefinition]) -> Job:
    return dg.define_asset_job(
        REFRESH_JOB,
        selection=steps,
        description="Reads the chosen releases if they changed, and publishes the warehouse.",
        executor_def=dg.in_process_executor,
    )


def build_add_source_job(keys: Keys) -> dg.JobDefinition:
    """The UI launches no job of partitioned assets before there is a partition, so this is none."""

    @dg.op(required_resource_keys={RESOURCE}, out={})
    def doxtrend_read_source(context: dg.OpExecutionContext) -> Iterator[Any]:
        """Records the source of the run config, reads it, and publishes all that follows."""
        yield from getattr(context.resources, RESOURCE).run_phase(
            context, keys, "report", ["report"]
        )

    example = {"source": "/path/or/url", "from_source": False}

    @dg.job(
        name=ADD_SOURCE_JOB,
        description="Adds a source. In the Launchpad, set `source`, and `project` if you like.",
        executor_def=dg.in_process_executor,
        config={"resources": {RESOURCE: {"config": example}}},
    )
    def add_source() -> None:
        doxtrend_read_source()

    return add_source
