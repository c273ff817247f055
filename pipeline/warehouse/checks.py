"""What a build is checked for. A blocking check that fails keeps it from being published."""

from typing import NamedTuple

from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text
from doxtrend.pipeline.warehouse.schema import TABLES

SOURCES_CHECK = "sources"

_EXAMPLES = 20

Broken = dict[str, list[Row]]  # For each check, the first rows that break it.


class Check(NamedTuple):
    name: str
    description: str
    is_blocking: bool
    is_error: bool


CHECKS = (
    Check("unique_keys", "No table has two rows with one key.", True, True),
    Check("dangling_edges", "Both ends of every project include are project files.", True, True),
    Check("coverage", "In every release, the includes of every file are known.", False, False),
    Check("failed_releases", "No release has failed or is damaged in the store.", False, True),
    Check(
        SOURCES_CHECK, "Every source was there at the last look, and could be read.", False, True
    ),
)


def run_checks(connection: Connection, added: list[str] | None = None) -> Broken:
    """With `added`, the blocking checks cover only releases of these names: the others passed."""
    found = {}
    for check in CHECKS:
        if check.name == SOURCES_CHECK:
            continue  # It is about no table.
        is_unique = check.name == "unique_keys"
        query = _repeated_keys() if is_unique else sql_text("checks", check.name)
        parameters = {"added": added} if check.is_blocking else {}
        found[check.name] = rows(connection, f"from ({query}) limit {_EXAMPLES}", **parameters)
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
