"""What `doxtrend status` tells of the last run, and of sources that fail.

Dagster's own records cannot serve here: `status` and a run with nothing new never load Dagster.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from pydantic import BaseModel, RootModel

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.system.records import read_record, write_record

_RUNNING, _INTERRUPTED = "running", "interrupted"


class LastRun(BaseModel):
    started: str
    outcome: str


class Trouble(BaseModel):
    project: str
    source: str  # This is the identity of the source.
    message: str
    is_error: bool  # False for a source that is gone while its releases are stored.


class _Troubles(RootModel[list[Trouble]]):
    pass


def recorded_troubles(home: Home) -> list[Trouble]:
    found = read_record(home.state / "source_troubles.json", _Troubles)
    return found.root if found else []


def record_troubles(home: Home, troubles: list[Trouble]) -> None:
    if troubles != recorded_troubles(home):
        write_record(home.state / "source_troubles.json", _Troubles(troubles))


@contextmanager
def recorded_run(home: Home) -> Iterator[LastRun]:
    """The caller holds the home's lock, and sets the `outcome`."""
    path = home.state / "last_run.json"
    run = LastRun(started=datetime.now(UTC).isoformat(timespec="seconds"), outcome=_RUNNING)
    write_record(path, run)
    try:
        yield run
    except Exception as error:
        run.outcome = f"failed: {error}".encode(errors="replace").decode()
        raise
    except BaseException:  # Ctrl-C, or a run that is terminated in the UI.
        run.outcome = _INTERRUPTED
        raise
    finally:
        with suppress(OSError):  # A full disk must not hide the error that it caused.
            write_record(path, run)


def last_run(home: Home) -> LastRun | None:
    run = read_record(home.state / "last_run.json", LastRun)
    if run and run.outcome == _RUNNING and not is_run_in_progress(home):
        run.outcome = _INTERRUPTED
    return run


def is_run_in_progress(home: Home) -> bool:
    """Tells whether a run holds the lock, without writing anything."""
    try:
        with home.lock_path().open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False
