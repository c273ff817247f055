"""The Dagster instance in the home."""

import os
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg
import psutil
import yaml
from sqlalchemy.exc import DBAPIError

from doxtrend.pipeline.disk import aside, remove, write_atomically
from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.home import DAGSTER_MARK, Home

RUNS_KEPT = 30

_PROCESS_TAG = "doxtrend/process"
_CONFIGURATION = b"""\
telemetry:
  enabled: false
nux:
  enabled: false
# Progress goes to the event log. Capturing output as well would start helper processes.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
retention:
  sensor:
    purge_after_days:
      skipped: 7
"""


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    try:
        _create(home)
        with ExitStack() as stack:
            instance = stack.enter_context(_load(home.dagster))
            fail_dead_runs(instance)
            yield instance
    except (DBAPIError, sqlite3.Error) as error:
        raise DoxtrendError(
            f"Cannot use Dagster's records in {home.dagster}: {getattr(error, 'orig', error)}."
            " If the disk is not full, delete that folder: it holds only the history of runs."
        ) from error


def _load(folder: Path) -> dg.DagsterInstance:
    try:
        return dg.DagsterInstance.from_config(str(folder))
    except (DBAPIError, sqlite3.Error, OSError):
        raise
    except Exception as error:  # Dagster has no one error for a configuration that is wrong.
        reason = (
            error if isinstance(error, yaml.YAMLError) else str(error).strip().partition("\n")[0]
        )
        raise DoxtrendError(
            f"Dagster cannot use {folder / 'dagster.yaml'}. Correct it, or delete it to get the"
            f" usual one back.\n{reason}"
        ) from error


def _create(home: Home) -> None:
    """A new one is made aside, since Dagster cannot open one that is half made."""
    folder = home.dagster
    with home.lock("dagster"):
        if not folder.exists() or not any(folder.iterdir()):
            remove(aside(folder))
            write_atomically(aside(folder) / "dagster.yaml", _CONFIGURATION)
            (aside(folder) / DAGSTER_MARK).touch()
            dg.DagsterInstance.from_config(str(aside(folder))).dispose()
            aside(folder).replace(folder)
        elif not (folder / "dagster.yaml").exists():
            write_atomically(folder / "dagster.yaml", _CONFIGURATION)


def is_own_instance(instance: dg.DagsterInstance, home: Home) -> bool:
    """False in somebody's own deployment, whose records are not doxtrend's to change."""
    return not instance.is_ephemeral and Path(instance.root_directory).resolve() == home.dagster


def process_tag() -> dict[str, str]:
    return {_PROCESS_TAG: f"{socket.gethostname()} {os.getpid()}"}


def fail_dead_runs(instance: dg.DagsterInstance) -> None:
    """A run that was killed would show as running for ever, and keep its place in the queue."""
    statuses = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=statuses)):
        host, _, pid = run.tags.get(_PROCESS_TAG, "").rpartition(" ")
        if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
            instance.report_run_failed(run, "Its process ended before it did.")


def prune_runs(instance: dg.DagsterInstance, home: Home) -> None:
    """The ledger then records again any partition whose last event went with them."""
    own = [run for run in instance.get_runs() if _PROCESS_TAG in run.tags]
    for run in own[RUNS_KEPT:]:
        if run.is_finished:
            instance.delete_run(run.run_id)
            for file in (home.dagster / "history" / "runs").glob(f"{run.run_id}.db*"):
                file.unlink()  # Dagster only empties it.
