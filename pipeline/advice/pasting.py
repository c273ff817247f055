"""The declared names that a file may use through `##`, though its text has only their pieces."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from functools import cache, cached_property

from doxtrend.pipeline.advice.codebase import Declarations
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.pasting import ARGUMENT

_SHORTEST_STEM = 3  # With fewer letters of its own, a macro could paste nearly any name.
_MOST_PIECES = 4
_LAST_LETTER = "\U0010ffff"


class Pasting:
    def __init__(self, declared: Declarations) -> None:
        self._declared = declared
        self._following = cache(self._what_follows)
        self._fitting = cache(self._names_that_fit)

    def by_callers(self, macros: Collection[str], words: set[str]) -> set[str]:
        """What the macros among these names can paste from the words of their caller."""
        found: set[str] = set()
        for shape in self._shapes(macros):
            if shape.replace(ARGUMENT, "").strip():
                fits = self._fitting(shape).items()
                found.update(
                    name for name, given in fits if all(_is_made_of(g, words) for g in given)
                )
            else:
                found.update(self._joined(words))
        return found

    def by_anyone(self, macros: Collection[str]) -> set[str]:
        """What they can paste for any caller, where their own letters narrow that down."""
        telling = (
            s for s in self._shapes(macros) if len(re.sub(r"[* _]", "", s)) >= _SHORTEST_STEM
        )
        return {name for shape in telling for name in self._fitting(shape)}

    def _shapes(self, macros: Collection[str]) -> set[str]:
        pastes = self._declared.pastes
        return {shape for macro in pastes.keys() & macros for shape in pastes[macro]}

    def _names_that_fit(self, shape: str) -> dict[str, tuple[str, ...]]:
        """Each name has the arguments that would give it."""
        pieces = shape.split()
        pattern = "".join(r"(\w*)" if piece == ARGUMENT else re.escape(piece) for piece in pieces)
        longest = max(pieces, key=lambda piece: (piece != ARGUMENT, len(piece)))
        matches = map(re.compile(pattern).fullmatch, (n for n in self._names if longest in n))
        # Two arguments may be parted in another place than the pattern finds first.
        is_plain = pieces.count(ARGUMENT) < 2
        return {found[0]: found.groups() if is_plain else () for found in matches if found}

    def _joined(self, words: set[str]) -> set[str]:
        """The names that `a ## b` makes of these words. The second may be pasted itself."""
        found: set[str] = set()
        starts, pieces = words, words | {"_"}
        for _ in range(_MOST_PIECES):
            longer: set[str] = set()
            for start in starts:
                following, numbered = self._following(start)
                if following:
                    longer.update([start + piece for piece in pieces & following])
                    found.update(numbered)
            found |= longer & self._every_name
            starts = longer
        return found

    def _what_follows(self, start: str) -> tuple[set[str], list[str]]:
        """Returns each text with which some name goes on, and the names that go on with a digit."""
        names, length = self._names, len(start)
        longer = names[bisect_right(names, start) : bisect_left(names, start + _LAST_LETTER)]
        following = {
            name[length:end] for name in longer for end in range(length + 1, len(name) + 1)
        }
        return following, [name for name in longer if name[length].isdigit()]

    @cached_property
    def _every_name(self) -> set[str]:
        return {*self._declared.of_name, *self._declared.member_names, *standard_names()}

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._every_name)


def _is_made_of(text: str, words: set[str], pieces: int = _MOST_PIECES) -> bool:
    """An argument may be empty, a number, or pasted itself."""
    if not text or text in words or text == "_" or text[0].isdigit():
        return True
    starts = (end for end in range(1, len(text)) if text[:end] in words or text[:end] == "_")
    return pieces > 1 and any(_is_made_of(text[end:], words, pieces - 1) for end in starts)
