"""One dynamic partition for each project@release, each project's in the order of its releases."""

from collections.abc import Mapping
from itertools import groupby, takewhile
from typing import NamedTuple

import dagster as dg

from doxtrend.assets.specs import PARTITIONS_NAME, UNPARTITIONED, Keys
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.settings import Settings
from doxtrend.pipeline.store.selection import Selection
from doxtrend.pipeline.versions import in_order

# The run looks at these sources, whatever its partitions: `all`, or `settled`, or `settled local`.
SOURCES_TAG = "doxtrend/sources"

_START, _END = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"


class RunScope(NamedTuple):
    tags: dict[str, str]
    selection: list[dg.AssetKey] | None


def wanted_partitions(selection: Selection, settings: Settings) -> dict[str, list[str]]:
    """By project. A release that failed has one too, until it is gone or forgotten."""
    keys = sorted({*selection.keys, *(key for key, _ in selection.errors)})
    return {
        project: [
            str(ReleaseKey(project, release))
            for release in in_order((key.release for key in own), settings.project(project))
        ]
        for project, own in groupby(keys, lambda key: key.project)
    }


def sync_partitions(instance: dg.DagsterInstance, selection: Selection, settings: Settings) -> None:
    """Dagster keeps partitions in the order of their arrival, and plots them so."""
    wanted = wanted_partitions(selection, settings)
    present = instance.get_dynamic_partitions(PARTITIONS_NAME)
    in_place: set[str] = set()
    for names in wanted.values():
        own = set(names)
        pairs = zip(names, filter(own.__contains__, present), strict=False)
        in_place.update(name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    for name in present:
        if name not in in_place:
            instance.delete_dynamic_partition(PARTITIONS_NAME, name)
    if lacking := [name for names in wanted.values() for name in names if name not in in_place]:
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


def chosen_partitions(instance: dg.DagsterInstance, tags: Mapping[str, str]) -> list[str]:
    """From the run's tags, since a step of unpartitioned assets has no partitions of its own."""
    if name := tags.get("dagster/partition"):
        return [name]
    if _START not in tags:
        return []
    names = instance.get_dynamic_partitions(PARTITIONS_NAME)
    if tags[_START] not in names or tags[_END] not in names:
        return list(dict.fromkeys([tags[_START], tags[_END]]))
    first, last = sorted((names.index(tags[_START]), names.index(tags[_END])))
    return list(names[first : last + 1])
