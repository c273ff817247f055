"""The declarations of a header at namespace scope, each with the words in it."""

import re
from collections.abc import Iterable

from doxtrend.pipeline.cpp.names import KEYWORDS, MEMBER_KINDS, Declaration, Kind, Part
from doxtrend.pipeline.cpp.statements import STANDARD_QUALIFIER

_WORD = re.compile(rf"{STANDARD_QUALIFIER}\w+")
# With one of these in its declaration, the callers of a function need its body.
_BODIES_STAY = frozenset(
    """template constexpr consteval auto always_inline __always_inline__ __always_inline
    __forceinline""".split()  # noqa: SIM905
)
# In `auto size() const -> int`, the keyword deduces nothing.
_BEFORE_A_STATED_TYPE = re.compile(r"\bauto(?=\s+[\w:]+\s*\([^(){};]*\)[\w\s&]*->)")


def part_from(declarations: list[Declaration], interface: str, bodies: str) -> Part | None:
    """`bodies` is the text of its functions' bodies, and `interface` all the rest."""
    own = [one for one in declarations if one.kind not in MEMBER_KINDS]
    is_a_macro_call = not own and "(" in interface
    if not is_a_macro_call and all(o.kind in (Kind.FORWARD, Kind.USING_DIRECTIVE) for o in own):
        return None
    outside, inside = set(_WORD.findall(interface)), set(_WORD.findall(bodies))
    if not _BODIES_STAY.isdisjoint(outside) and pins_bodies(interface):
        outside |= inside
    return Part(_joined(one.name for one in own), _joined(outside), _joined(inside - outside))


def pins_bodies(declaration: str) -> bool:
    """Whether the text has a word that keeps the body of a function in its header."""
    return not _BODIES_STAY.isdisjoint(_WORD.findall(_BEFORE_A_STATED_TYPE.sub("", declaration)))


def part_of_macro(macro: Declaration) -> Part:
    return Part(macro.name, _joined(macro.mentioned), "")


def _joined(words: Iterable[str]) -> str:
    return " ".join(sorted(w for w in set(words) - KEYWORDS if w and not w[0].isdigit()))
