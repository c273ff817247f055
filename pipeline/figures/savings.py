"""What the build saves if a file were empty or an include deleted, from dominator trees.

Each include becomes a node of its own between its two files. What a unit loses with a node is
then that node's subtree in the unit's dominator tree. Externals share their code, so for them a
unit saves what it weighs less without those of the subtree.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import rustworkx as rx
from pyroaring import BitMap

from doxtrend.pipeline.figures.sizes import SizedGraph
from doxtrend.pipeline.model.graph import IncludeGraph, Integers, digraph, members, part_of
from doxtrend.pipeline.weights.profile import Scale

COST, BYTES = 0, 1  # The rows of sizes and savings.

_SMALL_REGION = 1_000  # It counts files.
_SLACK = 4


class Savings(NamedTuple):
    nodes: Integers
    edges: Integers  # In the order of the graph's edges.


def find_savings(sized: SizedGraph, sizes: Integers, expanded: Integers) -> Savings:
    """`expanded` sums `sizes` over each node's reach, and so lacks the system's bytes."""
    graph = sized.graph
    ends = np.array(graph.edges, dtype=np.int64).reshape(-1, 2)
    saved = Savings(np.zeros((2, len(graph)), np.int64), np.zeros((2, len(ends)), np.int64))
    apart = sorted({*sized.uneven_units, *filter(sized.units.__getitem__, sized.unit_graphs)})
    _add_units_one_by_one(sized, apart, sizes, ends, saved)
    for language, units in sized.units_by_language().items():
        units[apart] = 0
        whole = expanded + np.outer([0, 1], sized.system_bytes(language))
        roots = _shared_trees(graph, ends, sizes, whole, units, saved)
        for group, region in _regions(graph, sorted(roots)):
            nodes = members(region)
            edges = np.flatnonzero(np.isin(ends[:, 0], nodes, kind="table"))
            starts = {int(np.searchsorted(nodes, root)): roots[root] for root in group}
            bits = {n: bit for n, node in enumerate(nodes.tolist()) if (bit := sized.bit(node))}
            local_ends = np.searchsorted(nodes, ends[edges])
            part = _dominated(sizes[:, nodes], local_ends, starts, bits, sized.scales[language])
            saved.nodes[:, nodes] += part.nodes
            saved.edges[:, edges] += part.edges
    return saved


def _add_units_one_by_one(
    sized: SizedGraph, units: list[int], sizes: Integers, ends: Integers, saved: Savings
) -> None:
    codes = ends[:, 0] * len(sized.graph) + ends[:, 1]  # They ascend, as the edges are sorted.
    compilations = [(unit, one) for unit in units for one in sized.compilations[unit]]
    for unit, one in compilations:
        own = one.graph or part_of(sized.graph, unit, ())
        nodes, taken = members(own.reach), np.array(own.edges, dtype=np.int64).reshape(-1, 2)
        edges = np.searchsorted(codes, taken[:, 0] * len(sized.graph) + taken[:, 1])
        bits = {n: bit for n, node in enumerate(nodes.tolist()) if (bit := sized.bit(node))}
        root, scale = {int(np.searchsorted(nodes, unit)): one.times}, sized.scales[one.language]
        part = _dominated(sizes[:, nodes], np.searchsorted(nodes, taken), root, bits, scale)
        if one.header is not None:  # What it loads precompiled costs it only a share.
            loaded = members(sized.graph.reach[one.header])
            for amounts, places in ((part.nodes, nodes), (part.edges, taken[:, 0])):
                inside = np.isin(places, loaded)
                amounts[:, inside] = np.rint(amounts[:, inside] * one.share_of_header)
            part.edges[:, taken[:, 1] == one.header] = 0  # Without it, each unit would read more.
        saved.nodes[:, nodes] += part.nodes
        saved.edges[:, edges] += part.edges
        system = np.array([0, sized.system_bytes_of(own.reach, one.language)])
        saved.nodes[:, unit] += one.times * (sizes[:, nodes].sum(axis=1) + system)


def _shared_trees(
    graph: IncludeGraph,
    ends: Integers,
    sizes: Integers,
    whole: Integers,
    units: Integers,
    saved: Savings,
) -> dict[int, int]:
    """The files whose trees are needed, and how many units each tree stands for."""
    first_edge = np.searchsorted(ends[:, 0], np.arange(len(graph)))
    trees = units.tolist()
    roots = {}
    for component in reversed(graph.components):
        for file in filter(trees.__getitem__, component):
            children = graph.children[file]
            if len(children) == 1 and len(component) == 1:
                # Its tree is its only child's, so that tree is built once for both.
                saved.edges[:, first_edge[file]] += trees[file] * (whole[:, file] - sizes[:, file])
                trees[children[0]] += trees[file]
            elif children:
                roots[file] = trees[file]
    saved.nodes[:] += whole * trees
    return roots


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


def _dominated(
    sizes: Integers, ends: Integers, roots: dict[int, int], bits: dict[int, int], scale: Scale
) -> Savings:
    """The size below each node and edge, summed over the roots' trees, each so many times."""
    files, edges = sizes.shape[1], len(ends)
    middles = range(files, files + edges)
    includers, included = ends.T.tolist()
    links = [*zip(includers, middles, strict=True), *zip(middles, included, strict=True)]
    split = digraph(files + edges, links)
    weights = np.hstack([sizes, np.zeros((2, edges))]).astype(np.float64)
    saved, slots = np.zeros((2, files + edges), np.int64), np.zeros(files + edges, np.int64)
    # The key is a node, the externals that a unit reaches, and those left without that node.
    losses: Counter[tuple[int, int, int]] = Counter()
    for root, times in roots.items():
        dominators = rx.immediate_dominators(split, root)
        dominators.pop(root, None)
        nodes = np.fromiter(dominators, np.int64, len(dominators))
        slots[nodes], slots[root] = np.arange(len(nodes)), len(nodes)
        parents = slots[np.fromiter(dominators.values(), np.int64, len(nodes))]
        saved[:, nodes] += times * _subtree_sums(parents, weights[:, nodes])
        below = _externals_below(dominators, bits)
        every = below.pop(root, 0)
        for node, lost in below.items():
            losses[node, every, every ^ lost] += times
    if losses:
        lossy, before, after = zip(*losses, strict=True)
        fewer = (scale.weigh(before) - scale.weigh(after)) * list(losses.values())
        np.add.at(saved[BYTES], list(lossy), fewer)
    return Savings(saved[:, :files], saved[:, files:])


def _externals_below(dominators: dict[int, int], bits: dict[int, int]) -> dict[int, int]:
    below: dict[int, int] = defaultdict(int)
    for external in bits.keys() & dominators.keys():
        bit = bits[external]
        node: int | None = external
        while node is not None:
            below[node] |= bit
            node = dominators.get(node)
    return below


def _subtree_sums(parents: Integers, weights: "np.typing.NDArray[np.float64]") -> Integers:
    """By pointer doubling. The root is the slot after the last node."""
    root = len(parents)
    ancestors, sums = np.append(parents, root), np.zeros((2, root + 1))
    sums[:, :root] = weights
    while ancestors.min() < root:
        for row in sums:
            row += np.bincount(ancestors, row, root + 1)
        sums[:, root] = 0
        ancestors = ancestors[ancestors]
    return sums[:, :root].astype(np.int64)
