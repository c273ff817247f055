"""Query results as lists of columns, which pack smaller than rows."""

from collections.abc import Sequence
from typing import Any

from doxtrend.pipeline.database.connection import Connection

Columns = dict[str, Sequence[Any]]


def columns(connection: Connection, query: str, **parameters: object) -> Columns:
    result = connection.execute(query, parameters)
    names, found = [column[0] for column in result.description], result.fetchall()
    return dict(zip(names, zip(*found, strict=True) if found else [()] * len(names), strict=True))
