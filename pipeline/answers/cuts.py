"""The includes to cut, the best first."""

from collections.abc import Sequence
from typing import NamedTuple

from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.warehouse.database import OF_RELEASE, Connection, Row, rows, sql_text

_EVERY_RANK = 2**62
_MOST_CAUSES = 3
_FOR_LACK_OF_CODE = ("includer_without_listing", "unknown_file_above")  # These are rules.


def best_cuts(connection: Connection, key: ReleaseKey, limit: int) -> list[Row]:
    return rows(connection, sql_text("queries", "cuts"), **key._asdict(), most=limit)


class Choice(NamedTuple):
    """Which cuts the user wants."""

    ranks: Sequence[range]  # None at all stands for every rank.
    fewest_bytes: int
    is_private: bool

    def takes(self, cut: Row) -> bool:
        is_named = not self.ranks or any(cut["rank"] in span for span in self.ranks)
        return is_named and not (self.is_private and cut["is_public"])


def chosen_cuts(connection: Connection, key: ReleaseKey, choice: Choice) -> list[Row]:
    every = best_cuts(connection, key, _EVERY_RANK)
    if missing := [span.start for span in choice.ranks if span.start > len(every)]:
        raise UsageError(f"There is no cut of rank {missing[0]}. The release has {len(every)}.")
    return [cut for cut in every if choice.takes(cut) and cut["net_bytes"] >= choice.fewest_bytes]


def followers(connection: Connection, key: ReleaseKey, choice: Choice) -> list[Row]:
    """The cuts that save nothing alone, and may save something once other routes are gone."""
    query = (
        "select rank, includer, included, is_external, is_public from include_advice"
        " where project = $project and release = $release and net_bytes = 0 order by all"
    )
    return (
        [] if choice.ranks else list(filter(choice.takes, rows(connection, query, **key._asdict())))
    )


def unjudged(connection: Connection, facts: Row) -> str | None:
    """A note, where most includes have no verdict, or a limit or a fault left some without one."""
    key = ReleaseKey(facts["project"], facts["release"])
    codes = "('advice_limit', 'advice_failed')"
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
