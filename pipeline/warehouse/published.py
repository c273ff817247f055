"""The build that warehouse.duckdb points to, and whether it still shows the store."""

import json
from pathlib import Path
from typing import Any

from doxtrend import __version__
from doxtrend.pipeline.disk import children, keep_only
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import digest
from doxtrend.pipeline.store.contents import Contents
from doxtrend.pipeline.versioning import MODEL_VERSION

OVERVIEW = "overview.json"
_BUILDS_KEPT = 3


def build_stamp(contents: Contents) -> str:
    return digest(__version__, MODEL_VERSION, contents.stamp)


def report_path(home: Home, project: str) -> Path:
    return home.reports / f"{project}.html"


def report_mark(contents: Contents, project: str) -> bytes:
    """The first line of a report that is current."""
    stamp = digest(__version__, MODEL_VERSION, contents.project_stamp(project))
    return f"<!-- doxtrend {stamp} -->\n".encode()


def is_report_current(home: Home, contents: Contents, project: str) -> bool:
    try:
        with report_path(home, project).open("rb") as file:
            return file.readline(100) == report_mark(contents, project)
    except FileNotFoundError:
        return False


def current_overview(home: Home, contents: Contents) -> dict[str, Any] | None:
    """None if the warehouse or a report must be built."""
    try:
        overview = dict(
            json.loads(home.warehouse.resolve(strict=True).with_name(OVERVIEW).read_bytes())
        )
    except (OSError, ValueError):
        return None
    is_current = overview.get("stamp") == build_stamp(contents) and all(
        is_report_current(home, contents, project) for project in contents.projects
    )
    return overview if is_current else None


def prune_builds(home: Home) -> None:
    """A few old builds stay, for queries that began on them."""
    finished = [path.name for path in children(home.builds) if (path / OVERVIEW).exists()]
    keep_only(home.builds, {*finished[-_BUILDS_KEPT:], home.warehouse.resolve().parent.name})
