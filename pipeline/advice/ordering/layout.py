"""Each file as its includes in order, with the directives that stand between them."""

from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import accumulate
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.cpp.names import Action, Event
from doxtrend.pipeline.model.graph import EXTERNAL
from doxtrend.pipeline.model.languages import is_precompiled_header
from doxtrend.pipeline.store.scope import ScopedRelease

NodePair = tuple[int, int]


class Place(NamedTuple):
    """A place in a file: its start, or the point after one of its includes."""

    node: int
    slot: int  # No other place of the release has this number.


class Layout:
    def __init__(self, codebase: Codebase, release: ScopedRelease) -> None:
        self._codebase = codebase
        self._by_spelling: dict[int, dict[str | int | None, list[int]]] = defaultdict(dict)
        self.children: list[list[int]] = [[] for _ in codebase.labels]
        # Each event has the number of includes above it.
        self.events: dict[int, list[tuple[int, Event]]] = defaultdict(list)
        self.possible: set[NodePair] = set()  # It is in doubt whether any unit takes these.
        self.may_bring_a_library = BitMap()
        self.with_unknown_includes = BitMap()
        real = {include[:2] for include in codebase.includes}
        # The build precompiles these already.
        self.existing = {b for _, b in real if b < codebase.files and self._is_precompiled(b)}
        loaded = release.tables["precompiled_headers"].filter(is_external=False)["included"]
        self.existing.update(map(codebase.index.__getitem__, loaded))
        self.into_existing = {edge for edge in real if edge[1] in self.existing}
        for include in codebase.includes:
            self._note(*include[:2], include.spelled, include.line)
        self._note_possible(release, real)
        skipped = dict(release.tables["skipped_directives"].rows())
        for file in range(codebase.files):
            self._lay_out(file, set(skipped.get(codebase.labels[file], ())))
        self._first_slots = [0, *accumulate(len(children) + 1 for children in self.children)]

    def place(self, node: int, includes_above: int) -> Place:
        return Place(node, self._first_slots[node] + includes_above)

    def start(self, node: int) -> Place:
        return self.place(node, 0)

    def end(self, node: int) -> Place:
        return self.place(node, len(self.children[node]))

    def read(self, top: int, seen: set[int], untaken: Container[NodePair]) -> list[int]:
        """Returns the slots in the order in which a compiler passes them, and adds to `seen`."""
        if top in seen:
            return []
        seen.add(top)
        first_slots, children = self._first_slots, self.children
        slots, stack = [], [(top, 0)]
        while stack:
            file, place = stack.pop()
            own, first = children[file], first_slots[file]
            slots.append(first + place)
            while place < len(own):
                child = own[place]
                place += 1
                if child not in seen and (file, child) not in untaken:
                    seen.add(child)
                    stack += ((file, place), (child, 0))
                    break
                slots.append(first + place)
        return slots

    def positions_of(self, file: int, spellings: Iterable[str]) -> list[int]:
        """For each of the file's includes with one of these spellings, how many are above it."""
        wanted = {n for spelled in spellings for n in self._by_spelling[file].get(spelled, ())}
        return [place for place, child in enumerate(self.children[file]) if child in wanted]

    def _is_precompiled(self, file: int) -> bool:
        return is_precompiled_header(self._codebase.labels[file])

    def _note(self, includer: int, included: int, spelled: str | None, line: int | None) -> None:
        for key in (spelled, line):
            self._by_spelling[includer].setdefault(key, []).append(included)

    def _note_possible(self, release: ScopedRelease, real: set[NodePair]) -> None:
        index = self._codebase.index
        for includer, name, is_external, line, spelled, _ in release.tables[
            "possible_includes"
        ].rows():
            edge = index[includer], index.get(EXTERNAL + name if is_external else name, -1)
            if edge[1] < 0:
                self.may_bring_a_library.add(edge[0])
            elif edge not in real:
                self.possible.add(edge)
                self._note(*edge, spelled, line)

    def _lay_out(self, file: int, skipped_lines: set[int]) -> None:
        """An include that no line shows, such as one that a flag forces, comes first."""
        names, known = self._codebase.names.get(file), self._by_spelling[file]
        listed: list[int] = []
        events = []
        for event in names.events if names else ():
            if event.line in skipped_lines:
                continue
            if event.action != Action.INCLUDE:
                events.append((len(listed), event))
            elif nodes := known.get(event.subject or event.line):
                listed += nodes
            elif not event.subject and not self._codebase.is_certain[file]:
                self.with_unknown_includes.add(file)
        shown = set(listed)
        unlisted = dict.fromkeys(n for nodes in known.values() for n in nodes if n not in shown)
        self.children[file] = [*unlisted, *listed]
        self.events[file] = [(len(unlisted) + above, event) for above, event in events]
