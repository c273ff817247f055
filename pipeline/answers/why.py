"""Why a file reaches a header, and since when."""

from itertools import pairwise, takewhile
from typing import Any

from doxtrend.pipeline.answers.comparison import COMMIT, include_origins
from doxtrend.pipeline.answers.selection import (
    choose_header,
    choose_path,
    release_facts,
    step_notes,
)
from doxtrend.pipeline.database.connection import Connection, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey


def why(connection: Connection, key: ReleaseKey, file: str, header: str) -> dict[str, Any]:
    """Finds the chain. `since` starts the latest unbroken run of releases that have one."""
    file = choose_path(connection, key, file)
    header, is_external = choose_header(connection, key, header)
    facts = release_facts(connection, key)
    query = "select path from include_chain(?, ?, ?, ?)"
    chain = [path for (path,) in connection.execute(query, [*key, file, header]).fetchall()]
    asked = {"file": file, "header": header, "is_external": is_external}
    history = rows(connection, sql_text("queries", "reached"), **key._asdict(), **asked)
    reached = [row["release"] for row in history if row["is_reached"]]
    unbroken = list(takewhile(lambda row: row["is_reached"], reversed(history)))
    origins, includes = include_origins(connection, facts), list[dict[str, Any]]()
    for includer, included in pairwise(chain):
        is_last = len(includes) == len(chain) - 2
        origin = origins.get((includer, included, is_external and is_last), {})
        came = {name: origin.get(name) for name in COMMIT}
        first = origin.get("since", history[0]["release"])
        includes.append({"includer": includer, "included": included, "since": first, **came})
    return {
        **key._asdict(),
        **asked,
        "chain": chain,
        "includes": includes,
        "first_release": reached[0] if reached else None,
        "last_release": reached[-1] if reached else None,
        "since": unbroken[-1]["release"] if unbroken else None,
        "oldest_release": history[0]["release"],
        "notes": list(filter(None, [facts["caveat"]])),
        "commit_notes": [
            row["message"]
            for row in step_notes(connection, key.project, "commits_unknown")
            if row["release"] in {include["since"] for include in includes}
        ],
    }
