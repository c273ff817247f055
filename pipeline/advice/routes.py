"""What a file's includes bring, and whether they bring it early enough."""

from collections.abc import Sequence
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.need import Need


class Reach(NamedTuple):
    every: BitMap
    firm: BitMap  # Through no include under an #if.

    def joined(self, *others: "Reach") -> "Reach":
        return Reach(*(BitMap.union(*sets) for sets in zip(self, *others, strict=True)))

    def missing_from(self, after: "Reach") -> BitMap:
        """What stays only under an #if is lost too, for the builds that take the other branch."""
        return (self.every - after.every) | (self.firm - after.firm)


class Route(NamedTuple):
    """One of a file's includes."""

    included: int
    is_firm: bool
    reach: Reach


def met_too_late(
    needs: Sequence[Need], before: Sequence[Route], after: Sequence[Route | None]
) -> list[Need]:
    """The routes are in the order of the file. None stands for the include that is cut."""
    dropped = BitMap()  # Only a need that one of these meets can move down the file.
    for was, now in zip(before, after, strict=True):
        if now is None:
            dropped |= was.reach.every
        elif now.reach is not was.reach:
            dropped |= was.reach.missing_from(now.reach)
    at_risk = (n for n in needs if dropped.intersect(n.any_of) or dropped.intersect(n.also_in))
    return [need for need in at_risk if _comes_too_late(need, before, after)]


def _comes_too_late(need: Need, before: Sequence[Route], after: Sequence[Route | None]) -> bool:
    moves = zip(_first_places(need, before), _first_places(need, after), strict=True)
    if not need.only_with:  # An #if, whose place is not known. So it must come as early as it did.
        return any(now > was for was, now in moves)
    leaning = [n for n, route in enumerate(after) if route and route.included in need.only_with]
    return any(was < place <= now for was, now in moves for place in leaning)


def _first_places(need: Need, routes: Sequence[Route | None]) -> tuple[int, int]:
    """Of the first route that meets the need in some builds, and of the first that does in all."""
    wanted = need.any_of | need.also_in
    left = [(place, route) for place, route in enumerate(routes) if route]
    in_some = (n for n, route in left if route.reach.every.intersect(wanted))
    in_all = (n for n, route in left if route.is_firm and route.reach.firm.intersect(wanted))
    return next(in_some, len(routes)), next(in_all, len(routes))
