"""doxtrend status"""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from doxtrend.pipeline.cli.output import figure, show, show_json, show_records, show_table
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.runs.journal import last_run, source_problems
from doxtrend.pipeline.settings import Settings, load_settings
from doxtrend.pipeline.sources.git import redacted
from doxtrend.pipeline.sources.versions import in_order, is_taken
from doxtrend.pipeline.store.contents import select_contents
from doxtrend.pipeline.store.releases import Inventory, Store
from doxtrend.pipeline.warehouse.published import current_overview

_COLUMNS = ("project", "release", "state", "files", "coverage", "evidence", "problem")


def execute(home: Home, arguments: Namespace) -> int:
    settings, inventory = load_settings(home), Store(home).inventory()
    problems = source_problems(home)
    projects = [
        {
            "project": name,
            "sources": [redacted(source.location) for source in settings.project(name).sources],
            "problem": problems.get(name),
            "releases": list(_releases(name, inventory, settings)),
        }
        for name in sorted({*settings.projects, *(key.project for key in inventory.keys)})
    ]
    is_current = current_overview(home, select_contents(inventory, settings)) is not None
    state = "current" if is_current else "outdated" if home.warehouse.exists() else "missing"
    status = {
        "home": str(home.root),
        "warehouse": state,
        "last_run": last_run(home),
        "projects": projects,
    }
    if arguments.format == "json":
        show_json(status)
    elif arguments.format == "csv":
        show_records(_COLUMNS, _records(projects))
    else:
        _show(status)
    return 0


def _releases(project: str, inventory: Inventory, settings: Settings) -> Iterator[dict[str, Any]]:
    rules = settings.project(project)
    for name in in_order((key.release for key in inventory.keys if key.project == project), rules):
        key = ReleaseKey(project, name)
        bundle, failure = inventory.stored.get(key), inventory.failures.get(key)
        state = "failed" if failure else "stored" if bundle else "damaged"
        yield {
            "release": name,
            "state": state if is_taken(name, rules) else "skipped",
            "files": bundle and bundle.rows["files"],
            "coverage": bundle and bundle.facts["coverage"],
            "evidence": bundle and bundle.facts["evidence"],
            "problem": failure.message if failure else inventory.damaged.get(key),
        }


def _records(projects: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for project in projects:
        if project["problem"] or not project["releases"]:
            yield project | {"state": "failed" if project["problem"] else None}
        yield from (project | release for release in project["releases"])


def _show(status: dict[str, Any]) -> None:
    run = status["last_run"]
    remedy = "" if status["warehouse"] == "current" else " (`doxtrend run` builds it)"
    show(f"Home:      {status['home']}")
    show(f"Warehouse: {status['warehouse']}{remedy}")
    show(f"Last run:  {run['started']}, {run['outcome']}" if run else "Last run:  none")
    for project in status["projects"]:
        show()
        show(f"{project['project']}, from {', '.join(project['sources']) or 'no recorded source'}")
        if project["problem"]:
            show(f"  Its source failed: {project['problem']}.")
        rows = [
            (
                r["release"],
                r["state"],
                figure(r["files"]),
                figure(r["coverage"], ".1%"),
                r["problem"] or ", ".join(r["evidence"]),
            )
            for r in project["releases"]
        ]
        if rows:
            show_table(("release", "state", "files", "coverage", "evidence or problem"), rows, "  ")
