"""Splitting a change in what a build reads into parts that sum to it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.database.connection import Connection, Row, rows, sql_text
from doxtrend.pipeline.model.graph import IncludeGraph, reach_without

PARTS = ("file_growth", "new_units", "removed_units", "include_changes")


class Growth(NamedTuple):
    """A file's share of a change."""

    path: str
    change: int  # This is the change of the whole build.
    units: int


class CostSplit(NamedTuple):
    unit: str  # lines, files or bytes.
    old: int
    new: int
    file_growth: int  # This counts the files that a unit reaches in both releases.
    new_units: int
    removed_units: int
    include_changes: int  # What a unit gained or lost.
    grown_files: list[Growth]  # The largest first, as are the new units.
    added_units: list[Growth]
    grown_units: list[Growth]  # For bytes only: the units of both releases that grew.

    @property
    def parts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in PARTS}

    @property
    def old_of_shared_units(self) -> int:
        return self.old + self.removed_units

    @property
    def change_of_shared_units(self) -> int:
        return self.file_growth + self.include_changes


class Side(NamedTuple):
    """One of the two compared releases. Its files have numbers that hold through renames."""

    facts: Row
    files: dict[int, Row]
    reaching_units: dict[int, BitMap]
    units: BitMap
    # The files for which `is_listed` is false, and those for which `are_includes_known` is.
    lacking: dict[str, list[int]]


def load_sides(connection: Connection, releases: Sequence[Row]) -> dict[str, Side]:
    """Loads the graphs of some releases of one project, given their facts."""
    facts = {row["release"]: row for row in releases}
    query = sql_text("queries", "graphs")
    found = rows(connection, query, project=releases[0]["project"], releases=list(facts))
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    return {
        name: _side(facts[name], {numbers[row["file_id"]]: row for row in files})
        for name, files in groupby(found, lambda row: row["release"])
    }


def _side(facts: Row, files: dict[int, Row]) -> Side:
    edges = [(row["path"], included) for row in files.values() for included in row["includes"]]
    graph = IncludeGraph([row["path"] for row in files.values()], edges)
    units = BitMap(number for number, row in files.items() if row["unit_files"])
    reaching = [BitMap([number] if number in units else []) for number in files]
    for component in reversed(graph.components):
        above = BitMap.union(*(reaching[file] for file in component))
        for file in component:
            reaching[file] = above
        for child in {c for file in component for c in graph.children[file]}.difference(component):
            reaching[child] |= above
    for unit, (number, row) in enumerate(files.items()):
        if row["untaken"]:
            untaken = [(graph.index[a], graph.index[b]) for a, b in row["untaken"]]
            for unread in graph.reach[unit] - reach_without(graph, unit, untaken):
                reaching[unread] = reaching[unread] - BitMap([number])
    lacking = {
        fact: [number for number, row in files.items() if not row[fact]]
        for fact in ("is_listed", "are_includes_known")
    }
    return Side(facts, files, dict(zip(files, reaching, strict=True)), units, lacking)


def split_cost(old: Side, new: Side) -> CostSplit | None:
    """Splits the change in build cost, which counts files unless both releases count lines."""
    if old.facts["build_cost"] is None or new.facts["build_cost"] is None:
        return None
    are_lines = old.facts["cost_unit"] == new.facts["cost_unit"] == "lines"
    return _split(old, new, "lines" if are_lines else "files")


def split_bytes(old: Side, new: Side) -> CostSplit | None:
    are_known = None not in (old.facts["build_bytes"], new.facts["build_bytes"])
    return _split(old, new, "bytes") if are_known else None


def _split(old: Side, new: Side, unit: str) -> CostSplit:
    size = f"unit_{unit}"

    # A further target that compiles a unit is like a new unit.
    times = {
        n: min(old.files[n]["compilations"], new.files[n]["compilations"])
        for n in old.units & new.units
    }
    repeated = BitMap(n for n, count in times.items() if count > 1)

    def shared_size(side: Side, number: int) -> int:
        file = side.files[number]
        return int(file[size] * times.get(number, 0) // file["compilations"])

    def unshared(side: Side) -> list[Growth]:
        sizes = ((side.files[n], shared_size(side, n)) for n in side.units)
        return [Growth(file["path"], file[size] - shared, 1) for file, shared in sizes]

    grown = []
    for number in old.files.keys() & new.files.keys() if unit != "files" else ():
        if change := new.files[number][unit] - old.files[number][unit]:
            units = old.reaching_units[number] & new.reaching_units[number]
            count = len(units) + sum(times[n] - 1 for n in units & repeated)
            grown.append(Growth(new.files[number]["path"], change * count, len(units)))
    added = unshared(new)
    grown_units = [
        Growth(new.files[n]["path"], shared_size(new, n) - shared_size(old, n), 1)
        for n in (times if unit == "bytes" else ())
    ]
    before, after = (sum(side.files[n][size] for n in side.units) for side in (old, new))
    growth, gained, lost = (sum(g.change for g in some) for some in (grown, added, unshared(old)))
    parts = growth, gained, -lost, after - before - (growth + gained - lost)
    grown, added, grown_units = map(_largest_first, (grown, added, grown_units))
    return CostSplit(unit, before, after, *parts, grown, added, grown_units)


def _largest_first(growths: list[Growth]) -> list[Growth]:
    return sorted((g for g in growths if g.change > 0), key=lambda g: (-g.change, g.path))
