"""What the build saves if a file were empty or an include deleted, from dominator trees.

Each include becomes a node of its own between its two files. What a unit loses with a node is
then that node's subtree in the unit's dominator tree.
"""

from typing import NamedTuple

import numpy as np
import rustworkx as rx

from doxtrend.pipeline.analysis.graph import IncludeGraph, Integers, digraph


class Savings(NamedTuple):
    files: Integers
    edges: Integers  # In the order of the graph's edges.


def find_savings(
    graph: IncludeGraph, sizes: Integers, expanded: Integers, units: Integers
) -> Savings:
    """`units` is 1 for a unit and 0 for any other file."""
    files = len(graph)
    node_of = {edge: files + number for number, edge in enumerate(graph.edges)}
    links = [link for (a, b), node in node_of.items() for link in ((a, node), (node, b))]
    split = digraph(files + len(node_of), links)
    weights = np.concatenate([sizes, np.zeros(len(node_of), dtype=np.int64)]).astype(np.float64)
    saved = np.zeros(len(weights), dtype=np.int64)
    slots = np.zeros(len(weights), dtype=np.int64)
    trees = units.tolist()  # How many units each file's tree stands for.
    for component in reversed(graph.components):
        for file in component:
            if not trees[file]:
                continue
            saved[file] += trees[file] * expanded[file]
            children = graph.children[file]
            if len(children) == 1 and len(component) == 1:
                # Its tree is its only child's, so that tree is built once for both.
                saved[node_of[file, children[0]]] += trees[file] * (expanded[file] - sizes[file])
                trees[children[0]] += trees[file]
            elif children:
                dominators = rx.immediate_dominators(split, file)
                dominators.pop(file, None)
                nodes = np.fromiter(dominators, np.int64, len(dominators))
                slots[nodes], slots[file] = np.arange(len(nodes)), len(nodes)
                parents = slots[np.fromiter(dominators.values(), np.int64, len(nodes))]
                saved[nodes] += trees[file] * _subtree_sums(parents, weights[nodes])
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
