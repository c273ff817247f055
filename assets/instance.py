"""The Dagster instance in the home."""

import os
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
import psutil
from sqlalchemy.exc import DBAPIError

from doxtrend.pipeline.disk import remove, write_whole
from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.home import Home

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
        with dg.DagsterInstance.from_config(str(home.dagster)) as instance:
            fail_dead_runs(instance)
            yield instance
    except (DBAPIError, sqlite3.Error) as error:
        raise DoxtrendError(
            f"Cannot use Dagster's records in {home.dagster}: {getattr(error, 'orig', error)}."
            " If the disk is not full, delete that folder: it holds only the history of runs."
        ) from error


def _create(home: Home) -> None:
    """A new one is made aside, since Dagster cannot open one that is half made."""
    with home.lock("dagster"):
        if not (home.dagster / "dagster.yaml").exists():
            aside = home.root / ".dagster.tmp"
            remove(aside)
            write_whole(aside / "dagster.yaml", _CONFIGURATION)
            dg.DagsterInstance.from_config(str(aside)).dispose()
            remove(home.dagster)
            aside.rename(home.dagster)


def process_tag() -> dict[str, str]:
    return {_PROCESS_TAG: f"{socket.gethostname()} {os.getpid()}"}


def fail_dead_runs(instance: dg.DagsterInstance) -> None:
    """A run that was killed would show as running for ever, and keep its place in the queue."""
    statuses = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=statuses)):
        host, _, pid = run.tags.get(_PROCESS_TAG, "").rpartition(" ")
        if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
            instance.report_run_failed(run, "Its process ended before it did.")
