"""Telling Dagster what is stored: an event for all that was rebuilt, selected, or is news to it.

The events carry no data versions. Dagster then takes an asset for current while its event is
later than those of its inputs, so each asset is recorded after its inputs, and whenever they are.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import dagster as dg

from doxtrend.assets import metadata
from doxtrend.assets.instance import is_own_instance
from doxtrend.assets.partitions import SOURCES_TAG, newest_of
from doxtrend.assets.private_dagster import unselected_check
from doxtrend.assets.specs import (
    HISTORY,
    OUTPUT,
    PARTITIONED,
    REPORT,
    TABLE_NAMES,
    WAREHOUSE,
    WITH_ADVICE,
    Keys,
)
from doxtrend.pipeline.findings.finding import UNKNOWN
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.store.selection import Selection
from doxtrend.pipeline.text.escaping import printable
from doxtrend.pipeline.warehouse.checks import CHECKS, SOURCES_CHECK, Broken, run_checks
from doxtrend.pipeline.warehouse.schema import TABLES

_ENTRIES, _BUILD = "recorded releases", "build"  # In the metadata of the warehouse.
_MOST_EVENTS = 10_000


class Entry(NamedTuple):
    """The content and rows that a partition's latest events describe, and their runs."""

    content: str = ""
    content_run: str = ""
    rows: str = ""
    rows_run: str = ""


class Recorded(NamedTuple):
    """The state of all partitions, as the last whole run has recorded it in Dagster."""

    build: str | None
    entries: dict[str, Entry]
    read_since: set[str]  # Partitions whose reading has been recorded since.

    @classmethod
    def by(cls, instance: dg.DagsterInstance, keys: Keys) -> "Recorded":
        latest = _latest_record(instance, keys.of(WAREHOUSE))
        told = latest.asset_materialization if latest else None
        if latest is None or told is None or _ENTRIES not in told.metadata:
            return cls(None, {}, set())
        since = dg.AssetRecordsFilter(keys.of(OUTPUT), after_storage_id=latest.storage_id)
        records = instance.fetch_materializations(since, _MOST_EVENTS).records
        entries: Any = told.metadata[_ENTRIES].value
        return cls(
            str(told.metadata[_BUILD].value),
            {name: Entry(*entry) for name, entry in entries.items()},
            {record.partition_key for record in records if record.partition_key},
        )

    def is_current(self, selection: Selection) -> bool:
        return self.build == selection.cache_key and not self.read_since


