"""The assets as one step, the job that runs it, and the jobs that add a source and forget one."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from doxtrend.assets.resource import RESOURCE
from doxtrend.assets.session import Session
from doxtrend.assets.specs import ASSET_NAMES, Keys, asset_spec, check_specs

Job = Any  # What define_asset_job returns has no public name.

REFRESH_JOB, ADD_SOURCE_JOB = "doxtrend_refresh", "doxtrend_add_source"


def build_assets(keys: Keys) -> dg.AssetsDefinition:
    """The tables are published together, so one step makes them all."""

    @dg.multi_asset(
        specs=[asset_spec(keys, name) for name in ASSET_NAMES],
        check_specs=check_specs(keys),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={RESOURCE},
    )
    def doxtrend_publish(context: dg.AssetExecutionContext) -> Iterator[Any]:
        yield from _session(context.op_execution_context).run(context.op_execution_context, keys)

    return doxtrend_publish


def build_refresh_job(assets: dg.AssetsDefinition) -> Job:
    return dg.define_asset_job(
        REFRESH_JOB,
        selection=[assets],
        description="Reads the chosen releases if they changed, and publishes the warehouse.",
        executor_def=dg.in_process_executor,
    )


def build_add_source_job(keys: Keys) -> dg.JobDefinition:
    """The UI launches no job of partitioned assets before there is a partition, so this is none."""

    @dg.op(required_resource_keys={RESOURCE}, out={})
    def doxtrend_read_source(context: dg.OpExecutionContext) -> Iterator[Any]:
        """Records the source of the run config, reads it, and publishes all that follows."""
        yield from _session(context).run(context, keys)

    example = {"source": "/path/or/url", "from_source": False}

    @dg.job(
        name=ADD_SOURCE_JOB,
        description="Adds a source. In the Launchpad, set `source`, and `project` if you like."
        " For a release from each tag of a repository, set `tags` too.",
        executor_def=dg.in_process_executor,
        config={"resources": {RESOURCE: {"config": example}}},
    )
    def add_source() -> None:
        doxtrend_read_source()

    return add_source


def build_forget_job(keys: Keys) -> dg.JobDefinition:
    fields = {
        "project": dg.Field(str, is_required=False, description="Without `release`: all of it."),
        "release": dg.Field(str, is_required=False, description="Only this release."),
    }

    @dg.op(required_resource_keys={RESOURCE}, config_schema=fields, out={})
    def doxtrend_delete(context: dg.OpExecutionContext) -> Iterator[Any]:
        """Deletes what the run config names, and publishes the warehouse without it."""
        project, release = map(context.op_config.get, fields)
        yield from _session(context).forget(context, keys, project, release)

    @dg.job(
        description="Deletes a stored release, or a whole project, as `doxtrend forget` does.",
        executor_def=dg.in_process_executor,
        config={"ops": {"doxtrend_delete": {"config": {}}}},
    )
    def doxtrend_forget() -> None:
        doxtrend_delete()

    return doxtrend_forget


def _session(context: dg.OpExecutionContext) -> Session:
    session: Session = getattr(context.resources, RESOURCE)
    return session
