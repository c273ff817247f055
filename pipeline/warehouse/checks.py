"""What a build is checked for. A blocking check that fails keeps it from being published."""

from typing import NamedTuple

from doxtrend.pipeline.warehouse.database import Connection, rows, sql_text
from doxtrend.pipeline.warehouse.schema import TABLES

_EXAMPLES = 20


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
)


def run_checks(connection: Connection) -> dict[str, list[dict[str, object]]]:
    """For each check, the first rows that break it. Each covers all releases at once."""
    found = {}
    for check in CHECKS:
        queries = (
            _key_queries() if check.name == "unique_keys" else [sql_text("checks", check.name)]
        )
        broken = [
            row for query in queries for row in rows(connection, f"{query} limit {_EXAMPLES}")
        ]
        found[check.name] = broken[:_EXAMPLES]
    return found


def _key_queries() -> list[str]:
    queries = []
    for table in TABLES.values():
        key = ", ".join(f'"{name}"' for name in table.key)
        queries.append(
            f"select '{table.name}' as table, concat_ws(', ', {key}) as key, count(*) as rows"
            f" from {table.name} group by {key} having count(*) > 1"
        )
    return queries
