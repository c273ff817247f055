"""What `doxtrend status` tells about the last run and about sources that fail."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from doxtrend.pipeline.disk import children, write_whole
from doxtrend.pipeline.home import Home

RUNNING = "running"


def record_source_problem(home: Home, project: str, problem: str | None) -> None:
    path = home.state / "sources" / project
    if problem is None:
        path.unlink(missing_ok=True)
    else:
        with home.lock("journal"):
            write_whole(path, problem.encode(errors="replace"))


def source_problems(home: Home) -> dict[str, str]:
    paths = [path for path in children(home.state / "sources") if not path.name.startswith(".")]
    return {path.name: path.read_text(encoding="utf-8", errors="replace") for path in paths}


@contextmanager
def recorded_run(home: Home) -> Iterator[dict[str, Any]]:
    """The caller holds the home's lock, and sets the `outcome`."""
    started = datetime.now(UTC).isoformat(timespec="seconds")
    entry: dict[str, Any] = {"started": started, "outcome": RUNNING}
    _write(home, entry)
    try:
        yield entry
    except Exception as error:
        entry["outcome"] = f"failed: {error}"
        raise
    finally:
        with suppress(OSError):  # A full disk must not hide the error that it caused.
            _write(home, entry)


def last_run(home: Home) -> dict[str, Any] | None:
    try:
        entry = dict(json.loads((home.state / "last_run.json").read_bytes()))
    except (OSError, ValueError):
        return None
    if entry["outcome"] == RUNNING and not is_run_in_progress(home):
        entry["outcome"] = "interrupted"
    return entry


def is_run_in_progress(home: Home) -> bool:
    try:
        with home.lock().acquire(blocking=False):
            return False
    except TimeoutError:
        return True


def _write(home: Home, entry: dict[str, Any]) -> None:
    write_whole(home.state / "last_run.json", json.dumps(entry).encode())
