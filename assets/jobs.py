"""The assets in four steps, their jobs, and running the refresh job from the command line."""

import logging
from collections.abc import Iterator
from typing import Any

import dagster as dg

from doxtrend.assets.instance import open_instance, process_tag
from doxtrend.assets.partitions import SOURCES_TAG, run_for
from doxtrend.assets.private_dagster import place_runs_in
from doxtrend.assets.resource import RESOURCE, build_resources
from doxtrend.assets.session import ReleasesFailed, Session
from doxtrend.assets.specs import PARTITIONS_NAME, Keys, Phase, asset_spec, check_specs
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.system.errors import DoxtrendError

UnresolvedJob = Any  # What define_asset_job returns has no public name.
REFRESH_JOB, ADD_SOURCE_JOB = "doxtrend_refresh", "doxtrend_add_source"

_DESCRIPTIONS = {
    Phase.INGEST: "Reads the new and changed releases into the store.",
    Phase.DERIVE: "Makes the figures and comparisons that the cache lacks.",
    Phase.PUBLISH: "Builds all tables aside, checks them, and publishes them. The advice follows.",
    Phase.REPORT: "Writes the HTML report of each project that has changed.",
}

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def build_assets(keys: Keys) -> list[dg.AssetsDefinition]:
    return [_assets_of(phase, keys) for phase in Phase]


def _assets_of(phase: Phase, keys: Keys) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=phase.step,
        description=_DESCRIPTIONS[phase],
        specs=[asset_spec(keys, name) for name in phase.assets],
        check_specs=check_specs(keys) if phase == Phase.PUBLISH else None,
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={RESOURCE},
    )
    def step(context: dg.AssetExecutionContext) -> Iterator[Any]:
        of_op = context.op_execution_context
        yield from _session(of_op).run(of_op, keys, phase)

    return step


def build_refresh_job(assets: list[dg.AssetsDefinition]) -> UnresolvedJob:
    return dg.define_asset_job(
        REFRESH_JOB,
        selection=assets,
        description="Reads the chosen releases if they changed, and publishes the warehouse.",
        executor_def=dg.in_process_executor,
    )


def build_other_jobs(keys: Keys) -> list[dg.JobDefinition]:
    """The UI launches no job of partitioned assets before a partition exists, so these are none."""

    @dg.op(required_resource_keys={RESOURCE}, out=dg.Out(dg.Nothing))
    def doxtrend_read_source(context: dg.OpExecutionContext) -> Iterator[Any]:
        """Records the source of the run config, and reads it."""
        yield from _session(context).run(context, keys, Phase.INGEST)

    fields = {
        "project": dg.Field(str, is_required=False, description="Without `release`: all of it."),
        "release": dg.Field(str, is_required=False, description="Only this release."),
    }

    @dg.op(required_resource_keys={RESOURCE}, config_schema=fields, out=dg.Out(dg.Nothing))
    def doxtrend_delete(context: dg.OpExecutionContext) -> Iterator[Any]:
        """Deletes what the run config names."""
        project, release = map(context.op_config.get, fields)
        yield from _session(context).forget(context, keys, project, release)

    @dg.op(
        required_resource_keys={RESOURCE}, ins={"after": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing)
    )
    def doxtrend_phase(context: dg.OpExecutionContext) -> Iterator[Any]:
        """Does what the step of the same name does in the job doxtrend_refresh."""
        phase = next(phase for phase in Phase if phase.step == context.op_handle.name)
        yield from _session(context).run(context, keys, phase)

    def and_all_that_follows(done: object) -> None:
        for phase in list(Phase)[Phase.DERIVE :]:
            done = doxtrend_phase.alias(phase.step)(done)

    @dg.job(
        name=ADD_SOURCE_JOB,
        description="Adds a source. In the Launchpad, set `source`, and `project` if you like."
        " For a release from each tag of a repository, set `tags` too. For one from each day, week"
        " or month, set `every`.",
        executor_def=dg.in_process_executor,
        config={
            "resources": {RESOURCE: {"config": {"source": "/path/or/url", "from_source": False}}}
        },
    )
    def add_source() -> None:
        and_all_that_follows(doxtrend_read_source())

    example = {"project": "the-project", "release": "the-release"}

    @dg.job(
        description="Deletes a stored release. In the Launchpad, set `project` and `release`."
        " Without the line `release`, it deletes the whole project.",
        executor_def=dg.in_process_executor,
        config={"ops": {"doxtrend_delete": {"config": example}}},
    )
    def doxtrend_forget() -> None:
        and_all_that_follows(doxtrend_delete())

    return [add_source, doxtrend_forget]


def _session(context: dg.OpExecutionContext) -> Session:
    session: Session = getattr(context.resources, RESOURCE)
    return session


def materialise(refresh: Refresh) -> None:
    """The caller holds the home's lock. Releases that fail are left for it to report."""
    # Dagster's database would log a Ctrl-C that meets a closing connection, and then raise it.
    logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())
    assets = build_assets(Keys())
    resources = build_resources(refresh.home, refresh)
    definitions = dg.Definitions(assets, jobs=[build_refresh_job(assets)], resources=resources)
    job = definitions.resolve_job_def(REFRESH_JOB)
    with open_instance(refresh.home) as instance:
        present = list(instance.get_dynamic_partitions(PARTITIONS_NAME))
        due = [str(task.key) for task in refresh.plan.tasks]
        tags, selection = run_for(Keys(), present, due, refresh.request.projects or ())
        tags |= {SOURCES_TAG: "all", **process_tag()}  # To re-execute it looks at every source.
        instance.add_dynamic_partitions(PARTITIONS_NAME, due)
        place_runs_in("doxtrend", REFRESH_JOB, instance)
        try:
            job.execute_in_process(_QUIET, instance, tags=tags, asset_selection=selection)
        except ReleasesFailed:
            pass
        except dg.Failure as failure:
            raise failure.__cause__ or failure from None
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except dg.DagsterError as error:
            raise DoxtrendError(f"The run failed: {error}") from error
