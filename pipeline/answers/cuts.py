"""The includes to cut, the best first."""

from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text


def best_cuts(connection: Connection, key: ReleaseKey, limit: int) -> list[Row]:
    return rows(connection, sql_text("queries", "cuts"), **key._asdict(), most=limit)


def unjudged(connection: Connection, key: ReleaseKey) -> str | None:
    """A note, where most includes have no verdict, or a limit or a fault left some without one."""
    here = "where project = $project and release = $release"
    codes = "('advice_limit', 'advice_failed')"
    query = f"select message from diagnostics {here} and code in {codes} and path is null"
    if stopped := rows(connection, query, **key._asdict()):
        return str(stopped[0]["message"])
    (found,) = rows(
        connection,
        "select count(*) as includes, count(*) filter (where verdict = 'unknown') as unknown"
        f" from include_advice {here}",
        **key._asdict(),
    )
    if found["includes"] and 2 * found["unknown"] <= found["includes"]:
        return None
    return (
        f"{found['unknown']:,} of the {found['includes']:,} includes of {key.release} have no"
        " verdict. Advice needs the code of every file: use --from-source, or SOURCE_BROWSER = YES."
    )
