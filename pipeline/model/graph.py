"""The include graph of one release. Files are numbered in the order of their paths."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import numpy.typing as npt
import rustworkx as rx
from pyroaring import BitMap

Integers = npt.NDArray[np.int64]


def members(files: BitMap) -> npt.NDArray[np.uint32]:
    return np.frombuffer(files.to_array(), dtype=np.uint32)


class IncludeGraph:
    def __init__(self, paths: Sequence[str], edges: Iterable[tuple[str, str]]) -> None:
        self.paths = paths
        self.index = index = {path: number for number, path in enumerate(paths)}
        self.edges = sorted({(index[includer], index[included]) for includer, included in edges})
        self.children: list[list[int]] = [[] for _ in paths]
        for includer, included in self.edges:
            self.children[includer].append(included)

    def __len__(self) -> int:
        return len(self.paths)

    def bitmap(self, paths: Iterable[str]) -> BitMap:
        return BitMap([self.index[path] for path in paths])

    @cached_property
    def components(self) -> list[list[int]]:
        """The cycles and the single files, each after all that it includes."""
        found = rx.strongly_connected_components(digraph(len(self), self.edges))
        owner = {file: number for number, files in enumerate(found) for file in files}
        between = [(owner[b], owner[a]) for a, b in self.edges if owner[a] != owner[b]]
        return [sorted(found[n]) for n in rx.topological_sort(digraph(len(found), between))]

    @cached_property
    def reach(self) -> list[BitMap]:
        """For each file, itself and all that it reaches. The files of a cycle share one set."""
        nothing = BitMap()
        reach = [nothing] * len(self)
        for files in self.components:
            below = [reach[child] for file in files for child in self.children[file]]
            reached = BitMap.union(BitMap(files), *below)
            reached.run_optimize()
            for file in files:
                reach[file] = reached
        return reach


def digraph(nodes: int, edges: Sequence[tuple[int, int]]) -> "rx.PyDiGraph[None, None]":
    graph: rx.PyDiGraph[None, None] = rx.PyDiGraph()
    graph.add_nodes_from([None] * nodes)
    graph.add_edges_from_no_data(edges)
    return graph
