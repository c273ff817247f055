"""The reports in the home: which files are doxtrend's own, and which are whole and current."""

from pathlib import Path

from pydantic import BaseModel, RootModel

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.published import read_overview
from doxtrend.pipeline.system.digests import Checksum, digest
from doxtrend.pipeline.system.records import read_record, write_record

MARK = b"<!-- doxtrend "
INDEX = (
    "all/projects"  # The page of all projects is recorded under a name that no project can have.
)


class Written(BaseModel):
    file: str
    cache_key: str
    checksum: Checksum


class _Record(RootModel[dict[str, Written]]):
    pass


def written_reports(home: Home) -> dict[str, Written]:
    record = read_record(home.state / "reports.json", _Record)
    return record.root if record else {}


def record_reports(home: Home, written: dict[str, Written]) -> None:
    write_record(home.state / "reports.json", _Record(written))


def report_cache_keys(home: Home) -> dict[str, str]:
    """Returns the cache key of each project that the warehouse has, and that of the index."""
    overview = read_overview(home)
    projects = overview.projects if overview else {}
    keys = {
        name: digest(project.cache_key, project.releases)
        for name, project in projects.items()
        if project.releases
    }
    return keys | {INDEX: digest(keys)} if keys else {}


def report_path(home: Home, project: str) -> Path:
    """Gives another name where the usual one is taken by a user's file, or by another page."""
    written = written_reports(home)
    if project in written:
        return home.reports / Path(written[project].file).name
    taken = {one.file for one in written.values()}
    path = home.reports / ("index.html" if project == INDEX else f"{project}.html")
    while path.name in taken or (path.exists() and not is_marked(path)):
        path = path.with_suffix(".doxtrend.html")
    return path


def is_marked(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MARK)) == MARK


def outdated_reports(home: Home) -> list[str]:
    """The projects whose report is to be written, or to be removed."""
    cache_keys, written = report_cache_keys(home), written_reports(home)

    def is_current(project: str) -> bool:
        report = written.get(project)
        is_whole = report and report.checksum.holds(report_path(home, project))
        return bool(report and is_whole and report.cache_key == cache_keys.get(project))

    return [project for project in sorted(cache_keys.keys() | written) if not is_current(project)]
