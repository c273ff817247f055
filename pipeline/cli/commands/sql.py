"""doxtrend sql"""

import sys
from argparse import Namespace

import duckdb

from doxtrend.pipeline.cli.output import show_csv, show_json, show_table
from doxtrend.pipeline.errors import UsageError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.warehouse.database import open_warehouse


def execute(home: Home, arguments: Namespace) -> int:
    with open_warehouse(home) as connection:
        try:
            is_piped = arguments.query == "-"
            query = sys.stdin.buffer.read().decode("utf-8-sig") if is_piped else arguments.query
            if not connection.extract_statements(query):
                raise UsageError("The query is empty.")
            result = connection.execute(query)
            names, rows = [column[0] for column in result.description], result.fetchall()
        except (duckdb.Error, UnicodeError) as error:
            raise UsageError(str(error)) from error
    if arguments.format == "json":
        names = _distinct(names)
        show_json([dict(zip(names, row, strict=True)) for row in rows])
    elif arguments.format == "csv":
        show_csv(names, rows)
    else:
        show_table(names, rows)
    return 0


def _distinct(names: list[str]) -> list[str]:
    """An object cannot hold two columns of one name."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_1"
        distinct.append(name)
    return distinct
