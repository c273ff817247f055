"""What to tell a user where the advice for a release is not whole."""

from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.model.release_key import ReleaseKey

_MOST_CAUSES = 3
_FOR_LACK_OF_CODE = ("includer_without_listing", "unknown_file_above")  # These are rules.


def unjudged(connection: Connection, facts: Row) -> str | None:
    """A note, where most includes have no verdict, or a diagnostic says why some have none."""
    key = ReleaseKey(facts["project"], facts["release"])
    codes = "('advice_limit', 'advice_failed', 'advice_deferred')"
    query = f"select message from diagnostics {OF_RELEASE} and code in {codes} and path is null"
    if stopped := rows(connection, f"{query} order by message", **key._asdict()):
        return " ".join(row["message"] for row in stopped)
    (found,) = rows(
        connection,
        "select count(*) as includes, count(*) filter (where verdict = 'unknown') as unknown"
        f" from include_advice {OF_RELEASE}",
        **key._asdict(),
    )
    if found["includes"] and 2 * found["unknown"] <= found["includes"]:
        return None
    query = f"from internal.unknown_verdicts {OF_RELEASE} order by includes desc, rule"
    causes = rows(connection, f"{query} limit {_MOST_CAUSES}", **key._asdict())
    sentences = [
        f"{found['unknown']:,} of the {found['includes']:,} includes of {key.release} have no"
        " verdict.",
        *(f"For {one['includes']:,}, the reason is like this: {one['example']}." for one in causes),
    ]
    lacks_code = not causes or any(one["rule"] in _FOR_LACK_OF_CODE for one in causes)
    if lacks_code and facts["evidence"] != ["source"]:
        sentences.append(
            "Advice needs the code of every file: use --from-source, or SOURCE_BROWSER = YES."
        )
    return " ".join(sentences)


def is_deferred(connection: Connection, key: ReleaseKey) -> bool:
    query = f"from diagnostics {OF_RELEASE} and code = 'advice_deferred'"
    return bool(rows(connection, query, **key._asdict()))
