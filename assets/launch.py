"""Runs from the command line: the same job, in this process, on the home's instance."""

import dagster as dg

from doxtrend.assets.instance import open_instance, process_tag
from doxtrend.assets.jobs import REFRESH_JOB, build_assets, build_refresh_job
from doxtrend.assets.partitions import SOURCES_TAG, run_for
from doxtrend.assets.private_dagster import place_runs_in
from doxtrend.assets.quiet_logs import keep_interrupts_out_of_the_log
from doxtrend.assets.resource import build_resources
from doxtrend.assets.session import ReleasesFailed
from doxtrend.assets.specs import PARTITIONS_NAME, Keys
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.system.errors import DoxtrendError

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialise(refresh: Refresh) -> None:
    """The caller holds the home's lock. Releases that fail are left for it to report."""
    keep_interrupts_out_of_the_log()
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
