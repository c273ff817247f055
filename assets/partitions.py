"""One dynamic partition for each project@release, project by project and in release order.

A release that fails has none. In a backfill, Dagster would count every table that is made from
all releases as failed with it, and never run those. The check failed_releases names it instead.
"""

from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

import dagster as dg

from doxtrend.assets.private_dagster import tag_run
from doxtrend.assets.specs import PARTITIONS_NAME, UNPARTITIONED, Keys
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.store.selection import Errors, Selection

# The run looks at these sources, whatever its partitions: `all`, or `settled`, or `settled local`.
SOURCES_TAG = "doxtrend/sources"

# This names the set that the run's partitions are from, where an instance has several homes.
PARTITIONS_TAG = "doxtrend/partitions"
BACKFILL_TAG = "dagster/backfill"
_START, _END = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"


class RunScope(NamedTuple):
    tags: dict[str, str]
    selection: list[dg.AssetKey] | None


def wanted_partitions(
    selection: Selection, errors: Errors, kept: Collection[str] = ()
) -> list[str]:
    """Lists the partitions. A failed release has one only if it is in `kept`, or all failed."""
    failed = {str(key) for key, _ in errors}.difference(kept)
    names = [name for name in map(str, selection.keys) if name not in failed]
    return [*names, *(name for name in kept if name not in names)] or sorted(failed)


def sync_partitions(
    instance: dg.DagsterInstance, keys: Keys, refresh: Refresh, kept: Collection[str]
) -> None:
    """Puts Dagster's partitions in release order, since it plots them in order of arrival.

    A plot's line breaks at each partition of another project, so each project's stay together.
    """
    wanted = wanted_partitions(refresh.selection, refresh.errors, kept)
    present = instance.get_dynamic_partitions(keys.partitions_name)
    pairs = zip(wanted, filter(set(wanted).__contains__, present), strict=False)
    in_place = [name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    for name in set(present).difference(in_place):
        instance.delete_dynamic_partition(keys.partitions_name, name)
    if lacking := wanted[len(in_place) :]:
        instance.add_dynamic_partitions(keys.partitions_name, lacking)
    if wanted and (gone := sorted(set(present).difference(wanted))):
        _move_runs(instance, keys, gone, wanted)


def chosen_releases(context: dg.OpExecutionContext) -> list[ReleaseKey]:
    has_partitions = context.has_partition_key or context.has_partition_key_range
    return list(map(ReleaseKey.parse, context.partition_keys)) if has_partitions else []


def run_for(
    keys: Keys, present: list[str], due: list[str], projects: Collection[str] = ()
) -> RunScope:
    """Returns the tags and assets for a run. New partitions must be added before it starts.

    A run reads whatever is due, but Dagster lets it name only one unbroken range, and starts the
    partitioned steps only with one. So it names the last of what is due, or else the newest release
    of the `projects` that have work.
    """
    names = list(dict.fromkeys([*present, *due]))
    if not names:
        return RunScope({}, [keys.of(name) for name in UNPARTITIONED])
    first = last = max(map(names.index, due or [newest_of(projects, names)]))
    while first and names[first - 1] in due:
        first -= 1
    return RunScope({_START: names[first], _END: names[last]}, None)


def newest_of(projects: Collection[str], partitions: list[str]) -> str:
    """Returns the last partition of these projects, or else the last of all."""
    own = [name for name in partitions if ReleaseKey.parse(name).project in projects]
    return (own or partitions)[-1]


def label_run(context: dg.OpExecutionContext, keys: Keys, read: list[ReleaseKey]) -> None:
    """Tags a run with the releases that it has read, which a schedule cannot know before."""
    present = list(context.instance.get_dynamic_partitions(keys.partitions_name))
    names = [name for name in map(str, read) if name in present]
    if names and context.has_tag(SOURCES_TAG) and context.has_tag(_END):
        tag_run(context.instance, context.run_id, run_for(keys, present, names).tags)


def _move_runs(instance: dg.DagsterInstance, keys: Keys, gone: list[str], left: list[str]) -> None:
    """Gives a valid range to each run that names a deleted partition, so it can be re-run."""
    for end in (_START, _END):
        for record in instance.get_run_records(dg.RunsFilter(tags={end: gone})):
            run = record.dagster_run
            is_own = run.tags.get(PARTITIONS_TAG, PARTITIONS_NAME) == keys.partitions_name
            if is_own and BACKFILL_TAG not in run.tags:
                sources = run.tags.get(SOURCES_TAG, "all")
                newest = newest_of([ReleaseKey.parse(run.tags[end]).project], left)
                tag_run(instance, run.run_id, {SOURCES_TAG: sources, _START: newest, _END: newest})
