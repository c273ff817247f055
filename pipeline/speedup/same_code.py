"""Whether sources that are compiled together give the code that they give apart.

docs/speedup.md lists what may differ.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from doxtrend.pipeline.speedup.assembly import Assembly
from doxtrend.pipeline.speedup.start_up import steps_of


class Difference(NamedTuple):
    source: int  # It is the place of the source that has changed.
    clause: str


def differences(
    apart: Sequence[Assembly], together: Assembly, in_order: Collection[int] = ()
) -> Iterator[Difference]:
    """The sources at the places `in_order` must keep the order of their steps at start-up."""
    owners: dict[str, tuple[int, str]] = {}
    for place, own in enumerate(apart):
        if clause := _Pairing(place, own, together, owners).difference():
            yield Difference(place, clause)
    started = steps_of(together)
    before = [steps_of(own) for own in apart]
    for place, own_start in enumerate(before):
        steps = iter(started) if place in in_order else set(started)
        if not all(step in steps for step in own_start):
            yield Difference(place, "its code at start-up changes")
    if Counter(started) - Counter(chain(*before)):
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
