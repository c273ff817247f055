"""What the build saves if a file were empty or an include deleted.

A translation unit then loses a subtree of its dominator tree. See dominators.py. Externals share
their code, so for them a unit saves what it weighs less without those of the subtree.
"""

from typing import NamedTuple, cast

import numpy as np

from doxtrend.pipeline.figures.dominators import Tree
from doxtrend.pipeline.figures.sizes import Compilation, SizedGraph
from doxtrend.pipeline.model.graph import IncludeGraph, Integers, members

COST, BYTES = 0, 1  # These are the rows of sizes and savings.


class Savings(NamedTuple):
    nodes: Integers
    edges: Integers  # The values are in the order of the graph's edges.


def find_savings(sized: SizedGraph, sizes: Integers, expanded: Integers) -> Savings:
    """Sums the savings over all units. `expanded` has the sizes of each node's reach."""
    graph = sized.graph
    saved = Savings(np.zeros((2, len(graph)), np.int64), np.zeros((2, len(graph.edges)), np.int64))
    apart = sorted({*sized.uneven_units, *filter(sized.units.__getitem__, sized.unit_graphs)})
    for unit in apart:
        for compilation in sized.compilations[unit]:
            _add_tree(sized, sizes, unit, compilation, saved)
    for language, units in sized.units_by_language().items():
        units[apart] = 0
        whole = expanded + np.outer([0, 1], sized.system_bytes(language))
        for root, times in _shared_trees(graph, sizes, whole, units, saved).items():
            _add_tree(sized, sizes, root, Compilation("", times, language, None, None, 1), saved)
    return saved


def _shared_trees(
    graph: IncludeGraph, sizes: Integers, whole: Integers, units: Integers, saved: Savings
) -> dict[int, int]:
    """Returns the files whose trees are needed, and how many units each tree stands for.

    The tree of a file with one include is that of the included file, with one more node. This
    function adds the savings of that node and its include.
    """
    first_edge = np.searchsorted(graph.ends[:, 0], np.arange(len(graph)))
    trees, roots = units.tolist(), {}
    for component in reversed(graph.components):
        for file in filter(trees.__getitem__, component):
            children = graph.children[file]
            if len(children) == 1 and len(component) == 1:
                saved.nodes[:, file] += trees[file] * whole[:, file]
                saved.edges[:, first_edge[file]] += trees[file] * (whole[:, file] - sizes[:, file])
                trees[children[0]] += trees[file]
            else:
                roots[file] = trees[file]
    return roots


def _add_tree(
    sized: SizedGraph, sizes: Integers, root: int, compilation: Compilation, saved: Savings
) -> None:
    tree, nodes = sized.trees.of(root, compilation.graph.untaken if compilation.graph else ())
    sums = np.zeros((2, len(nodes) + 1), np.int64)
    np.cumsum(sizes[:, nodes], axis=1, out=sums[:, 1:])
    of_nodes = sums[:, tree.ends] - sums[:, :-1]
    of_nodes[BYTES] += _system_savings(sized, tree, nodes, compilation.language)
    of_nodes *= compilation.times
    of_edges = of_nodes[:, tree.has_one_way_in]
    includers, included = nodes[tree.parents[tree.has_one_way_in]], nodes[tree.has_one_way_in]
    if (header := compilation.header) is not None:  # What is precompiled costs only a share.
        loaded = members(sized.graph.reach[header])
        for amounts, places in ((of_nodes[:, 1:], nodes[1:]), (of_edges, includers)):
            inside = np.isin(places, loaded)
            amounts[:, inside] = np.rint(amounts[:, inside] * compilation.share_of_header)
        of_edges[:, included == header] = 0  # Without that include, each unit would read more.
    saved.nodes[:, nodes] += of_nodes
    saved.edges[:, sized.trees.edge_numbers(includers, included)] += of_edges


def _system_savings(sized: SizedGraph, tree: Tree, nodes: Integers, language: str) -> Integers:
    """For each position of the tree, the system bytes that the root loses with its subtree."""
    scale = sized.scales[language]
    if scale.identity not in tree.derived:
        below, parents = dict[int, int](), tree.parents.tolist()
        for position in np.flatnonzero(nodes >= sized.files).tolist():
            bit, above = sized.bit(int(nodes[position])), position
            while bit and not below.get(above, 0) & bit:  # The root is its own parent.
                below[above] = below.get(above, 0) | bit
                above = parents[above]
        every, savings = below.get(0, 0), np.zeros(len(nodes), np.int64)
        weights = scale.weigh([every, *(every ^ lost for lost in below.values())])
        savings[list(below)] = weights[0] - weights[1:]
        tree.derived[scale.identity] = savings
    return cast(Integers, tree.derived[scale.identity])
