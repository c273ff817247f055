"""What the report shows, as parts that the page unpacks when it needs them."""

import base64
import gzip
import json
import math
from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from itertools import accumulate
from typing import Any

from doxtrend.pipeline.answers.comparison import Pair, compare_pairs
from doxtrend.pipeline.answers.diff import explained
from doxtrend.pipeline.answers.selection import release_facts
from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.report.release_data import release_data

# A release can be opened, and compared with any other that can, only within both of these.
MOST_RELEASES = 20
MOST_INCLUDES = 500_000

# A comparison's lists have this number of rows. There are far more pairs than neighbours.
_ROWS_OF_NEIGHBOURS, _ROWS_OF_OTHER_PAIRS = 1000, 50
_PAIRS_WORTH_A_JOB = 20

Parts = dict[str, str]  # The name of each part maps to its packed data.
Releases = tuple[str, ...]  # All that some parts depend on: one release, or a pair.
PartsJob = Callable[[Connection], dict[Releases, Parts]]


class Outline:
    """Which parts the report has, up to a release. Only its index is made here."""

    def __init__(self, connection: Connection, key: ReleaseKey) -> None:
        self.project = key.project
        place = {"project": key.project, "ordinal": release_facts(connection, key)["ordinal"]}
        self._releases = releases = rows(
            connection, sql_text("queries", "report_releases"), **place
        )
        sizes = accumulate((row["includes"] or 0) + row["files"] for row in reversed(releases))
        fitting = sum(size <= MOST_INCLUDES for size in sizes)
        self._opened = releases[-max(min(fitting, MOST_RELEASES), 1) :]
        # Each that can be opened is compared with every other, and with its own predecessor.
        compared = {row[name] for row in self._opened for name in ("release", "previous_release")}
        self._compared = [row for row in releases if row["release"] in compared]
        names = [row["release"] for row in self._compared]
        self._pairs = [(old, new) for n, new in enumerate(names) for old in names[:n]]
        self._measure = "build_cost" if releases[-1]["build_bytes"] is None else "build_bytes"
        # Every rise and every finding can be opened, however old it is.
        self._older_steps = [
            (row["previous_release"], row["release"])
            for row in releases
            if row["previous_release"] and row["ordinal"] < self._opened[0]["ordinal"]
            if row["rise"] or row["budget_findings"]
        ]

    @property
    def needs(self) -> list[Releases]:
        return [*((row["release"],) for row in self._opened), *self._pairs, *self._older_steps]

    def jobs(self, known: Container[Releases] = (), cores: int = 1) -> list[PartsJob]:
        """Returns the jobs that make the unknown parts, with the longest first."""
        pairs = [pair for pair in self._pairs if pair not in known]
        steps = [p for p in self._older_steps if p not in known and p not in self._pairs]
        share = max(math.ceil(len(pairs) / cores), _PAIRS_WORTH_A_JOB)
        return [
            *(
                partial(_comparisons, self._compared, some, _ROWS_OF_NEIGHBOURS)
                for some in _batches(pairs, share)
            ),
            *(
                partial(_comparisons, self._releases, some, _ROWS_OF_OTHER_PAIRS)
                for some in _batches(steps, _PAIRS_WORTH_A_JOB)
            ),
            *(partial(_release, row) for row in self._opened if (row["release"],) not in known),
        ]

    def parts(self, made: Mapping[Releases, Parts]) -> Parts:
        rises = sorted((row for row in self._releases if row["rise"]), key=lambda row: -row["rise"])
        index = {
            "project": self.project,
            "releases": self._releases,
            "opened": [row["release"] for row in self._opened],
            "compared": [row["release"] for row in self._compared],
            "older_steps": [new for _, new in self._older_steps],
            "measure": self._measure,
            "rises": [{"release": row["release"], "share": row["rise"]} for row in rises],
        }
        others = {name: part for need in self.needs for name, part in made[need].items()}
        return {"index": _packed(index), **others}


def _release(facts: Row, connection: Connection) -> dict[Releases, Parts]:
    name, (history, detail) = facts["release"], release_data(connection, facts)
    return {(name,): {f"history/{name}": _packed(history), f"detail/{name}": _packed(detail)}}


def _comparisons(
    releases: list[Row], pairs: list[Pair], rows_of_neighbours: int, connection: Connection
) -> dict[Releases, Parts]:
    named = [row for row in releases if any(row["release"] in pair for pair in pairs)]
    made: dict[Releases, Parts] = {}
    for (old, new), comparison in compare_pairs(connection, named, pairs):
        are_neighbours = comparison.after["previous_release"] == old
        limit = rows_of_neighbours if are_neighbours else _ROWS_OF_OTHER_PAIRS
        made[old, new] = {f"diff/{old}/{new}": _packed(explained(comparison, limit))}
    return made


def _batches(pairs: list[Pair], size: int) -> Iterator[list[Pair]]:
    return (pairs[start : start + size] for start in range(0, len(pairs), size))


def _packed(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"), default=str)
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()
