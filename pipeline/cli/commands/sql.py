import sys

import click
import duckdb

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import say, show_csv, show_json, show_table


@options.command('sql "from release_summary" --format csv', ignore_unknown_options=True)
@click.argument("query")
@options.output_format()
def sql(home: Home, query: str, form: str) -> None:
    """Run a read-only query. With - as QUERY, it is read from standard input."""
    with open_current_warehouse(home, say) as connection:
        try:
            query = sys.stdin.buffer.read().decode("utf-8-sig") if query == "-" else query
            if not connection.extract_statements(query):
                raise UsageError("The query is empty.")
            result = connection.execute(query)
            names, rows = [column[0] for column in result.description], result.fetchall()
        except (duckdb.Error, UnicodeError) as error:
            raise UsageError(str(error)) from error
    if form == "json":
        names = _distinct(names)
        show_json([dict(zip(names, row, strict=True)) for row in rows])
    elif form == "csv":
        show_csv(names, rows)
    else:
        show_table(names, rows)


def _distinct(names: list[str]) -> list[str]:
    """Renames repeated columns, since a JSON object cannot have one key twice."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_1"
        distinct.append(name)
    return distinct
