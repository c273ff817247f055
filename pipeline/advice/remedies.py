"""What would help a build most: the best of each kind of advice."""

from typing import Any, NamedTuple

from doxtrend.pipeline.advice.kinds import KINDS, part_of
from doxtrend.pipeline.database.connection import Connection, Row
from doxtrend.pipeline.model.languages import file_name


class Remedy(NamedTuple):
    command: str  # This command of doxtrend has the details.
    action: str
    saved_bytes: int
    build_bytes: int | None  # The saving is a share of these, if they are known.


class Summary(NamedTuple):
    """What the function `summary` in the answer.py of a kind returns."""

    remedies: list[Remedy]  # A kind has one at most.
    for_the_report: dict[str, Any]


def best_advice(connection: Connection, facts: Row, limit: int) -> Summary:
    """Returns each kind's best remedy for a release, the largest saving first.

    `limit` bounds each list.
    """
    parts: list[Summary] = [part_of(k, "answer").summary(connection, facts, limit) for k in KINDS]
    remedies = (remedy for part in parts for remedy in part.remedies)
    return Summary(
        sorted(remedies, key=lambda remedy: -remedy.saved_bytes),
        {name: value for part in parts for name, value in part.for_the_report.items()},
    )


def short_name(include: Row) -> str:
    return f"<{include['included']}>" if include["is_external"] else file_name(include["included"])
