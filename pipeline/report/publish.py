"""Keeping one report for each project in the home."""

from pathlib import Path

from doxtrend.pipeline.digests import digest
from doxtrend.pipeline.disk import aside, write_atomically
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.report.page import render_report
from doxtrend.pipeline.report.part_cache import StoredParts
from doxtrend.pipeline.report.published import (
    MARK,
    Written,
    is_marked,
    outdated_reports,
    record_reports,
    report_path,
    report_stamps,
    written_reports,
)
from doxtrend.pipeline.seals import Seal
from doxtrend.pipeline.warehouse.database import Connection
from doxtrend.pipeline.warehouse.published import read_overview


def write_reports(home: Home, connection: Connection, *, every_one: bool = False) -> None:
    stamps, written = report_stamps(home), written_reports(home)
    overview = read_overview(home)
    for project in sorted({*outdated_reports(home), *(stamps if every_one else ())}):
        path = report_path(home, project)
        if project in stamps:
            rows = overview.projects[project].releases if overview else {}
            parts = StoredParts(_parts_path(home, project), rows, is_empty=every_one)
            page = render_report(connection, project, None, parts)
            parts.save()
            write_atomically(path, MARK + f"{stamps[project]} -->\n".encode() + page)
            written[project] = Written(file=path.name, stamp=stamps[project], seal=Seal.of(path))
        else:
            remove_report(home, project)
            del written[project]
        record_reports(home, written)


def remove_report(home: Home, project: str) -> None:
    """One that the user has saved over it since is theirs."""
    path = report_path(home, project)
    aside(path).unlink(missing_ok=True)
    _parts_path(home, project).unlink(missing_ok=True)
    if is_marked(path):
        path.unlink()


def _parts_path(home: Home, project: str) -> Path:
    return home.cache / "report_parts" / f"{digest(project)}.json"
