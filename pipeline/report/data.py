"""What the report shows, as parts that the page unpacks when it needs them."""

import base64
import gzip
import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, Protocol

from doxtrend.pipeline.answers.comparison import Pair, compare_pairs
from doxtrend.pipeline.answers.diff import explained
from doxtrend.pipeline.answers.selection import release_facts
from doxtrend.pipeline.release_key import ReleaseKey
from doxtrend.pipeline.report.release_data import release_data
from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text

# A release can be opened, and compared with any other that can, only within both of these.
MOST_RELEASES = 20
MOST_INCLUDES = 500_000

_ROWS_A_LIST = 10
_RISES_MARKED = 3

Parts = dict[str, str]  # Packed, by name.


class PartCache(Protocol):
    def __call__(self, releases: tuple[str, ...], make: Callable[[], Parts]) -> Parts:
        """The parts that depend on just these releases, made only if they are not known."""


def report_parts(connection: Connection, key: ReleaseKey, cache: PartCache) -> Parts:
    place = {"project": key.project, "ordinal": release_facts(connection, key)["ordinal"]}
    releases = rows(connection, sql_text("queries", "report_releases"), **place)
    sizes = accumulate((row["includes"] or 0) + row["files"] for row in reversed(releases))
    fitting = sum(size <= MOST_INCLUDES for size in sizes)
    opened = releases[-max(min(fitting, MOST_RELEASES), 1) :]
    # The oldest that can be opened is compared with the one before it too.
    compared = releases[-len(opened) - 1 :]
    measure = "build_bytes" if releases[-1]["build_bytes"] is not None else "build_cost"
    parts = {
        "index": _packed(
            {
                "project": key.project,
                "releases": releases,
                "opened": [row["release"] for row in opened],
                "compared": [row["release"] for row in compared],
                "measure": measure,
                "rises": _biggest_rises(releases, measure),
            }
        )
    }
    for facts in opened:
        parts |= cache((facts["release"],), partial(_release, connection, facts))
    return parts | _comparisons(connection, compared, cache)


def _release(connection: Connection, facts: Row) -> Parts:
    history, detail = release_data(connection, facts)
    return {
        f"history/{facts['release']}": _packed(history),
        f"detail/{facts['release']}": _packed(detail),
    }


def _comparisons(connection: Connection, compared: list[Row], cache: PartCache) -> Parts:
    """Each pair once, the older first. All that the cache lacks are made together."""
    names = [row["release"] for row in compared]
    pairs = [(old, new) for n, new in enumerate(names) for old in names[:n]]
    parts = {name: part for pair in pairs for name, part in cache(pair, dict).items()}
    if lacking := [pair for pair in pairs if _name(pair) not in parts]:
        for pair, comparison in compare_pairs(connection, compared, lacking):
            made = {_name(pair): _packed(explained(comparison, _ROWS_A_LIST))}
            parts |= cache(pair, made.copy)
    return parts


def _name(pair: Pair) -> str:
    return f"diff/{pair[0]}/{pair[1]}"


def _biggest_rises(releases: list[Row], measure: str) -> list[Row]:
    def rises() -> Iterator[Row]:
        for old, new in pairwise(releases):
            is_comparable = old[measure] and new[measure] and old["cost_unit"] == new["cost_unit"]
            if is_comparable and new[measure] > 1.01 * old[measure]:
                yield {"release": new["release"], "share": new[measure] / old[measure] - 1}

    return sorted(rises(), key=lambda rise: -rise["share"])[:_RISES_MARKED]


def _packed(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"), default=str)
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()
