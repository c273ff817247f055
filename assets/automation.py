"""The nightly schedule and the sensor. Neither starts a run when nothing changed."""

import json
import time

import dagster as dg

from doxtrend.assets.instance import fail_dead_runs
from doxtrend.assets.job import Job
from doxtrend.assets.partitions import due_partitions, range_tags
from doxtrend.assets.specs import UNPARTITIONED
from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import digest
from doxtrend.pipeline.runs.journal import is_run_in_progress
from doxtrend.pipeline.runs.plan import Planner
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.settings import Settings, load_settings
from doxtrend.pipeline.text import printable, some

_FIRST_RETRY_SECONDS = 120
_LONGEST_RETRY_SECONDS = 6 * 3600


def build_schedule(home: Home, settings: Settings, job: Job) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=job,
        cron_schedule=settings.schedule.cron,
        execution_timezone=settings.schedule.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def doxtrend_nightly(
        context: dg.ScheduleEvaluationContext,
    ) -> list[dg.RunRequest] | dg.SkipReason:
        """Fetches git sources, and materialises the new and changed releases of every project."""
        refresh = _plan(home, is_local_only=False)
        requests = _requests(context.instance, refresh)
        problems = _problems(refresh)
        if problems and not requests:
            raise DoxtrendError(problems)
        if problems:
            context.log.error(problems)
        return requests or _nothing_new(refresh)

    return doxtrend_nightly


def build_sensor(home: Home, settings: Settings, job: Job) -> dg.SensorDefinition:
    @dg.sensor(
        job=job,
        minimum_interval_seconds=settings.sensor.interval_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def doxtrend_folders(
        context: dg.SensorEvaluationContext,
    ) -> list[dg.RunRequest] | dg.SkipReason:
        """Materialises new and changed releases in local sources, once they stop changing."""
        if is_run_in_progress(home):
            return dg.SkipReason("A run is in progress.")
        refresh = _plan(home, is_local_only=True)
        requests = _requests(context.instance, refresh)
        if not requests:
            context.update_cursor("")
            return _nothing_new(refresh)
        # A run key would never be repeated, but work that was cut short must be asked for again.
        work = digest([(t.key, t.fingerprint) for t in refresh.plan.tasks], refresh.contents.stamp)
        asked, attempts, when = json.loads(context.cursor or '["", 0, 0]')
        attempts = attempts if asked == work else 0
        pause = min(_FIRST_RETRY_SECONDS * 2 ** (attempts - 1), _LONGEST_RETRY_SECONDS)
        if attempts and time.time() < when + pause:
            return dg.SkipReason("A run was asked for this already. If it failed, it is retried.")
        context.update_cursor(json.dumps([work, attempts + 1, time.time()]))
        return requests

    return doxtrend_folders


def _plan(home: Home, *, is_local_only: bool) -> Refresh:
    settings = load_settings(home)  # On each tick, so that a new project needs no restart.
    planner = Planner(
        home, settings, is_local_only=is_local_only, settle_seconds=settings.sensor.settle_seconds
    )
    return Refresh(home, settings, planner.plan(), say=lambda _: None)


def _requests(instance: dg.DagsterInstance, refresh: Refresh) -> list[dg.RunRequest]:
    fail_dead_runs(instance)
    if keys := due_partitions(instance, refresh):
        return [dg.RunRequest(tags=tags) for tags in range_tags(instance, keys)]
    return [dg.RunRequest(asset_selection=UNPARTITIONED)] if refresh.has_work else []


def _problems(refresh: Refresh) -> str:
    return " ".join(printable(f"{name}: {text}.") for name, text in refresh.plan.problems.items())


def _nothing_new(refresh: Refresh) -> dg.SkipReason:
    unsettled = [str(key) for key in refresh.plan.unsettled]
    reason = f"Still being written: {some(unsettled)}." if unsettled else "Nothing is new."
    return dg.SkipReason(f"{reason} {_problems(refresh)}".strip())
