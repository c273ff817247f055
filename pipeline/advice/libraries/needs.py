"""What each file of the project needs of the libraries that it reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from pyroaring import BitMap

from doxtrend.pipeline.advice.codebase import Codebase, Declarations
from doxtrend.pipeline.advice.effort import Effort
from doxtrend.pipeline.advice.libraries.add_ons import AddOn, find_add_ons, surface_of
from doxtrend.pipeline.advice.libraries.library import Library
from doxtrend.pipeline.advice.libraries.objects import Objects
from doxtrend.pipeline.advice.name_lookup import Located, namespaces_to_name
from doxtrend.pipeline.advice.need import EXTENSIONS, Need, Why
from doxtrend.pipeline.advice.standard_names import standard_names
from doxtrend.pipeline.advice.uses import UseFinder, Uses
from doxtrend.pipeline.cpp.names import USING, Declaration, Kind, Use
from doxtrend.pipeline.model.graph import IncludeGraph, union

_TYPES = frozenset([Kind.CLASS, Kind.ENUM])
_ONLY_NAMED = frozenset([Kind.FORWARD, Kind.NAMESPACE])
_START_OF_A_NAME = re.compile(r"[A-Z](?=[A-Z][a-z])|[A-Za-z]{2,}_")  # As in QLabel or gtk_init.
_MANY_OVERLOADS = 3  # A function that more files than this declare is an overload set.


class Visibility:
    """Tells which library namespaces a file can see: those that it or an included file names."""

    def __init__(self, codebase: Codebase, library: Library) -> None:
        declared = [one for names in library.names.values() for one in names.declarations]
        spaces = {one.name for one in declared if one.kind == Kind.NAMESPACE}
        self._namers: dict[str, BitMap] = defaultdict(BitMap)
        for file, names in codebase.names.items():
            words = names.of(Use.BY_VALUE) | names.of(Use.BY_POINTER) | names.of(Use.IN_BODY)
            words.update(word for one in names.declarations for word in (one.name, *one.mentioned))
            for name in spaces & words:
                self._namers[name].add(file)
        directives = (one.name for one in declared if one.kind == Kind.USING_DIRECTIVE)
        self._open = {name.removeprefix(USING).rpartition("::")[2] for name in directives}
        # `namespace io = boost::asio;` gives the namespace a second name.
        aliases = (one for one in declared if one.kind == Kind.ALIAS and one.references)
        self._open.update(
            n for one in aliases if spaces >= set(one.mentioned) for n in one.mentioned
        )
        self._open.add("std")
        self._to_be_named = cache(self._parts_of)

    def is_visible(self, scope: str, reach: BitMap, words: set[str]) -> bool:
        """Tells whether a file can see a scope.

        `words` are the names that it uses, through macros too.
        """
        return all(
            part in words or reach.intersect(self._namers[part])
            for part in self._to_be_named(scope)
        )

    def _parts_of(self, scope: str) -> list[str]:
        return [
            part
            for place, part in enumerate(namespaces_to_name(scope))
            if part not in self._open or (place == 0 and part != "std")
        ]


class LibraryNeeds:
    def __init__(
        self, codebase: Codebase, graph: IncludeGraph, library: Library, effort: Effort
    ) -> None:
        self._codebase, self._graph, self._library = codebase, graph, library
        self._effort = effort
        self.surface = cache(lambda external: surface_of(library, external))
        self._starts_in = cache(self._starts_of_names)
        self._taken_from_includers: dict[int, set[str]] = {}

    @cached_property
    def declared(self) -> Declarations:
        """What the project and its libraries declare."""
        names = self._codebase.names | self._library.names
        return Declarations(names, set(names))

    def of(self, file: int) -> Iterator[Need]:
        if not (within := self._files_for(file)):
            return
        names, uses = self._codebase.names[file], self.words_of(file)
        whole = uses.whole | uses.of_own_macros | uses.tested
        for name in sorted(whole & self.declared.of_name.keys()):
            why = Why.BASE if name in names.of(Use.BASE) else Why.USE
            why = Why.CONDITION if name in uses.tested and name not in uses.whole else why
            yield from self._of_whole(file, name, why, self.meant(file, name, within))
        for name in sorted(names.of(Use.BY_POINTER) - whole):
            yield from self._of_pointed(file, name, self.meant(file, name, within))
        reach = self._graph.reach[file] | within
        objects = self._objects.of(names, uses, reach, lambda name: self.meant(file, name, within))
        for name, found in sorted(objects.items()):
            for provider in dict.fromkeys(provider for provider, _ in found):
                yield self._need(file, name, Why.OBJECTS, provider)
        yield from self._of_add_ons(file, whole | names.of(Use.BY_POINTER) | objects.keys(), within)

    def placed(self, file: int) -> Iterator[Need]:
        """Yields the needs that must be met above a later #if or dependent header."""
        if not (within := self._files_for(file)):
            return
        for name in sorted(self._codebase.names[file].of(Use.TESTED_EARLY)):
            yield from self._of_whole(file, name, Why.CONDITION, self.meant(file, name, within))
        for child in self._graph.children[file]:
            for name in sorted(self.taken_from_includers(child)):
                for need in self._of_whole(
                    file, name, Why.NOT_SELF_CONTAINED, self.meant(file, name, within)
                ):
                    dependent = self._codebase.shown(child)
                    yield need._replace(
                        can_move=False, only_with=BitMap([child]), dependent=dependent
                    )

    def taken_from_includers(self, file: int) -> set[str]:
        """The names of libraries that the file, or one below it, gets from its includers."""
        if not self._taken_from_includers and self._library.externals:
            for one in (f for files in self._graph.components for f in files):
                self._taken_from_includers[one] = (
                    self._unmet(one) if one in self._codebase.names else set()
                )
        return self._taken_from_includers.get(file, set())

    def undeclared_name(self, file: int, lost: BitMap) -> str | None:
        """A name that the file uses and nothing declares, and that starts as those of `lost` do."""
        names, known = self._codebase.names[file], standard_names()
        if not names.of(Use.TESTED):  # Without a condition, the compiler has found every name.
            return None
        used = names.of(Use.BY_VALUE) | names.of(Use.BY_POINTER) | names.of(Use.IN_BODY)
        used -= names.of(Use.LOCAL) | self.declared.every_name.keys() | known.keys()
        starts = set[str]().union(*map(self._starts_in, lost))
        return min((name for name in used if _start_of(name) in starts), default=None)

    def _starts_of_names(self, file: int) -> set[str]:
        declared = self._library.names[file].declarations
        return {_start_of(one.name) for one in declared if not one.scope} - {""}

    def _unmet(self, file: int) -> set[str]:
        names, within = self._codebase.names[file], self._files_for(file)
        if file not in self._headers:
            return set()
        reach, declared = self._graph.reach[file] | within, self.declared
        whole = (names.of(Use.BY_VALUE) | names.of(Use.IN_BODY)) - names.of(Use.LOCAL)
        whole -= self._codebase.declarations.member_names
        inherited = [
            self._taken_from_includers.get(child, set()) for child in self._graph.children[file]
        ]
        found = set()
        for name in whole.union(names.of(Use.BY_POINTER), names.of(Use.TESTED), *inherited):
            if self.meant(file, name, self.every_file):
                kinds = {one.kind for _, one in declared.within(name, reach)}
                is_whole = name in whole or any(name in some for some in inherited)
                if not kinds or (is_whole and kinds == {Kind.FORWARD}):
                    found.add(name)
        return found

    def meant(self, file: int, name: str, within: BitMap) -> Located:
        """Returns what a name can mean in a file, with argument-dependent lookup."""
        reach, words = self._graph.reach[file], self.words_of(file).whole
        own_members = self._codebase.declarations.member_names
        is_called = name in self._codebase.names[file].of(Use.CALLED) and name not in own_members
        return [
            (provider, one)
            for provider, one in self.declared.within(name, within)
            if self._visibility.is_visible(one.scope, reach, words)
            or (is_called and one.kind == Kind.FUNCTION and self._sees_its_library(file, one))
        ]

    def _sees_its_library(self, file: int, function: Declaration) -> bool:
        """Whether the file can see any type of the function's outermost namespace."""
        top = function.scope.partition("::")[0]
        return self._visibility.is_visible(top, self._graph.reach[file], self.words_of(file).whole)

    def _of_whole(self, file: int, name: str, why: Why, found: Located) -> Iterator[Need]:
        can_move = name not in self.words_of(file).tested
        defined = [(f, one) for f, one in found if one.kind not in _ONLY_NAMED]
        if why == Why.CONDITION:
            defined = [(f, one) for f, one in defined if one.kind == Kind.MACRO]
        if not defined and found and why != Why.CONDITION:
            is_namespace = all(one.kind == Kind.NAMESPACE for _, one in found)
            yield self._of_any(file, name, why, found)._replace(is_namespace=is_namespace)
        if len({f for f, _ in defined}) > _MANY_OVERLOADS:
            # The overload for a class comes with that class, which has a need of its own.
            general = [(f, one) for f, one in defined if not self.is_for_its_own_class(f, one)]
            if not general:
                yield self._of_any(file, name, why, defined)
            defined = general
        for provider in dict.fromkeys(f for f, _ in defined):
            yield self._need(file, name, why, provider)._replace(can_move=can_move)

    def is_for_its_own_class(self, provider: int, one: Declaration) -> bool:
        definers = map(self.declared.definers, one.mentioned)
        return one.kind == Kind.FUNCTION and any(provider in files for files in definers)

    def _of_pointed(self, file: int, name: str, found: Located) -> Iterator[Need]:
        others = [(f, one) for f, one in found if one.kind not in (Kind.CLASS, Kind.FORWARD)]
        if others:
            yield from self._of_whole(file, name, Why.USE, others)
            return
        for scope in dict.fromkeys(one.scope for _, one in found):
            same = sorted((x for x in found if x[1].scope == scope), key=lambda x: x[1].kind)
            provider, first = same[0]  # This is the class, if it is defined.
            any_of = self._of_any(file, name, Why.USE, same).any_of
            # The parameters of a template and an inline namespace change between versions.
            is_declarable = (
                all(one.head in ("class", "struct", "union") for _, one in same)
                and "inline " not in scope
                and not scope.startswith("std")
                and name not in self.declared.macros
            )
            need = self._need(file, name, Why.USE, provider)
            yield need._replace(any_of=any_of, declaration=first if is_declarable else None)

    def _of_add_ons(self, file: int, used: set[str], within: BitMap) -> Iterator[Need]:
        """Yields the needs for operators and specialisations.

        One in an external's own file is assumed to be why that is included.
        """
        library, names = self._library, self._codebase.names[file]
        externals = self._graph.reach[file] & library.externals
        chosen = (e for e in externals if len(self.surface(e)) <= _MANY_OVERLOADS)
        surface = set[int]().union(*map(self.surface, chosen))
        called = names.of(Use.ACCESSED) | names.of(Use.CALLED)
        for provider in sorted(self.add_ons.keys() & set(within)):
            for add_on in self.add_ons[provider]:
                if add_on.members:
                    is_served = not called.isdisjoint(add_on.members)
                elif provider in surface:
                    is_served = bool(add_on.bases) or library.is_without_classes(provider)
                else:
                    is_served = bool(add_on.types) and add_on.types <= used
                if is_served and all(map(within.intersect, add_on.bases)):
                    yield self._of_add_on(file, add_on)

    def _of_add_on(self, file: int, add_on: AddOn) -> Need:
        need = self._need(file, EXTENSIONS, Why.EXTENSION, add_on.file)
        if not add_on.bases:
            return need
        bringers = (union(map(self._library.bringers, files)) for files in add_on.bases)
        return need.arising_with(min(bringers, key=len))

    def _of_any(self, file: int, name: str, why: Why, found: Located) -> Need:
        """Returns a need that any of these declarations meets, as does one in the project."""
        library, providers = self._library, {provider for provider, _ in found}
        any_of = self._codebase.declarations.declarers(name).union(
            *map(library.bringers, providers)
        )
        first = min(providers, key=lambda one: (-len(library.bringers(one)), one))
        return self._need(file, name, why, first)._replace(any_of=any_of)

    def _need(self, file: int, name: str, why: Why, provider: int) -> Need:
        header = self._library.header_for(provider, name, file, self._files_for(file))
        return Need(name, why, self._library.bringers(provider), header)

    def _files_for(self, file: int) -> BitMap:
        return self._library.files_behind(self._graph.reach[file])

    def words_of(self, file: int) -> Uses:
        return self._finder.of(file)

    def _with_libraries(self, file: int) -> BitMap:
        return self._graph.reach[file] | self._files_for(file)

    @cached_property
    def _objects(self) -> Objects:
        names = self._codebase.names | self._library.names
        return Objects(names, self.declared, self._library.first)

    @cached_property
    def _finder(self) -> UseFinder:
        return UseFinder(self._codebase.names, self.declared, self._with_libraries, self._effort)

    @cached_property
    def _visibility(self) -> Visibility:
        return Visibility(self._codebase, self._library)

    @cached_property
    def add_ons(self) -> dict[int, list[AddOn]]:
        return find_add_ons(self._library, self.declared)

    @cached_property
    def every_file(self) -> BitMap:
        return BitMap(self._library.names)

    @cached_property
    def _headers(self) -> set[int]:
        return {include.included for include in self._codebase.includes}


def _start_of(name: str) -> str:
    found = _START_OF_A_NAME.match(name)
    return found[0] if found else ""
