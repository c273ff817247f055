"""What the build saves if a file were empty or an include deleted, from dominator trees.

Each include becomes a node of its own between its two files. What a unit loses with a node is
then that node's subtree in the unit's dominator tree.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import rustworkx as rx
from pyroaring import BitMap

from doxtrend.pipeline.analysis.graph import IncludeGraph, Integers, digraph, members

_SMALL_REGION = 1_000  # Files.
_SLACK = 4


class Savings(NamedTuple):
    files: Integers
    edges: Integers  # In the order of the graph's edges.


def find_savings(
    graph: IncludeGraph, sizes: Integers, expanded: Integers, units: Integers
) -> Savings:
    """`units` is 1 for a unit and 0 for any other file."""
    ends = np.array(graph.edges, dtype=np.int64).reshape(-1, 2)
    saved = Savings(np.zeros(len(graph), dtype=np.int64), np.zeros(len(ends), dtype=np.int64))
    first_edge = np.searchsorted(ends[:, 0], np.arange(len(graph)))
    trees = units.tolist()  # How many units each file's tree stands for.
    roots = {}
    for component in reversed(graph.components):
        for file in filter(trees.__getitem__, component):
            saved.files[file] += trees[file] * expanded[file]
            children = graph.children[file]
            if len(children) == 1 and len(component) == 1:
                # Its tree is its only child's, so that tree is built once for both.
                saved.edges[first_edge[file]] += trees[file] * (expanded[file] - sizes[file])
                trees[children[0]] += trees[file]
            elif children:
                roots[file] = trees[file]
    for group, region in _regions(graph, sorted(roots)):
        files = members(region)
        edges = np.flatnonzero(np.isin(ends[:, 0], files, kind="table"))
        starts = {int(np.searchsorted(files, root)): roots[root] for root in group}
        part = _dominated(sizes[files], np.searchsorted(files, ends[edges]), starts)
        saved.files[files] += part.files
        saved.edges[edges] += part.edges
    return saved


def _regions(graph: IncludeGraph, roots: list[int]) -> Iterator[tuple[list[int], BitMap]]:
    """Groups of roots, with the files that they reach.

    Each dominator search takes time for the whole graph that it is given, reached or not. So it
    is given a region not much larger than its root's reach.
    """
    group: list[int] = []
    region, widest = BitMap(), 0
    for root in roots:
        reach = graph.reach[root]
        widest = max(widest, len(reach))
        if region.union_cardinality(reach) > max(_SMALL_REGION, _SLACK * widest):
            yield group, region
            group, region, widest = [], BitMap(), len(reach)
        group.append(root)
        region |= reach
    if group:
        yield group, region


def _dominated(sizes: Integers, ends: Integers, roots: dict[int, int]) -> Savings:
    """The size below each file and edge, summed over the roots' trees, each so many times."""
    files, edges = len(sizes), len(ends)
    middles = range(files, files + edges)
    includers, included = ends.T.tolist()
    links = [*zip(includers, middles, strict=True), *zip(middles, included, strict=True)]
    split = digraph(files + edges, links)
    weights = np.concatenate([sizes, np.zeros(edges)]).astype(np.float64)
    saved, slots = np.zeros((2, files + edges), dtype=np.int64)
    for root, times in roots.items():
        dominators = rx.immediate_dominators(split, root)
        dominators.pop(root, None)
        nodes = np.fromiter(dominators, np.int64, len(dominators))
        slots[nodes], slots[root] = np.arange(len(nodes)), len(nodes)
        parents = slots[np.fromiter(dominators.values(), np.int64, len(nodes))]
        saved[nodes] += times * _subtree_sums(parents, weights[nodes])
    return Savings(saved[:files], saved[files:])


def _subtree_sums(parents: Integers, weights: "np.typing.NDArray[np.float64]") -> Integers:
    """By pointer doubling. The root is the slot after the last node."""
    root = len(parents)
    ancestors, sums = np.append(parents, root), np.append(weights, 0)
    while ancestors.min() < root:
        sums = sums + np.bincount(ancestors, sums, root + 1)
        sums[root] = 0
        ancestors = ancestors[ancestors]
    return sums[:root].astype(np.int64)
