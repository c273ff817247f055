"""Runs from the command line: the same job, in this process, on the home's instance."""

from collections.abc import Iterable

import dagster as dg

from doxtrend.assets.instance import open_instance, process_tag
from doxtrend.assets.job import JOB_NAME, build_job
from doxtrend.assets.partitions import PARTITIONED, drop_partitions, due_partitions, range_tags
from doxtrend.assets.specs import UNPARTITIONED
from doxtrend.assets.tables import ReleasesFailed, build_assets
from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.refresh import Refresh

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialise(refresh: Refresh, forgotten: Iterable[ReleaseKey] = ()) -> None:
    """The caller holds the home's lock. Releases that fail are left for it to report."""
    assets = build_assets(refresh.home, refresh)
    job = dg.Definitions(assets=[assets], jobs=[build_job(assets)]).resolve_job_def(JOB_NAME)
    with open_instance(refresh.home) as instance:
        drop_partitions(instance, forgotten)
        ranges = range_tags(instance, due_partitions(instance, refresh))
        for tags in ranges[:-1]:
            _execute(job, instance, tags, [dg.AssetKey(name) for name in PARTITIONED])
        if ranges:
            _execute(job, instance, ranges[-1], None)
        else:
            _execute(job, instance, {}, UNPARTITIONED)


def _execute(
    job: dg.JobDefinition,
    instance: dg.DagsterInstance,
    tags: dict[str, str],
    selection: list[dg.AssetKey] | None,
) -> None:
    try:
        job.execute_in_process(
            _QUIET, instance, tags=tags | process_tag(), asset_selection=selection
        )
    except ReleasesFailed:
        pass
    except dg.Failure as failure:
        raise failure.__cause__ or failure from None
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except dg.DagsterError as error:
        raise DoxtrendError(f"The run failed: {error}") from error
