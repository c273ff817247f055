"""What the UI shows of a materialisation: counts, figures to plot, previews and links."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import dagster as dg

from doxtrend.pipeline.answers.selection import key_of
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.model.tables import Table
from doxtrend.pipeline.report.published import INDEX, report_path, written_reports
from doxtrend.pipeline.runs.refresh import Refresh
from doxtrend.pipeline.store.selection import Selection, previous_releases
from doxtrend.pipeline.store.table_folder import TableFolder
from doxtrend.pipeline.system.urls import redacted
from doxtrend.pipeline.text.escaping import markdown_code, markdown_table, markdown_text, printable
from doxtrend.pipeline.text.wording import abridged, counted
from doxtrend.pipeline.warehouse.checks import Check

_PREVIEW_ROWS = 5
_MOST_RELEASES = 30
# Dagster keeps its events, so `authors = false` could not take these columns back.
_WITH_AUTHORS = ("author", "main_author", "owner")
# Each project has figures of its own, since Dagster draws one line for each name.
_FIGURES = {
    "files": {"files": "files", "coverage": "coverage (share of files)"},
    "include_depth": {
        "build_bytes": "build (bytes)",
        "build_cost": "build cost ({cost_unit})",
        "max_depth": "greatest depth (includes)",
        "mean_depth": "mean depth (includes)",
    },
}


def of_output(stored: TableFolder) -> dict[str, Any]:
    return {
        "read": f"{stored.rows['files']:,} files, {stored.rows.get('includes', 0):,} includes",
        "evidence": ", ".join(stored.facts["evidence"]),
        "path": dg.MetadataValue.path(stored.folder),
    }


def of_history(selection: Selection) -> dict[ReleaseKey, dict[str, Any]]:
    return {
        ReleaseKey(name, release): {"follows": previous.get(release, "no release")}
        for name, project in selection.projects.items()
        for previous in [previous_releases(project.releases, project.settings)]
        for release in project.releases
    }


def of_warehouse(refresh: Refresh) -> dict[str, Any]:
    selected, settings = refresh.selection.projects, refresh.settings
    projects = [
        {
            "project": name,
            "releases": len(releases),
            "newest": releases[-1] if releases else None,
            "sources": [redacted(source.location) for source in settings.project(name).sources],
        }
        for name in sorted({*selected, *settings.projects})
        for releases in [list(selected[name].releases) if name in selected else []]
    ]
    return {
        "path": dg.MetadataValue.path(refresh.home.warehouse),
        "releases": len(refresh.selection.keys),
        "projects": table(projects),
    }


def of_check(check: Check, broken: list[Row]) -> str:
    """Returns the text that Dagster shows above the result of a check."""
    return markdown_text(abridged(_lines(broken), _PREVIEW_ROWS)) if broken else check.description


def of_broken(broken: list[Row]) -> dict[str, Any]:
    """Returns the rows that break a check, also as a text that a sensor can pass on."""
    text = {"text": dg.MetadataValue.text("\n".join(map(printable, _lines(broken))))}
    return {"examples": table(broken)} | (text if broken else {})


def _lines(broken: list[Row]) -> list[str]:
    return [row.get("text") or ": ".join(map(str, row.values())) for row in broken]


def of_report(home: Home, is_served: bool) -> dict[str, Any]:
    """Returns links to the reports. They have no host, so they work through an SSH tunnel."""
    links: dict[str, Any] = {}
    for name in written_reports(home):
        path = report_path(home, name)
        label = "all projects" if name == INDEX else f"report of {printable(name)}"
        url = dg.MetadataValue.url(f"/reports/{quote(path.name, safe='')}")
        links[label] = url if is_served else dg.MetadataValue.path(path)
    return {"path": dg.MetadataValue.path(home.reports), **links}


@dataclass
class TableFacts:
    connection: Connection
    of: Table

    def of_table(self) -> dict[str, Any]:
        query = sql_text("queries", "rows_per_release")
        recent = rows(self.connection, query, table=self.of.name, most=_MOST_RELEASES)
        newest = list({row["project"]: key_of(row) for row in recent}.values())
        preview = [row for top in self._top_rows(newest).values() for row in top]
        return {
            "dagster/row_count": len(self.connection.table(self.of.name)),
            "preview": table(preview),
            "rows_per_release": table(recent),
        }

    def of_releases(self, keys: list[ReleaseKey]) -> dict[ReleaseKey, dict[str, Any]]:
        query = "from internal.release_facts"
        found = rows(self.connection, query) if self.of.name in _FIGURES else []
        figures: dict[ReleaseKey, dict[str, Any]] = defaultdict(dict)
        for facts in found:
            for column, label in _FIGURES[self.of.name].items():
                if facts[column] is not None:
                    name = f"{printable(facts['project'])}: {label.format(**facts)}"
                    figures[ReleaseKey(facts["project"], facts["release"])][name] = facts[column]
        top_rows, counts = self._top_rows(keys), self._counts(keys)
        total = len(self.connection.table(self.of.name))
        return {
            key: {
                "dagster/partition_row_count": counts.get(key, 0),
                # Dagster would plot a number by partition, as if the total were a trend.
                "all releases": counted(total, "row"),
                "preview": table(top_rows[key]),
                **figures[key],
            }
            for key in keys
        }

    def _counts(self, keys: list[ReleaseKey]) -> dict[ReleaseKey, int]:
        query, names = sql_text("queries", "row_counts"), [key.release for key in keys]
        found = rows(self.connection, query, table=self.of.name, releases=names)
        return {key_of(row): row["row_count"] for row in found}

    def _top_rows(self, keys: list[ReleaseKey]) -> dict[ReleaseKey, list[Row]]:
        top = f"{self.of.preview_order} nulls last, " if self.of.preview_order else ""
        order = top + ", ".join(f'"{name}"' for name in self.of.key)
        query = (
            f"from {self.of.name} where project = $project and release = $release"
            f" order by {order} limit {_PREVIEW_ROWS}"
        )
        return {key: rows(self.connection, query, **key._asdict()) for key in keys}


def table(records: Sequence[Row] | Sequence[Mapping[str, Any]]) -> dg.MarkdownMetadataValue:
    if not records:
        return dg.MetadataValue.md("No rows.")
    names = [name for name in records[0] if name not in _WITH_AUTHORS]
    cells = [[_cell(record[name]) for name in names] for record in records]
    return dg.MetadataValue.md(markdown_table(names, cells))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value[:_MOST_RELEASES]))
    if isinstance(value, str):
        return markdown_code(value)
    return "NULL" if value is None else str(value)
