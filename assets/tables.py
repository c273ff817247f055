"""The one step behind every asset. Per-release work is spread over cores inside it."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import dagster as dg

from doxtrend.assets.instance import process_tag
from doxtrend.assets.metadata import check_results, release_metadata, table_metadata
from doxtrend.assets.partitions import PARTITIONED
from doxtrend.assets.specs import REPORT, UNPARTITIONED, WAREHOUSE, asset_specs, check_specs
from doxtrend.pipeline.errors import BlockedError, DoxtrendError, describe
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.journal import recorded_run
from doxtrend.pipeline.runs.plan import Planner
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.settings import load_settings
from doxtrend.pipeline.store.releases import Failure
from doxtrend.pipeline.text import printable, some
from doxtrend.pipeline.warehouse.schema import TABLES

Event = dg.AssetMaterialization | dg.MaterializeResult[Any] | dg.AssetCheckResult


class ReleasesFailed(dg.Failure):
    """Ends a run in which everything else was done."""


def build_assets(home: Home, planned: Refresh | None = None) -> dg.AssetsDefinition:
    """The command line is reading `planned` already. Any other run plans for its own partitions."""

    @dg.multi_asset(
        specs=asset_specs(),
        check_specs=check_specs(),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def doxtrend_tables(context: dg.AssetExecutionContext) -> Iterator[Event]:
        context.instance.add_run_tags(context.run.run_id, process_tag())
        selected = {key.to_user_string() for key in context.selected_asset_keys}
        try:
            keys = [] if selected.isdisjoint(PARTITIONED) else _releases(context)
            with (
                home.lock(),
                recorded_run(home) as entry,
                nullcontext(planned)
                if planned
                else _plan(context, home, keys).reading() as refresh,
            ):
                failures = []
                for key, outcome in refresh.read(keys):
                    if isinstance(outcome, Failure):
                        failures.append(printable(f"{key}: {outcome.message}"))
                        continue
                    for name in filter(selected.__contains__, PARTITIONED):
                        metadata = release_metadata(TABLES[name], outcome)
                        yield dg.AssetMaterialization(name, partition=str(key), metadata=metadata)
                if selected - set(PARTITIONED) or context.selected_asset_check_keys:
                    yield from _publish(context, refresh)
                entry["outcome"] = refresh.summary
        except (DoxtrendError, OSError) as error:
            raise dg.Failure(printable(describe(error)), allow_retries=False) from error
        if failures:
            raise ReleasesFailed(f"Not read: {some(failures, 20)}", allow_retries=False)

    return doxtrend_tables


def _releases(context: dg.AssetExecutionContext) -> list[ReleaseKey]:
    return [ReleaseKey.parse(key) for key in context.partition_keys]


def _plan(context: dg.AssetExecutionContext, home: Home, keys: list[ReleaseKey]) -> Refresh:
    settings = load_settings(home)
    # The schedule has fetched already, and a release that it has not seen has no partition.
    plan = Planner(home, settings, fetch=False, only=set(keys)).plan({key.project for key in keys})
    for note in plan.notes:
        context.log.info(printable(note))
    return Refresh(home, settings, plan, lambda text: context.log.info(printable(text)))


def _publish(context: dg.AssetExecutionContext, refresh: Refresh) -> Iterator[Event]:
    def checks(broken: dict[str, Any]) -> Iterator[dg.AssetCheckResult]:
        wanted = {key.name for key in context.selected_asset_check_keys}
        return (result for result in check_results(broken) if result.check_name in wanted)

    try:
        overview = refresh.publish()
    except BlockedError as error:
        yield from checks(error.checks)
        raise
    home = refresh.home
    paths = {WAREHOUSE: home.warehouse, REPORT: home.reports}
    for key in filter(context.selected_asset_keys.__contains__, UNPARTITIONED):
        name = key.to_user_string()
        if name in TABLES:
            metadata = table_metadata(TABLES[name], overview)
        else:
            metadata = {
                "path": dg.MetadataValue.path(paths[name]),
                "releases": len(overview["releases"]),
            }
        yield dg.MaterializeResult(asset_key=key, metadata=metadata)
    yield from checks(overview["checks"])
