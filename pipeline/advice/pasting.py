"""The declared names that a file may use through `##`, though its text has only their pieces."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Set
from functools import cache, cached_property

from doxtrend.pipeline.advice.codebase import Declarations
from doxtrend.pipeline.advice.effort import Effort
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.cpp.parts import ARGUMENT

_SHORTEST_STEM = 3  # With fewer letters of its own, a macro could paste nearly any name.
_MOST_PIECES = 4
_STEPS_A_TEXT = 0.3
_LAST_LETTER = "\U0010ffff"


class Pasting:
    def __init__(self, declared: Declarations, effort: Effort) -> None:
        self._declared, self._effort = declared, effort
        self._without_end = cache(self._fits_without_end)
        self._following = cache(self._what_follows)
        self._fitting = cache(self._names_that_fit)

    def by_callers(self, macros: Collection[str], words: set[str]) -> set[str]:
        """What the macros among these names can paste from the words of their caller."""
        found: set[str] = set()
        pieces = words | {"_"}
        continued = cache(lambda start: self._continued({start}, pieces))
        for shape in self._shapes(macros):
            start, _, end = shape.replace(" ", "").partition(ARGUMENT)
            # The macro is `a ## b`, where b may itself be pasted.
            if not shape.replace(ARGUMENT, "").strip():
                texts, numbered = self._continued(words, pieces)
                found |= (texts & self._every_name) | numbered
            elif ARGUMENT in end:  # With two arguments, a name may be split anywhere.
                found |= self._fitting(shape)
            else:
                texts, numbered = continued(start)
                found |= self._fitting(shape) & numbered
                found |= {text + end for text in self._without_end(shape) & texts}
                found |= self._fitting(shape) & {start + end}
        return found

    def by_anyone(self, macros: Collection[str]) -> set[str]:
        """Returns what the macros can paste for any caller, if their fixed text limits it."""
        telling = (
            s for s in self._shapes(macros) if len(re.sub(r"[* _]", "", s)) >= _SHORTEST_STEM
        )
        return {name for shape in telling for name in self._fitting(shape)}

    def _shapes(self, macros: Collection[str]) -> set[str]:
        pastes = self._declared.pastes
        return {shape for macro in pastes.keys() & macros for shape in pastes[macro]}

    def _names_that_fit(self, shape: str) -> set[str]:
        pieces = shape.split()
        pattern = "".join(r"\w*" if piece == ARGUMENT else re.escape(piece) for piece in pieces)
        return set(filter(re.compile(pattern).fullmatch, self._candidates(pieces)))

    def _fits_without_end(self, shape: str) -> set[str]:
        end = shape.replace(" ", "").partition(ARGUMENT)[2]
        return {name.removesuffix(end) for name in self._fitting(shape)}

    def _candidates(self, pieces: list[str]) -> Iterable[str]:
        """Returns the names that could fit a pattern, by its start, end or longest piece."""
        if pieces[0] != ARGUMENT:
            return _starting_with(pieces[0], self._names)
        if pieces[-1] != ARGUMENT:
            return (name[::-1] for name in _starting_with(pieces[-1][::-1], self._reversed_names))
        longest = max(pieces, key=lambda piece: (piece != ARGUMENT, len(piece)))
        return (name for name in self._names if longest in name)

    def _continued(self, starts: set[str], pieces: set[str]) -> tuple[set[str], set[str]]:
        """Returns the starts of names that consist of one of these and a few of the pieces.

        It also returns the names that go on from one of those with a number.
        """
        texts, numbered, last = set[str](), set[str](), starts
        for _ in range(_MOST_PIECES):
            longer: set[str] = set()
            for text in last:
                following, with_numbers = self._following(text)
                longer.update([text + piece for piece in pieces & following])
                numbered.update(with_numbers)
            last = longer - texts
            texts |= last
        self._effort.spend(len(texts) * _STEPS_A_TEXT)
        return texts, numbered

    def _what_follows(self, start: str) -> tuple[Set[str], tuple[str, ...]]:
        """Returns the words that follow `start` in a name, and the names where a digit does."""
        if not start:
            return self._words, ()
        length = len(start)
        longer = [name for name in _starting_with(start, self._names) if name != start]
        rests = {name[length:] for name in longer}
        starts = (rest[:end] for rest in rests for end in range(1, len(rest) + 1))
        numbered = tuple(name for name in longer if name[length].isdigit())
        return frozenset(filter(self._words.__contains__, starts)), numbered

    @cached_property
    def _words(self) -> set[str]:
        """All that can be a piece of a name."""
        return self._every_name.union(["_"], self._declared.words())

    @cached_property
    def _reversed_names(self) -> list[str]:
        return sorted(name[::-1] for name in self._every_name)

    @cached_property
    def _every_name(self) -> set[str]:
        return {*self._declared.of_name, *self._declared.member_names, *standard_names()}

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._every_name)


def _starting_with(start: str, names: list[str]) -> list[str]:
    return names[bisect_left(names, start) : bisect_left(names, start + _LAST_LETTER)]
