"""Whether sources that are compiled together give the code that they give apart.

docs/speedup.md lists what may differ.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doxtrend.pipeline.speedup.assembly import Assembly, Piece

# Each unit with <iostream> makes sure of the streams, and the compiler merges that code.
_OF_STARTING = re.compile(
    r"_ZNSt8ios_base4Init[CD]1Ev|__cxa_atexit|__dso_handle|_GLOBAL_OFFSET_TABLE_"
)
_STARTS_THE_UNIT = re.compile(r"_GLOBAL__sub_I|.*__static_initialization_and|__cxx_global_var_init")
_SYMBOL_OR_NUMBER = re.compile(r"(?<![\w.%@])(?:_\w+|\w+(?=@))|\$-?\d+(?=,)(?!, %rsp)")
_FLAGS_OF_STARTING = {"$0", "$1", "$65535"}


class Difference(NamedTuple):
    source: int  # It is the place of the source that has changed.
    clause: str


def differences(apart: Sequence[Assembly], together: Assembly) -> Iterator[Difference]:
    """Yields the first difference of each source."""
    owners: dict[str, tuple[int, str]] = {}
    for place, own in enumerate(apart):
        if clause := _Pairing(place, own, together, owners).difference():
            yield Difference(place, clause)
    started = _at_start_up(together)
    before = [_at_start_up(own) for own in apart]
    for place, own_start in enumerate(before):
        if not own_start <= started:
            yield Difference(place, "its code at start-up changes")
    if not started <= set[str]().union(*before):
        yield Difference(len(apart) - 1, "it gains code at start-up")
    if gained := together.strong.difference(*(own.strong for own in apart)):
        yield Difference(len(apart) - 1, f"it comes to define {min(gained)}")


class _Pairing:
    """Follows the references of one source's functions in step with those of the group."""

    def __init__(
        self, place: int, own: Assembly, together: Assembly, owners: dict[str, tuple[int, str]]
    ) -> None:
        """`owners` has the source and the name behind each static variable of the group."""
        self._place, self._own, self._together, self._owners = place, own, together, owners
        self._seen: set[tuple[str, str]] = set()

    def difference(self) -> str | None:
        own, together = self._own, self._together
        for name in sorted(own.strong):
            if name not in together.strong:
                return f"{name} is lost"
            if clause := self._compare(name, name, is_its_own=True):
                return clause
        # An inline function that a group does not emit is one that nothing in it calls.
        for name in sorted(own.weak & together.pieces.keys()):
            if clause := self._compare(name, name, is_its_own=False):
                return clause
        return None

    def _compare(self, name: str, twin: str, *, is_its_own: bool) -> str | None:
        pending = [(name, twin)]
        while pending:
            if (pair := pending.pop()) in self._seen:
                continue
            self._seen.add(pair)
            old, new = self._own.pieces[pair[0]], self._together.pieces[pair[1]]
            if old.text != new.text:
                return f"{name} changes"
            if is_its_own and new.is_writable and pair[0] not in self._own.strong:
                owner = self._place, pair[0]
                if self._owners.setdefault(pair[1], owner) != owner:
                    return f"it would share {pair[0]} with another source"
            pending += zip(old.locals, new.locals, strict=True)
        return None


def _at_start_up(assembly: Assembly) -> set[str]:
    """What that code calls and mentions. A group has one such function in place of several."""
    found: set[str] = set()
    seen, pending = set(assembly.starting), list(assembly.starting)
    while pending:
        name = pending.pop()
        piece = assembly.pieces.get(name, Piece(name, [], is_writable=False))
        if _STARTS_THE_UNIT.match(name):
            found.update(_SYMBOL_OR_NUMBER.findall(piece.text))
        elif "__ioinit" not in name:
            found.add(piece.text)
        pending += set(piece.locals) - seen
        seen.update(piece.locals)
    return {one for one in found - _FLAGS_OF_STARTING if not _OF_STARTING.fullmatch(one)}
