"""Ordering the components of a cycle so that the fewest includes lead upwards.

Without those includes there is no cycle, and no lighter set would do: they are a minimum feedback
arc set. Finding one is NP-hard. This search builds the order from the top, one component at a time.
Of the orders that start with the same set of components, it keeps only the cheapest. It drops those
that cost more than a quick first search, and those that moving one component would improve.
"""

from typing import NamedTuple

import numpy as np

from doxtrend.pipeline.model.graph import Integers

_QUICK_WIDTH, _FULL_WIDTH = 16, 4096  # A search follows this many orders at a time.


class Order(NamedTuple):
    nodes: list[int]  # The top comes first.
    cost: float
    is_best: bool  # This is false if the search was too narrow to prove the order best.


def best_order(includes: Integers) -> Order:
    """Orders a cycle. `includes[a, b]` counts the includes from component a to component b."""
    # Of two components that include each other, the smaller count is due in any order.
    surplus = np.maximum(includes - includes.T, 0).astype(np.float64)
    quick = _search(surplus, _QUICK_WIDTH, np.inf)
    assert quick
    if quick.is_best:
        return quick
    return _search(surplus, _FULL_WIDTH, quick.cost) or quick


def _search(surplus: "np.typing.NDArray[np.float64]", width: int, most: float) -> Order | None:
    """Returns None if every order that it follows costs more than `most`."""
    size, is_best = len(surplus), True
    left, costs, orders = np.ones((1, size), bool), np.zeros(1), np.zeros((1, 0), np.int64)
    for _ in range(size):
        # The includes of a component by those that are still left will lead upwards.
        upwards, downwards = left @ surplus, left @ surplus.T
        totals = costs[:, None] + upwards
        states, nodes = np.nonzero(left & (upwards <= downwards) & (totals <= most))
        if not len(states):
            return None
        cheapest_first = np.argsort(totals[states, nodes], kind="stable")
        states, nodes = states[cheapest_first], nodes[cheapest_first]
        left = left[states]
        left[np.arange(len(nodes)), nodes] = False
        sets = np.packbits(left, axis=1)
        kept = np.sort(np.unique(sets.view(f"V{sets.shape[1]}").ravel(), return_index=True)[1])
        is_best, kept = is_best and len(kept) <= width, kept[:width]
        left, costs = left[kept], totals[states[kept], nodes[kept]]
        orders = np.column_stack([orders[states[kept]], nodes[kept]])
    return Order(orders[0].tolist(), costs[0], is_best)
