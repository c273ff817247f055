"""The open findings, as `run`, `status`, `accept` and the check `budgets` tell them."""

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Row, open_warehouse, rows, sql_text
from doxtrend.pipeline.database.published import read_overview
from doxtrend.pipeline.system.code_versions import version_of_all
from doxtrend.pipeline.system.errors import DoxtrendError


def open_findings(home: Home) -> list[Row] | None:
    """Returns the open findings, or None if no current warehouse can be opened."""
    overview = read_overview(home)
    if not overview or overview.model != version_of_all():
        return None
    try:
        with open_warehouse(home) as connection:
            found = rows(connection, sql_text("checks", "budgets"))
    except DoxtrendError:
        return None
    for finding in (one for one in found if one["main_author"]):
        finding["text"] += f" Main author: {finding['main_author']}."
    return found
