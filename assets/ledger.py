"""Telling Dagster what is stored: an event for all that was rebuilt, selected, or is news to it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData,
)

from doxtrend.assets import metadata
from doxtrend.assets.instance import is_own_instance
from doxtrend.assets.specs import (
    HISTORY,
    OUTPUT,
    PARTITIONED,
    REPORT,
    TABLE_NAMES,
    WAREHOUSE,
    Keys,
    parents_of,
)
from doxtrend.pipeline.digests import digest
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.store.selection import Selection
from doxtrend.pipeline.warehouse.checks import CHECKS, SOURCES_CHECK, Broken, run_checks
from doxtrend.pipeline.warehouse.schema import TABLES

_VERSION = "dagster/data_version"

Context = dg.OpExecutionContext
Described = Callable[[list[ReleaseKey]], Mapping[ReleaseKey, dict[str, Any]]]


def whole_version(selection: Selection) -> str:
    """The data version of every asset without partitions."""
    projects = selection.projects.values()
    return digest(selection.stamp, [r.fingerprint for p in projects for r in p.releases.values()])


def recorded_version(instance: dg.DagsterInstance, key: dg.AssetKey) -> str | None:
    event = instance.get_latest_materialization_event(key)
    made = event and event.asset_materialization
    return (made.tags or {}).get(_VERSION) if made else None


class Ledger:
    def __init__(
        self, instance: dg.DagsterInstance, keys: Keys, refresh: Refresh, chosen: list[ReleaseKey]
    ) -> None:
        self.refresh, self.chosen = refresh, chosen
        self._instance, self._keys = instance, keys
        self._recorded: set[str] = set()
        self._latest: dict[str, dg.EventLogRecord | None] = {}

    def record_output(self, context: Context) -> Iterator[dg.AssetMaterialization]:
        refresh = self.refresh
        stored = {key: refresh.plan.inventory.stored[key] for key in refresh.selection.keys}
        yield from self._partitions(
            context,
            OUTPUT,
            {key: release.fingerprint for key, release in stored.items()},
            [*refresh.new, *refresh.replaced],
            lambda due: {key: metadata.of_output(stored[key]) for key in due},
        )

    def record_history(self, context: Context) -> Iterator[dg.AssetMaterialization]:
        if HISTORY not in self._recorded:
            versions = self._release_versions()
            places = metadata.of_history(list(versions))
            yield from self._partitions(context, HISTORY, versions, [], lambda _: places)

    def record_warehouse(self, context: Context) -> Iterator[Any]:
        if WAREHOUSE in self._recorded:
            return
        refresh, versions = self.refresh, self._release_versions()
        connection, is_rebuilt = refresh.warehouse(), refresh.rebuilt is not None
        # The newest event of a table shows its total, which any build may change.
        rebuilt = refresh.rebuilt or list(versions)[-1:] * is_rebuilt
        for name in TABLE_NAMES:
            described = metadata.TableFacts(connection, TABLES[name])
            if name in PARTITIONED:
                yield from self._partitions(context, name, versions, rebuilt, described.of_releases)
            else:
                yield from self._whole(context, name, is_rebuilt, described.of_table)
        yield from self._whole(
            context, WAREHOUSE, is_rebuilt, lambda: metadata.of_warehouse(refresh)
        )
        # A build has just passed the blocking checks, or it would not be there.
        yield from self.record_checks(context, run_checks(connection, [] if is_rebuilt else None))

    def record_report(self, context: Context) -> Iterator[dg.AssetMaterialization]:
        home = self.refresh.home
        is_served = is_own_instance(self._instance, home)
        yield from self._whole(context, REPORT, True, lambda: metadata.of_report(home, is_served))

    def record_checks(self, context: Context, broken: Broken) -> Iterator[Any]:
        """The blocking checks come last, since Dagster stops at one that fails."""
        troubles = [
            {"project": t.project, "problem": t.message} for t in self.refresh.plan.troubles
        ]
        broken = {**broken, SOURCES_CHECK: troubles}
        key, target = self._keys.of(WAREHOUSE), self._latest_record(WAREHOUSE)
        selected = {check.name for check in context.selected_asset_check_keys}
        for check in sorted(
            CHECKS, key=lambda check: (check.is_blocking, bool(broken[check.name]))
        ):
            result: dict[str, Any] = {
                "asset_key": key,
                "check_name": check.name,
                "passed": not broken[check.name],
                "severity": dg.AssetCheckSeverity("ERROR" if check.is_error else "WARN"),
                "metadata": {"examples": metadata.table(broken[check.name])},
            }
            if check.name in selected:
                yield dg.AssetCheckResult(**result)
                continue
            about = target and AssetCheckEvaluationTargetMaterializationData(
                storage_id=target.storage_id, run_id=target.run_id, timestamp=target.timestamp
            )
            yield dg.AssetCheckEvaluation(**result, target_materialization_data=about)

    def _release_versions(self) -> dict[ReleaseKey, str]:
        stamps, stored = self.refresh.history(), self.refresh.plan.inventory.stored
        return {key: digest(stamp, stored[key].fingerprint) for key, stamp in stamps.items()}

    def _partitions(
        self,
        context: Context,
        name: str,
        versions: dict[ReleaseKey, str],
        rebuilt: Collection[ReleaseKey],
        described: Described,
    ) -> Iterator[dg.AssetMaterialization]:
        if name in self._recorded:
            return
        known = self._instance.event_log_storage.get_latest_tags_by_partition(
            self._keys.of(name), dg.DagsterEventType.ASSET_MATERIALIZATION, [_VERSION]
        )
        selected = set(self.chosen if self._is_selected(context, name) else ())
        asked = selected.difference(self.refresh.plan.inventory.failures).union(rebuilt)
        due = [
            key
            for key, version in versions.items()
            if key in asked or known.get(str(key), {}).get(_VERSION) != version
        ]
        facts = described(due) if due else {}
        for key in due:
            yield self._event(name, versions[key], facts[key], str(key))
        self._done(name)

    def _whole(
        self, context: Context, name: str, is_rebuilt: bool, described: Callable[[], dict[str, Any]]
    ) -> Iterator[dg.AssetMaterialization]:
        version = whole_version(self.refresh.selection)
        is_due = is_rebuilt or self._is_selected(context, name)
        if is_due or recorded_version(self._instance, self._keys.of(name)) != version:
            yield self._event(name, version, described())
        self._done(name)

    def _event(
        self, name: str, version: str, facts: dict[str, Any], partition: str | None = None
    ) -> dg.AssetMaterialization:
        """With the versions of its inputs, from which Dagster tells whether it is stale."""
        tags = {_VERSION: version, f"{_VERSION}_is_user_provided": "true"}
        tags["dagster/code_version"] = "doxtrend"  # Dagster wants one. The version covers the code.
        for parent in parents_of(name):
            if record := self._latest_record(parent):
                made, key = record.asset_materialization, self._keys.of(parent).to_user_string()
                tags[f"dagster/input_event_pointer/{key}"] = str(record.storage_id)
                tags[f"dagster/input_data_version/{key}"] = ((made and made.tags) or {}).get(
                    _VERSION, ""
                )
        return dg.AssetMaterialization(self._keys.of(name), None, facts, partition, tags)

    def _is_selected(self, context: Context, name: str) -> bool:
        return self._keys.of(name) in context.selected_asset_keys

    def _done(self, name: str) -> None:
        self._recorded.add(name)
        self._latest.pop(name, None)

    def _latest_record(self, name: str) -> dg.EventLogRecord | None:
        if name not in self._latest:
            records = self._instance.fetch_materializations(self._keys.of(name), 1).records
            self._latest[name] = records[0] if records else None
        return self._latest[name]
