"""What the steps of one run share: the lock, the refresh, and the events that tell of it."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, Literal

import dagster as dg

from doxtrend.assets.instance import fail_dead_runs, is_own_instance, process_tag, prune_runs
from doxtrend.assets.ledger import Ledger
from doxtrend.assets.partitions import SOURCES_TAG, chosen_partitions, sync_partitions
from doxtrend.assets.specs import Keys
from doxtrend.pipeline.errors import BlockedError, DoxtrendError, UsageError, describe
from doxtrend.pipeline.escaping import printable
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.runs.adding import add_source, given_source
from doxtrend.pipeline.runs.plan import Request
from doxtrend.pipeline.runs.refresh import Progress, Refresh, refreshing
from doxtrend.pipeline.settings import load_settings
from doxtrend.pipeline.urls import redacted
from doxtrend.pipeline.wording import abridged

Phase = Literal["ingest", "history", "warehouse", "report"]
PHASES: list[Phase] = ["ingest", "history", "warehouse", "report"]


class ReleasesFailed(dg.Failure):
    """Ends a run in which everything else was done."""


class Session:
    """Under another executor each step has a session of its own, and the result is the same."""

    def __init__(
        self, home: Home, config: dict[str, Any], stack: ExitStack, started: Refresh | None
    ) -> None:
        self._home, self._config, self._stack, self._refresh = home, config, stack, started
        self._ledger: Ledger | None = None

    def run_phase(
        self, context: dg.OpExecutionContext, keys: Keys, phase: Phase, in_run: list[Phase]
    ) -> Iterator[Any]:
        """`in_run` are the phases that have a step in this run. The last one tells of failures."""
        try:
            ledger = self._ledger = self._ledger or self._open(context, keys, phase, in_run)
            yield from self._events(context, ledger, phase, in_run)
            if phase == in_run[-1]:  # Not before: Dagster resolves the run's range for each step.
                self._stack.callback(_sync_partitions, context.instance, ledger.refresh)
        except (DoxtrendError, OSError) as error:
            self._stack.__exit__(type(error), error, None)  # So that `status` tells of it too.
            raise dg.Failure(printable(describe(error)), allow_retries=False) from error
        if phase == in_run[-1] and (failures := _failures(ledger)):
            for failure in failures:
                context.log.error(failure)
            raise ReleasesFailed(abridged(failures, 20), allow_retries=False)

    def _events(
        self, context: dg.OpExecutionContext, ledger: Ledger, phase: Phase, in_run: list[Phase]
    ) -> Iterator[Any]:
        refresh, last = ledger.refresh, PHASES.index(phase)
        refresh.ingest()
        yield from ledger.record_output(context)
        if last >= PHASES.index("history"):
            yield from ledger.record_history(context)
        if last >= PHASES.index("warehouse"):
            try:
                refresh.warehouse()
            except BlockedError as error:
                yield from ledger.record_checks(context, error.checks)
                raise
            if "report" in in_run:  # Recording takes seconds, which the workers spend on it.
                refresh.start_reports()
            yield from ledger.record_warehouse(context)
        if phase == "report":
            refresh.start_reports().write()
            yield from ledger.record_report(context)

    def _open(
        self, context: dg.OpExecutionContext, keys: Keys, phase: Phase, in_run: list[Phase]
    ) -> Ledger:
        instance, home = context.instance, self._home
        instance.add_run_tags(context.run_id, process_tag())
        chosen = list(map(ReleaseKey.parse, chosen_partitions(instance, context.run.tags)))
        if self._refresh is None:
            self._stack.enter_context(home.lock())
            is_first, force = phase == in_run[0], self._config["force"]
            request = self._request(context, chosen) if is_first else Request((), force=force)

            def say(text: str) -> None:
                context.log.info(printable(text))

            progress = Progress(say, lambda done, total, text: say(f"[{done}/{total}] {text}"))
            started = refreshing(home, load_settings(home), request, progress)
            self._refresh = self._stack.enter_context(started)
        if is_own_instance(instance, home):
            fail_dead_runs(instance)
            if "report" in in_run and phase == in_run[0]:  # This run can record again what goes.
                prune_runs(instance, home)
        return Ledger(instance, keys, self._refresh, chosen)

    def _request(self, context: dg.OpExecutionContext, chosen: list[ReleaseKey]) -> Request:
        config = dict(self._config)
        force, project = config.pop("force"), config.pop("project", None)
        if location := config.pop("source", None):
            if redacted(location) != location:
                raise UsageError(
                    "Dagster keeps the run config for all to see, so a source in it can have no"
                    " credentials. Put that source in doxtrend.toml."
                )
            return add_source(self._home, given_source(location, **config), project, force=force)
        sources = context.run.tags.get(SOURCES_TAG, "").split()
        if not sources:
            return Request({key.project for key in chosen}, only=set(chosen), force=force)
        settle = load_settings(self._home).sensor.settle_seconds * ("settled" in sources)
        projects = [project] if project else None
        return Request(
            projects, force=force, is_local_only="local" in sources, settle_seconds=settle
        )


def _sync_partitions(instance: dg.DagsterInstance, refresh: Refresh) -> None:
    sync_partitions(instance, refresh.selection, refresh.settings)


def _failures(ledger: Ledger) -> list[str]:
    """Of the releases and sources that this run was about."""
    refresh = ledger.refresh
    about = {*ledger.chosen, *refresh.failed, *refresh.new, *refresh.replaced}
    projects = refresh.request.projects
    failures = [f"{key}: {error.message}" for key, error in refresh.errors if key in about]
    failures += [
        f"{trouble.project}: {trouble.message}."
        for trouble in refresh.plan.troubles
        if trouble.is_error and (projects is None or trouble.project in projects)
    ]
    return list(map(printable, failures))
