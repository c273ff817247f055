"""The dominator tree of what a file includes, which later releases reuse.

A node dominates another if every chain of includes from the root to the other passes through it.
So what the root no longer reads without a node is that node's subtree. An include dominates the
same subtree if it is the only way into it.

A tree depends on the edges below its root, and on no size. Its key is a hash of those edges. It
names each node by its rank among all that the root reaches, and so holds in any release with the
same key, however the files are numbered there.
"""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import numpy.typing as npt
import rustworkx as rx

from doxtrend.pipeline.model.graph import Flags, IncludeGraph, Integers, digraph, members
from doxtrend.pipeline.system.collecting import grouped

Ranks = npt.NDArray[np.int32]
Edge = tuple[int, int]

_MOST_NODES_KEPT = 8_000_000  # This number of nodes takes about 200 MB.


@dataclass
class Tree:
    """The nodes are in preorder, so the root is first and each subtree is one stretch."""

    ranks: Ranks
    ends: Ranks  # The subtree of each node ends before this position.
    parents: Ranks  # The position of each node's immediate dominator.
    has_one_way_in: Flags  # The include from its parent dominates the node.
    derived: dict[object, object] = field(default_factory=dict)  # Users keep results here.


_last_release: dict[object, Tree] = {}


class Trees:
    """The trees of one release. `marked` nodes are told apart from others of the same name."""

    def __init__(self, graph: IncludeGraph, marked: Collection[int]) -> None:
        global _last_release
        self._graph, self._marked = graph, marked
        self._before, self._kept, self._nodes_kept = _last_release, dict[object, Tree](), 0
        _last_release = self._kept

    def of(self, root: int, untaken: Iterable[Edge] = ()) -> tuple[Tree, Integers]:
        """Returns the tree without the untaken edges, and the node at each of its positions."""
        paths, reach = self._graph.paths, members(self._graph.reach[root]).astype(np.int64)
        skipped = frozenset((paths[includer], paths[included]) for includer, included in untaken)
        key = paths[root], self._hashes[root], skipped
        if (tree := self._kept.get(key)) is None:
            tree = self._before.pop(key, None) or self._tree(root, reach, untaken)
            self._nodes_kept += len(tree.ranks)
            if self._nodes_kept < _MOST_NODES_KEPT:
                self._kept[key] = tree
        return tree, reach[tree.ranks]

    def edge_numbers(self, includers: Integers, included: Integers) -> Integers:
        """The place of each of these edges in the graph's list."""
        return np.searchsorted(self._codes, includers * len(self._graph) + included)

    def _tree(self, root: int, reach: Integers, untaken: Iterable[Edge]) -> Tree:
        first, counts = self._first_edges[reach], np.diff(self._first_edges)[reach]
        edges = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        if skipped := list(untaken):
            edges = edges[~np.isin(edges, self.edge_numbers(*np.array(skipped).T))]
        includers, included = np.searchsorted(reach, self._graph.ends[edges].T)
        links = list(zip(includers.tolist(), included.tolist(), strict=True))
        top = int(np.searchsorted(reach, root))
        ranks, parents, ends = _in_preorder(
            rx.immediate_dominators(digraph(len(reach), links), top), top
        )
        positions = np.full(len(reach), -1)
        positions[ranks] = np.arange(len(ranks))
        starts, targets = positions[includers], positions[included]
        # An include from inside the subtree of its target closes a cycle, and is no way in.
        is_way_in = (starts >= 0) & ((starts < targets) | (starts >= ends[targets]))
        ways_in = np.bincount(targets[is_way_in], minlength=len(ranks))
        return Tree(ranks, ends, parents, ways_in == 1)

    @cached_property
    def _codes(self) -> Integers:
        """Each edge as one number. They ascend, since the edges are sorted."""
        return self._graph.ends[:, 0] * len(self._graph) + self._graph.ends[:, 1]

    @cached_property
    def _first_edges(self) -> Integers:
        return np.searchsorted(self._graph.ends[:, 0], np.arange(len(self._graph) + 1))

    @cached_property
    def _hashes(self) -> list[bytes]:
        """For each node, a hash of the names and the edges of all that it reaches."""
        graph = self._graph
        names = [
            f"{node in self._marked}{path}\n".encode() for node, path in enumerate(graph.paths)
        ]
        hashes = [b""] * len(graph)
        for component in graph.components:
            parts = []
            for node in component:
                parts += [b"\n", names[node]]
                parts += [names[child] + hashes[child] for child in graph.children[node]]
            found = hashlib.sha256(b"".join(parts)).digest()
            for node in component:
                hashes[node] = found
        return hashes


def _in_preorder(dominators: dict[int, int], root: int) -> tuple[Ranks, Ranks, Ranks]:
    """Returns the nodes, the position of each one's parent, and the end of each one's subtree."""
    dominators.pop(root, None)
    children = grouped((parent, node) for node, parent in dominators.items())
    nodes, pending = [], [root]
    while pending:
        nodes.append(node := pending.pop())
        pending += children.get(node, ())
    positions = dict(zip(nodes, range(len(nodes)), strict=True))
    parents = [0, *(positions[dominators[node]] for node in nodes[1:])]
    ends = list(range(1, len(nodes) + 1))
    for position in range(len(nodes) - 1, 0, -1):
        ends[parents[position]] = max(ends[parents[position]], ends[position])
    return np.array(nodes, np.int32), np.array(parents, np.int32), np.array(ends, np.int32)
