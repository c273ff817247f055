"""What a build is checked for. A blocking check that fails keeps it from being published."""

from typing import NamedTuple

from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.warehouse.schema import TABLES

SOURCES_CHECK, BUDGETS_CHECK = "sources", "budgets"

_EXAMPLES = 20

Broken = dict[str, list[Row]]  # For each check, the first rows that break it.


class Check(NamedTuple):
    name: str
    description: str
    is_blocking: bool
    is_error: bool


CHECKS = (
    Check("unique_keys", "It fails if a table has two rows with one key.", True, True),
    Check(
        "dangling_edges", "It fails if an end of a project include is no project file.", True, True
    ),
    Check("coverage", "It fails while the includes of some file are unknown.", False, False),
    Check(
        "failed_releases",
        "It fails while a release cannot be read, or is damaged in the store.",
        False,
        True,
    ),
    Check(
        BUDGETS_CHECK,
        "It fails while a finding is open: a broken budget, one not judged, or a new cycle.",
        False,
        True,
    ),
    Check(SOURCES_CHECK, "It fails while a source is missing or cannot be read.", False, True),
)


def run_checks(connection: Connection, added: list[str] | None = None) -> Broken:
    """Runs the checks. With `added`, the blocking ones cover only releases of these names."""
    found = {}
    for check in CHECKS:
        if check.name == SOURCES_CHECK:
            continue  # The check is about no table.
        is_unique = check.name == "unique_keys"
        query = _repeated_keys() if is_unique else sql_text("checks", check.name)
        parameters = {"added": added} if check.is_blocking else {}
        if check.name != BUDGETS_CHECK:  # The budgets check names each of its rows.
            query = f"from ({query}) limit {_EXAMPLES}"
        found[check.name] = rows(connection, query, **parameters)
    return found


def _repeated_keys() -> str:
    queries = []
    for table in TABLES.values():
        key = ", ".join(f'"{name}"' for name in table.key)
        queries.append(
            f"select '{table.name}' as table, concat_ws(', ', {key}) as key, count(*) as rows"
            f" from {table.name} where $added::varchar[] is null"
            f" or list_contains($added::varchar[], release) group by {key} having count(*) > 1"
        )
    return " union all ".join(queries)
