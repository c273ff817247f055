"""The longest chain of includes from each file."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from doxtrend.pipeline.model.graph import IncludeGraph, Integers, reach_without
from doxtrend.pipeline.system.collecting import grouped


class Depths(NamedTuple):
    depth: Integers
    following: Integers  # The next file on the deepest chain, or -1 at its end.
    length: Integers  # The files on that chain. Through a cycle, more than depth + 1.


def find_depths(graph: IncludeGraph) -> Depths:
    """Finds each file's deepest chain. Of equally deep ones, that with the first paths wins."""
    depth, following, length = [0] * len(graph), [-1] * len(graph), [1] * len(graph)
    for files in graph.components:
        inside = set(files)
        exits = [(-depth[c], f, c) for f in files for c in graph.children[f] if c not in inside]
        if not exits:
            continue
        _, last, child = min(exits)
        for file, after in [(last, child), *_routes_to(last, files, graph)]:
            depth[file] = depth[child] + 1
            following[file], length[file] = after, length[after] + 1
    return Depths(np.array(depth), np.array(following), np.array(length))


def deepest_chain_without(
    graph: IncludeGraph, depths: Depths, start: int, untaken: list[tuple[int, int]]
) -> tuple[int, list[str]]:
    """The depth and the chain of a file, in the graph without some edges. `depths` is with them."""
    skipped = {(includer, included) for includer, included in untaken if included < len(graph)}
    chain = _chain_from(start, depths)
    # A chain stays the deepest if it keeps its edges, unless a broken cycle makes others deeper.
    breaks_a_cycle = any(includer in graph.reach[included] for includer, included in skipped)
    if breaks_a_cycle or not skipped.isdisjoint(pairwise(chain)):
        files, paths = reach_without(graph, start, skipped), graph.paths
        taken = ((a, b) for a in files for b in graph.children[a] if (a, b) not in skipped)
        graph = IncludeGraph([paths[f] for f in files], [(paths[a], paths[b]) for a, b in taken])
        depths = find_depths(graph)
        chain = _chain_from(graph.index[paths[start]], depths)
    return int(depths.depth[chain[0]]), [graph.paths[file] for file in chain]


def _chain_from(start: int, depths: Depths) -> list[int]:
    chain = [start]
    while (following := int(depths.following[chain[-1]])) >= 0:
        chain.append(following)
    return chain


def _routes_to(goal: int, cycle: list[int], graph: IncludeGraph) -> list[tuple[int, int]]:
    """Each other file of a cycle with its next step towards the goal, the nearest first."""
    if len(cycle) == 1:
        return []
    parents = grouped((child, file) for file in cycle for child in graph.children[file])
    steps, nearest_first = {goal: goal}, [goal]
    for file in nearest_first:
        new = [parent for parent in parents[file] if parent not in steps]
        steps |= dict.fromkeys(new, file)
        nearest_first += new
    return list(steps.items())[1:]


def deepest_chains(graph: IncludeGraph, depths: Depths) -> pl.Series:
    """Lists each file's chain. Chains can be very long, so all are walked at once, as numbers."""
    position = np.cumsum(depths.length) - depths.length
    flat = np.empty(int(depths.length.sum()), dtype=np.uint32)
    current = np.arange(len(graph))
    while len(current):
        flat[position] = current
        current = depths.following[current]
        going_on = current >= 0
        current, position = current[going_on], position[going_on] + 1
    owners = np.repeat(np.arange(len(graph), dtype=np.uint32), depths.length)
    paths = pl.Series(graph.paths, dtype=pl.Enum(graph.paths))
    steps = pl.DataFrame({"owner": pl.Series(owners).set_sorted(), "path": paths.gather(flat)})
    return steps.group_by("owner", maintain_order=True).agg("path")["path"]
