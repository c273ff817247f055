"""The Dagster instance in the home, and what its logs show in a terminal."""

import logging
import os
import re
import socket
import sqlite3
import traceback
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg
import psutil
import yaml
from sqlalchemy import Engine, event
from sqlalchemy.exc import DBAPIError

from doxtrend.assets.private_dagster import fail_run, load_instance
from doxtrend.pipeline.config.home import DAGSTER_MARK, Home
from doxtrend.pipeline.system.disk import aside, remove, rename_durably, write_atomically
from doxtrend.pipeline.system.errors import DoxtrendError

RUNS_KEPT = 30

_PROCESS_TAG = "doxtrend/process"
_CONFIGURATION = Path(__file__).with_suffix(".yaml").read_bytes()

# These errors carry a message for the user. A fault in doxtrend is of another class.
_FOR_THE_USER = re.compile(r"^(?:doxtrend\.[\w.]+|dagster\.[\w.]+\.Failure): (.*)", re.MULTILINE)


class _Logger(logging.Logger):
    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            error = record.exc_info and record.exc_info[1]
            lines = [record.getMessage(), *(traceback.format_exception(error) if error else ())]
            if found := _FOR_THE_USER.search("\n".join(lines)):
                record.msg, record.args, record.exc_info = found[1], (), None
        return bool(super().filter(record))


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    try:
        with ExitStack() as stack:
            event.listen(Engine, "connect", _sync_rarely)
            stack.callback(event.remove, Engine, "connect", _sync_rarely)
            _create(home)
            instance = stack.enter_context(_load(home.dagster))
            fail_dead_runs(instance)
            yield instance
    except (DBAPIError, sqlite3.Error) as error:
        raise DoxtrendError(
            f"Cannot use Dagster's records in {home.dagster}: {getattr(error, 'orig', error)}."
            " If the disk is not full, delete that folder: it holds only the history of runs."
        ) from error


def _sync_rarely(connection: object, _: object) -> None:
    """Stops SQLite from waiting for the disk after each of Dagster's events.

    A killed process still loses nothing. A loss of power can damage the history of runs.
    """
    if isinstance(connection, sqlite3.Connection):
        connection.execute("pragma synchronous = off")


def _load(folder: Path) -> dg.DagsterInstance:
    try:
        return load_instance(folder)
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
    """Makes a missing instance aside, since Dagster cannot open one that is half made."""
    folder = home.dagster
    with home.lock("dagster"):
        if not folder.exists() or not any(folder.iterdir()):
            remove(aside(folder))
            write_atomically(aside(folder) / "dagster.yaml", _CONFIGURATION)
            (aside(folder) / DAGSTER_MARK).touch()
            load_instance(aside(folder)).dispose()
            rename_durably(aside(folder), folder)
        if not (folder / "dagster.yaml").exists():
            write_atomically(folder / "dagster.yaml", _CONFIGURATION)


def is_own_instance(instance: dg.DagsterInstance, home: Home) -> bool:
    """Tells whether the instance is the home's, and not that of a user's own deployment."""
    return not instance.is_ephemeral and Path(instance.root_directory).resolve() == home.dagster


def process_tag() -> dict[str, str]:
    return {_PROCESS_TAG: f"{socket.gethostname()} {os.getpid()}"}


def fail_dead_runs(instance: dg.DagsterInstance) -> None:
    """Marks killed runs as failed, or they would show as running and block the queue."""
    statuses = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
    for run in _runs(instance, dg.RunsFilter(statuses=statuses)):
        host, _, pid = run.tags.get(_PROCESS_TAG, "").rpartition(" ")
        if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
            fail_run(instance, run, "Its process ended before it did.")


def _runs(instance: dg.DagsterInstance, only: dg.RunsFilter | None = None) -> list[dg.DagsterRun]:
    """Lists the runs, with the newest first."""
    return [record.dagster_run for record in instance.get_run_records(only)]


def prune_runs(instance: dg.DagsterInstance, home: Home, needed: Container[str]) -> None:
    """Deletes old runs, but not those in `needed`, which hold a partition's latest event."""
    own = [run for run in _runs(instance) if _PROCESS_TAG in run.tags]
    for run in own[RUNS_KEPT:]:
        if run.is_finished and run.run_id not in needed:
            instance.delete_run(run.run_id)
            for file in (home.dagster / "history" / "runs").glob(f"{run.run_id}.db*"):
                file.unlink()  # Dagster only empties it.


def log_errors_without_tracebacks() -> None:
    """Makes every logger that Dagster creates show a user's errors as plain messages."""
    logging.setLoggerClass(_Logger)
