"""One dynamic partition per project@release."""

from collections.abc import Iterable
from itertools import groupby

import dagster as dg

from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.warehouse.schema import TABLES

PARTITIONS_NAME = "doxtrend_releases"
release_partitions = dg.DynamicPartitionsDefinition(name=PARTITIONS_NAME)

PARTITIONED = [name for name, table in TABLES.items() if table.is_per_release]


def due_partitions(instance: dg.DagsterInstance, refresh: Refresh) -> list[str]:
    """The releases to read, and the stored ones that this instance has not seen."""
    seen = instance.get_materialized_partitions(dg.AssetKey(PARTITIONED[-1]))
    seen = seen & set(instance.get_dynamic_partitions(PARTITIONS_NAME))
    projects = refresh.contents.projects
    stored = [str(ReleaseKey(name, release)) for name in projects for release in projects[name]]
    due = [key for key in stored if key not in seen] + [str(t.key) for t in refresh.plan.tasks]
    return list(dict.fromkeys(due))


def range_tags(instance: dg.DagsterInstance, keys: list[str]) -> list[dict[str, str]]:
    """Adds the partitions. A run takes one unbroken range, and ranges follow insertion order."""
    instance.add_dynamic_partitions(PARTITIONS_NAME, keys)
    stretches = groupby(instance.get_dynamic_partitions(PARTITIONS_NAME), set(keys).__contains__)
    return [
        {
            "dagster/asset_partition_range_start": run[0],
            "dagster/asset_partition_range_end": run[-1],
        }
        for run in (list(stretch) for is_due, stretch in stretches if is_due)
    ]


def drop_partitions(instance: dg.DagsterInstance, keys: Iterable[ReleaseKey]) -> None:
    for key in keys:
        instance.delete_dynamic_partition(PARTITIONS_NAME, str(key))
