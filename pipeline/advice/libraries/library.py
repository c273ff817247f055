"""The files of a release's libraries: what they declare, and which externals bring each.

Only externals are nodes of the graph. A library's files have numbers of their own, after those.
"""

import re
from collections import defaultdict
from functools import cache, cached_property

from pyroaring import BitMap, FrozenBitMap

from doxtrend.pipeline.advice.codebase import Codebase
from doxtrend.pipeline.cpp.names import Effect, Kind, Names, Use
from doxtrend.pipeline.cpp.stored_names import names_from_json
from doxtrend.pipeline.model.graph import IncludeGraph, union
from doxtrend.pipeline.model.languages import file_name, stem
from doxtrend.pipeline.store.scope import ScopedRelease
from doxtrend.pipeline.system.collecting import grouped

_WORD = re.compile(r"[A-Za-z_]\w*")

# The scanner reports effects for these words, but they make no object: they are Qt's version tag
# and explicit instantiations.
_NO_OBJECTS = {"asm", "template"}


class Library:
    def __init__(self, codebase: Codebase, release: ScopedRelease) -> None:
        self._codebase, self._release = codebase, release
        self.first = first = len(codebase.labels)
        files, headers = release.tables["library_files"], release.tables["library_headers"].rows()
        self._labels = files["name"].to_list()
        self.children = {
            first + file: [first + n for n in some]
            for file, some in enumerate(files["includes"].to_list())
        }
        numbers = list(map(str, range(first + len(files))))
        edges = [(str(a), str(b)) for a, some in self.children.items() for b in some]
        reach = IncludeGraph(numbers, edges).reach if edges or headers else []
        # Each external has its own file, and all the files that it brings.
        self.tops: dict[int, int] = {
            codebase.external(name): first + file for name, file, _ in headers
        }
        self.files_of = {node: reach[top] for node, top in self.tops.items()}
        # For each external, these files of other libraries define macros that it tests.
        self.tested_files = {
            codebase.external(n): BitMap(first + f for f in s) for n, _, s in headers
        }
        self.externals = BitMap(self.tops)
        self._included = BitMap(include.included for include in codebase.includes)
        self._standard = [codebase.externals(some) for some in files["standard_headers"].to_list()]
        self._standard_of = cache(self._standard_headers_of)
        self.bringers, self._lightest_first = cache(self._bringers), cache(self._sorted_bringers)
        self._files_behind = cache(self._files_of_all)

    def shown(self, file: int) -> str:
        return f"<{self._labels[file - self.first]}>"

    def files_behind(self, nodes: BitMap) -> BitMap:
        """The files that the externals among these nodes bring."""
        return self._files_behind(FrozenBitMap(nodes & self.externals))

    def standard_behind(self, nodes: BitMap) -> BitMap:
        """The standard headers that the files of the externals among these nodes include."""
        externals = nodes & self.externals
        return union(map(self._standard_of, externals))

    def is_without_classes(self, file: int) -> bool:
        return all(one.kind != Kind.CLASS for one in self.names[file].declarations)

    @cached_property
    def names(self) -> dict[int, Names]:
        """The names in each library file. Members that the project never names are left out."""
        files = self._release.tables["library_files"]
        if files.is_empty():
            return {}
        texts = (*self._release.tables["names"]["names"], *files["macros"].drop_nulls())
        words = set(_WORD.findall(" ".join(texts)))
        found = {}
        for file, (code, macros) in enumerate(files["names", "macros"].rows(), self.first):
            found[file] = names = names_from_json(code, members=words)
            if macros:
                of_macros = names_from_json(macros)
                names.declarations += of_macros.declarations
                names.pastes, names.inert_macros = of_macros.pastes, of_macros.inert_macros
        return found

    @cached_property
    def understood(self) -> BitMap:
        """The externals all of whose files have known names."""
        unread = BitMap(file for file, names in self.names.items() if not names.is_understood)
        return BitMap(node for node, files in self.files_of.items() if not files.intersect(unread))

    def header_for(self, file: int, name: str, user: int, within: BitMap) -> int:
        """The external by which the user is to get a name of this file.

        It brings no file but those `within`. One that the user includes already comes first.
        """
        labels, own = self._codebase.labels, self._own_includes[user]
        fitting = (node for node in self._lightest_first(file) if self.files_of[node] <= within)
        alike = self._with_the_same_files[self.tops[next(fitting)]]

        def order(node: int) -> tuple[object, ...]:
            has_the_name = file_name(labels[node]) == name
            is_odd = self._is_odd(node) and not has_the_name
            return node not in own, is_odd, not has_the_name, node not in self._included, node

        return min(alike, key=order)

    def _is_odd(self, node: int) -> bool:
        """Tells whether a header is an unusual way to its file, as <QPointF> is to qpoint.h."""
        top = self._labels[self.tops[node] - self.first]
        is_named_alike = stem(self._codebase.labels[node]).lower() == stem(top).lower()
        return not is_named_alike and node not in self._included

    def _sorted_bringers(self, file: int) -> list[int]:
        return sorted(self.bringers(file), key=lambda node: (len(self.files_of[node]), node))

    @cached_property
    def _with_the_same_files(self) -> dict[int, list[int]]:
        return grouped((top, node) for node, top in self.tops.items())

    @cached_property
    def _own_includes(self) -> dict[int, set[int]]:
        found = defaultdict(set)
        for include in self._codebase.includes:
            found[include.includer].add(include.included)
        return found

    def _standard_headers_of(self, external: int) -> BitMap:
        own = (self._standard[file - self.first] for file in self.files_of[external])
        return union(own)

    def _bringers(self, file: int) -> FrozenBitMap:
        return FrozenBitMap(node for node, files in self.files_of.items() if file in files)

    def _files_of_all(self, externals: FrozenBitMap) -> BitMap:
        return union(map(self.files_of.__getitem__, externals))


def effects_of(library: Library) -> dict[int, str]:
    """For each file that has an effect, a clause that tells it."""
    active = set[str]().union(*(names.active_classes for names in library.names.values()))
    inlined = set[str]().union(*(names.inlined for names in library.names.values()))
    found = (
        (file, _effect(names, library.shown(file), active, inlined))
        for file, names in library.names.items()
    )
    return {file: clause for file, clause in found if clause}


def _effect(names: Names, shown: str, active_classes: set[str], inlined: set[str]) -> str | None:
    if emitted := names.emitted - inlined:
        return f"{shown} defines {min(emitted)}, which other files may link to"
    # A reference to an error category only constructs that category earlier, which is harmless.
    categories = {
        one.name
        for one in names.declarations
        if one.kind == Kind.VALUE and any("error_category" in n for n in one.mentioned)
    }
    is_active = not active_classes.isdisjoint(names.of(Use.OBJECT_TYPE))
    for effect, name in sorted(names.effects):
        is_idle = effect == Effect.OBJECT and not is_active
        if not is_idle and effect != Effect.MACRO_CALL and name not in _NO_OBJECTS | categories:
            return effect.explained(name, shown)
    return None
