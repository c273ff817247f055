"""One run inside Dagster: the lock, and the phase of the refresh that each step does."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import dagster as dg

from doxtrend.assets.instance import fail_dead_runs, is_own_instance, process_tag, prune_runs
from doxtrend.assets.ledger import Ledger
from doxtrend.assets.partitions import (
    BACKFILL_TAG,
    PARTITIONS_TAG,
    SOURCES_TAG,
    chosen_releases,
    label_run,
    sync_partitions,
)
from doxtrend.assets.private_dagster import silent_output, tag_run
from doxtrend.assets.specs import Keys, Phase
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
from doxtrend.pipeline.text.wording import abridged, counted

Context = dg.OpExecutionContext


class ReleasesFailed(dg.Failure):
    """Ends a run in which everything else was done."""


class Session:
    """The value of the resource. The steps of a run that share a process share one refresh."""

    def __init__(self, home: Home, config: dict[str, Any], started: Refresh | None) -> None:
        """The command line has `started` its refresh already."""
        self._home, self._config, self._started = home, config, started
        self._stack = ExitStack()
        self._ledger: Ledger | None = None
        self._done: set[Phase] = set()
        self._log: Callable[[str], None] = print  # Each step puts its own log here.

    def close(self) -> None:
        self._stack.close()

    def run(self, context: Context, keys: Keys, phase: Phase) -> Iterator[Any]:
        """Does a phase, after those before it.

        The last step of a run also does what follows. So does a step that is about to fail for a
        release or a source, since Dagster starts no step after it, and all else must be done.
        """
        self._log = context.log.info
        steps = _steps_of(context)
        last = max(one for one in Phase if one == phase or one.step in steps)
        with _errors_as_failures(), self._ending_on_errors():
            ledger = self._ledger = self._ledger or self._begin(context, keys)
            yield from self._do_until(phase, context, ledger)
            # A user's own steps downstream still start if only the last of doxtrend's fails.
            has_only_own_steps = all(step.startswith("doxtrend_") for step in steps)
            is_ending = phase == last or (has_only_own_steps and bool(ledger.failures))
            # Reading and deriving alone publish nothing. Whatever is published gets its report.
            until = Phase.REPORT if last >= Phase.PUBLISH else last
            if is_ending:
                yield from self._do_until(until, context, ledger)
            yield from _outputs(context, keys, phase)
            if is_ending:
                self._end(context, keys, ledger, until)
        if is_ending and (failures := ledger.failures):
            message = f"All else is done, but not this: {abridged(failures, 20)}"
            raise ReleasesFailed(message, allow_retries=False)

    def _do_until(self, last: Phase, context: Context, ledger: Ledger) -> Iterator[Any]:
        for phase in (one for one in Phase if one <= last and one not in self._done):
            yield from self._do(phase, context, ledger)
            self._done.add(phase)

    def forget(
        self, context: Context, keys: Keys, project: str | None, release: str | None
    ) -> Iterator[Any]:
        with _errors_as_failures():
            self._stack.enter_context(self._home.lock())
            try:
                context.log.info(printable(forget_stored(self._home, project, release)))
            except UsageError as error:  # The launchpad has keys where the command has flags.
                raise UsageError(re.sub(r"--(\w+)", r"`\1`", str(error))) from None
        yield from self.run(context, keys, Phase.INGEST)

    @contextmanager
    def _ending_on_errors(self) -> Iterator[None]:
        """Closes the refresh with any error, so that it records how the run has ended."""
        with ExitStack() as on_error:
            on_error.push(self._stack)
            yield
            on_error.pop_all()

    def _begin(self, context: Context, keys: Keys) -> Ledger:
        instance, chosen = context.instance, chosen_releases(context)
        tag_run(instance, context.run_id, process_tag() | {PARTITIONS_TAG: keys.partitions_name})
        if is_own_instance(instance, self._home):
            fail_dead_runs(instance)
        if self._started:
            refresh, shown = self._started, self._started.progress
        else:
            self._stack.enter_context(self._home.lock())
            self._done = _done_by_other_processes(context)
            request = (
                Request((), force=self._config["force"])
                if self._done
                else self._request(context, chosen)
            )
            settings, shown = load_settings(self._home), Progress()
            refresh = self._stack.enter_context(
                refreshing(self._home, settings, request, self._logging(shown))
            )
        refresh.progress = self._logging(shown)
        return Ledger(context, keys, refresh, chosen)

    def _logging(self, shown: Progress) -> Progress:
        def say(text: str) -> None:
            shown.say(text)
            self._log(printable(text))

        def advance(done: int, total: int, text: str) -> None:
            shown.advance(done, total, text)
            self._log(printable(f"[{done}/{total}] {text}"))

        return Progress(say, advance)

    def _do(self, phase: Phase, context: Context, ledger: Ledger) -> Iterator[Any]:
        refresh = ledger.refresh
        ledger.context = context
        if phase == Phase.INGEST:
            refresh.ingest()
            self._log(f"Releases: {refresh.summary}.")
            yield from ledger.record_output()
        elif phase == Phase.DERIVE:
            refresh.history()
            self._log(printable(f"Made: {refresh.derived}."))
            yield from ledger.record_history()
        elif phase == Phase.PUBLISH:
            try:
                refresh.tables()
                self._log(f"The rows of {counted(len(refresh.rebuilt or ()), 'release')} are new.")
                yield from ledger.record_tables()
            except BlockedError as error:
                yield from ledger.record_checks(error.checks)
                raise
        else:
            written = refresh.start_reports().write()
            self._log(printable(f"Reports written: {abridged(written, 20) or 'none'}."))
            yield from ledger.record_report()

    def _end(self, context: Context, keys: Keys, ledger: Ledger, until: Phase) -> None:
        instance = context.instance
        if until == Phase.REPORT and is_own_instance(instance, self._home):
            prune_runs(instance, self._home, ledger.needed_runs)
        # A backfill breaks off if one of its partitions goes.
        kept = list(map(str, ledger.chosen)) if context.has_tag(BACKFILL_TAG) else []
        sync_partitions(instance, keys, ledger.refresh, kept)
        label_run(context, keys, [*ledger.refresh.new, *ledger.refresh.replaced])
        self.close()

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
        settle = load_settings(self._home).sensor.settle_seconds if "settled" in sources else 0
        projects = [project] if project else None
        return Request(
            projects, force=force, is_local_only="local" in sources, settle_seconds=settle
        )


def _steps_of(context: Context) -> Collection[str]:
    """Names the steps that this run executes."""
    return context.run.step_keys_to_execute or [node.name for node in context.job_def.nodes]


def _done_by_other_processes(context: Context) -> set[Phase]:
    """Returns the phases that are done, where an executor gives each step a process."""
    success = dg.DagsterEventType.STEP_SUCCESS
    records = context.instance.get_records_for_run(context.run_id, of_type=success).records
    steps = {record.event_log_entry.step_key for record in records}
    last = max((phase for phase in Phase if phase.step in steps), default=-1)
    return {phase for phase in Phase if phase <= last}


def _outputs(context: Context, keys: Keys, phase: Phase) -> Iterator[dg.Output[None]]:
    if not context.has_assets_def:
        yield dg.Output(None)
    for key in map(keys.of, phase.assets):
        if key in context.selected_asset_keys:
            yield silent_output(context.output_for_asset_key(key))


@contextmanager
def _errors_as_failures() -> Iterator[None]:
    try:
        yield
    except (DoxtrendError, OSError) as error:
        raise dg.Failure(printable(describe(error)), allow_retries=False) from error
