"""The definitions in docs/metrics.md, computed the slow and plain way with networkx."""

import networkx as nx


def graph_of(paths, edges):
    graph = nx.DiGraph()
    graph.add_nodes_from(paths)
    graph.add_edges_from(edges)
    return graph


def reach(graph, path):
    return nx.descendants(graph, path) | {path}


def expanded(graph, sizes, path):
    return sum(sizes[other] for other in reach(graph, path))


def build_cost(graph, sizes, units):
    return sum(expanded(graph, sizes, unit) for unit in units)


def saving(graph, sizes, units, cut, emptied=None):
    """Of deleting the edges `cut`, and the lines of the file `emptied`."""
    smaller = nx.restricted_view(graph, [], cut)
    return build_cost(graph, sizes, units) - build_cost(smaller, {**sizes, emptied: 0}, units)


def depths(graph):
    condensed = nx.condensation(graph)
    depth = {}
    for node in reversed(list(nx.topological_sort(condensed))):
        depth[node] = max((depth[child] + 1 for child in condensed[node]), default=0)
    return {path: depth[node] for path, node in condensed.graph["mapping"].items()}
