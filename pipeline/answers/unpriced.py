"""What a change makes units read, or may make them read, at a cost that cannot be told.

Each side has what its units surely read, and what they may read besides: through an include that
is ambiguous, or under a condition that was not decided. Only what the candidate adds to the second
counts, so the change is not blamed for what was uncertain before.
"""

from collections import defaultdict
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.answers.cost_split import Side
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows
from doxtrend.pipeline.system.collecting import grouped

Node = int | str  # A file has its number, which holds through renames, and an external its name.
Edge = tuple[int, Node]

NO_WEIGHT = "its size is unknown"
_NOT_DOCUMENTED = "its own includes or its size are not known"


class Unpriced(NamedTuple):
    includes: list[Row]  # Each has its `cause`, and the `units` that may have gained it.
    grown_files: list[Row]  # Each has the `cause` for which units may read it.


def find_unpriced(connection: Connection, before: Side, after: Side) -> Unpriced:
    old, new = _Reach(connection, before), _Reach(connection, after)
    shared, gained = before.units & after.units, {}
    for (includer, included), (units, cause) in new.unpriced.items():
        if units := (units & shared) - old.sure[included] - old.possible[included]:
            row = new.rows[includer, included]
            gained[includer, included] = row | {"cause": cause, "units": len(units)}
    # The includes below these are not named as well.
    brought = {included for _, included in gained}
    first = [row for (includer, _), row in gained.items() if includer not in brought]
    grown = [
        {"path": file["path"], "cause": new.causes[number]}
        for number, file in after.files.items()
        if new.possible[number] & shared
        and number in before.files
        and file["bytes"] > before.files[number]["bytes"]
    ]
    includes = first or gained.values()
    return Unpriced(
        sorted(includes, key=lambda r: (-r["units"], r["includer"], r["included"])), grown
    )


class _Reach:
    """The units that reach each node of one side."""

    def __init__(self, connection: Connection, side: Side) -> None:
        self._connection, self._facts = connection, side.facts
        self._numbers = {file["path"]: number for number, file in side.files.items()}
        self.sure: dict[Node, BitMap] = defaultdict(BitMap)
        self.sure.update(side.reaching_units.items())
        self.possible: dict[Node, BitMap] = defaultdict(BitMap)
        self.causes: dict[Node, str] = {}  # A cause tells why units may reach a node.
        # These units may take an include, or take it without a known weight, for this cause.
        self.unpriced: dict[Edge, tuple[BitMap, str]] = {}
        taken, possible = self._edges("includes"), self._edges("internal.possible_includes")
        self.rows = possible | taken
        self._add_externals(taken)
        self._add_unknown_files(side, taken)
        self._add_possible({edge: row["cause"] for edge, row in possible.items()})

    def _add_externals(self, taken: dict[Edge, Row]) -> None:
        skipping: dict[Edge, BitMap] = defaultdict(BitMap)
        for row in self._ask(f"from internal.untaken_includes {OF_RELEASE} and is_external"):
            skipping[self._edge(row)].add(self._numbers[row["path"]])
        query = f"select name from external_headers {OF_RELEASE} and bytes is null"
        unweighed = {row["name"] for row in self._ask(query)}
        for includer, name in taken:
            if isinstance(name, str):
                units = self.sure[includer] - skipping[includer, name]
                self.sure[name] |= units
                if name in unweighed:
                    self.unpriced[includer, name] = units, NO_WEIGHT

    def _add_unknown_files(self, side: Side, taken: dict[Edge, Row]) -> None:
        unknown = set(side.lacking["are_includes_known"])
        if side.facts["cost_unit"] == "lines":
            unknown.update(side.lacking["is_listed"])
        for includer, included in taken:
            if included in unknown:
                self.unpriced[includer, included] = self.sure[includer], _NOT_DOCUMENTED

    def _add_possible(self, causes: dict[Edge, str]) -> None:
        children = grouped(self.rows)
        pending = dict.fromkeys(includer for includer, _ in causes)
        while pending:
            file, _ = pending.popitem()
            for child in children[file]:
                cause = causes.get((file, child))
                units = self.possible[file] | self.sure[file] if cause else self.possible[file]
                if not (units := units - self.sure[child]):
                    continue
                known = self.unpriced.get((file, child), (BitMap(), cause or self.causes[file]))
                self.unpriced[file, child] = known[0] | units, known[1]
                self.causes.setdefault(child, cause or self.causes[file])
                if not units <= self.possible[child]:
                    self.possible[child] = self.possible[child] | units
                    if isinstance(child, int):
                        pending[child] = None

    def _edges(self, table: str) -> dict[Edge, Row]:
        cause = "null" if table == "includes" else "cause"
        query = f"select includer, included, is_external, line, {cause} as cause from {table}"
        return {self._edge(row): row for row in self._ask(f"{query} {OF_RELEASE} order by all")}

    def _edge(self, row: Row) -> Edge:
        included = row["included"] if row["is_external"] else self._numbers[row["included"]]
        return self._numbers[row["includer"]], included

    def _ask(self, query: str) -> list[Row]:
        facts = self._facts
        return rows(self._connection, query, project=facts["project"], release=facts["release"])
