"""The include graph of one release. Files are numbered in the order of their paths."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import or_

import numpy as np
import numpy.typing as npt
import rustworkx as rx
from pyroaring import BitMap, FrozenBitMap

from doxtrend.pipeline.system.collecting import closure, grouped

Integers = npt.NDArray[np.int64]

Flags = npt.NDArray[np.bool_]
EXTERNAL = "\0"  # Starts the node of an external, which may be named like a project file.


def union(sets: Iterable[BitMap | FrozenBitMap]) -> BitMap:
    """Returns a new bitmap. pyroaring's own union needs two, and returns a single one uncopied."""
    return BitMap.union(BitMap(), BitMap(), *sets)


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

    def reached_bits(self, own: Sequence[int]) -> list[int]:
        """Returns for each node its own bits, together with those of all that it reaches."""
        reached = list(own)
        for nodes in self.components:
            below = (reached[child] for node in nodes for child in (node, *self.children[node]))
            bits = reduce(or_, below)
            for node in nodes:
                reached[node] = bits
        return reached

    @cached_property
    def ends(self) -> Integers:
        """The edges as an array, with a row for each."""
        return np.array(self.edges, dtype=np.int64).reshape(-1, 2)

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


def reach_without(graph: IncludeGraph, unit: int, untaken: Iterable[tuple[int, int]]) -> BitMap:
    """What a unit reads, where its macros keep it from taking some includes."""
    skipped = grouped(untaken)
    return BitMap(closure([unit], lambda file: set(graph.children[file]).difference(skipped[file])))


def reach_as_bits(children: Sequence[Iterable[int]]) -> list[int]:
    """For each node, itself and all that it reaches, as a number with a bit for each."""
    names = list(map(str, range(len(children))))
    edges = [(names[a], names[b]) for a, some in enumerate(children) for b in some]
    return IncludeGraph(names, edges).reached_bits([1 << node for node in range(len(names))])
