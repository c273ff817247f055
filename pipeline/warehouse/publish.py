"""Building the warehouse aside, checking it, and swapping the symlink to it."""

import json
import time
from pathlib import Path
from typing import Any

import duckdb

from doxtrend.pipeline.disk import children, remove, write_whole
from doxtrend.pipeline.errors import BlockedError, DoxtrendError
from doxtrend.pipeline.history.timeline import build_timelines
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.report.page import render_report
from doxtrend.pipeline.store.cache import Cache
from doxtrend.pipeline.store.contents import Contents
from doxtrend.pipeline.warehouse.build import fill
from doxtrend.pipeline.warehouse.checks import CHECKS, run_checks
from doxtrend.pipeline.warehouse.database import Connection, create_database, open_database
from doxtrend.pipeline.warehouse.overview import make_overview
from doxtrend.pipeline.warehouse.published import (
    OVERVIEW,
    build_stamp,
    current_overview,
    is_report_current,
    report_mark,
    report_path,
)


def publish(home: Home, contents: Contents, jobs: int | None = None) -> dict[str, Any]:
    """Returns the overview of the warehouse. The caller holds the home's lock."""
    if overview := current_overview(home, contents):
        return overview
    cache = Cache(home.cache)
    folder = home.builds / f"{time.time_ns():020}"
    folder.mkdir(parents=True)
    try:
        overview = _build(folder / home.warehouse.name, contents, cache, jobs)
        # Opened before the swap, so that no user can lock the reports out.
        with open_database(folder / home.warehouse.name) as connection:
            _swap(home, folder)
            _write_reports(home, contents, connection)
    except duckdb.Error as error:
        raise DoxtrendError(f"Cannot build the warehouse: {error}") from error
    finally:
        if home.warehouse.resolve().parent != folder.resolve():
            remove(folder)
    cache.prune()
    return overview


def _build(path: Path, contents: Contents, cache: Cache, jobs: int | None) -> dict[str, Any]:
    timelines = build_timelines(contents.projects, cache, jobs)
    with create_database(path, jobs) as connection:
        fill(connection, timelines, contents.errors, path.parent)
        checks = run_checks(connection)
        for check in CHECKS:
            if check.is_blocking and checks[check.name]:
                raise BlockedError(check.name, checks)
        overview = make_overview(connection)
        connection.execute("checkpoint")  # Closing would do it too, but hides a failed write.
    overview |= {"stamp": build_stamp(contents), "checks": checks}
    write_whole(path.with_name(OVERVIEW), json.dumps(overview).encode())
    return overview


def _swap(home: Home, folder: Path) -> None:
    link = folder / "link"
    link.symlink_to(folder.relative_to(home.root) / home.warehouse.name)
    # A log that a client left beside the link belongs to the old file, and must not be replayed.
    home.warehouse.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    link.replace(home.warehouse)


def _write_reports(home: Home, contents: Contents, connection: Connection) -> None:
    for project in contents.projects:
        if not is_report_current(home, contents, project):
            page = render_report(connection, project, None)
            write_whole(report_path(home, project), report_mark(contents, project) + page)
    for path in children(home.reports):
        if path.name.startswith(".") or (
            path.suffix == ".html" and path.stem not in contents.projects
        ):
            remove(path)
