"""What a file's includes bring, and whether they bring it early enough."""

from collections.abc import Sequence
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.needs import Need


class Reach(NamedTuple):
    every: BitMap
    firm: BitMap  # Through no include under an #if.

    def joined(self, *others: "Reach") -> "Reach":
        return Reach(*(BitMap.union(*sets) for sets in zip(self, *others, strict=True)))


class Route(NamedTuple):
    """One of a file's includes."""

    included: int
    is_firm: bool
    reach: Reach


def comes_too_late(need: Need, before: Sequence[Route], after: Sequence[Route | None]) -> bool:
    """The routes are in the order of the file. None stands for the include that is cut."""
    moves = zip(_first_places(need, before), _first_places(need, after), strict=True)
    if not need.only_with:  # An #if, whose place is not known. So it must come as early as it did.
        return any(now > was for was, now in moves)
    leaning = [n for n, route in enumerate(after) if route and route.included in need.only_with]
    return any(was < place < now for was, now in moves for place in leaning)


def _first_places(need: Need, routes: Sequence[Route | None]) -> tuple[int, int]:
    """Of the first route that meets the need in some builds, and of the first that does in all."""
    wanted = need.any_of | need.also_in
    left = [(place, route) for place, route in enumerate(routes) if route]
    in_some = (n for n, route in left if route.reach.every.intersect(wanted))
    in_all = (n for n, route in left if route.is_firm and route.reach.firm.intersect(wanted))
    return next(in_some, len(routes)), next(in_all, len(routes))