class Ledger:
    def __init__(
        self, context: dg.OpExecutionContext, keys: Keys, refresh: Refresh, chosen: list[ReleaseKey]
    ) -> None:
        self.context = context  # The context belongs to the step that is running.
        self._keys, self.refresh, self.chosen = keys, refresh, chosen
        self._instance = context.instance
        self._before = Recorded.by(self._instance, keys)
        self._entries = dict(self._before.entries)
        self._read: set[ReleaseKey] = set()
        self._derived: list[ReleaseKey] = []
        # Dagster takes a while to tell this, so it is asked while the workers read.
        self._shown = {name: self._partitions_shown(name) for name in PARTITIONED}

    @property
    def needed_runs(self) -> set[str]:
        """The runs that hold the latest event of some partition."""
        entries = map(self._entry, self.refresh.selection.keys)
        return {run for entry in entries for run in (entry.content_run, entry.rows_run)}

    @property
    def failures(self) -> list[str]:
        """The errors so far of the releases and sources that this run is about."""
        refresh = self.refresh
        about = {*self.chosen, *refresh.failed, *refresh.new, *refresh.replaced}
        if self.context.run.parent_run_id:  # What has failed is read again only once it changes.
            about.update(key for key, _ in refresh.errors)
        projects = refresh.request.projects
        failures = [f"{key}: {error.message}" for key, error in refresh.errors if key in about]
        failures += [
            f"{trouble.project}: {trouble.message}."
            for trouble in refresh.plan.troubles
            if trouble.is_error and (projects is None or trouble.project in projects)
        ]
        return list(map(printable, failures))

    def record_output(self) -> Iterator[dg.AssetMaterialization]:
        refresh = self.refresh
        due = {*refresh.new, *refresh.replaced, *self._wanted([OUTPUT])}
        for key in refresh.selection.keys:
            stored, entry = refresh.plan.inventory.stored[key], self._entry(key)
            is_recorded = entry.content == stored.content_hash
            if key in due or not is_recorded or str(key) in self._before.read_since:
                self._read.add(key)
                self._entries[str(key)] = entry._replace(
                    content=stored.content_hash, content_run=self.context.run_id
                )
                yield self._event(OUTPUT, metadata.of_output(stored), key)

    def record_history(self) -> Iterator[dg.AssetMaterialization]:
        places = metadata.of_history(self.refresh.selection)
        self._derived = self._due_rows([HISTORY], ())
        return (self._event(HISTORY, places[key], key) for key in self._derived)

    def record_tables(self) -> Iterator[Any]:
        """Yields the events of every table, of the warehouse and of its checks."""
        refresh = self.refresh
        connection, cache_keys = refresh.tables(), refresh.history()
        rebuilt = refresh.rebuilt or []
        if refresh.rebuilt == []:  # The newest event shows the total, which any build may change.
            rebuilt = list(cache_keys)[-1:]
        tables = [name for name in TABLE_NAMES if name in PARTITIONED]
        due = self._due_rows(tables, [*self._derived, *rebuilt])
        for name in TABLE_NAMES:
            if name in WITH_ADVICE:  # Workers have made the advice while the others were recorded.
                connection = refresh.warehouse()
                refresh.start_reports()
            facts = metadata.TableFacts(connection, TABLES[name])
            if name not in PARTITIONED:
                yield self._event(name, facts.of_table())
            elif due:
                described = facts.of_releases(due)
                yield from (self._event(name, described[key], key) for key in due)
        for key in due:
            entry = self._entry(key)._replace(rows=cache_keys[key], rows_run=self.context.run_id)
            self._entries[str(key)] = entry
        entries = {str(key): list(self._entry(key)) for key in refresh.selection.keys}
        own = {_BUILD: refresh.selection.cache_key, _ENTRIES: dg.MetadataValue.json(entries)}
        yield self._event(WAREHOUSE, metadata.of_warehouse(refresh) | own)
        # A build has just passed the blocking checks, or it would not be there.
        yield from self.record_checks(
            run_checks(connection, None if refresh.rebuilt is None else [])
        )

    def record_report(self) -> Iterator[dg.AssetMaterialization]:
        home = self.refresh.home
        yield self._event(REPORT, metadata.of_report(home, is_own_instance(self._instance, home)))

    def record_checks(self, broken: Broken) -> Iterator[Any]:
        """The blocking checks come last, since Dagster stops at one that fails."""
        troubles = [
            {"project": t.project, "problem": t.message} for t in self.refresh.plan.troubles
        ]
        broken = {**broken, SOURCES_CHECK: troubles}
        key = self._keys.of(WAREHOUSE)
        about = _latest_record(self._instance, key)
        selected = {check.name for check in self.context.selected_asset_check_keys}
        for check in sorted(CHECKS, key=lambda one: (one.is_blocking, bool(broken[one.name]))):
            verdicts = {row.get("verdict") for row in broken[check.name]}
            is_error = check.is_error and verdicts != {UNKNOWN}  # Nothing is known to be broken.
            result: dict[str, Any] = {
                "asset_key": key,
                "check_name": check.name,
                "passed": not broken[check.name],
                "severity": dg.AssetCheckSeverity("ERROR" if is_error else "WARN"),
                "description": metadata.of_check(check, broken[check.name]),
                "metadata": metadata.of_broken(broken[check.name]),
            }
            is_selected = check.name in selected
            yield (
                dg.AssetCheckResult(**result) if is_selected else unselected_check(about, **result)
            )

    def _due_rows(self, assets: list[str], also: Collection[ReleaseKey]) -> list[ReleaseKey]:
        cache_keys = self.refresh.history()
        read = map(ReleaseKey.parse, self._before.read_since)  # Perhaps by another process.
        due = {*self._read, *read, *also, *self._wanted(assets)}
        return [
            key
            for key, cache_key in cache_keys.items()
            if key in due or self._entry(key).rows != cache_key
        ]

    def _wanted(self, assets: list[str]) -> set[ReleaseKey]:
        """The releases that the run selects in these assets, or that Dagster shows otherwise."""
        keys = {str(key): key for key in self.refresh.selection.keys}
        failing = {key for key, _ in self.refresh.errors}
        wanted = {
            key for name, key in keys.items() if any(name not in self._shown[a] for a in assets)
        }
        is_selected = any(
            self._keys.of(name) in self.context.selected_asset_keys for name in assets
        )
        # A run that looks at the sources has a partition only because Dagster demands one.
        is_placeholder = self.context.has_tag(SOURCES_TAG)
        if not is_selected or not keys or (is_placeholder and not self.failures):
            return wanted - failing
        # If a run fails, Dagster shows each asset as failed that was selected and has no event.
        stored = [key for key in self.chosen if str(key) in keys]
        newest = keys[newest_of({key.project for key in self.chosen}, list(keys))]
        return (wanted - failing).union(stored or [newest])

    def _partitions_shown(self, asset: str) -> set[str]:
        """Leaves out those that Dagster shows as missing or failed."""
        present = self._instance.get_dynamic_partitions(self._keys.partitions_name)
        found = self._instance.get_status_by_partition(
            self._keys.of(asset), present, self._keys.partitions
        )
        return {
            name for name, status in (found or {}).items() if status and status.value != "FAILED"
        }

    def _entry(self, key: ReleaseKey) -> Entry:
        return self._entries.get(str(key), Entry())

    def _event(
        self, name: str, facts: dict[str, Any], release: ReleaseKey | None = None
    ) -> dg.AssetMaterialization:
        return dg.AssetMaterialization(self._keys.of(name), None, facts, release and str(release))


def _latest_record(instance: dg.DagsterInstance, key: dg.AssetKey) -> dg.EventLogRecord | None:
    return next(iter(instance.fetch_materializations(key, 1).records), None)
