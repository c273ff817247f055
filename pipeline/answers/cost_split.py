"""Splitting a change in build cost into parts that sum to it."""

from typing import NamedTuple

import numpy as np

from doxtrend.pipeline.analysis.graph import IncludeGraph, Integers, members
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.warehouse.database import Connection, Row, rows, sql_text


class CostSplit(NamedTuple):
    cost_unit: str
    old: int
    new: int
    file_growth: int  # Of the files that a unit reaches in both releases.
    new_units: int
    removed_units: int
    include_changes: int  # The files that a unit gained or lost.


class _Side(NamedTuple):
    graph: IncludeGraph
    sizes: Integers
    units: set[int]

    def cost(self, units: set[int]) -> int:
        return sum(int(self.sizes[members(self.graph.reach[unit])].sum()) for unit in units)


def split_cost(connection: Connection, old_facts: Row, new_facts: Row) -> CostSplit | None:
    """Costs count files unless both releases count lines."""
    if old_facts["build_cost"] is None or new_facts["build_cost"] is None:
        return None
    both = (old_facts, new_facts)
    unit = "lines" if all(facts["cost_unit"] == "lines" for facts in both) else "files"
    keys = [ReleaseKey(facts["project"], facts["release"]) for facts in both]
    files = [rows(connection, sql_text("queries", "graph"), **key._asdict()) for key in keys]
    ids = sorted({row["file_id"] for side in files for row in side})
    old, new = (_side(side, ids, unit) for side in files)
    growth = new.sizes - old.sizes
    file_growth = sum(
        int(growth[members(old.graph.reach[u] & new.graph.reach[u])].sum())
        for u in old.units & new.units
    )
    before, after = (
        facts["build_cost"] if facts["cost_unit"] == unit else side.cost(side.units)
        for facts, side in zip(both, (old, new), strict=True)
    )
    added, removed = new.cost(new.units - old.units), -old.cost(old.units - new.units)
    rest = after - before - file_growth - added - removed
    return CostSplit(unit, before, after, file_growth, added, removed, rest)


def _side(files: list[Row], ids: list[str], unit: str) -> _Side:
    graph = IncludeGraph(
        ids, [(row["file_id"], other) for row in files for other in row["includes"]]
    )
    sizes = np.zeros(len(ids), dtype=np.int64)
    for row in files:
        sizes[graph.index[row["file_id"]]] = (row["lines"] or 0) if unit == "lines" else 1
    return _Side(graph, sizes, {graph.index[row["file_id"]] for row in files if row["is_unit"]})
