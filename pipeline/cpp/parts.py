"""The declarations of a header at namespace scope, each with the words in it."""

import re
from collections.abc import Iterable

from doxtrend.pipeline.cpp.names import KEYWORDS, MEMBER_KINDS, Declaration, Kind, Part
from doxtrend.pipeline.cpp.statements import STANDARD_QUALIFIER

_WORD = re.compile(rf"{STANDARD_QUALIFIER}\w+")
_BODIES_STAY = {"template", "constexpr", "consteval"}


def part_from(declarations: list[Declaration], interface: str, bodies: str) -> Part | None:
    """`bodies` is the text of its functions' bodies, and `interface` all the rest."""
    own = [one for one in declarations if one.kind not in MEMBER_KINDS]
    is_a_macro_call = not own and "(" in interface
    if not is_a_macro_call and all(o.kind in (Kind.FORWARD, Kind.USING_DIRECTIVE) for o in own):
        return None
    outside, inside = set(_WORD.findall(interface)), set(_WORD.findall(bodies))
    if not _BODIES_STAY.isdisjoint(outside):
        outside |= inside
    return Part(_joined(one.name for one in own), _joined(outside), _joined(inside - outside))


def part_of_macro(macro: Declaration) -> Part:
    return Part(macro.name, _joined(macro.mentioned), "")


def _joined(words: Iterable[str]) -> str:
    return " ".join(sorted(w for w in set(words) - KEYWORDS if w and not w[0].isdigit()))
