"""What a file needs, which of its includes provide that, and whether they do so in time."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pyroaring import BitMap, FrozenBitMap

from doxtrend.pipeline.cpp.names import STD, Declaration

Nodes = BitMap | FrozenBitMap

EXTENSIONS = "operators or specialisations"  # A need for these has no other name.
_NOTHING = FrozenBitMap()


class Reach(NamedTuple):
    every: BitMap
    firm: BitMap  # These are reached through no include under an #if.

    def joined(self, *others: "Reach") -> "Reach":
        return Reach(*(BitMap.union(*sets) for sets in zip(self, *others, strict=True)))

    def missing_from(self, after: "Reach") -> BitMap:
        """Returns the nodes that are lost, or that are now reached only under an #if."""
        return (self.every - after.every) | (self.firm - after.firm)


class Route(NamedTuple):
    """One of a file's includes."""

    included: int
    is_firm: bool
    reach: Reach


class Why(StrEnum):
    """Why a file needs something. Each value completes "needed: ..."."""

    BASE = "base class {names}"
    USE = "uses {names}"
    CONDITION = "#if tests {names}"
    OBJECTS = "works with objects of {names}"
    USING_DIRECTIVE = "relies on its `{names}`"
    EXTENSION = "may use its {names}"
    MACRO_CALL = "may use what a macro makes of {names}"
    NOT_SELF_CONTAINED = "{dependent} uses {names} without including it"


class Need(NamedTuple):
    name: str
    why: Why
    any_of: Nodes  # The need is met while the file reaches one of these headers.
    provider: int  # What to include for it.
    declaration: Declaration | None = None  # What a header may write instead.
    only_with: Nodes | None = None  # The need arises only if the file reaches one of these.
    can_move: bool = True  # False where the place of the include matters.
    owners: Nodes = _NOTHING  # Standard headers that are as right to include as the provider.
    also_in: Nodes = _NOTHING  # Standard headers that surely bring the name besides their own.
    perhaps_in: Nodes = _NOTHING  # Standard headers that do so in some libraries.
    is_namespace: bool = False  # What the file includes for its other needs usually meets it.
    dependent: str = ""  # The included file that has the need, where that is not the file itself.

    def arising_with(self, nodes: Nodes) -> "Need":
        return Need._make((*self[:5], nodes, *self[6:]))  # `_replace` takes four times as long.

    def explained(self, names: str) -> str:
        return self.why.value.format(names=names, dependent=self.dependent)

    def is_in_code(self, words: set[str]) -> bool:
        """Whether code with these words may have the need."""
        return self.why not in (Why.BASE, Why.USE) or bool(
            {self.name, self.name.removeprefix(STD)} & words
        )

    def is_broken(self, lost: BitMap, left: BitMap) -> bool:
        if left.intersect(self.any_of) or (self.only_with and not left.intersect(self.only_with)):
            return False
        return lost.intersect(self.any_of) or not left.intersect(self.also_in)


def met_too_late(
    needs: Sequence[Need], before: Sequence[Route], after: Sequence[Route | None]
) -> list[Need]:
    """Returns the needs that a cut would meet only further down the file.

    The routes are the file's includes in order, and None stands for the one that is cut.
    """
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
    # The need is an #if at an unknown place, so it must not be met any later.
    if not need.only_with:
        return any(now > was for was, now in moves)
    dependents = [n for n, route in enumerate(after) if route and route.included in need.only_with]
    return any(was < place <= now for was, now in moves for place in dependents)


def _first_places(need: Need, routes: Sequence[Route | None]) -> tuple[int, int]:
    """Returns where a route first meets a need in some builds, and in all builds."""
    wanted = need.any_of | need.also_in
    left = [(place, route) for place, route in enumerate(routes) if route]
    in_some = (n for n, route in left if route.reach.every.intersect(wanted))
    in_all = (n for n, route in left if route.is_firm and route.reach.firm.intersect(wanted))
    return next(in_some, len(routes)), next(in_all, len(routes))
