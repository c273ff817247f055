"""The nightly schedule and the sensor. A tick writes nothing, and so may be previewed."""

import json
import time
from typing import NamedTuple

import dagster as dg

from doxtrend.assets.jobs import ADD_SOURCE_JOB, UnresolvedJob
from doxtrend.assets.ledger import Recorded
from doxtrend.assets.partitions import SOURCES_TAG, run_for, wanted_partitions
from doxtrend.assets.specs import Keys
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings, load_settings
from doxtrend.pipeline.database.published import read_overview
from doxtrend.pipeline.runs.plan import Plan, Request, make_plan
from doxtrend.pipeline.runs.refresh import has_work
from doxtrend.pipeline.runs.state import is_run_in_progress
from doxtrend.pipeline.store.selection import read_profiles, select
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.text.escaping import printable
from doxtrend.pipeline.text.wording import abridged

_FIRST_RETRY_SECONDS = 120
_LONGEST_RETRY_SECONDS = 6 * 3600
_MOST_NOTES = 10


class _Look(NamedTuple):
    plan: Plan
    work: str | None  # A digest of what there is to do, if there is anything.
    is_empty: bool
    partitions: list[str]

    @property
    def due(self) -> list[str]:
        return [str(task.key) for task in self.plan.tasks]


def build_schedule(
    home: Home, settings: Settings, keys: Keys, job: UnresolvedJob
) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=job,
        cron_schedule=settings.schedule.cron,
        execution_timezone=settings.schedule.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Asks every source, remote ones too, and materialises what is new or changed.",
    )
    def doxtrend_nightly(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        look = _look(home, keys, context.instance, is_local_only=False)
        if look.work:  # A schedule cannot add partitions, so it leaves new ones to the run.
            is_known = set(look.due) <= set(look.partitions)
            return _request(keys, look, look.due if is_known else [], "settled")
        if any(trouble.is_error for trouble in look.plan.troubles):
            raise DoxtrendError(_reason_to_skip(look))
        return dg.SkipReason(_reason_to_skip(look))

    return doxtrend_nightly


def build_sensor(
    home: Home, settings: Settings, keys: Keys, job: UnresolvedJob
) -> dg.SensorDefinition:
    @dg.sensor(
        job=job,
        minimum_interval_seconds=settings.sensor.interval_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Materialises new and changed releases in local folders and archives, once"
        " they stop changing. It also follows changes of the settings.",
    )
    def doxtrend_folders(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        if is_run_in_progress(home):
            return dg.SensorResult(skip_reason="A run is in progress.")
        look = _look(home, keys, context.instance, is_local_only=True)
        if not look.work:
            return dg.SensorResult(skip_reason=_reason_to_skip(look), cursor="[]")
        # A run key would never be repeated, but work that was cut short must be asked for again.
        asked, attempts, when = json.loads(context.cursor or "[]") or ["", 0, 0]
        attempts = attempts if asked == look.work else 0
        pause = min(_FIRST_RETRY_SECONDS * 2 ** (attempts - 1), _LONGEST_RETRY_SECONDS)
        if attempts and time.time() < when + pause:
            reason = "A run was asked for this already. If it failed, it is tried again later."
            return dg.SensorResult(skip_reason=reason)
        new = [name for name in look.due if name not in look.partitions]
        return dg.SensorResult(
            [_request(keys, look, look.due, "settled local")],
            cursor=json.dumps([look.work, attempts + 1, time.time()]),
            dynamic_partitions_requests=[dg.AddDynamicPartitionsRequest(keys.partitions_name, new)],
        )

    return doxtrend_folders


def _request(keys: Keys, look: _Look, due: list[str], sources: str) -> dg.RunRequest:
    tags, selection = run_for(keys, look.partitions, due, look.plan.busy_projects)
    return dg.RunRequest(tags={SOURCES_TAG: sources, **tags}, asset_selection=selection)


def _look(home: Home, keys: Keys, instance: dg.DagsterInstance, *, is_local_only: bool) -> _Look:
    try:
        settings = load_settings(home)  # On each tick, so that a new project needs no restart.
    except DoxtrendError as error:
        raise DoxtrendError(f"Nothing is refreshed until you correct {error}") from None
    # The schedule checks every stored byte. The sensor checks only what was found damaged.
    overview = read_overview(home)
    damaged = overview.damaged if overview else []
    request = Request(
        is_local_only=is_local_only,
        settle_seconds=settings.sensor.settle_seconds,
        may_write=False,
        verifies=lambda key: not is_local_only or key in damaged,
    )
    plan = make_plan(home, settings, request)
    selection = select(plan.inventory, settings, read_profiles(home))
    left_out = overview.errors if overview and overview.cache_key == selection.cache_key else []
    wanted = wanted_partitions(selection, selection.errors + left_out)
    partitions = list(instance.get_dynamic_partitions(keys.partitions_name))
    is_known = wanted == partitions and (
        not wanted or Recorded.by(instance, keys).is_current(selection)
    )
    tasks = [(task.key, task.fingerprint) for task in plan.tasks]
    work = digest(tasks, selection.cache_key, [trouble.message for trouble in plan.troubles])
    is_due = has_work(home, plan, selection) or not is_known
    return _Look(plan, work if is_due else None, not settings.projects, partitions)


def _reason_to_skip(look: _Look) -> str:
    plan = look.plan
    if look.is_empty:
        return (
            f"No project is recorded. Add a source with the job {ADD_SOURCE_JOB}, or with"
            " `doxtrend run SOURCE`."
        )
    parts = [
        f"{t.project}: {t.message}. Bring that source back, or correct it in doxtrend.toml."
        for t in plan.troubles
    ]
    if plan.unsettled:
        parts.append(f"Still being written: {abridged([str(key) for key in plan.unsettled])}.")
    if failed := [str(key) for key in plan.inventory.failures]:
        parts.append(
            f"Failed, and unchanged since: {abridged(failed)}. See the check failed_releases."
        )
    parts += [f"{note}." for note in plan.notes[:_MOST_NOTES]]
    return printable(" ".join(parts)) or "Nothing is new."
