"""One dynamic partition for each project@release, project by project and in release order.

A release that fails has none. In a backfill, Dagster would count every table that is made from
all releases as failed with it, and never run those. The check failed_releases names it instead.
"""

from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

import dagster as dg

from doxtrend.assets.specs import PARTITIONS_NAME, UNPARTITIONED, Keys
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.store.selection import Errors, Selection

# The run looks at these sources, whatever its partitions: `all`, or `settled`, or `settled local`.
SOURCES_TAG = "doxtrend/sources"

_START, _END = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"


class RunScope(NamedTuple):
    tags: dict[str, str]
    selection: list[dg.AssetKey] | None


def wanted_partitions(
    selection: Selection, errors: Errors, kept: Collection[str] = ()
) -> list[str]:
    """The releases in `kept` have a partition even if they failed."""
    failed = {str(key) for key, _ in errors}.difference(kept)
    names = [name for name in map(str, selection.keys) if name not in failed]
    return [*names, *(name for name in kept if name not in names)]


def sync_partitions(instance: dg.DagsterInstance, refresh: Refresh, kept: Collection[str]) -> None:
    """Dagster keeps partitions in the order of their arrival, and plots them so.

    A plot's line breaks at each partition of another project, so each project's stay together.
    """
    wanted = wanted_partitions(refresh.selection, refresh.errors, kept)
    present = instance.get_dynamic_partitions(PARTITIONS_NAME)
    pairs = zip(wanted, filter(set(wanted).__contains__, present), strict=False)
    in_place = [name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    for name in set(present).difference(in_place):
        instance.delete_dynamic_partition(PARTITIONS_NAME, name)
    if lacking := wanted[len(in_place) :]:
        instance.add_dynamic_partitions(PARTITIONS_NAME, lacking)


def run_for(keys: Keys, present: list[str], due: list[str]) -> RunScope:
    """A run takes one unbroken range. Those that are not `present` must be added before it.

    Where there is no such range, the run selects the other assets, whose step reads what is due.
    """
    names = list(dict.fromkeys([*present, *due]))
    places = sorted(map(names.index, set(due)))
    if not places or places[-1] - places[0] >= len(places):
        return RunScope({}, [keys.of(name) for name in UNPARTITIONED])
    return RunScope({_START: names[places[0]], _END: names[places[-1]]}, None)
