"""What could move out of a header, and the names that its macros paste with `##`."""

import re
from collections.abc import Collection, Iterable, Iterator

from doxtrend.pipeline.cpp.names import KEYWORDS, MEMBER_KINDS, Declaration, Kind, Part
from doxtrend.pipeline.cpp.statements import STANDARD_QUALIFIER
from doxtrend.pipeline.cpp.words import WORDS

_WORD = re.compile(rf"{STANDARD_QUALIFIER}\w+")
_BODIES_STAY = WORDS["words_that_pin_bodies"]
# In `auto size() const -> int`, the keyword deduces nothing.
_BEFORE_A_STATED_TYPE = re.compile(r"\bauto(?=\s+[\w:]+\s*\([^(){};]*\)[\w\s&]*->)")

ARGUMENT = "*"  # The star stands for a piece that the macro's caller gives.

_PASTED = re.compile(r"(?<![\w:])(?:std::)?\w+(?:\s*##\s*\w+)+")


def part_from(declarations: list[Declaration], interface: str, bodies: str) -> Part | None:
    """Makes a part from the text of its functions' `bodies`, and the rest, its `interface`."""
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


def pasted_names(body: str, parameters: Collection[str]) -> Iterator[str]:
    """Yields each as its pieces, parted by spaces: `CODE_ ## name` is `CODE_ *`."""
    for chain in _PASTED.findall(body.replace("::", ":: ").replace("std:: ", "std::")):
        pieces = [piece.strip() for piece in chain.split("##")]
        yield " ".join(
            ARGUMENT if piece in parameters or piece == "__VA_ARGS__" else piece for piece in pieces
        )
