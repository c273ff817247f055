"""The ways in which the units of a target may read their files."""

from collections import defaultdict
from functools import cached_property

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.advice.ordering.layout import Layout, NodePair
from doxtrend.pipeline.advice.ordering.order import Readings
from doxtrend.pipeline.model.graph import EXTERNAL
from doxtrend.pipeline.store.scope import ScopedRelease


class Ways:
    def __init__(self, codebase: Codebase, release: ScopedRelease) -> None:
        self._codebase, self._release = codebase, release
        self.layout = Layout(codebase, release)

    def readings(self, target: str, units: list[int], untaken: set[NodePair]) -> Readings:
        """Where a unit may take the possible includes, it may take those that others do too."""
        own, is_doubtful = self._untaken, not self.layout.possible <= untaken
        edges = []
        for unit in units:
            skipped = own.get((unit, target), own.get((unit, None), set()))
            edges.append(untaken | (skipped - self._doubted if is_doubtful else skipped))
        return Readings(self.layout, units, edges)

    @cached_property
    def _untaken(self) -> dict[tuple[int, str | None], set[NodePair]]:
        index, found = self._codebase.index, defaultdict(set)
        for path, target, a, b, is_external in self._release.tables["untaken_includes"].rows():
            found[index[path], target].add((index[a], index[EXTERNAL + b if is_external else b]))
        return found

    @cached_property
    def _doubted(self) -> set[NodePair]:
        index = self._codebase.index
        rows = self._release.tables["possible_includes"]["includer", "included", "is_external"]
        return {
            (index[a], index.get(EXTERNAL + b if is_out else b, -1)) for a, b, is_out in rows.rows()
        }
