from collections.abc import Iterator
from typing import Any

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings, load_settings
from doxtrend.pipeline.config.versions import in_order, is_taken
from doxtrend.pipeline.database.published import read_overview, warehouse_state
from doxtrend.pipeline.findings.open import open_findings
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.published import INDEX, outdated_reports
from doxtrend.pipeline.runs.offers import find_offers
from doxtrend.pipeline.runs.state import last_run, recorded_troubles
from doxtrend.pipeline.store.history import is_superseded
from doxtrend.pipeline.store.releases import Inventory, Store
from doxtrend.pipeline.store.selection import read_profiles, select
from doxtrend.pipeline.system.urls import redacted
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import figure, show, show_json, show_records, show_table

_COLUMNS = ("project", "release", "state", "files", "coverage", "evidence", "problem")


@options.command("status --format json")
@options.output_format()
def status(home: Home, form: str) -> None:
    """Show projects, releases, failures, open findings and the last run."""
    settings, inventory = load_settings(home), Store(home).inventory()
    state = warehouse_state(home, select(inventory, settings, read_profiles(home)))
    overview = read_overview(home) if state == "current" else None
    left_out = {key: error.message for key, error in overview.errors} if overview else {}
    due = outdated_reports(home) if state == "current" else []
    reports = [name for name in due if name != INDEX]
    findings = open_findings(home) if state != "damaged" else None
    projects = [
        {
            "project": name,
            "sources": [redacted(source.location) for source in settings.project(name).sources],
            "problem": _source_problems(home, name, settings, inventory),
            "releases": list(_releases(name, inventory, settings, left_out)),
            "open_findings": findings and [one for one in findings if one["project"] == name],
        }
        for name in sorted({*settings.projects, *(key.project for key in inventory.keys)})
    ]
    run = last_run(home)
    found = {
        "home": str(home.root),
        "warehouse": "outdated" if reports else state,
        "outdated_reports": reports,
        "last_run": run and run.model_dump(),
        "projects": projects,
    }
    if form == "json":
        show_json(found)
    elif form == "csv":
        show_records((*_COLUMNS, "open_findings"), _records(projects))
    else:
        _show(found)


def _source_problems(home: Home, name: str, settings: Settings, inventory: Inventory) -> str | None:
    """Checks the local sources now, and reports the others as the last run found them."""
    rules = settings.project(name)
    stored = inventory.manifests_of(name)
    now = find_offers(home, name, rules, stored, is_local_only=True, may_write=False)
    remote = {source.identity for source in rules.sources} - now.looked_at
    earlier = [t for t in recorded_troubles(home) if t.project == name and t.source in remote]
    return "; ".join(trouble.message for trouble in (*now.troubles, *earlier)) or None


def _releases(
    project: str, inventory: Inventory, settings: Settings, left_out: dict[ReleaseKey, str]
) -> Iterator[dict[str, Any]]:
    rules = settings.project(project)
    for name in in_order((key.release for key in inventory.keys if key.project == project), rules):
        key = ReleaseKey(project, name)
        stored, failure = inventory.stored.get(key), inventory.failures.get(key)
        problem = failure.message if failure else left_out.get(key)
        state = "failed" if problem else "stored" if stored else "damaged"
        if not is_taken(name, rules) or (stored and is_superseded(stored, rules)):
            state = "skipped"
        yield {
            "release": name,
            "state": state,
            "files": stored and stored.rows["files"],
            "coverage": stored and stored.facts["coverage"],
            "evidence": stored and stored.facts["evidence"],
            "problem": problem or inventory.damaged.get(key),
        }


def _records(projects: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for project in projects:
        if project["problem"] or not project["releases"]:
            state = "failed" if project["problem"] else None
            yield project | {"state": state, "open_findings": None}
        for release in project["releases"]:
            found = (
                f for f in project["open_findings"] or () if f["release"] == release["release"]
            )
            yield project | release | {"open_findings": " ".join(f["text"] for f in found)}


def _show(found: dict[str, Any]) -> None:
    run = found["last_run"]
    remedy = "" if found["warehouse"] == "current" else " (`doxtrend run` builds it)"
    show(f"Home:      {found['home']}")
    show(f"Warehouse: {found['warehouse']}{remedy}")
    if found["outdated_reports"]:
        show(f"Reports:   missing, damaged or old for {', '.join(found['outdated_reports'])}")
    show(f"Last run:  {run['started']}, {run['outcome']}" if run else "Last run:  none")
    for project in found["projects"]:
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
        for finding in project["open_findings"] or ():
            show(f"  Open: {finding['text']}")
