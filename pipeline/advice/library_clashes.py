"""How the file of a library could change a unit that does not read it today."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pyroaring import BitMap

from doxtrend.pipeline.advice.facts import Facts
from doxtrend.pipeline.cpp.names import MEMBER_KINDS, Declaration, Kind, Use

_CHANGE_NOTHING = (Kind.NAMESPACE, Kind.USING_DIRECTIVE)
_FEW_FILES = 3


class Clash(NamedTuple):
    """It concerns a unit that reads one of the nodes, and not the library's file."""

    nodes: BitMap | None  # None stands for every unit.
    clause: str


class Clashes:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._codebase, self._library = facts, facts.codebase, facts.library
        self._needs = facts.needs.of_libraries

    def of(self, file: int) -> Iterator[Clash]:
        library, shown = self._library, self._library.shown(file)
        if effect := self._facts.library_effects.get(file):
            yield Clash(None, effect)
        if macro := library.everyday_macros.get(file):
            yield Clash(
                self._of_other_families[library.family_of(file)], f"{shown} defines {macro}"
            )
        testers = BitMap(node for node, files in library.leans_on.items() if file in files)
        if testers:
            yield Clash(testers, f"{shown} defines a macro that another library tests")
        for name, users in self._by_names.get(file, {}).items():
            yield Clash(users, f"{shown} declares {name} too")
        for add_on in self._needs.add_ons.get(file, ()):
            if not add_on.members and (users := self._served(file, add_on.types, add_on.bases)):
                yield Clash(users, f"{shown} has operators or specialisations that may apply")

    def _served(self, file: int, types: frozenset[str], bases: tuple[BitMap, ...]) -> BitMap:
        if file in self._surfaces and (bases or self._library.is_without_classes(file)):
            readers = (self._library.bringers(one) for one in (bases[0] if bases else ()))
            return (
                BitMap.union(BitMap(), BitMap(), *readers)
                if bases
                else BitMap(self._codebase.names)
            )
        users = [self._users.get(name, BitMap()) for name in types]
        return BitMap.intersection(users[0], *users) if users else BitMap()

    @cached_property
    def _of_other_families(self) -> dict[str, BitMap]:
        """For each library, the externals of all others, and those that are not known."""
        library, foreign = self._library, self._codebase.foreign
        families = {library.family_of(file) for file in library.everyday_macros}
        own = {node: library.family_of(top) for node, top in library.tops.items()}
        return {one: BitMap(n for n in foreign if own.get(n) != one) for one in families}

    @cached_property
    def _surfaces(self) -> set[int]:
        """The project includes these files for what they add, and not as a part of a whole."""
        included = (one.included for one in self._codebase.includes)
        surfaces = map(self._needs.surface, filter(self._library.externals.__contains__, included))
        return {file for some in surfaces if len(some) <= _FEW_FILES for file in some}

    @cached_property
    def _users(self) -> dict[str, BitMap]:
        """For each type of a library, the files of the project that name it."""
        found: dict[str, BitMap] = defaultdict(BitMap)
        for file, names in self._codebase.names.items():
            named = self._needs.words_of(file).whole | names.of(Use.BY_POINTER)
            for name in named & self._needs.declared.classes:
                found[name].add(file)
        return found

    @cached_property
    def _by_names(self) -> dict[int, dict[str, BitMap]]:
        """For each file of a library, its names that files of the project have without it."""
        found: dict[int, dict[str, BitMap]] = defaultdict(lambda: defaultdict(BitMap))
        declared, first = self._needs.declared, self._library.first
        for file, names in self._codebase.names.items():
            read = self._library.files_behind(self._facts.graph.reach[file].firm)
            own = {one.name for one in names.declarations if one.kind not in MEMBER_KINDS}
            free = own | self._facts.needs.free_names(file)
            words = free.union(*map(names.of, Use), (one.name for one in names.declarations))
            for name in words & declared.macros.keys():
                for provider, _ in declared.macros[name]:
                    if provider >= first and provider not in read:
                        found[provider][name].add(file)
            for name in free & declared.of_name.keys():
                for provider, one in self._needs.meant(file, name, self._needs.every_file - read):
                    if not self._is_the_same_thing(file, provider, one, read):
                        found[provider][name].add(file)
        return found

    def _is_the_same_thing(self, file: int, provider: int, one: Declaration, read: BitMap) -> bool:
        """Whether the file has a declaration already to which this one adds no other meaning."""
        reach = self._facts.graph.reach[file].every | read
        known = [d for _, d in self._needs.declared.within(one.name, reach) if d.scope == one.scope]
        if one.kind in _CHANGE_NOTHING:
            return all(d.kind == one.kind for d in known)
        if one.kind == Kind.FORWARD:
            own = self._codebase.declarations.within(one.name, reach)
            return all(
                d.scope == one.scope and d.kind in (Kind.CLASS, Kind.FORWARD) for _, d in own
            )
        if one.kind == Kind.FUNCTION:
            return bool(known) and self._needs.is_for_its_own_class(provider, one)
        is_completed = one.kind == Kind.CLASS and all(d.kind == Kind.FORWARD for d in known)
        return bool(known) and (is_completed or one in known)
