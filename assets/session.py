"""One run inside Dagster: the lock, the refresh, and the events that tell of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg

from doxtrend.assets.instance import fail_dead_runs, is_own_instance, process_tag, prune_runs
from doxtrend.assets.ledger import Ledger
from doxtrend.assets.partitions import SOURCES_TAG, sync_partitions
from doxtrend.assets.private_dagster import silent_output, tag_run
from doxtrend.assets.specs import ASSET_NAMES, HISTORY, OUTPUT, Keys
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.runs.adding import add_source, given_source, recorded_request
from doxtrend.pipeline.runs.forgetting import forget_stored
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.refresh import Progress, Refresh, refreshing
from doxtrend.pipeline.system.errors import BlockedError, DoxtrendError, UsageError, describe
from doxtrend.pipeline.system.urls import redacted
from doxtrend.pipeline.text.escaping import printable
from doxtrend.pipeline.text.wording import abridged

Context = dg.OpExecutionContext

_BACKFILL_TAG = "dagster/backfill"


class ReleasesFailed(dg.Failure):
    """Ends a run in which everything else was done."""


class Session:
    """The value of the resource. The command line has `started` its refresh already."""

    def __init__(self, home: Home, config: dict[str, Any], started: Refresh | None) -> None:
        self._home, self._config, self._started = home, config, started

    def run(self, context: Context, keys: Keys) -> Iterator[Any]:
        with _errors_as_failures():
            chosen = _chosen(context)
            with self._refreshing(context, chosen) as refresh:
                yield from self._events(context, keys, refresh, chosen)
        if failures := _failures(refresh, chosen):
            for failure in failures:
                context.log.error(failure)
            raise ReleasesFailed(abridged(failures, 20), allow_retries=False)

    def forget(
        self, context: Context, keys: Keys, project: str | None, release: str | None
    ) -> Iterator[Any]:
        with _errors_as_failures(), self._home.lock():
            context.log.info(printable(forget_stored(self._home, project, release)))
            yield from self.run(context, keys)

    @contextmanager
    def _refreshing(self, context: Context, chosen: list[ReleaseKey]) -> Iterator[Refresh]:
        tag_run(context.instance, context.run_id, process_tag())
        if self._started:
            yield self._started
            return

        def say(text: str) -> None:
            context.log.info(printable(text))

        progress = Progress(say, lambda done, total, text: say(f"[{done}/{total}] {text}"))
        with self._home.lock():
            request = self._request(context, chosen)
            with refreshing(self._home, load_settings(self._home), request, progress) as refresh:
                yield refresh

    def _events(
        self, context: Context, keys: Keys, refresh: Refresh, chosen: list[ReleaseKey]
    ) -> Iterator[Any]:
        instance, selected = context.instance, context.selected_asset_keys
        if is_own := is_own_instance(instance, self._home):
            fail_dead_runs(instance)
        ledger = Ledger(context, keys, refresh, chosen)
        refresh.ingest()
        yield from ledger.record_output()
        is_only_store = selected and selected <= {keys.of(OUTPUT), keys.of(HISTORY)}
        if not is_only_store or context.selected_asset_check_keys:
            yield from _published(refresh, ledger)
            if is_own:
                prune_runs(instance, self._home, ledger.needed_runs)
        elif keys.of(HISTORY) in selected:
            yield from ledger.record_history()
        for key in (keys.of(name) for name in ASSET_NAMES if keys.of(name) in selected):
            yield silent_output(context.output_for_asset_key(key))
        # A backfill breaks off if one of its partitions goes.
        kept = list(map(str, chosen)) if context.has_tag(_BACKFILL_TAG) else []
        sync_partitions(instance, refresh, kept)

    def _request(self, context: Context, chosen: list[ReleaseKey]) -> Request:
        config = dict(self._config)
        force, project = config.pop("force"), config.pop("project", None)
        if location := config.pop("source", None):
            if redacted(location) != location:
                raise UsageError(
                    "Dagster keeps the run config for all to see, so a source in it can have no"
                    " credentials. Put that source in doxtrend.toml."
                )
            source = given_source(location, self._home.root, **config)
            return add_source(self._home, source, project, force=force)
        sources = (context.get_tag(SOURCES_TAG) or "").split()
        if not sources and not chosen and (project or config.get("release")):
            return recorded_request(self._home, project, config.get("release"), force=force)
        if not sources:
            return Request({key.project for key in chosen}, only=set(chosen), force=force)
        settle = load_settings(self._home).sensor.settle_seconds * ("settled" in sources)
        projects = [project] if project else None
        return Request(
            projects, force=force, is_local_only="local" in sources, settle_seconds=settle
        )


def _published(refresh: Refresh, ledger: Ledger) -> Iterator[Any]:
    try:
        reports = refresh.start_reports()  # Workers make them while Dagster records the tables.
    except BlockedError as error:
        yield from ledger.record_checks(error.checks)
        raise
    yield from ledger.record_history()
    yield from ledger.record_tables()
    reports.write()
    yield from ledger.record_report()


@contextmanager
def _errors_as_failures() -> Iterator[None]:
    try:
        yield
    except (DoxtrendError, OSError) as error:
        raise dg.Failure(printable(describe(error)), allow_retries=False) from error


def _chosen(context: Context) -> list[ReleaseKey]:
    has_partitions = context.has_partition_key or context.has_partition_key_range
    return list(map(ReleaseKey.parse, context.partition_keys)) if has_partitions else []


def _failures(refresh: Refresh, chosen: list[ReleaseKey]) -> list[str]:
    """Lists the errors of the releases and sources that this run was about."""
    about = {*chosen, *refresh.failed, *refresh.new, *refresh.replaced}
    projects = refresh.request.projects
    failures = [f"{key}: {error.message}" for key, error in refresh.errors if key in about]
    failures += [
        f"{trouble.project}: {trouble.message}."
        for trouble in refresh.plan.troubles
        if trouble.is_error and (projects is None or trouble.project in projects)
    ]
    return list(map(printable, failures))
