"""One thing that a file needs, and the nodes that can give it."""

from enum import StrEnum
from typing import NamedTuple

from pyroaring import BitMap, FrozenBitMap

from doxtrend.pipeline.cpp.names import STD, Declaration

Nodes = BitMap | FrozenBitMap

_NOTHING = FrozenBitMap()


class Why(StrEnum):
    """Why a file needs something. Each value completes "needed: ..."."""

    BASE = "base class {names}"
    USE = "uses {names}"
    CONDITION = "#if tests {names}"
    OBJECTS = "works with objects of {names}"
    USING_DIRECTIVE = "relies on its `{names}`"
    EXTENSION = "may use its {names}"
    MACRO_CALL = "may use what a macro makes of {names}"
    LEANING = "{leaner} uses {names} without including it"


class Need(NamedTuple):
    name: str
    why: Why
    any_of: Nodes  # It is met while the file reaches one of these.
    provider: int  # What to include for it.
    declaration: Declaration | None = None  # What a header may write instead.
    only_with: Nodes | None = None  # It arises only while the file reaches one of these.
    can_move: bool = True  # False where the place of the include matters.
    owners: Nodes = _NOTHING  # Standard headers that are as right to include as the provider.
    also_in: Nodes = _NOTHING  # Standard headers that surely bring the name besides their own.
    perhaps_in: Nodes = _NOTHING  # Standard headers that do so in some libraries.
    is_namespace: bool = False  # What the file includes for its other needs usually meets it.
    leaner: str = ""  # The included file that has the need, where that is not the file itself.

    def arising_with(self, nodes: Nodes) -> "Need":
        return Need._make((*self[:5], nodes, *self[6:]))  # `_replace` takes four times as long.

    def explained(self, names: str) -> str:
        return self.why.value.format(names=names, leaner=self.leaner)

    def is_in_code(self, words: set[str]) -> bool:
        """Whether code with these words may have the need."""
        return self.why not in (Why.BASE, Why.USE) or bool(
            {self.name, self.name.removeprefix(STD)} & words
        )

    def is_broken(self, lost: BitMap, left: BitMap) -> bool:
        if left.intersect(self.any_of) or (self.only_with and not left.intersect(self.only_with)):
            return False
        return lost.intersect(self.any_of) or not left.intersect(self.also_in)
